import type { TopLevelSpec } from 'vega-lite';

/** Starts loading the chart libraries, which a caller can do while it waits for something else. */
export function preloadCharts(): Promise<[typeof import('vega'), typeof import('vega-lite')]> {
  return Promise.all([import('vega'), import('vega-lite')]);
}

/** A tenth of a pixel is enough, and halves the file. Text is never inside such a tag, since its `<` is escaped. */
function roundCoordinates(svg: string): string {
  return svg.replace(/<(?:path|line) [^>]*>/g, (tag) =>
    tag.replace(/\d+\.\d{3,}/g, (number) => `${Number(Number(number).toFixed(1))}`),
  );
}

export async function renderSvg(spec: TopLevelSpec): Promise<string> {
  const [vega, vegaLite] = await preloadCharts();
  const view = new vega.View(vega.parse(vegaLite.compile(spec).spec), { renderer: 'none' });
  return roundCoordinates(await view.toSVG());
}
