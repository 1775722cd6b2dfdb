/** Reads $ABBREVIATED: replacements in the code, and declared variables. */
import { InputError, type Place } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import type { Source } from '../../errors/source.ts';
import { firstWhere } from '../../numerics/binary-search.ts';
import { unquoted, wordFor } from './options.ts';
import { type ControlRecord, recordsNamed } from './records.ts';
import { MOST_PARAMETERS } from './value-reader.ts';

export interface Declared {
  readonly isInteger: boolean;
  /** One size for each subscript. It is undefined where it is written as a constant of NONMEM's, such as NO. */
  readonly sizes: readonly (number | undefined)[];
}

interface Swap {
  readonly pattern: RegExp;
  readonly text: string;
  readonly place: Place;
}

export interface Abbreviations {
  /** The subscripts that a name in brackets stands for, by keys such as `ETA(OCC)`. Of several, a data item picks one. */
  readonly subscripts: Map<string, readonly number[]>;
  readonly swaps: Swap[];
  readonly declared: Map<string, Declared>;
  /** Whether functions, quotients and powers are guarded against arguments outside their range. */
  protect: boolean;
}

/** These steer only how NM-TRAN writes its Fortran. */
const STEERING = ['COMRES', 'COMSAV', 'DERIV1', 'DERIV2', 'DES', 'FASTDER', 'NOFASTDER', 'CHECKMU', 'NOCHECKMU'];
const OPTIONS = ['REPLACE', 'DECLARE', 'PROTECT', 'FUNCTION', 'VECTOR', ...STEERING];

const MOST_SWAPS = 1000;

const SIDE = String.raw`'[^']*'|"[^"]*"|\w+[ \t]*\([^()]*\)(?![^\s,=])|[^\s=,]+`;
const REPLACEMENT = new RegExp(String.raw`\s*(${SIDE})\s*=\s*(${SIDE})`, 'y');
const SUBSCRIPTED = /^(\w+) *\(([^()]*)\)$/;

export function readAbbreviations(records: readonly ControlRecord[]): Abbreviations {
  const found: Abbreviations = { subscripts: new Map(), swaps: [], declared: new Map(), protect: false };
  for (const { body } of recordsNamed(records, 'ABBREVIATED')) {
    const text = body.text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
    const word = /[^\s,=]+/g;
    for (let match = word.exec(text); match; match = word.exec(text)) {
      const place = body.placeAt(match.index);
      const option = wordFor(match[0], OPTIONS);
      const take = (pattern: RegExp): RegExpExecArray | null => {
        pattern.lastIndex = word.lastIndex;
        const taken = pattern.exec(text);
        word.lastIndex += taken?.[0].length ?? 0;
        return taken;
      };
      if (option === undefined) {
        throw new InputError(`unknown option '${match[0].slice(0, 40)}' of $ABBREVIATED`, place);
      }
      if (option === 'FUNCTION' || option === 'VECTOR') {
        throw new InputError(`$ABBREVIATED ${option} is not supported: it serves a function in Fortran`, place);
      }
      if (option === 'REPLACE') {
        addReplacement(take(REPLACEMENT), place, found);
      } else if (option === 'DECLARE') {
        declare(take(/.*/sy)?.[0] ?? '', place, found.declared);
      } else {
        found.protect ||= option === 'PROTECT';
        take(/\s*=\s*[^\s,]+/y);
      }
    }
  }
  return found;
}

function addReplacement(sides: RegExpExecArray | null, place: Place, { subscripts, swaps }: Abbreviations): void {
  const [left, right] = sides ? [unquoted(sides[1]), unquoted(sides[2])] : ['', ''];
  if (!/[A-Z]/.test(left) || left.length > 200) {
    throw new InputError('REPLACE is written as in REPLACE THETA(CL)=THETA(3)', place);
  }
  const [from, to] = [SUBSCRIPTED.exec(left), SUBSCRIPTED.exec(right)];
  const symbols = from?.[2].split(',').map((symbol) => symbol.trim()) ?? [];
  const numbers = to && to[1] === from?.[1] && symbols.every((one) => /^[A-Z]\w*$/.test(one)) && series(to[2], place);
  if (!from || !numbers) {
    const escaped = left.replace(/\W/g, (sign) => (sign.trim() ? String.raw`[ \t]*\u${hex(sign)}[ \t]*` : ''));
    const pattern = new RegExp(`${/^\w/.test(left) ? '\\b' : ''}${escaped}${/\w$/.test(left) ? '\\b' : ''}`, 'gi');
    if (swaps.push({ pattern, text: right, place }) > MOST_SWAPS) {
      throw new InputError(`REPLACE is past the limit of ${MOST_SWAPS} replacements`, place);
    }
  } else if (symbols.length === 1) {
    subscripts.set(`${from[1]}(${symbols[0]})`, numbers);
  } else if (symbols.length === numbers.length) {
    for (const [at, symbol] of symbols.entries()) {
      subscripts.set(`${from[1]}(${symbol})`, [numbers[at]]);
    }
  } else {
    throw new InputError(`REPLACE has ${symbols.length} names for ${numbers.length} subscripts`, place);
  }
}

const hex = (character: string): string => character.charCodeAt(0).toString(16).padStart(4, '0');

/** The numbers of a list such as `,4 TO 13 BY 3,25`. Undefined if it is no such list. */
function series(list: string, place: Place): number[] | undefined {
  const numbers: number[] = [];
  for (const part of list.split(',').filter((one) => one.trim() !== '')) {
    const [, first, last = first, by = '1'] =
      /^(\d+)(?:(?:TO|:)(\d+)(?:BY(-?[1-9]\d*))?)?$/.exec(part.replace(/\s/g, '')) ?? [];
    if (first === undefined) {
      return undefined;
    }
    const [low, high] = [Math.min(+first, +last), Math.max(+first, +last)];
    const count = Math.floor((high - low) / Math.abs(+by)) + 1;
    if (!(numbers.length + count <= MOST_PARAMETERS)) {
      throw new InputError(`this list is past the limit of ${MOST_PARAMETERS} subscripts`, place);
    }
    const descends = +last < +first || +by < 0;
    numbers.push(...Array.from({ length: count }, (_, k) => (descends ? high - k * Math.abs(+by) : low + k * +by)));
  }
  return numbers.length > 0 ? numbers : undefined;
}

/** INTEGER and DOWHILE are for the next name only. */
function declare(text: string, place: Place, declared: Map<string, Declared>): void {
  let isInteger = false;
  for (const [whole, name, sizes] of text.matchAll(/([A-Z]\w*)(?:\s*\(([^()]*)\))?|[^\s,]/g)) {
    if (name === undefined) {
      throw new InputError(`expected a name after DECLARE, but found '${whole}'`, place);
    }
    if (name === 'INTEGER' || name === 'DOWHILE') {
      isInteger = true;
    } else if (name !== 'DECLARE') {
      declared.set(name, { isInteger, sizes: sizes?.split(',').map((size) => Number(size) || undefined) ?? [] });
      isInteger = false;
    }
  }
}

/** The code after each replacement in turn. Text that was put in has the place of the text that it replaced. */
export function withSwaps(code: Source, swaps: readonly Swap[]): Source {
  return swaps.reduce((source, { pattern, text: inserted, place }): Source => {
    const edits: { at: number; from: number; to: number }[] = [];
    let growth = 0;
    const text = source.text.replace(pattern, (found: string, from: number) => {
      edits.push({ at: from + growth, from, to: from + found.length });
      growth += inserted.length - found.length;
      if (source.text.length + growth > LIMITS.textBytes) {
        throw new InputError(`REPLACE takes the code past the limit of ${LIMITS.textBytes} characters`, place);
      }
      return inserted;
    });
    const placeAt = (offset: number): Place => {
      const edit = edits[firstWhere(0, edits.length, (next) => edits[next].at > offset) - 1];
      const past = edit ? offset - edit.at - inserted.length : 0;
      return source.placeAt(edit ? (past < 0 ? edit.from : edit.to + past) : offset);
    };
    return edits.length === 0 ? source : { text, placeAt };
  }, code);
}
