import type { TopLevelSpec } from 'vega-lite';
import { groupBy } from '../../result/group-by.ts';
import { distinct, shorten } from '../format.ts';
import { MARKS } from './marks.ts';
import { INK, type Pen, pensFor } from './palette.ts';
import type { Axis, Datum, Layer, Plot } from './plot.ts';

/**
 * A plot's labels, in order. Vega is given only their indices, and looks up their text as it draws, so that users'
 * names are never keys, field names or parts of an expression.
 */
export interface Labels {
  readonly panels: readonly string[];
  readonly rows: readonly string[];
  readonly series: readonly string[];
  readonly pens: readonly Pen[];
}

/** In pixels. */
const PAGE = 860;
const AXIS_ROOM = 62;
const LETTER = 7;
const ROW_LABEL_LETTERS = 44;

const CONFIG = {
  font: 'system-ui, Helvetica, Arial, sans-serif',
  aria: false,
  padding: 6,
  view: { stroke: null },
  mark: { color: INK },
  legend: { disable: true },
  axis: {
    labelFontSize: 11,
    titleFontSize: 12,
    titleFontWeight: 500,
    gridColor: '#eceef0',
    domainColor: '#888888',
    labelLimit: 0,
  },
  header: { labelFontSize: 12, labelFontWeight: 600, labelPadding: 6, labelLimit: 0 },
};

function isDrawable({ x, x2, y, y2 }: Datum, plot: Plot): boolean {
  const fits = (value: Datum['y'], { log }: Axis): boolean =>
    value !== null && !(log && typeof value === 'number' && value <= 0);
  return fits(x, plot.x) && fits(x2, plot.x) && fits(y, plot.y) && fits(y2, plot.y);
}

export function drawableLayers(plot: Plot): Layer[] {
  return plot.layers
    .map((layer) => ({ ...layer, data: layer.data.filter((datum) => isDrawable(datum, plot)) }))
    .filter(({ data }) => data.length > 0);
}

export function labelsOf(plot: Plot): Labels {
  const data = plot.layers.flatMap((layer) => layer.data);
  const series = plot.series ?? distinct(data.flatMap((datum) => datum.series ?? []));
  return {
    panels: distinct(data.flatMap(({ panel }) => panel ?? [])),
    rows: distinct(data.flatMap(({ y }) => (typeof y === 'string' ? y : []))),
    series,
    pens: pensFor(series.length, plot.ordered ?? false),
  };
}

function valuesOf(layers: readonly Layer[], labels: Labels): object[] {
  const lines = distinct(layers.flatMap(({ data }) => data.map(({ line }) => line)));
  const [panelIndex, rowIndex, seriesIndex, lineIndex] = [labels.panels, labels.rows, labels.series, lines].map(
    (names) => new Map(names.map((name, index) => [name, index])),
  );
  return layers.flatMap(({ data }, layer) =>
    data.flatMap(({ panel, series, line, x, x2, y, y2 }) => {
      const row = typeof y === 'string' ? rowIndex.get(y) : y;
      const value = { layer, series: seriesIndex.get(series), line: lineIndex.get(line), x, x2, y: row, y2 };
      // A guide that names no panel is drawn in all of them.
      const panels = panel === undefined && panelIndex.size > 0 ? [...panelIndex.values()] : [panelIndex.get(panel)];
      return panels.map((index) => ({ ...value, panel: index }));
    }),
  );
}

function numericChannel(field: 'x' | 'y', axis: Axis, length: number): object {
  const { title, format, log, zero = false, domain } = axis;
  const tickCount = Math.max(3, Math.round(length / (field === 'x' ? 80 : 45)));
  const labels = { percent: { format: '.3~%' }, whole: { format: 'd', tickMinStep: 1 }, plain: { format: ',.5~g' } }[
    format ?? 'plain'
  ];
  return {
    field,
    type: 'quantitative',
    scale: {
      zero,
      ...(log && { type: 'log' }),
      ...(domain && { domain }),
      ...(field === 'x' && !zero && !domain && { nice: false, padding: 8 }),
    },
    axis: {
      title: shorten(title, Math.max(24, length / 6)) || null,
      tickCount,
      labelOverlap: true,
      labelSeparation: 4,
      ...labels,
    },
  };
}

interface Frame {
  readonly columns: number;
  readonly width: number;
  readonly height: number;
  /** Whether a row holds several series, one under another. */
  readonly dodged: boolean;
}

function frameOf(plot: Plot, layers: readonly Layer[], { panels, rows }: Labels): Frame {
  const most = plot.columns ?? (panels.length === 4 ? 2 : 3);
  const columns = Math.max(1, Math.min(panels.length, most));
  if (rows.length === 0) {
    const width = columns === 1 ? 660 : (PAGE - AXIS_ROOM) / columns - (plot.y.free ? AXIS_ROOM : 24);
    return { columns, width, height: [panels.length > 1 ? 150 : 270, 220, 170][columns - 1] ?? 130, dodged: false };
  }
  const placed = layers
    .filter(({ mark }) => mark !== 'bar')
    .flatMap(({ data }) => data.filter(({ y }) => y !== undefined));
  const seriesIn = (data: readonly Datum[]): number => distinct(data.map(({ series }) => series)).length;
  const dodged = [...groupBy(placed, ({ panel, y }) => `${panel}\n${y}`).values()].some((row) => seriesIn(row) > 1);
  const labelRoom = LETTER * Math.min(ROW_LABEL_LETTERS, Math.max(...rows.map(({ length }) => length)));
  const width = Math.min(600, plot.y.free ? PAGE / columns - labelRoom - 30 : (PAGE - labelRoom) / columns - 30);
  if (width < 130 && columns > 1)
    return frameOf({ ...plot, columns: columns - 1 }, layers, { panels, rows, series: [], pens: [] });
  return { columns, width, height: dodged ? 13 * seriesIn(placed) + 10 : 24, dodged };
}

function layerSpec({ mark, data: [first] }: Layer, index: number, plot: Plot, labels: Labels, frame: Frame): object {
  const domain = labels.series.map((_, series) => series);
  const bySeries = (range: readonly unknown[]): object => ({
    field: 'series',
    type: 'nominal',
    scale: { domain, range },
  });
  const inRow = typeof first.y === 'string';
  const coloured = first.series !== undefined && mark !== 'median';
  const dashed = coloured && (mark === 'line' || mark === 'step') && labels.pens.some(({ dash }) => dash.length > 0);
  const rowChannel = {
    field: 'y',
    type: 'ordinal',
    axis: { title: null, labelExpr: 'rows[datum.value]', ticks: false, labelPadding: 8, labelFontSize: 12 },
  };
  return {
    transform: [{ filter: `datum.layer === ${index}` }],
    mark: { ...MARKS[mark], ...(mark === 'bar' && inRow && { type: 'bar' }) },
    encoding: {
      ...(first.x !== undefined && { x: numericChannel('x', plot.x, frame.width) }),
      ...(first.x2 !== undefined && { x2: { field: 'x2' } }),
      ...(first.y !== undefined && { y: inRow ? rowChannel : numericChannel('y', plot.y, frame.height) }),
      ...(first.y2 !== undefined && { y2: { field: 'y2' } }),
      ...(inRow && frame.dodged && { yOffset: { field: 'series', type: 'nominal', scale: { paddingInner: 0 } } }),
      ...(coloured && { color: bySeries(labels.pens.map(({ colour }) => colour)) }),
      ...(dashed && { strokeDash: bySeries(labels.pens.map(({ dash }) => dash)) }),
      ...(first.line !== undefined && { detail: { field: 'line', type: 'nominal' } }),
    },
  };
}

/** Breaks a panel's heading after its commas, so that it is no wider than the panel. */
function wrap(text: string, letters: number): string[] {
  const lines: string[] = [];
  for (const part of text.split(/(?<=,) /)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + part.length < letters) lines[lines.length - 1] = `${last} ${part}`;
    else lines.push(part);
  }
  return lines.slice(0, 3).map((line) => shorten(line, letters));
}

export function specOf(plot: Plot, layers: readonly Layer[], labels: Labels): TopLevelSpec {
  const frame = frameOf(plot, layers, labels);
  const panel = {
    width: Math.round(frame.width),
    height: labels.rows.length > 0 ? { step: frame.height, for: 'position' } : frame.height,
    layer: layers.map((layer, index) => layerSpec(layer, index, plot, labels, frame)),
  };
  const headings = labels.panels.map((text) => wrap(text, Math.floor(frame.width / LETTER) + 6));
  const resolution = ({ free }: Axis): string => (free ? 'independent' : 'shared');
  const facet = {
    facet: { field: 'panel', type: 'ordinal', header: { title: null, labelExpr: 'panels[datum.value]' } },
    columns: frame.columns,
    spec: panel,
    resolve: { scale: { x: resolution(plot.x), y: resolution(plot.y) } },
  };
  return {
    config: CONFIG,
    data: { values: valuesOf(layers, labels) },
    params: [
      { name: 'panels', value: headings },
      { name: 'rows', value: labels.rows.map((text) => shorten(text, ROW_LABEL_LETTERS)) },
    ],
    ...(labels.panels.some(Boolean) ? facet : panel),
  } as TopLevelSpec;
}
