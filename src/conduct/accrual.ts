import { branch, type Stream, uniformAt } from '../numerics/random.ts';
import { candidateStream } from '../sim/batch.ts';
import { type Accrual, type SimulationPlan, totalSize } from '../sim/plan.ts';

/** Column 0 is how far through recruitment each candidate enters, as a share of all the subjects. */
export function entryStream(owner: Parameters<typeof candidateStream>[0]): Stream {
  return candidateStream(owner, 'entry');
}

/** Gives the calendar times at which each group's candidates are to enter, one group after another. The array is reused. */
export function createEntryDraw(
  plan: SimulationPlan,
  accrual: Accrual,
  seed: number,
): (replicate: number, candidates: readonly Int32Array[]) => Float64Array {
  const bases = plan.groups.map((group) => entryStream({ plan, seed, group }));
  const entry = new Float64Array(totalSize(plan.groups));
  return (replicate, candidates) => {
    for (let group = 0, subject = 0; group < bases.length; group++) {
      const stream = branch(bases[group], replicate);
      const members = candidates[group];
      for (let member = 0; member < members.length; member++) {
        entry[subject++] = entryTime(accrual, entry.length * uniformAt(stream, members[member], 0));
      }
    }
    return entry;
  };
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

/** How many subjects are expected to have entered by a calendar time, were there no end to them. */
export function enteredBy({ times, rates }: Accrual, time: number): number {
  return rates.reduce(
    (sum, rate, piece) => sum + rate * Math.max(0, Math.min(time, times[piece + 1] ?? time) - times[piece]),
    0,
  );
}
