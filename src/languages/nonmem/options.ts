/** Reads the options of a record that is not code. */
import { InputError, type Place } from '../../errors/input-error.ts';
import { abbreviates, type ControlRecord } from './records.ts';

export interface Option {
  /** In upper case. A quoted text or a list in brackets that follows no word is an option by itself. */
  readonly name: string;
  /** The name as it is written, which matters for a file. */
  readonly written: string;
  readonly place: Place;
  /** As it is written, with any quotes or brackets around it. */
  readonly value?: string;
  /** The value's offset in the record's body. */
  readonly valueAt?: number;
}

const PIECE = /'[^'\r\n]*'|"[^"\r\n]*"|\([^()]*\)|[^\s,=()]+|[=()]/g;

/**
 * An option's value follows `=`, or is a list in brackets. Where `takesValue` says so of a name, the next word is its
 * value even without `=`, as in `IGNORE C`.
 */
export function optionsOf(record: ControlRecord, takesValue: (name: string) => boolean = () => false): Option[] {
  const { body } = record;
  const pieces = [...body.text.matchAll(PIECE)];
  const unpaired = pieces.find(([text]) => text === '(' || text === ')');
  if (unpaired) {
    throw new InputError(`this bracket in $${record.name} has no partner`, body.placeAt(unpaired.index));
  }
  const options: Option[] = [];
  for (let at = 0; at < pieces.length; ) {
    const { 0: written, index } = pieces[at++];
    const [name, place] = [written.toUpperCase(), body.placeAt(index)];
    if (name === '=') {
      throw new InputError(`this '=' in $${record.name} follows no option`, place);
    }
    const afterName = at;
    while (pieces[at]?.[0] === '=') {
      at++;
    }
    const hasList = pieces[at]?.[0][0] === '(' && name[0] !== '(';
    if (at === afterName && !hasList && !takesValue(name)) {
      options.push({ name, written, place });
    } else if (at === pieces.length) {
      throw new InputError(`${name} needs a value`, place);
    } else {
      options.push({ name, written, place, value: pieces[at][0], valueAt: pieces[at++].index });
    }
  }
  return options;
}

/** The word that `written` is, or else the first that it is short for. */
export function wordFor<Word extends string>(written: string, words: readonly Word[]): Word | undefined {
  return words.find((word) => word === written) ?? words.find((word) => abbreviates(written, word));
}

export function unquoted(text: string): string {
  return /^(['"]).*\1$/.test(text) ? text.slice(1, -1) : text;
}

/** The words of a value, in upper case and with their quotes: those between its brackets, or the value itself. */
export function wordsIn(value: string): string[] {
  return value.toUpperCase().match(/'[^']*'|"[^"]*"|[^\s,()]+/g) ?? [];
}

export function wholeNumber({ name, value = '', place }: Option): number {
  if (!/^\+?\d{1,15}$/.test(value)) {
    throw new InputError(`${name} needs a whole number${value && `, not '${value.slice(0, 40)}'`}`, place);
  }
  return Number(value);
}

/** Parts the names of options from numbers that are joined to them, as in `TOL9`. */
export function withNumberApart(option: Option): Option {
  const joined = option.value === undefined ? /^([A-Z]+)(\d+)$/.exec(option.name) : null;
  return joined ? { ...option, name: joined[1], value: joined[2] } : option;
}
