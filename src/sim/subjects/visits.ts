import { branch, uniformAt } from '../../numerics/random.ts';
import { type Batch, groupStream } from '../batch.ts';
import type { GroupPlan, Visit } from '../plan.ts';

/** Digits enough to tell any two visits apart, and too few to show rounding. */
const NAME_DIGITS = 10;

export function hasWindows({ visits }: GroupPlan): boolean {
  return visits.some(({ window }) => window.some(Boolean));
}

/** Whether a visit's time differs between subjects, by its window or by the delay of a dose. */
export function hasOwnTimes(group: GroupPlan): boolean {
  return hasWindows(group) || group.visits.some(({ follows }) => follows);
}

export function isIrregular({ skip, window }: Visit): boolean {
  return skip > 0 || window.some(Boolean);
}

/** Decides which visits each subject misses, and when the others take place. */
export function createVisitDraw(batch: Batch): () => void {
  const { group, candidates, missed, visitTimes } = batch;
  const planned = group.visits.flatMap((visit, index) => (isIrregular(visit) ? { ...visit, index } : []));
  // A visit's stream is named for its time, so that another output's visits do not shift it; and for that time as a
  // share of the furthest one's, so that the unit of time does not either.
  const furthest = planned.reduce((most, { time }) => Math.max(most, Math.abs(time)), Number.MIN_VALUE);
  const irregular = planned.map((visit) => {
    return { ...visit, base: groupStream(batch, 'visit', (visit.time / furthest).toPrecision(NAME_DIGITS)) };
  });
  return () => {
    for (const { time, window, skip, index, base } of irregular) {
      const stream = branch(base, batch.replicate);
      for (let lane = 0; lane < batch.count; lane++) {
        const cell = lane * group.visits.length + index;
        missed[cell] = uniformAt(stream, candidates[lane], 0) < skip ? 1 : 0;
        visitTimes[cell] = time + window[0] + (window[1] - window[0]) * uniformAt(stream, candidates[lane], 1);
      }
    }
  };
}
