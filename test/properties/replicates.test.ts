import fc from 'fast-check';
import { expect, it } from 'vitest';
import { RunError } from '../../src/errors/run-error.ts';
import { designs, draws, PLAIN, scenarioOf } from './designs.ts';
import { planOf, replicator } from './support.ts';

function outcomeOf(replicate: () => unknown) {
  try {
    return replicate();
  } catch (error) {
    if (error instanceof RunError) {
      return error.message;
    }
    throw error;
  }
}

it('gives a replicate the same bits alone and after any others, failed ones included', async () => {
  let failures = 0;
  const same = async (design, earlier: number[]) => {
    const plan = await planOf(scenarioOf(design, PLAIN, true));
    const alone = outcomeOf(() => replicator(plan, design.seed)(0));
    const used = replicator(plan, design.seed);
    for (const replicate of earlier) {
      if (typeof outcomeOf(() => used(replicate)) === 'string') {
        failures++;
      }
    }
    expect(outcomeOf(() => used(0))).toEqual(alone);
  };
  const others = fc.array(fc.integer({ min: 0, max: 50 }), { minLength: 2, maxLength: 4 });
  await fc.assert(fc.asyncProperty(designs, others, same), draws(5));
  expect(failures).toBeGreaterThan(0);
}, 0);
