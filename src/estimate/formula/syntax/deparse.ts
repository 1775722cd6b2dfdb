import { fileSource } from '../../../errors/source.ts';
import { type Token, TokenStream } from '../../../model/expression/tokens.ts';

const SYNTACTIC_NAME = /^\p{L}[\p{L}\p{N}_.]*$/u;
const UNSPACED: readonly string[] = ['(', ')', '/', '^', '!'];
const SIGNIFICANT_DIGITS = 15;

/** A number as R prints it in a name: to 15 digits, and with an exponent where that is shorter. */
export function numberLabel(value: number): string {
  if (Number.isInteger(value) && Math.abs(value) < 1e5) {
    return `${value}`;
  }
  const rounded = Number(value.toPrecision(SIGNIFICANT_DIGITS));
  const scientific = rounded.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
  const fixed = `${rounded}`;
  return fixed.length <= scientific.length && !fixed.includes('e') ? fixed : scientific;
}

/** An expression that has been parsed, spaced and quoted as R prints it, which is how terms get their names. */
export function deparse(written: string): string {
  const tokens = new TokenStream(fileSource('', written));
  let printed = '';
  let afterOperand = false;
  for (let token = tokens.next(); token.kind !== 'end'; token = tokens.next()) {
    printed += print(token, afterOperand);
    afterOperand = token.kind !== 'symbol' || token.text === ')';
  }
  return printed;
}

function print({ kind, text }: Token, afterOperand: boolean): string {
  if (kind === 'number') {
    return numberLabel(Number(text));
  }
  if (kind === 'text') {
    return JSON.stringify(text);
  }
  if (kind === 'name') {
    return SYNTACTIC_NAME.test(text) ? text : `\`${text}\``;
  }
  if (text === ',') {
    return ', ';
  }
  return afterOperand && !UNSPACED.includes(text) ? ` ${text} ` : text;
}
