const PNG_SCALE = 3;
/** Browsers refuse a canvas with a longer side. */
const LONGEST_SIDE = 16_000;
const DOWNLOAD_MS = 60_000;

async function pngOf(svg: string): Promise<Blob> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const scale = Math.min(PNG_SCALE, LONGEST_SIDE / image.height);
  const canvas = new OffscreenCanvas(Math.round(scale * image.width), Math.round(scale * image.height));
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

async function save(figure: HTMLElement, ending: string): Promise<void> {
  const svg = new XMLSerializer().serializeToString(figure.querySelector('svg') as SVGElement);
  const href = URL.createObjectURL(ending === 'png' ? await pngOf(svg) : new Blob([svg], { type: 'image/svg+xml' }));
  Object.assign(document.createElement('a'), { href, download: `${figure.dataset.name}.${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** Shows the buttons that save a chart, and makes them work, also in figures that are drawn later. */
export function enhanceCharts(): void {
  document.documentElement.classList.add('saves-charts');
  document.addEventListener('click', ({ target }) => {
    if (target instanceof HTMLButtonElement && target.matches('.save button')) {
      save(target.closest('figure') as HTMLElement, target.value);
    }
  });
}
