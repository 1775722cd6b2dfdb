import { normalQuantile } from '../../numerics/distributions.ts';
import type { Milestone } from '../kaplan-meier.ts';
import { type Test, type Untestable, untestable, waldTest } from './test.ts';

/** The z test of a difference in Kaplan-Meier survival at one time, with Greenwood's variance. */
export function milestoneTest(group: Milestone, reference: Milestone): Test | Untestable {
  const estimate = group.survival - reference.survival;
  if (Number.isNaN(estimate)) {
    return untestable('no subject of a group was followed until the milestone');
  }
  const variance = group.variance + reference.variance;
  if (variance === 0) {
    return untestable('survival is 0 or 1 in both groups, so it has no variance', estimate);
  }
  const standardError = Math.sqrt(variance);
  return {
    ...waldTest({ estimate, standardError, df: Infinity, information: 1 / variance }),
    limit: (share) => Math.max(-1, Math.min(1, estimate + normalQuantile(share) * standardError)),
  };
}
