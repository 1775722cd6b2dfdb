import { InputError, type Place } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import { languageOf } from '../../languages/languages.ts';
import type { Scalar, Written } from './written.ts';

/** The value of a variable; throws if there is none. */
export type Lookup = (name: string, usedAt: Place) => Written;

const REFERENCE = /\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;

/** Whether the text is a model whose own language begins its lines with `$`, which then marks no variable. */
function hasOwnDollars(text: string): boolean {
  return (text.match(/^[ \t]*\$/gm)?.length ?? 0) > 1 && languageOf(text) !== languageOf(text.replaceAll('$', ''));
}

/** The variables that a value mentions. */
export function referencesIn({ value }: { readonly value: unknown }): string[] {
  if (typeof value !== 'string' || hasOwnDollars(value)) {
    return [];
  }
  return Array.from(value.matchAll(REFERENCE), (match) => match[1] ?? match[2]).filter(Boolean);
}

function spell(variable: Written, name: string, following: string, place: Place): string {
  if (variable.kind !== 'scalar') {
    throw new InputError(`$${name} is a ${variable.kind}, so it must stand alone, not inside other text`, place);
  }
  // Pasted as it is, -2 in `$x^2` would give -4.
  const needsBrackets = typeof variable.value === 'number' && variable.value < 0 && /^\s*\^/.test(following);
  return needsBrackets ? `(${variable.value})` : variable.source.text;
}

/** A value with its variables filled in. Its positions stay those of the text as written. */
export function substitute(scalar: Scalar, lookup: Lookup): Written {
  const { value, source } = scalar;
  if (typeof value !== 'string' || !value.includes('$') || hasOwnDollars(value)) {
    return scalar;
  }
  const pasted: { from: number; to: number; writtenAt: number; resumesAt: number }[] = [];
  let text = '';
  let copied = 0;
  for (const match of value.matchAll(REFERENCE)) {
    const name = match[1] ?? match[2];
    const place = source.placeAt(match.index);
    const variable = name ? lookup(name, place) : undefined;
    if (variable && match[0] === value.trim()) {
      return variable.kind === 'scalar' ? { ...variable, place: scalar.place } : variable;
    }
    text += value.slice(copied, match.index);
    copied = match.index + match[0].length;
    const from = text.length;
    text += variable ? spell(variable, name, value.slice(copied, copied + 80), place) : '$';
    if (text.length > LIMITS.textBytes) {
      throw new InputError('variables take this past the limit of 10 MB', place);
    }
    pasted.push({ from, to: text.length, writtenAt: match.index, resumesAt: copied });
  }
  text += value.slice(copied);
  const placeAt = (offset: number): Place => {
    const last = pasted.findLast(({ from }) => from <= offset);
    if (!last) {
      return source.placeAt(offset);
    }
    return source.placeAt(offset < last.to ? last.writtenAt : last.resumesAt + offset - last.to);
  };
  return { ...scalar, value: text, quoted: pasted.length === 0 && scalar.quoted, source: { text, placeAt } };
}
