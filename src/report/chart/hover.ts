import { groupBy } from '../../numerics/group-by.ts';
import { distinct, formatNumber, formatPercent, joinLabels } from '../format.ts';
import type { Pixels } from './items.ts';
import { GUIDES, type Mark } from './marks.ts';
import type { Rows } from './panel-grid.ts';
import type { Axis, Datum, Layer, Plot } from './plot.ts';
import type { Hover } from './spec.ts';

/** A panel of curves tells its values in upright strips of at least this many pixels. */
const STRIP_WIDTH = 9;

/** What a mark is called where its layer has no label. */
const MARK_NAMES: Partial<Record<Mark, string>> = { box: 'quartiles', median: 'median', dashedLine: 'dashed' };

interface Entry {
  readonly layer: Layer;
  readonly datum: Datum;
}

function formatOn({ format }: Axis, from: Datum['y'], to?: Datum['y']): string {
  const one = (value: Datum['y']): string =>
    format === 'percent' ? formatPercent(Number(value)) : `${Number(formatNumber(Number(value), 4))}`;
  return to === undefined ? one(from) : `${one(from)} to ${one(to)}`;
}

/** The values of some entries along an axis: single ones, then ranges. A cloud of points is told by its extent. */
function valuesText(entries: readonly Entry[], axis: Axis, along: 'x' | 'y'): string {
  const texts = [...groupBy(entries, ({ layer }) => layer)].map(([{ mark, label = MARK_NAMES[mark] }, own]) => {
    const [from, to] = [own[0].datum[along], own[0].datum[`${along}2`]];
    const values = own.map(({ datum }) => Number(datum[along]));
    if (mark === 'speck' && own.length > 1) {
      return {
        isRange: true,
        text: `${own.length} points, ${formatOn(axis, Math.min(...values), Math.max(...values))}`,
      };
    }
    const isBar = mark === 'bar' && to !== undefined;
    const value = isBar ? formatOn(axis, Math.abs(Number(to) - Number(from))) : formatOn(axis, from, to);
    return { isRange: !isBar && to !== undefined, text: label ? `${label} ${value}` : value };
  });
  return distinct(texts.sort((a, b) => Number(a.isRange) - Number(b.isRange)).map(({ text }) => text)).join('; ');
}

function seriesLines(entries: readonly Entry[], axis: Axis, along: 'x' | 'y', row?: string): string[] {
  return Array.from(
    groupBy(entries, ({ datum }) => datum.series),
    ([series, own]) => {
      const name = joinLabels(row, series !== row && series) || axis.title;
      return `${name && `${name}: `}${valuesText(own, axis, along)}`;
    },
  );
}

function rowHovers(entries: readonly Entry[], { x }: Plot, rows: Rows): Hover[] {
  const inRows = entries.filter(({ datum }) => typeof datum.y === 'string');
  return Array.from(
    groupBy(inRows, ({ datum }) => rows.position(datum)),
    ([y, own]) => ({
      y: y - rows.laneHeight / 2,
      y2: y + rows.laneHeight / 2,
      text: seriesLines(own, x, 'x', `${own[0].datum.y}`).join('\n'),
    }),
  );
}

const middleOf = ({ datum: { x, x2 } }: Entry): number => (Number(x) + Number(x2 ?? x)) / 2;

/** Of a curve's points in a strip only the first is told, so that each value stands with its own x. */
function stripText(entries: readonly Entry[], { x, y }: Plot): string {
  const told = [...groupBy(entries, ({ layer }) => layer)].flatMap(([{ mark }, own]) =>
    [...groupBy(own, ({ datum }) => datum.series).values()].flatMap((points) => {
      const isCloud = mark === 'speck' && points.length > 1;
      const [first, last] = [points[0].datum, points[points.length - 1].datum];
      const at = formatOn(x, first.x, isCloud && last.x !== first.x ? last.x : first.x2);
      return (isCloud ? points : [points[0]]).map((entry) => ({ ...entry, at }));
    }),
  );
  const parts = [...groupBy(told, ({ at }) => at)];
  return parts.flatMap(([at, own]) => [`${x.title || 'At'}: ${at}`, ...seriesLines(own, y, 'y')]).join('\n');
}

function stripHovers(entries: readonly Entry[], plot: Plot, pixels: Pixels, [from, to]: readonly number[]): Hover[] {
  const strips: Entry[][] = [];
  for (const entry of entries.toSorted((a, b) => middleOf(a) - middleOf(b))) {
    const last = strips.at(-1);
    if (last && pixels.x(middleOf(entry)) - pixels.x(middleOf(last[0])) < STRIP_WIDTH) {
      last.push(entry);
    } else {
      strips.push([entry]);
    }
  }
  const edge = (index: number): number =>
    (middleOf(strips[index - 1].at(-1) as Entry) + middleOf(strips[index][0])) / 2;
  return strips.map((strip, index) => ({
    ...(strips.length > 1 && {
      x: index > 0 ? edge(index) : from,
      x2: index + 1 < strips.length ? edge(index + 1) : to,
    }),
    text: stripText(strip, plot),
  }));
}

/** What a panel tells on hover: a row's values, or those of every series at an x. `domain` is that of the x axis. */
export function hoversOf(plot: Plot, pixels: Pixels, domain: readonly number[], rows?: Rows): Hover[] {
  const entries = plot.layers
    // Single subjects' lines are a backdrop, and too many to list.
    .filter(({ mark, data }) => !GUIDES.includes(mark) && !(mark === 'thinLine' && data[0]?.line !== undefined))
    .flatMap((layer) => layer.data.map((datum) => ({ layer, datum })));
  return rows ? rowHovers(entries, plot, rows) : stripHovers(entries, plot, pixels, domain);
}
