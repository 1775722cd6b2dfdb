import { sectionHtml } from '../../report/html/blocks.ts';
import { labelled } from '../../report/labelled.ts';
import { runSections } from '../../report/run/sections.ts';
import type { RunResult } from '../../result/result.ts';
import { type Comparing, curveFigures } from './curve-figures.ts';

export function curvesHtml(comparing: Comparing): Promise<string> {
  return sectionHtml({ heading: '', blocks: curveFigures(comparing) });
}

/** The report's own charts and tables. */
export async function detailsHtml(result: RunResult): Promise<string> {
  let html = '';
  for (const section of runSections(labelled(result))) {
    html += await sectionHtml(section);
  }
  return html;
}
