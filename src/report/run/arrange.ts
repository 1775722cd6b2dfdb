import type { PointResult } from '../../result/result.ts';
import { evenlySpaced } from '../../result/thin.ts';
import type { Axis, Datum, Layer } from '../chart/plot.ts';
import { distinct, joinLabels } from '../format.ts';
import { formatValue, labelOf, type Sweep, type SweepAxis } from './sweep.ts';

/** One figure of a table's row at one design point. `item` names the row, and `family` the rows that belong together. */
export interface Entry {
  readonly point: PointResult;
  readonly item: string;
  readonly family?: string;
}

/** Where a sweep's entries go in a chart: along a numeric axis, or else in rows. */
export interface Arrangement<Item> {
  readonly placed: readonly (Item & {
    readonly along: number | string;
    readonly panel: string;
    readonly series: string;
  })[];
  readonly axis?: SweepAxis;
  readonly note: string | false;
}

const MOST_SERIES = 7;
const MOST_PANELS = 8;
const MOST_ROWS = 36;
const MOST_DOTS = 120;
const MOST_STRONG_BANDS = 4;

type Key = (entry: Entry) => string;

function seriesAndPanels(entries: readonly Entry[], others: readonly SweepAxis[]): [Key, Key] {
  const items = distinct(entries.map(({ item }) => item)).length;
  const rest: Key = ({ point }) => labelOf(point, others);
  if (items === 1) {
    const [first, ...later] = others.toSorted((a, b) => b.levels - a.levels);
    return [({ point }) => labelOf(point, first ? [first] : []), ({ point }) => labelOf(point, later)];
  }
  if (items <= MOST_SERIES) return [({ item }) => item, rest];
  if (others.length > 0) return [rest, ({ item }) => item];
  return [({ item, family }) => (family ? item.slice(family.length + 2) : item), ({ family }) => family ?? ''];
}

/** Against `axis`; without one, each design point is a row. What is too much to read is thinned evenly. */
export function arrange<Item extends Entry>(
  entries: readonly Item[],
  sweep: Sweep,
  axis?: SweepAxis,
): Arrangement<Item> {
  const others = axis ? sweep.axes.filter((other) => other !== axis) : [];
  const [seriesOf, panelOf] = seriesAndPanels(entries, others);
  const alongOf = ({ point }: Entry): number | string => {
    if (axis?.curve) return axis.valueAt(point);
    return axis ? `${axis.title} = ${formatValue(axis.valueAt(point))}` : joinLabels(labelOf(point, sweep.axes));
  };
  const all = entries.map((entry) => ({
    ...entry,
    along: alongOf(entry),
    series: seriesOf(entry),
    panel: panelOf(entry),
  }));
  const kept = (field: 'along' | 'series' | 'panel', most: number): Set<number | string> =>
    new Set(evenlySpaced(distinct(all.map((entry) => entry[field])), most));
  const alongs = kept('along', axis?.curve ? 250 : MOST_ROWS);
  const series = kept('series', axis?.curve && others.length === 0 ? 3 * MOST_SERIES : MOST_SERIES);
  const panels = kept('panel', MOST_PANELS);
  const placed = all.filter((entry) => alongs.has(entry.along) && series.has(entry.series) && panels.has(entry.panel));
  return { placed, axis, note: placed.length < all.length && 'Only some of the design points or rows are drawn.' };
}

/** Lays out values for either kind of arrangement, so that a figure need not know which it has. */
export function painter<Item>({ placed, axis }: Arrangement<Item>): {
  axes(value: Axis): { x: Axis; y: Axis };
  values(measure: (item: Item) => number | null): Layer[];
  marks(measure: (item: Item) => number | null): Datum[];
  ranges(rangeOf: (item: Item) => readonly [number | null, number | null]): Layer;
  guide(value: number, upTo?: number): Datum;
} {
  const curves = axis?.curve ?? false;
  const band = distinct(placed.map(({ series }) => series)).length > MOST_STRONG_BANDS ? 'faintBand' : 'band';
  const alongs = distinct(placed.map(({ along }) => along));
  const at = ({ panel, series, along }: (typeof placed)[number], value: number | null): Datum =>
    curves ? { panel, series, x: along as number, y: value } : { panel, series, y: along, x: value };
  const marks = (measure: (item: Item) => number | null): Datum[] => placed.map((item) => at(item, measure(item)));
  return {
    axes: (value) =>
      axis?.curve
        ? { x: { title: axis.title, format: alongs.every(Number.isInteger) ? 'whole' : undefined }, y: value }
        : { x: value, y: { title: '' } },
    values: (measure) => [
      { mark: 'line', data: curves ? marks(measure) : [] },
      { mark: 'dot', data: !curves || placed.length <= MOST_DOTS ? marks(measure) : [] },
    ],
    marks,
    ranges: (rangeOf) => ({
      mark: curves ? band : 'whisker',
      data: placed.map((item) => ({ ...at(item, rangeOf(item)[0]), [curves ? 'y2' : 'x2']: rangeOf(item)[1] })),
    }),
    guide: (value, upTo) => (curves ? { y: value, y2: upTo } : { x: value, x2: upTo }),
  };
}

/** The axes to draw against, sizes first. Where none makes a curve, one chart with a row for each point is clearer. */
export function axesToDraw({ axes, dealt }: Sweep, most: number): (SweepAxis | undefined)[] {
  if (axes.length === 0) return [];
  if (dealt ? axes.every(({ sizes, curve }) => !(sizes && curve)) : axes.every(({ curve }) => !curve))
    return [undefined];
  return axes
    .filter(({ curve }) => curve)
    .sort((a, b) => Number(b.sizes) - Number(a.sizes))
    .slice(0, most);
}
