import type { DataCut } from '../data-cut.ts';
import type { ComparisonPlan, JointComparison } from '../plan.ts';
import type { Decision } from '../replicate-result.ts';
import { likelihoodRatioTest, termTest } from '../tests/fits.ts';
import type { Test, Untestable } from '../tests/test.ts';
import { adjustP } from './adjust.ts';
import { expectedPower } from './expected-power.ts';
import { doseResponseTest, groupTests } from './group-tests.ts';
import { bareDecision, decisionOf, type HypothesisResult, testHypothesis } from './hypothesis-test.ts';
import { NO_SUBJECTS, overGroups } from './joint.ts';
import { tippingPoint } from './tipping-point.ts';

/** A comparison that reads the trial, and not other comparisons. */
export type TestPlan = Exclude<ComparisonPlan, JointComparison>;

/** A result for each group of the comparison's family, or a single one if it has no groups. */
export function resultsOf(comparison: TestPlan, cut: DataCut): HypothesisResult[] {
  return testsOf(comparison, cut).map((test) => testHypothesis(test, comparison.hypothesis));
}

export function testsOf(comparison: TestPlan, cut: DataCut): (Test | Untestable)[] {
  switch (comparison.kind) {
    case 'groups':
      return groupTests(comparison, cut);
    case 'contrasts':
      return [doseResponseTest(comparison, cut)];
    case 'term':
      return [termTest(cut.fits[comparison.analysis], comparison.term)];
    case 'likelihood':
      return [likelihoodRatioTest(comparison, cut.fits)];
  }
}

/** The rows of a comparison that is tested once. */
export function decideOnce(comparison: TestPlan, cut: DataCut, intervals: boolean): Decision[] {
  const { name, hypothesis } = comparison;
  const results = adjusted(comparison, resultsOf(comparison, cut));
  const decisions = results.map((result, member) => {
    const row = { name, group: groupOf(comparison, member, cut.whole.groups), intervals };
    return decisionOf(row, result, hypothesis, result.p < hypothesis.alpha);
  });
  if (comparison.kind === 'term' && cut.fits[comparison.analysis].expected) {
    return [{ ...decisions[0], side: 0, expectedPower: expectedPower(results[0], hypothesis) }];
  }
  if (comparison.kind === 'term' && comparison.tippingPoint) {
    return [{ ...decisions[0], tippingPoint: tippingPoint(comparison, cut.fits[comparison.analysis]) }];
  }
  return asRows(comparison, decisions);
}

/** Dunnett's results come adjusted. */
export function adjusted(comparison: TestPlan, results: readonly HypothesisResult[]): readonly HypothesisResult[] {
  if (comparison.kind !== 'groups' || !comparison.adjust || comparison.adjust === 'dunnett') {
    return results;
  }
  const raw = results.map(({ p }) => p);
  return adjustP(raw, comparison.adjust).map((p, member) => ({ ...results[member], p, unadjusted: raw[member] }));
}

export function groupOf(comparison: TestPlan, member: number, groups: readonly string[]): string | null {
  return comparison.kind === 'groups' ? groups[comparison.family[member]] : null;
}

/** The decisions of a comparison's family as its rows: made one, or with those of its empty groups among them. */
export function asRows(comparison: TestPlan, family: Decision[]): Decision[] {
  const { name, rows } = comparison;
  if (comparison.kind === 'groups' && comparison.overGroups) {
    return [overGroups(name, comparison.overGroups, family)];
  }
  if (family.length === rows.length) {
    return family;
  }
  return rows.map(
    (group) =>
      family.find((row) => row.group === group) ?? {
        ...bareDecision({ name, group }, 'undecided'),
        reason: NO_SUBJECTS,
      },
  );
}
