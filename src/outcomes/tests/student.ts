import { BoundedCache, remembered } from '../../numerics/cache.ts';
import { tCdf } from '../../numerics/distributions.ts';
import { type MaximumTail, maximumTQuantile, maximumTTail, sharedFactorTail } from '../../numerics/maximum-t.ts';
import type { Sample } from '../samples.ts';
import type { Statistic } from '../statistics/statistic.ts';
import { bySamples, type GroupTest, testFamily } from './group-test.ts';
import type { Alternative } from './hypothesis.ts';
import { OF_MEANS, onOwnScale, pooledVariance, studentTest, testedMoments } from './means.ts';
import type { Test, TestResult, Untestable } from './test.ts';

const knownTails = new BoundedCache<MaximumTail>(256);

const compareEach = bySamples((group, reference, { statistic }) =>
  onOwnScale(studentTest(testedMoments(group, statistic), testedMoments(reference, statistic)), statistic),
);

export const student: GroupTest = {
  ...OF_MEANS,
  label: "Student's t test",
  takesDunnett: true,
  compare(input, reference) {
    const { comparison, endpoint, statistic, cut } = input;
    const samples = cut.samplesOf(endpoint.outcome);
    if (comparison.adjust !== 'dunnett' || samples[reference].values.length === 0) {
      return compareEach(input, reference);
    }
    const family = comparison.family.map((group) => samples[group]);
    return testFamily(input, dunnettTest(family, samples[reference], statistic));
  },
};

/** The tail of the largest z among groups of these sizes, each compared with one reference. */
export function dunnettTail(sizes: readonly number[], referenceSize: number, sides: 1 | 2): MaximumTail {
  return knownTails.get(`${sides} ${referenceSize} ${sizes}`, () => {
    const loadings = sizes.map((size) => Math.sqrt(size / (size + referenceSize)));
    return sharedFactorTail(loadings, sides);
  });
}

/** Student's test with the variance pooled over the family, against the largest of the family's statistics. */
function dunnettTest(
  family: readonly Sample[],
  reference: Sample,
  statistic: Statistic,
): (group: Sample) => Test | Untestable {
  const control = testedMoments(reference, statistic);
  const moments = family.map((group) => testedMoments(group, statistic));
  const groups = moments.filter(({ n }) => n > 0);
  const pooled = pooledVariance([control, ...groups]);
  const sizes = groups.map(({ n }) => n);
  const tails: MaximumTail[] = [];
  const tailOf = (sides: 1 | 2): MaximumTail => (tails[sides] ??= dunnettTail(sizes, control.n, sides));
  // The groups of a family are mostly held against one bound, whose quantile takes several quadratures.
  const ownLevels = new Map<string, number>();
  const ownLevel = (level: number, alternative: Alternative): number => {
    const sides = alternative === 'two-sided' ? 2 : 1;
    return remembered(ownLevels, `${sides} ${level}`, () => {
      const quantile = maximumTQuantile(level, pooled.df, sides * groups.length, tailOf(sides));
      return sides * tCdf(-quantile, pooled.df);
    });
  };
  return (group) => {
    const test = onOwnScale(studentTest(moments[family.indexOf(group)], control, pooled), statistic);
    if ('reason' in test) {
      return test;
    }
    const { against } = test;
    return Object.assign(test, {
      ownLevel,
      ownAgainst: against,
      against(margin: number, alternative: Alternative): TestResult {
        const { statistic: t, p, direction } = against(margin, alternative);
        const outward = alternative === 'two-sided' ? Math.abs(t) : alternative === 'less' ? -t : t;
        const tail = tailOf(alternative === 'two-sided' ? 2 : 1);
        return { statistic: t, p: maximumTTail(outward, pooled.df, tail), unadjusted: p, direction };
      },
    });
  };
}
