import type { PointPlan, Variables } from '../scenario/scenario.ts';
import { type ComparisonLayout, comparisonLayouts, type FamilyLayout, familyLayouts } from './layout/comparisons.ts';
import { type ForecastError, forecastErrors } from './layout/forecasts.ts';
import { type EventLayout, eventLayouts, type OutputLayout, outputLayouts } from './layout/records.ts';

/** All that a point's tables need to know of its plan. It is small, so that a journal can hold it. */
export interface TallyLayout {
  readonly variables: Variables;
  readonly groups: readonly { readonly name: string; readonly size: number }[];
  readonly outputs: readonly OutputLayout[];
  readonly events: readonly EventLayout[];
  readonly errors: readonly ForecastError[];
  readonly analyses: readonly {
    readonly name: string;
    readonly chosen: readonly string[];
    readonly successLevel?: string;
  }[];
  readonly endpoints: readonly { readonly name: string; readonly outcome: string; readonly statistic: string }[];
  /** One for each of the replicate result's comparisons. */
  readonly comparisons: readonly ComparisonLayout[];
  /** Journals of earlier versions have none. */
  readonly families?: readonly FamilyLayout[];
  readonly simulated: boolean;
}

export function layoutOf(plan: PointPlan): TallyLayout {
  const comparisons = comparisonLayouts(plan);
  return {
    variables: plan.variables,
    groups: plan.shape.groups.map(({ name, size }) => ({ name, size })),
    outputs: outputLayouts(plan),
    events: eventLayouts(plan),
    errors: forecastErrors(plan.evaluation),
    analyses: plan.analyses.map(({ name, chosen, outline }) => ({ name, chosen, successLevel: outline.successLevel })),
    endpoints: plan.evaluation.endpoints.map(({ name, outcome, statistic }) => ({ name, outcome, statistic })),
    comparisons,
    families: familyLayouts(plan, comparisons),
    simulated: plan.shape.simulated,
  };
}
