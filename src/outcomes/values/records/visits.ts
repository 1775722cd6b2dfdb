import type { Site } from '../../../errors/site.ts';
import { timeRounding } from '../../../numerics/rounding.ts';
import { isBefore } from '../../../numerics/same-time.ts';
import { rowColumn, subjectColumn } from '../../../trial/columns.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';
import type { Column, Trial } from '../../../trial/trial.ts';
import { occasionsOf, plannedTimes } from '../times.ts';
import type { RecordsOutcome } from './plan.ts';

/** When an output is recorded in one group, or in one occasion of it. */
export interface Visits {
  readonly group: number;
  /** Occasions count from 1, which also stands for the whole trial. */
  readonly occasion: number;
  /** What an outcome's times count from. */
  readonly origin: number;
  /** The times of the visits, ascending, and not counted from the origin. */
  readonly times: readonly number[];
  /** How far from one of these a time may be, and still be that time. */
  readonly rounding: number;
}

type Occasion = RecordsOutcome['occasion'];

/** A simulated output's visits, in the groups and occasions in which it is recorded at all. */
export function plannedVisits(output: ColumnShape, shape: TrialShape, occasion: Occasion): Visits[] {
  const occasions = occasion === undefined ? undefined : shape.columns.find(({ name }) => name === 'occasion');
  const visits = (output.times ?? []).flatMap((all, group) =>
    (occasions?.times?.[group] ?? [0]).flatMap((start, index, starts) => {
      if (typeof occasion === 'number' && occasion !== index + 1) {
        return [];
      }
      const within = (time: number): boolean =>
        (index === 0 || !isBefore(time, start)) && isBefore(time, starts[index + 1] ?? Infinity);
      return [{ group, occasion: index + 1, origin: index === 0 ? 0 : start, times: all.filter(within), rounding: 0 }];
    }),
  );
  return visits.filter(({ times }) => times.length > 0);
}

/** The times at which any subject has a value; or with `group`, any subject of that group of the file. */
export function recordedVisits(output: string, data: Trial, occasion: Occasion, group?: number): Visits {
  const groups = subjectColumn(data, 'group').values;
  const { values } = rowColumn(data, output);
  const planned = plannedTimes(data);
  const times = new Set<number>();
  for (let subject = 0; subject < data.subjectCount; subject++) {
    if (group !== undefined && groups[subject] !== group) {
      continue;
    }
    const spans =
      occasion === undefined
        ? [{ first: data.firstRow[subject], end: data.firstRow[subject + 1], origin: 0 }]
        : occasionsOf(data, subject).filter(({ number }) => occasion === 'each' || number === occasion);
    for (const { first, end, origin } of spans) {
      for (let row = first; row < end; row++) {
        if (!Number.isNaN(values[row])) {
          times.add(planned[row] - origin);
        }
      }
    }
  }
  const rounding = timeRoundingOf(data);
  const sorted = [...times].sort((a, b) => a - b);
  const distinct = sorted.filter((time, index) => index === 0 || time - sorted[index - 1] > rounding);
  return { group: 0, occasion: typeof occasion === 'number' ? occasion : 1, origin: 0, times: distinct, rounding };
}

/** The planned visits of a simulation, as far as its records show them. */
export function visitsInRecords(output: string, data: Trial, shape: TrialShape, occasion: Occasion): Visits[] {
  const occasions = occasion === 'each' ? [...new Set(data.rows.get('occasion')?.values ?? [1])] : [occasion];
  return shape.groups.flatMap(({ name }, group) => {
    // A group into which the subjects are re-randomised is none of the file's.
    const own = data.groups.includes(name) ? data.groups.indexOf(name) : undefined;
    return occasions.map((number) => ({ ...recordedVisits(output, data, number, own), group }));
  });
}

/** A file's times may have been computed from dates. A simulation's are as they were written. */
export function timeRoundingOf(data: Trial | undefined): number {
  return data ? timeRounding(data.time) : 0;
}

/** Whether some subject's time goes back; with `within`, between two rows on which that column is the same. */
export function timeRestarts({ subjectCount, firstRow, time }: Trial, within?: Column): boolean {
  for (let subject = 0; subject < subjectCount; subject++) {
    for (let row = firstRow[subject] + 1; row < firstRow[subject + 1]; row++) {
      if (time[row] < time[row - 1] && within?.values[row] === within?.values[row - 1]) {
        return true;
      }
    }
  }
  return false;
}

/** The visits in a window, counted from the origin. */
export function timesWithin({ origin, times, rounding }: Visits, [from, to]: readonly [number, number]): number[] {
  return times
    .filter((time) => !isBefore(time, origin + from - rounding) && !isBefore(origin + to + rounding, time))
    .map((time) => time - origin);
}

/** `subject` begins the message, as in "'y'". */
export function requireTime(visits: Visits, time: number, subject: string, site: Site, remedy = ''): void {
  if (timesWithin(visits, [time, time]).length > 0) {
    return;
  }
  const { origin, times } = visits;
  const nearest = [times.findLast((visit) => visit < origin + time), times.find((visit) => visit > origin + time)]
    .filter((visit) => visit !== undefined)
    .map((visit) => Number((visit - origin).toPrecision(12)));
  const choices =
    nearest.length > 1 ? `its nearest times are ${nearest.join(' and ')}` : `its nearest time is ${nearest[0]}`;
  site.fail(`${subject} is not recorded at time ${time}${remedy}; ${choices}`);
}
