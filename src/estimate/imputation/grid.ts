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
  readonly visits: number;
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
  const { firstRow, sources, visitOf, created } = listRows(trial, plan, visits, isDue);
  const completed = (name: string, column: Column): Column => {
    const gathered = gatherColumn({ ...column, sides: undefined }, sources);
    const ofSubjects = plan.ofSubjects.includes(name) ? trial.subjects.get(name)?.values : undefined;
    const isTime = name === 'time' || name === 'nominalTime';
    const ofVisits = plan.ofVisits.includes(name) ? rowColumn(whole, name).values : undefined;
    for (const { row, subject } of created) {
      const visit = visits[visitOf[row]];
      gathered.values[row] = isTime ? visit.time : (ofSubjects?.[subject] ?? ofVisits?.[visit.row] ?? Number.NaN);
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
  for (let row = 0; keep && row < keep.length; row++) {
    visitOf[row] = keep[row] ? visitOf[row] : -1;
  }
  return { trial: grid, visitOf, start: visits[0]?.time, visits: visits.length };
}

interface GridRows extends Pick<VisitGrid, 'visitOf'> {
  readonly firstRow: Int32Array;
  /** Each row's row in the trial. That of a created one is 0, and means nothing. */
  readonly sources: Int32Array;
  readonly created: readonly { readonly row: number; readonly subject: number }[];
}

function listRows(trial: Trial, plan: ImputationPlan, visits: readonly Visit[], isDue: IsDue | undefined): GridRows {
  const [recorded, values] = [rowColumn(trial, plan.output).values, rowColumn(trial, plan.visit).values];
  const planned = trial.rows.get('nominalTime')?.values ?? trial.time;
  const placeOf = new Map(visits.map(({ value }, place) => [value, place]));
  const firstRow = new Int32Array(trial.subjectCount + 1);
  const most = trial.firstRow[trial.subjectCount] + trial.subjectCount * visits.length;
  const [sources, visitOf] = [new Int32Array(most), new Int32Array(most)];
  const created: { row: number; subject: number }[] = [];
  const places = new Int32Array(trial.firstRow[trial.subjectCount]);
  const rowAt = new Int32Array(visits.length);
  const isWanted = (subject: number, place: number): boolean =>
    !trial.omitted?.[subject] && (!isDue || isDue(subject, visits[place].time));
  let length = 0;
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    const end = trial.firstRow[subject + 1];
    rowAt.fill(-1);
    for (let row = trial.firstRow[subject]; row < end; row++) {
      const place = placeOf.get(values[row]) ?? -1;
      places[row] = place;
      if (place >= 0 && (rowAt[place] < 0 || !Number.isNaN(recorded[row]))) {
        rowAt[place] = row;
      }
    }
    for (let row = trial.firstRow[subject], next = 0; row <= end; row++) {
      for (; next < visits.length && (row === end || visits[next].time < planned[row]); next++) {
        if (rowAt[next] < 0 && isWanted(subject, next)) {
          created.push({ row: length, subject });
          visitOf[length++] = next;
        }
      }
      if (row < end) {
        const place = places[row];
        // A second value at one visit stays a visit, for the model to refuse.
        const isVisit =
          place >= 0 && (!Number.isNaN(recorded[row]) || (rowAt[place] === row && isWanted(subject, place)));
        sources[length] = row;
        visitOf[length++] = isVisit ? place : -1;
      }
    }
    firstRow[subject + 1] = length;
  }
  return { firstRow, sources: sources.subarray(0, length), visitOf: visitOf.subarray(0, length), created };
}
