import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { afterAll, expect, it } from 'vitest';
import { run } from '../../src/index.ts';
import { scratchFolder, survival, twoArms, WITH_LOOKS } from '../result/scenarios.ts';

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

async function designOf(name, scenario) {
  const out = join(folder, name);
  const { points } = await run(scenario, { out, threads: 1 });
  const text = readFileSync(join(out, 'design.csv'), 'utf8');
  return { points, rows: Papa.parse(text, { header: true, dynamicTyping: true, skipEmptyLines: true }).data };
}

it('has a row for each design point and compared group, with its sizes and rates', async () => {
  const groups = Object.fromEntries(['placebo', 'low', 'high'].map((name, dose) => [name, { covariates: { dose } }]));
  const scenario = twoArms({ groups, variables: { effect: 0.25 }, sweep: { n: [10, 30] }, nullCheck: { effect: 0 } });
  const { points, rows } = await designOf('sweep', scenario);
  expect(rows.map((row) => [row['variables.n'], row.group, row.subjects, row.groupSize, row.expectedSubjects])).toEqual(
    [
      [10, 'low', 30, 10, 30],
      [10, 'high', 30, 10, 30],
      [30, 'low', 90, 30, 90],
      [30, 'high', 90, 30, 90],
    ],
  );
  const { comparisons, falsePositives, families } = points[1];
  expect(rows[2]).toMatchObject({
    power: comparisons[0].rate,
    powerLower: comparisons[0].lower,
    falsePositiveRate: falsePositives[0].rate,
    falsePositiveInAnyGroup: families[0].anyFalse,
    expectedDuration: null,
  });
});

it('has the expected size and duration of a trial that can stop early', async () => {
  const { points, rows } = await designOf('looks', survival({ ...WITH_LOOKS, accrual: { duration: 40 } }));
  const { mean, meanSubjects } = points[0].durations.find(({ name }) => name === null);
  expect(meanSubjects).toBeLessThan(100);
  expect(points[0].finalEvents).toBe(WITH_LOOKS.looks.at.at(-1));
  expect(rows).toMatchObject([{ subjects: 100, expectedSubjects: meanSubjects, expectedDuration: mean }]);
});

it('has the sizes of a trial that compares nothing', async () => {
  expect((await designOf('plain', survival())).rows).toMatchObject([{ comparison: null, subjects: 100, power: null }]);
});

it('has no planned size for a dose escalation', async () => {
  const { rows } = await designOf('escalation', {
    groups: { low: {}, high: {} },
    responses: { toxicity: { type: 'binary', probability: 0 } },
    outcomes: { dlt: { output: 'toxicity', at: 0 } },
    escalation: { design: 'boin', outcome: 'dlt', target: 0.3, subjects: 12 },
  });
  expect(rows).toMatchObject([{ subjects: null, expectedSubjects: 12 }]);
});
