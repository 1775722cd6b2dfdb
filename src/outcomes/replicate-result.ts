import type { Fit } from '../estimate/fit.ts';
import type { Column, Trial } from '../trial/trial.ts';

/** All that is learnt from one trial. Each list has the same rows, in the same order, in every replicate of a point. */
export interface ReplicateResult {
  /** The subjects who were enrolled, each followed to the end. */
  readonly trial: Trial;
  /** How many each group enrolled, where that is not as planned. */
  readonly sizes?: readonly number[];
  /** As last seen: one value for each of that trial's subjects, unless the outcome is of each occasion. */
  readonly outcomes: ReadonlyMap<string, Column>;
  /** In the order of the plan's analyses. */
  readonly fits: readonly Fit[];
  readonly endpoints: readonly EndpointValue[];
  readonly comparisons: readonly Decision[];
  /** The same rows had no futility bound been obeyed, where the plan asks for them. */
  readonly ignoringFutility?: readonly Decision[];
  /** For each of the plan's `decisions`, the index of what was decided. */
  readonly choices?: readonly number[];
  /** The looks that were taken. */
  readonly looks?: readonly Look[];
  /** With looks or accrual: where the trial ended, which is early if the comparisons of `stopWith` had stopped. */
  readonly end?: Moment;
  readonly adaptation?: Adaptation;
}

/** What the rules of `adapt` did to a trial. */
export interface Adaptation {
  /** Whether `keep` or `drop` closed each group, and whether each rule changed anything. */
  readonly closed: readonly boolean[];
  readonly acted: readonly boolean[];
  /** Where a rule can raise the last look's count of events: that count. */
  readonly events?: number;
  /** For each comparison of the plan's `selected`, its family's estimates had the trial run to its end as planned. */
  readonly unadapted?: readonly (readonly number[])[];
}

/** A calendar time, and how many people had entered by then, each once however many groups they are in. */
export interface Moment {
  readonly time: number;
  readonly subjects: number;
}

export interface Look extends Moment {
  /** False if the trial ran out before the look's count of events, so that the look is at the trial's end. */
  readonly reached: boolean;
}

export interface EndpointValue {
  readonly name: string;
  readonly group: string;
  /** The subjects who have the outcome. */
  readonly n: number;
  /** The endpoint's value, or NaN if it does not exist. */
  readonly value: number;
}

/** One row of a comparison. Numbers that do not apply are NaN. Intervals are worked out only when the evaluator is asked for them. */
export interface Decision {
  readonly name: string;
  readonly group: string | null;
  readonly decision: 'success' | 'failure' | 'undecided';
  /** Why it is undecided. */
  readonly reason?: string;
  /** The side of the margin on which a significant estimate lies: -1 lower, 1 higher, 0 if it has none. */
  readonly side: -1 | 0 | 1;
  readonly estimate: number;
  readonly lower: number;
  readonly upper: number;
  readonly statistic: number;
  readonly df: number;
  readonly p: number;
  /** Where it was asked for: the shift of the imputed values that makes p equal alpha, or NaN if none does. */
  readonly tippingPoint?: number;
  /** For a term of `method: fisher`: the power of its test, which stands in for the decision. */
  readonly expectedPower?: number;
  /** With `overGroups`, the decisions of the single groups. */
  readonly groups?: readonly Decision[];
  /**
   * With `spending`: the bound on its own z at each look that it got to (NaN where it could not be tested), and why it
   * stopped at the last of them. A stop for harm counts as futility.
   */
  readonly sequence?: {
    readonly bounds: readonly number[];
    /** At each of those looks where its bound is one on the estimate too. */
    readonly spreads?: readonly (Spread | undefined)[];
    readonly stopped: 'efficacy' | 'futility' | 'end';
  };
}

/** The standard error of an estimate, or for a ratio of its logarithm, with its degrees of freedom. */
export interface Spread {
  readonly standardError: number;
  readonly df: number;
}
