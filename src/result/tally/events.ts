import { kaplanMeier } from '../../outcomes/kaplan-meier.ts';
import { groupRuns } from '../../trial/columns.ts';
import type { Trial } from '../../trial/trial.ts';
import { addRanked, type Distribution, noDistribution, type Ranks, rankOf, sampleOf } from '../distribution.ts';
import type { EventLayout } from '../layout/records.ts';
import type { TallyLayout } from '../layout.ts';
import { mergeMoments } from '../moments.ts';
import type { RecordTables } from '../result.ts';
import { evenlySpaced, SURVIVAL_STEPS } from '../thin.ts';
import type { Replicate } from './replicate.ts';

/** Each group's times to the first event. A censored time is negative, so only the sample has a meaning. */
export type EventTally = Distribution[];

/** With this many subjects, a pooled curve is within about 0.015 of that of all of them. */
const SAMPLED_SUBJECTS = 4000;

export function noEvents({ groups }: TallyLayout): EventTally {
  return groups.map(() => noDistribution(SAMPLED_SUBJECTS));
}

function signed(time: number, seen: boolean): number {
  if (seen) {
    return Math.max(0, time);
  }
  return time > 0 ? -time : Number.NaN;
}

function firstEvent({ firstRow, time }: Trial, counts: Float64Array, subject: number): number {
  let followed = Number.NaN;
  for (let row = firstRow[subject]; row < firstRow[subject + 1]; row++) {
    if (counts[row] > 0) {
      return signed(time[row], true);
    }
    if (counts[row] === 0) {
      followed = time[row];
    }
  }
  return signed(followed, false);
}

export function addEvents(
  tally: EventTally,
  event: EventLayout,
  { replicateResult: { trial, outcomes } }: Replicate,
  ranks: Ranks,
): void {
  const ofOutput = event.kind === 'output';
  const column = (ofOutput ? trial.rows : outcomes).get(event.name);
  if (!column) {
    return;
  }
  const { values, seen } = column;
  for (const { group, subjects } of groupRuns(trial)) {
    const times = tally[group];
    for (let subject = subjects[0], end = subjects[1]; subject < end; subject++) {
      if (ofOutput) {
        // Nearly all subjects are outside the sample, and need only be counted.
        const first = subject;
        while (subject < end && rankOf(ranks, subject) < times.floor) {
          subject++;
        }
        mergeMoments(times.moments, [subject - first, 0, 0, 0]);
      }
      if (subject < end) {
        const time = ofOutput ? firstEvent(trial, values, subject) : signed(values[subject], seen?.[subject] !== 0);
        addRanked(times, time, ranks, subject);
      }
    }
  }
}

function curveOf(distribution: Distribution, steps: number): { time: number; survival: number }[] {
  const values = sampleOf(distribution);
  if (values.length === 0) {
    return [];
  }
  const times = values.map(Math.abs);
  const { time, survival, end } = kaplanMeier(
    times,
    values.map((value) => Number(value >= 0)),
  );
  const drops = Array.from(time, (at, step) => ({ time: at, survival: survival[step] }));
  const last = drops.at(-1) ?? { time: 0, survival: 1 };
  const tail = end > last.time ? [{ time: end, survival: last.survival }] : [];
  return [{ time: 0, survival: 1 }, ...evenlySpaced(drops, steps), ...tail];
}

export function survivalTable(layout: TallyLayout, tallies: EventTally[]): RecordTables['survival'] {
  const steps = layout.simulated ? SURVIVAL_STEPS.simulated : SURVIVAL_STEPS.real;
  return layout.events.flatMap(({ name, kind }, event) =>
    layout.groups.flatMap((group, index) =>
      curveOf(tallies[event][index], steps).map((step) => ({ name, kind, group: group.name, ...step })),
    ),
  );
}
