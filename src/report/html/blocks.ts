import type { Answer, Facts, Section, SectionPart } from '../document.ts';
import { anchorOf } from './contents.ts';
import { element } from './element.ts';
import { figureHtml } from './figure.ts';
import { tableHtml } from './table.ts';

function factsHtml({ title, items }: Facts): string {
  const entries = items.map(
    ({ topic, statements }) => element('dt', topic) + statements.map((text) => element('dd', text)).join(''),
  );
  return `${element('h3', title)}<dl>\n${entries.join('\n')}</dl>`;
}

function blockHtml(block: SectionPart): string | Promise<string> {
  switch (block.kind) {
    case 'paragraph':
      return element('p', block.text);
    case 'table':
      return tableHtml(block);
    case 'figure':
    case 'diagram':
      return figureHtml(block);
    case 'facts':
      return factsHtml(block);
    case 'listing':
      return element('h3', block.title) + element('pre', block.text);
  }
}

export async function sectionHtml({ heading, blocks }: Section, pause?: () => Promise<void>): Promise<string> {
  const parts: string[] = [];
  for (const block of blocks) {
    await pause?.();
    parts.push(await blockHtml(block));
  }
  return parts.some(Boolean)
    ? `<section id="${anchorOf(heading)}">${element('h2', heading)}\n${parts.join('\n')}</section>\n`
    : '';
}

export async function sectionsHtml(sections: readonly Section[], pause?: () => Promise<void>): Promise<string> {
  let html = '';
  for (const section of sections) {
    html += await sectionHtml(section, pause);
  }
  return html;
}

export function answerHtml({ sentences, cautions }: Answer): string {
  const answer = `<div class="answer">${sentences.map((sentence) => element('p', sentence)).join('')}</div>`;
  return answer + cautions.map((caution) => element('p', caution, 'caution')).join('');
}
