import { type Rounded, roundingOf, roundingSquares } from '../../numerics/rounding.ts';
import { mean, sumOfSquares } from '../../numerics/summaries.ts';
import { type Test, type Untestable, untestable, type Wald, waldTest } from './test.ts';

export interface Moments {
  readonly n: number;
  readonly mean: number;
  /** About the mean, and 0 if the values differ by rounding alone. */
  readonly squares: number;
}

export interface PooledVariance {
  readonly variance: number;
  readonly df: number;
}

export function momentsOf(sample: Rounded): Moments {
  const { values, rounding } = sample;
  const centre = mean(values);
  const squares = sumOfSquares(values, centre);
  const ofRounding = rounding ? roundingSquares(sample) : values.length * roundingOf(centre) ** 2;
  return { n: values.length, mean: centre, squares: squares <= ofRounding ? 0 : squares };
}

/** Of groups that all have subjects. */
export function pooledVariance(groups: readonly Moments[]): PooledVariance {
  const df = groups.reduce((sum, { n }) => sum + n - 1, 0);
  return { variance: groups.reduce((sum, { squares }) => sum + squares, 0) / df, df };
}

export function welchTest(group: Moments, reference: Moments): Test | Untestable {
  const own = group.squares / (group.n - 1) / group.n;
  const other = reference.squares / (reference.n - 1) / reference.n;
  const share = own / (own + other);
  const enough = group.n > 1 && reference.n > 1;
  const df = enough ? 1 / ((share * share) / (group.n - 1) + ((1 - share) * (1 - share)) / (reference.n - 1)) : 0;
  return differenceTest(group, reference, Math.sqrt(own + other), df);
}

export function studentTest(
  group: Moments,
  reference: Moments,
  { variance, df }: PooledVariance = pooledVariance([group, reference]),
): Test | Untestable {
  return differenceTest(group, reference, Math.sqrt(variance * (1 / group.n + 1 / reference.n)), df);
}

/** Of one group's values, or of differences within pairs. */
export function oneSampleTest({ n, mean: estimate, squares }: Moments): Test | Untestable {
  return meansTest({ estimate, standardError: Math.sqrt(squares / (n - 1) / n), df: n - 1, information: n }, estimate);
}

function differenceTest(group: Moments, reference: Moments, standardError: number, df: number): Test | Untestable {
  const wald = { estimate: group.mean - reference.mean, standardError, df, information: group.n + reference.n };
  return meansTest(wald, Math.max(Math.abs(group.mean), Math.abs(reference.mean)));
}

/** `size` is that of the means: as in R, an error within their rounding is none. */
export function meansTest(wald: Wald, size: number): Test | Untestable {
  const { estimate, standardError, df } = wald;
  if (!Number.isFinite(estimate)) {
    return untestable('a value is infinite, or has no logarithm');
  }
  if (df === 0) {
    return untestable('too few subjects to estimate the variance', estimate);
  }
  if (!(standardError > 10 * Number.EPSILON * Math.abs(size))) {
    return untestable('the values do not vary', estimate);
  }
  return waldTest(wald);
}
