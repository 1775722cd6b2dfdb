import { diagramSvg } from '../chart/diagram.ts';
import { CHART_STYLE } from '../chart/sheet.ts';
import { plotSvg } from '../chart/svg.ts';
import type { Diagram, Figure } from '../document.ts';
import { escapeHtml } from '../escape.ts';
import { figureName } from '../figure-files.ts';

export const FIGURE_STYLE = `${CHART_STYLE}
figure { display: flow-root; margin: 1.6rem 0; }
.sheet { overflow-x: auto; }
.save { display: none; float: right; margin: 0.3rem 0 0 1rem; }
.save button { margin-left: 0.3rem; padding: 0.15rem 0.5rem; border: 1px solid #d4d8dd; border-radius: 4px;
  color: #555e69; background: #fff; font: inherit; font-size: 0.78rem; cursor: pointer; }
@media screen { .saves-charts .save { display: block; } }
@media screen and (max-width: 480px) {
  .sheet { margin: 0 calc(50% - 50vw + 2px); }
  .save { float: none; text-align: right; }
}
@media print { .sheet { overflow: visible; } .chart { max-height: 230mm; } }
`;

const BUTTONS = ['svg', 'png'].map((ending) => `<button value="${ending}">Save as ${ending.toUpperCase()}</button>`);

export async function figureHtml(block: Figure | Diagram): Promise<string> {
  const svg = block.kind === 'figure' ? await plotSvg(block.title, block.plot) : diagramSvg(block);
  const caption = block.caption && `<figcaption>${escapeHtml(block.caption)}</figcaption>`;
  const below = `<div class="save">${BUTTONS.join('')}</div>${caption}`;
  return `<figure data-name="${figureName(block.title)}"><div class="sheet">${svg}</div>${below}</figure>`;
}
