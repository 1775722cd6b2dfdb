import type { Result } from '../result/result.ts';
import { fitAnswer } from './fit/answer.ts';
import { fitSections } from './fit/sections.ts';
import { answerHtml, sectionHtml } from './html/blocks.ts';
import { element } from './html/element.ts';
import { aboutLine, inputsSection } from './inputs.ts';
import { runAnswer } from './run/answer.ts';
import { runSections } from './run/sections.ts';
import { STYLE } from './style.ts';

/** The page can neither run a script nor reach the network, whatever text it holds. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/** One self-contained page, which depends on the result alone. `pause` is awaited before each chart and table. */
export async function renderReport(result: Result, pause?: () => Promise<void>): Promise<string> {
  const answer = result.command === 'run' ? runAnswer(result) : fitAnswer(result);
  const sections = result.command === 'run' ? runSections(result) : fitSections(result);
  let body = '';
  for (const section of [...sections, inputsSection(result)]) {
    body += await sectionHtml(section, pause);
  }
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
${element('title', result.title)}
<style>${STYLE}</style>
</head>
<body>
<header>${element('h1', result.title)}${element('p', aboutLine(result), 'about')}${answerHtml(answer)}</header>
<main>
${body}</main>
</body>
</html>
`;
}
