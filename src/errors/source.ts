import { firstWhere } from '../numerics/binary-search.ts';
import type { Place } from './input-error.ts';

/** Text to parse (a model, a formula, an expression) that can say where each of its characters was written. */
export interface Source {
  readonly text: string;
  placeAt(offset: number): Place;
}

/** The whole text of a file. */
export function fileSource(file: string, text: string): Source {
  let lineStarts: number[] | undefined;
  return {
    text,
    placeAt(offset: number): Place {
      lineStarts ??= [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
      const starts = lineStarts;
      const line = firstWhere(1, starts.length, (next) => starts[next] > offset);
      return { file, line, column: offset - starts[line - 1] + 1 };
    },
  };
}
