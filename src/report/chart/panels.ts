import { hoversOf } from './hover.ts';
import { itemsOf } from './items.ts';
import type { Labels } from './labels.ts';
import { axisTitle, type PanelGrid } from './panel-grid.ts';
import type { Axis, Layer, Plot } from './plot.ts';
import { BOLD } from './sheet.ts';
import type { AxisSetting, Panel } from './spec.ts';
import { FONT_SIZE, fitApart } from './text.ts';

const TICK_FORMATS = { percent: '.3~%', whole: ',d', plain: ',.6~g' };
/** The pixels from one tick to the next. */
const TICK_SPACING = { x: 65, y: 42 };
const PADDING = 8;
/** On a log axis whose ends differ by less than this factor, whole multiples of a power of ten are too few for ticks. */
const SHORT_LOG_AXIS = 4;
/** Up to this factor, Vega would label 1, 2 and 3 of each decade, and leave the rest of the axis bare. */
const MIDDLING_LOG_AXIS = 200;

function domainOf(layers: readonly Layer[], along: 'x' | 'y', { domain, zero, log }: Axis): readonly [number, number] {
  if (domain) {
    return domain;
  }
  let [least, most] = zero && !log ? [0, 0] : [Infinity, -Infinity];
  for (const datum of layers.flatMap(({ data }) => data)) {
    for (const value of [datum[along], datum[`${along}2`]]) {
      if (typeof value === 'number') {
        [least, most] = [Math.min(least, value), Math.max(most, value)];
      }
    }
  }
  if (least < most) {
    return [least, most];
  }
  // An axis needs a length, even where all values are the same.
  const value = least === most ? least : 1;
  const reach = Math.abs(value) / 2 || 1;
  return [zero && !log ? 0 : value - reach, value + reach];
}

function evenTicks([from, to]: readonly [number, number], count: number): number[] {
  const rough = (to - from) / count;
  const steps = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough)));
  const step = steps.find((each) => each >= rough) as number;
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
}

function logTicks(domain: AxisSetting['domain'], count: number): number[] | null {
  const [from, to] = domain;
  if (to < SHORT_LOG_AXIS * from) {
    return evenTicks(domain, count);
  }
  const first = Math.floor(Math.log10(from));
  const round = [0, 1, 2, 3].flatMap((decade) => [1, 2, 5].map((digit) => Number(`${digit}e${first + decade}`)));
  return to < MIDDLING_LOG_AXIS * from ? round.filter((tick) => tick >= from && tick <= to) : null;
}

function settingOf(axis: Axis, along: 'x' | 'y', domain: AxisSetting['domain'], length: number): AxisSetting {
  const isPadded = axis.log || (along === 'x' && !axis.zero && !axis.domain);
  const ticks = Math.max(3, Math.round(length / TICK_SPACING[along]));
  const values = axis.log ? logTicks(domain, ticks) : null;
  return {
    type: axis.log ? 'log' : 'linear',
    domain,
    nice: !isPadded && !axis.domain,
    padding: isPadded ? PADDING : 0,
    title: axisTitle(axis, length),
    format: TICK_FORMATS[axis.format ?? 'plain'],
    // Vega blanks the labels of a log axis by this count, even those of ticks that it is given.
    ticks: axis.log && values ? 10 * values.length : ticks,
    values,
    leastStep: axis.format === 'whole' ? 1 : null,
  };
}

/** Rows are placed in pixels from the top. */
function rowSetting(height: number): AxisSetting {
  return { ...settingOf({ title: '' }, 'y', [height, 0], height), type: 'rows', nice: false };
}

function pixelsAlong({ type, domain }: AxisSetting, length: number): (value: number) => number {
  const straighten = type === 'log' ? Math.log : Number;
  const [from, to] = domain.map(straighten);
  return (value) => (length * (straighten(value) - from)) / (to - from);
}

/** What Vega is given to draw each of a plot's panels. */
export function panelsOf(plot: Plot, labels: Labels, grid: PanelGrid): Panel[] {
  const { width } = grid;
  const headings = fitApart(labels.panels, width + Math.min(30, grid.labelRoom), 3, FONT_SIZE * BOLD);
  const shared = { x: domainOf(plot.layers, 'x', plot.x), y: domainOf(plot.layers, 'y', plot.y) };
  return (labels.panels.length > 0 ? labels.panels : [undefined]).map((name, index) => {
    // A guide that names no panel is drawn in all of them.
    const layers = plot.layers.map((layer) => ({
      ...layer,
      data: layer.data.filter(({ panel = name }) => panel === name),
    }));
    const rows = grid.rowsIn?.(name);
    const height = rows?.height ?? grid.height;
    const setting = (along: 'x' | 'y', length: number): AxisSetting =>
      settingOf(plot[along], along, plot[along].free ? domainOf(layers, along, plot[along]) : shared[along], length);
    const [across, up] = [setting('x', width), rows ? rowSetting(height) : setting('y', height)];
    const pixels = { x: pixelsAlong(across, width), y: pixelsAlong(up, height) };
    return {
      signals: { width, height, heading: name ? headings[index] : [], across, up },
      data: {
        ...itemsOf(layers, labels, pixels, rows),
        rowLabel: rows?.labels ?? [],
        hover: hoversOf({ ...plot, layers }, pixels, across.domain, rows),
      },
    };
  });
}
