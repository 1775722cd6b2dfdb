import { BoundedCache } from '../../numerics/cache.ts';
import { correlatedTail } from '../../numerics/correlated-maximum.ts';
import { type MaximumTail, maximumTTail } from '../../numerics/maximum-t.ts';
import type { Alternative } from './hypothesis.ts';
import { type Moments, meansTest, pooledVariance } from './means.ts';
import { type Test, UNKNOWN, type Untestable, untestable } from './test.ts';

const knownTails = new BoundedCache<MaximumTail>(256);

/**
 * The test step of MCP-Mod: the largest t among the contrasts that are optimal for the candidate shapes, against the
 * multivariate t. Each shape has a value for each group.
 */
export function contrastsTest(groups: readonly Moments[], shapes: readonly (readonly number[])[]): Test | Untestable {
  const { variance, df } = pooledVariance(groups);
  const sizes = groups.map(({ n }) => n);
  const means = groups.map(({ mean }) => mean);
  const standardised = shapes.map((shape) => standardise(shape, sizes));
  const contrasts = standardised.map((shape) => weightedProduct(shape, means, sizes));
  const standardError = Math.sqrt(variance);
  const single = meansTest({ estimate: contrasts[0], standardError, df, information: Number.NaN }, means[0]);
  if ('reason' in single) {
    return untestable(single.reason);
  }

  const tailFor = (alternative: Alternative): MaximumTail => {
    const all = alternative === 'two-sided' ? standardised.flatMap((s) => [s, s.map((x) => -x)]) : standardised;
    return knownTails.get(`${sizes} ${all.length} ${shapes}`, () =>
      correlatedTail(all.map((row) => all.map((column) => weightedProduct(row, column, sizes)))),
    );
  };
  return {
    ...UNKNOWN,
    df,
    against: (_margin, alternative) => {
      const [lowest, highest] = [Math.min(...contrasts), Math.max(...contrasts)];
      const falls = alternative === 'two-sided' ? -lowest > highest : alternative === 'less';
      const statistic = (falls ? lowest : highest) / standardError;
      const p = maximumTTail(falls ? -statistic : statistic, df, tailFor(alternative));
      return { statistic, p, direction: statistic };
    },
  };
}

function weightedProduct(a: readonly number[], b: readonly number[], sizes: readonly number[]): number {
  return sizes.reduce((sum, size, group) => sum + size * a[group] * b[group], 0);
}

/**
 * A shape, centred and scaled over the subjects. Multiplied by the groups' sizes it is the optimal contrast, whose
 * variance is that of one subject's value.
 */
function standardise(shape: readonly number[], sizes: readonly number[]): number[] {
  const ones = sizes.map(() => 1);
  const centre = weightedProduct(shape, ones, sizes) / weightedProduct(ones, ones, sizes);
  const centred = shape.map((value) => value - centre);
  const length = Math.sqrt(weightedProduct(centred, centred, sizes));
  return centred.map((value) => value / length);
}
