import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { BatchSimulator } from '../../src/sim/batch-simulator.ts';
import { type Design, designs, draws, scenarioOf } from './designs.ts';
import { planOf, replicator } from './support.ts';

/** What a course shares with others, and does not write. */
const SHARED = ['plan', 'group', 'kernel', 'timeline'];

function buffersOf(value, found = new Set<object>()): Float64Array[] {
  if (typeof value !== 'object' || value === null || found.has(value)) {
    return [];
  }
  found.add(value);
  if (ArrayBuffer.isView(value)) {
    return value instanceof Float64Array ? [value] : [];
  }
  return Object.entries(value).flatMap(([key, part]) => (SHARED.includes(key) ? [] : buffersOf(part, found)));
}

/** Before each batch, puts NaN in every cell that an earlier batch has written. */
function poisonBuffers() {
  const { run } = BatchSimulator.prototype;
  const unused = new WeakMap<Float64Array, Float64Array>();
  return vi.spyOn(BatchSimulator.prototype, 'run').mockImplementation(function (this: BatchSimulator, parameters) {
    for (const buffer of buffersOf(this)) {
      const original = unused.get(buffer) ?? buffer.slice();
      unused.set(buffer, original);
      buffer.set(buffer.map((value, cell) => (value === original[cell] ? value : Number.NaN)));
    }
    run.call(this, parameters);
  });
}

it('gives the same bits in batches of any size, whatever the last batch left behind', async () => {
  const same = async (design, batchSize) => {
    const plan = await planOf(scenarioOf(design));
    const whole = replicator(plan, design.seed)(1);
    const poisoned = poisonBuffers();
    try {
      expect(replicator(plan, design.seed, batchSize)(1)).toEqual(whole);
    } finally {
      poisoned.mockRestore();
    }
  };
  // Forecasts read each subject's own later doses, after the batch has moved on.
  const [any] = fc.sample(designs, { seed: 1, numRuns: 1 });
  const forecasting: Design = { ...any, absorption: 'ka,', saturable: false, amount: 'titrated', fit: 'kinetics' };
  const property = fc.asyncProperty(designs, fc.integer({ min: 1, max: 8 }), same);
  await fc.assert(property, { ...draws(5), examples: [[forecasting, 2]] });
}, 0);
