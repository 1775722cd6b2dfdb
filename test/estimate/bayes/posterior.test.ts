import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createFitter } from '../../../src/estimate/analysis.ts';
import { densityOf } from '../../../src/estimate/bayes/priors.ts';
import { scenarioFromObject } from '../../../src/node/load.ts';
import { chiSquareTail } from '../../../src/numerics/distributions.ts';
import { createRandom, streamAt } from '../../../src/numerics/random.ts';
import { scratch } from '../../run/harness.ts';

const model = (distribution, equation = 'f = level') => `[INDIVIDUAL]
input = {mu, omega}
DEFINITION:
level = {distribution=${distribution}, typical=mu, sd=omega}
[LONGITUDINAL]
input = {level, a}
EQUATION:
${equation}
DEFINITION:
y = {distribution=normal, prediction=f, errorModel=constant(a)}`;

const PRIORS = {
  mu: { distribution: 'lognormal', median: 5, sd: 0.3 },
  omega: { distribution: 'halfNormal', sd: 0.4 },
  a: { distribution: 'lognormal', median: 1, sd: 0.4 },
};

/** `values` has a row of observations for each subject. */
async function planFor(values, text, analysis, folder = scratch()) {
  writeFileSync(
    join(folder, 'y.csv'),
    `ID,TIME,DV\n${values.flatMap((row, id) => row.map((y, time) => `${id},${time},${y}`)).join('\n')}`,
  );
  const scenario = {
    model: text,
    data: { file: 'y.csv' },
    analyses: { posterior: { method: 'bayes', priors: PRIORS, ...analysis } },
  };
  return (await scenarioFromObject(scenario, folder, { command: 'fit' })).plan({});
}

async function fitTo(...given) {
  const { analyses, source } = await planFor(...given);
  return createFitter(analyses[0]).fit(source.trial, { seed: 1, replicate: 0 });
}

describe('priors', () => {
  it.each([
    ['normal', [1, 2], 1],
    ['halfNormal', [2], 2 * Math.sqrt(2 / Math.PI)],
    ['lognormal', [2, 0.5], 2 * Math.exp(0.125)],
    ['uniform', [1, 4], 2.5],
    ['beta', [2, 6], 0.25],
    ['gamma', [3, 2], 1.5],
    ['inverseGamma', [6, 10], 2],
  ])('%s integrates to 1 with the textbook mean, on a value or on its square', (family, settings, expected) => {
    for (const onSquare of family === 'normal' ? [false] : [false, true]) {
      const { low, high, centre, logDensity, score } = densityOf({ family, settings, onSquare });
      const [from, width] = [Math.max(low, -40), (Math.min(high, 60) - Math.max(low, -40)) / 50_000];
      const grid = Array.from({ length: 50_000 }, (_, at) => from + (at + 0.5) * width);
      const integral = (of) => grid.reduce((sum, x) => sum + of(x) * Math.exp(logDensity(x)) * width, 0);
      expect(integral(() => 1)).toBeCloseTo(1, 4);
      expect(integral((x) => (onSquare ? x * x : x))).toBeCloseTo(expected, 3);
      expect(score(centre)).toBeCloseTo((logDensity(centre + 1e-6) - logDensity(centre - 1e-6)) / 2e-6, 5);
    }
  });

  it.each([
    { distribution: 'halfNormal', sd: 10 },
    { distribution: 'normal', mean: -1, sd: 100 },
  ])('may be vague over a narrow range that their centre is outside: $distribution', async (mu) => {
    const { analyses } = await planFor([[0.4, 0.5]], model('logitNormal'), { priors: { ...PRIORS, mu } });
    expect(analyses).toHaveLength(1);
  });

  it.each([
    [{ priors: { mu: PRIORS.mu } }, /analyses\.posterior\.priors:.*no prior for 'omega', 'a'/],
    [
      { priors: { ...PRIORS, omega: { distribution: 'uniform', min: -1, max: 1 } } },
      /priors\.omega:.*outside the range of 'omega', which is above 0/,
    ],
    [{ priors: { ...PRIORS, a: { distribution: 'normal', mean: -2, sd: 1 } } }, /priors\.a:.*outside the range of 'a'/],
    [
      { priors: { ...PRIORS, a: { distribution: 'gamma', shape: 1, scale: 1 } } },
      /priors\.a\.scale:.*takes shape and rate, not scale/,
    ],
    [{ priors: { ...PRIORS, mu: { ...PRIORS.mu, of: 'variance' } } }, /priors\.mu\.of:.*is for an SD/],
    [
      { priors: { ...PRIORS, a: { distribution: 'uniform', min: 1, max: 2 } }, initial: { a: 3 } },
      /initial\.a:.*rules out/,
    ],
    [{ fixed: { a: 1 } }, /priors\.a:.*'a' is fixed/],
    [{ method: 'focei' }, /'priors' is for method: bayes/],
    [{ history: { file: 'y.csv', weight: 1.5 } }, /history\.weight:.*must be at most 1/],
  ])('are refused with the place and the cause: %#', async (analysis, message) => {
    await expect(
      planFor(
        [
          [4, 5],
          [6, 7],
        ],
        model('logNormal'),
        analysis,
      ),
    ).rejects.toThrow(message);
  });
});

describe('the posterior', () => {
  const DATA = [
    [4.1, 5.2, 4.4],
    [6.3, 7.1, 5.9],
    [3.2, 4.5, 3.1],
    [5.5, 4.2, 5.0],
    [6.8, 5.1, 6.0],
    [4.9, 5.3, 3.7],
  ];

  it('is the same whether the effects are integrated out or sampled', async () => {
    const priors = { ...PRIORS, omega: { distribution: 'halfNormal', sd: 1 } };
    // The second is the same line, written so that it cannot be seen to be linear.
    const [exact, sampled] = await Promise.all(
      ['f = level', 'f = log(exp(level))'].map((line) => fitTo(DATA, model('normal', line), { priors, draws: 4000 })),
    );
    expect([exact.status, sampled.status]).toEqual(['converged', 'converged']);
    for (const [at, { estimate, standardError, posterior }] of exact.terms.entries()) {
      const error = standardError * Math.sqrt(1 / posterior.bulkEss + 1 / sampled.terms[at].posterior.bulkEss);
      expect(Math.abs(sampled.terms[at].estimate - estimate)).toBeLessThan(4 * error);
    }
    expect(sampled.predictiveP).toBeCloseTo(exact.predictiveP, 1);
  });

  it('has a predictive p-value near 0 when the residual SD is held too small', async () => {
    const { a: _, ...priors } = PRIORS;
    expect((await fitTo(DATA, model('logNormal'), { priors, fixed: { a: 0.2 }, draws: 200 })).predictiveP).toBeLessThan(
      0.001,
    );
  });

  it('has not converged with too few draws', async () => {
    expect(await fitTo(DATA, model('logNormal'), { draws: 10 })).toMatchObject({ status: 'failed' });
  });

  // Simulation-based calibration (Talts, Betancourt, Simpson, Vehtari and Gelman, 2018).
  it('ranks a truth that is drawn from the prior uniformly, in a hierarchical model', async () => {
    const [STUDIES, BINS, THINNING] = [300, 10, 8];
    const random = createRandom(streamAt(1, 'calibration'));
    const folder = scratch();
    const counts = { mu: new Array(BINS).fill(0), omega: new Array(BINS).fill(0), a: new Array(BINS).fill(0) };
    const settings = { initial: { mu: 5, omega: 0.3, a: 1 }, chains: 1, warmup: 100, draws: 29 * THINNING };
    const fitter = createFitter((await planFor(DATA, model('logNormal'), settings)).analyses[0]);
    for (let replicate = 0; replicate < STUDIES; replicate++) {
      const truth = {
        mu: 5 * Math.exp(0.3 * random.normal()),
        omega: Math.abs(0.4 * random.normal()),
        a: Math.exp(0.4 * random.normal()),
      };
      const levels = Array.from({ length: 5 }, () => truth.mu * Math.exp(truth.omega * random.normal()));
      const values = levels.map((level) => [0, 1, 2].map(() => level + truth.a * random.normal()));
      const { trial } = (await planFor(values, model('logNormal'), settings, folder)).source;
      for (const { name, posterior } of fitter.fit(trial, { seed: 1, replicate }).terms) {
        const rank = posterior.draws.filter((draw, at) => at % THINNING === 0 && draw < truth[name]).length;
        counts[name][Math.floor(rank / 3)]++;
      }
    }
    for (const [name, bins] of Object.entries(counts)) {
      const statistic = bins.reduce((sum, count) => sum + (count - STUDIES / BINS) ** 2 / (STUDIES / BINS), 0);
      expect(chiSquareTail(statistic, BINS - 1), `${name}: ${bins}`).toBeGreaterThan(0.001);
    }
  });
});

describe('a mixture prior', () => {
  const MEAN = `[LONGITUDINAL]
input = {level, a}
EQUATION:
f = level
DEFINITION:
y = {distribution=normal, prediction=f, errorModel=constant(a)}`;
  const normal = (weight, mean, sd) => ({ weight, distribution: 'normal', mean, sd });
  const uniform = (weight, min, max) => ({ weight, distribution: 'uniform', min, max });

  // One observation of 1 with an SD of 10. The shares above 0 are from R's integrate() of the prior times dnorm(1, x, 10).
  it.each([
    ['far apart', [normal(0.7, -10, 0.2), normal(0.3, 10, 0.4)], 0.3436],
    ['of different ranges', [uniform(0.5, 0, 8), normal(0.5, -5, 5)], 0.6362],
  ])('has parts %s drawn in their exact shares', async (_, level, above) => {
    const fit = await fitTo([[1]], MEAN, { priors: { level }, fixed: { a: 10 } });
    const { draws } = fit.terms.find(({ name }) => name === 'level').posterior;
    expect(Math.abs(draws.filter((draw) => draw > 0).length / draws.length - above)).toBeLessThan(0.03);
    expect(fit.status).toBe('converged');
  });

  it.each([
    [[normal(0.7, 1, 1), normal(0.2, 1, 5)], /priors\.a:.*add up to 0\.9/],
    [[normal(0.7, 1, 1), normal(0.3, -9, 1)], /priors\.a.1.?:.*outside the range of 'a'/],
    [[uniform(0.5, 4, 5), uniform(0.5, 1, 2)], /leave out the values between 2 and 4/],
  ])('refuses %j', async (a, message) => {
    await expect(planFor([[1]], MEAN, { priors: { a }, fixed: { level: 1 } })).rejects.toThrow(message);
  });
});
