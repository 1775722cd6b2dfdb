import { diagramSvg } from '../chart/diagram.ts';
import { labelsOf } from '../chart/labels.ts';
import { legendOf } from '../chart/legend.ts';
import { specOf } from '../chart/spec.ts';
import { renderSvg } from '../chart/svg.ts';
import type { Diagram, Figure } from '../document.ts';
import { escapeHtml } from '../escape.ts';
import { element } from './element.ts';

function figureHtml({ title, caption }: Figure | Diagram, svg: string, legend = ''): string {
  const image = `<div role="img" aria-label="${escapeHtml(title)}">${svg}</div>`;
  return `<figure>${element('h3', title)}${legend}${image}${element('figcaption', caption)}</figure>`;
}

export async function chartHtml(figure: Figure): Promise<string> {
  const { plot } = figure;
  const labels = labelsOf(plot);
  return figureHtml(figure, await renderSvg(specOf(plot, labels)), legendOf(plot, labels));
}

export function diagramHtml(diagram: Diagram): string {
  return figureHtml(diagram, diagramSvg(diagram));
}
