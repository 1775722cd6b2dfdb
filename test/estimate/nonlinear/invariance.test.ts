// No unit or origin of a response, a time or a covariate may change what a fit concludes. All data are simulated.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRandom, streamAt } from '../../../src/numerics/random.ts';
import { fitOf } from '../formula/support.ts';
import { caseData, curveIn, fitData, model, tableOf, termOf } from './support.ts';

const check = (numRuns, ...property) =>
  fc.assert(fc.asyncProperty(...property), {
    seed: 1,
    numRuns,
  });
const unit = fc.integer({ min: -9, max: 9 }).map((power) => 10 ** power);
const origin = fc.constantFrom(0, 2018, -300, 40_000);

const random = createRandom(streamAt(1, 'invariance'));
const levels = Array.from({ length: 12 }, () => ({ x: 6 * random.uniform(), effect: random.normal() }));
const ROWS = Array.from({ length: 48 }, (_, row) => ({
  id: 1 + (row >> 2),
  ...levels[row >> 2],
  noise: random.normal(),
  chance: random.uniform(),
}));

const zOf = (fit, name) => termOf(fit, name).estimate / termOf(fit, name).standardError;
const marked = (fit) => fit.terms.filter(({ mark }) => mark).map(({ name, mark }) => `${name} ${mark}`);
const from = (initial) => `method: focei${initial ? `, initial: ${JSON.stringify(initial)}` : ''}`;

test('a parabola has the test of least squares, from starts that ignore the units', async () => {
  const rows = ROWS.map(({ x, noise }) => ({ x, y: 3 + x - 0.4 * x * x + noise }));
  // The variance by maximum likelihood is on n, and not n − 3, degrees of freedom.
  const expected = zOf(await fitOf('y ~ x + I(x^2)', rows), 'I(x^2)') * Math.sqrt(48 / 45);
  const start = fc.constantFrom(undefined, { c0: 1, c1: 1, c2: 1 }, { c0: 0, c1: 0, c2: 0, a: 1 });
  await check(10, unit, unit, origin, start, async (ofY, ofX, shift, initial) => {
    const moved = rows.map(({ x, y }) => ({ x: (x + shift) * ofX, y: y * ofY }));
    const fit = await fitData(curveIn('c0, c1, c2', 'c0 + c1*x + c2*x^2'), tableOf(moved), from(initial));
    expect(fit).toMatchObject({ status: 'converged' });
    expect(zOf(fit, 'c2') / expected).toBeCloseTo(1, 3);
  });
});

test('a sigmoid curve has the same tests, with starts or without', async () => {
  const sigmoid = curveIn('E0, Emax, D50', 'E0 + Emax*x^2/(D50^2 + x^2)');
  const fitIn = (ofY, ofX, started) =>
    fitData(
      sigmoid,
      tableOf(ROWS.map(({ x, noise }) => ({ x: x * ofX, y: (5 + (20 * x * x) / (4 + x * x) + noise) * ofY }))),
      from(started && { E0: ofY, Emax: 50 * ofY, D50: 5 * ofX }),
    );
  const plain = await fitIn(1, 1, true);
  await check(10, unit, unit, fc.boolean(), async (ofY, ofX, started) => {
    const fit = await fitIn(ofY, ofX, started);
    expect(fit).toMatchObject({ status: 'converged' });
    for (const name of ['Emax', 'D50']) {
      expect(Math.abs(zOf(fit, name) / zOf(plain, name))).toBeCloseTo(1, 3);
    }
  });
});

test("a mixed model has the test of the formula's", async () => {
  const rows = ROWS.map(({ id, x, effect, noise }) => ({ id, x, y: 10 + x + effect + noise / 2 }));
  const expected = zOf(await fitOf({ formula: 'y ~ x + (1 | id)', reml: false }, rows), 'x');
  const mixed = model(`[INDIVIDUAL]\ninput = {typical, omega, beta, x}\nDEFINITION:
level = {distribution=normal, typical=typical, covariate=x, coefficient=beta, sd=omega}
[LONGITUDINAL]\ninput = {level, a}\nDEFINITION:\ny = {distribution=normal, prediction=level, errorModel=constant(a)}`);
  await check(10, unit, unit, origin, async (ofY, ofX, shift) => {
    const fit = await fitData(mixed, tableOf(rows.map(({ id, x, y }) => ({ id, x: (x + shift) * ofX, y: y * ofY }))));
    expect(fit).toMatchObject({ status: 'converged' });
    expect(zOf(fit, 'beta') / expected).toBeCloseTo(1, 2);
  });
});

test("a logistic model has the test of the formula's", async () => {
  const rows = ROWS.map(({ x, chance }) => ({ x, y: Number(chance < 1 / (1 + Math.exp(2 - 0.7 * x))) }));
  const expected = zOf(await fitOf({ formula: 'y ~ x', family: 'binomial' }, rows), 'x');
  const logistic = model(
    '[LONGITUDINAL]\ninput = {b0, b1, x}\nDEFINITION:\ny = {type=categorical, categories={0, 1}, logit(P(y=1)) = b0 + b1*x}',
  );
  await check(8, unit, origin, fc.constantFrom(undefined, { b0: 0, b1: 0 }), async (ofX, shift, initial) => {
    const fit = await fitData(logistic, tableOf(rows.map(({ x, y }) => ({ x: (x + shift) * ofX, y }))), from(initial));
    expect(fit).toMatchObject({ status: 'converged' });
    expect(zOf(fit, 'b1') / expected).toBeCloseTo(1, 2);
  });
});

test('a ridge marks the terms along it, and no others', async () => {
  const rows = ROWS.map(({ x, noise }) => ({ x, y: 3 + x + 2 * Math.sin(2 * x) + noise }));
  const expected =
    zOf(
      await fitOf(
        'y ~ x + w',
        rows.map((row) => ({ ...row, w: Math.sin(2 * row.x) })),
      ),
      'w',
    ) * Math.sqrt(48 / 45);
  const ridge = fc.constantFrom(['(p + q)*x', 'p q'], ['p*q*x', 'p q'], ['p*x + q*(x - ORIGIN)', 'c p q']);
  await check(10, unit, unit, origin, ridge, async (ofY, ofX, shift, [line, names]) => {
    const formula = `c + ${line.replace('ORIGIN', (shift + 1) * ofX)} + d*sin(2*(x/${ofX} - (${shift})))`;
    const moved = rows.map(({ x, y }) => ({ x: (x + shift) * ofX, y: y * ofY }));
    const fit = await fitData(
      curveIn('c, p, q, d', formula),
      tableOf(moved),
      from({ c: ofY, p: ofY / ofX, q: line.includes('p*q') ? 2 : ofY / ofX, d: ofY }),
    );
    expect(marked(fit)).toEqual(names.split(' ').map((name) => `${name} unidentified`));
    expect(zOf(fit, 'd') / expected).toBeCloseTo(1, 3);
  });
});

const [, ...THEOPHYLLINE] = caseData('estimation/data/theophylline.csv')
  .trim()
  .split('\n')
  .map((line) => line.split(','));
const kinetics = (fraction) =>
  model(`[INDIVIDUAL]\ninput = {ka_pop, omega_ka, V_pop, omega_V, Cl_pop, omega_Cl, beta, x}\nDEFINITION:
ka = {distribution=logNormal, typical=ka_pop, sd=omega_ka}
V = {distribution=logNormal, typical=V_pop, covariate=x, coefficient=beta, sd=omega_V}
Cl = {distribution=logNormal, typical=Cl_pop, sd=omega_Cl}
[LONGITUDINAL]\ninput = {ka, V, Cl, a${fraction ? ', F' : ''}}\nEQUATION:\nCc = pkmodel(ka, V, Cl${fraction ? ', p=F' : ''})
DEFINITION:\ny = {distribution=normal, prediction=Cc, errorModel=constant(a)}`);

test.each([
  ['no mark', false, []],
  ['the marks of a bioavailability', true, ['V_pop unidentified', 'Cl_pop unidentified', 'F unidentified']],
])('a population model of theophylline has the same test, and %s', async (_, fraction, marks) => {
  const fitIn = (ofY, ofTime, ofX, shift) => {
    const rows = THEOPHYLLINE.map(([ID, time, AMT, y, weight]) => ({
      ID,
      TIME: time * ofTime,
      AMT,
      y: Number.isNaN(Number.parseFloat(y)) ? '.' : y * ofY,
      x: (Number(weight) + shift) * ofX,
    }));
    const initial = {
      ka_pop: 1 / ofTime,
      V_pop: 20 / ofY,
      Cl_pop: 2 / ofY / ofTime,
      beta: 0,
      ...(fraction && { F: 0.8 }),
    };
    return fitData(kinetics(fraction), tableOf(rows), from(initial));
  };
  const plain = await fitIn(1, 1, 1, -70);
  await check(3, unit, fc.constantFrom(1 / 24, 3600), unit, fc.constantFrom(2018, -300), async (...units) => {
    const fit = await fitIn(...units);
    expect(fit.status).toBe(plain.status);
    expect(marked(fit)).toEqual(marks);
    expect(zOf(fit, 'beta') / zOf(plain, 'beta')).toBeCloseTo(1, 2);
  });
});
