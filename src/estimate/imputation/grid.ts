import { quantile } from '../../numerics/summaries.ts';
import { rowColumn } from '../../trial/columns.ts';
import { gather, gatherColumn } from '../../trial/select.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import { Unfittable } from '../formula/unfittable.ts';
import { rowsMeeting } from '../where.ts';
import type { ImputationPlan } from './plan.ts';

/** Whether a subject's visit at that planned time should have taken place by now. */
export type IsDue = (subject: number, time: number) => boolean;

/** A trial in which every subject has a row for every visit that is due. */
export interface VisitGrid {
  readonly trial: Trial;
  /** For each row, its visit's place in order of time, or -1 if the imputation model is not about that row. */
  readonly visitOf: Int32Array;
  /** The planned time of the first visit. */
  readonly start: number;
}

interface Visit {
  /** A row of that visit, whose planned time is the median. */
  readonly row: number;
  readonly value: number;
  readonly time: number;
}

const MOST_ROWS = 20_000_000;

/** The visits at which somebody's output was recorded, even if it is now ignored, in order of time. */
function listVisits(trial: Trial, { output, visit, where }: ImputationPlan): Visit[] {
  const keep = where && rowsMeeting(trial, where).keep;
  const [recorded, values] = [rowColumn(trial, output).values, rowColumn(trial, visit).values];
  const planned = trial.rows.get('nominalTime')?.values ?? trial.time;
  const rowsOf = new Map<number, number[]>();
  for (let row = 0; row < trial.firstRow[trial.subjectCount]; row++) {
    if (keep?.[row] !== 0 && !Number.isNaN(recorded[row] + values[row])) {
      const rows = rowsOf.get(values[row]);
      rows ? rows.push(row) : rowsOf.set(values[row], [row]);
    }
  }
  const visits = Array.from(rowsOf, ([value, rows]): Visit => {
    const time = values === planned ? value : quantile(gather(planned, rows), 0.5);
    return { row: rows[0], value, time };
  });
  return visits.sort((a, b) => a.time - b.time || a.value - b.value);
}

export function layOutVisits(trial: Trial, plan: ImputationPlan, isDue?: IsDue): VisitGrid {
  const whole = trial.ignored?.from ?? trial;
  const visits = listVisits(whole, plan);
  if (visits.length * trial.subjectCount > MOST_ROWS) {
    throw new Unfittable('the subjects times the visits are past the limit of 20 million');
  }
  const { firstRow, sources, places } = listRows(trial, plan, visits, isDue);
  const completed = (name: string, column: Column): Column => {
    const known = Int32Array.from(sources, (source) => Math.max(0, source));
    const gathered = gatherColumn({ ...column, sides: undefined }, known);
    const ofSubjects = plan.ofSubjects.includes(name) ? trial.subjects.get(name)?.values : undefined;
    const isTime = name === 'time' || name === 'nominalTime';
    const ofVisits = plan.ofVisits.includes(name) ? rowColumn(whole, name).values : undefined;
    for (let subject = 0; subject < trial.subjectCount; subject++) {
      for (let row = firstRow[subject]; row < firstRow[subject + 1]; row++) {
        if (sources[row] < 0) {
          const visit = visits[places[row]];
          gathered.values[row] = isTime ? visit.time : (ofSubjects?.[subject] ?? ofVisits?.[visit.row] ?? Number.NaN);
        }
      }
    }
    return gathered;
  };
  const grid: Trial = {
    ...trial,
    firstRow,
    time: completed('time', { values: trial.time }).values,
    rows: new Map(Array.from(trial.rows, ([name, column]) => [name, completed(name, column)])),
    doses: undefined,
  };
  const keep = plan.where && rowsMeeting(grid, plan.where).keep;
  const visitOf = Int32Array.from(places);
  return {
    trial: grid,
    visitOf: keep ? visitOf.map((place, row) => (keep[row] ? place : -1)) : visitOf,
    start: visits[0]?.time,
  };
}

/** The rows of the grid: each one's row in the trial, or -1 if it is new, and its visit's place, or -1. */
function listRows(
  trial: Trial,
  plan: ImputationPlan,
  visits: readonly Visit[],
  isDue: IsDue | undefined,
): { firstRow: Int32Array; sources: number[]; places: number[] } {
  const [recorded, values] = [rowColumn(trial, plan.output).values, rowColumn(trial, plan.visit).values];
  const planned = trial.rows.get('nominalTime')?.values ?? trial.time;
  const placeOf = new Map(visits.map(({ value }, place) => [value, place]));
  const firstRow = new Int32Array(trial.subjectCount + 1);
  const [sources, places]: number[][] = [[], []];
  const rowAt = new Int32Array(visits.length);
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    const [first, end] = [trial.firstRow[subject], trial.firstRow[subject + 1]];
    const isWanted = (place: number): boolean =>
      !trial.omitted?.[subject] && (!isDue || isDue(subject, visits[place].time));
    rowAt.fill(-1);
    for (let row = first; row < end; row++) {
      const place = placeOf.get(values[row]);
      if (place !== undefined && (rowAt[place] < 0 || !Number.isNaN(recorded[row]))) {
        rowAt[place] = row;
      }
    }
    for (let row = first, next = 0; row <= end; row++) {
      for (; next < visits.length && (row === end || visits[next].time < planned[row]); next++) {
        if (rowAt[next] < 0 && isWanted(next)) {
          sources.push(-1);
          places.push(next);
        }
      }
      if (row < end) {
        const place = placeOf.get(values[row]) ?? -1;
        // A second value at one visit stays a visit, for the model to refuse.
        const isVisit = place >= 0 && (!Number.isNaN(recorded[row]) || (rowAt[place] === row && isWanted(place)));
        sources.push(row);
        places.push(isVisit ? place : -1);
      }
    }
    firstRow[subject + 1] = sources.length;
  }
  return { firstRow, sources, places };
}
