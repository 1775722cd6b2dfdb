import type { Trial } from '../../trial/trial.ts';

/**
 * The moment of a look. What happens at a subject's own time t is known if `entry + t <= time`: the very sum that times
 * the looks, so that rounding cannot hide the event that set one off.
 */
export interface Cutoff {
  readonly time: number;
  readonly entry: Float64Array;
}

/** The first of a subject's rows that a look does not have, or the end of their rows. */
export function firstUnseenRow({ firstRow, time }: Trial, subject: number, cutoff: Cutoff): number {
  const entry = cutoff.entry[subject];
  let row = firstRow[subject];
  if (entry > cutoff.time) {
    return row;
  }
  while (row < firstRow[subject + 1] && entry + time[row] <= cutoff.time) {
    row++;
  }
  return row;
}

/** When each row was due, which with visit windows is not when it was taken. */
export function plannedTimes(trial: Trial): Float64Array {
  return trial.rows.get('nominalTime')?.values ?? trial.time;
}

/** A run of one subject's rows, whose times count from `origin`. */
export interface Span {
  subject: number;
  first: number;
  end: number;
  origin: number;
  /** Its occasion, if it is one. */
  readonly number?: number;
}

/** Each of a subject's occasions with its number. Time counts from its first row, unless it restarts there. */
export function occasionsOf(trial: Trial, subject: number): (Span & { readonly number: number })[] {
  const numbers = trial.rows.get('occasion')?.values;
  const planned = plannedTimes(trial);
  const spans: (Span & { readonly number: number })[] = [];
  for (let row = trial.firstRow[subject]; row < trial.firstRow[subject + 1]; row++) {
    const number = numbers?.[row] ?? 1;
    const previous = spans.at(-1);
    if (previous?.number === number) {
      previous.end++;
    } else {
      const goesOn = previous && planned[row] > planned[previous.first] && trial.time[row] >= trial.time[row - 1];
      spans.push({ subject, first: row, end: row + 1, origin: goesOn ? planned[row] : 0, number });
    }
  }
  return spans;
}
