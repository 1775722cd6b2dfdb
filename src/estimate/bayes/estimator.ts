import { covariance, Matrix } from 'ml-matrix';
import { branch, streamAt } from '../../numerics/random.ts';
import { quantile } from '../../numerics/summaries.ts';
import type { Diagnostics } from '../diagnostics.ts';
import type { Estimation } from '../estimators/estimator.ts';
import { FAILURES } from '../failures.ts';
import type { FitContext, Term } from '../fit.ts';
import { failure } from '../nonlinear/estimates.ts';
import type { Target } from '../nonlinear/problem.ts';
import { findStarts } from '../nonlinear/search/automatic-start.ts';
import { posteriorTerm } from '../posterior-term.ts';
import { approximate } from './approximation.ts';
import { partApproximations } from './mixture-jumps.ts';
import type { BayesPlan } from './plan.ts';
import { Population } from './population.ts';
import { type Posterior, Sampler } from './sample.ts';

/** What a fit must meet to have converged. */
const MOST_RHAT = 1.05;
const FEWEST_EFFECTIVE_DRAWS = 100;
const MOST_DIVERGENT = 0.01;

/** The acceptance rate that the step size is tuned to: at first, and then with shorter steps if the chains did not converge. */
const ACCEPTANCES = [0.8, 0.97];
const DENSITY_POINTS = 60;

function diagnoseChains(terms: readonly Term[], { divergent, draws }: Posterior): string | undefined {
  const checks = terms.flatMap(({ posterior }) => posterior ?? []);
  if (divergent >= MOST_DIVERGENT * draws[0].length) {
    return 'one transition in a hundred or more diverged';
  }
  if (!checks.every(({ rhat }) => rhat < MOST_RHAT)) {
    return 'the chains disagree (R-hat); try more warmup and draws';
  }
  const enough = checks.every(({ bulkEss, tailEss }) => Math.min(bulkEss, tailEss) >= FEWEST_EFFECTIVE_DRAWS);
  return enough ? undefined : 'there are too few effective draws; try more draws';
}

function covarianceOf(draws: readonly Float64Array[]): Float64Array {
  return Float64Array.from(covariance(new Matrix([...draws]).transpose()).to1DArray());
}

/** Each prior's density over the range of its posterior, and half as far again on either side. */
function priorDensities(
  { prior, coordinates }: Population,
  terms: readonly Term[],
  { draws }: Posterior,
): Diagnostics['priorDensities'] {
  return terms.flatMap(({ name }, at) => {
    const [least, most] = [0.001, 0.999].map((p) => quantile(draws[at], p));
    const from = Math.max(coordinates[at].low, least - (most - least) / 2);
    const to = Math.min(coordinates[at].high, most + (most - least) / 2);
    return Array.from({ length: DENSITY_POINTS }, (_, step) => {
      const value = from + ((step + 0.5) * (to - from)) / DENSITY_POINTS;
      return { term: name, value, density: Math.exp(prior.margins[at].logDensity(value)) };
    });
  });
}

/** `method: bayes`. Estimates are posterior means, and the likelihood is the marginal one there. */
export function estimateByBayes(
  plan: BayesPlan,
  { problem, likelihood, active: rows }: Target,
  initial: Float64Array,
  { seed, replicate }: FitContext,
): Estimation {
  const { parameters } = problem.analysis.plan;
  const starts = initial.some(Number.isNaN) ? findStarts(problem, initial) : [initial];
  const population = new Population(plan, parameters, rows, starts[0]);
  const approximation = approximate(population, likelihood, starts);
  if (!approximation) {
    return { estimates: failure(FAILURES.notFinite, starts[0], Number.NaN, rows) };
  }

  const mixtures = partApproximations(plan, parameters, { population, approximation }, likelihood);
  const sampler = new Sampler(problem, population, approximation, mixtures);
  const stream = branch(streamAt(seed, 'posterior'), replicate);
  const attempt = (number: number): { posterior: Posterior; terms: Term[]; reason: string | undefined } => {
    const posterior = sampler.run(plan, ACCEPTANCES[number], branch(stream, number));
    const terms = rows.map((row, at) => ({
      ...posteriorTerm(parameters[row].name, posterior.draws[at], plan.chains),
      scale: parameters[row].scale,
    }));
    const reason = diagnoseChains(terms, posterior);
    return reason && number + 1 < ACCEPTANCES.length ? attempt(number + 1) : { posterior, terms, reason };
  };
  const { posterior, terms, reason } = attempt(0);

  const values = starts[0].slice();
  for (const [at, row] of rows.entries()) {
    values[row] = terms[at].estimate;
  }
  return {
    estimates: {
      status: reason ? 'failed' : 'converged',
      reason,
      values,
      nll: likelihood.evaluateAtBestModes(values, values.slice()),
      estimated: rows,
      marks: new Map(),
      covariance: { rows, matrix: covarianceOf(posterior.draws) },
    },
    amend: (fit) => ({
      ...fit,
      terms: fit.terms.map((term) => terms.find(({ name }) => name === term.name) ?? term),
      predictiveP: posterior.predictiveP,
      divergences: posterior.divergent,
      diagnose: () => ({ ...fit.diagnose?.(), priorDensities: priorDensities(population, terms, posterior) }),
    }),
  };
}
