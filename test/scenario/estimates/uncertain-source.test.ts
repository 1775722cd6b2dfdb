import { describe, expect, test } from 'vitest';
import { scenarioFromObject } from '../../../src/node/load.ts';
import { folderWith } from './folder.ts';

const MODEL = '[LONGITUDINAL]\ninput = {a, b, c}\nEQUATION:\ny = a + b + c\n';

async function uncertaintyOf(files: Record<string, string>, written: object) {
  const parameters = { source: 'typical-uncertain', ...written };
  const scenario = { model: MODEL, parameters, size: 1, outputs: { y: { times: 0 } } };
  const loaded = await scenarioFromObject(scenario, folderWith(files), { command: 'run' });
  return loaded.plan({}).source.simulation.parameters.uncertainty;
}

const near = (values: number[]) => values.map((value) => expect.closeTo(value, 12));
const ESTIMATES = { 'populationParameters.txt': 'parameter,value,se_sa,se_lin\na,10,1,1\nb,20,2,2\nc,30,3,3' };
const PARTIAL = { ...ESTIMATES, 'FisherInformation/correlationEstimatesSA.txt': 'a,1,0.6,nan\nb,0.6,1,0\nc,nan,0,1' };
const RESULT = JSON.stringify({
  estimates: ['a', 'b', 'c'].map((term) => ({ analysis: 'x', term, estimate: 10, standardError: 1 })),
});
const EXT = 'TABLE NO. 1\n ITERATION THETA1 THETA2 OBJ\n -1000000000 20 10 7\n -1000000001 0.3 0.4 0\n';
const SUM = { from: 'run.ext', names: { a: 'THETA1 + THETA2' }, values: { b: 0, c: 0 } };

describe('correlations that cannot be found', () => {
  test.each([
    ['no file', ESTIMATES, { from: '.' }, "'a' and 'b'"],
    ['nan', PARTIAL, { from: '.' }, "'a' and 'c'"],
    [
      'a missing row',
      { ...ESTIMATES, 'FisherInformation/correlationEstimatesSA.txt': 'a,1,0\nb,0,1' },
      { from: '.' },
      "'a' and 'c'",
    ],
    ['a fit without a matrix', { 'result.json': RESULT }, { from: '.' }, "'a' and 'b'"],
    ['no .cov', { 'run.ext': EXT }, SUM, "the terms that make up 'a'"],
  ])('%s is refused', async (_, files, written, which) => {
    await expect(uncertaintyOf(files, written)).rejects.toThrow(new RegExp(`of ${which}.*'correlations: none'`));
  });

  test('`none` takes all estimates as independent', async () => {
    const { factor } = await uncertaintyOf(PARTIAL, { from: '.', correlations: 'none' });
    expect([...factor]).toEqual(near([1, 0, 0, 0, 2, 0, 0, 0, 3]));
    expect([...(await uncertaintyOf({ 'run.ext': EXT }, { ...SUM, correlations: 'none' })).factor]).toEqual(
      near([0.5]),
    );
  });

  test('only the parameters that are drawn need them', async () => {
    const { factor } = await uncertaintyOf(PARTIAL, { from: '.', values: { c: 1 } });
    expect([factor[0], factor[2], factor[3]]).toEqual(near([1, 1.2, 1.6]));
    expect(await uncertaintyOf(ESTIMATES, { from: '.', source: 'typical' })).toBeUndefined();
  });

  test("Monolix's covariance file holds them too, on any scale", async () => {
    const files = { ...ESTIMATES, 'FisherInformation/covarianceEstimatesLin.txt': 'a,100,12,0\nb,12,4,0\nc,0,0,7' };
    expect((await uncertaintyOf(files, { from: '.' })).factor[3]).toBeCloseTo(1.2, 12);
  });

  test('no other word will do', async () => {
    await expect(uncertaintyOf(ESTIMATES, { from: '.', correlations: 'no' })).rejects.toThrow('is a list, or none');
  });
});

describe("a fit's scales", () => {
  const fitted = (scale: string, scales?: object) => ({
    'result.json': JSON.stringify({
      inputs: { scenario: { analyses: { x: { method: 'focei', scales } } } },
      estimates: [{ analysis: 'x', term: 'a', estimate: 0.5, standardError: 0.25, scale }],
    }),
  });
  const written = { from: '.', values: { b: 0, c: 0 } };

  test.each([
    ['log', 0.5],
    ['logit', 1],
    ['identity', 0.25],
  ])('%s is taken, with the standard error by the delta method', async (kind, sd) => {
    const { scales, factor } = await uncertaintyOf(fitted(kind, { a: kind }), written);
    expect([scales[0].kind, ...factor]).toEqual([kind, ...near([sd])]);
  });

  test("they yield to the scenario's, and pass through a name but not an expression", async () => {
    const kindOf = async (more: object) => (await uncertaintyOf(fitted('log'), { from: '.', ...more })).scales[0].kind;
    expect(await kindOf({ ...written, scales: { a: 'identity' } })).toBe('identity');
    expect(await kindOf({ names: { b: 'a' }, values: { a: 0, c: 0 } })).toBe('log');
    expect(await kindOf({ names: { b: 'a + 9' }, values: { a: 0, c: 0 } })).toBe('identity');
  });

  test('a default does not settle whether a parameter can change sign', async () => {
    await expect(uncertaintyOf(fitted('identity'), written)).rejects.toThrow('say whether it can change sign');
  });
});
