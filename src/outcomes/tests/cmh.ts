import { normalQuantile } from '../../numerics/distributions.ts';
import { stratify } from '../samples.ts';
import { isProportion } from '../statistics/statistic.ts';
import { countOnes } from '../statistics/values.ts';
import { bySamples, type GroupTest } from './group-test.ts';
import { type Test, tResult, type Untestable, untestable } from './test.ts';

/** The group's responders and others, and then the reference's. */
export type StratumTable = readonly [number, number, number, number];

export const cmh: GroupTest = {
  label: 'the Cochran-Mantel-Haenszel test',
  poolsUnderNull: true,
  takesStrata: true,
  suits: isProportion,
  measure: () => 'odds ratio',
  compare: bySamples((group, reference, { comparison, endpoint, cut: { whole } }) => {
    const cellOf = new Uint8Array(whole.subjectCount);
    const subjects = new Int32Array(group.subjects.length + reference.subjects.length);
    let filled = 0;
    for (const [row, sample] of [group, reference].entries()) {
      // Counting refuses an outcome that is not 0 or 1.
      countOnes(sample.values, endpoint);
      for (let place = 0; place < sample.subjects.length; place++) {
        cellOf[sample.subjects[place]] = 2 * row + 1 - sample.values[place];
        subjects[filled++] = sample.subjects[place];
      }
    }
    return cmhTest(
      stratify(whole, comparison.strata, subjects).map((stratum) => {
        const table: [...StratumTable] = [0, 0, 0, 0];
        for (const subject of stratum) {
          table[cellOf[subject]]++;
        }
        return table;
      }),
    );
  }),
};

/** R's `mantelhaen.test(correct = FALSE)`, whose interval has the variance of Robins, Breslow and Greenland. */
export function cmhTest(tables: readonly StratumTable[]): Test | Untestable {
  let subjects = 0;
  let variance = 0;
  // The odds ratio is the quotient of these sums, and their difference is the responders observed less those expected.
  const concordant = { sum: 0, byShare: 0 };
  const discordant = { sum: 0, byShare: 0 };
  for (const [a, b, c, d] of tables) {
    const n = a + b + c + d;
    subjects += n;
    if (n < 2) {
      continue;
    }
    variance += ((a + b) * (c + d) * (a + c) * (b + d)) / (n * n * (n - 1));
    concordant.sum += (a * d) / n;
    concordant.byShare += (a * d * (a + d)) / (n * n);
    discordant.sum += (b * c) / n;
    discordant.byShare += (b * c * (a + d)) / (n * n);
  }
  if (variance === 0) {
    return untestable('no stratum has both groups and both outcomes');
  }
  const [r, s] = [concordant.sum, discordant.sum];
  const [pr, ps] = [concordant.byShare, discordant.byShare];
  const standardError = Math.sqrt((pr / (r * r) + (ps + r - pr) / (r * s) + (s - ps) / (s * s)) / 2);
  return {
    estimate: r / s,
    standardError,
    onLogs: true,
    df: Number.NaN,
    information: subjects,
    against: (_margin, alternative) => tResult((r - s) / Math.sqrt(variance), Infinity, alternative),
    limit: (share) => (r / s) * Math.exp(normalQuantile(share) * standardError),
  };
}
