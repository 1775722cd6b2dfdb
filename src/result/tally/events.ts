import { kaplanMeier } from '../../outcomes/kaplan-meier.ts';
import { subjectColumn } from '../../trial/columns.ts';
import { addRanked, type Distribution, noDistribution } from '../distribution.ts';
import type { EventLayout } from '../layout/records.ts';
import type { Layout } from '../layout.ts';
import type { RecordTables } from '../result.ts';
import { evenlySpaced } from '../thin.ts';
import type { Ranks, Replicate } from './replicate.ts';

/** Each group's times to the first event. A censored time is stored as a negative one. */
export type EventTally = Distribution[];

/** With this many subjects, a pooled curve is within about 0.015 of that of all of them. */
const SAMPLED_SUBJECTS = 4000;
const STEPS = { simulated: 50, real: 300 };

export function noEvents({ groups }: Layout): EventTally {
  return groups.map(() => noDistribution(SAMPLED_SUBJECTS));
}

function signed(time: number, seen: boolean): number {
  if (seen) return Math.max(0, time);
  return time > 0 ? -time : Number.NaN;
}

export function addEvents(tally: EventTally, event: EventLayout, replicate: Replicate, ranks: Ranks): void {
  const { trial, findings } = replicate;
  const column = (event.kind === 'output' ? trial.rows : findings.outcomes).get(event.name);
  if (!column) return;
  const { values, seen } = column;
  const groups = subjectColumn(trial, 'group').values;
  const firstEvent = (subject: number): number => {
    let followed = Number.NaN;
    for (let row = trial.firstRow[subject]; row < trial.firstRow[subject + 1]; row++) {
      if (values[row] > 0) return signed(trial.time[row], true);
      if (values[row] === 0) followed = trial.time[row];
    }
    return signed(followed, false);
  };
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    const time = event.kind === 'output' ? firstEvent(subject) : signed(values[subject], seen?.[subject] !== 0);
    addRanked(tally[groups[subject] | 0], time, ranks.subjects[subject], ranks.reach);
  }
}

function curveOf({ values }: Distribution, steps: number): { time: number; survival: number }[] {
  if (values.length === 0) return [];
  const times = Float64Array.from(values, Math.abs);
  const { time, survival, end } = kaplanMeier(
    times,
    Uint8Array.from(values, (value) => Number(value >= 0)),
  );
  const drops = Array.from(time, (at, step) => ({ time: at, survival: survival[step] }));
  const last = drops.at(-1) ?? { time: 0, survival: 1 };
  const tail = end > last.time ? [{ time: end, survival: last.survival }] : [];
  return [{ time: 0, survival: 1 }, ...evenlySpaced(drops, steps), ...tail];
}

export function survivalTable(layout: Layout, tallies: EventTally[]): RecordTables['survival'] {
  const steps = layout.simulated ? STEPS.simulated : STEPS.real;
  return layout.events.flatMap(({ name, kind }, event) =>
    layout.groups.flatMap((group, index) =>
      curveOf(tallies[event][index], steps).map((step) => ({ name, kind, group: group.name, ...step })),
    ),
  );
}
