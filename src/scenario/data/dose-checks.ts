import { LIMITS } from '../../errors/limits.ts';
import type { Role } from '../schema/data.ts';
import { classicRoute, type Events } from './records.ts';
import type { Selection } from './selection.ts';

/** Whether a dose row stands for an infusion that has run for ever, and ends there. */
export const isEndless = ({ value }: Events, row: number): boolean =>
  value('steadyState', row) > 0 && value('rate', row) !== 0 && value('amount', row) === 0;

/** Whether a duration as it is written, such as 0.17 for ten minutes, can be that of a rate. Either may be rounded. */
function isRoundingOf(exact: number, duration: number, written: string): boolean {
  const decimals = /[.,](\d+)$/.exec(written)?.[1].length;
  return Math.abs(exact - duration) <= Math.max(0.02 * duration, decimals ? 0.5 * 10 ** -decimals : 0);
}

function checkDoseRow({ table, roles }: Selection, events: Events, row: number, modelTimes: boolean): void {
  const value = (role: Role): number => events.value(role, row);
  const refuse = (role: Role, reason: string): never => table.fail(row, roles[role], reason);
  if (!roles.amount) {
    refuse('event', "this row is a dose, but the file has no AMT column; name it under 'columns'");
  }
  for (const role of ['rate', 'duration'] as const) {
    const codes = role === 'rate' && modelTimes ? [-1, ...(isEndless(events, row) ? [] : [-2])] : [];
    if (value(role) >= 0 || codes.includes(value(role))) {
      continue;
    }
    const { name } = roles[role] ?? {};
    if (modelTimes) {
      refuse(
        role,
        `${name} is ${value(role)}; RATE may be -1 for the model's rate or, with an amount, -2 for its duration`,
      );
    }
    const advice = `give the model its duration (in Mlxtran, as Tk0), and ${name} 0 here`;
    refuse(role, `a negative ${name} leaves the infusion to the model; ${advice}`);
  }
  for (const role of ['amount', 'additional', 'interval', 'adm'] as const) {
    if (value(role) < 0) {
      refuse(role, `${roles[role]?.name} cannot be negative`);
    }
  }
  for (const role of ['additional', 'adm'] as const) {
    if (!Number.isInteger(value(role))) {
      refuse(role, `${roles[role]?.name} must be a whole number`);
    }
  }
  const [rate, duration, amount] = [value('rate'), value('duration'), value('amount')];
  const classic = classicRoute(value('event'));
  const bolus = `${roles.event?.name} ${value('event')} is a bolus by route ${classic}`;
  if (classic && rate + duration > 0) {
    refuse('event', `${bolus}, but this row has a rate or a duration; make it 1`);
  }
  if (classic && ![0, classic].includes(value('adm'))) {
    refuse('adm', `${bolus}, but ${roles.adm?.name} is ${value('adm')}`);
  }
  if (isEndless(events, row)) {
    const extra = (['interval', 'additional', 'duration'] as const).find((role) => value(role) > 0);
    if (extra) {
      refuse(
        extra,
        `a steady state with a rate and no amount is a constant infusion, which has no ${roles[extra]?.name}`,
      );
    }
    return;
  }
  if (Number.isNaN(roles.amount?.numbers[row])) {
    refuse('amount', 'this dose has no amount');
  }
  for (const role of ['additional', 'steadyState'] as const) {
    if (value(role) > 0 && value('interval') === 0) {
      refuse(role, `${roles[role]?.name} needs the dosing interval, II`);
    }
  }
  if (rate > 0 && amount === 0) {
    refuse('rate', 'an infusion with a rate needs an amount');
  }
  if (rate < 0 && duration > 0) {
    refuse('rate', `a rate of ${rate} leaves the infusion to the model, but this row has a duration too`);
  }
  const hasRateAndDuration = rate > 0 && duration > 0;
  if (roles.duration && hasRateAndDuration && !isRoundingOf(amount / rate, duration, roles.duration.textAt(row))) {
    refuse(
      'rate',
      `a rate of ${rate} for a duration of ${duration} does not give the amount ${amount}; ${roles.duration.name} is taken as the infusion's duration, so say 'columns: {duration: false}' if it is something else`,
    );
  }
}

/** `earlierDoses` stand in for each steady state. With `modelTimes`, a dose may leave its infusion to the model. */
export function checkDoses(selection: Selection, events: Events, earlierDoses: number, modelTimes: boolean): void {
  const { table, roles, rows } = selection;
  let count = 0;
  for (const row of rows) {
    if (!events.isDose(row)) {
      continue;
    }
    checkDoseRow(selection, events, row, modelTimes);
    count += 1 + events.value('additional', row) + (events.value('steadyState', row) > 0 ? earlierDoses : 0);
    if (count > LIMITS.recordsPerTrial) {
      table.fail(row, roles.additional, 'these doses pass the limit of 100 million records in one trial');
    }
    if (count > LIMITS.dataDoses) {
      table.fail(row, roles.additional, `these doses pass the limit of ${LIMITS.dataDoses / 1e6} million in a file`);
    }
  }
}
