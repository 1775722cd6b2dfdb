import { escapeHtml } from '../escape.ts';
import { shorten } from '../format.ts';
import type { Labels } from './labels.ts';
import type { Mark, Shape } from './marks.ts';
import { DASH, SHADE, SHAPES } from './marks.ts';
import { INK, type Pen } from './palette.ts';
import type { Plot } from './plot.ts';

function swatch(mark: Mark, { colour, dash }: Pen): string {
  if (Object.hasOwn(SHAPES, mark)) {
    return `<path transform="translate(12,7) scale(4.5)" d="${SHAPES[mark as Shape]}" fill="none" stroke="${colour}" stroke-width="0.3"/>`;
  }
  if (mark === 'bar' || mark === 'shade' || mark === 'block') {
    return `<path d="M2,1h20v12h-20z" fill="${mark === 'bar' ? colour : SHADE}"/>`;
  }
  if (mark === 'dot' || mark === 'speck') {
    return `<circle cx="12" cy="7" r="3.5" fill="${colour}"/>`;
  }
  const dashes = mark === 'dashedLine' || mark === 'dashedRule' ? DASH : dash;
  const width = colour === INK ? 1.5 : 3;
  return `<path d="M0,7h24" stroke="${colour}" stroke-width="${width}" stroke-dasharray="${dashes.join(' ') || 'none'}"/>`;
}

function entry(text: string, mark: Mark, pen: Pen): string {
  return `<li><svg width="24" height="14" aria-hidden="true">${swatch(mark, pen)}</svg>${escapeHtml(shorten(text, 80))}</li>`;
}

/** The legend is HTML, which wraps to the page however many groups there are. */
export function legendOf({ layers, noLegend }: Plot, { series, pens }: Labels): string {
  const drawn = new Set(layers.flatMap(({ data }) => data.map((datum) => datum.series)));
  const mark = layers.some((layer) => layer.mark === 'bar') ? 'bar' : 'line';
  const named = series.flatMap((name, index) => (name && drawn.has(name) ? entry(name, mark, pens[index]) : []));
  const entries = [
    ...(noLegend || named.length < 2 ? [] : named),
    ...layers.flatMap((layer) => (layer.label ? entry(layer.label, layer.mark, { colour: INK, dash: [] }) : [])),
  ];
  return entries.length > 0 ? `<ul class="legend">${entries.join('')}</ul>` : '';
}
