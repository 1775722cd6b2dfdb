import { describe, expect, test } from 'vitest';
import { laterAmong } from '../../src/numerics/rounding.ts';
import { adjustP } from '../../src/outcomes/comparisons/adjust.ts';
import { decisionOf, testHypothesis } from '../../src/outcomes/comparisons/hypothesis-test.ts';
import { kaplanMeier, medianSurvival, survivalAt } from '../../src/outcomes/kaplan-meier.ts';
import { contrastsTest } from '../../src/outcomes/tests/contrasts.ts';
import { logRankTest } from '../../src/outcomes/tests/logrank.ts';
import { momentsOf as momentsOfSample, oneSampleTest, studentTest, welchTest } from '../../src/outcomes/tests/means.ts';
import { fisherTest, mcnemarTest, scoreTest } from '../../src/outcomes/tests/proportions.ts';
import { rankSumTest, signedRankTest } from '../../src/outcomes/tests/ranks.ts';
import reference from '../fixtures/outcomes/reference.json';

const momentsOf = (values) => momentsOfSample({ values });

function decision(subject, alternative = 'two-sided', margin = 0) {
  const hypothesis = { alternative, margin, alpha: 0.05, benefit: 0 };
  return decisionOf({ name: '', group: null, intervals: true }, testHypothesis(subject, hypothesis), hypothesis, false);
}

function expectNear(ours, written, relative = 1e-8) {
  const theirs = Number(`${written}`.replace('Inf', 'Infinity'));
  if (theirs === 0 || !Number.isFinite(theirs)) {
    expect(ours).toBe(theirs);
  } else {
    expect(Math.abs(ours / theirs - 1), `${ours} against ${theirs}`).toBeLessThan(relative);
  }
}

function expectAsInR(subject, sides, { margin = 0, intervalPrecision = 1e-8 } = {}) {
  for (const { alternative, p, interval } of sides) {
    const ours = decision(subject, alternative, margin);
    expectNear(ours.p, p);
    if (!interval) {
      continue;
    }
    expectNear(ours.lower, interval[0], intervalPrecision);
    expectNear(ours.upper, interval[1], intervalPrecision);
  }
}

describe.each(reference.continuous)('continuous samples %#', ({ x, y, ...r }) => {
  const differences = x.map((value, pair) => value - y[pair]);
  const margin = { margin: 0.5 };
  test('t.test', () => expectAsInR(welchTest(momentsOf(x), momentsOf([...y, 2])), r.welch, margin));
  test('t.test(var.equal)', () => expectAsInR(studentTest(momentsOf(x), momentsOf(y.slice(1))), r.student, margin));
  test('t.test(paired)', () => expectAsInR(oneSampleTest(momentsOf(differences)), r.paired, margin));
  test('wilcox.test', () => expectAsInR(rankSumTest({ values: x }, { values: y.slice(1) }), r.rankSum));
  test('wilcox.test(paired)', () => expectAsInR(signedRankTest({ values: differences }), r.signedRank));
});

describe.each(reference.binary)('the table $table', ({ table: [count, n, otherCount, otherN], ...r }) => {
  const groups = [
    { count, n },
    { count: otherCount, n: otherN },
  ] as const;
  // R finds a limit, or its reciprocal, to about 1e-4, which for a limit of 600 is a few percent.
  test('fisher.test', () => expectAsInR(fisherTest(...groups), r.fisher, { intervalPrecision: n < 10 ? 0.03 : 1e-3 }));
  test('prop.test', () => expectAsInR(scoreTest(...groups, [0]), r.score));
  test('binom.test', () => {
    expectAsInR(mcnemarTest([...Array(count).fill(1), ...Array(otherCount).fill(-1), 0, 0]), r.mcnemar);
  });
  test('Farrington and Manning', () => {
    expectNear(decision(scoreTest(...groups, [-0.1]), 'greater', -0.1).statistic, r.marginZ, 1e-6);
  });
  test("without a margin, the interval is prop.test's", () => {
    // prop.test(c(15, 8), c(40, 38), correct = FALSE)$conf.int
    const subject = scoreTest({ count: 15, n: 40 }, { count: 8, n: 38 }, [0]);
    expect(subject.limit(0.025)).toBeCloseTo(-0.0337948, 6);
    expect(subject.limit(0.975)).toBeCloseTo(0.3627421, 6);
  });
  test('with a margin, the score interval is where p reaches alpha', () => {
    const subject = scoreTest(...groups, [-0.1]);
    const { lower, upper } = decision(subject);
    for (const end of [lower, upper]) {
      expect(decision(subject, 'two-sided', end).p).toBeCloseTo(0.05, 8);
    }
  });
});

/** Group 1 against group 0. */
function logRank(time, seen, arm, site = time.map(() => 0)) {
  const order = [...time.keys()].sort((a, b) => time[a] - time[b]);
  const strata = [...new Set(site)].map((level) => new Int32Array(order.filter((row) => site[row] === level)));
  return logRankTest({ time, seen, isLater: laterAmong(time, order), groups: arm, group: 1, reference: 0 }, strata);
}

describe.each(reference.events)('times to event %#', ({ time, seen, arm, site, ...r }) => {
  test.each([
    ['survdiff and coxph', logRank(time, seen, arm), r.plain],
    ['the same with strata', logRank(time, seen, arm, site), r.stratified],
  ])('%s', (_, subject, { p, ratio, interval }) => {
    expectAsInR(subject, [{ alternative: 'two-sided', p, interval }], { intervalPrecision: 1e-6 });
    expectNear(subject.estimate, ratio);
  });
  test('survfit', () => {
    expectNear(medianSurvival(time, seen), r.median);
    expectNear(survivalAt(kaplanMeier(time, seen), 2).value, r.at2);
  });
});

describe('Kaplan-Meier at its edges, as survfit prints it', () => {
  test('a stretch along a half has its middle as the median', () => {
    expect(medianSurvival([1, 2, 4, 8], [1, 1, 1, 1])).toBe(3);
    expect(medianSurvival([1, 2, 4, 8], [1, 1, 0, 0])).toBe(2);
  });
  test('nothing is known beyond the follow-up, unless nobody is left', () => {
    expect(medianSurvival([1, 2, 4], [1, 0, 0])).toBeNaN();
    expect([
      survivalAt(kaplanMeier([1, 2], [1, 0]), 3).value,
      survivalAt(kaplanMeier([1, 2], [1, 1]), 3).value,
    ]).toEqual([NaN, 0]);
  });
});

test.each(reference.adjusted)('p.adjust of $p', ({ p, ...r }) => {
  for (const method of ['bonferroni', 'holm', 'hochberg'] as const) {
    expect(adjustP(p, method)).toEqual(r[method].map((value) => expect.closeTo(value, 12)));
  }
});

test('a fixed sequence stops at its first failure, or at a test that is missing', () => {
  expect(adjustP([0.01, 0.2, 0.001], 'sequence')).toEqual([0.01, 0.2, 0.2]);
  expect(adjustP([0.01, NaN, 0.001], 'sequence')).toEqual([0.01, NaN, 1]);
});

test.each(reference.contrasts)(
  'multiple contrasts are those of lm and mvtnorm, for sizes $n',
  ({ shapes, n, ...r }) => {
    const groups = n.map((size, group) => ({ n: size, mean: r.means[group], squares: r.squares[group] }));
    const mirrored = groups.map((group) => ({ ...group, mean: -group.mean }));
    expectNear(decision(contrastsTest(groups, shapes), 'greater').statistic, r.t);
    expectNear(decision(contrastsTest(groups, shapes), 'greater').p, r.greater, 5e-3);
    expectNear(decision(contrastsTest(mirrored, shapes), 'less').p, r.greater, 5e-3);
    expectNear(decision(contrastsTest(groups, shapes)).p, r.twoSided, 5e-3);
  },
);

describe('data that allow no test', () => {
  const none = { count: 0, n: 5 };
  test.each([
    ['the values do not vary', welchTest(momentsOf([0.1, 0.1, 0.1]), momentsOf([0.3, 0.3]))],
    ['the values do not vary', rankSumTest({ values: [2, 2] }, { values: [2] })],
    ['the values do not vary', signedRankTest({ values: [0, 0] })],
    ['too few subjects to estimate the variance', welchTest(momentsOf([1]), momentsOf([1, 2]))],
    ['a value is infinite, or has no logarithm', welchTest(momentsOf([1, Infinity]), momentsOf([1, 2]))],
    ['every subject has the same outcome', scoreTest(none, none, [0])],
    ['no event was seen while both groups were followed', logRank([1, 2], [0, 1], [1, 0])],
  ])('%s (%#)', (reason, subject) => expect(decision(subject)).toMatchObject({ decision: 'undecided', reason }));

  test('exact tests, and the score test with a margin, are decided all the same', () => {
    expect([decision(fisherTest(none, none)).p, decision(mcnemarTest([0, 0])).p]).toEqual([1, 1]);
    expect(decision(scoreTest(none, none, [-0.1]), 'greater', -0.1).statistic).toBeCloseTo(
      0.1 / Math.sqrt(0.09 / 5),
      6,
    );
  });

  test('the log-rank test is decided when the hazard ratio is 0', () => {
    const { estimate, p } = decision(logRank([5, 5, 1, 2], [0, 0, 1, 1], [1, 1, 0, 0]));
    // O - E = -(1/2 + 2/3), and V = 1/4 + 2/9.
    expect(estimate).toBe(0);
    expect(p).toBeCloseTo(0.089555, 6);
  });
});
