import type { DecisionPlan } from '../outcomes/decision-plan.ts';
import type { OptimalTimes, PointPlan, Variables } from '../scenario/scenario.ts';
import { dropoutModel } from '../sim/dropout/table.ts';
import type { SimulationPlan } from '../sim/plan.ts';
import { type ComparisonLayout, comparisonLayouts, type FamilyLayout, familyLayouts } from './layout/comparisons.ts';
import { type ForecastError, forecastErrors } from './layout/forecasts.ts';
import { graphFamilies, graphRows } from './layout/graph.ts';
import { eventsIgnored } from './layout/ignored.ts';
import { type EventLayout, eventLayouts, type OutputLayout, outputLayouts } from './layout/records.ts';
import {
  type SubjectOutcomeLayout,
  subjectOutcomeLayouts,
  type Threshold,
  thresholdLayouts,
} from './layout/subject-outcomes.ts';
import type { GraphRow } from './result.ts';
import { type AdaptationLayout, adaptationLayout } from './tally/adaptation.ts';
import { type EscalationLayout, escalationLayout } from './tally/escalation.ts';
import { type IntervalLayouts, intervalLayouts } from './tally/intervals.ts';

/** All that a point's tables need to know of its plan. It is small, so that a journal can hold it. */
export interface TallyLayout {
  readonly variables: Variables;
  readonly groups: readonly { readonly name: string; readonly size: number }[];
  /** How each group's subjects leave, in words. Journals of earlier versions do not say. */
  readonly dropout?: readonly (string | null)[];
  /** The names of the intercurrent events. Journals of earlier versions have none. */
  readonly intercurrent?: readonly string[];
  readonly outputs: readonly OutputLayout[];
  readonly events: readonly EventLayout[];
  readonly errors: readonly ForecastError[];
  readonly analyses: readonly {
    readonly name: string;
    readonly chosen: readonly string[];
    /** What the model's text calls its parameters. */
    readonly labels?: readonly { readonly name: string; readonly label?: string }[];
    readonly successLevel?: string;
    readonly ignoreAfter?: readonly string[];
    readonly imputation?: string;
    readonly expected?: boolean;
  }[];
  readonly endpoints: readonly {
    readonly name: string;
    readonly outcome: string;
    readonly statistic: string;
    readonly ignoreAfter?: readonly string[];
  }[];
  /** One for each of the replicate result's comparisons. */
  readonly comparisons: readonly ComparisonLayout[];
  /** Journals of earlier versions have none. */
  readonly families?: readonly FamilyLayout[];
  readonly graph?: readonly GraphRow[];
  /** Journals of earlier versions have neither. */
  readonly subjectOutcomes?: readonly SubjectOutcomeLayout[];
  readonly thresholds?: readonly Threshold[];
  readonly intervals?: IntervalLayouts;
  /** Journals of earlier versions have none. */
  readonly decisions?: readonly Pick<DecisionPlan, 'name' | 'choices'>[];
  readonly simulated: boolean;
  readonly sameSubjects?: boolean;
  readonly finalEvents?: number;
  readonly escalation?: EscalationLayout;
  readonly adaptation?: AdaptationLayout;
  readonly optimalTimes?: OptimalTimes;
}

/** The `ignoreAfter` of an analysis's or an endpoint's row, which only a trial with intercurrent events has. */
export function ignoredField(
  { intercurrent }: TallyLayout,
  { ignoreAfter = [] }: { readonly ignoreAfter?: readonly string[] } = {},
): { ignoreAfter?: string[] } {
  return intercurrent?.length ? { ignoreAfter: [...ignoreAfter] } : {};
}

function dropoutLabels({ groups, dropouts }: SimulationPlan): (string | null)[] {
  return groups.map(({ dropout, intercurrent }) => {
    const reasons = [
      ...(dropout === undefined ? [] : [dropoutModel(dropouts[dropout].mechanism).label]),
      ...intercurrent.filter(({ withdraw }) => withdraw > 0).map(({ name }) => `after ${name}`),
    ];
    return reasons.join('; ') || null;
  });
}

/** The events that the last look waits for, if it waits for one count of them. */
function finalEventsOf({ evaluation: { looks } }: PointPlan): number | undefined {
  const counts = looks?.clocks.flatMap(({ by, at }) => (by === 'events' && at.at(-1)) || []);
  return counts?.length === 1 ? counts[0] : undefined;
}

export function layoutOf(plan: PointPlan): TallyLayout {
  const comparisons = comparisonLayouts(plan);
  const { outcomes } = plan.evaluation;
  return {
    variables: plan.variables,
    groups: plan.shape.groups.map(({ name, size }) => ({ name, size })),
    dropout: plan.source.kind === 'simulated' ? dropoutLabels(plan.source.simulation) : [],
    intercurrent: plan.shape.columns.filter((column) => column.intercurrent).map(({ name }) => name),
    outputs: outputLayouts(plan),
    events: eventLayouts(plan),
    errors: forecastErrors(plan.evaluation),
    analyses: plan.analyses.map(({ name, chosen, outline, estimator }) => ({
      name,
      chosen,
      labels:
        estimator.kind === 'method'
          ? estimator.plan.model.parameters.flatMap(({ name, label }) => (label ? { name, label } : []))
          : undefined,
      successLevel: outline.successLevel,
      ignoreAfter: eventsIgnored(outline.reads, outcomes, outline.ignoreAfter),
      imputation: outline.imputation?.description,
      expected: outline.expected,
    })),
    endpoints: plan.evaluation.endpoints.map(({ name, outcome, statistic }) => ({
      name,
      outcome,
      statistic,
      ignoreAfter: eventsIgnored([outcome], outcomes),
    })),
    comparisons,
    families: [...graphFamilies(plan.evaluation, comparisons), ...familyLayouts(plan, comparisons)],
    graph: graphRows(plan.evaluation),
    subjectOutcomes: plan.shape.simulated ? subjectOutcomeLayouts(plan.evaluation) : [],
    thresholds: thresholdLayouts(plan.evaluation),
    intervals: intervalLayouts(plan.evaluation),
    decisions: plan.evaluation.decisions?.map(({ name, choices }) => ({ name, choices })),
    simulated: plan.shape.simulated,
    sameSubjects: plan.shape.sameSubjects || undefined,
    finalEvents: finalEventsOf(plan),
    escalation: escalationLayout(plan),
    adaptation: adaptationLayout(
      plan.evaluation,
      plan.shape.groups.map(({ name }) => name),
    ),
    optimalTimes: plan.optimalTimes,
  };
}
