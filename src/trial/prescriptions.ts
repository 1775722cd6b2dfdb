import { isBefore } from '../numerics/same-time.ts';

/** The values that data items have on one dose or record alone, by the model's names. */
export type Items = Readonly<Record<string, number>>;

export interface PrescribedDose {
  readonly time: number;
  readonly amount: number;
  readonly adm: number;
  readonly duration: number;
  /** How it is given, whatever a model's language makes of that. */
  readonly timing: 'duration' | 'rate' | 'modelRate' | 'modelDuration';
  readonly steadyState: number;
  readonly items?: Items;
}

/** A dose of a group's protocol. A subject's own factor for its treatment multiplies its amount. */
export interface PlannedDose extends PrescribedDose {
  readonly treatment: number;
  /** The rate of an infusion whose duration follows the subject's own amount, or 0. */
  readonly rate: number;
}

/** A dose that a rule may delay: its treatment, and its time in the protocol. */
export interface MovableDose {
  readonly treatment: number;
  readonly time: number;
}

/** An order, given at `time`, that moves a treatment's doses from the one that the protocol has at `from`. */
export interface Delay {
  readonly time: number;
  readonly treatment: number;
  readonly from: number;
  readonly by: number;
}

export function movesDose({ treatment, from }: Delay, dose: MovableDose | undefined): boolean {
  return treatment === dose?.treatment && from <= dose.time;
}

/** How much later than in the protocol a dose comes. */
export function delayOf(delays: readonly Delay[], dose: MovableDose | undefined): number {
  let total = 0;
  for (const delay of delays) {
    total += movesDose(delay, dose) ? delay.by : 0;
  }
  return total;
}

/** What each subject was meant to take at each time, before any later dose was changed, missed or stopped. */
export interface Prescriptions {
  /** For each group, in order of time. */
  readonly planned: readonly (readonly PlannedDose[])[];
  /** Subject s has the orders from `first[s]` up to `first[s + 1]`. Those of one treatment are in order of time. */
  readonly first: Int32Array;
  /** From its time on, an order sets the factor of one treatment. Without any, the factor is 1. */
  readonly time: Float64Array;
  readonly treatment: Int32Array;
  readonly factor: Float64Array;
  /** When each subject stopped all treatment or died, or Infinity. */
  readonly until: Float64Array;
  /** If rules can delay doses: each subject's delays, in order of time. */
  readonly delays?: readonly (readonly Delay[])[];
}

export function durationOf({ rate, duration }: PlannedDose, factor: number): number {
  return rate > 0 ? factor / rate : duration;
}

/** A subject's doses after a time, as they stood at that time. */
export function prescribedAfter(
  { planned, first, time, treatment, factor, until, delays }: Prescriptions,
  group: number,
  subject: number,
  now: number,
): PrescribedDose[] {
  if (!isBefore(now, until[subject])) {
    return [];
  }
  const factors = new Map<number, number>();
  for (let order = first[subject]; order < first[subject + 1]; order++) {
    if (!isBefore(now, time[order])) {
      factors.set(treatment[order], factor[order]);
    }
  }
  const ordered = delays?.[subject].filter((delay) => !isBefore(now, delay.time)) ?? [];
  const doses = planned[group].flatMap((dose) => {
    const due = dose.time + delayOf(ordered, dose);
    const own = factors.get(dose.treatment) ?? 1;
    if (own === 0 || !isBefore(now, due)) {
      return [];
    }
    return { ...dose, time: due, amount: dose.amount * own, duration: durationOf(dose, own) };
  });
  return doses.sort((a, b) => a.time - b.time);
}
