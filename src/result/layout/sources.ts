import type { ComparisonPlan, EvaluationPlan, OutcomePlan } from '../../outcomes/plan.ts';
import type { PointPlan } from '../../scenario/scenario.ts';

/** The named outcomes, and all from which they are computed. */
export function outcomesBehind({ outcomes }: EvaluationPlan, names: readonly string[]): OutcomePlan[] {
  const found = new Set(outcomes.filter(({ name }) => names.includes(name)));
  for (const outcome of found) {
    for (const read of outcomes) {
      if (outcome.reads.includes(read.name)) {
        found.add(read);
      }
    }
  }
  return [...found];
}

/** The outcomes on which a comparison rests. A joint comparison has none of its own. */
export function comparedOutcomes(comparison: ComparisonPlan, { analyses, evaluation }: PointPlan): OutcomePlan[] {
  if (comparison.kind === 'joint') {
    return [];
  }
  const names =
    'endpoint' in comparison
      ? [evaluation.endpoints[comparison.endpoint].outcome]
      : analyses[comparison.analysis].outline.reads;
  return outcomesBehind(evaluation, names);
}
