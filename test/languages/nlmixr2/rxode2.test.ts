import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { at, trialOf } from '../../sim/support.ts';

const { times, cases } = JSON.parse(readFileSync('test/fixtures/nlmixr2/rxode2.json', 'utf8'));

test.each(Object.entries(cases))('%s: as rxode2 solves it', async (_, { code, doses, values }) => {
  const outputs = Object.fromEntries(Object.keys(values).map((name) => [name, { times }]));
  const scenario = JSON.stringify({ model: 'm.R', size: 1, treatments: doses, outputs });
  const trial = await trialOf(scenario, { 'm.R': `function() {\n model({\n${code}\n})\n}` });
  for (const [name, expected] of Object.entries(values)) {
    const found = times.flatMap((time) => at(trial, name, time));
    const errors = expected.map((value, row) => Math.abs(found[row] - value) / (Math.abs(value) + 1e-3));
    expect(Math.max(...errors), `${name}: ${found} for ${expected}`).toBeLessThan(2e-5);
  }
});
