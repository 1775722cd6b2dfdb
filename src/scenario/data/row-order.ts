import { isBefore, sameTime } from '../../numerics/same-time.ts';
import type { Rows } from './columns.ts';
import { isElapsed } from './elapsed.ts';
import type { Events } from './records.ts';
import type { Selection } from './selection.ts';

/** What puts a subject's rows in order. The arrays go by the table's row. */
export interface Chronology {
  readonly selection: Selection;
  readonly events: Events;
  readonly time: Float64Array;
  readonly occasion: Float64Array | undefined;
}

const RESTART_ADVICE =
  "if time starts again, name the column that says so with 'columns: {occasion: NAME}' or, for other people with the same ids, {trial: NAME}";

function subjectName({ roles }: Selection, row: number): string {
  return `subject ${roles.id?.textAt(row)}`;
}

const acts = ({ isDose, isReset }: Events, row: number): boolean => isDose(row) || isReset(row);

/** Where the period of the reset at `at` starts: at the pre-dose samples just above it, if time goes back at them. */
function periodStart(rows: Rows, at: number, { events, time, occasion }: Chronology): number {
  const reset = rows[at];
  const isLater = (row: number): boolean => isBefore(time[reset], time[row]);
  const last = rows
    .subarray(0, at)
    .findLastIndex((row) => acts(events, row) || isLater(row) || occasion?.[row] !== occasion?.[reset]);
  const followsDosing = rows.subarray(0, last + 1).some((row) => acts(events, row));
  return followsDosing && isLater(rows[last]) ? last + 1 : at;
}

/** Cuts a subject's rows, in the file's order, at each reset that takes the time of its occasion back. */
export function splitAtRestarts(rows: Rows, chronology: Chronology): Rows[] {
  const { events, time, occasion } = chronology;
  if (!rows.some(events.isReset)) {
    return [rows];
  }
  const starts = [0];
  const latest = new Map<number | undefined, number>();
  for (const [at, row] of rows.entries()) {
    if (events.isReset(row) && isBefore(time[row], latest.get(occasion?.[row]) ?? time[row])) {
      starts.push(periodStart(rows, at, chronology));
      latest.clear();
    }
    latest.set(occasion?.[row], Math.max(time[row], latest.get(occasion?.[row]) ?? -Infinity));
  }
  return starts.map((start, index) => rows.subarray(start, starts[index + 1]));
}

/** Samples listed ahead of the doses would be parted from them by a reset among those doses. */
export function checkRestarts([first, ...later]: readonly Rows[], { selection, events }: Chronology): void {
  const isAct = (row: number): boolean => acts(events, row);
  const [restart] = later[0] ?? [];
  if (restart === undefined || first.some(isAct) || !later.every((rows) => rows.every(isAct))) {
    return;
  }
  if (later.some((rows) => rows.some(events.isDose))) {
    selection.table.fail(
      restart,
      selection.roles.event,
      `this reset takes time back, so all the samples of ${subjectName(selection, restart)} would come before all their doses; put the rows in the order in which they happened`,
    );
  }
}

const hasClockTimesAlone = ({ roles: { time } }: Selection): boolean => isElapsed(time) && !time.dated;

/** Clock times cannot be sorted: 1:00 after 23:00 may be on the next day. */
export function checkClockTimes(rows: Rows, { selection, time, occasion }: Chronology): void {
  const { table, roles } = selection;
  if (!hasClockTimesAlone(selection)) {
    return;
  }
  const previous = new Map<number | undefined, number>();
  for (const row of rows) {
    const before = previous.get(occasion?.[row]) ?? row;
    if (time[row] < time[before]) {
      table.fail(
        row,
        roles.time,
        `the clock time of ${subjectName(selection, row)} goes back from line ${table.lineOf(before)}, perhaps past midnight; add a DATE column, or name one with 'columns: {date: NAME}'; ${RESTART_ADVICE}`,
      );
    }
    previous.set(occasion?.[row], row);
  }
}

/** Two doses of one route at one time, for which `apart` holds. Each is compared with the last such dose before it. */
function findTwinDoses(
  rows: Rows,
  { events, time }: Chronology,
  apart: (earlier: number, later: number) => boolean,
): [number, number] | undefined {
  const lastOfRoute = new Map<number, number>();
  for (const row of rows) {
    if (events.isReset(row)) {
      lastOfRoute.clear();
    }
    if (!events.isDose(row)) {
      continue;
    }
    const twin = lastOfRoute.get(events.route(row));
    if (twin !== undefined && sameTime(time[twin], time[row]) && apart(twin, row)) {
      return [twin, row];
    }
    lastOfRoute.set(events.route(row), row);
  }
  return undefined;
}

/** The place of each occasion: in order of time if they follow one another on one clock, and otherwise by number. */
function rankOccasions(rows: Rows, { selection, time }: Chronology, occasion: Float64Array): Map<number, number> {
  const spans = new Map<number, [start: number, end: number]>();
  for (const row of rows) {
    const [start, end] = spans.get(occasion[row]) ?? [Infinity, -Infinity];
    spans.set(occasion[row], [Math.min(start, time[row]), Math.max(end, time[row])]);
  }
  // A morning that the file lists after an evening is on a later day.
  if (hasClockTimesAlone(selection)) {
    return new Map(Array.from(spans.keys(), (value, at) => [value, at]));
  }
  const byStart = [...spans].sort(([a, aSpan], [b, bSpan]) => aSpan[0] - bSpan[0] || a - b);
  const oneClock = byStart.every(([, [start]], at) => at === 0 || start >= byStart[at - 1][1][1]);
  return new Map(byStart.map(([value], at) => [value, oneClock ? at : value]));
}

/** Whether rows that are in order of time hold occasions that each start at one time, as a sorted crossover does. */
function interleavesOccasions(rows: Rows, chronology: Chronology): boolean {
  const { time, occasion } = chronology;
  if (!occasion) {
    return false;
  }
  const differ = (a: number, b: number): boolean => occasion[a] !== occasion[b];
  const starts = new Map<number, number>();
  for (const row of rows) {
    if (!starts.has(occasion[row])) {
      starts.set(occasion[row], time[row]);
    }
  }
  const changes = rows.filter((row, at) => at > 0 && differ(row, rows[at - 1])).length;
  if (changes < starts.size) {
    return false;
  }
  return new Set(starts.values()).size < starts.size || findTwinDoses(rows, chronology, differ) !== undefined;
}

/** Puts rows that no reset parts in order of time within each occasion, keeping the file's order at one time. */
export function sortRows(rows: Rows, chronology: Chronology): void {
  const { time, occasion } = chronology;
  const ascends = rows.every((row, at) => at === 0 || time[row] >= time[rows[at - 1]]);
  if (ascends && !interleavesOccasions(rows, chronology)) {
    return;
  }
  const ranks = occasion && rankOccasions(rows, chronology, occasion);
  const rankAt = (row: number): number => ranks?.get(occasion?.[row] as number) ?? 0;
  rows.sort((a, b) => rankAt(a) - rankAt(b) || time[a] - time[b] || a - b);
}

/** Refuses two doses that only sorting has brought together. `written` has the same rows in the file's order. */
export function checkSortedDoses(sorted: Rows, written: Rows, chronology: Chronology): void {
  const { selection, time, occasion } = chronology;
  const { table, roles } = selection;
  let stretches: Map<number, number> | undefined;
  // A stretch is a run of the file's rows at one time.
  const stretchOf = (row: number): number | undefined => {
    let count = 0;
    stretches ??= new Map(
      Array.from(written, (own, at) => [own, at > 0 && !sameTime(time[own], time[written[at - 1]]) ? ++count : count]),
    );
    return stretches.get(row);
  };
  const differ = (a: number, b: number): boolean => occasion?.[a] !== occasion?.[b];
  // Where time goes back from one occasion to the next, the doses on either side are on different clocks.
  let start = 0;
  for (let end = 1; end <= sorted.length; end++) {
    if (end < sorted.length && time[sorted[end]] >= time[sorted[end - 1]]) {
      continue;
    }
    const clock = sorted.subarray(start, end);
    start = end;
    const twins = findTwinDoses(clock, chronology, (a, b) => differ(a, b) || stretchOf(a) !== stretchOf(b));
    if (twins) {
      const [a, b] = twins.sort((x, y) => x - y);
      const doses = `the doses on lines ${table.lineOf(a)} and ${table.lineOf(b)} would both be given at time ${time[b]}`;
      table.fail(
        b,
        roles.time,
        differ(a, b)
          ? `${subjectName(selection, b)} starts a new occasion without time going back, so ${doses}; if it starts afresh, give its dose an EVID of 4`
          : `the time of ${subjectName(selection, b)} goes back, and ${doses}; ${RESTART_ADVICE}; if both were given then, put their rows side by side`,
      );
    }
  }
}
