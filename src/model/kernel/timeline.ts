import type { Dose } from './kernel.ts';

/** What an item does. The fast path takes the actions up to `dose`, so those must come first. */
export enum Action {
  record,
  /** A record that comes before every dose of its instant. */
  earlyRecord,
  /** A knot of a regressor that no coefficient reads. */
  passiveRegressor,
  /** Updates the kept variables, and reads the next row's draws. */
  closeRow,
  dose,
  /** A dose at the route's own rate or duration. */
  modelledDose,
  /** Empties or resets the states that a dose clears. */
  clear,
  /** Brings the dose to steady state and, unless it is superposed, the other such doses of its instant. */
  steadyState,
  regressor,
  /** Sets a regressor that holds a dose's amount or rate, and so takes the dose's factor. */
  doseSize,
  occasion,
  washout,
  /** Sets the clock back. */
  restart,
  /** The start and the end of a hazard's follow-up. */
  follow,
  unfollow,
}

/** Items of every action have one shape, which keeps the loop over them fast. */
export interface TimelineItem {
  readonly time: number;
  readonly action: Action;
  /** The index of the record, dose, regressor, occasion or hazard. A row that closes has its dose's, or -1. */
  readonly index: number;
  readonly channel: number;
  /** For a record, how many nodes are written before it. For `closeRow`, whose draws come next. For `doseSize`, the dose. */
  readonly offset: number;
  /** A regressor's value, what a record observed, or the start of the states after a restart. */
  readonly value: number;
  /** A regressor's slope from this knot on. */
  readonly slope: number;
}

/** What a timeline asks of the equations. Each variant is compiled apart, so that none pays for another. */
export interface Variant {
  /** The regressors that are interpolated, which may cost the equations their closed form. */
  readonly interpolated: readonly number[];
  /** Whether a route's fraction shortens an infusion, and so moves the time of a jump. */
  readonly shortensInfusions: boolean;
}

/** A schedule as one list of things to do, in order. Items of one instant have exactly the same time. */
export interface Timeline extends Variant {
  readonly items: readonly TimelineItem[];
  readonly doses: readonly Dose[];
  /** When the states take their initial values, unless the model states its own start time. */
  readonly start: number;
  /** The time of the latest item. */
  readonly end: number;
  /** The position of the last record among the items, or -1. */
  readonly lastRecord: number;
  /** The longest interval of any steady-state dose, or 0. */
  readonly longestInterval: number;
  /** Whose draws the first row has, counting the records and then the doses. */
  readonly firstDraws: number;
  /** As in the schedule. */
  readonly inTurn: boolean;
  /** Whether what arrives at an instant does so before the regressors change there. */
  readonly arrivalsFirst: boolean;
}

export const isSteady = ({ steadyState, steadyRate }: Dose): boolean => steadyState > 0 || steadyRate !== undefined;

export const isModelled = ({ timing }: Dose): boolean => timing === 'modelRate' || timing === 'modelDuration';
