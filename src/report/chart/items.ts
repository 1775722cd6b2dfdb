import { groupBy } from '../../numerics/group-by.ts';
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
const NEAR = 1.5;
/** A line is hidden by one that runs along this share of its points. */
const HIDDEN_SHARE = 0.5;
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
const widening = (count: number): number => Math.min(3 * count, 5 * Math.sqrt(count));

/** For each line, the number of later ones that run along it. */
function linesAbove(lines: readonly (readonly Datum[])[], pixels: Pixels): number[] {
  const heights = lines.map(
    (line) => new Map(line.map(({ x, y }) => [Math.round(pixels.x(Number(x))), pixels.y(Number(y))])),
  );
  const hides = (upper: Map<number, number>, lower: Map<number, number>): boolean =>
    [...lower].filter(([x, y]) => Math.abs((upper.get(x) ?? Infinity) - y) < NEAR).length > HIDDEN_SHARE * lower.size;
  return heights.map((lower, index) => heights.slice(index + 1).filter((upper) => hides(upper, lower)).length);
}

/** The lines or areas of a layer, one for each series. A series' several lines are one path with gaps. */
function pathsOf({ mark, data }: Layer, labels: Labels, pixels: Pixels, rows?: Rows): Item[][] {
  const bySeries = [...groupBy(data, ({ series }) => series).values()];
  const above = HIDING_LINES.includes(mark) ? linesAbove(bySeries, pixels) : [];
  return bySeries.map((own, index) => {
    const plain = styleOf(mark, own[0], labels);
    const style = above[index] ? { ...plain, strokeWidth: (plain.strokeWidth ?? 0) + widening(above[index]) } : plain;
    const lines = mark === 'speck' ? own.map((datum) => [datum]) : [...groupBy(own, ({ line }) => line).values()];
    return lines.flatMap((line) => [
      ...line.sort((a, b) => Number(a.x) - Number(b.x)).map((datum) => itemOf(datum, style, rows)),
      { style },
    ]);
  });
}

function itemOf(datum: Datum, style: Style, rows?: Rows): Item {
  const { x, x2, y, y2 } = datum;
  // A bar with one end stands on zero.
  const base = style.type === 'rect' && y !== undefined ? 0 : undefined;
  return { style, x, x2, y: typeof y === 'string' ? rows?.position(datum) : y, y2: y2 ?? base };
}

/** Enlarges each symbol that a later one of another colour would hide. */
function uncovered(symbols: readonly Item[], pixels: Pixels): Item[] {
  const places = symbols.map(({ x, y }) => [pixels.x(Number(x)), pixels.y(Number(y))]);
  const colourOf = ({ style }: Item): string | undefined => style.fill ?? style.stroke;
  return symbols.map((item, index) => {
    const [x, y] = places[index];
    const isAbove = (_: Item, other: number): boolean =>
      other > index && Math.abs(places[other][0] - x) < NEAR && Math.abs(places[other][1] - y) < NEAR;
    const colours = new Set(symbols.filter(isAbove).map(colourOf)).add(colourOf(item));
    const size = (Math.sqrt(item.style.size ?? 0) + widening(colours.size - 1)) ** 2;
    return colours.size > 1 ? { ...item, style: { ...item.style, size } } : item;
  });
}

/** A panel's layers as Vega's marks, by their type. */
export function itemsOf(
  layers: readonly Layer[],
  labels: Labels,
  pixels: Pixels,
  rows?: Rows,
): Record<Style['type'], Item[]> {
  const isPath = ({ mark }: Layer): boolean => ['line', 'area'].includes(MARKS[mark].type);
  const paths = layers.filter(isPath).flatMap((layer) => pathsOf(layer, labels, pixels, rows));
  const others = layers
    .filter((layer) => !isPath(layer))
    .flatMap(({ mark, data }) => {
      const items = data.map((datum) => itemOf(datum, styleOf(mark, datum, labels), rows));
      return MARKS[mark].type === 'symbol' ? uncovered(items, pixels) : items;
    });
  const all = [
    ...(rows?.dividers ?? []).map((y) => ({ style: DIVIDER, y })),
    ...paths.flatMap((points, path) => points.map((point) => ({ ...point, path }))),
    ...others,
  ];
  const only = (type: Style['type']): Item[] => all.filter(({ style }) => style.type === type);
  return { rect: only('rect'), area: only('area'), line: only('line'), rule: only('rule'), symbol: only('symbol') };
}
