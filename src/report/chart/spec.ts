import type { TopLevelSpec } from 'vega-lite';
import { distinct, shorten } from '../format.ts';
import type { Labels } from './labels.ts';
import { MARKS } from './marks.ts';
import { INK } from './palette.ts';
import { GAP, LETTER_WIDTH, type PanelGrid, panelGridOf } from './panel-grid.ts';
import type { Axis, Layer, Plot } from './plot.ts';

const CONFIG = {
  font: 'system-ui, Helvetica, Arial, sans-serif',
  aria: false,
  padding: 6,
  view: { stroke: null },
  mark: { color: INK, invalid: null },
  legend: { disable: true },
  axis: { labelFontSize: 11, titleFontSize: 12, titleFontWeight: 500, gridColor: '#eceef0', domainColor: '#888888' },
  header: { labelFontSize: 12, labelFontWeight: 600, labelPadding: 6, labelLimit: 0 },
};

const TICK_LABELS = {
  percent: { format: '.3~%' },
  whole: { format: ',d', tickMinStep: 1 },
  plain: { format: ',.6~g' },
};

/** Rows are placed in pixels. */
const ROW_CHANNEL = { field: 'y', type: 'quantitative', scale: null, axis: null };
const ROW_LABELS = -1;
const DIVIDERS = -2;

function valuesOf({ layers }: Plot, labels: Labels, grid: PanelGrid): object[] {
  const lines = distinct(layers.flatMap(({ data }) => data.map(({ line }) => line)));
  const [panelIndex, seriesIndex, lineIndex] = [labels.panels, labels.series, lines].map(
    (names) => new Map(names.map((name, index) => [name, index])),
  );
  const values = layers.flatMap(({ mark, data }, layer) =>
    (mark === 'speck' ? data.flatMap((datum) => [datum, { ...datum, x: null }]) : data).flatMap((datum) => {
      const { panel, series, line, x, x2, y2 } = datum;
      const y = typeof datum.y === 'string' ? grid.rowPosition?.(datum) : datum.y;
      // A guide that names no panel is drawn in all of them.
      const panels = panel === undefined && panelIndex.size > 0 ? [...panelIndex.values()] : [panelIndex.get(panel)];
      return panels.map((index) => ({
        layer,
        panel: index,
        series: seriesIndex.get(series),
        line: lineIndex.get(line),
        x,
        x2,
        y,
        y2,
      }));
    }),
  );
  return [
    ...values,
    ...grid.rowLabels.map((label) => ({ layer: ROW_LABELS, ...label })),
    ...grid.dividers.map((divider) => ({ layer: DIVIDERS, ...divider })),
  ];
}

function numericChannel(field: 'x' | 'y', { format, log, zero = false, domain }: Axis, length: number): object {
  const padded = field === 'x' && !zero && !domain;
  return {
    field,
    type: 'quantitative',
    scale: {
      ...(log ? { type: 'log', nice: false, padding: 8 } : { zero }),
      ...(domain && { domain }),
      ...(padded && { nice: false, padding: 8 }),
    },
    axis: {
      title: { expr: `titles.${field}` },
      tickCount: Math.max(3, Math.round(length / (field === 'x' ? 70 : 45))),
      labelOverlap: true,
      labelFlush: false,
      ...TICK_LABELS[format ?? 'plain'],
    },
  };
}

function layerSpec({ mark, data: [first] }: Layer, index: number, plot: Plot, labels: Labels, grid: PanelGrid): object {
  const domain = labels.series.map((_, series) => series);
  const bySeries = (range: readonly unknown[]): object => ({
    field: 'series',
    type: 'nominal',
    scale: { domain, range },
  });
  const inRow = typeof first.y === 'string';
  const coloured = first.series !== undefined && mark !== 'median';
  const dashed = coloured && (mark === 'line' || mark === 'step') && labels.pens.some(({ dash }) => dash.length > 0);
  return {
    transform: [{ filter: `datum.layer === ${index}` }],
    mark: mark === 'bar' && inRow ? { type: 'rule', strokeWidth: 18 } : MARKS[mark],
    encoding: {
      ...(first.x !== undefined && { x: numericChannel('x', plot.x, grid.width) }),
      ...(first.x2 !== undefined && { x2: { field: 'x2' } }),
      ...(first.y !== undefined && { y: inRow ? ROW_CHANNEL : numericChannel('y', plot.y, grid.height) }),
      ...(first.y2 !== undefined && { y2: { field: 'y2' } }),
      ...(coloured && { color: bySeries(labels.pens.map(({ colour }) => colour)) }),
      ...(dashed && { strokeDash: bySeries(labels.pens.map(({ dash }) => dash)) }),
      ...(first.line !== undefined && { detail: { field: 'line', type: 'nominal' } }),
    },
  };
}

/** Without a canvas Vega takes text to be a third wider than it is, so it is given a small font that the page enlarges. */
const ROW_LABEL_LAYER = {
  transform: [{ filter: `datum.layer === ${ROW_LABELS}` }],
  mark: { type: 'text', align: 'right', x: -10, fontSize: 9, color: '#000000' },
  encoding: { y: ROW_CHANNEL, text: { field: 'text' } },
};

const DIVIDER_LAYER = {
  transform: [{ filter: `datum.layer === ${DIVIDERS}` }],
  mark: { type: 'rule', color: '#d4d8dd' },
  encoding: { y: ROW_CHANNEL },
};

/** Breaks a panel's heading after its commas, so that it is no wider than the panel. */
function wrap(text: string, letters: number): string[] {
  const lines: string[] = [];
  for (const part of text.split(/(?<=,) /)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + part.length < letters) {
      lines[lines.length - 1] = `${last} ${part}`;
    } else {
      lines.push(part);
    }
  }
  return lines.slice(0, 3).map((line) => shorten(line, letters));
}

/** Text goes in as signals. Vega would parse a plain title as an expression, and trip over one such as "constructor". */
function textsOf({ x, y }: Plot, { panels }: Labels, { width, height }: PanelGrid): object[] {
  const fitted = (title: string, length: number): string => shorten(title, Math.max(26, Math.floor(length / 6)));
  return [
    { name: 'titles', value: { x: fitted(x.title, width), y: fitted(y.title, height) } },
    { name: 'panels', value: panels.map((text) => wrap(text, Math.floor(width / LETTER_WIDTH) + (y.free ? 7 : 2))) },
  ];
}

function facetSpec(panel: object, plot: Plot, { panels }: Labels, { columns }: PanelGrid): object {
  const resolution = (own: boolean | undefined): string => (own ? 'independent' : 'shared');
  return {
    facet: { field: 'panel', type: 'ordinal', header: { title: null, labelExpr: 'panels[datum.value]' } },
    columns,
    spacing: { row: 16, column: plot.y.free ? 12 : GAP },
    spec: panel,
    resolve: {
      scale: { x: resolution(plot.x.free), y: resolution(plot.y.free) },
      // A shared axis would also be drawn under the gaps in the last row.
      axis: { x: resolution(plot.x.free || panels.length % columns > 0) },
    },
  };
}

export function specOf(plot: Plot, labels: Labels): TopLevelSpec {
  const grid = panelGridOf(plot, labels);
  const layers = plot.layers.map((layer, index) => layerSpec(layer, index, plot, labels, grid));
  const panel = {
    width: Math.round(grid.width),
    height: grid.height,
    layer: [
      ...(grid.dividers.length > 0 ? [DIVIDER_LAYER] : []),
      ...layers,
      ...(grid.rowLabels.length > 0 ? [ROW_LABEL_LAYER] : []),
    ],
  };
  // A facet costs as much again to draw, so a lone panel has a title instead.
  const lone = {
    ...panel,
    title: labels.panels[0]
      ? { text: { expr: 'panels[0]' }, fontSize: 12, fontWeight: 600, frame: 'group' }
      : undefined,
  };
  return {
    config: CONFIG,
    params: textsOf(plot, labels, grid),
    data: { values: valuesOf(plot, labels, grid) },
    ...(labels.panels.length > 1 ? facetSpec(panel, plot, labels, grid) : lone),
  } as TopLevelSpec;
}
