import { allocate } from '../numerics/slab.ts';
import type { Cutoff } from '../outcomes/values/times.ts';
import { subjectColumn } from '../trial/columns.ts';
import type { Trial } from '../trial/trial.ts';

/** Which of the planned subjects enter, and when. An amendment makes a new one, so earlier data cuts stay true. */
export interface Enrolment {
  /** Each planned subject's calendar time of entry: Infinity for one whose place goes to nobody. */
  readonly entry: Float64Array;
  /** Whether each group still enrols. */
  readonly open: readonly boolean[];
}

/** Without accrual, everyone enters at once. */
export function plannedEnrolment({ entry, subjectCount, groups }: Trial): Enrolment {
  return { entry: entry ?? new Float64Array(subjectCount), open: groups.map(() => true) };
}

/** These groups enrol nobody after the calendar time. Everyone else enters as planned. */
export function closeGroups(before: Enrolment, planned: Trial, closing: readonly number[], time: number): Enrolment {
  const group = subjectColumn(planned, 'group').values;
  const open = before.open.map((isOpen, index) => isOpen && !closing.includes(index));
  return {
    open,
    entry: before.entry.map((entry, subject) => (entry <= time || open[group[subject]] ? entry : Infinity)),
  };
}

/** The subjects who have entered by a cutoff, in the planned trial's order. */
export function enrolledBy({ time, entry }: Cutoff): Int32Array {
  const enrolled = allocate(Int32Array, entry.length);
  let count = 0;
  for (let subject = 0; subject < entry.length; subject++) {
    enrolled[count] = subject;
    count += +(entry[subject] <= time);
  }
  return enrolled.subarray(0, count);
}
