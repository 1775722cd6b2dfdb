import type { Decision } from '../replicate-result.ts';
import type { Hypothesis } from '../tests/hypothesis.ts';
import type { Test, TestResult, Untestable } from '../tests/test.ts';

/** A test held against a hypothesis, before any correction for looks. */
export interface HypothesisResult {
  readonly test: Test | Untestable;
  readonly statistic: number;
  /** The p-value, or NaN if there is no test. */
  readonly p: number;
  /** Where `p` is adjusted for other groups, the group's own p-value. */
  readonly unadjusted?: number;
  readonly side: -1 | 0 | 1;
}

const SIDES = { less: -1, greater: 1 } as const;

export function testHypothesis(test: Test | Untestable, hypothesis: Hypothesis): HypothesisResult {
  if ('reason' in test) {
    return { test, statistic: Number.NaN, p: Number.NaN, side: 0 };
  }
  const { alternative, margin, equivalence, precision } = hypothesis;
  if (precision) {
    return testPrecision(test, hypothesis, precision);
  }
  if (equivalence) {
    const sides: TestResult[] = [test.against(equivalence[0], 'greater'), test.against(equivalence[1], 'less')];
    const { statistic, p } = sides[0].p > sides[1].p ? sides[0] : sides[1];
    return { test, statistic, p, side: 0 };
  }
  const { statistic, p, unadjusted, direction } = test.against(margin, alternative);
  const side = alternative === 'two-sided' ? (direction > 0 ? 1 : direction < 0 ? -1 : 0) : SIDES[alternative];
  return { test, statistic, p, unadjusted, side };
}

function testPrecision(test: Test, hypothesis: Hypothesis, [low, high]: readonly [number, number]): HypothesisResult {
  const within = interval(test, hypothesis).every((end) => end / test.estimate >= low && end / test.estimate <= high);
  return { test: { ...test, lacksP: true }, statistic: Number.NaN, p: within ? 0 : 1, side: 0 };
}

/** The interval that agrees with the test. For equivalence it leaves alpha on each side. */
function interval(test: Test | Untestable, { alternative, alpha, equivalence }: Hypothesis): [number, number] {
  if ('reason' in test || !test.limit) {
    return [Number.NaN, Number.NaN];
  }
  const tail = alternative === 'two-sided' && !equivalence ? alpha / 2 : alpha;
  return [test.limit(alternative === 'less' ? 0 : tail), test.limit(alternative === 'greater' ? 1 : 1 - tail)];
}

/** The row of a comparison that a decision is for, and whether it is to have an interval. */
export interface ComparisonRow {
  readonly name: string;
  readonly group: string | null;
  readonly intervals: boolean;
}

/** Whether a significant result is a success, and not a sign of harm. */
export function isBenefit({ side }: HypothesisResult, { benefit }: Hypothesis): boolean {
  return benefit === 0 || side === benefit;
}

export function decisionOf(
  row: ComparisonRow,
  result: HypothesisResult,
  hypothesis: Hypothesis,
  significant: boolean,
): Decision {
  const { test, statistic, p, side } = result;
  if ('reason' in test) {
    return { ...bareDecision(row, 'undecided'), reason: test.reason, estimate: test.estimate };
  }
  const [lower, upper] = row.intervals ? interval(test, hypothesis) : [Number.NaN, Number.NaN];
  return {
    name: row.name,
    group: row.group,
    decision: significant && isBenefit(result, hypothesis) ? 'success' : 'failure',
    side: significant ? side : 0,
    estimate: test.estimate,
    lower,
    upper,
    statistic,
    df: Number.isFinite(test.df) ? test.df : Number.NaN,
    p: test.lacksP ? Number.NaN : p,
  };
}

/** A decision with no numbers of its own. */
export function bareDecision(
  { name, group }: Pick<ComparisonRow, 'name' | 'group'>,
  decision: Decision['decision'],
): Decision {
  const none = Number.NaN;
  return {
    name,
    group,
    decision,
    side: 0,
    estimate: none,
    lower: none,
    upper: none,
    statistic: none,
    df: none,
    p: none,
  };
}
