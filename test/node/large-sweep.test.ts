import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCompacter } from '../../src/result/compact.ts';
import { library, runInto, scratch, storeFiles } from '../run/harness.ts';

const sweep = (points) => ({
  sweep: { effect: { from: 1, to: points, by: 1 } },
  size: 40,
  responses: { y: { type: 'continuous', times: 1, mean: { control: 0, active: '$effect' }, sd: 100 } },
  groups: { control: {}, active: {} },
  outcomes: { final: { output: 'y', at: 1 } },
  endpoints: { e: { outcome: 'final', statistic: 'mean' } },
  comparisons: { primary: { endpoint: 'e', reference: 'control' } },
});

test('a large sweep stores no samples of subjects, and still gives the tables of a small one', async () => {
  const out = scratch();
  const { result, outputs } = await runInto(out, sweep(100), { replicates: 60 });
  const few = await library.run(sweep(3), { threads: 1, replicates: 60 });
  expect(result.points.slice(0, 3)).toEqual(few.points);
  expect(result.points[0].outputs[0].p50).not.toBeNull();

  const tables = Object.entries(outputs).flatMap(([name, text]) => (name.endsWith('.csv') ? text : []));
  const [journal] = storeFiles(out, '.journal');
  expect(statSync(journal).size).toBeLessThan(tables.join('').length);

  rmSync(join(out, 'result.json'));
  expect(await runInto(out, sweep(100), { replicates: 60 })).toEqual({ result, outputs, computed: 0 });
});

test('compacted points are equal to the points, and share only the tables that are equal', async () => {
  const { points } = await library.run(sweep(2), { threads: 1, replicates: 5 });
  const [first, second] = points.map(createCompacter());
  expect([first, second]).toEqual(points);
  expect(second.groups).toBe(first.groups);
  expect(second.outputs).not.toEqual(first.outputs);
});
