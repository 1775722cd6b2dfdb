import { LIMITS } from '../../errors/limits.ts';
import { isBefore } from '../../numerics/same-time.ts';
import type { Doses } from '../../trial/trial.ts';
import type { Role, WrittenData } from '../schema/data.ts';
import type { RecordKinds } from './records.ts';
import { findColumn } from './roles.ts';
import type { Selection } from './select.ts';
import type { Subjects } from './subjects.ts';

interface Given {
  readonly time: number;
  readonly amount: number;
  readonly adm: number;
  readonly duration: number;
  readonly steadyState: number;
  readonly reset: boolean;
  readonly rowsBefore: number;
}

type Options = Pick<WrittenData, 'dosesFirst' | 'steadyStateDoses'>;

function checkDoseRow({ table, roles }: Selection, { value }: RecordKinds, row: number): void {
  const refuse = (role: Role, reason: string): never => table.fail(row, roles[role], reason);
  if (!roles.amount) refuse('event', "this row is a dose, but the file has no AMT column; name it under 'columns'");
  if (Number.isNaN(roles.amount?.numbers[row])) refuse('amount', 'this dose has no amount');
  if (value('rate', row) < 0) {
    refuse(
      'rate',
      'a negative RATE leaves the infusion to the model; give it Tk0 in its absorption or depot macro, and RATE 0 here',
    );
  }
  for (const role of ['amount', 'duration', 'additional', 'interval', 'adm'] as const) {
    if (value(role, row) < 0) refuse(role, `${roles[role]?.name} cannot be negative`);
  }
  for (const role of ['additional', 'adm'] as const) {
    if (!Number.isInteger(value(role, row))) refuse(role, `${roles[role]?.name} must be a whole number`);
  }
  for (const role of ['additional', 'steadyState'] as const) {
    if (value(role, row) > 0 && value('interval', row) === 0)
      refuse(role, `${roles[role]?.name} needs the dosing interval, II`);
  }
  const [rate, duration, amount] = [value('rate', row), value('duration', row), value('amount', row)];
  if (rate > 0 && amount === 0) refuse('rate', 'an infusion with a rate needs an amount');
  if (rate > 0 && duration > 0 && Math.abs(rate * duration - amount) > 1e-3 * amount) {
    refuse('rate', `a rate of ${rate} for a duration of ${duration} does not give the amount ${amount}`);
  }
}

function checkDoses(selection: Selection, kinds: RecordKinds): void {
  const { table, roles } = selection;
  const doseRows = selection.rows.filter(kinds.isDose);
  let count = 0;
  for (const row of doseRows) {
    checkDoseRow(selection, kinds, row);
    count += 1 + kinds.value('additional', row);
    if (count > LIMITS.recordsPerTrial)
      table.fail(row, roles.additional, 'these doses pass the limit of 100 million records in one trial');
  }
  const compartment = roles.adm ? undefined : findColumn(table.columns, 'CMT');
  const other = compartment && doseRows.find((row) => compartment.textAt(row) !== compartment.textAt(doseRows[0]));
  if (other !== undefined) {
    table.fail(
      other,
      compartment,
      "doses go to more than one CMT; say 'columns: {adm: CMT}', and give the model a macro for each adm",
    );
  }
}

/** The doses that one row stands for. `place` counts the subject's rows that come before a time. */
function expand(
  row: number,
  time: number,
  kinds: RecordKinds,
  options: Options,
  place: (time: number) => number,
): Given[] {
  const value = (role: Role): number => kinds.value(role, row);
  const given = {
    amount: kinds.isDose(row) ? value('amount') : Number.NaN,
    adm: value('adm') || 1,
    duration: value('duration') || (value('rate') > 0 ? value('amount') / value('rate') : 0),
  };
  const steady = kinds.isDose(row) && value('steadyState') === 1;
  const earlier = steady ? (options.steadyStateDoses ?? 0) : 0;
  const later = kinds.isDose(row) ? value('additional') : 0;
  return Array.from({ length: earlier + 1 + later }, (_, step) => {
    const at = time + (step - earlier) * value('interval');
    const steadyState = steady && step === 0 && options.steadyStateDoses === undefined ? value('interval') : 0;
    return { ...given, time: at, steadyState, reset: step === 0 && kinds.isReset(row), rowsBefore: place(at) };
  });
}

/** The spans of a subject's rows within which time does not go back. */
function clocksOf({ rows, first, time }: Subjects, subject: number): [start: number, end: number][] {
  const starts = [first[subject]];
  for (let at = first[subject] + 1; at < first[subject + 1]; at++)
    if (time[rows[at]] < time[rows[at - 1]]) starts.push(at);
  return starts.map((start, index) => [start, starts[index + 1] ?? first[subject + 1]]);
}

/** `keptBefore[at]` counts the trial's rows that come before `subjects.rows[at]`. */
function subjectDoses(
  subjects: Subjects,
  subject: number,
  kinds: RecordKinds,
  keptBefore: Int32Array,
  options: Options,
): Given[] {
  const timeAt = (at: number): number => subjects.time[subjects.rows[at]];
  return clocksOf(subjects, subject).flatMap(([start, end]) => {
    const firstFrom = (time: number): number => {
      let low = start;
      for (let high = end; low < high; ) {
        const middle = (low + high) >> 1;
        if (isBefore(timeAt(middle), time)) low = middle + 1;
        else high = middle;
      }
      return low;
    };
    const doses: Given[][] = [];
    for (let at = start; at < end; at++) {
      const row = subjects.rows[at];
      if (!kinds.isDose(row) && !kinds.isReset(row)) continue;
      const place = (time: number): number =>
        keptBefore[time === timeAt(at) && !options.dosesFirst ? at : firstFrom(time)] -
        keptBefore[subjects.first[subject]];
      doses.push(expand(row, timeAt(at), kinds, options, place));
    }
    return doses.flat().sort((a, b) => a.rowsBefore - b.rowsBefore || a.time - b.time);
  });
}

export function readDoses(
  selection: Selection,
  subjects: Subjects,
  kinds: RecordKinds,
  keptBefore: Int32Array,
  options: Options,
): Doses | undefined {
  if (!selection.rows.some((row) => kinds.isDose(row) || kinds.isReset(row))) return undefined;
  checkDoses(selection, kinds);
  const first = new Int32Array(subjects.count + 1);
  const all: Given[] = [];
  for (let subject = 0; subject < subjects.count; subject++) {
    for (const dose of subjectDoses(subjects, subject, kinds, keptBefore, options)) all.push(dose);
    first[subject + 1] = all.length;
  }
  return {
    first,
    time: Float64Array.from(all, (dose) => dose.time),
    amount: Float64Array.from(all, (dose) => dose.amount),
    adm: Int32Array.from(all, (dose) => dose.adm),
    duration: Float64Array.from(all, (dose) => dose.duration),
    steadyState: Float64Array.from(all, (dose) => dose.steadyState),
    reset: Uint8Array.from(all, (dose) => Number(dose.reset)),
    rowsBefore: Int32Array.from(all, (dose) => dose.rowsBefore),
  };
}
