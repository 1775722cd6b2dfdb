import type { Place } from '../errors/input-error.ts';
import type { AdaptPlan } from './adapt-plan.ts';
import type { ADJUSTMENTS } from './comparisons/adjust.ts';
import type { TestingPlan } from './comparisons/graph.ts';
import type { INTERSECTIONS } from './comparisons/intersections.ts';
import type { DecisionPlan } from './decision-plan.ts';
import type { SPENDING_FUNCTIONS } from './spending/table.ts';
import type { Endpoint } from './statistics/statistic.ts';
import type { StatisticName } from './statistics/table.ts';
import type { Step } from './step.ts';
import type { TestedGroups } from './tests/group-test.ts';
import type { Hypothesis } from './tests/hypothesis.ts';
import type { GroupTestName } from './tests/table.ts';
import type { OutcomePlan } from './values/table.ts';

/** What is done with each trial, as plain data. Groups, endpoints, analyses and comparisons go by their index. */
export interface EvaluationPlan {
  readonly outcomes: readonly OutcomePlan[];
  /** The outcomes and analyses, each after all that it reads. */
  readonly steps: readonly Step[];
  readonly endpoints: readonly EndpointPlan[];
  readonly comparisons: readonly ComparisonPlan[];
  readonly testing?: TestingPlan;
  readonly decisions?: readonly DecisionPlan[];
  readonly looks?: LooksPlan;
  readonly adapt?: AdaptPlan;
  /** Whether one person is a subject of every group, and so counts once towards the trial's size. */
  readonly sameSubjects: boolean;
}

export type { OutcomePlan, Step };

export interface EndpointPlan extends Endpoint {
  readonly statistic: StatisticName;
}

export interface Sequential {
  readonly spending: keyof typeof SPENDING_FUNCTIONS;
  /** The spending function's parameter, if it has one. */
  readonly parameter?: number;
  /** The spending time of each look, up to the 1 at which the comparison is last tested. */
  readonly fractions: readonly number[];
  /** A z bound for each of those looks but the last, or none. */
  readonly futility: readonly number[];
}

/** An inverse-normal combination test. Its weights come from the comparison's `fractions`. */
export interface Combination {
  /** For a closed test of several groups, the test of each intersection. */
  readonly intersection?: keyof typeof INTERSECTIONS;
  /** A time to event has none: its stages are increments of the score of all the subjects. */
  readonly subjects?: StagesOfSubjects;
}

/** Stages that are each tested on subjects of their own. */
export interface StagesOfSubjects {
  /** In each group, the time from entry at which a subject is due. The first look after it is that of their stage. */
  readonly wait: readonly number[];
  /** False if the subjects of a stage may still lack their outcome at its look. */
  readonly areCompleteAtLook: boolean;
  /** Those of the plan's steps that the comparison needs. */
  readonly steps: readonly Step[];
}

export type ComparisonPlan = {
  readonly name: string;
  /** The group of each of its rows in the replicate result. */
  readonly rows: readonly (string | null)[];
  readonly sequential?: Sequential;
  readonly combination?: Combination;
  /** Whether `testing` gives its rows their levels. */
  readonly inGraph?: boolean;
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
  readonly tippingPoint?: boolean;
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

/** The event output, or the time-to-event outcome, whose events a look counts. */
export type CountedEvents = { readonly output: string } | { readonly outcome: number };

/** Something that looks wait for. `at` has each look's count or calendar time, and 0 for a look that does not wait. */
export type LookClock = { readonly at: readonly number[] } & (
  | { readonly by: 'time' | 'subjects' }
  | { readonly by: 'events'; readonly counted: CountedEvents }
);

export interface LooksPlan {
  /** The number of looks, the final analysis included. */
  readonly count: number;
  /** A look comes when all of the clocks have reached it, or else at its `atLatest`, which may be Infinity. */
  readonly clocks: readonly LookClock[];
  readonly atLatest: readonly number[];
  /** Each group's last output time, which is Infinity if an event is followed until the trial ends. */
  readonly finish: readonly number[];
  /** The same without such events. A subject who has reached it has finished. */
  readonly lastVisit: readonly number[];
  /** The trial's outputs, and those of them that are events followed without a break. */
  readonly outputs: readonly string[];
  readonly followed: readonly string[];
  /** Whether later subjects move up into the entry times that a closed group leaves free. */
  readonly keepPace: boolean;
  /** The comparisons that end the trial once they have all stopped. */
  readonly stopWith: readonly number[];
  /** Whether to find, too, what a trial that overruled its futility bounds would conclude. */
  readonly alsoIgnoringFutility: boolean;
  /** Those of the plan's steps that the comparisons with `spending` need. */
  readonly steps: readonly Step[];
}
