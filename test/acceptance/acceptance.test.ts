import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scratch, trialsim } from '../run/harness.ts';

const CASES = 'test/acceptance/cases';

const fits = (row, wanted = {}) =>
  Object.entries(wanted).every(([key, value]) =>
    typeof value === 'number' ? Math.abs(row[key] - value) < 1e-9 : row[key] === value,
  );

function allowedRange({ between, value, absolute = 0, relative = 0 }) {
  const slack = absolute + relative * Math.abs(value);
  return between ?? [value - slack, value + slack];
}

function verify(result, check) {
  const tables = result.points?.filter(({ variables }) => fits(variables, check.point)) ?? [result];
  const rows = tables.flatMap((table) => table[check.table]).filter((row) => fits(row, check.where));
  const label = JSON.stringify(check);
  expect(rows, label).toHaveLength(1);
  const found = rows[0][check.field];
  if (!check.between && typeof check.value !== 'number') return expect(found, label).toBe(check.value);
  const [least, most] = allowedRange(check);
  expect(found, label).toBeGreaterThanOrEqual(least);
  expect(found, label).toBeLessThanOrEqual(most);
}

describe('cases with independent right answers', () => {
  const names = readdirSync(CASES, { recursive: true }).filter((name) => name.endsWith('.expect.json'));
  it.for(names.sort().map((name) => name.replace('.expect.json', '')))('%s', (name) => {
    const {
      command = 'run',
      args = [],
      checks,
      refusal,
    } = JSON.parse(readFileSync(join(CASES, `${name}.expect.json`), 'utf8'));
    const scenario = join(CASES, `${name}.yaml`);
    const { status, stdout, stderr } = trialsim([
      command,
      scenario,
      '--json',
      '--threads',
      '1',
      '--out',
      scratch(),
      ...args,
    ]);
    expect(status, stderr).toBe(refusal ? 2 : 0);
    for (const word of refusal ?? [])
      expect(stderr.replaceAll(scenario, '').toLowerCase()).toContain(word.toLowerCase());
    for (const check of refusal ? [] : checks) verify(JSON.parse(stdout), check);
  });
});
