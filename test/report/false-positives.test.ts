import { expect, test } from 'vitest';
import { formatPercent } from '../../src/report/format.ts';
import { terminalSummary } from '../../src/report/terminal.ts';
import { library } from '../run/harness.ts';

const scenario = (groups) => ({
  replicates: 300,
  variables: { effect: 0.5 },
  nullCheck: { effect: 0 },
  model:
    '[LONGITUDINAL]\ninput = {mu, a}\nDEFINITION:\ny = {distribution=normal, prediction=mu, errorModel=constant(a)}',
  parameters: { values: { mu: 0, a: 1 } },
  size: 20,
  groups: {
    placebo: {},
    ...Object.fromEntries(groups.map((name) => [name, { parameters: { values: { mu: '$effect' } } }])),
  },
  outputs: { y: { times: 0 } },
  accrual: { duration: 10 },
  looks: { by: 'time', at: [5, 10] },
  outcomes: { value: { output: 'y', at: 0 } },
  endpoints: { mean: { outcome: 'value', statistic: 'mean' } },
  comparisons: {
    main: {
      endpoint: 'mean',
      reference: 'placebo',
      alternative: 'greater',
      alpha: 0.2,
      spending: 'obrien-fleming',
      futility: [1.2],
    },
  },
});

test('the answer leads with the false positives that ignore futility', async () => {
  const result = await library.run(scenario(['active']), { threads: 1 });
  const [{ rate, rateIgnoringFutility }] = result.points[0].falsePositives;
  expect(rateIgnoringFutility).toBeGreaterThan(rate);
  expect(terminalSummary(result).replaceAll(/ \(95% Monte Carlo interval .*?\)/g, '')).toContain(
    `rate is ${formatPercent(rateIgnoringFutility)} if futility is ignored, and ${formatPercent(rate)} if it is obeyed`,
  );
});

test("for several groups it gives the family's rate, not one group's", async () => {
  const result = await library.run(scenario(['low', 'high']), { threads: 1 });
  const { families, falsePositives } = result.points[0];
  for (const own of falsePositives) {
    expect(families[0].anyFalse).toBeGreaterThan(own.rateIgnoringFutility);
  }
  expect(terminalSummary(result)).toContain(`in any group is ${formatPercent(families[0].anyFalse)} (95% Monte Carlo`);
});
