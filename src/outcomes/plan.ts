import type { Place } from '../errors/input-error.ts';
import type { Expression } from '../model/expression/expression.ts';
import type { BelowLimit } from '../trial/below-limit.ts';
import type { ADJUSTMENTS } from './comparisons/adjust.ts';
import type { Endpoint } from './statistics/statistic.ts';
import type { StatisticName } from './statistics/table.ts';
import type { TestedGroups } from './tests/group-test.ts';
import type { Hypothesis } from './tests/hypothesis.ts';
import type { GroupTestName } from './tests/table.ts';

/** What is done with each trial, as plain data. Groups, endpoints, analyses and comparisons go by their index. */
export interface EvaluationPlan {
  readonly outcomes: readonly OutcomePlan[];
  /** The outcomes and analyses, each after all that it reads. */
  readonly steps: readonly Step[];
  readonly endpoints: readonly EndpointPlan[];
  readonly comparisons: readonly ComparisonPlan[];
  readonly looks?: LooksPlan;
}

export type Step =
  | { readonly kind: 'outcome'; readonly index: number }
  | {
      readonly kind: 'analysis';
      readonly index: number;
      /** The analyses that it is tested against, and so should fit no worse than. */
      readonly nested: readonly number[];
    };

export type OutcomePlan = {
  readonly name: string;
  /** The value of a subject who lacks the outcome: NaN to leave them out. */
  readonly fallback: number;
  /** In each group, how long after entry a look may use it: Infinity where its output is not recorded. */
  readonly due: readonly number[];
} & (RecordsOutcome | EventOutcome | DosesOutcome | ExpressionOutcome | FirstOfOutcome | ForecastOutcome);

export type Summary = 'first' | 'last' | 'min' | 'max' | 'mean' | 'sum';
export type CurveSummary = Summary | 'auc' | 'timeOfMin' | 'timeOfMax' | 'timeAbove' | 'timeBelow';
type Crossing = 'timeToAbove' | 'timeToBelow';

export interface Change {
  readonly form: 'difference' | 'ratio' | 'percent';
  readonly baseline: number;
}

export interface RecordsOutcome {
  readonly kind: 'records';
  readonly output: string;
  readonly take: 'at' | CurveSummary | Crossing;
  /** Inclusive. For `at`, both ends are that time. */
  readonly between: readonly [number, number];
  /** How far a file's times may be from those of the window and the baseline, and still be the same. */
  readonly timeRounding: number;
  readonly threshold: number;
  readonly change?: Change;
  readonly belowLimit?: BelowLimit;
  /** Works within the occasion of this number, or within each; times then count from the occasion's start. */
  readonly occasion?: number | 'each';
  /** In each group, the time until which a subject must have stayed. */
  readonly stayUntil?: readonly number[];
  /** By group and then occasion, where visits can be missed: the planned times without which it is lacking. */
  readonly needed?: readonly (readonly (readonly number[])[])[];
  /** In each group, the times to which a subject who lacks the outcome has their last value carried. */
  readonly carryTo?: readonly (readonly number[])[];
  /** For a summary that sees both sides of the doses: each group's first and last planned time in the window. */
  readonly visitRange?: readonly (readonly [number, number])[];
}

export interface EventOutcome {
  readonly kind: 'event';
  readonly output: string;
  readonly take: 'timeToEvent' | 'eventCount' | 'followUp';
  /**
   * Where follow-up can end. A look can end it at any time, or if events are interval-censored at the last visit before.
   * In real data it may go on over rows that say nothing of the event, and if the file marks only the events, it does so
   * for subjects who have no mark at all.
   */
  readonly ends: 'anyTime' | 'lastVisit' | 'lastRow' | 'lastRowOfAll';
}

export interface DosesOutcome {
  readonly kind: 'doses';
  readonly take: Summary | 'count';
  readonly between: readonly [number, number];
  readonly adm?: number;
  readonly stayUntil?: readonly number[];
}

export interface ExpressionOutcome {
  readonly kind: 'expression';
  readonly expression: Expression;
  /** The outcomes among its names. */
  readonly reads: readonly string[];
  /** Whether it is a time to event in another unit or from another origin, and so is censored with that time. */
  readonly keepsCensoring?: boolean;
}

export interface FirstOfOutcome {
  readonly kind: 'firstOf';
  readonly reads: readonly string[];
  /** The times to event of outputs behind those, so that a look can count its events before any outcome is worked out. */
  readonly parts: readonly OutcomePlan[];
}

export interface ForecastOutcome {
  readonly kind: 'forecast';
  readonly analysis: number;
  readonly output: string;
  readonly at: number;
  readonly change?: Change;
}

export interface EndpointPlan extends Endpoint {
  readonly statistic: StatisticName;
}

export interface Sequential {
  readonly spending: 'obrien-fleming' | 'pocock';
  /** A z bound for each look but the last, or none. */
  readonly futility: readonly number[];
}

export type ComparisonPlan = {
  readonly name: string;
  /** The group of each of its rows in the replicate result. */
  readonly rows: readonly (string | null)[];
  readonly sequential?: Sequential;
} & (GroupComparison | ContrastComparison | TermComparison | LikelihoodComparison | JointComparison);

export type Adjustment = keyof typeof ADJUSTMENTS;

export interface GroupComparison extends TestedGroups {
  readonly kind: 'groups';
  readonly endpoint: number;
  readonly test: GroupTestName;
  /** What the test's `plan` returned. */
  readonly options: unknown;
  /** Without a reference, each group stands alone. */
  readonly reference?: number;
  readonly adjust?: Adjustment;
  readonly overGroups?: 'any' | 'all';
}

export interface ContrastComparison {
  readonly kind: 'contrasts';
  readonly endpoint: number;
  readonly groups: readonly number[];
  /** Each candidate shape's value in each of `groups`. */
  readonly shapes: readonly (readonly number[])[];
  readonly hypothesis: Hypothesis;
}

export interface TermComparison {
  readonly kind: 'term';
  readonly analysis: number;
  readonly term: string;
  readonly hypothesis: Hypothesis;
}

export interface LikelihoodComparison {
  readonly kind: 'likelihood';
  readonly analysis: number;
  /** `base` is the even mixture of individual model averaging. */
  readonly against: number | 'base';
  readonly df?: number;
  readonly hypothesis: Hypothesis;
  /** On real data, fits of different rows are an error, which is reported here. */
  readonly place?: Place;
}

export interface JointComparison {
  readonly kind: 'joint';
  readonly rule: 'all' | 'any' | 'agree';
  readonly members: readonly number[];
  /** The groups for which the members are joined. */
  readonly groups: readonly (string | null)[];
  readonly overGroups?: 'any' | 'all';
}

export interface LooksPlan {
  readonly by: 'events' | 'time' | 'subjects';
  readonly at: readonly number[];
  /** For `events`: the event output, or the outcome, whose events are counted. */
  readonly counted?: { readonly output: string } | { readonly outcome: number };
  /** Each group's last output time, at which its subjects have finished. */
  readonly finish: readonly number[];
  /** The trial's outputs, and those of them that are events followed without a break. */
  readonly outputs: readonly string[];
  readonly followed: readonly string[];
  /** The comparisons that end the trial once they have all stopped. */
  readonly stopWith: readonly number[];
  /** Whether to find, too, what a trial that overruled its futility bounds would conclude. */
  readonly alsoIgnoringFutility: boolean;
  /** Those of the plan's steps that the comparisons with `spending` need. */
  readonly steps: readonly Step[];
}
