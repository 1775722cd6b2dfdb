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
      let low = 0;
      for (let high = lineStarts.length - 1; low < high; ) {
        const middle = (low + high + 1) >> 1;
        if (lineStarts[middle] <= offset) {
          low = middle;
        } else {
          high = middle - 1;
        }
      }
      return { file, line: low + 1, column: offset - lineStarts[low] + 1 };
    },
  };
}
