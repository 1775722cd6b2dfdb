import { labelsOf } from './labels.ts';
import { legendOf } from './legend.ts';
import { panelGridOf } from './panel-grid.ts';
import { panelsOf } from './panels.ts';
import type { Plot } from './plot.ts';
import { type Piece, sheetSvg } from './sheet.ts';
import { type DrawnPanel, drawPanels } from './vega.ts';

const ROW_GAP = 8;

/** Gives the panels one width, and moves each so that their axes line up. */
function aligned(panels: readonly DrawnPanel[], columns: number): Piece[] {
  const most = (size: (panel: DrawnPanel) => number): number => Math.max(...panels.map(size));
  const left = most((panel) => panel.left);
  const width = left + most((panel) => panel.width - panel.left);
  return panels.map((panel) => {
    const down = columns > 1 ? most(({ top }) => top) - panel.top : 0;
    const svg = `<g transform="translate(${left - panel.left},${down})">${panel.svg}</g>`;
    return { svg, width, height: down + panel.height + (panels.length > 1 ? ROW_GAP : 0) };
  });
}

/** A `drawable` plot as a stand-alone SVG, with its title and legend. */
export async function plotSvg(title: string, plot: Plot): Promise<string> {
  const labels = labelsOf(plot);
  const grid = panelGridOf(plot, labels);
  const panels = panelsOf(plot, labels, grid);
  const hasWidened = panels.some(({ data }) => data.line.some(({ style }) => style.isWidened));
  const drawn = aligned(await drawPanels(panels), grid.columns);
  return sheetSvg(title, legendOf(plot, labels, hasWidened), drawn, grid.columns);
}
