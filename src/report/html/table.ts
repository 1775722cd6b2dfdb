import type { ReportTable } from '../document.ts';
import { formatCount } from '../format.ts';
import { MOST_ROWS } from '../table.ts';
import { element } from './element.ts';

const ROOMY_COLUMNS = 8;
/** A cell of no more letters than this is kept on one line. */
const SHORT_CELL = 20;
/** A table of more rows than this is folded on the screen, where it shows its first rows. */
const MOST_UNFOLDED = 40;
const FIRST_ROWS = 20;
const PADDING_LETTERS = 2;

function cellHtml(tag: string, text: string, numeric: boolean): string {
  const className = numeric ? 'number' : text.length > SHORT_CELL ? 'long' : undefined;
  return element(tag, text, className) || `<${tag}></${tag}>`;
}

/** About how many letters wide a printed column is. Headings wrap between words, as the cells of a wide table do. */
function lettersOf({ title, cells }: ReportTable['columns'][number], isWide: boolean): number {
  const longest = (texts: readonly string[]): number => texts.reduce((most, { length }) => Math.max(most, length), 0);
  const unbroken = longest(isWide ? cells.flatMap((cell) => cell.split(' ')) : cells);
  return Math.max(longest(title.split(' ')), Math.min(unbroken, SHORT_CELL)) + PADDING_LETTERS;
}

export function tableHtml({ title = '', columns, note, wholeLength }: ReportTable): string {
  const head = columns.map(({ title, numeric }) => cellHtml('th', title, numeric)).join('');
  const rows = (columns[0]?.cells ?? []).map(
    (_, row) => `<tr>${columns.map(({ cells, numeric }) => cellHtml('td', cells[row], numeric)).join('')}</tr>\n`,
  );
  const count = formatCount(rows.length);
  const isWide = columns.length > ROOMY_COLUMNS;
  const isFolded = rows.length > MOST_UNFOLDED;
  const body = isFolded
    ? `${rows.slice(0, FIRST_ROWS).join('')}</tbody><tbody class="folded">\n${rows.slice(FIRST_ROWS).join('')}`
    : rows.join('');
  const limit = `A page holds at most ${formatCount(MOST_ROWS)} rows of a table. These are ${count} of ${formatCount(wholeLength)}.`;
  // The style sheet sets the size of the printed type by the letters, so that every column fits on the paper.
  const letters = columns.reduce((sum, column) => sum + lettersOf(column, isWide), 0);
  return [
    `<div class="table${isWide ? ' wide' : ''}" style="--letters:${letters}">`,
    `<div class="scroll"><table>${element('caption', title)}<thead><tr>${head}</tr></thead><tbody>\n${body}</tbody></table></div>`,
    isFolded ? `<details>${element('summary', `All ${count} rows`)}</details>` : '',
    element('p', note, 'note'),
    rows.length > 0 && rows.length < wholeLength ? element('p', limit, 'note') : '',
    '</div>',
  ].join('');
}
