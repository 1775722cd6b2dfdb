import type { AnalysisPlan } from '../../estimate/analysis.ts';
import { estimatorNamed } from '../../estimate/estimators/table.ts';
import type { Fit } from '../../estimate/fit.ts';
import type { RegressionModel } from '../../estimate/formula/plan.ts';
import type { MethodPlan } from '../../estimate/nonlinear/plan.ts';

function formulaMethod(model: RegressionModel): string {
  switch (model.kind) {
    case 'linear':
      return 'least squares';
    case 'generalized':
    case 'ordinal':
      return 'maximum likelihood';
    case 'mixed':
    case 'repeated':
      return model.reml ? 'restricted maximum likelihood (REML)' : 'maximum likelihood';
    case 'generalizedMixed':
      return "maximum likelihood, with Laplace's approximation";
    case 'cox':
      return "Cox's partial likelihood";
  }
}

function modelMethod({ method, approximation, model }: MethodPlan, { problem }: Fit): string {
  const { fullName, keys = {}, bayesian } = estimatorNamed(method);
  if (!bayesian && problem?.analysis.joint.parameterModel.effects.length === 0) {
    return `maximum likelihood, which is what ${method} comes to without random effects`;
  }
  const lacksInteraction = 'interaction' in keys && model.observations.some((one) => 'typicalSd' in one);
  const fallsBack =
    approximation.informationFor === 'uncensored' && problem?.sample.clusters.some(({ gaussian }) => !gaussian);
  return [
    fullName,
    approximation.nodes > 1 && `with ${approximation.nodes} nodes`,
    lacksInteraction && 'without interaction',
    fallsBack && "and Laplace's approximation for subjects with a record that is censored or not normal",
  ]
    .filter(Boolean)
    .join(', ');
}

/** How an analysis was estimated, in the words of a report. */
export function methodOf({ estimator }: AnalysisPlan, fit: Fit): string {
  return estimator.kind === 'formula' ? formulaMethod(estimator.plan.model) : modelMethod(estimator.plan, fit);
}
