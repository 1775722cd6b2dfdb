import type { Spec } from 'vega-typings';
import type { Style } from './marks.ts';
import { FONT, FONT_SIZE, LINE_HEIGHT, TEXT_COLOUR } from './text.ts';

/** A mark, or a point of a line or an area, in the axes' units. Without `x` or `y` it spans the panel that way. */
export interface Item {
  readonly style: Style;
  /** The points of one line or area have the same `path`. A point without `x` is a gap in it. */
  readonly path?: number;
  readonly x?: number | null;
  readonly x2?: number | null;
  readonly y?: number | null;
  readonly y2?: number | null;
}

/** A part of a panel, and what a reader who points at it is told. */
export interface Hover extends Omit<Item, 'style' | 'path'> {
  readonly text: string;
}

export interface AxisSetting {
  readonly type: 'linear' | 'log' | 'rows';
  readonly domain: readonly [number, number];
  readonly nice: boolean;
  readonly padding: number;
  readonly title: readonly string[];
  readonly format: string;
  readonly ticks: number;
  readonly leastStep: number | null;
  /** The ticks, where Vega's own would not serve. */
  readonly values: readonly number[] | null;
}

/** All that differs between panels. Users' names come in as values, so they are never keys or parts of an expression. */
export interface Panel {
  readonly signals: {
    readonly width: number;
    readonly height: number;
    readonly heading: readonly string[];
    readonly across: AxisSetting;
    readonly up: AxisSetting;
  };
  readonly data: Record<Style['type'], readonly Item[]> & {
    readonly hover: readonly Hover[];
    readonly rowLabel: readonly { readonly y: number; readonly text: readonly string[] }[];
  };
}

const CONFIG = {
  axis: {
    labelFont: FONT,
    labelFontSize: FONT_SIZE,
    labelColor: TEXT_COLOUR,
    labelSeparation: 5,
    labelOverlap: true,
    titleFont: FONT,
    titleFontSize: FONT_SIZE,
    titleFontWeight: 'normal',
    titleColor: TEXT_COLOUR,
    grid: true,
    gridColor: '#eceef0',
    tickSize: 4,
  },
  axisY: { minExtent: 36 },
  // Vega's own colours for marks would show wherever a style leaves a channel empty.
  symbol: { fill: null },
  rect: { fill: null },
};

const AXES = { x: 'across', y: 'up' } as const;

function scaleOf(name: keyof typeof AXES, type: AxisSetting['type']): object {
  const setting = (key: keyof AxisSetting): object => ({ signal: `${AXES[name]}.${key}` });
  const range = name === 'x' ? 'width' : 'height';
  const [domain, nice, padding] = (['domain', 'nice', 'padding'] as const).map(setting);
  return { name, range, type: type === 'log' ? type : 'linear', domain, nice, padding, zero: false };
}

function axisOf(scale: keyof typeof AXES): object {
  const setting = (key: keyof AxisSetting): object => ({ signal: `${AXES[scale]}.${key}` });
  const [title, format, tickCount, tickMinStep] = (['title', 'format', 'ticks', 'leastStep'] as const).map(setting);
  return {
    scale,
    values: setting('values'),
    orient: scale === 'x' ? 'bottom' : 'left',
    title,
    format,
    tickCount,
    tickMinStep,
  };
}

const POINT = { x: { scale: 'x', field: 'x' }, y: { scale: 'y', field: 'y' } };

function spanOf(scale: 'x' | 'y', length: string): object {
  const [from, to] = [`datum.${scale}`, `datum.${scale}2`];
  return {
    [scale]: { signal: `${from} == null ? 0 : scale('${scale}', ${from})` },
    [`${scale}2`]: { signal: `${from} == null ? ${length} : scale('${scale}', ${to} == null ? ${from} : ${to})` },
  };
}

const SPAN = { ...spanOf('x', 'width'), ...spanOf('y', 'height') };
const STROKE = ['stroke', 'strokeWidth', 'strokeDash', 'opacity'] as const;

function markOf(type: Style['type'], place: object, channels: readonly (keyof Style)[], data: string = type): object {
  const styled = Object.fromEntries(channels.map((channel) => [channel, { field: `style.${channel}` }]));
  return { type, from: { data }, encode: { update: { ...place, ...styled } } };
}

function pathsOf(type: 'area' | 'line', place: object, channels: readonly (keyof Style)[]): object {
  const defined = { signal: 'datum.x != null' };
  return {
    type: 'group',
    from: { facet: { name: 'points', data: type, groupby: 'path' } },
    marks: [markOf(type, { ...POINT, ...place, defined }, channels, 'points')],
  };
}

const TEXT = { font: { value: FONT }, fontSize: { value: FONT_SIZE }, fill: { value: TEXT_COLOUR } };

function textOf(channels: object, data?: string): object {
  return { type: 'text', ...(data && { from: { data } }), encode: { update: { ...TEXT, ...channels } } };
}

const HEADING = textOf({
  text: { signal: 'heading' },
  x: { signal: 'width / 2' },
  y: { signal: `length(heading) > 0 ? 4 - ${LINE_HEIGHT} * length(heading) : ${LINE_HEIGHT}` },
  align: { value: 'center' },
  fontWeight: { value: 'bold' },
});

const ROW_LABELS = textOf(
  {
    text: { field: 'text' },
    x: { value: -8 },
    y: { signal: `datum.y - ${LINE_HEIGHT / 2} * (length(datum.text) - 1)` },
    align: { value: 'right' },
    baseline: { value: 'middle' },
  },
  'rowLabel',
);

const HOVER = {
  type: 'rect',
  name: 'hovers',
  from: { data: 'hover' },
  encode: { update: { ...SPAN, fill: { value: '#000' }, fillOpacity: { value: 0 }, description: { field: 'text' } } },
};

const UNSET = { domain: [1, 2] };

/**
 * The Vega specification of any panel with these types of axis. It is parsed once for all charts, since
 * parsing costs more than drawing.
 */
export function panelSpec(x: AxisSetting['type'], y: AxisSetting['type']): Spec {
  return {
    config: CONFIG,
    autosize: { type: 'pad', resize: true },
    padding: 3,
    signals: [
      { name: 'heading', value: [] },
      { name: 'across', value: UNSET },
      { name: 'up', value: UNSET },
    ],
    data: ['rect', 'area', 'line', 'rule', 'symbol', 'rowLabel', 'hover'].map((name) => ({ name })),
    scales: [scaleOf('x', x), scaleOf('y', y)],
    axes: y === 'rows' ? [axisOf('x')] : [axisOf('x'), axisOf('y')],
    marks: [
      markOf('rect', SPAN, ['fill', 'fillOpacity', ...STROKE]),
      pathsOf('area', { y2: { scale: 'y', field: 'y2' } }, ['fill', 'opacity']),
      pathsOf('line', { strokeJoin: { value: 'round' } }, [...STROKE, 'strokeCap', 'interpolate']),
      markOf('rule', SPAN, STROKE),
      markOf('symbol', POINT, ['fill', 'shape', 'size', ...STROKE]),
      HEADING,
      ROW_LABELS,
      HOVER,
    ],
  } as unknown as Spec;
}
