import { groupBy } from '../../numerics/group-by.ts';
import { escapeHtml } from '../escape.ts';
import { shorten } from '../format.ts';

/** These fonts have the same widths, so text takes the same room wherever a chart is opened. */
export const FONT = 'Helvetica, Arial, Liberation Sans, sans-serif';
export const FONT_SIZE = 12;
export const LINE_HEIGHT = 14;
export const TEXT_COLOUR = '#1c2127';

/** Widths in ems, rounded up, of the letters that differ much from the usual one. */
const WIDTHS: readonly (readonly [RegExp, number])[] = [
  [/[ijlftr.,:;!'()[\]/ -]/, 0.3],
  [/[mwMW%@…\u2e80-\u{10ffff}]/u, 0.97],
  [/[A-Z&\u0400-\u042f]/, 0.72],
];
const USUAL_WIDTH = 0.57;

/** An estimate in pixels. It is the same on every machine, as a measured width would not be. */
export function textWidth(text: string, size = FONT_SIZE): number {
  let ems = 0;
  for (const letter of text) {
    ems += WIDTHS.find(([letters]) => letters.test(letter))?.[1] ?? USUAL_WIDTH;
  }
  return ems * size;
}

/** Where text may break, from the best place to the worst: between words, between the parts of a name, and anywhere. */
const BREAKS = [/(?<=\s)/, /(?<=[_.…-])|(?=\p{Lu}\p{Ll})/u, /(?:)/u];

/** Breaks text into lines of at most `width` pixels. */
export function wrap(text: string, width: number, size = FONT_SIZE): string[] {
  const parts = BREAKS.reduce(
    (wholes, at) => wholes.flatMap((whole) => (textWidth(whole.trimEnd(), size) > width ? whole.split(at) : whole)),
    [text.trim()],
  );
  const lines = [''];
  for (const part of parts) {
    const line = lines[lines.length - 1];
    if (line && textWidth((line + part).trimEnd(), size) > width) {
      lines.push(part);
    } else {
      lines[lines.length - 1] += part;
    }
  }
  return lines.map((line) => line.trim());
}

/** A text's beginning, and then the part in which it first differs from the one of `others` that is most like it. */
function withDifference(text: string, others: readonly string[], length: number): string {
  const letters = [...text];
  const shared = others.map((other) => [...other, null].findIndex((letter, at) => letter !== letters[at]));
  const head = Math.floor(length / 3);
  const from = Math.min(Math.max(...shared) - Math.floor(length / 4), letters.length - (length - head));
  return shorten(from > head ? `${letters.slice(0, head - 1).join('')}…${letters.slice(from).join('')}` : text, length);
}

/** Cuts different texts to at most `length` letters, so that they still differ. The last resort is to number them. */
export function shortenApart(texts: readonly string[], length: number): string[] {
  const cut = texts.map((text) => shorten(text, length));
  const clashes = (): number[][] =>
    [...groupBy([...texts.keys()], (index) => cut[index]).values()].filter((alike) => alike.length > 1);
  for (const alike of clashes()) {
    for (const index of alike) {
      const others = alike.flatMap((other) => (other === index ? [] : texts[other]));
      cut[index] = withDifference(texts[index], others, length);
    }
  }
  return clashes().length === 0 ? cut : cut.map((text, index) => shorten(`${index + 1}: ${text}`, length));
}

/** Each of different texts in at most `most` lines of `width` pixels, cut no more than they must be. */
export function fitApart(texts: readonly string[], width: number, most: number, size = FONT_SIZE): string[][] {
  for (let length = Math.ceil((most * width) / (0.4 * size)); ; length = Math.floor(0.93 * length)) {
    const fitted = shortenApart(texts, length).map((text) => wrap(text, width, size));
    if (fitted.every((lines) => lines.length <= most) || length < 12) {
      return fitted;
    }
  }
}

/** Lines of text, with the middle of the first at `y`. */
export function linesSvg(lines: readonly string[], x: number, y: number, step = LINE_HEIGHT): string {
  const at = (index: number): string => `x="${x.toFixed(1)}" y="${(y + index * step + 4).toFixed(1)}"`;
  const spans = lines.map((line, index) => `<tspan ${at(index)}>${escapeHtml(line)}</tspan>`);
  return lines.length === 1 ? `<text ${at(0)}>${escapeHtml(lines[0])}</text>` : `<text>${spans.join(' ')}</text>`;
}
