import { isBefore } from '../../numerics/same-time.ts';
import { startTime } from '../agenda.ts';
import type { Cohort } from '../cohort.ts';
import type { Course } from '../course.ts';
import { eventDefinition } from '../observation/events.ts';
import { type FollowedEvent, type GroupPlan, lastTime, type SimulationPlan } from '../plan.ts';
import { countBefore, distinctTimes, indexOfTime } from '../times.ts';
import type { RowTable } from './table.ts';

/** The rows of a subject who attends every visit. A visit has two if it records both before and after a dose. */
export interface PlannedRows {
  readonly visits: Int32Array;
  readonly beforeDose: Uint8Array;
  /** For each series, its record on each row, or -1. */
  readonly records: readonly Int32Array[];
}

function planRows({ visits, series, treatments }: GroupPlan): PlannedRows {
  const BEFORE = 1;
  const AFTER = 2;
  const sides = new Uint8Array(visits.length);
  for (const one of series) for (const visit of one.visits) sides[visit] |= one.beforeDose ? BEFORE : AFTER;
  const firstRows: number[] = [];
  const rows: { visit: number; beforeDose: boolean }[] = [];
  for (const [visit, { time }] of visits.entries()) {
    firstRows.push(rows.length);
    const split = sides[visit] === BEFORE + AFTER && treatments.some(({ times }) => indexOfTime(times, time) >= 0);
    if (split) rows.push({ visit, beforeDose: true });
    rows.push({ visit, beforeDose: sides[visit] === BEFORE });
  }
  firstRows.push(rows.length);
  const records = series.map((one) => {
    const onRows = new Int32Array(rows.length).fill(-1);
    for (const [record, visit] of one.visits.entries())
      onRows[one.beforeDose ? firstRows[visit] : firstRows[visit + 1] - 1] = record;
    return onRows;
  });
  return {
    visits: Int32Array.from(rows, ({ visit }) => visit),
    beforeDose: Uint8Array.from(rows, ({ beforeDose }) => Number(beforeDose)),
    records,
  };
}

/** The times that need a row whether or not anything is observed, for a fit to follow the course that was simulated. */
function landmarks({ model, occasions }: SimulationPlan, group: GroupPlan): number[] {
  const start = startTime(group);
  const earliest = model.startTime === undefined ? start : -Infinity;
  const last = lastTime(group);
  const changes = group.regressors.flatMap((course) =>
    'times' in course && course.times.length > 1 ? Array.from(course.times) : [],
  );
  const startsUnseen =
    model.states.length > 0 &&
    model.startTime === undefined &&
    !group.treatments.some(({ times }) => times[0] === start);
  const times = [...changes.map((time) => Math.max(time, earliest)), ...(occasions?.starts ?? [])];
  if (startsUnseen || group.stopTreatment?.regressors.length) times.push(start);
  return distinctTimes(times).filter((time) => time <= last);
}

/** Lays out each subject's rows: their visits, and between them the landmarks and events, here called marks. */
export class Layout {
  readonly planned: PlannedRows;
  private readonly course: Course;
  private readonly cohort: Cohort;
  private readonly table: RowTable;
  private readonly landmarks: readonly number[];
  private readonly mostEvents: readonly number[];
  /** One subject's marks, in order of time. A mark of no event has the column -1. */
  private readonly markTimes: number[] = [];
  private readonly markColumns: number[] = [];
  private readonly markValues: number[] = [];
  private markCount = 0;

  constructor(course: Course, table: RowTable) {
    const { plan, group } = course.cohort;
    this.course = course;
    this.cohort = course.cohort;
    this.table = table;
    this.planned = planRows(group);
    this.landmarks = landmarks(plan, group);
    this.mostEvents = group.followed.map(({ event, terminal }) =>
      terminal ? 1 : eventDefinition(plan, event).maxEvents,
    );
  }

  /** Adds the subject's rows to the table, with their times and events. */
  write(lane: number): void {
    const { cohort, table, markTimes } = this;
    const { visitTimes, missed } = cohort;
    const { visits } = this.planned;
    const end = Math.min(cohort.leftAt[lane], cohort.endedAt[lane]);
    this.gatherMarks(lane, end);
    table.reserve(visits.length + this.markCount);
    const first = table.count;
    const visitsAt = lane * cohort.group.visits.length;
    let mark = 0;
    for (let row = 0; row < visits.length; row++) {
      const time = visitTimes[visitsAt + visits[row]];
      if (time > end) break;
      if (missed[visitsAt + visits[row]]) continue;
      while (mark < this.markCount && isBefore(markTimes[mark], time)) this.writeMark(mark++, first);
      this.addRow(time, row);
    }
    while (mark < this.markCount) this.writeMark(mark++, first);
  }

  private addRow(time: number, planned: number): void {
    const { table } = this;
    const row = table.count++;
    table.time[row] = time;
    table.planned[row] = planned;
    for (let event = this.cohort.plan.events.length - 1; event >= 0; event--) table.values[event][row] = Number.NaN;
  }

  /** On the last row, if that is of the same time and has room. */
  private writeMark(mark: number, firstRow: number): void {
    const { table } = this;
    const column = this.markColumns[mark];
    const last = table.count - 1;
    const fits =
      last >= firstRow &&
      !isBefore(table.time[last], this.markTimes[mark]) &&
      (column < 0 || Number.isNaN(table.values[column][last]));
    if (!fits) this.addRow(this.markTimes[mark], -1);
    if (column >= 0) table.values[column][table.count - 1] = this.markValues[mark];
  }

  private gatherMarks(lane: number, end: number): void {
    const { landmarks, cohort } = this;
    const { followed, stopTreatment } = cohort.group;
    this.markCount = 0;
    for (let index = 0; index < landmarks.length && landmarks[index] <= end; index++)
      this.addMark(landmarks[index], -1, 0);
    if (stopTreatment && cohort.stoppedAt[lane] <= Math.min(end, stopTreatment.until))
      this.addMark(cohort.stoppedAt[lane], -1, 0);
    for (let index = 0; index < followed.length; index++) {
      if (followed[index].assessments) this.markAssessments(lane, followed[index], this.mostEvents[index]);
      else this.markEvents(lane, followed[index], this.mostEvents[index], end);
    }
  }

  /** A 1 at each event, then a 0 at the end of follow-up if another could still have come. */
  private markEvents(lane: number, { event, until }: FollowedEvent, most: number, end: number): void {
    const { counts, times, room } = this.course.events.processes[event];
    let seen = 0;
    for (; seen < counts[lane] && times[lane * room + seen] <= end; seen++)
      this.addMark(times[lane * room + seen], event, 1);
    if (seen < most) this.addMark(Math.max(Math.min(until, end), 0), event, 0);
  }

  /** At each assessment, a 1 for each event since the one before, or else a 0. */
  private markAssessments(lane: number, { event, terminal, assessments = [] }: FollowedEvent, most: number): void {
    const { counts, times, room } = this.course.events.processes[event];
    const { leftAt, endedAt } = this.cohort;
    const attended = countBefore(
      assessments,
      terminal && counts[lane] > 0 ? leftAt[lane] : Math.min(leftAt[lane], endedAt[lane]),
      true,
    );
    if (attended === 0) this.addMark(0, event, 0);
    for (let assessment = 0, seen = 0; assessment < attended && seen < most; assessment++) {
      const time = assessments[assessment];
      const before = seen;
      for (; seen < counts[lane] && times[lane * room + seen] <= time; seen++) this.addMark(time, event, 1);
      if (seen === before) this.addMark(time, event, 0);
    }
  }

  private addMark(time: number, column: number, value: number): void {
    const { markTimes, markColumns, markValues } = this;
    let place = this.markCount++;
    for (; place > 0 && markTimes[place - 1] > time; place--) {
      markTimes[place] = markTimes[place - 1];
      markColumns[place] = markColumns[place - 1];
      markValues[place] = markValues[place - 1];
    }
    markTimes[place] = time;
    markColumns[place] = column;
    markValues[place] = value;
  }
}
