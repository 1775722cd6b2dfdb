import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { library, outputsOf, scratch } from './harness.ts';

const METHODS = [1, 2, 3, 4, 5];
const cellsOf = (text) =>
  text
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
const ROWS = cellsOf(readFileSync('test/acceptance/cases/forecasting/data/mean-glucose.csv', 'utf8'));

/** The lines of outcomes.csv, with the rows after week 12 changed. */
async function outcomesWith(change) {
  const folder = scratch();
  const rows = ROWS.map((cells) => (Number(cells[1]) > 12 ? change(cells) : cells));
  writeFileSync(join(folder, 'trial.csv'), rows.filter(Boolean).join('\n'));
  const analysis = (k) => ({
    method: 'focei',
    where: 'time <= 12',
    model: `lib:hba1c_method${k}`,
    ...(k === 3 && { regressors: { BASELINE: 'HbA1c' } }),
  });
  const forecasts = METHODS.map((k) => [`forecast${k}`, { analysis: `method${k}`, output: 'H', at: 26 }]);
  const scenario = {
    data: { file: 'trial.csv', columns: { group: 'ARM' }, define: { FPG: 'MPG - 1' } },
    analyses: Object.fromEntries(METHODS.map((k) => [`method${k}`, analysis(k)])),
    outcomes: { final: { output: 'HbA1c', at: 26 }, ...Object.fromEntries(forecasts) },
  };
  const out = join(folder, 'out');
  await library.fit(scenario, { base: folder, out, threads: 1 });
  return cellsOf(outputsOf(out)['outcomes.csv']);
}

test("fit writes each subject's five HbA1c forecasts, which nothing after the interim changes", async () => {
  const [header, ...whole] = await outcomesWith((cells) => cells);
  expect(header).toEqual(['id', 'group', 'final', ...METHODS.map((k) => `forecast${k}`)]);
  const lastGlucose = Number(ROWS.findLast(([id, time, , glucose]) => id === '1' && time <= 12 && glucose)[3]);
  expect(whole[0].slice(0, 2)).toEqual(['1', 'comparator']);
  expect(Number(whole[0][4])).toBeCloseTo((18.016 * lastGlucose + 46.7) / 28.7, 10);
  expect(whole.every((cells) => cells.slice(3).every((cell) => Number(cell) > 0))).toBe(true);

  const [, ...changed] = await outcomesWith(([id, time, arm]) => [id, time, arm, 30, 20]);
  expect(changed).toEqual(whole.map((cells) => cells.with(2, cells[2] && '20')));
  const [, ...interim] = await outcomesWith(() => undefined);
  expect(interim).toEqual(whole.map((cells) => cells.with(2, '')));
});

test('outcomes.csv says whether a time ended in its event', async () => {
  const folder = scratch();
  writeFileSync(join(folder, 'trial.csv'), 'ID,TIME,died\n1,26,1\n2,26,0\n');
  const scenario = { data: { file: 'trial.csv' }, outcomes: { death: { output: 'died', take: 'timeToEvent' } } };
  await library.fit(scenario, { base: folder, out: join(folder, 'out'), threads: 1 });
  expect(outputsOf(join(folder, 'out'))['outcomes.csv']).toMatch(
    /^id,group,death,death.event\n1,.*,26,1\n2,.*,26,0\n$/,
  );
});
