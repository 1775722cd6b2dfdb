import type { Labels } from './labels.ts';
import { MARKS, type Mark, type Style } from './marks.ts';
import { INK, type Pen } from './palette.ts';
import type { Plot } from './plot.ts';
import { NARROW_WIDTH, type Piece } from './sheet.ts';
import { fitApart, LINE_HEIGHT, linesSvg, textWidth } from './text.ts';

const SWATCH_ROOM = 29;
const GAP = 14;
const MOST_LINES = 2;
const WIDENED = {
  text: 'drawn wider, to show under another line',
  key: `<path d="M0,8h24" stroke="#aab1b9" stroke-width="6"/><path d="M0,8h24" stroke="${INK}" stroke-width="2"/>`,
};

function swatch(mark: Mark, { colour, dash }: Pen): string {
  const { type, shape, fill, fillOpacity, opacity, strokeDash = dash }: Style = MARKS[mark];
  if (shape) {
    return `<path transform="translate(12,8) scale(4.5)" d="${shape}" fill="none" stroke="${colour}" stroke-width="0.3"/>`;
  }
  if (type === 'rect' || type === 'area') {
    return `<path d="M2,2h20v12h-20z" fill="${fill ?? colour}" opacity="${fillOpacity ?? opacity ?? 1}"/>`;
  }
  if (mark === 'dot' || mark === 'speck') {
    return `<circle cx="12" cy="8" r="3.5" fill="${colour}"/>`;
  }
  const width = colour === INK ? 1.5 : 3;
  return `<path d="M0,8h24" stroke="${colour}" stroke-width="${width}" stroke-dasharray="${strokeDash.join(' ') || 'none'}"/>`;
}

/** Each entry's `key` is SVG within 24 by 16 pixels. */
export function legendPieces(entries: readonly { readonly text: string; readonly key: string }[]): Piece[] {
  const texts = entries.map(({ text }) => text);
  return fitApart(texts, NARROW_WIDTH - SWATCH_ROOM - GAP, MOST_LINES).map((lines, index) => ({
    svg: `<g class="legend">${entries[index].key}${linesSvg(lines, SWATCH_ROOM, 8)}</g>`,
    width: SWATCH_ROOM + Math.max(...lines.map((line) => textWidth(line))) + GAP,
    height: lines.length * LINE_HEIGHT + 3,
  }));
}

/** The entries of a plot's legend: its series, and then the marks that have a label. */
export function legendOf({ layers, noLegend }: Plot, { series, pens }: Labels, hasWidened: boolean): Piece[] {
  const drawn = new Set(layers.flatMap(({ data }) => data.map((datum) => datum.series)));
  const mark = layers.some((layer) => layer.mark === 'bar') ? 'bar' : 'line';
  const named = series.flatMap((text, index) =>
    text && drawn.has(text) ? { text, key: swatch(mark, pens[index]) } : [],
  );
  const labelled = layers.flatMap(({ label, mark }) =>
    label ? { text: label, key: swatch(mark, { colour: INK, dash: [] }) } : [],
  );
  return [noLegend || named.length < 2 ? [] : named, labelled, hasWidened ? [WIDENED] : []].flatMap(legendPieces);
}
