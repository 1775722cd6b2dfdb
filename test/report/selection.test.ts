import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { terminalSummary } from '../../src/report/terminal.ts';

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
  expect(summary).toContain(`${(100 * result.points[0].families[0].any).toFixed(1)}% (n = 10`);
});
