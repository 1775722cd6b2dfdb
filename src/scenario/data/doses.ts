import type { Cells } from '../../formats/table/cells.ts';
import { firstWhere } from '../../numerics/binary-search.ts';
import { isBefore, sameTime } from '../../numerics/same-time.ts';
import { DOSE_TIMINGS, type Doses } from '../../trial/trial.ts';
import type { Role, WrittenData } from '../schema/data.ts';
import { checkDoses, isEndless } from './dose-checks.ts';
import type { Events } from './records.ts';
import type { Selection } from './selection.ts';
import type { Subjects } from './subjects.ts';

/** One dose or reset, of those that a row stands for. */
interface DoseEvent {
  readonly row: number;
  readonly time: number;
  /** 0 for the row's own dose, above 0 for an additional one, and below 0 for one that stands in for a steady state. */
  readonly step: number;
  readonly rowsBefore: number;
  reset: boolean;
  /** It gives nothing, and empties a compartment just after its row. */
  readonly turnsOff?: boolean;
}

interface Dosing {
  readonly selection: Selection;
  readonly subjects: Subjects;
  readonly events: Events;
  /** `keptBefore[at]` counts the trial's rows that come before `subjects.rows[at]`. */
  readonly keptBefore: Int32Array;
  readonly written: Pick<WrittenData, 'dosesFirst' | 'steadyStateDoses' | 'rules'>;
  /** The columns that a model may read as regressors, by each of their names. */
  readonly regressors: ReadonlyMap<string, Cells>;
  /** Whether a model observes events or a chain, which depend on all of a subject's past. */
  readonly needsUnbrokenTime: boolean;
  /** The models' `t_0`, before which no dose can come. */
  readonly start: number;
  /** Whether the rows follow the rules of the models' own program. */
  readonly byRecords: boolean;
  /** Whose rule ends additional doses, where all the models that take doses are that program's. rxode2 gives them all. */
  readonly additionalDoses?: 'nonmem' | 'rxode2';
  remark(text: string): void;
}

/** Monolix's `nbdoses`. */
const MONOLIX_EARLIER_DOSES = 5;

/** How many doses stand in for a steady state; undefined for a true one. */
const standIns = ({ written }: Dosing): number | undefined =>
  written.steadyStateDoses ?? (written.rules === 'monolix' ? MONOLIX_EARLIER_DOSES : undefined);

const isPeriodic = ({ events }: Dosing, row: number): boolean =>
  events.isDose(row) && events.value('steadyState', row) > 0 && !isEndless(events, row);

/** SS = 3 differs from 1 only in where NONMEM starts its search. */
const replacesState = ({ events }: Dosing, row: number): boolean =>
  events.isDose(row) && [1, 3].includes(events.value('steadyState', row));

/** The spans of a subject's rows within which time does not go back. */
function clocksOf({ rows, first, time }: Subjects, subject: number): [start: number, end: number][] {
  const starts = [first[subject]];
  for (let at = first[subject] + 1; at < first[subject + 1]; at++) {
    if (time[rows[at]] < time[rows[at - 1]]) {
      starts.push(at);
    }
  }
  return starts.map((start, index) => [start, starts[index + 1] ?? first[subject + 1]]);
}

/**
 * For each of a clock's rows, the time from which its additional doses are not given. As in NONMEM a reset cancels them,
 * and so does a later steady state by their route, which replaces their regimen. In PREDPP any route's does.
 */
function cancellations(dosing: Dosing, start: number, end: number): number[] {
  const { subjects, events, written } = dosing;
  const isPredpp = dosing.additionalDoses === 'nonmem';
  const until: number[] = [];
  const replacedAt = new Map<number, number[]>();
  for (let at = end - 1, resetAt = Infinity; at >= start; at--) {
    const row = subjects.rows[at];
    const time = subjects.time[row];
    const route = isPredpp ? 0 : events.route(row);
    const later = replacedAt.get(route) ?? [];
    until[at - start] = Math.min(resetAt, later.findLast((other) => isPredpp || isBefore(time, other)) ?? Infinity);
    if (events.isReset(row)) {
      resetAt = time;
    }
    if (!replacesState(dosing, row) || written.rules === 'monolix') {
      continue;
    }
    later.push(time);
    replacedAt.set(route, later);
  }
  return until;
}

/** Refuses a steady state whose `earlier` doses reach back to before the equations start. */
function checkRoom({ selection, subjects, events, start }: Dosing, row: number, earlier: number): void {
  const first = subjects.time[row] - earlier * events.value('interval', row);
  if (isBefore(first, start)) {
    selection.table.fail(
      row,
      selection.roles.steadyState,
      `this steady state stands for ${earlier} earlier doses from time ${first}, which is before the model's t_0 of ${start}; leave t_0 out, or make it earlier`,
    );
  }
}

/** The doses of the rows from `start` up to `end`, which are on one clock, in the order in which they are given. */
function clockDoses(dosing: Dosing, subject: number, start: number, end: number): DoseEvent[] {
  const { subjects, events, keptBefore, written } = dosing;
  const { rows, time, occasion } = subjects;
  const keptAt = (at: number): number => keptBefore[at] - keptBefore[subjects.first[subject]];
  const firstFrom = (when: number): number => firstWhere(start, end, (at) => !isBefore(time[rows[at]], when));
  const until = cancellations(dosing, start, end);
  const earlier = standIns(dosing) ?? 0;
  const doses: DoseEvent[] = [];
  for (let at = start, since = start; at < end; at++) {
    const row = rows[at];
    // With `dosesFirst`, a dose passes the samples of its time, but not those before a reset or of another occasion.
    if (events.isReset(row) || (at > start && occasion?.[row] !== occasion?.[rows[at - 1]])) {
      since = at;
    }
    if (dosing.byRecords && events.turnsOff(row)) {
      doses.push({ row, time: time[row], step: 0, rowsBefore: keptAt(at + 1), reset: false, turnsOff: true });
    }
    if (!events.isDose(row) && !events.isReset(row)) {
      continue;
    }
    const own = keptAt(written.dosesFirst ? Math.max(since, firstFrom(time[row])) : at);
    const firstStep = isPeriodic(dosing, row) ? -earlier : 0;
    if (firstStep < 0) {
      checkRoom(dosing, row, earlier);
    }
    const lastStep = events.isDose(row) ? events.value('additional', row) : 0;
    for (let step = firstStep; step <= lastStep; step++) {
      const when = time[row] + step * events.value('interval', row);
      // PREDPP gives a dose that is due at the time of the row that cancels it, and the rows above that one see it.
      if (step > 0 && dosing.additionalDoses === 'nonmem' && isBefore(until[at - start], when)) {
        break;
      }
      if (step > 0 && !dosing.additionalDoses && !isBefore(when, until[at - start])) {
        dosing.remark('as in NONMEM, additional doses stop at a reset, and at a later steady state of their route.');
        break;
      }
      const rowsBefore = step === 0 || (step < 0 && written.rules === 'monolix') ? own : keptAt(firstFrom(when));
      doses.push({ row, time: when, step: step || 0, rowsBefore, reset: step === firstStep && events.isReset(row) });
    }
  }
  return written.rules === 'monolix'
    ? withWashouts(
        dosing,
        doses,
        Array.from(rows.subarray(start, end), (row) => time[row]),
      )
    : doses.sort((a, b) => a.rowsBefore - b.rowsBefore || a.time - b.time);
}

/**
 * In Monolix a steady-state row starts from what its earlier doses alone would leave. So those come together just before
 * it, after a reset, even where that takes time back past earlier rows. `rowTimes` are those of all the clock's rows.
 */
function withWashouts(dosing: Dosing, doses: DoseEvent[], rowTimes: readonly number[]): DoseEvent[] {
  const { selection, subjects } = dosing;
  const dueAt = ({ row, time, step }: DoseEvent): number => (step < 0 ? subjects.time[row] : time);
  doses.sort((a, b) => a.rowsBefore - b.rowsBefore || dueAt(a) - dueAt(b) || a.time - b.time);
  let washedOutAt = Number.NaN;
  for (const [position, dose] of doses.entries()) {
    if (dose.step > 0 || !replacesState(dosing, dose.row)) {
      continue;
    }
    const isFirst = !sameTime(dueAt(dose), washedOutAt);
    washedOutAt = dueAt(dose);
    if (!isFirst && dose.step < 0) {
      dose.reset = false;
    }
    if (!isFirst || position === 0) {
      continue;
    }
    dose.reset = true;
    const isPassed = (time: number): boolean => isBefore(dose.time, time) && isBefore(time, washedOutAt);
    if (dosing.needsUnbrokenTime && (isBefore(dose.time, doses[position - 1].time) || rowTimes.some(isPassed))) {
      selection.table.fail(
        dose.row,
        selection.roles.steadyState,
        "by Monolix's rules this steady state stands for doses from before the subject's earlier rows, and so takes time back, which a model of events or of a Markov chain cannot follow; give the doses themselves, with ADDL",
      );
    }
  }
  return doses;
}

/** For each additional dose, the place among its subject's doses of the one that it repeats. */
function writtenPlaces(doses: readonly DoseEvent[], first: Int32Array): Int32Array {
  const places = new Map<number, number>();
  let subject = 0;
  return Int32Array.from(doses, ({ row, step }, at) => {
    while (at >= first[subject + 1]) {
      subject++;
    }
    if (step === 0) {
      places.set(row, at - first[subject]);
    }
    return step > 0 ? (places.get(row) ?? -1) : -1;
  });
}

export function readDoses(dosing: Dosing): Doses | undefined {
  const { selection, subjects, events, regressors, byRecords } = dosing;
  if (!selection.rows.some((row) => events.isDose(row) || events.isReset(row) || (byRecords && events.turnsOff(row)))) {
    return undefined;
  }
  checkDoses(selection, events, standIns(dosing) ?? 0, byRecords);
  const first = new Int32Array(subjects.count + 1);
  const all: DoseEvent[] = [];
  for (let subject = 0; subject < subjects.count; subject++) {
    for (const [start, end] of clocksOf(subjects, subject)) {
      for (const dose of clockDoses(dosing, subject, start, end)) {
        all.push(dose);
      }
    }
    first[subject + 1] = all.length;
  }
  const column = (of: (dose: DoseEvent) => number): Float64Array =>
    new Float64Array(all.length).map((_, at) => of(all[at]));
  const value = (role: Role, { row }: DoseEvent): number => (events.isDose(row) ? events.value(role, row) : 0);
  const isEndlessDose = ({ row }: DoseEvent): boolean => events.isDose(row) && isEndless(events, row);
  const hasInterval = (dose: DoseEvent): boolean =>
    dose.step === 0 && isPeriodic(dosing, dose.row) && standIns(dosing) === undefined;
  const adds = (dose: DoseEvent): boolean =>
    value('steadyState', dose) === 2 && (hasInterval(dose) || isEndlessDose(dose));
  const timingOf = (dose: DoseEvent): number => {
    const rate = value('rate', dose);
    const byModel = rate === -1 ? 'modelRate' : 'modelDuration';
    return DOSE_TIMINGS.indexOf(rate < 0 ? byModel : rate > 0 && !isEndlessDose(dose) ? 'rate' : 'duration');
  };
  const ownValues = ({ numbers }: Cells): Float64Array =>
    column(({ row, step }) => (step > 0 ? Number.NaN : numbers[row]));
  return {
    first,
    time: column(({ time }) => time),
    amount: column((dose) => (events.isDose(dose.row) || dose.turnsOff ? value('amount', dose) : Number.NaN)),
    adm: Int32Array.from(all, ({ row }) => events.route(row)),
    duration: column((dose) =>
      value('rate', dose) > 0 ? value('amount', dose) / value('rate', dose) : value('duration', dose),
    ),
    steadyState: column((dose) => (hasInterval(dose) ? value('interval', dose) : 0)),
    reset: Uint8Array.from(all, ({ reset }) => Number(reset)),
    rowsBefore: Int32Array.from(all, ({ rowsBefore }) => rowsBefore),
    ...(byRecords && { timing: Uint8Array.from(all, timingOf), repeats: writtenPlaces(all, first) }),
    ...(all.some(({ step }) => step < 0) && { implied: Uint8Array.from(all, ({ step }) => Number(step < 0)) }),
    ...(all.some(adds) && { superposed: Uint8Array.from(all, (dose) => Number(adds(dose))) }),
    ...(all.some(isEndlessDose) && { steadyRate: column((dose) => (isEndlessDose(dose) ? value('rate', dose) : 0)) }),
    ...(regressors.size > 0 && {
      regressors: new Map(Array.from(regressors, ([name, cells]) => [name, ownValues(cells)])),
    }),
  };
}
