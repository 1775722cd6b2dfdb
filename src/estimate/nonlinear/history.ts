import { MarginalLikelihood } from './likelihood/marginal.ts';
import type { HistoryPlan, MethodPlan } from './plan.ts';
import { type Analysis, compileAnalysis, initialValues, poseProblem, rowsOf } from './problem.ts';
import { findStarts } from './search/automatic-start.ts';
import { Search } from './search/search.ts';

/** Where an estimator starts: `values` is NaN where nothing is known. */
export interface Start {
  readonly values: Float64Array;
  /** The history's own copies that nothing depends on, such as a potency for its controls. They are not estimated. */
  readonly inert: readonly number[];
}

/** The plan's starting values or, with a history, its estimates from that alone. They depend on no trial. */
export function startOf(analysis: Analysis): Start {
  const { plan, joint, pooledHistory } = analysis;
  const initial = initialValues(plan);
  if (!plan.history || pooledHistory.length === 0) {
    return { values: initial, inert: [] };
  }
  const own = plan.model.parameters.length;
  const guess = initial.some(Number.isNaN) ? guessFromHistory(plan, plan.history) : initial;
  const likelihood = new MarginalLikelihood(joint, pooledHistory, plan.approximation);
  const gradient = guess.slice();
  const used = rowsOf(pooledHistory);
  // Away from the start, where a factor of zero may hide a dependence.
  likelihood.evaluate(
    guess.map((value, row) => (used.includes(row) ? 0.999 * value || 1e-6 : value)),
    gradient,
  );
  const informed = used.filter((row) => gradient[row] !== 0);
  const { status, values, marks } = new Search(likelihood, guess, informed).descend().conclude();
  const isKnown = (row: number): boolean => status !== 'failed' && informed.includes(row) && !marks.has(row);
  return {
    values: initial.map((value, row) => (isKnown(row) ? values[row] : row < own ? value : guess[row])),
    inert: plan.parameters.flatMap((_, row) => (row >= own && !informed.includes(row) ? [row] : [])),
  };
}

/** Takes the history as if it were the trial, with no copies of its own. */
function guessFromHistory(plan: MethodPlan, history: HistoryPlan): Float64Array {
  const { model, parameters } = plan;
  const alone = {
    ...plan,
    binding: history.binding,
    parameters: parameters.slice(0, model.parameters.length),
    history: undefined,
  };
  const [found] = findStarts(poseProblem(compileAnalysis(alone), history.trial, 0), initialValues(alone));
  return Float64Array.from(parameters, ({ source, initial }) => (Number.isNaN(initial) ? found[source] : initial));
}
