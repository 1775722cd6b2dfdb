import { binomial } from './binomial.ts';
import { cmh } from './cmh.ts';
import { direct } from './direct.ts';
import type { GroupTest } from './group-test.ts';
import { logrank } from './logrank.ts';
import { maxcombo } from './maxcombo.ts';
import { pairedT, welch } from './means.ts';
import { milestone } from './milestone.ts';
import { posterior } from './posterior/posterior.ts';
import { fisher, mcnemar, score } from './proportions.ts';
import { signedRank, wilcoxon } from './ranks.ts';
import { student } from './student.ts';

/** The values of a comparison's `test` that compare groups on an endpoint. */
export const GROUP_TESTS = {
  direct,
  welch,
  t: student,
  wilcoxon,
  fisher,
  score,
  cmh,
  binomial,
  logrank,
  maxcombo,
  milestone,
  'paired-t': pairedT,
  'signed-rank': signedRank,
  mcnemar,
  posterior,
} satisfies Record<string, GroupTest>;

export type GroupTestName = keyof typeof GROUP_TESTS;
