import { evaluateColumns } from '../model/expression/compile.ts';
import type { Expression } from '../model/expression/expression.ts';
import type { Trial } from '../trial/trial.ts';
import { createDeriver, type DerivedTerm } from './derived.ts';
import type { AnalysisOutline, Fit, FitContext, Fitter } from './fit.ts';
import { createFormulaFitter } from './formula/fitter.ts';
import { createImputingFitter } from './imputation/fitter.ts';
import type { ImputationPlan } from './imputation/plan.ts';
import { createMethodFitter } from './nonlinear/fitter.ts';
import type { UncertaintyPlan } from './uncertainty/plan.ts';
import { applyWhere } from './where.ts';

export interface AnalysisPlan {
  readonly name: string;
  readonly outline: AnalysisOutline;
  readonly estimator:
    | { readonly kind: 'formula'; readonly plan: Parameters<typeof createFormulaFitter>[0] }
    | { readonly kind: 'method'; readonly plan: Parameters<typeof createMethodFitter>[0] };
  readonly where?: Expression;
  readonly impute?: ImputationPlan;
  readonly derived: readonly DerivedTerm[];
  readonly uncertainty?: UncertaintyPlan;
  /** Terms whose true value is the simulated parameter of their name. */
  readonly simulatedTerms: readonly string[];
  /** Expressions of the simulated parameters, and of the terms before them in this list. */
  readonly truth: readonly { readonly term: string; readonly expression: Expression }[];
  /** The terms that the scenario derives, or gives a truth. */
  readonly chosen: readonly string[];
}

export function createFitter(plan: AnalysisPlan): Fitter {
  const fitter = createEstimator(plan);
  if (plan.derived.length === 0) {
    return fitter;
  }
  const addDerived = createDeriver(plan.derived);
  return {
    fit(trial: Trial, context: FitContext): Fit {
      const fit = addDerived(fitter.fit(trial, context));
      const { imputation } = fit;
      return imputation
        ? { ...fit, imputation: { ...imputation, shiftedBy: (amount) => addDerived(imputation.shiftedBy(amount)) } }
        : fit;
    },
  };
}

function createEstimator({ estimator, where, impute, outline }: AnalysisPlan): Fitter {
  if (impute && estimator.kind === 'formula') {
    return createImputingFitter(impute, { formula: estimator.plan, where, reads: outline.reads });
  }
  const fitter =
    estimator.kind === 'formula' ? createFormulaFitter(estimator.plan) : createMethodFitter(estimator.plan);
  return where ? { fit: (trial, context) => fitter.fit(applyWhere(trial, where), context) } : fitter;
}

/** The true value of each term that has one, at a replicate's population parameters. */
export function trueValues(plan: AnalysisPlan, parameters: Readonly<Record<string, number>>): Record<string, number> {
  const values = new Map(plan.simulatedTerms.map((term) => [term, parameters[term]]));
  const columnOf = (name: string): { values: number[] } => ({
    values: [Object.hasOwn(parameters, name) ? parameters[name] : (values.get(name) ?? Number.NaN)],
  });
  for (const { term, expression } of plan.truth) {
    values.set(term, evaluateColumns(expression, columnOf, 1)[0]);
  }
  return Object.fromEntries(values);
}
