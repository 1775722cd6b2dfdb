import { evaluateColumns } from '../model/expression/compile.ts';
import type { Expression } from '../model/expression/expression.ts';
import type { Trial } from '../trial/trial.ts';
import { createDeriver, type DerivedTerm } from './derived.ts';
import type { AnalysisOutline, Fit, FitContext, Fitter } from './fit.ts';
import { createFormulaFitter } from './formula/fitter.ts';
import { createMethodFitter } from './nonlinear/fitter.ts';
import { applyWhere } from './where.ts';

export interface AnalysisPlan {
  readonly name: string;
  readonly outline: AnalysisOutline;
  readonly estimator:
    | { readonly kind: 'formula'; readonly plan: Parameters<typeof createFormulaFitter>[0] }
    | { readonly kind: 'method'; readonly plan: Parameters<typeof createMethodFitter>[0] };
  readonly where?: Expression;
  readonly derived: readonly DerivedTerm[];
  /** Terms whose true value is the simulated parameter of their name. */
  readonly simulatedTerms: readonly string[];
  /** Expressions of the simulated parameters, and of the terms before them in this list. */
  readonly truth: readonly { readonly term: string; readonly expression: Expression }[];
  /** The terms that the scenario derives, or gives a truth. */
  readonly chosen: readonly string[];
}

export function createFitter({ estimator, where, derived }: AnalysisPlan): Fitter {
  const fitter =
    estimator.kind === 'formula' ? createFormulaFitter(estimator.plan) : createMethodFitter(estimator.plan);
  const addDerived = createDeriver(derived);
  return {
    fit(trial: Trial, context: FitContext): Fit {
      const fit = fitter.fit(where ? applyWhere(trial, where) : trial, context);
      return derived.length > 0 ? addDerived(fit) : fit;
    },
  };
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
