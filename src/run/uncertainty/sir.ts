import { createDeriver } from '../../estimate/derived.ts';
import type { Fit } from '../../estimate/fit.ts';
import type { Problem } from '../../estimate/nonlinear/problem.ts';
import { withDraws } from '../../estimate/uncertainty/draws.ts';
import { SampledSpace } from '../../estimate/uncertainty/sir.ts';
import { listed } from '../../keys/variants.ts';
import { ImportanceSampler } from '../../numerics/importance-sampler.ts';
import { streamAt } from '../../numerics/random.ts';
import type { Resampled } from './resampled.ts';

/** The proposal is fitted again after each round, of which there are at least the first and at most the second number. */
const ROUNDS = { fewest: 4, most: 60 } as const;
const FEWEST_POINTS_PER_TERM = 25;
/** The effective size that is aimed for, as a share of the draws. */
const EFFECTIVE_SHARE = 0.2;

/** Sampling importance resampling: draws from the likelihood, taken as a density that is flat on each term's scale. */
export async function sir({ plan, seed, fits, analysis, uncertainty: { draws }, drawer }: Resampled): Promise<Fit> {
  const fit = fits[analysis];
  const space = new SampledSpace(fit, fit.problem as Problem);
  const { likelihood, centre } = space;
  const roundSize = Math.max(Math.ceil(draws / ROUNDS.fewest), FEWEST_POINTS_PER_TERM * centre.length);
  const sampler = new ImportanceSampler(centre, space.covariance(), roundSize, streamAt(seed, 'sir'));
  const isEnough = (): boolean => sampler.effectiveSize >= EFFECTIVE_SHARE * draws;
  for (let round = 0; round < ROUNDS.fewest || (round < ROUNDS.most && !isEnough()); round++) {
    const [first, points] = [sampler.sampled, sampler.propose()];
    const logLikelihoods = await drawer.make('evaluateLikelihoods', [first, first + roundSize], (task) => ({
      ...task,
      likelihood,
      values: task.draws.map((draw) => space.valuesAt(points[draw - first])),
    }));
    sampler.accept(points, logLikelihoods);
  }

  const points = isEnough() ? sampler.resample(draws) : [];
  const { derived } = plan.analyses[analysis];
  const addDerived = createDeriver(derived);
  const fitted = fit.terms.slice(0, fit.terms.length - derived.length);
  const rowOfTerm = fitted.map(({ name }) => likelihood.plan.parameters.findIndex((one) => one.name === name));
  const rows = points.map((point) => {
    const values = space.valuesAt(point) as Float64Array;
    const terms = fitted.map((term, at) => ({ ...term, estimate: values[rowOfTerm[at]] ?? term.estimate }));
    return Float64Array.from(addDerived({ ...fit, terms }).terms, ({ estimate }) => estimate);
  });
  const unbounded = space.unbounded(points);
  const caution = !isEnough()
    ? 'the effective size never reached a fifth of the draws, so there are no standard errors or intervals; the data may not identify some term'
    : unbounded.length > 0
      ? `the likelihood hardly falls off along ${listed(unbounded, 'and')}, so the interval there is set by how far SIR looks, and not by the data; fix the term, or make its scale identity under 'scales'`
      : undefined;
  const { sampled: attempts, effectiveSize } = sampler;
  return withDraws(fit, rows, derived.length, { method: 'sir', attempts, effectiveSize, failures: new Map(), caution });
}
