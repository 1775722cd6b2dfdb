import type { Site } from '../../../errors/site.ts';
import type { AnalysisPlan } from '../../../estimate/analysis.ts';
import type { EvaluationContext } from '../../../outcomes/context.ts';
import type { ComparisonPlan, EndpointPlan, EvaluationPlan, OutcomePlan, Step } from '../../../outcomes/plan.ts';
import type { OutcomeKind } from '../../../outcomes/values/kind.ts';
import { OUTCOME_KINDS } from '../../../outcomes/values/table.ts';
import type { WrittenPoint } from '../../schema/scenario.ts';
import { type Adapted, planAdapt, refuseRealData } from './adapt.ts';
import { planComparisons } from './comparisons.ts';
import { planDecisions } from './decisions.ts';
import { planEndpoint } from './endpoints.ts';
import { planIgnoring } from './ignoring.ts';
import { checkImputedOutcomes } from './imputed-outcomes.ts';
import { planKeepPace, planLooks, planStopping } from './looks.ts';
import { type Dependent, dependencyOrder } from './order.ts';
import { outcomeColumns } from './outcome-columns.ts';
import { planOutcome } from './outcomes.ts';
import { planTesting } from './testing.ts';

export { outcomeColumns };

/** Checks the outcomes, endpoints, comparisons and looks against the trial and its analyses. `site` is the root. */
export function planEvaluation(
  written: WrittenPoint,
  site: Site,
  context: EvaluationContext,
  fitted: readonly AnalysisPlan[],
): EvaluationPlan {
  refuseRealData(written, site, context);
  const columns = outcomeColumns(written, site, context.shape);
  const unlinked = site
    .at('outcomes')
    .entries(written.outcomes)
    .map((entry) => planOutcome(entry, columns, context));
  const outcomes = withInputs(unlinked, site.at('outcomes'), context);
  for (const { name, imputation } of context.analyses) {
    if (imputation) {
      checkImputedOutcomes(imputation, outcomes, site.at('analyses', name));
    }
  }
  const endpoints = site
    .at('endpoints')
    .entries(written.endpoints)
    .map((entry) => planEndpoint(entry, { outcomes, columns }, context.shape));
  const looks = written.looks && planLooks(written.looks, site.at('looks'), { outcomes, columns }, context);
  const shape = { ...context.shape, columns: [...context.shape.columns, ...columns] };
  // With `groups`, a file's subjects are re-randomised in a run.
  const isFit = context.data !== undefined && written.groups === undefined;
  const alone = planComparisons(written, site, endpoints, { ...context, shape, isFit });
  const { comparisons, testing } = planTesting(written, site, alone, context);

  const graph = graphOf(outcomes, comparisons, site, context);
  const stepsFor = (wanted?: number[]): Step[] => dependencyOrder(graph, wanted).map((node) => graph[node].step);
  const steps = stepsFor();
  const needed = (comparison: ComparisonPlan): number[] => nodesRead(comparison, outcomes, endpoints);
  const atLooks = comparisons.filter(({ sequential }) => sequential).flatMap(needed);
  const stepsOf: Adapted['stepsFor'] = ({ comparisons: tested = [], analyses = [] }) =>
    stepsFor([
      ...tested.flatMap((index) => needed(comparisons[index])),
      ...analyses.map((index) => outcomes.length + index),
    ]);
  const adapt = planAdapt(
    written,
    site,
    { outcomes, endpoints, comparisons, looks, fitted, stepsFor: stepsOf },
    context,
  );
  const stopping = written.looks && planStopping(written.looks, site.at('looks'), comparisons, context, adapt);
  const keepPace = planKeepPace(written, site.at('accrual'), context);
  return {
    outcomes,
    steps,
    endpoints,
    comparisons,
    decisions: planDecisions(
      written.decisions,
      site.at('decisions'),
      { endpoints, comparisons, adapt, groups: shape.groups },
      context.files,
    ),
    testing,
    looks: looks && stopping && { ...looks, ...stopping, keepPace, steps: stepsFor(atLooks) },
    adapt,
    sameSubjects: shape.sameSubjects,
  };
}

/** The graph of what reads what. Its nodes are the outcomes, and then the analyses. */
function graphOf(
  outcomes: readonly OutcomePlan[],
  comparisons: readonly ComparisonPlan[],
  site: Site,
  context: EvaluationContext,
): (Dependent & { readonly step: Step })[] {
  const ofAnalysis = (index: number): number => outcomes.length + index;
  const outcomeNodes = outcomes.map((outcome, index) => ({
    name: outcome.name,
    site: site.at('outcomes', outcome.name),
    needs: 'analysis' in outcome ? [ofAnalysis(outcome.analysis)] : indicesOf(outcome.reads, outcomes),
    step: { kind: 'outcome', index } as const,
  }));
  const analysisNodes = context.analyses.map(({ name, reads, ignoreAfter, events }, index) => {
    const against = comparisons.map((plan) =>
      plan.kind === 'likelihood' && plan.analysis === index ? plan.against : 'base',
    );
    const nested = [...new Set(against.filter((other) => other !== 'base'))];
    const needs = [...indicesOf(reads, outcomes), ...nested.map(ofAnalysis)];
    const ignoring = planIgnoring(ignoreAfter, { reads, fitted: events }, outcomes, context);
    const step = { kind: 'analysis', index, nested, ignoring } as const;
    return { name, site: site.at('analyses', name), needs, step };
  });
  return [...outcomeNodes, ...analysisNodes];
}

/** The indices of the outcomes among these names. */
function indicesOf(names: readonly string[], outcomes: readonly OutcomePlan[]): number[] {
  return names.map((name) => outcomes.findIndex((outcome) => outcome.name === name)).filter((index) => index >= 0);
}

/** The nodes of the graph that a comparison reads. */
function nodesRead(
  comparison: ComparisonPlan,
  outcomes: readonly OutcomePlan[],
  endpoints: readonly EndpointPlan[],
): number[] {
  if (comparison.kind === 'joint') {
    return [];
  }
  if ('analysis' in comparison) {
    return [outcomes.length + comparison.analysis];
  }
  const strata = comparison.kind === 'groups' ? comparison.strata : [];
  return indicesOf([endpoints[comparison.endpoint].outcome, ...strata], outcomes);
}

/** An outcome that reads others is due when the last of them is, and its kind completes it from their plans. */
function withInputs(outcomes: readonly OutcomePlan[], site: Site, context: EvaluationContext): OutcomePlan[] {
  const planned = [...outcomes];
  const nodes = outcomes.map((one) => ({
    name: one.name,
    site: site.at(one.name),
    needs: indicesOf(one.reads, outcomes),
  }));
  for (const index of dependencyOrder(nodes)) {
    const outcome = planned[index];
    const inputs = nodes[index].needs.map((input) => planned[input]);
    const due = outcome.due.map((own, group) => Math.max(own, ...inputs.map((input) => input.due[group])));
    const kind: OutcomeKind = OUTCOME_KINDS[outcome.kind];
    const ignoring = planIgnoring(outcome.ignoring?.after, outcome, planned, context);
    planned[index] = { ...outcome, due, ignoring, ...kind.withInputs?.(inputs, nodes[index].site, context.shape) };
  }
  return planned;
}
