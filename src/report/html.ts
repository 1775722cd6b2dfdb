import type { Result } from '../result/result.ts';
import { diagramSvg } from './chart/diagram.ts';
import { labelsOf } from './chart/labels.ts';
import { legendOf } from './chart/legend.ts';
import { specOf } from './chart/spec.ts';
import { renderSvg } from './chart/svg.ts';
import type { Answer, Diagram, Figure, ReportTable, Section, SectionPart } from './document.ts';
import { escapeHtml } from './escape.ts';
import { fitAnswer } from './fit/answer.ts';
import { fitSections } from './fit/sections.ts';
import { aboutLine, inputsSection } from './inputs.ts';
import { runAnswer } from './run/answer.ts';
import { runSections } from './run/sections.ts';
import { STYLE } from './style.ts';

export { preloadCharts } from './chart/svg.ts';

/** The page can neither run a script nor reach the network, whatever text it holds. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const ROOMY_COLUMNS = 8;
/** A cell of no more letters than this is kept on one line. */
const SHORT_CELL = 20;

function element(tag: string, text: string, className?: string): string {
  return text && `<${tag}${className ? ` class="${className}"` : ''}>${escapeHtml(text)}</${tag}>`;
}

function tableHtml({ title = '', columns, note }: ReportTable): string {
  const cell = (tag: string, text: string, numeric: boolean): string => {
    const className = numeric ? 'number' : text.length > SHORT_CELL ? 'long' : undefined;
    return element(tag, text, className) || `<${tag}></${tag}>`;
  };
  const head = columns.map(({ title, numeric }) => cell('th', title, numeric)).join('');
  const rows = (columns[0]?.cells ?? []).map((_, row) =>
    columns.map(({ cells, numeric }) => cell('td', cells[row], numeric)).join(''),
  );
  const table = `<table>${element('caption', title)}<thead><tr>${head}</tr></thead><tbody>\n${rows.map((row) => `<tr>${row}</tr>\n`).join('')}</tbody></table>`;
  return `<div class="table${columns.length > ROOMY_COLUMNS ? ' wide' : ''}">${table}${element('p', note, 'note')}</div>`;
}

function figureHtml({ title, caption }: Figure | Diagram, svg: string, legend = ''): string {
  const image = `<div role="img" aria-label="${escapeHtml(title)}">${svg}</div>`;
  return `<figure>${element('h3', title)}${legend}${image}${element('figcaption', caption)}</figure>`;
}

async function chartHtml(figure: Figure): Promise<string> {
  const { plot } = figure;
  const labels = labelsOf(plot);
  return figureHtml(figure, await renderSvg(specOf(plot, labels)), legendOf(plot, labels));
}

function blockHtml(block: SectionPart): string | Promise<string> {
  switch (block.kind) {
    case 'paragraph':
      return element('p', block.text);
    case 'table':
      return tableHtml(block);
    case 'figure':
      return chartHtml(block);
    case 'diagram':
      return figureHtml(block, diagramSvg(block));
    case 'listing':
      return element('h3', block.title) + element('pre', block.text);
  }
}

async function sectionHtml({ heading, blocks }: Section, pause?: () => Promise<void>): Promise<string> {
  const parts: string[] = [];
  for (const block of blocks) {
    await pause?.();
    parts.push(await blockHtml(block));
  }
  return parts.some(Boolean) ? `<section>${element('h2', heading)}\n${parts.join('\n')}</section>\n` : '';
}

function answerHtml({ sentences, cautions }: Answer): string {
  const answer = `<div class="answer">${sentences.map((sentence) => element('p', sentence)).join('')}</div>`;
  return answer + cautions.map((caution) => element('p', caution, 'caution')).join('');
}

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
