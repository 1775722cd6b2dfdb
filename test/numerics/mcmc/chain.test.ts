import { describe, expect, it } from 'vitest';
import { runChain } from '../../../src/numerics/mcmc/chain.ts';
import { convergenceOf } from '../../../src/numerics/mcmc/convergence.ts';
import { Whitening } from '../../../src/numerics/mcmc/whitening.ts';
import { createRandom, streamAt } from '../../../src/numerics/random.ts';
import { mean } from '../../../src/numerics/summaries.ts';

function sample(objective, size, dense) {
  const factor = new Float64Array(dense * dense).map((_, at) => Number(at % (dense + 1) === 0));
  const points = [];
  const settings = { warmup: 1000, draws: 20_000, acceptance: 0.8 };
  const random = createRandom(streamAt(1, 'chain'));
  const divergent = runChain(objective, new Whitening(new Float64Array(size), factor), settings, random, (point) =>
    points.push([...point]),
  );
  return { divergent, of: (statistic) => Float64Array.from(points, statistic) };
}

/** To four Monte Carlo standard errors. */
function expectMean(draws, exact, sd) {
  expect(Math.abs(mean(draws) - exact)).toBeLessThan((4 * sd) / Math.sqrt(convergenceOf(draws, 1).bulkEss));
}

describe('NUTS', () => {
  it('adapts to a correlation of 0.99 and to scales far from 1', () => {
    const { of, divergent } = sample(
      ([x, y, z], gradient) => {
        const across = (y / 10 - 0.99 * x) / (1 - 0.99 ** 2);
        gradient.set([x - 0.99 * across, across / 10, z / 0.01]);
        return (x * x + across * (y / 10 - 0.99 * x) + (z * z) / 0.01) / 2;
      },
      3,
      2,
    );
    expect(divergent).toBe(0);
    expectMean(
      of(([x, y]) => x * y),
      9.9,
      14.1,
    );
    expectMean(
      of(([, , z]) => z * z),
      0.01,
      0.0142,
    );
    expect(
      convergenceOf(
        of(([x]) => x),
        1,
      ).bulkEss,
    ).toBeGreaterThan(8000);
  });

  it('draws a skewed density: the logarithm of a gamma of shape 2', () => {
    const { of } = sample(
      ([x], gradient) => {
        gradient[0] = Math.exp(x) - 2;
        return Math.exp(x) - 2 * x;
      },
      1,
      1,
    );
    expectMean(
      of(([x]) => Math.exp(x)),
      2,
      Math.SQRT2,
    );
    expectMean(
      of(([x]) => Number(x < -1)),
      1 - Math.exp(-1 / Math.E) * (1 + 1 / Math.E),
      0.23,
    );
  });

  it('counts a wall in the density as divergences', () => {
    const { divergent } = sample(
      ([x], gradient) => {
        gradient[0] = x;
        return x > 0.5 ? Number.NaN : (x * x) / 2;
      },
      1,
      1,
    );
    expect(divergent).toBeGreaterThan(1000);
  });
});

describe('convergence', () => {
  function chains(correlation, change = (value) => value) {
    const random = createRandom(streamAt(1, 'autoregression'));
    let value = random.normal();
    return new Float64Array(80_000).map((_, at) => {
      value = correlation * value + Math.sqrt(1 - correlation ** 2) * random.normal();
      return at < 20_000 ? change(value) : value;
    });
  }

  it.each([0, 0.5, 0.9])('gives AR(1) chains with ρ = %d the effective size N(1 − ρ)/(1 + ρ)', (correlation) => {
    const { rhat, bulkEss } = convergenceOf(chains(correlation), 4);
    expect(rhat).toBeLessThan(1.01);
    expect(Math.abs(bulkEss / ((80_000 * (1 - correlation)) / (1 + correlation)) - 1)).toBeLessThan(0.15);
  });

  it('sees a chain that is elsewhere, or only wider', () => {
    expect(
      convergenceOf(
        chains(0, (value) => value + 1),
        4,
      ).rhat,
    ).toBeGreaterThan(1.05);
    expect(
      convergenceOf(
        chains(0, (value) => 3 * value),
        4,
      ).rhat,
    ).toBeGreaterThan(1.05);
  });
});
