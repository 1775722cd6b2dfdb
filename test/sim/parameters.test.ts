import { describe, expect, it } from 'vitest';
import { expectMean, expectMoments, failure, LINE, model, simulator, subjects, trialOf } from './support.ts';

const THREE = `${model(`
  [INDIVIDUAL]
  input = {wA, wB, wC, rAB, rAC, rBC}
  DEFINITION:
  A = {distribution=normal, typical=5, sd=wA}
  B = {distribution=normal, typical=0, sd=wB}
  C = {distribution=normal, typical=0, sd=wC}
  correlation = {level=id, r(A, B)=rAB, r(A, C)=rAC, r(B, C)=rBC}
  [LONGITUDINAL]
  input = {A, B, C}
  EQUATION:
  f = A + B + C`)}outputs: {f: {times: 0}}\n`;

const line = (parameters, more = '') => `${LINE}size: 2\noutputs: {y: {times: 0}}\nparameters: ${parameters}\n${more}`;
const VALUES = 'values: {base_pop: 20, omega_base: 0.1, slope: 0.5, a: 3}';
const replicates = (simulate, count) => Array.from({ length: count }, (_, replicate) => simulate(replicate));

describe('random effects', () => {
  it('have their correlations, and an SD of 0 gives the typical value', async () => {
    const trial = await trialOf(
      `${THREE}size: 5000\nparameters: {values: {wA: 0, wB: 2, wC: 3, rAB: 0.1, rAC: 0.1, rBC: -0.6}}`,
    );
    const [a, b, c] = ['A', 'B', 'C'].map((name) => subjects(trial, name));
    expect(new Set(a)).toEqual(new Set([5]));
    expectMoments(c, 0, 3);
    expectMean(
      b.map((value, subject) => value * c[subject]),
      -3.6,
    );
  });

  it('cannot have impossible correlations', async () => {
    expect(
      await failure(`${THREE}size: 1\nparameters: {values: {wA: 1, wB: 1, wC: 1, rAB: 0.9, rAC: 0.9, rBC: -0.9}}`),
    ).toMatch(
      /^InputError 15:14: A, B, C cannot have these correlations together \(rAB, rAC, rBC\).*not positive semi-definite/,
    );
  });

  it('are zero for a typical source, and drawn once for a trial-level id', async () => {
    expect(subjects(await trialOf(line(`{source: typical, ${VALUES}}`)), 'base')).toEqual([20, 20]);
    const simulate = await simulator(line(`{${VALUES}}`, 'levels: {id: trial}\ngroups: {a: {}, b: {}}'));
    const bases = replicates(simulate, 500).map(({ trial }) => subjects(trial, 'base'));
    expect(bases.every((inTrial) => new Set(inTrial).size === 1)).toBe(true);
    expectMoments(
      bases.map(([first]) => first),
      20,
      0.1,
    );
  });
});

describe('uncertainty', () => {
  it('keeps an SD positive, on the log scale with the delta method', async () => {
    const simulate = await simulator(
      line(`{source: population-uncertain, ${VALUES}, standardErrors: {omega_base: 0.08}}`),
    );
    expectMoments(
      replicates(simulate, 2000).map(({ parameters }) => Math.log(parameters.omega_base)),
      Math.log(0.1),
      0.8,
    );
  });

  it('is the same from a covariance matrix as from errors and correlations', async () => {
    const draw = async (uncertainty) =>
      (await simulator(line(`{source: typical-uncertain, ${VALUES}, ${uncertainty}}`)))(4).parameters;
    const one = await draw('standardErrors: {base_pop: 2, a: 0.5}, correlations: [[a, base_pop, -0.4]]');
    const other = await draw('covariance: {names: [a, base_pop], matrix: [[0.25, -0.4], [-0.4, 4]]}');
    expect(other.a).toBeCloseTo(one.a, 12);
    expect(one.a).not.toBe(3);
  });

  it('draws an impossible correlation matrix again, and counts it', async () => {
    const simulate = await simulator(`${THREE}size: 1
parameters:
  source: population-uncertain
  values: {wA: 1, wB: 1, wC: 1, rAB: 0.7, rAC: 0.7, rBC: 0}
  standardErrors: {rBC: 0.3}`);
    const draws = replicates(simulate, 1000);
    // The matrix is possible for rBC from 2 × 0.7² - 1 = -0.02 up, which Φ(atanh(0.02) / 0.3) = 0.52658 of draws are.
    expect(Math.min(...draws.map(({ parameters }) => parameters.rBC))).toBeGreaterThanOrEqual(-0.02);
    expectMean(
      draws.map(({ redraws }) => redraws),
      1 / 0.52658 - 1,
    );
  });

  it("is not passed to a group's own value", async () => {
    const { trial, parameters } = (
      await simulator(
        line(
          `{source: typical-uncertain, ${VALUES}, standardErrors: {base_pop: 2}}`,
          'groups: {a: {}, b: {parameters: {values: {base_pop: 7}}}}',
        ),
      )
    )();
    expect(subjects(trial, 'base')).toEqual([parameters.base_pop, parameters.base_pop, 7, 7]);
  });
});

describe('parameters from a fit', () => {
  const names = ['base_pop', 'omega_base', 'slope', 'a'];
  const result = (fit = {}) =>
    JSON.stringify({
      format: 1,
      fits: [{ analysis: 'only', converged: true, ...fit }],
      estimates: names.map((term, index) => ({ analysis: 'only', term, estimate: 10 + index, standardError: 0.5 })),
      covariances: [
        { analysis: 'only', names, matrix: names.map((row) => names.map((column) => (row === column ? 0.25 : 0))) },
      ],
    });

  it('have its uncertainty, but for those that are overridden', async () => {
    const simulate = await simulator(line('{source: typical-uncertain, from: result.json, values: {slope: 1}}'), {
      'result.json': result(),
    });
    const draws = replicates(simulate, 1000).map(({ parameters }) => parameters);
    expectMoments(
      draws.map(({ base_pop }) => base_pop),
      10,
      0.5,
    );
    expect(new Set(draws.map(({ slope }) => slope))).toEqual(new Set([1]));
  });

  it('are whole rows of a posterior', async () => {
    const files = {
      'result.json': result({ draws: 'draws.csv' }),
      'draws.csv': `chain,draw,${names}\n1,1,1,2,3,4\n1,2,5,6,7,8\n`,
    };
    const simulate = await simulator(line('{source: population-uncertain, from: result.json}'), files);
    const drawn = replicates(simulate, 40).map(({ parameters }) => names.map((name) => parameters[name]).join());
    expect(new Set(drawn)).toEqual(new Set(['1,2,3,4', '5,6,7,8']));
  });
});
