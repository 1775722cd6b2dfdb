import { isProportion } from '../statistics/statistic.ts';
import { binomialLogWeights, exactResult, oddsLimit } from './exact.ts';
import type { GroupTest } from './group-test.ts';
import { type Responders, responders } from './proportions.ts';
import type { Test } from './test.ts';

export const binomial: GroupTest = {
  label: 'the exact binomial test',
  takesMargin: true,
  suits: isProportion,
  measure: () => 'difference',
  plan(written: { readonly margin?: number; readonly equivalence?: readonly number[] }, site) {
    if ('reference' in written) {
      site
        .at('reference')
        .failAtKey(
          "the binomial test holds each group against 'margin'; against a 'reference', use fisher, score or cmh",
        );
    }
    const key = written.equivalence ? 'equivalence' : 'margin';
    for (const share of [written[key]].flat()) {
      if (share === undefined) {
        site.fail("the binomial test needs 'margin': the proportion that each group is held against");
      } else if (!(share > 0 && share < 1)) {
        site.at(key).fail(`a proportion to test against is between 0 and 1, and cannot be ${share}`);
      }
    }
  },
  alone: (group, { endpoint }) => binomialTest(responders(group, endpoint)),
};

/** R's `binom.test`, with the limits of Clopper and Pearson. */
export function binomialTest({ count, n }: Responders): Test {
  const estimate = count / n;
  return {
    estimate,
    standardError: Math.sqrt((estimate * (1 - estimate)) / n),
    df: Number.NaN,
    information: n,
    against: (margin, alternative) =>
      exactResult(binomialLogWeights(n, margin / (1 - margin)), count, alternative, estimate - margin),
    limit: (share) => 1 / (1 + 1 / oddsLimit(binomialLogWeights(n), count, share)),
  };
}
