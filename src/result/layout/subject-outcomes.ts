import { evaluateColumns } from '../../model/expression/compile.ts';
import { type Expression, namesIn, partsOf } from '../../model/expression/expression.ts';
import type { EvaluationPlan, OutcomePlan } from '../../outcomes/plan.ts';
import { summaryOf } from '../../outcomes/summaries/table.ts';
import { isPerInterval } from '../../outcomes/values/intervals.ts';
import { isPerOccasion } from '../../outcomes/values/outcome.ts';

/** An outcome whose spread over the subjects is tallied. */
export interface SubjectOutcomeLayout {
  readonly name: string;
  /** The group against whose range the others are set. */
  readonly reference: number;
}

/** A level with which the outcome `name` compares an output, or another outcome. */
export interface Threshold {
  readonly name: string;
  readonly kind: 'output' | 'outcome';
  readonly of: string;
  readonly value: number;
}

const ORDERINGS = ['<', '<=', '>', '>='];
/** These give a value that lies on the output's own axis. */
const LEVEL_TAKES = ['at', 'first', 'last', 'min', 'max', 'mean'];

/** The reference is that of a comparison of the outcome, or else of any comparison, or else the first group. */
export function subjectOutcomeLayouts({ outcomes, endpoints, comparisons }: EvaluationPlan): SubjectOutcomeLayout[] {
  const references = comparisons.flatMap((comparison) =>
    comparison.kind === 'groups' && comparison.reference !== undefined
      ? { outcome: endpoints[comparison.endpoint].outcome, group: comparison.reference }
      : [],
  );
  return outcomes
    .filter((outcome) => !outcome.isTimeToEvent && !isPerOccasion(outcome) && !isPerInterval(outcome))
    .map(({ name }) => ({
      name,
      reference: (references.find(({ outcome }) => outcome === name) ?? references[0])?.group ?? 0,
    }));
}

/** Each name that the expression sets against a constant, as in `trough >= 1.5`. */
function comparedLevels(expression: Expression): { of: string; value: number }[] {
  return partsOf(expression).flatMap((part) => {
    if (part.kind !== 'chain' || part.operands.length !== 2 || !ORDERINGS.includes(part.operators[0])) {
      return [];
    }
    const named = part.operands.find((operand) => operand.kind === 'name');
    const constant = part.operands.find((operand) => namesIn(operand).length === 0);
    return named && constant ? { of: named.name, value: evaluateColumns(constant, () => ({ values: [] }), 1)[0] } : [];
  });
}

function thresholdsOf(outcome: OutcomePlan, all: readonly OutcomePlan[]): Threshold[] {
  const { name } = outcome;
  if (outcome.kind === 'records') {
    const value = outcome.change ? undefined : summaryOf(outcome.take).threshold?.(outcome.options);
    return value === undefined ? [] : [{ name, kind: 'output', of: outcome.output, value }];
  }
  return (outcome.kind === 'expression' ? comparedLevels(outcome.expression) : []).flatMap(({ of, value }) => {
    const read = all.find((other) => other.name === of);
    const own: Threshold[] = read ? [{ name, kind: 'outcome', of, value }] : [];
    const isLevel = read?.kind === 'records' && !read.change && LEVEL_TAKES.includes(read.take);
    return isLevel ? [...own, { name, kind: 'output', of: read.output, value }] : own;
  });
}

export function thresholdLayouts({ outcomes }: EvaluationPlan): Threshold[] {
  return outcomes.flatMap((outcome) => thresholdsOf(outcome, outcomes)).filter(({ value }) => Number.isFinite(value));
}
