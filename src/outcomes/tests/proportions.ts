import { normalQuantile } from '../../numerics/distributions.ts';
import { findRoot } from '../../numerics/root.ts';
import type { Sample } from '../samples.ts';
import type { Endpoint } from '../statistics/statistic.ts';
import { isProportion } from '../statistics/statistic.ts';
import { countOnes } from '../statistics/values.ts';
import { binomialLogWeights, exactResult, oddsLimit } from './exact.ts';
import { byPairs, bySamples, type GroupTest } from './group-test.ts';
import { type Test, tResult, type Untestable, untestable } from './test.ts';

export const fisher: GroupTest = {
  label: "Fisher's exact test",
  suits: isProportion,
  measure: () => 'odds ratio',
  plan(written, site) {
    if ('margin' in written || 'equivalence' in written) {
      site.fail("Fisher's test has no margin: use 'test: score'");
    }
  },
  compare: bySamples((group, reference, { endpoint }) =>
    fisherTest(responders(group, endpoint), responders(reference, endpoint)),
  ),
};

export const score: GroupTest = {
  label: 'the score test',
  poolsUnderNull: true,
  takesMargin: true,
  suits: isProportion,
  measure: () => 'difference',
  compare: bySamples((group, reference, { comparison, endpoint }) => {
    const { equivalence, margin } = comparison.hypothesis;
    return scoreTest(responders(group, endpoint), responders(reference, endpoint), equivalence ?? [margin]);
  }),
};

export const mcnemar: GroupTest = {
  label: "McNemar's test",
  paired: true,
  suits: isProportion,
  measure: () => 'difference',
  compare: byPairs(({ values }) => mcnemarTest(values)),
};

export interface Responders {
  readonly count: number;
  readonly n: number;
}

export function responders({ values }: Sample, endpoint: Endpoint): Responders {
  return { count: countOnes(values, endpoint), n: values.length };
}

/** Fisher's exact test, with the conditional interval for the odds ratio. */
export function fisherTest(group: Responders, reference: Responders): Test {
  const total = group.count + reference.count;
  const least = Math.max(0, total - reference.n);
  const logWeights = [0];
  for (let count = least; count < Math.min(group.n, total); count++) {
    const ratio = ((group.n - count) * (total - count)) / ((count + 1) * (reference.n - total + count + 1));
    logWeights.push(logWeights[count - least] + Math.log(ratio));
  }
  const seen = group.count - least;
  const direction = group.count / group.n - reference.count / reference.n;
  const [a, b, c, d] = [group.count, group.n - group.count, reference.count, reference.n - reference.count];
  return {
    estimate: (a * d) / (b * c),
    // Woolf's standard error, which an empty cell of the table makes infinite.
    standardError: Math.sqrt(1 / a + 1 / b + 1 / c + 1 / d),
    onLogs: true,
    df: Number.NaN,
    information: group.n + reference.n,
    against: (_margin, alternative) => exactResult(logWeights, seen, alternative, direction),
    limit: (share) => oddsLimit(logWeights, seen, share),
  };
}

/** McNemar's test in its exact form: a binomial test of the pairs that differ. */
export function mcnemarTest(differences: Float64Array): Test {
  const gained = differences.filter((difference) => difference > 0).length;
  const lost = differences.filter((difference) => difference < 0).length;
  const logWeights = binomialLogWeights(gained + lost);
  return {
    estimate: (gained - lost) / differences.length,
    standardError: Math.sqrt(gained + lost - (gained - lost) ** 2 / differences.length) / differences.length,
    df: Number.NaN,
    information: differences.length,
    against: (_margin, alternative) => exactResult(logWeights, gained, alternative, gained - lost),
  };
}

/**
 * The score test of a difference of proportions (Farrington and Manning). With a margin its interval inverts it, and
 * without one it is Wald's, as R's `prop.test` prints it.
 */
export function scoreTest(group: Responders, reference: Responders, margins: readonly number[]): Test | Untestable {
  const [own, other] = [group.count / group.n, reference.count / reference.n];
  const estimate = own - other;
  const total = group.count + reference.count;
  if (margins.includes(0) && (total === 0 || total === group.n + reference.n)) {
    return untestable('every subject has the same outcome', estimate);
  }
  const z = (difference: number): number =>
    difference === estimate ? 0 : (estimate - difference) / Math.sqrt(nullVariance(group, reference, difference));
  const standardError = Math.sqrt((own * (1 - own)) / group.n + (other * (1 - other)) / reference.n);
  return {
    estimate,
    standardError,
    df: Number.NaN,
    information: group.n + reference.n,
    against: (difference, alternative) => tResult(z(difference), Infinity, alternative),
    limit: (share) => {
      if (share === 0 || share === 1) {
        return 2 * share - 1;
      }
      if (margins.every((margin) => margin === 0)) {
        return Math.max(-1, Math.min(1, estimate + normalQuantile(share) * standardError));
      }
      return findRoot((difference) => z(difference) + normalQuantile(share), -1, 1);
    },
  };
}

/**
 * The difference's variance at the likeliest proportions that differ by `delta`, which are the root of a cubic. The
 * letters are those of Farrington and Manning (1990).
 */
function nullVariance(group: Responders, reference: Responders, delta: number): number {
  const [p1, p2, theta] = [group.count / group.n, reference.count / reference.n, reference.n / group.n];
  const a = 1 + theta;
  const b = -(1 + theta + p1 + theta * p2 + delta * (theta + 2));
  const c = delta * delta + delta * (2 * p1 + theta + 1) + p1 + theta * p2;
  const d = -p1 * delta * (1 + delta);
  const third = b / (3 * a);
  const v = third * third * third - (b * c) / (6 * a * a) + d / (2 * a);
  const u = (v < 0 ? -1 : 1) * Math.sqrt(Math.max(0, third * third - c / (3 * a)));
  const w = (Math.PI + Math.acos(u === 0 ? 0 : Math.max(-1, Math.min(1, v / (u * u * u))))) / 3;
  const first = 2 * u * Math.cos(w) - third;
  const second = first - delta;
  return Math.max(0, (first * (1 - first)) / group.n + (second * (1 - second)) / reference.n);
}
