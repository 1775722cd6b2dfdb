import { either } from '../numerics/either.ts';
import { ascendingOrder, countUpTo } from '../numerics/order.ts';
import { allocate } from '../numerics/slab.ts';
import type { Cutoff } from '../outcomes/values/times.ts';
import type { Accrual } from '../sim/plan.ts';
import { groupRuns, groupSizes, subjectColumn } from '../trial/columns.ts';
import type { Trial } from '../trial/trial.ts';
import { enteredBy, entryTime } from './accrual.ts';

/** The subjects whom a trial has not planned for, who are simulated only if a rule asks for them. */
export interface Reserve {
  readonly accrual?: Accrual;
  /** The trial with so many more subjects after each group's own, who stay as they are. */
  extend(more: readonly number[]): Extension;
}

export interface Extension {
  readonly trial: Trial;
  /** For each added subject, group by group: how far through the added ones they enter, from 0 to 1. */
  readonly turns: Float64Array;
  readonly reserve: Reserve;
}

/** Which subjects enter, and when. An amendment makes a new one, so earlier data cuts stay true. */
export interface Enrolment {
  /** All the subjects who have been simulated, each followed to the end. */
  readonly trial: Trial;
  readonly reserve?: Reserve;
  /** Each one's calendar time of entry: Infinity for one who is not to enter. */
  readonly entry: Float64Array;
  /** Whether each group still enrols. */
  readonly open: readonly boolean[];
  /** Each group's size as it was planned, and as a rule has raised it. */
  readonly planned: readonly number[];
  readonly sizes: readonly number[];
  /** How many of each group have entered or are to enter. */
  readonly places: readonly number[];
  /** Where accrual ends, as the number of subjects who are expected by then. */
  readonly accrued: number;
}

/** Without accrual, everyone enters at once. */
export function plannedEnrolment(trial: Trial, reserve?: Reserve): Enrolment {
  const { entry = allocate(Float64Array, trial.subjectCount), subjectCount } = trial;
  const sizes = groupSizes(trial);
  const open = sizes.map(() => true);
  return { trial, reserve, entry, open, planned: sizes, sizes, places: sizes, accrued: subjectCount };
}

/** The enrolment with other entry times. */
export function withEntry(before: Enrolment, entry: Float64Array): Enrolment {
  const places = before.places.map(() => 0);
  for (const { group, subjects } of groupRuns(before.trial)) {
    places[group] += countUpTo(entry.subarray(subjects[0], subjects[1]), Number.MAX_VALUE);
  }
  return { ...before, entry, places };
}

/** The subjects of these groups who are still to enter after the calendar time, in their order of entry. */
export function stillToEnter({ trial, entry }: Enrolment, groups: readonly number[], time: number): number[] {
  const group = subjectColumn(trial, 'group').values;
  const coming = allocate(Float64Array, entry.length);
  for (let subject = 0; subject < entry.length; subject++) {
    const isComing = entry[subject] > time && entry[subject] < Infinity && groups.includes(group[subject]);
    coming[subject] = isComing ? entry[subject] : Number.NaN;
  }
  return Array.from(ascendingOrder(coming));
}

/** Takes away these groups' places after the calendar time. With `keepPace`, later subjects move up into them. */
export function withoutPlaces(
  before: Enrolment,
  groups: readonly number[],
  time: number,
  keepPace: boolean,
): Enrolment {
  const group = subjectColumn(before.trial, 'group').values;
  const isLost = before.open.map((_, index) => groups.includes(index));
  const lastEntry = isLost.map((lost) => (lost ? time : Infinity));
  const entry = allocate(Float64Array, group.length);
  for (let subject = 0; subject < entry.length; subject++) {
    const planned = before.entry[subject];
    entry[subject] = either(planned > lastEntry[group[subject] | 0], Infinity, planned);
  }
  if (!keepPace) {
    return withEntry(before, entry);
  }
  const queue = stillToEnter(before, [...isLost.keys()], time);
  const staying = queue.filter((subject) => !isLost[group[subject]]);
  for (const [place, subject] of staying.entries()) {
    entry[subject] = before.entry[queue[place]];
  }
  return withEntry({ ...before, accrued: before.accrued - queue.length + staying.length }, entry);
}

/** The enrolment with more subjects in its trial, who enter at the times that `entryOf` gives their turns. */
export function extended(before: Enrolment, more: readonly number[], entryOf: (turn: number) => number): Enrolment {
  if (!before.reserve) {
    throw new Error('only a simulated trial can grow');
  }
  const { trial, turns, reserve } = before.reserve.extend(more);
  const entry = allocate(Float64Array, trial.subjectCount);
  let [old, added] = [0, 0];
  for (const [group, size] of groupSizes(before.trial).entries()) {
    entry.set(before.entry.subarray(old, old + size), old + added);
    old += size;
    for (const end = added + more[group]; added < end; added++) {
      entry[old + added] = entryOf(turns[added]);
    }
  }
  return withEntry({ ...before, trial, reserve }, entry);
}

/**
 * Raises the groups' sizes at a calendar time. Accrual carries on from its planned end, or from that time if it had
 * ended. Only the `growing` groups get their new places: the others' go to nobody, and with `keepPace` take no time.
 */
export function enlarged(
  before: Enrolment,
  sizes: readonly number[],
  {
    growing,
    time,
    keepPace,
  }: { readonly growing: readonly boolean[]; readonly time: number; readonly keepPace: boolean },
): Enrolment {
  const raised = sizes.map((size, group) => size - before.sizes[group]);
  const more = raised.map((count, group) => (growing[group] ? count : 0));
  const span = (keepPace ? more : raised).reduce((sum, count) => sum + count, 0);
  const accrual = before.reserve?.accrual;
  const start = Math.max(before.accrued, accrual ? enteredBy(accrual, time) : 0);
  // Whoever enters at the very time of a look would count as seen at it.
  const soonest = time * (1 + 2 * Number.EPSILON) + Number.MIN_VALUE;
  const entryOf = (turn: number): number => Math.max(soonest, accrual ? entryTime(accrual, start + span * turn) : 0);
  return extended({ ...before, sizes, accrued: start + span }, more, entryOf);
}

/** The subjects who have entered by a cutoff, in the trial's order. */
export function enrolledBy({ time, entry }: Cutoff): Int32Array {
  const enrolled = allocate(Int32Array, entry.length);
  let count = 0;
  for (let subject = 0; subject < entry.length; subject++) {
    enrolled[count] = subject;
    count += +(entry[subject] <= time);
  }
  return enrolled.subarray(0, count);
}

/** How many people have entered by a cutoff, or without one in all. With `sameSubjects`, an id is one person. */
export function countPeople(trial: Trial, sameSubjects: boolean, cutoff?: Cutoff): number {
  if (!sameSubjects) {
    return cutoff ? countUpTo(cutoff.entry, cutoff.time) : trial.subjectCount;
  }
  const ids = subjectColumn(trial, 'id').values;
  return new Set(cutoff ? ids.filter((_, subject) => cutoff.entry[subject] <= cutoff.time) : ids).size;
}
