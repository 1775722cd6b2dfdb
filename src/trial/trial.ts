import type { Prescriptions } from './prescriptions.ts';

/** Numbers, or with `levels` the index of each value's level. NaN is missing. */
export interface Column {
  readonly values: Float64Array;
  /** The first level is the reference. */
  readonly levels?: readonly string[];
  /** For a time to event: 1 where the event was seen, 0 where the time is censored. */
  readonly seen?: Uint8Array;
  /** For an outcome computed from larger numbers, such as a change: a bound on each value's rounding error. */
  readonly rounding?: Float64Array;
  /** For a condition on a time to event: 1 where it is missing only because that time is censored too early to tell. */
  readonly tooEarly?: Uint8Array;
  /** For a simulated variable that a window reads: its values just before and just after any dose at each row's time. */
  readonly sides?: readonly [before: Column, after: Column];
  /** For an observation: 1 where it is known only to be below its value, -1 above it, 0 where it was measured. */
  readonly censored?: Int8Array;
  /** For a simulated observation that can be censored: each group's limit of quantification, or -Infinity. */
  readonly lloq?: readonly number[];
  /** The far end of a censored value's interval, or NaN. */
  readonly limit?: Float64Array;
  /** For a file's observation: each value's place among the records kept, from 1, where that is not its row's. */
  readonly recordNumbers?: Int32Array;
  /** For a regressor: whether, in each group, it runs straight from one value to the next, and does not hold. */
  readonly linear?: readonly boolean[];
}

/** In a bootstrap's trial, the column that counts how often each subject has been drawn before. No file can have this name. */
export const COPY = '\0copy';

/** What times an infusion: its own duration or rate, or the model's. */
export const DOSE_TIMINGS = ['duration', 'rate', 'modelRate', 'modelDuration'] as const;

/** The doses given, by subject and then in order of time. */
export interface Doses {
  /** Subject s has the doses from `first[s]` up to `first[s + 1]`. */
  readonly first: Int32Array;
  readonly time: Float64Array;
  readonly amount: Float64Array;
  readonly adm: Int32Array;
  /** The length of an infusion, or 0 for a bolus. */
  readonly duration: Float64Array;
  /** The interval of a steady-state dose, or 0. */
  readonly steadyState: Float64Array;
  /** 1 where the system is reset first; a reset alone has the amount NaN. */
  readonly reset: Uint8Array;
  /** How many of the subject's own rows come before the dose. It settles ties, and places it where time restarts. */
  readonly rowsBefore: Int32Array;
  /** How each dose was given, as an index into `DOSE_TIMINGS`. Without it, each was given by its duration. */
  readonly timing?: Uint8Array;
  /** Files only: for an additional dose, the written dose's place among the subject's doses; otherwise -1. */
  readonly repeats?: Int32Array;
  /** Files only: 1 for each of the earlier doses that stand in for a steady state. */
  readonly implied?: Uint8Array;
  /** Files only: 1 where the steady state adds to what is there, and does not replace it. */
  readonly superposed?: Uint8Array;
  /** Files only: the rate of an infusion that has run for ever and ends here, with the amount 0; otherwise 0. */
  readonly steadyRate?: Float64Array;
  /** Files only: by a column's name, its value on each dose's own row, or NaN. */
  readonly regressors?: ReadonlyMap<string, Float64Array>;
}

/**
 * One trial, simulated or real. Its arrays are never changed by those who read it, and may be shared with other
 * trials or reused by the next replicate.
 */
export interface Trial {
  readonly groups: readonly string[];
  readonly subjectCount: number;
  /**
   * One value per subject: `id`, `group` and `trial` (all three with levels), covariates, individual parameters and
   * outcomes. With `sameSubjects`, an id comes once in each group.
   */
  readonly subjects: ReadonlyMap<string, Column>;
  /** Subject s has the rows from `firstRow[s]` up to `firstRow[s + 1]`, in order of time within each occasion. */
  readonly firstRow: Int32Array;
  readonly time: Float64Array;
  /**
   * One value per row, missing where that column was not recorded: outputs, regressors and `occasion`. A regressor's
   * change, or an occasion's start, has a row even if nothing is observed there. An event's column holds 1 at each
   * event, and its last value that is not missing marks the end of follow-up.
   */
  readonly rows: ReadonlyMap<string, Column>;
  readonly doses?: Doses;
  /** Simulated trials only: the doses that were meant to come, which a forecast assumes. */
  readonly prescriptions?: Prescriptions;
  /** Simulated trials and their records: the time after which each subject has no record because they left or died, or Infinity. */
  readonly leftAt?: Float64Array;
  /**
   * Simulated trials with dropout: 0 for a subject who did not drop out, 1 for one whom `dropout` took, and 2, 3, … for
   * one who withdrew after the first, second, … intercurrent event. A terminal event is no dropout.
   */
  readonly droppedOut?: Uint8Array;
  /** After a `where`: 1 for each subject whom it leaves out. They keep their place, and have no rows. */
  readonly omitted?: Uint8Array;
  /** After an `ignoreAfter`: the trial as it was, and the time after which each subject's rows are gone, or Infinity. */
  readonly ignored?: { readonly from: Trial; readonly until: Float64Array };
  /** With accrual: the calendar time of each subject's time 0. */
  readonly entry?: Float64Array;
}
