import type { Diagnostics } from '../diagnostics.ts';
import type { Fit } from '../fit.ts';
import { average, type Maximizer, maximizeMixture } from './averaging.ts';
import { fingerprint } from './data/pool.ts';
import { better, type Estimates } from './estimates.ts';
import type { MarginalLikelihood } from './likelihood/marginal.ts';
import { marginalOf, type Problem, rowsOf } from './problem.ts';
import { searchCovariates } from './search/covariate-search.ts';
import { disperse, maximize, maximizeFrom, type Target } from './search/maximize.ts';

/** Estimates, with what the way to them adds to a fit. */
export interface Estimation extends Pick<Diagnostics, 'starts' | 'covariateSteps'> {
  readonly estimates: Estimates;
  readonly base?: Estimates;
}

/** Where an estimator starts: `values` is NaN where nothing is known. */
export interface Start {
  readonly values: Float64Array;
  /** The history's own copies that nothing depends on, such as a potency for its controls. They are not estimated. */
  readonly inert: readonly number[];
}

/** The rows of the parameter table that are estimated. */
export function activeRows({ sample, analysis }: Problem, { inert }: Start): number[] {
  return rowsOf([...sample.units, ...analysis.history]).filter((row) => !inert.includes(row));
}

/** The estimator of `focei`, `laplace` and `agq`. It gives the same for a trial whatever trials came before. */
export function createMaximumLikelihood(): (problem: Problem, start: Start, restartFrom?: Fit) => Estimation {
  let last: { readonly key: string; readonly estimates: Estimates } | undefined;
  // Dealing a file's subjects again leaves some likelihoods as they were: the placebo model's, or an even mixture's.
  const maximizeOnce: Maximizer = (problem, active, initial, solver) => {
    const solve = (): Estimates => solver({ problem, likelihood: marginalOf(problem), active }, initial);
    if (problem.sample.data.binding.simulated) {
      return solve();
    }
    const key = `${problem.seed} ${active} ${initial}\n${fingerprint(problem.analysis.joint, problem.sample.units)}`;
    if (last?.key !== key) {
      last = { key, estimates: solve() };
    }
    return last.estimates;
  };
  return (problem, start, restartFrom) => {
    const { plan } = problem.analysis;
    const active = activeRows(problem, start);
    let likelihood: MarginalLikelihood | undefined;
    const targetOver = (rows: readonly number[]): Target => {
      likelihood ??= marginalOf(problem);
      return { problem, likelihood, active: rows };
    };
    const initial = start.values.map((value, row) => {
      const term = restartFrom?.terms.find(({ name }) => name === plan.parameters[row].name);
      const { low, high } = plan.parameters[row];
      return term && active.includes(row) && term.estimate >= low && term.estimate <= high ? term.estimate : value;
    });
    const first = estimateFrom(problem, active, initial, targetOver, maximizeOnce);
    return plan.starts > 1 ? withMoreStarts(targetOver(first.estimates.estimated), initial, first) : first;
  };
}

function estimateFrom(
  problem: Problem,
  active: readonly number[],
  initial: Float64Array,
  targetOver: (rows: readonly number[]) => Target,
  maximizeOnce: Maximizer,
): Estimation {
  const { covariateSearch, averaging } = problem.analysis.plan;
  if (covariateSearch) {
    const { estimates, steps } = searchCovariates(targetOver(active), initial, covariateSearch);
    return { estimates, covariateSteps: steps };
  }
  if (!averaging || !active.includes(averaging.mix)) {
    return { estimates: maximizeOnce(problem, active, initial, averaging ? maximizeMixture : maximize) };
  }
  const { full, base } = average(targetOver(active), initial, averaging, maximizeOnce);
  return { estimates: full, base };
}

function withMoreStarts(target: Target, initial: Float64Array, first: Estimation): Estimation {
  const { plan } = target.problem.analysis;
  const found = first.estimates.values;
  const centre = initial.map((value, row) =>
    Number.isNaN(value) || !target.active.includes(row) ? found[row] : value,
  );
  const others = Array.from({ length: plan.starts - 1 }, (_, attempt) =>
    maximizeFrom(target, [disperse(target, centre, attempt, first.estimates)]),
  );
  const all = [first.estimates, ...others];
  const starts = all.map(({ status, cost, values }, at) => ({
    start: at + 1,
    converged: status !== 'failed',
    minus2LogLikelihood: 2 * cost,
    estimates: Object.fromEntries(target.active.map((row) => [plan.parameters[row].name, values[row]])),
  }));
  return { ...first, estimates: all.reduce((best, next) => better(best, next)), starts };
}
