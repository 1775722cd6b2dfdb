import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { renderReport } from '../../src/report/html.ts';

const scenario = {
  replicates: 20,
  model: `[INDIVIDUAL]
input = {base_pop, omega_base}
DEFINITION:
base = {distribution=normal, typical=base_pop, sd=omega_base}
[LONGITUDINAL]
input = {base, shift}
EQUATION:
level = base + shift*t`,
  parameters: { values: { base_pop: 10, omega_base: 2, shift: 0 } },
  outputs: { level: { times: [0, 1] } },
  groups: { children: { size: 100, parameters: { values: { shift: 2 } } }, adults: { size: 100 } },
  outcomes: {
    final: { output: 'level', at: 1 },
    rise: { output: 'level', at: 1, change: 'difference' },
    high: { expression: 'final > 2 * 7 || -1 >= rise' },
    longAbove: { output: 'level', take: 'timeAbove', threshold: 9 },
  },
  endpoints: { mean: { outcome: 'final', statistic: 'mean' } },
  comparisons: { same: { endpoint: 'mean', reference: 'adults' } },
};
const result = await run(scenario, { threads: 1 });
const [{ subjectOutcomes, thresholds }] = result.points;

test("subjects' outcomes are set against the range of the comparison's reference", () => {
  const [children, adults] = subjectOutcomes.filter(({ name }) => name === 'final');
  // The adults are N(10, 2²). The children lie one SD higher, so Φ(0.645) − Φ(−2.645) = 0.736 of them are in that range.
  expect(adults).toMatchObject({ n: 2000, reference: 'adults', withinReference: expect.closeTo(0.9, 2) });
  expect(Math.abs(adults.p95 - 13.29)).toBeLessThan(0.3);
  expect(Math.abs(children.withinReference - 0.736)).toBeLessThan(0.05);
});

test("a threshold is on an output only where it is on that output's own axis", async () => {
  expect(thresholds.map(({ name, kind, of, value }) => `${name} ${kind} ${of} ${value}`)).toEqual([
    'high outcome final 14',
    'high output level 14',
    'high outcome rise -1',
    'longAbove output level 9',
  ]);
  const html = await renderReport(result);
  expect(html).toContain('thresholds 14 (high) and 9 (longAbove)');
  expect(html).toContain('5th to 95th percentile of adults');
});
