import type { Stream } from '../../numerics/random.ts';
import { candidateStream } from '../batch.ts';
import type { Accrual } from '../plan.ts';

/** Column 0 is how far through recruitment each candidate enters, as a share of all the subjects. */
export function entryStream(owner: Parameters<typeof candidateStream>[0]): Stream {
  return candidateStream(owner, 'entry');
}

/** The calendar time by which that many subjects are expected to have entered. */
export function entryTime({ times, rates }: Accrual, entered: number): number {
  let rest = entered;
  let piece = 0;
  for (; piece < times.length - 1; piece++) {
    const inPiece = rates[piece] * (times[piece + 1] - times[piece]);
    if (rest < inPiece) {
      break;
    }
    rest -= inPiece;
  }
  return times[piece] + rest / rates[piece];
}
