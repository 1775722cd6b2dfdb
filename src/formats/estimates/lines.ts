import { InputError, type Place } from '../../errors/input-error.ts';
import type { Source } from '../../errors/source.ts';

export interface Line {
  readonly cells: readonly string[];
  readonly place: Place;
}

/** The lines of a table that a program wrote, which quotes nothing. Blank ones are left out. */
export function linesOf(source: Source, separator: RegExp): Line[] {
  return Array.from(source.text.matchAll(/\S[^\r\n]*/g), (match) => ({
    cells: match[0].trimEnd().split(separator),
    place: source.placeAt(match.index),
  }));
}

export function numberIn({ cells, place }: Line, column: number): number {
  const value = Number(cells[column] || Number.NaN);
  if (!Number.isFinite(value)) {
    throw new InputError(`expected a number in column ${column + 1}, but found '${cells[column] ?? ''}'`, place);
  }
  return value;
}
