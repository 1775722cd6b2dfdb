import { describe, expect, test } from 'vitest';
import { csv, estimatesOf, fitData, fitsOf, LINE, LINE_VALUES, model, normalNll, termOf } from './support.ts';

// Every expected value here is a closed form, written out beside it.

const direct = (inputs, observation, equations = '') =>
  model(`[LONGITUDINAL]\ninput = {${inputs}}\nEQUATION:\n${equations}\nDEFINITION:\ny = {${observation}}`);

const costOf = async (modelKey, data, fixed) =>
  (await fitData(modelKey, csv(data), `method: laplace, fixed: {${fixed}}`)).minus2LogLikelihood;

/** −2 log density of a normal vector, by elimination. */
function multinormalNll(residuals, covariance) {
  const rows = residuals.map((residual, i) => [...residuals.map((_, j) => covariance(i, j)), residual]);
  let cost = 0;
  for (const [i, pivot] of rows.entries()) {
    cost += normalNll(pivot.at(-1), 0, Math.sqrt(pivot[i]));
    for (const row of rows.slice(i + 1)) {
      const factor = row[i] / pivot[i];
      for (const j of row.keys()) {
        row[j] -= factor * pivot[j];
      }
    }
  }
  return cost;
}

describe('continuous observations', () => {
  const NORMAL = direct('f, a', 'distribution=normal, prediction=f, errorModel=constant(a)');

  test.each([
    [2, -1.841022],
    [41, -804.6084],
  ])('a value below a limit of 1, at a prediction of %d, scores log Φ', async (f, expected) => {
    expect((await costOf(NORMAL, 'DV,CENS 1,1', `f: ${f}, a: 1`)) / -2 / expected).toBeCloseTo(1, 6);
  });

  test('a value may be censored from above, or within an interval', async () => {
    // 1 − Φ(1) = 0.15865525 and Φ(1) − Φ(−1) = 0.68268949.
    expect(await costOf(NORMAL, 'DV,CENS 3,-1', 'f: 2, a: 1')).toBeCloseTo(-2 * Math.log(0.15865525), 6);
    expect(await costOf(NORMAL, 'DV,CENS,LIMIT 3,1,1', 'f: 2, a: 1')).toBeCloseTo(-2 * Math.log(0.68268949), 6);
  });

  test.each([
    ['combined1', 7],
    ['combined2', 5],
  ])('%s has its own SD', async (name, sd) => {
    const combined = direct('f, a, b', `distribution=normal, prediction=f, errorModel=${name}(a, b)`);
    expect(await costOf(combined, 'DV 12', 'f: 10, a: 3, b: 0.4')).toBeCloseTo(normalNll(12, 10, sd), 10);
  });

  test('the likelihood is on the scale of the values as recorded', async () => {
    const bounded = direct('f, a', 'distribution=logitNormal, min=0, max=10, prediction=f, errorModel=constant(a)');
    const expected = normalNll(Math.log(2 / 8), 0, 0.5) + 2 * Math.log((2 * 8) / 10);
    expect(await costOf(bounded, 'DV 2', 'f: 5, a: 0.5')).toBeCloseTo(expected, 10);
  });

  const BOLUS = (error) =>
    direct('V, Cl, a', `distribution=normal, prediction=Cc, errorModel=${error}(a)`, 'Cc = pkmodel(V, Cl)');

  test('a sample sees a dose at its own time only if its row comes after it', async () => {
    const rows = (last) => `ID,TIME,AMT,DV 1,0,100,. ${last}`;
    const fixed = 'V: 10, Cl: 1, a: 1';
    expect(await costOf(BOLUS('constant'), rows('1,12,.,0 1,12,100,.'), fixed)).toBeCloseTo(
      normalNll(0, 3.011942, 1),
      4,
    );
    expect(await costOf(BOLUS('constant'), rows('1,12,100,. 1,12,.,0'), fixed)).toBeCloseTo(
      normalNll(0, 13.011942, 1),
      4,
    );
  });

  test('a reset, or time that restarts, forgets the doses before it', async () => {
    const expected = 2 * normalNll(9, 10 * Math.exp(-0.1), 1);
    const fixed = 'V: 10, Cl: 1, a: 1';
    const reset = 'ID,TIME,AMT,DV,EVID 1,0,100,.,1 1,1,.,9,0 1,2,100,.,4 1,3,.,9,0';
    const restart = 'ID,OCC,TIME,AMT,DV 1,1,0,100,. 1,1,1,.,9 1,2,0,100,. 1,2,1,.,9';
    expect(await costOf(BOLUS('constant'), reset, fixed)).toBeCloseTo(expected, 8);
    expect(await costOf(BOLUS('constant'), restart, fixed)).toBeCloseTo(expected, 8);
  });

  test('a zero before the first dose says nothing under a proportional error', async () => {
    const cost = await costOf(
      BOLUS('proportional'),
      'ID,TIME,AMT,DV 1,0,.,0 1,0,100,. 1,0,.,11',
      'V: 10, Cl: 1, a: 0.1',
    );
    expect(cost).toBeCloseTo(normalNll(11, 10, 1), 10);
  });

  test('each observation uses the regressors on its own row, and a regressor may be an output', async () => {
    const line = direct('x, k, a', 'distribution=normal, prediction=f, errorModel=constant(a)', 'f = k*x');
    const fit = await fitData(
      line,
      csv('ID,TIME,y,z 1,0,2.2,1 1,0,3.9,2 1,1,4.1,.'),
      'method: focei, regressors: {x: z}',
    );
    expect(termOf(fit, 'k').estimate).toBeCloseTo((2.2 + 7.8 + 8.2) / 9, 5);
  });

  test('a subject who lacks a covariate is left out, and counted', async () => {
    const line = direct('x, k, a', 'distribution=normal, prediction=f, errorModel=constant(a)', 'f = k*x');
    const fit = await fitData(line, csv('ID,TIME,y,x 1,0,2,1 1,1,3,1 2,0,9,. 2,1,9,. 3,0,5,2'));
    expect(fit).toMatchObject({ subjects: 2, observations: 3, rowsLeftOut: 2 });
  });
});

describe('discrete observations', () => {
  test('a Markov chain is estimated by the shares of its steps', async () => {
    const chain = direct(
      'stay, back',
      'type=categorical, categories={a, b}, dependence=Markov, P(y=a|y_p=a) = stay, P(y=a|y_p=b) = back',
    );
    const fit = await fitData(
      chain,
      csv(`ID,TIME,y ${[...'aaabbabbb'].map((state, time) => `1,${time},${state}`).join(' ')}`),
    );
    expect(estimatesOf(fit).stay).toBeCloseTo(2 / 4, 4);
    expect(estimatesOf(fit).back).toBeCloseTo(1 / 4, 4);
    expect(fit.minus2LogLikelihood).toBeCloseTo(-2 * Math.log(0.5 * 0.5 ** 4 * 0.25 * 0.75 ** 3), 6);
  });

  test('a chain whose rates fade together moves by their integrals', async () => {
    const chain = direct(
      'u, v',
      'type=categorical, categories={1, 2}, dependence=Markov, transitionRate(1,2) = u*exp(-t), transitionRate(2,1) = v*exp(-t)',
    );
    const mixed = (from, to) => 1 - Math.exp(-0.9 * (Math.exp(-from) - Math.exp(-to)));
    const chance = 0.5 * (0.7 / 0.9) * mixed(1, 2) * (0.2 / 0.9) * mixed(2, 5);
    expect(await costOf(chain, 'ID,TIME,y 1,1,1 1,2,2 1,5,1', 'u: 0.7, v: 0.2')).toBeCloseTo(-2 * Math.log(chance), 4);
  });

  test('a chain with one rate that ends between two records follows the forward equations, before time 0 too', async () => {
    const chain = direct(
      'u, v',
      'type=categorical, categories={1, 2}, dependence=Markov, transitionRate(1,2) = u*(t < 1), transitionRate(2,1) = v',
    );
    const chance = 0.5 * (0.7 / 0.9) * (1 - Math.exp(-0.9 * 3)) * Math.exp(-0.2 * 4) * (1 - Math.exp(-0.2));
    const cost = await costOf(chain, 'ID,TIME,y 1,-2,1 1,5,2 1,6,1', 'u: 0.7, v: 0.2');
    expect(cost).toBeCloseTo(-2 * Math.log(chance), 4);
  });

  test.each([0.1, 3, 400])('a chain in continuous time moves by the exponential of its rates, over %d', async (gap) => {
    const chain = direct(
      'u, v',
      'type=categorical, categories={1, 2}, dependence=Markov, transitionRate(1,2) = u, transitionRate(2,1) = v',
    );
    const moved = (0.7 / 0.9) * (1 - Math.exp(-0.9 * gap));
    expect(await costOf(chain, `ID,TIME,y 1,0,1 1,${gap},2`, 'u: 0.7, v: 0.2')).toBeCloseTo(
      -2 * Math.log(0.5 * moved),
      9,
    );
  });

  test('repeated events give events over time at risk', async () => {
    const fit = await fitData(
      direct('h', 'type=event, hazard=h'),
      csv('ID,TIME,y 1,2,1 1,5,1 1,10,0 2,3,1 2,10,0 3,10,0'),
    );
    expect(termOf(fit, 'h').estimate).toBeCloseTo(3 / 30, 5);
    expect(termOf(fit, 'h').standardError).toBeCloseTo(Math.sqrt(3) / 30, 3);
  });

  test('follow-up ends with the last event that there can be', async () => {
    const once = direct('h', 'type=event, maxEventNumber=1, hazard=h');
    expect(await costOf(once, 'ID,TIME,y 1,2,1 1,10,0', 'h: 0.1')).toBeCloseTo(-2 * (Math.log(0.1) - 0.2), 6);
  });

  test('an interval-censored event came since the row before', async () => {
    const events = (most) => direct('h', `type=event, eventType=intervalCensored, ${most} hazard=h`);
    const once = await costOf(events('maxEventNumber=1,'), 'ID,TIME,y 1,4,0 1,9,1', 'h: 0.1');
    expect(once).toBeCloseTo(-2 * Math.log(Math.exp(-0.4) - Math.exp(-0.9)), 6);
    const twice = 'ID,TIME,y 1,4,0 1,9,1 1,9,1';
    expect(await costOf(events(''), twice, 'h: 0.1')).toBeCloseTo(-2 * Math.log((Math.exp(-0.9) * 0.5 ** 2) / 2), 6);
    const atLeastTwo = Math.exp(-0.4) * (1 - Math.exp(-0.5) * 1.5);
    expect(await costOf(events('maxEventNumber=2,'), twice, 'h: 0.1')).toBeCloseTo(-2 * Math.log(atLeastTwo), 6);
  });
});

describe('random effects', () => {
  const NESTED = model(`
    [INDIVIDUAL]
    input = {mu, omega, gamma}
    DEFINITION:
    f = {distribution=normal, typical=mu, varlevel={id, id*occ}, sd={omega, gamma}}
    [LONGITUDINAL]
    input = {f, a}
    DEFINITION:
    y = {distribution=normal, prediction=f, errorModel=constant(a)}`);
  const FIXED = 'fixed: {mu: 10, omega: 2, gamma: 1, a: 0.5}';
  const nested = (residuals, inner) =>
    multinormalNll(residuals, (i, j) => 4 + (inner[i] === inner[j]) + 0.25 * (i === j));

  test.each(['focei', 'laplace', 'agq'])('%s is exact for occasions within a subject', async (method) => {
    const fit = await fitData(
      NESTED,
      csv('ID,OCC,TIME,y 1,1,0,11 1,1,1,12 1,2,2,8 1,2,3,9.5'),
      `method: ${method}, ${FIXED}`,
    );
    expect(fit.minus2LogLikelihood).toBeCloseTo(nested([1, 2, -2, -0.5], [1, 1, 2, 2]), 9);
  });

  test('under levels {id: trial, occasion: group}, effects are those of the trial and its groups', async () => {
    const data = csv('TRIAL,GROUP,ID,y 1,a,1,11 1,b,2,8 1,a,3,12 2,a,4,9 2,b,5,7');
    const fit = await fitData(`${NESTED}levels: {id: trial, occasion: group}\n`, data, `method: focei, ${FIXED}`);
    expect(fit.minus2LogLikelihood).toBeCloseTo(nested([1, -2, 2], [1, 2, 1]) + nested([-1, -3], [1, 2]), 9);
    expect(fit.subjects).toBe(5);
  });

  test('with sameSubjects, a subject is one unit over all the groups', async () => {
    const design = 'sameSubjects: true\nsize: 30\ngroups: {a: {}, b: {}}\noutputs: {y: {times: 0}}\n';
    const { only } = await fitsOf(`${LINE}${LINE_VALUES}${design}analyses: {only: {method: focei, fixed: {slope: 0}}}`);
    expect(only).toMatchObject({ status: 'converged', subjects: 30, observations: 60 });
  });

  test('latent classes are summed over', async () => {
    const mixed = direct(
      'p, a',
      'distribution=normal, prediction=f, errorModel=constant(a)',
      'f = bsmm(t, p, -t, 1 - p)',
    );
    const density = (sign) => Math.exp(-(normalNll(0.5, sign, 2) + normalNll(-1, 2 * sign, 2)) / 2);
    const expected = -2 * Math.log(0.3 * density(1) + 0.7 * density(-1));
    expect(await costOf(mixed, 'ID,TIME,y 1,1,0.5 1,2,-1', 'p: 0.3, a: 2')).toBeCloseTo(expected, 9);
  });

  test('a history is weighted whole, or given its effects, and its ids are its own', async () => {
    const files = { 'past.csv': csv('ID,TIME,y 1,0,26') };
    const fitWith = (keys) =>
      fitData(
        LINE,
        csv('ID,TIME,y 1,0,18'),
        `method: focei, fixed: {base_pop: 20, omega_base: 4, slope: 0, a: 3}, history: {file: past.csv, ${keys}}`,
        files,
      );
    const own = normalNll(18, 20, 5);
    const marginal = await fitWith('weight: 0.25');
    expect(marginal.minus2LogLikelihood).toBeCloseTo(own + 0.25 * normalNll(26, 20, 5), 9);
    expect(marginal).toMatchObject({ subjects: 1, observations: 1 });
    // N(y; b, 9) to the power w is N(y; b, 9/w) times (18π)^((1 − w)/2) / √w.
    const conditional = normalNll(26, 20, Math.sqrt(16 + 36)) - 0.75 * Math.log(18 * Math.PI) + Math.log(0.25);
    expect((await fitWith('weight: 0.25, conditional: true')).minus2LogLikelihood).toBeCloseTo(own + conditional, 9);
  });

  test("a history's own copies are estimated apart, and one that nothing reads is left out", async () => {
    const shifted = direct(
      'base, shift, x, a',
      'distribution=normal, prediction=f, errorModel=constant(a)',
      'f = base + shift*x',
    );
    const past = csv('x,DRUG,y 0,none,9 0,none,11 1,A,14 1,A,16 1,B,19 1,B,21');
    const analysis = 'method: focei, history: {file: past.csv, own: {shift: DRUG}}';
    const fit = await fitData(shifted, csv('x,y 1,11 1,13'), analysis, { 'past.csv': past });
    expect(fit.status).toBe('converged');
    const expected = { base: 10, shift: 2, a: 1, shift_history_A: 5, shift_history_B: 10 };
    expect(estimatesOf(fit)).toEqual(
      Object.fromEntries(Object.entries(expected).map(([name, value]) => [name, expect.closeTo(value, 3)])),
    );
  });
});
