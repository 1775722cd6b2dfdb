import { groupBy } from '../../numerics/group-by.ts';
import { formatInterval, formatNumber, formatPercent } from '../../report/format.ts';
import { make } from './dom.ts';
import type { KeyFigure } from './key-figures.ts';

const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

/** Enough digits to tell the limits apart, as three would give 150 the interval "150 to 150". */
function digitsOf({ value, lower, upper }: KeyFigure): number {
  const width = (upper ?? 0) - (lower ?? 0);
  const needed = value && width > 0 ? Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(width)) + 1 : 0;
  return Math.min(Math.max(needed, 3), 6);
}

function valueCell(figure: KeyFigure | undefined): HTMLElement {
  if (!figure) {
    return make('td');
  }
  const { value, lower, upper, isShare } = figure;
  const format = isShare ? formatPercent : (own: number | null | undefined) => formatNumber(own, digitsOf(figure));
  const interval = lower === upper ? '' : formatInterval(lower, upper, format);
  return make('td', { class: 'number' }, make('b', {}, format(value)), make('small', {}, interval));
}

/** A bar to the share, a line over its interval, and a mark at the pinned share. */
function bar({ value, lower, upper }: KeyFigure, pinned: KeyFigure | undefined): HTMLElement {
  const part = (kind: string, from: number, to: number): HTMLElement =>
    make('i', { class: kind, style: `left: ${percent(from)}; width: ${percent(to - from)}` });
  const [share, before] = [value ?? 0, pinned?.value ?? undefined];
  const interval = part('interval', Math.max(lower ?? share, 0), Math.min(upper ?? share, 1));
  return make(
    'div',
    { class: 'bar', 'aria-hidden': 'true' },
    part('share', 0, share),
    interval,
    before !== undefined && part('pin', before, before),
  );
}

export function figureTables(now: readonly KeyFigure[], pinned: readonly KeyFigure[] | undefined): HTMLElement[] {
  return Array.from(
    groupBy(now, ({ heading }) => heading),
    ([heading, figures]) => {
      const rows = figures.map((figure) => {
        const before = pinned?.find((other) => other.heading === heading && other.label === figure.label);
        const name = make('th', { scope: 'row' }, figure.label, figure.isShare && bar(figure, before));
        return make('tr', {}, name, pinned && valueCell(before), valueCell(figure));
      });
      const column = (title: string): HTMLElement => make('th', { scope: 'col', class: 'number' }, title);
      const head = make('tr', {}, make('th', { scope: 'col' }, heading), pinned && column('Pinned'), column('Now'));
      return make('table', { class: 'figures' }, make('thead', {}, head), make('tbody', {}, ...rows));
    },
  );
}
