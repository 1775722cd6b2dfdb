import { groupBy } from '../../numerics/group-by.ts';
import { distinct, shorten } from '../format.ts';
import type { Labels } from './labels.ts';
import type { Datum, Plot } from './plot.ts';

/** The size of a plot's panels, in pixels, and where its rows lie in them. */
export interface PanelGrid {
  readonly columns: number;
  readonly width: number;
  readonly height: number;
  /** The labels of the rows, if the plot has rows. */
  readonly rowLabels: readonly { readonly panel: number; readonly y: number; readonly text: string }[];
  /** The lines between rows that hold several series each. */
  readonly dividers: readonly { readonly panel: number; readonly y: number }[];
  rowPosition?(datum: Datum): number;
}

export const LETTER_WIDTH = 7;
export const GAP = 34;

const PAGE_WIDTH = 860;
const AXIS_ROOM = 62;
const NARROWEST = 150;
const ROW_LETTERS = 46;
const ROW_HEIGHT = 24;
const SERIES_HEIGHT = 13;

/** As few rows of panels as `most` allows, and those evenly filled. */
function columnsFor(panels: number, most = panels > 12 ? 5 : panels > 6 && panels !== 9 ? 4 : 3): number {
  return panels <= 1 ? 1 : Math.ceil(panels / Math.ceil(panels / most));
}

function curveFrame(plot: Plot, { panels }: Labels): PanelGrid {
  const columns = columnsFor(panels.length, plot.columns);
  const width = plot.y.free ? PAGE_WIDTH / columns - AXIS_ROOM - 10 : (PAGE_WIDTH - AXIS_ROOM) / columns - GAP;
  return {
    columns,
    width: Math.min(720, width),
    height: [270, 210, 160][columns - 1] ?? 130,
    rowLabels: [],
    dividers: [],
  };
}

function rowFrame(plot: Plot, labels: Labels, data: readonly Datum[]): PanelGrid {
  const panels = labels.panels.length > 0 ? labels.panels : [undefined];
  const rowsOf = (own: readonly Datum[]): string[] => distinct(own.map(({ y }) => `${y}`));
  const rows = new Map(
    panels.map((panel) => [panel, rowsOf(plot.y.free ? data.filter((datum) => datum.panel === panel) : data)]),
  );
  const seriesOf = (own: readonly Datum[]): Datum['series'][] => distinct(own.map(({ series }) => series));
  const stacked = plot.layers.some(({ mark }) => mark === 'bar');
  const shared = [...groupBy(data, ({ panel, y }) => `${panel}\n${y}`).values()].some(
    (row) => seriesOf(row).length > 1,
  );
  const lanes = shared && !stacked ? seriesOf(data) : [];
  const step = Math.max(ROW_HEIGHT, SERIES_HEIGHT * (lanes.length + 1));
  const labelRoom = LETTER_WIDTH * Math.min(ROW_LETTERS, Math.max(...rowsOf(data).map(({ length }) => length)));
  const room = plot.y.free ? PAGE_WIDTH / (NARROWEST + GAP + labelRoom) : (PAGE_WIDTH - labelRoom) / (NARROWEST + GAP);
  const columns = columnsFor(panels.length, Math.max(1, Math.min(plot.columns ?? 3, Math.floor(room))));
  const width = (plot.y.free ? PAGE_WIDTH / columns - labelRoom : (PAGE_WIDTH - labelRoom) / columns) - GAP;
  const height = step * Math.max(...[...rows.values()].map(({ length }) => length));
  const middleOf = (own: readonly string[], row: string): number => ((own.indexOf(row) + 0.5) * height) / own.length;
  return {
    columns,
    width: Math.min(620, width),
    height,
    rowLabels: [...rows.values()].flatMap((own, panel) =>
      plot.y.free || panel % columns === 0
        ? own.map((row) => ({ panel, y: middleOf(own, row), text: shorten(row, ROW_LETTERS) }))
        : [],
    ),
    dividers: [...rows.values()].flatMap((own, panel) =>
      lanes.length > 0 ? own.slice(1).map((_, row) => ({ panel, y: ((row + 1) * height) / own.length })) : [],
    ),
    rowPosition: ({ panel, y, series }) =>
      middleOf(rows.get(panel) ?? [], `${y}`) +
      SERIES_HEIGHT * (lanes.indexOf(series) - (lanes.length - 1) / 2) * Math.sign(lanes.length),
  };
}

export function panelGridOf(plot: Plot, labels: Labels): PanelGrid {
  const inRows = plot.layers.flatMap(({ data }) => data.filter(({ y }) => typeof y === 'string'));
  return inRows.length > 0 ? rowFrame(plot, labels, inRows) : curveFrame(plot, labels);
}
