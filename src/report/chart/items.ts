import { groupBy } from '../../numerics/group-by.ts';
import { distinct } from '../format.ts';
import type { Labels } from './labels.ts';
import { DIVIDER, MARKS, type Mark, ROW_BAR, type Style } from './marks.ts';
import { INK } from './palette.ts';
import type { Rows } from './panel-grid.ts';
import type { Datum, Layer } from './plot.ts';
import type { Item } from './spec.ts';

/** Where a value lies along each axis of a panel, in pixels, but for the axes' padding and rounded ends. */
export interface Pixels {
  x(value: number): number;
  y(value: number): number;
}

/** Marks that are within this many pixels hide one another. */
const NEAR = 1;
/** A line is hidden by one that runs along this share of its points. */
const HIDDEN_SHARE = 0.25;
const HIDING_LINES: readonly Mark[] = ['line', 'step', 'dashedLine'];

function styleOf(mark: Mark, { series, y }: Datum, labels: Labels): Style {
  const style: Style = mark === 'bar' && typeof y === 'string' ? ROW_BAR : MARKS[mark];
  const pen = series === undefined ? undefined : labels.pens[labels.series.indexOf(series)];
  return {
    ...style,
    ...(style.paint && { [style.paint]: pen?.colour ?? INK }),
    ...((mark === 'line' || mark === 'step') && pen?.dash.length && { strokeDash: pen.dash }),
  };
}

/** How much wider a mark is drawn, so that its edges show round the `count` marks that lie on top of it. */
const widening = (count: number): number => Math.min(4 * count, 6 * Math.sqrt(count));

/** The lines or areas of one series in a layer. */
interface Path {
  readonly mark: Mark;
  readonly data: readonly Datum[];
  readonly style: Style;
}

/** The stretches of a line whose points are all among `places`, each as a line of its own. */
function stretchesOf(data: readonly Datum[], places: ReadonlySet<number>): Datum[] {
  let stretch = 0;
  return data.flatMap((datum, place) => {
    stretch += Number(!places.has(place - 1) || datum.line !== data[place - 1].line);
    return places.has(place) ? { ...datum, line: `${stretch}` } : [];
  });
}

/** Draws each line again, wider, along the stretches where later ones of other colours hide it. */
function uncoveredLines(paths: readonly Path[], pixels: Pixels): Path[] {
  const points = paths.map(({ mark, data }) =>
    HIDING_LINES.includes(mark)
      ? data.map(({ x, y }) => [Math.round(pixels.x(Number(x))), pixels.y(Number(y))] as const)
      : [],
  );
  const heights = points.map((own) => new Map(own));
  return paths.flatMap((path, index) => {
    const hiddenBy = ({ mark, style }: Path, other: number): number[] => {
      // A solid line shows between the dashes of another.
      if (other <= index || style.stroke === path.style.stroke || (mark === 'dashedLine' && path.mark !== mark)) {
        return [];
      }
      const isNear = points[index].map(([x, y]) => Math.abs((heights[other].get(x) ?? Infinity) - y) < NEAR);
      return [...isNear.keys()].filter((place) => isNear[place] && (isNear[place - 1] || isNear[place + 1]));
    };
    const hidden = paths.map(hiddenBy).filter(({ length }) => length > HIDDEN_SHARE * path.data.length);
    const style = {
      ...path.style,
      strokeWidth: (path.style.strokeWidth ?? 0) + widening(hidden.length),
      isWidened: true,
    };
    return hidden.length > 0 ? [{ ...path, style, data: stretchesOf(path.data, new Set(hidden.flat())) }, path] : path;
  });
}

/** A series' several lines are one path with gaps. */
function pointsOf({ mark, data, style }: Path, rows?: Rows): Item[] {
  const lines = mark === 'speck' ? data.map((datum) => [datum]) : [...groupBy(data, ({ line }) => line).values()];
  return lines.flatMap((line) => [...line.map((datum) => itemOf(datum, style, rows)), { style }]);
}

function itemOf(datum: Datum, style: Style, rows?: Rows): Item {
  const { x, x2, y, y2 } = datum;
  // A bar with one end stands on zero.
  const base = style.type === 'rect' && y !== undefined ? 0 : undefined;
  return { style, x, x2, y: typeof y === 'string' ? rows?.position(datum) : y, y2: y2 ?? base };
}

/** Enlarges each symbol that a later one of another colour would hide. */
function uncoveredSymbols(symbols: readonly Item[], pixels: Pixels): Item[] {
  const colourOf = ({ style }: Item): string | undefined => style.fill ?? style.stroke;
  return [...groupBy(symbols, ({ x }) => Math.round(pixels.x(Number(x)))).values()].flatMap((column) =>
    column.map((item, index) => {
      const isNear = ({ y }: Item): boolean => Math.abs(pixels.y(Number(y)) - pixels.y(Number(item.y))) < NEAR;
      const count = distinct(column.slice(index).filter(isNear).map(colourOf)).length - 1;
      const size = (Math.sqrt(item.style.size ?? 0) + 0.7 * widening(count)) ** 2;
      return count > 0 ? { ...item, style: { ...item.style, size } } : item;
    }),
  );
}

/** A panel's layers as Vega's marks, by their type. */
export function itemsOf(
  layers: readonly Layer[],
  labels: Labels,
  pixels: Pixels,
  rows?: Rows,
): Record<Style['type'], Item[]> {
  const isPath = ({ mark }: Layer): boolean => ['line', 'area'].includes(MARKS[mark].type);
  const paths = layers.filter(isPath).flatMap(({ mark, data }) =>
    Array.from(groupBy(data, ({ series }) => series).values(), (own) => ({
      mark,
      data: own.sort((a, b) => Number(a.x) - Number(b.x)),
      style: styleOf(mark, own[0], labels),
    })),
  );
  const others = layers
    .filter((layer) => !isPath(layer))
    .flatMap(({ mark, data }) => {
      const items = data.map((datum) => itemOf(datum, styleOf(mark, datum, labels), rows));
      return MARKS[mark].type === 'symbol' ? uncoveredSymbols(items, pixels) : items;
    });
  const all = [
    ...(rows?.dividers ?? []).map((y) => ({ style: DIVIDER, y })),
    ...uncoveredLines(paths, pixels).flatMap((each, path) => pointsOf(each, rows).map((point) => ({ ...point, path }))),
    ...others,
  ];
  const only = (type: Style['type']): Item[] => all.filter(({ style }) => style.type === type);
  return { rect: only('rect'), area: only('area'), line: only('line'), rule: only('rule'), symbol: only('symbol') };
}
