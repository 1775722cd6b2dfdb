import script from '#pages/main';
import type { Result } from '../result/result.ts';
import { designSection } from './design/section.ts';
import { paragraph, type Section } from './document.ts';
import { fitAnswer } from './fit/answer.ts';
import { fitSections } from './fit/sections.ts';
import { answerHtml, sectionsHtml } from './html/blocks.ts';
import { chooserOf } from './html/chooser.ts';
import { contentsHtml } from './html/contents.ts';
import { element } from './html/element.ts';
import { aboutLine, inputsSection } from './inputs.ts';
import { labelled } from './labelled.ts';
import { runAnswer } from './run/answer.ts';
import { runSections } from './run/sections.ts';
import { STYLE } from './style.ts';

const MOST_CHARTS = 200;

/** The page can run no script but its own, and cannot reach the network, whatever text it holds. */
function policyOf(sources: readonly string[]): string {
  const scripts = [script.hash, ...sources].map((source) => `'${source}'`).join(' ');
  return `default-src 'none'; script-src ${scripts}; style-src 'unsafe-inline'; img-src data:`;
}

function withinChartLimit(sections: readonly Section[]): Section[] {
  let charts = 0;
  return sections.map(({ heading, blocks }) => ({
    heading,
    blocks: blocks.map((block) =>
      block.kind === 'figure' && ++charts > MOST_CHARTS
        ? paragraph(`Not drawn, as a page holds at most ${MOST_CHARTS} charts: ${block.title}.`)
        : block,
    ),
  }));
}

/** One self-contained page, which depends on the result alone. */
export async function renderReport(stored: Result): Promise<string> {
  const result = labelled(stored);
  const design = [designSection(stored)];
  const description = (result.description ?? '').split(/\n\s*\n/).map((text) => element('p', text));
  const answer = result.command === 'run' ? runAnswer(result) : fitAnswer(result);
  const results = withinChartLimit(result.command === 'run' ? runSections(result) : fitSections(result));
  const inputs = [inputsSection(result)];
  const headings = [...design, ...results, ...inputs]
    .filter(({ blocks }) => blocks.length > 0)
    .map(({ heading }) => heading);
  const chooser = await chooserOf(result);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policyOf(chooser.sources)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
${element('title', result.title)}
<style>${STYLE}</style>
</head>
<body>
<header>${element('h1', result.title)}${element('p', aboutLine(result), 'about')}${description.join('')}${answerHtml(answer)}</header>
${contentsHtml(headings)}
<main>
${await sectionsHtml(design)}<div>${chooser.html}<div id="results">
${await sectionsHtml(results)}</div></div>
${await sectionsHtml(inputs)}</main>
${chooser.cargo}<script>${script.text}</script>
</body>
</html>
`;
}
