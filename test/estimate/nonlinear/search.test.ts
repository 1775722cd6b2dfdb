import { describe, expect, test } from 'vitest';
import { createFitter } from '../../../src/estimate/analysis.ts';
import {
  CONTEXT,
  caseData,
  csv,
  estimatesOf,
  fitData,
  fitsOf,
  LINE,
  model,
  oral,
  planOf,
  termOf,
  trialOf,
} from './support.ts';

const THEOPHYLLINE = caseData('estimation/data/theophylline.csv');
const ORAL = model(oral('', 'constant(a)'));
/** FOCEI's maximum, from the estimation cases' reference.R, confirmed by nlmixr2. */
const BEST = {
  ka_pop: 1.59024,
  omega_ka: 0.63432,
  V_pop: 31.8089,
  omega_V: 0.13842,
  Cl_pop: 2.75153,
  omega_Cl: 0.26286,
  a: 0.69441,
};
const BEST_COST = 359.403185;

const scaled = (factor) =>
  JSON.stringify(Object.fromEntries(Object.entries(BEST).map(([name, value]) => [name, value * factor])));

const curve = (inputs, formula) =>
  model(
    `[LONGITUDINAL]\ninput = {${inputs}, a}\nEQUATION:\nf = ${formula}\nDEFINITION:\ny = {distribution=normal, prediction=f, errorModel=constant(a)}`,
  );
const POINTS = csv('ID,TIME,y 1,1,2.3 1,2,3.8 1,3,6.4 1,4,7.7 1,5,10.4');

describe('starts', () => {
  test.each([
    ['half the estimates', `initial: ${scaled(0.5)}`],
    ['twice the estimates', `initial: ${scaled(2)}`],
    ['SDs of zero', 'initial: {ka_pop: 1, V_pop: 30, Cl_pop: 3, omega_ka: 0, omega_V: 0, omega_Cl: 0, a: 1}'],
    ['nothing', 'bounds: {V_pop: [10, 100]}'],
  ])('from %s, the fit reaches the same maximum', async (_, keys) => {
    const fit = await fitData(ORAL, THEOPHYLLINE, `method: focei, ${keys}`);
    expect(fit.status).toBe('converged');
    expect(fit.minus2LogLikelihood).toBeCloseTo(BEST_COST, 4);
    for (const [name, value] of Object.entries(BEST)) {
      expect(termOf(fit, name).estimate / value).toBeCloseTo(1, 3);
    }
    expect(termOf(fit, 'V_pop').standardError / 1.482704).toBeCloseTo(1, 2);
  });

  test('the units of the data change no test', async () => {
    const jaws = caseData('estimation/data/jaws.csv');
    const larger = jaws.replace(/^([MF]\d+,\d+),([\d.]+)/gm, (_, before, y) => `${before},${1000 * y}`);
    const zOf = async (data) => {
      const { estimate, standardError } = termOf(await fitData(LINE, data), 'slope');
      return estimate / standardError;
    };
    expect((await zOf(larger)) / (await zOf(jaws))).toBeCloseTo(1, 3);
  });

  const WAVE = curve('k', 'sin(k*t)');
  const SINE = csv(
    `TIME,y ${[0, 0.5, 1.1, 1.5, 2.2, 2.6, 3].map((t, at) => `${t},${Math.sin(5 * t) + (at % 2 ? 0.05 : -0.05)}`).join(' ')}`,
  );

  test('dispersed starts find a higher maximum, and are all reported', async () => {
    const start = 'method: focei, initial: {k: 2.5, a: 1}';
    const [single, many] = [await fitData(WAVE, SINE, start), await fitData(WAVE, SINE, `${start}, starts: 40`)];
    expect(termOf(single, 'k').estimate).toBeLessThan(4);
    expect(termOf(many, 'k').estimate).toBeCloseTo(5, 1);
    const { starts } = many.diagnose();
    expect(starts).toHaveLength(40);
    expect(starts[0].minus2LogLikelihood).toBe(single.minus2LogLikelihood);
  });

  test('a fit can start again from a nested one', async () => {
    const analyses =
      'analyses: {free: {method: focei, initial: {k: 2.5, a: 1}}, nested: {method: focei, fixed: {k: 4.9}}}';
    const plan = await planOf(`${WAVE}data: {file: data.csv}\n${analyses}`, { 'data.csv': SINE });
    const [free, nested] = plan.analyses.map(createFitter);
    const restartFrom = nested.fit(trialOf(plan), CONTEXT);
    expect(free.fit(trialOf(plan), CONTEXT).minus2LogLikelihood).toBeGreaterThan(restartFrom.minus2LogLikelihood);
    expect(free.fit(trialOf(plan), { ...CONTEXT, restartFrom }).minus2LogLikelihood).toBeLessThan(
      restartFrom.minus2LogLikelihood,
    );
  });
});

describe('boundaries', () => {
  test('a variance of zero has converged, and is marked', async () => {
    const fit = await fitData(
      LINE,
      csv('ID,TIME,y 1,0,1 1,1,3 2,0,1 2,1,3 3,0,1 3,1,3'),
      'method: focei, fixed: {slope: 0}',
    );
    expect(fit).toMatchObject({ status: 'boundary', reason: 'omega_base is on a boundary', parameterCount: 3 });
    expect(termOf(fit, 'omega_base')).toMatchObject({ estimate: 0, mark: 'boundary', standardError: Number.NaN });
    expect(termOf(fit, 'slope')).toMatchObject({ estimate: 0, mark: 'fixed' });
    // By maximum likelihood the residual variance is 6/6, and the mean's is a sixth of that.
    expect(termOf(fit, 'a').estimate).toBeCloseTo(1, 4);
    expect(termOf(fit, 'base_pop').estimate).toBeCloseTo(2, 4);
    expect(termOf(fit, 'base_pop').standardError).toBeCloseTo(Math.sqrt(1 / 6), 3);
  });

  test.each(['[0, 1.5]', '[-.inf, 1.5]', '[0.5, 1.5]}, scales: {k: log'])(
    'an estimate stops at a bound: %s',
    async (bounds) => {
      const fit = await fitData(curve('k', 'k*t'), POINTS, `method: focei, initial: {k: 1}, bounds: {k: ${bounds}}`);
      expect(termOf(fit, 'k')).toMatchObject({ estimate: expect.closeTo(1.5, 12), mark: 'boundary' });
    },
  );

  test('effects that move as one have a correlation of 1', async () => {
    const lines = model(`
      [INDIVIDUAL]
      input = {b0, w0, b1, w1, r}
      DEFINITION:
      base = {distribution=normal, typical=b0, sd=w0}
      slope = {distribution=normal, typical=b1, sd=w1}
      correlation = {r(base, slope)=r}
      [LONGITUDINAL]
      input = {base, slope, a}
      EQUATION:
      f = base + slope*t
      DEFINITION:
      y = {distribution=normal, prediction=f, errorModel=constant(a)}`);
    // Each line's own intercept and slope are both its id: the errors are orthogonal to them.
    const rows = [1, 2, 3, 4, 5].flatMap((id) =>
      [0.2, -0.4, 0.2].map((error, t) => `${id},${t},${id + id * t + error}`),
    );
    const fit = await fitData(
      lines,
      csv(`ID,TIME,y ${rows.join(' ')}`),
      'method: focei, initial: {b0: 1, w0: 1, b1: 1, w1: 1, r: -0.8, a: 1}',
    );
    expect(fit.reason).toBe('r is on a boundary');
    expect(termOf(fit, 'r').estimate).toBe(1);
  });
});

describe('parameters that the data cannot identify', () => {
  test.each([
    ['(p + q)*t', 'p, q'],
    ['p*q*t', 'p, q'],
    ['p*t + 0*q', 'q'],
  ])('in %s are named, and get no standard error', async (formula, names) => {
    const fit = await fitData(
      curve('c, p, q', `c + ${formula}`),
      POINTS,
      'method: focei, initial: {c: 1, p: 1, q: 3, a: 1}',
    );
    expect(fit.reason).toBe(`the data cannot identify ${names}`);
    expect(termOf(fit, 'q')).toMatchObject({ mark: 'unidentified', standardError: Number.NaN });
    expect(fit.covariance.names).not.toContain('q');
    // The intercept is as in the straight line, whose x has mean 3 and a sum of squares of 10.
    const { c, a } = estimatesOf(fit);
    expect(c).toBeCloseTo(0.09, 3);
    expect(termOf(fit, 'c').standardError / a).toBeCloseTo(Math.sqrt(1 / 5 + 9 / 10), 2);
  });

  test('include one whose estimate is infinite', async () => {
    const logistic = model(
      '[LONGITUDINAL]\ninput = {b0, b1, x}\nDEFINITION:\ny = {type=categorical, categories={0, 1}, logit(P(y=1)) = b0 + b1*x}',
    );
    const fit = await fitData(logistic, csv('x,y 0,0 0,1 0,0 0,1 1,1 1,1 1,1'));
    expect(fit.reason).toBe('the data cannot identify b1');
    expect(termOf(fit, 'b0').standardError).toBeCloseTo(1, 2);
  });
});

test('a random lag time, whose likelihood has kinks and jumps, is fitted', async () => {
  const lagged = oral(
    'Tlag = {distribution=logNormal, typical=Tlag_pop, sd=omega_Tlag}',
    'combined1(a, b)',
    ', Tlag_pop, omega_Tlag',
  ).replaceAll('ka, V, Cl', 'Tlag, ka, V, Cl');
  const truth = {
    Tlag_pop: 0.8,
    omega_Tlag: 0.5,
    ka_pop: 1.3,
    omega_ka: 0.5,
    V_pop: 8,
    omega_V: 0.2,
    Cl_pop: 0.13,
    omega_Cl: 0.3,
    a: 0.25,
    b: 0.06,
  };
  const plan = await planOf(`${model(lagged)}parameters: {values: ${JSON.stringify(truth)}}
size: 40\ntreatments: [{amount: 100, times: 0}]\noutputs: {y: {times: [0.5, 1, 2, 3, 6, 24, 72]}}\nanalyses: {only: {method: focei}}`);
  const fitter = createFitter(plan.analyses[0]);
  for (const replicate of [0, 1, 2]) {
    const fit = fitter.fit(trialOf(plan, replicate), CONTEXT);
    expect(fit.status).not.toBe('failed');
    const { estimate, standardError } = termOf(fit, 'Tlag_pop');
    expect(Math.abs(estimate - 0.8)).toBeLessThan(4 * standardError);
    expect(standardError).toBeLessThan(0.15);
  }
});

test("a subject's mode that a kink walls off is found from any start", async () => {
  const lagged = model(`[INDIVIDUAL]\ninput = {T0, om, V0, oV}\nDEFINITION:
Tlag = {distribution=logNormal, typical=T0, sd=om}\nV = {distribution=logNormal, typical=V0, sd=oV}
[LONGITUDINAL]\ninput = {Tlag, V, ka, Cl, a}\nEQUATION:\nf = pkmodel(Tlag, ka, V, Cl)
DEFINITION:\ny = {distribution=normal, prediction=f, errorModel=constant(a)}`);
  const { fromTruth, fromNearby } = await fitsOf(
    `${lagged}parameters: {values: {T0: 1, om: 0.3, V0: 10, oV: 0.2, ka: 1, Cl: 1, a: 0.3}}
size: 10\ntreatments: [{amount: 100, times: 0}]\noutputs: {y: {times: [0.5, 1, 2, 4, 10]}}
analyses: {fromTruth: {method: focei}, fromNearby: {method: focei, initial: {T0: 1.09, V0: 9.6, ka: 0.88}}}`,
  );
  expect(fromTruth.minus2LogLikelihood).toBeCloseTo(fromNearby.minus2LogLikelihood, 1);
});

describe('a covariate search', () => {
  const WITH_COVARIATES = curve('c, b1, b2, b3, x1, x2, x3', 'c + b1*x1 + b2*x2 + b3*x3');
  // The columns are orthogonal. Their sums of squares are 64, 1.44 and 0, and the residual's is 4.
  const rows = Array.from({ length: 16 }, (_, row) => {
    const [x1, x2, x3, error] = [0, 1, 2, 3].map((bit) => ((row >> bit) & 1 ? 1 : -1));
    return `${x1},${x2},${x3},${2 * x1 + 0.3 * x2 + 0.5 * error}`;
  });
  const search = (keys) =>
    fitData(
      WITH_COVARIATES,
      csv(`x1,x2,x3,y ${rows.join(' ')}`),
      `method: focei, covariateSearch: {candidates: [b1, b2, b3]${keys}}`,
    );
  const taken = (fit) => fit.diagnose().covariateSteps.filter((step) => step.taken);

  test('goes forward at one level, and backward at a stricter one', async () => {
    const fit = await search('');
    expect(taken(fit).map(({ direction, term }) => `${direction} ${term}`)).toEqual([
      'forward b1',
      'forward b2',
      'backward b2',
    ]);
    expect(taken(fit)[1].change).toBeCloseTo(16 * Math.log(4 / 5.44), 4);
    expect(fit.terms.filter(({ mark }) => mark === 'fixed').map(({ name }) => name)).toEqual(['b2', 'b3']);
    expect(fit.parameterCount).toBe(3);
  });

  test('can go backward alone, from the full model', async () => {
    expect(taken(await search(', direction: backward, stay: 0.05')).map(({ term }) => term)).toEqual(['b3']);
  });
});

test('a simulated trial that the model cannot have given fails, with a reason that can be counted', async () => {
  const logModel = JSON.stringify(
    '[LONGITUDINAL]\ninput = {f, a}\nDEFINITION:\ny = {distribution=logNormal, prediction=f, errorModel=constant(a)}',
  );
  const { only } = await fitsOf(
    `${curve('c', 'c')}parameters: {values: {c: 0, a: 1}}\nsize: 20\noutputs: {y: {times: 0}}\nanalyses: {only: {method: focei, model: ${logModel}}}`,
  );
  expect(only).toMatchObject({
    status: 'failed',
    reason: "a value of 'y' is outside the range of its log-normal distribution",
  });
});
