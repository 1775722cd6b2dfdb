import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { normalCdf } from '../../src/numerics/distributions.ts';
import { normalAt, streamAt, uniformAt } from '../../src/numerics/random.ts';
import { mean } from '../../src/numerics/summaries.ts';
import { searchGrid } from '../../src/run/search/search.ts';

const REPLICATES = 1000;

/** A search in which a replicate succeeds wherever the true power is above its own uniform draw. */
function searchCurve(powerAt: (step: number) => number, lastStep: number, power = 0.8, seed = 1) {
  const stream = streamAt(seed, 'search');
  const draws = Array.from({ length: REPLICATES }, (_, replicate) => uniformAt(stream, replicate, 0));
  return searchGrid({
    lastStep,
    power,
    replicates: REPLICATES,
    measure: async (step, replicates) => {
      const truth = powerAt(step);
      return { successes: draws.slice(0, replicates).filter((draw) => draw < truth).length, undecided: 0 };
    },
  });
}

describe('a z test of 20 to 400 subjects, each size with the first subjects of the larger ones', async () => {
  const [FROM, TO, EFFECT, SEARCHES, POOL] = [20, 400, 0.28, 200, 4000];
  const stream = streamAt(1, 'subjects');
  const successes = Array.from({ length: POOL }, (_, trial) => {
    let sum = 0;
    return Uint8Array.from({ length: TO + 1 }, (_, size) => {
      if (size > 0) {
        sum += EFFECT + normalAt(stream, trial, size);
      }
      return Number(sum > 1.959964 * Math.sqrt(size));
    });
  });
  const rateIn = (trials: Uint8Array[], size: number) => mean(trials.map((trial) => trial[size]));
  // Searches draw their replicates from this pool, so its own curve is the truth.
  const truth = Array.from({ length: TO + 1 }, (_, size) => rateIn(successes, size) >= 0.8).indexOf(true);

  const runs = [];
  for (let search = 0; search < SEARCHES; search++) {
    const drawn = streamAt(search, 'replicates');
    const trials = Array.from({ length: REPLICATES }, (_, at) => successes[Math.floor(POOL * uniformAt(drawn, at, 0))]);
    const answer = await searchGrid({
      lastStep: TO - FROM,
      power: 0.8,
      replicates: REPLICATES,
      measure: async (step, count) => ({
        successes: Math.round(count * rateIn(trials.slice(0, count), FROM + step)),
        undecided: 0,
      }),
    });
    const sizes = Array.from({ length: 10 }, (_, index) => Math.round(FROM + ((TO - FROM) * index) / 9));
    const rates = sizes.map((size) => rateIn(trials, size));
    const above = rates.findIndex((rate) => rate >= 0.8);
    const share = (0.8 - rates[above - 1]) / (rates[above] - rates[above - 1]);
    runs.push({
      ...answer,
      rate: rateIn(trials, FROM + answer.step),
      swept: sizes[above],
      interpolated: Math.ceil(sizes[above - 1] + share * (sizes[above] - sizes[above - 1])),
    });
  }
  const errorOf = (sizeOf) => Math.sqrt(mean(runs.map((run) => (sizeOf(run) - truth) ** 2)));

  test('the answer has reached the power in all of its replicates, and lies in its interval', () => {
    for (const { rate, lower, step, upper } of runs) {
      expect(rate).toBeGreaterThanOrEqual(0.8);
      expect([lower <= step, step <= upper]).toEqual([true, true]);
    }
  });

  test('the interval holds the truth at least as often as it says', () => {
    const held = runs.map(({ lower, upper }) => Number(FROM + lower <= truth && truth <= FROM + upper));
    expect(mean(held)).toBeGreaterThan(0.95 - 2 * Math.sqrt((0.95 * 0.05) / SEARCHES));
  });

  test('it spends under a third of a ten-point sweep, and is more precise than the best of its points', () => {
    const spent = mean(runs.map(({ probes }) => probes.reduce((sum, probe) => sum + probe.replicates, 0)));
    expect(spent).toBeLessThan((10 * REPLICATES) / 3);
    expect(errorOf(({ step }) => FROM + step)).toBeLessThan(errorOf(({ swept }) => swept));
    expect(errorOf(({ step }) => FROM + step)).toBeLessThan(1.5 * errorOf(({ interpolated }) => interpolated));
  });
});

test('a jump in power is found exactly, however wide the range', async () => {
  for (const at of [1, 2, 37, 99_999, 100_000]) {
    expect(await searchCurve((step) => Number(step >= at), 100_000)).toMatchObject({ step: at, lower: at, upper: at });
  }
});

test('where the lowest value reaches the power it is the answer, even if the power then falls', async () => {
  expect(await searchCurve((step) => 0.95 - step / 200, 100)).toMatchObject({ step: 0, lower: 0, upper: 0 });
  expect(await searchCurve(() => 0.9, 0)).toMatchObject({ step: 0, lower: 0, upper: 0 });
});

test('a power that peaks inside the range is met on its way up', async () => {
  const { lower, upper } = await searchCurve((step) => normalCdf(2 - ((step - 50) / 20) ** 2), 100);
  // Φ(2 − x²) = 0.8 at x = −1.076, which is step 28.5.
  expect([lower <= 29, upper >= 29, upper - lower < 5]).toEqual([true, true, true]);
});

test('under a ceiling there is no answer, and the best value has had all the replicates', async () => {
  const answer = await searchCurve((step) => 0.7 * (1 - Math.exp(-step / 30)), 200);
  expect(answer).toMatchObject({ step: null, lower: null, upper: null });
  const rates = answer.probes.map(({ successes, replicates }) => successes / replicates);
  const shown = answer.probes.find(({ step }) => step === answer.shown);
  expect([shown.replicates, shown.successes / REPLICATES]).toEqual([REPLICATES, Math.max(...rates)]);
});

test('just under a ceiling, the interval still holds the truth', async () => {
  const powerAt = (step: number) => 0.83 * normalCdf(0.28 * Math.sqrt(step + 20) - 1.96);
  const truth = Array.from({ length: 981 }, (_, step) => powerAt(step) >= 0.8).indexOf(true);
  const answers = await Promise.all(Array.from({ length: 200 }, (_, seed) => searchCurve(powerAt, 980, 0.8, seed)));
  const held = answers.map(({ lower, upper }) => Number(lower <= truth && truth <= (upper ?? Infinity)));
  expect(mean(held)).toBeGreaterThan(0.95 - 2 * Math.sqrt((0.95 * 0.05) / held.length));
});

test('on any curve, the search ends with a step that it has run in full, and an interval in order', async () => {
  const rates = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { minLength: 1, maxLength: 8 });
  const sizes = fc.record({ lastStep: fc.nat(1e6), replicates: fc.integer({ min: 1, max: 5000 }) });
  const property = fc.asyncProperty(rates, sizes, fc.integer({ min: 1, max: 99 }), async (curve, size, percent) => {
    const power = percent / 100;
    const { step, lower, upper, shown, probes } = await searchGrid({
      ...size,
      power,
      measure: async (at, count) => ({
        successes: Math.round(count * curve[Math.floor((curve.length * at) / (size.lastStep + 1))]),
        undecided: 0,
      }),
    });
    const { replicates, successes } = probes.find((probe) => probe.step === shown);
    expect([replicates, successes / replicates >= power]).toEqual([size.replicates, step !== null]);
    if (step !== null) {
      expect([lower <= step, step <= (upper ?? size.lastStep)]).toEqual([true, true]);
    }
    expect(probes.length).toBeLessThan(100);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});
