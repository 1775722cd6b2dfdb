import type { DataCut } from '../data-cut.ts';
import type { ComparisonPlan, JointComparison } from '../plan.ts';
import type { Decision } from '../replicate-result.ts';
import { likelihoodRatioTest, termTest } from '../tests/fits.ts';
import type { Test, Untestable } from '../tests/test.ts';
import { adjustP } from './adjust.ts';
import { doseResponseTest, groupTests } from './group-tests.ts';
import { bareDecision, decisionOf, type HypothesisResult, testHypothesis } from './hypothesis-test.ts';
import { NO_SUBJECTS, overGroups } from './joint.ts';

/** A comparison that reads the trial, and not other comparisons. */
export type TestPlan = Exclude<ComparisonPlan, JointComparison>;

/** One for each group of the comparison's family, or a single one. */
export function resultsOf(comparison: TestPlan, examination: DataCut): HypothesisResult[] {
  return testsOf(comparison, examination).map((test) => testHypothesis(test, comparison.hypothesis));
}

function testsOf(comparison: TestPlan, examination: DataCut): (Test | Untestable)[] {
  switch (comparison.kind) {
    case 'groups':
      return groupTests(comparison, examination);
    case 'contrasts':
      return [doseResponseTest(comparison, examination)];
    case 'term':
      return [termTest(examination.fits[comparison.analysis], comparison.term)];
    case 'likelihood':
      return [likelihoodRatioTest(comparison, examination.fits)];
  }
}

/** The rows of a comparison that is tested once. */
export function decideOnce(comparison: TestPlan, examination: DataCut, intervals: boolean): Decision[] {
  const { name, hypothesis } = comparison;
  const readings = adjusted(comparison, resultsOf(comparison, examination));
  const verdicts = readings.map((reading, member) => {
    const row = { name, group: groupOf(comparison, member, examination.whole.groups), intervals };
    return decisionOf(row, reading, hypothesis, reading.p < hypothesis.alpha);
  });
  return asRows(comparison, verdicts);
}

/** Dunnett's readings come adjusted. */
export function adjusted(comparison: TestPlan, readings: readonly HypothesisResult[]): readonly HypothesisResult[] {
  if (comparison.kind !== 'groups' || !comparison.adjust || comparison.adjust === 'dunnett') {
    return readings;
  }
  const raw = readings.map(({ p }) => p);
  return adjustP(raw, comparison.adjust).map((p, member) => ({ ...readings[member], p, unadjusted: raw[member] }));
}

export function groupOf(comparison: TestPlan, member: number, groups: readonly string[]): string | null {
  return comparison.kind === 'groups' ? groups[comparison.family[member]] : null;
}

/** The verdicts of a comparison's family as its rows: made one, or with those of its empty groups among them. */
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
      family.find((verdict) => verdict.group === group) ?? {
        ...bareDecision({ name, group }, 'undecided'),
        reason: NO_SUBJECTS,
      },
  );
}
