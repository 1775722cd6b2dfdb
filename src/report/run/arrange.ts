import type { PointResult } from '../../result/result.ts';
import { evenlySpaced } from '../../result/thin.ts';
import type { Axis, Datum, Layer } from '../chart/plot.ts';
import { distinct, joinLabels } from '../format.ts';
import { formatValue, labelOf, type Sweep, type SweepAxis } from './sweep.ts';

/** One figure of a table's row at one design point. `item` names the row, which may be a `member` of a `family`. */
export interface SweepEntry {
  readonly point: PointResult;
  readonly item: string;
  readonly family?: string;
  readonly member?: string;
}

/** Where a sweep's entries go in a chart: along an axis, as curves, or else in rows. */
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
const MOST_DASHED_SERIES = 21;
const LONGEST_LABEL = 44;
const MOST_LEVELS = 250;
const MOST_PANELS = 9;
const MOST_CHOSEN_PANELS = 24;
const MOST_ROWS = 36;
const MOST_DOTS = 120;
const MOST_STRONG_BANDS = 4;

interface Keys {
  along(entry: SweepEntry): number | string;
  series(entry: SweepEntry): string;
  panel(entry: SweepEntry): string;
}

const itemOf = ({ item }: SweepEntry): string => item;

function curveKeys(items: number, axis: SweepAxis, { axes, overlaid }: Sweep): Keys {
  const others = axes.filter((other) => other !== axis);
  const along = ({ point }: SweepEntry): number | string => axis.valueAt(point);
  const labelBy =
    (axes: readonly SweepAxis[]) =>
    ({ point }: SweepEntry): string =>
      labelOf(point, axes);
  if (overlaid && overlaid !== axis) {
    const rest = labelBy(others.filter((other) => other !== overlaid));
    return { along, series: labelBy([overlaid]), panel: (entry) => joinLabels(items > 1 && entry.item, rest(entry)) };
  }
  if (items === 1) {
    const byLevels = others.toSorted((a, b) => b.levels - a.levels);
    return { along, series: labelBy(byLevels.slice(0, 1)), panel: labelBy(byLevels.slice(1)) };
  }
  if (items <= MOST_SERIES) {
    return { along, series: itemOf, panel: labelBy(others) };
  }
  if (others.length > 0) {
    return { along, series: labelBy(others), panel: itemOf };
  }
  return { along, series: ({ item, member }) => member ?? item, panel: ({ family }) => family ?? '' };
}

/** Of the items and the design points, the more numerous make the rows. Long labels leave their names to a heading. */
function rowKeys(items: number, { points, axes }: Sweep): Keys {
  const terse = points.some((point) => labelOf(point, axes).length > LONGEST_LABEL);
  const pointOf = ({ point }: SweepEntry): string =>
    terse ? axes.map((axis) => formatValue(axis.valueAt(point))).join(' | ') : labelOf(point, axes);
  const [along, series] = items > points.length ? [itemOf, pointOf] : [pointOf, itemOf];
  return { along, series, panel: () => (terse ? `by ${axes.map(({ title }) => title).join(' | ')}` : '') };
}

/** Arranges entries along `axis`, or in rows if there is none. Too many to read are thinned evenly. */
export function arrange<Item extends SweepEntry>(
  entries: readonly Item[],
  sweep: Sweep,
  axis?: SweepAxis,
): Arrangement<Item> {
  const items = distinct(entries.map(itemOf)).length;
  const keys = axis ? curveKeys(items, axis, sweep) : rowKeys(items, sweep);
  const all = entries.map((entry) => ({
    ...entry,
    along: keys.along(entry),
    series: keys.series(entry),
    panel: keys.panel(entry),
  }));
  const kept = (field: keyof Keys, most: number): Set<number | string> =>
    new Set(evenlySpaced(distinct(all.map((entry) => entry[field])), most));
  const alongs = kept('along', axis ? MOST_LEVELS : MOST_ROWS);
  const series = kept('series', axis && (sweep.axes.length === 1 || sweep.overlaid) ? MOST_DASHED_SERIES : MOST_SERIES);
  const panels = kept('panel', sweep.isChosen ? MOST_CHOSEN_PANELS : MOST_PANELS);
  const placed = all.filter((entry) => alongs.has(entry.along) && series.has(entry.series) && panels.has(entry.panel));
  return { placed, axis, note: placed.length < all.length && 'Only some of the design points or rows are drawn.' };
}

type Measure<Item> = (item: Item) => number | null;

/** Lays out values for either kind of arrangement, so that a figure need not know which it has. */
interface Painter<Item> {
  axes(value: Axis): { x: Axis; y: Axis };
  marks(measure: Measure<Item>): Datum[];
  values(measure: Measure<Item>): Layer[];
  ranges(rangeOf: (item: Item) => readonly [number | null, number | null]): Layer;
  guide(value: number, upTo?: number): Datum;
}

export function painter<Item>({ placed, axis }: Arrangement<Item>): Painter<Item> {
  const band = distinct(placed.map(({ series }) => series)).length > MOST_STRONG_BANDS ? 'faintBand' : 'band';
  const whole = placed.every(({ along }) => Number.isInteger(along));
  const at = ({ panel, series, along }: (typeof placed)[number], value: number | null, upTo?: number | null): Datum =>
    axis ? { panel, series, x: Number(along), y: value, y2: upTo } : { panel, series, y: along, x: value, x2: upTo };
  const marks = (measure: Measure<Item>): Datum[] => placed.map((item) => at(item, measure(item)));
  return {
    axes: (value) =>
      axis
        ? { x: { title: axis.title, format: whole ? 'whole' : undefined }, y: value }
        : { x: value, y: { title: '' } },
    marks,
    values: (measure) => [
      { mark: 'line', data: axis ? marks(measure) : [] },
      { mark: 'dot', data: !axis || placed.length <= MOST_DOTS ? marks(measure) : [] },
    ],
    ranges: (rangeOf) => ({ mark: axis ? band : 'whisker', data: placed.map((item) => at(item, ...rangeOf(item))) }),
    guide: (value, upTo) => (axis ? { y: value, y2: upTo } : { x: value, x2: upTo }),
  };
}

/** The axes to draw against, sizes first. Where none makes a curve, one chart with a row for each point is clearer. */
export function axesToDraw({ axes, rerandomised }: Sweep, most: number): (SweepAxis | undefined)[] {
  if (axes.length === 0) {
    return [];
  }
  if (rerandomised ? axes.every(({ sizes, curve }) => !(sizes && curve)) : axes.every(({ curve }) => !curve)) {
    return [undefined];
  }
  return axes
    .filter(({ curve }) => curve)
    .sort((a, b) => Number(b.sizes) - Number(a.sizes))
    .slice(0, most);
}
