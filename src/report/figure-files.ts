/** At four bytes a letter, a name still fits the 255 that file systems allow. */
const NAME_LETTERS = 60;

/** A chart as `figureHtml` writes it. Users' text cannot look like this, since its `<` is escaped. */
const CHART = /<figure data-name="([\p{L}\p{N}-]+)"><div class="sheet">(<svg xmlns.*?<\/svg>)/gsu;

/** A title's letters and digits as a file's name. It is in lower case, since some file systems ignore case. */
export function figureName(title: string): string {
  const plain = title.normalize('NFKC').toLowerCase();
  const words = plain.match(/[\p{L}\p{N}]+/gu) ?? ['chart'];
  return [...words.join('-')].slice(0, NAME_LETTERS).join('').replace(/-$/, '');
}

/** The charts of a report as SVG files, by name. They are cut from the page, so that each is drawn only once. */
export function figureFiles(report: string): Map<string, string> {
  const files = new Map<string, string>();
  for (const [, stem, svg] of report.matchAll(CHART)) {
    let name = `${stem}.svg`;
    for (let copy = 2; files.has(name); copy++) {
      name = `${stem}-${copy}.svg`;
    }
    files.set(name, `${svg}\n`);
  }
  return files;
}
