import type { Place } from '../../errors/input-error.ts';
import type { NodeId } from '../ir/graph.ts';

/** What a kernel is compiled to compute. The simulator and every estimator ask for their own. */
export interface KernelRequest {
  /** For each kind of record, the nodes to evaluate there. */
  readonly channels: readonly (readonly NodeId[])[];
  /** Inputs to differentiate by: in every occasion, or in the one given. */
  readonly directions: readonly { readonly input: number; readonly occasion?: number }[];
  readonly order: 0 | 1 | 2;
  /** Only second derivatives that involve one of so many first directions are wanted. The others are written as 0. */
  readonly curvedDirections?: number;
  /** Event observations whose times are to be found, by their index in the model. */
  readonly events?: readonly number[];
  readonly tolerances: Tolerances;
  /**
   * Forces a method, for tests that set one against another. `explicit` and `stiff` run in JavaScript. By default the
   * model decides.
   */
  readonly path?: 'closed-form' | 'explicit' | 'stiff' | 'vector';
}

export interface Tolerances {
  readonly relative: number;
  /** In the states' own units. Without it, each state's error is set against its own size. */
  readonly absolute?: number;
  /** Without `absolute`: below this share of its own peak, a state's error is set against that share. */
  readonly trace?: number;
}

export const DEFAULT_TOLERANCES: Tolerances = { relative: 1e-6 };

/**
 * What times an infusion. The route's fraction lowers the rate of one that is timed by a duration, and shortens one
 * that is timed by a rate. The last two are the route's own rate and duration.
 */
export type DoseTiming = 'duration' | 'rate' | 'modelRate' | 'modelDuration';

export interface Dose {
  readonly time: number;
  readonly amount: number;
  readonly adm: number;
  /** The length of the infusion, or 0 for a bolus. Under the timing `rate`, it is the amount over that rate. */
  readonly duration: number;
  /** By default `duration`. */
  readonly timing?: DoseTiming;
  /** For an additional dose, which is no row: the index of the written dose, whose lag it has. */
  readonly repeats?: number;
  /** The interval of the doses given for ever before this one, or 0. */
  readonly steadyState: number;
  /** Makes this no dose, but the end of an infusion that has run for ever at this rate. */
  readonly steadyRate?: number;
  /** Whether the steady state adds to what is there, and does not replace it. */
  readonly superposed?: boolean;
  /** The regressors on the dose's own row, where they may differ from the course. NaN stands for the course's value. */
  readonly regressors?: ArrayLike<number>;
  /** Whether it is a simulated row by itself. It closes that row, and takes its `regressors` along until it enters. */
  readonly isRow?: boolean;
  /** For a dose from a table, the first row below it. `buildSchedule` reads it to keep the table's order. */
  readonly rowAfter?: number;
  /** Whether it comes before the washout or the new occasion of its instant. Such doses are that instant's first. */
  readonly beforeBreak?: boolean;
}

export interface RecordRequest {
  readonly time: number;
  /** With -1, nothing is written, and the record has no index. */
  readonly channel: number;
  /** Whether it is the last record of its row. The kept variables are then updated, and the next row's draws read. */
  readonly closesRow?: boolean;
  /** For a record of a table, its row. `buildSchedule` turns it into `dosesBefore` and `beforeBreak`. */
  readonly row?: number;
  /**
   * How many of the doses at this same instant come before the record. By default all; 0 puts lagged ones after it too.
   */
  readonly dosesBefore?: number;
  /** The data's value at the record, for a density to read. */
  readonly observed?: number;
  /** The regressors on the record's own row, where they may differ from the course. NaN stands for the course's value. */
  readonly regressors?: ArrayLike<number>;
  /** Whether it comes before its instant's washout or new occasion: a trough may be the last record of the occasion that ends at its time. */
  readonly beforeBreak?: boolean;
}

/** A regressor's values at its knots. It holds each value until the next, or else goes there in a straight line. */
export interface RegressorCourse {
  readonly times: ArrayLike<number>;
  readonly values: ArrayLike<number>;
  readonly linear: boolean;
  /** Whether a knot comes after the doses and records of its instant, and not before them. */
  readonly changesLast?: boolean;
}

/** All that happens to one subject on one clock, each list in order of time. */
export interface Schedule {
  /** When the states take their initial values, unless the model states its own start time. */
  readonly start: number;
  readonly records: readonly RecordRequest[];
  readonly doses: readonly Dose[];
  /** One per regressor of the model. */
  readonly regressors: readonly RegressorCourse[];
  /** When each occasion after the first begins. */
  readonly occasionStarts: readonly number[];
  /** When every state goes back to its initial value: a washout. */
  readonly resets: readonly number[];
  /** For each of the request's events, the end of follow-up. */
  readonly followUp?: readonly number[];
  /**
   * Whether each row acts strictly in its turn, after the lagged doses that arrive at its time. Otherwise a record just
   * before a dose at steady state is its trough, and such doses at one time settle together.
   */
  readonly inTurn?: boolean;
  /** What follows once time has gone back. The states start afresh, in a new occasion, and the kept variables stay. */
  readonly next?: Schedule;
}

/** One subject's numbers. Subjects who differ only in these share a timeline. */
export interface SubjectJob<Timeline> {
  timeline: Timeline;
  /** The model's inputs, occasion after occasion, from `inputsAt`. */
  inputs: Float64Array;
  inputsAt: number;
  /** Multiplies each dose of the schedule, and is read when that dose is due: 0 is a missed dose. */
  doseFactors?: Float64Array;
  /** From `drawsAt`, all of the model's draws for each record of the schedule, and then for each dose. */
  draws?: Float64Array;
  drawsAt?: number;
  /** Filled from `outAt`, record after record and node after node: value, gradient, then lower-triangular Hessian. */
  out: Float64Array;
  outAt: number;
  events?: EventClock;
  /** Called once a record is written, with its index in the schedule. It may change the factors of later doses. */
  afterRecord?: (record: number) => void;
}

/** The source of a subject's event times, and the receiver of its events. */
export interface EventClock {
  /** How much more cumulative hazard brings the next event of the request's event `index`; Infinity for no more. */
  nextGap(index: number): number;
  /** Returns whether the subject goes on. */
  happened(index: number, time: number): boolean;
}

export interface Failure {
  readonly reason: string;
  readonly time: number;
  readonly place?: Place;
}

export interface Kernel<Timeline = unknown> {
  /** The numbers written for each node: 1 + m + m(m + 1)/2 for m directions at order 2. */
  readonly width: number;
  /** Does once whatever does not depend on the inputs. Kernels that differ only in derivatives can share the result. */
  prepare(schedule: Schedule): Timeline;
  /** Whether the timeline is solved step by step, with no closed form. */
  isStepwise(timeline: Timeline): boolean;
  /** Fails if the solver cannot go on. A value that is not finite is written as it is, for the caller to judge. */
  solve(job: SubjectJob<Timeline>): Failure | undefined;
  /** The same for many subjects, several at a time where that is faster. No result depends on its neighbours. */
  solveAll(jobs: readonly SubjectJob<Timeline>[]): (Failure & { readonly job: number }) | undefined;
}
