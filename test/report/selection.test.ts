import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { runSections } from '../../src/report/run/sections.ts';
import { terminalSummary } from '../../src/report/terminal.ts';
import { twoArms } from '../result/scenarios.ts';

test('a sweep of a trial that keeps one dose is sized on the success of any dose', async () => {
  const result = await run(
    {
      replicates: 100,
      size: '$n',
      sweep: { n: [10, 50] },
      groups: { placebo: {}, low: {}, high: {} },
      responses: { y: { type: 'continuous', mean: { placebo: 0, low: 0.8, high: 0.8 }, sd: 1 } },
      accrual: { duration: 12 },
      looks: { by: 'subjects', at: ['1.5 * $n', '3 * $n'] },
      outcomes: { final: { output: 'y', at: 0 } },
      endpoints: { mean: { outcome: 'final', statistic: 'mean' } },
      comparisons: { main: { endpoint: 'mean', reference: 'placebo', alternative: 'greater', combination: 'none' } },
      adapt: [{ look: 1, comparison: 'main', keep: 1 }],
    },
    { threads: 1 },
  );
  // Each of the two equal doses is kept in half the trials, so neither alone can reach 80%.
  const summary = terminalSummary(result);
  expect(summary).toContain('For a power of 80%, main, in any group, needs about');
  expect(summary).toContain(`${(100 * result.points[0].families[0].any).toFixed(1)}% with n = 10`);
});

test('the bias of selection in a ratio is a factor between geometric means', async () => {
  const result = await run(
    {
      replicates: 1000,
      size: 10,
      groups: { placebo: {}, low: {}, high: {} },
      responses: { y: { type: 'continuous', mean: 0, sd: 2 } },
      accrual: { duration: 12 },
      looks: { by: 'subjects', at: [15, 30] },
      outcomes: { logged: { output: 'y', at: 0 }, final: { expression: 'exp(logged)' } },
      endpoints: { level: { outcome: 'final', statistic: 'geometricMean' } },
      comparisons: { main: { endpoint: 'level', reference: 'placebo', alternative: 'greater', combination: 'none' } },
      adapt: [{ look: 1, comparison: 'main', keep: 1 }],
    },
    { threads: 1 },
  );
  // The log ratio has mean 0 and variance 0.8, so the arithmetic mean of the ratio would be exp(0.4) = 1.49.
  const [row] = result.points[0].selection;
  expect(Math.abs(Math.log(row.meanAsPlanned))).toBeLessThan(4 * Math.sqrt(0.8 / 1000));
  const { blocks } = runSections(result).find(({ heading }) => heading === 'Adaptation');
  const factors = blocks.at(-1).columns.find(({ title }) => title === 'Bias of selection, as a factor');
  expect(factors.cells[0]).toBe((row.meanIfKept / row.meanAsPlanned).toPrecision(3));
});

test('the median of a ratio counts the trials in which it is infinite', async () => {
  const result = await run(
    {
      replicates: 1000,
      size: 20,
      groups: { placebo: {}, active: {} },
      responses: { y: { type: 'binary', probability: { placebo: 0.02, active: 0.4 } } },
      outcomes: { event: { output: 'y', at: 0 } },
      endpoints: { share: { outcome: 'event', statistic: 'proportion' } },
      comparisons: { main: { endpoint: 'share', reference: 'placebo' } },
    },
    { threads: 1 },
  );
  // Placebo has no event in 0.98^20 = 67% of trials, so the median odds ratio is infinite.
  const [row] = result.points[0].comparisons;
  expect(Math.abs(row.infiniteEstimates / 1000 - 0.98 ** 20)).toBeLessThan(0.06);
  expect(row.estimateP50).toBeNull();
});

test('counts each person once where the same subjects are in every group', async () => {
  const groups = Object.fromEntries(['placebo', 'low', 'high'].map((name, dose) => [name, { covariates: { dose } }]));
  const shared = { groups, sameSubjects: true, size: 40, accrual: { duration: 40 } };
  const fixed = await run(twoArms({ ...shared, replicates: 2 }), { threads: 1 });
  expect(fixed.points[0].durations[0].meanSubjects).toBe(40);

  // The high dose closes at week 20, by when the number who have entered is binomial: 40 at a half.
  const primary = { endpoint: 'meanChange', reference: 'placebo', alternative: 'less' };
  const adaptive = twoArms({
    ...shared,
    variables: { effect: 2 },
    looks: { by: 'time', at: [20, 48] },
    comparisons: { primary: { ...primary, combination: 'none' } },
    adapt: [{ look: 1, comparison: 'primary', keep: 1 }],
  });
  const [{ looks, durations, finalSizes }] = (await run(adaptive, { threads: 1 })).points;
  expect(Math.abs(looks[0].meanSubjects - 20)).toBeLessThan(4 * Math.sqrt(10 / 100));
  expect(durations[0].meanSubjects).toBe(40);
  expect(finalSizes).toEqual([{ unit: 'subjects', count: 40, share: 1 }]);
});
