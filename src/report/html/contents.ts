import { escapeHtml } from '../escape.ts';

/** The id of the section with this heading. */
export function anchorOf(heading: string): string {
  return heading.replace(/[^\p{L}\p{N}]/gu, (sign) => (sign === ' ' ? '-' : `_${sign.codePointAt(0)}_`));
}

export function contentsHtml(headings: readonly string[]): string {
  const links = headings.map((heading) => `<li><a href="#${anchorOf(heading)}">${escapeHtml(heading)}</a></li>`);
  return `<nav aria-label="Contents"><p>Contents</p><ul>${links.join('')}</ul></nav>`;
}
