import { designSection } from '../../report/design/section.ts';
import { sectionsHtml } from '../../report/html/blocks.ts';
import { figureHtml } from '../../report/html/figure.ts';
import { labelled } from '../../report/labelled.ts';
import { runSections } from '../../report/run/sections.ts';
import type { RunResult } from '../../result/result.ts';
import { type Comparing, curveFigures } from './curve-figures.ts';

export async function curvesHtml(comparing: Comparing): Promise<string> {
  let html = '';
  for (const figure of curveFigures(comparing)) {
    html += await figureHtml(figure);
  }
  return html;
}

/** The report's own charts and tables, and its account of the design. */
export function detailsHtml(result: RunResult): Promise<string> {
  return sectionsHtml([...runSections(labelled(result)), designSection(result)]);
}
