import type { GroupResponse } from '../../model/ir/responses.ts';

// An event's row holds its unit of time, its shape and the share who are cured, and then two numbers for each piece.
// On the clock τ = (t / unit)^shape the hazard is constant in each piece, so those are its rate and the τ of its end.
const SHAPE = 1;
export const CURED = 2;
const PIECES = 3;

function clockAt(row: Float64Array, at: number, time: number): number {
  return (time / row[at]) ** row[at + SHAPE];
}

/** Turns each piece's hazard and hazard ratio into its rate and its end. */
export function prepareHazard(row: Float64Array, at: number, _: number, { breaks = [] }: GroupResponse): void {
  for (let piece = 0, cell = at + PIECES; piece <= breaks.length; piece++, cell += 2) {
    row[cell] *= row[cell + 1];
    row[cell + 1] = piece < breaks.length ? clockAt(row, at, breaks[piece]) : Infinity;
  }
}

/** The cumulative hazard, from 0, of those who are not cured. */
export function hazardBy(row: Float64Array, at: number, time: number): number {
  const clock = clockAt(row, at, time);
  let total = 0;
  for (let cell = at + PIECES, start = 0; start < clock; start = row[cell + 1], cell += 2) {
    total += row[cell] * (Math.min(clock, row[cell + 1]) - start);
  }
  return total;
}

/** When the cumulative hazard reaches an amount, or Infinity. */
export function timeToReach(row: Float64Array, at: number, amount: number): number {
  let rest = amount;
  for (let cell = at + PIECES, start = 0; start < Infinity; start = row[cell + 1], cell += 2) {
    const clock = start + rest / row[cell];
    if (clock < row[cell + 1]) {
      const shape = row[at + SHAPE];
      return row[at] * (shape === 1 ? clock : clock ** (1 / shape));
    }
    rest -= row[cell] * (row[cell + 1] - start);
  }
  return Infinity;
}

/** The cumulative hazard at which the survival curve, the cured included, falls to a level. */
export function hazardAtLevel(level: number, cured: number): number {
  if (cured === 0) {
    return -Math.log(level);
  }
  return level > cured ? -Math.log((level - cured) / (1 - cured)) : Infinity;
}
