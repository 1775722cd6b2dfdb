import { type Rounded, roundingOf, roundingSquares } from '../../numerics/rounding.ts';
import { mean, sumOfSquares } from '../../numerics/summaries.ts';
import { logsOf, type Sample } from '../samples.ts';
import { isLocation, type Statistic } from '../statistics/statistic.ts';
import { byPairs, bySamples, type GroupTest } from './group-test.ts';
import { exponentiated, type Test, type Untestable, untestable, type Wald, waldTest } from './test.ts';

/** What the t tests have in common. Whichever middle the endpoint is, they estimate means. */
export const OF_MEANS: Pick<GroupTest, 'takesMargin' | 'suits' | 'measure'> = {
  takesMargin: true,
  suits: isLocation,
  measure: ({ onLogs, location }) => (onLogs ? 'ratio' : location === 'mean' ? 'difference' : 'difference of means'),
};

export const welch: GroupTest = {
  ...OF_MEANS,
  label: "Welch's t test",
  compare: bySamples((group, reference, { statistic }) =>
    onOwnScale(welchTest(testedMoments(group, statistic), testedMoments(reference, statistic)), statistic),
  ),
};

export const pairedT: GroupTest = {
  ...OF_MEANS,
  label: 'the paired t test',
  paired: true,
  compare: byPairs((differences, { statistic }) => onOwnScale(oneSampleTest(momentsOf(differences)), statistic)),
};

export interface Moments {
  readonly n: number;
  readonly mean: number;
  /** The sum of squares about the mean, and 0 if the values differ by rounding alone. */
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

/** The moments of a sample's values, or for a geometric mean of their logarithms. */
export function testedMoments(sample: Sample, { onLogs }: Statistic): Moments {
  return momentsOf(onLogs ? logsOf(sample) : sample);
}

/** Takes a test that was made on `testedMoments` back to the statistic's own scale. */
export function onOwnScale(test: Test | Untestable, { onLogs }: Statistic): Test | Untestable {
  return onLogs ? exponentiated(test) : test;
}

/** The variance within groups, each of which must have a subject. */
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

/** The t test of one group's values, or of differences within pairs. */
export function oneSampleTest({ n, mean: estimate, squares }: Moments): Test | Untestable {
  return meansTest({ estimate, standardError: Math.sqrt(squares / (n - 1) / n), df: n - 1, information: n }, estimate);
}

function differenceTest(group: Moments, reference: Moments, standardError: number, df: number): Test | Untestable {
  const wald = { estimate: group.mean - reference.mean, standardError, df, information: group.n + reference.n };
  return meansTest(wald, Math.max(Math.abs(group.mean), Math.abs(reference.mean)));
}

/** A t test, if the data allow one. As in R, a standard error within the rounding of means of this `size` counts as 0. */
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
