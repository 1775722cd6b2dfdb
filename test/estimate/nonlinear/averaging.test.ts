import { expect, test } from 'vitest';
import { library } from '../../run/harness.ts';

test('the full model is no worse than a base that has an SD on its boundary', async () => {
  const { points } = await library.run('scenarios/averaging-counts.yaml', {
    set: { placebo: 'offset', drug: 'varying linear' },
    replicates: 4,
    threads: 1,
  });
  expect(points[0].comparisons.find(({ name }) => name === 'ima').undecided).toBe(0);
});
