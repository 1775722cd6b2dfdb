import { groupBy } from '../../numerics/group-by.ts';
import { distinct, formatCount } from '../format.ts';
import type { Labels } from './labels.ts';
import type { Axis, Datum, Plot } from './plot.ts';
import { NARROW_WIDTH, PAGE_WIDTH } from './sheet.ts';
import { fitApart, LINE_HEIGHT, textWidth } from './text.ts';

/** The size of a plot's panels, in pixels. Each has its own axes and labels, so that a phone can show them stacked. */
export interface PanelGrid {
  readonly columns: number;
  /** The width within the axes. */
  readonly width: number;
  /** The room for labels on the left of that. */
  readonly labelRoom: number;
  readonly height: number;
  /** The rows of a panel, if the plot has rows. */
  rowsIn?(panel: string | undefined): Rows;
}

export interface Rows {
  readonly height: number;
  readonly labels: readonly { readonly y: number; readonly text: readonly string[] }[];
  /** The lines between rows that hold several series each. */
  readonly dividers: readonly number[];
  /** The height that one series has to itself. */
  readonly laneHeight: number;
  position(datum: Datum): number;
}

const TICK_ROOM = { least: 36, most: 70 };
/** The room on the right, into which the last tick's label reaches. */
const GAP = 22;
const NARROWEST = 150;
const ROW_LABEL = { width: 170, lines: 3, gap: 10 };
const ROW_HEIGHT = 22;
const SERIES_HEIGHT = 13;

/** As few rows of panels as `most` allows, and those evenly filled. */
function columnsFor(panels: number, most = panels > 6 && panels !== 9 ? 4 : 3): number {
  return panels <= 1 ? 1 : Math.ceil(panels / Math.ceil(panels / most));
}

function widthOf(columns: number, labelRoom: number): number {
  return Math.floor(Math.min(NARROW_WIDTH, PAGE_WIDTH / columns) - labelRoom - GAP);
}

/** The lines of the title of an axis that is `length` pixels long. */
export function axisTitle({ title }: Axis, length: number): string[] {
  return fitApart([title], length + 20, 3)[0];
}

function curveGrid(plot: Plot, { panels }: Labels): PanelGrid {
  const columns = columnsFor(panels.length, plot.columns);
  const height = [210, 210, 160][columns - 1] ?? 130;
  const largest = plot.layers
    .flatMap(({ data }) => data)
    .reduce((most, { y, y2 }) => Math.max(most, Math.abs(Number(y2 ?? y ?? 0))), 0);
  const tickRoom = Math.max(
    TICK_ROOM.least,
    Math.min(TICK_ROOM.most, textWidth(`−${formatCount(Math.round(largest))}`)),
  );
  const labelRoom = tickRoom + LINE_HEIGHT * axisTitle(plot.y, height).length + 4;
  return { columns, width: widthOf(columns, labelRoom), labelRoom, height };
}

function rowGrid(plot: Plot, { panels }: Labels, data: readonly Datum[]): PanelGrid {
  const rowsOf = (own: readonly Datum[]): string[] => distinct(own.map(({ y }) => `${y}`));
  const seriesOf = (own: readonly Datum[]): Datum['series'][] => distinct(own.map(({ series }) => series));
  const all = rowsOf(data);
  const fitted = fitApart(all, ROW_LABEL.width, ROW_LABEL.lines);
  const texts = new Map(all.map((row, index) => [row, fitted[index]]));
  const stacked = plot.layers.some(({ mark }) => mark === 'bar');
  const shared = [...groupBy(data, ({ panel, y }) => `${panel}\n${y}`).values()].some(
    (row) => seriesOf(row).length > 1,
  );
  const lanes = shared && !stacked ? seriesOf(data) : [];
  const textHeight = LINE_HEIGHT * Math.max(...fitted.map(({ length }) => length)) + 5;
  const step = Math.max(ROW_HEIGHT, SERIES_HEIGHT * (lanes.length + 1), textHeight);
  const labelRoom = Math.max(...fitted.flat().map((line) => textWidth(line))) + ROW_LABEL.gap;
  const room = Math.floor(PAGE_WIDTH / (NARROWEST + GAP + labelRoom));
  const columns = columnsFor(panels.length, Math.min(plot.columns ?? 3, room));
  const rowsIn = (panel: string | undefined): Rows => {
    const own = plot.y.free ? rowsOf(data.filter((datum) => datum.panel === panel)) : all;
    const middles = new Map(own.map((row, index) => [row, (index + 0.5) * step]));
    return {
      height: step * Math.max(1, own.length),
      labels: Array.from(middles, ([row, y]) => ({ y, text: texts.get(row) ?? [] })),
      dividers: lanes.length > 0 ? own.slice(1).map((_, row) => (row + 1) * step) : [],
      laneHeight: lanes.length > 0 ? SERIES_HEIGHT : step,
      position: ({ y, series }) =>
        (middles.get(`${y}`) ?? 0) +
        SERIES_HEIGHT * (lanes.indexOf(series) - (lanes.length - 1) / 2) * Math.sign(lanes.length),
    };
  };
  return { columns, width: widthOf(columns, labelRoom), labelRoom, height: step * all.length, rowsIn };
}

export function panelGridOf(plot: Plot, labels: Labels): PanelGrid {
  const inRows = plot.layers.flatMap(({ data }) => data.filter(({ y }) => typeof y === 'string'));
  return inRows.length > 0 ? rowGrid(plot, labels, inRows) : curveGrid(plot, labels);
}
