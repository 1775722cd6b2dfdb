import type { RerandomisationPlan } from '../../conduct/rerandomise.ts';
import type { AnalysisPlan } from '../../estimate/analysis.ts';
import type { FormulaPlan } from '../../estimate/formula/plan.ts';
import { observe, reads } from '../../estimate/nonlinear/observed.ts';
import type { MethodPlan } from '../../estimate/nonlinear/plan.ts';
import { namesIn } from '../../model/expression/expression.ts';
import { isLeaf } from '../../model/ir/dependence.ts';
import type { ComparisonPlan } from '../../outcomes/plan.ts';
import { isRatio } from '../../outcomes/tests/group-test.ts';
import type { Hypothesis } from '../../outcomes/tests/hypothesis.ts';
import type { PointPlan } from '../../scenario/scenario.ts';
import { comparedOutcomes } from './sources.ts';

/** The columns that re-randomising sets. */
function allocatedColumns({ covariates }: RerandomisationPlan): string[] {
  return ['group', ...covariates.map(({ name }) => name)];
}

/** Non-inferiority and equivalence are true where there is no difference. */
function isFalseAt(none: number, { benefit, margin, equivalence, precision }: Hypothesis): boolean {
  if (precision) {
    return false;
  }
  if (equivalence) {
    return none <= equivalence[0] || none >= equivalence[1];
  }
  return benefit === 0 ? margin === none : benefit * (none - margin) <= 0;
}

/** R names a coefficient by its variables, each followed by any level: `time:groupactive`. */
function isAllocatedCoefficient(
  { fixed, contrasts }: FormulaPlan,
  term: string,
  allocated: readonly string[],
): boolean {
  const contrast = contrasts.find(({ name }) => name === term);
  if (contrast) {
    return allocated.includes(contrast.column);
  }
  const variables = fixed
    .flat()
    .filter(({ variable }) => variable.columns.some((column) => allocated.includes(column)));
  return variables.some(({ variable: { label } }) => `:${term}`.includes(`:${label}`));
}

/** A parameter is of the groups if, at the covariates of one of them, nothing observed depends on it. */
function isAllocatedParameter(
  { model, parameters }: MethodPlan,
  term: string,
  rerandomisation: RerandomisationPlan,
): boolean {
  const row = parameters.findIndex(({ name }) => name === term);
  const settings = [{ name: 'group', values: [...rerandomisation.groups.keys()] }, ...rerandomisation.covariates];
  return settings.some(({ name, values }) => {
    const covariate = model.covariates.findIndex((one) => one.name === name);
    if (row < 0 || covariate < 0) {
      return false;
    }
    const isRead = Array.from(model.covariates[covariate].categories?.keys() ?? values, (value) => {
      const held = observe(model, parameters, (leaf) => (isLeaf('covariate', covariate)(leaf) ? value : undefined));
      return reads(held, 'parameter', row);
    });
    return isRead.includes(true) && isRead.includes(false);
  });
}

function isAllocatedTerm(analysis: AnalysisPlan, term: string, rerandomisation: RerandomisationPlan): boolean {
  const { estimator, derived } = analysis;
  const expression = derived.find(({ name }) => name === term)?.expression;
  if (expression) {
    return namesIn(expression).some(({ name }) => isAllocatedTerm(analysis, name, rerandomisation));
  }
  return estimator.kind === 'formula'
    ? isAllocatedCoefficient(estimator.plan, term, allocatedColumns(rerandomisation))
    : isAllocatedParameter(estimator.plan, term, rerandomisation);
}

function estimatedTerms({ estimator: { kind, plan }, outline }: AnalysisPlan): readonly string[] {
  return kind === 'formula' ? outline.terms : plan.parameters.flatMap(({ name, fixed }) => (fixed ? [] : name));
}

/** An outcome or a response that reads the group, such as `score - 2*ARM`, can put a true effect into the data. */
function addsEffect(comparison: ComparisonPlan, plan: PointPlan, rerandomisation: RerandomisationPlan): boolean {
  const estimator = 'analysis' in comparison ? plan.analyses[comparison.analysis].estimator : undefined;
  const expressions = [
    ...comparedOutcomes(comparison, plan).flatMap((outcome) => ('expression' in outcome ? outcome.expression : [])),
    ...(estimator?.kind === 'formula' ? [estimator.plan.response.expression] : []),
  ];
  return expressions.flatMap(namesIn).some(({ name }) => allocatedColumns(rerandomisation).includes(name));
}

/** Whether every success is false: real subjects were allocated at random, and it claims that their groups differ. */
export function isSpurious(comparison: ComparisonPlan, plan: PointPlan): boolean {
  const { source, analyses, evaluation } = plan;
  if (source.kind !== 'rerandomised' || addsEffect(comparison, plan, source.rerandomisation)) {
    return false;
  }
  switch (comparison.kind) {
    case 'groups':
      return (
        comparison.reference !== undefined && isFalseAt(isRatio(comparison.measure) ? 1 : 0, comparison.hypothesis)
      );
    case 'contrasts':
      return true;
    case 'term':
      return (
        isAllocatedTerm(analyses[comparison.analysis], comparison.term, source.rerandomisation) &&
        isFalseAt(0, comparison.hypothesis)
      );
    case 'likelihood': {
      if (comparison.against === 'base') {
        return true;
      }
      const [full, nested] = [analyses[comparison.analysis], estimatedTerms(analyses[comparison.against])];
      return estimatedTerms(full).some(
        (term) => !nested.includes(term) && isAllocatedTerm(full, term, source.rerandomisation),
      );
    }
    case 'joint': {
      const members = comparison.members.map((member) => isSpurious(evaluation.comparisons[member], plan));
      return (
        comparison.rule !== 'agree' && (comparison.rule === 'all' ? members.includes(true) : !members.includes(false))
      );
    }
  }
}
