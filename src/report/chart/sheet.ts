import { escapeHtml } from '../escape.ts';
import { FONT, FONT_SIZE, fitApart, linesSvg, TEXT_COLOUR, textWidth } from './text.ts';

/** A part of a chart that is placed whole: its title, an entry of its legend, or a panel. */
export interface Piece {
  readonly svg: string;
  readonly width: number;
  readonly height: number;
}

/** A sheet of this width still has text of 10 pixels on a screen of 390. No piece is made wider. */
export const NARROW_WIDTH = 450;
export const PAGE_WIDTH = 880;

/** How much larger a chart or a panel is shown where it has room to spare. */
const MOST_ZOOM = 1.3;
/** A chart scrolls within its frame before its text gets smaller than this. */
const LEAST_TEXT = 10;
const MARGIN = 4;
const TITLE = { size: 14, step: 18, lines: 4 };
/** Bold letters are this much wider. */
export const BOLD = 1.08;

/** The rules by which a page shows charts. On a phone each piece moves to the place that it carries for that case. */
export const CHART_STYLE = `
.chart { display: block; max-width: 100%; height: auto; }
.chart .hovers path:hover { fill-opacity: 0.07; }
@media screen and (max-width: 780px) {
  .chart { width: 100%; max-width: 580px; min-width: var(--least-width); aspect-ratio: var(--narrow-shape); }
  .chart > g { transform: var(--narrow-place); }
}`;

interface Place {
  readonly x: number;
  readonly y: number;
  readonly zoom: number;
}

interface Band {
  readonly pieces: readonly Piece[];
  readonly zoom: number;
}

/** Sets each band's pieces from left to right, in as many rows as they need, under the band before. */
function flow(bands: readonly Band[], width: number): { places: Place[]; height: number } {
  const places: Place[] = [];
  let bottom = MARGIN;
  for (const { pieces, zoom } of bands.filter((band) => band.pieces.length > 0)) {
    let [x, y] = [0, bottom];
    for (const piece of pieces) {
      if (x > 0 && x + zoom * piece.width > width + 1) {
        [x, y] = [0, bottom];
      }
      places.push({ x: x + MARGIN, y, zoom });
      x += zoom * piece.width;
      bottom = Math.max(bottom, y + zoom * piece.height);
    }
    bottom += MARGIN;
  }
  return { places, height: Math.ceil(bottom) };
}

function titlePiece(title: string): Piece {
  const [lines] = fitApart([title], NARROW_WIDTH, TITLE.lines, TITLE.size * BOLD);
  return {
    svg: `<g class="title" font-size="${TITLE.size}" font-weight="bold">${linesSvg(lines, 0, 9, TITLE.step)}</g>`,
    width: Math.max(...lines.map((line) => textWidth(line, TITLE.size * BOLD))),
    height: lines.length * TITLE.step,
  };
}

/** XML has no way to write most control characters, or half of a surrogate pair. */
const NOT_XML = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** A chart as an SVG document that needs nothing else. The panels are of one size, and `columns` stand side by side. */
export function sheetSvg(title: string, legend: readonly Piece[], panels: readonly Piece[], columns: number): string {
  const heading = titlePiece(title);
  const pieces = [heading, ...legend, ...panels];
  const bands = (zoom: number): Band[] => [
    { pieces: [heading], zoom: 1 },
    { pieces: legend, zoom: 1 },
    { pieces: panels, zoom },
  ];
  const panelWidth = panels[0].width;
  const inner = Math.max(columns * panelWidth, ...pieces.map((piece) => piece.width), NARROW_WIDTH);
  const wide = flow(bands(1), inner);
  const narrowInner = Math.max(NARROW_WIDTH, panelWidth);
  const narrowColumns = Math.min(columns, Math.floor(narrowInner / panelWidth));
  const narrow = flow(bands(Math.min(MOST_ZOOM, narrowInner / (narrowColumns * panelWidth))), narrowInner);
  const [width, narrowWidth] = [inner, narrowInner].map((each) => Math.ceil(each) + 2 * MARGIN);
  const groups = pieces.map(({ svg }, index) => {
    const [at, { x, y, zoom }] = [wide.places[index], narrow.places[index]];
    // A style cannot change the viewBox, so the narrow layout is enlarged to fill it.
    const fill = width / narrowWidth;
    const moved = `translate(${(fill * x).toFixed(1)}px,${(fill * y).toFixed(1)}px) scale(${(fill * zoom).toFixed(3)})`;
    return `<g transform="translate(${at.x.toFixed(1)},${at.y.toFixed(1)})" style="--narrow-place:${moved}">${svg}</g>\n`;
  });
  const zoom = Math.max(1, Math.min(MOST_ZOOM, PAGE_WIDTH / width));
  const narrowHeight = Math.max(narrow.height, Math.ceil((wide.height * narrowWidth) / width));
  const root = [
    `xmlns="http://www.w3.org/2000/svg" class="chart" role="img" aria-label="${escapeHtml(title)}"`,
    `width="${Math.round(zoom * width)}" height="${Math.round(zoom * wide.height)}"`,
    `viewBox="0 0 ${width} ${wide.height}" preserveAspectRatio="xMinYMin"`,
    `font-family="${FONT}" font-size="${FONT_SIZE}" fill="${TEXT_COLOUR}"`,
    `style="--narrow-shape:${narrowWidth}/${narrowHeight};--least-width:${Math.ceil((narrowWidth * LEAST_TEXT) / FONT_SIZE)}px"`,
  ];
  const paper = '<rect width="100%" height="100%" fill="#fff"/>';
  return `<svg ${root.join(' ')}>${paper}\n${groups.join('')}</svg>`.replace(NOT_XML, '\ufffd');
}
