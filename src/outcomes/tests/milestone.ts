import { bySamples, type GroupTest } from './group-test.ts';
import { untestable, waldTest } from './test.ts';

/** The z test of a difference in a statistic that has a variance: survival, or its restricted mean, at a time. */
export const milestone: GroupTest = {
  label: 'a z test',
  takesMargin: true,
  suits: ({ withVariance }) => withVariance !== undefined,
  measure: () => 'difference',
  compare: bySamples((group, reference, { endpoint, statistic: { withVariance, isShare } }) => {
    const [own, other] = [group, reference].map((sample) => withVariance?.(sample, endpoint));
    if (!own || !other || Number.isNaN(own.value - other.value)) {
      return untestable('no subject of a group was followed until the milestone');
    }
    const estimate = own.value - other.value;
    const variance = own.variance + other.variance;
    if (variance === 0) {
      const cause = isShare ? 'survival is 0 or 1 in both groups' : 'the restricted mean is certain in both groups';
      return untestable(`${cause}, so it has no variance`, estimate);
    }
    const test = waldTest({ estimate, standardError: Math.sqrt(variance), df: Infinity, information: 1 / variance });
    return isShare ? { ...test, limit: (share) => Math.max(-1, Math.min(1, test.limit(share))) } : test;
  }),
};
