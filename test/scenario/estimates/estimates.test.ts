import { describe, expect, test } from 'vitest';
import { siteAt } from '../../../src/errors/site-at.ts';
import { fileSource } from '../../../src/errors/source.ts';
import { createFiles } from '../../../src/formats/recording-files.ts';
import { DISK } from '../../../src/node/disk.ts';
import { cholesky } from '../../../src/numerics/dense.ts';
import { readEstimates } from '../../../src/scenario/estimates/index.ts';
import { folderWith } from './folder.ts';

/** A site whose places are the keys that lead to it. */
function siteOf(path: string, text = '') {
  return {
    ...siteAt({ file: path, line: 1, column: 1 }),
    at: (key: string) => siteOf(key),
    source: () => fileSource(path, text),
    entries: (map) => Object.entries(map).map(([name, value]) => [name, value, siteOf(name, value)]),
  };
}

const read = (contents: Record<string, string>, from: string, options = {}) =>
  readEstimates(from, options, siteOf('parameters'), createFiles(DISK, folderWith(contents)));

const near = (values: number[]) => values.map((value) => expect.closeTo(value, 12));

describe("a fit's result", () => {
  const term = (analysis: string, name: string, estimate: number, standardError: number | null, mark?: string) => ({
    analysis,
    term: name,
    estimate,
    standardError,
    mark,
  });
  const FILES = {
    'out/result.json': JSON.stringify({
      format: 1,
      fits: [
        { analysis: 'bayes', converged: true, draws: 'draws-1.csv' },
        { analysis: 'lost', converged: false },
      ],
      estimates: [
        ...[
          term('ml', 'a', 1, 2),
          term('ml', 'b', 2, 3),
          term('ml', 'c', 3, null, 'fixed'),
          term('ml', 'd', 4, null, 'unidentified'),
        ],
        ...[term('bayes', 'a', 2, 1), term('bayes', 'x,y', 15, 5), term('lost', 'a', 9, null)],
      ],
      covariances: [
        {
          analysis: 'ml',
          names: ['b', 'a'],
          matrix: [
            [9, -1],
            [-1, 4],
          ],
        },
      ],
    }),
    'out/draws-1.csv': '.chain,.iteration,a,"x,y"\n1,1,1,10\n1,2,3,20\n',
  };

  test('gives one analysis, and says what has no standard error', () => {
    const { values, covariance, withoutError } = read(FILES, 'out', { analysis: 'ml' });
    expect(Object.fromEntries(values)).toEqual({ a: 1, b: 2, c: 3, d: 4 });
    expect([covariance.names, [...covariance.matrix], withoutError]).toEqual([['a', 'b'], near([4, -1, -1, 9]), ['d']]);
  });

  test('gives whole rows of draws, also under other names', () => {
    const draws = (names?: object) => read(FILES, 'out/result.json', { analysis: 'bayes', names }).readDraws();
    expect(draws()).toEqual({ names: ['a', 'x,y'], count: 2, values: Float64Array.of(1, 10, 3, 20) });
    expect(draws({ product: 'a * `x,y`' })).toEqual({ names: ['product'], count: 2, values: Float64Array.of(10, 60) });
  });

  test.each([
    [{}, "parameters:1:1: this result holds several analyses: choose one of ml, bayes, lost with 'analysis'"],
    [{ analysis: 'ML' }, "analysis:1:1: the result has no analysis 'ML'; did you mean 'ml'?"],
    [{ analysis: 'lost' }, "from:1:1: the analysis 'lost' did not converge"],
  ])('refuses %j', (options, message) => expect(() => read(FILES, 'out/result.json', options)).toThrow(message));

  test.each([
    ['{"points": []}', 'this file holds no estimates'],
    ['null', 'this file holds no estimates'],
    ['{"estimates": [', 'this file is not valid JSON'],
  ])('refuses the text %s', (text, message) =>
    expect(() => read({ 'r.json': text }, 'r.json')).toThrow(`from:1:1: ${message}`),
  );
});

describe('Monolix', () => {
  const FILES = {
    'runs/p.mlxtran': "<MONOLIX>\n[SETTINGS]\nGLOBAL:\nexportpath = 'out'\n",
    'runs/out/populationParameters.txt':
      'parameter,value,CV,se_lin,rse_lin\r\nka,1.5,,0.1,7\r\nV,30,,2,7\r\nc,1,,,\r\nw,0.2,20,nan,nan',
    'runs/out/FisherInformation/correlationEstimatesLin.txt': 'V,1,nan,0.5\nw,nan,nan,nan\nka,0.5,nan,1\n',
  };

  test.each(['runs/p.mlxtran', 'runs/out', 'runs/out/populationParameters.txt'])('reads %s', (from) => {
    const { values, covariance, withoutError } = read(FILES, from);
    expect(Object.fromEntries(values)).toEqual({ ka: 1.5, V: 30, c: 1, w: 0.2 });
    expect([covariance.names, [...covariance.matrix], withoutError]).toEqual([
      ['ka', 'V'],
      near([0.01, 0.1, 0.1, 4]),
      ['w'],
    ]);
  });

  test('starting values are never taken for estimates', () => {
    expect(() => read({ 'p.mlxtran': '<PARAMETER>\nka = {value=1}' }, 'p.mlxtran')).toThrow(
      'from:1:1: this project has no results: p/',
    );
  });

  test.each([
    [0.501, true],
    [0.6, false],
  ])('with correlations of -%d, mending for rounding is %s', (r, mended) => {
    const { covariance } = read(
      {
        'populationParameters.txt': 'parameter,value,se_sa\na,1,1\nb,1,1\nc,1,1',
        'FisherInformation/correlationEstimatesSA.txt': `a,1,-0.5,-0.5\nb,-0.5,1,-${r}\nc,-0.5,-${r},1`,
      },
      '.',
    );
    expect(covariance.matrix[5]).toBeCloseTo(-r, 2);
    expect(cholesky(covariance.matrix, 3)).toBe(mended);
  });
});

describe('NONMEM', () => {
  const COLUMNS = 'THETA1 THETA2 SIGMA(1,1) OMEGA(1,1) OMEGA(2,1)';
  const ext = `TABLE NO.  1: First\n ITERATION ${COLUMNS} OBJ\n -1000000000 9 9 9 9 9 9
TABLE NO.  2: Second\n ITERATION ${COLUMNS} OBJ\n 0 1 1 1 1 1 NaN
 -1000000000 2.0E+00 5.0E+00 1.0E+00 2.5E-01 1.0E-01 7\n -1000000001 3.0E-01 1.0E+10 1.0E+10 1.0E-01 1.0E+10 0\n`;
  const cov = `TABLE NO.  2: Second\n NAME ${COLUMNS}\n THETA1 9.0E-02 0 0 1.5E-02 0\n THETA2 0 0 0 0 0
 SIGMA(1,1) 0 0 0 0 0\n OMEGA(1,1) 1.5E-02 0 0 1.0E-02 0\n OMEGA(2,1) 0 0 0 0 0\n`;
  const names = { Cl: '10*THETA(1)', V: 'THETA2', omega: 'sqrt(OMEGA(1,1))', c: 'OMEGA(1,2)' };

  test('the last table, with the covariance by the delta method', () => {
    const { values, covariance } = read({ 'run.ext': ext, 'run.cov': cov }, 'run.ext', { names });
    expect(Object.fromEntries(values)).toEqual({ Cl: 20, V: 5, omega: 0.5, c: 0.1 });
    expect([covariance.names, [...covariance.matrix]]).toEqual([['Cl', 'omega'], near([9, 0.15, 0.15, 0.01])]);
  });

  test('a .cor file serves without a .cov file', () => {
    const cor = cov.replaceAll('1.5E-02', '5.0E-01');
    const { covariance } = read({ 'run.ext': ext, 'run.cor': cor }, 'run.ext', { names });
    expect([...covariance.matrix]).toEqual(near([9, 0.15, 0.15, 0.01]));
  });

  test("with no .cov file, or an earlier step's, the correlations are not known", () => {
    for (const beside of [{}, { 'run.cov': cov.replace('2: Second', '1: First') }]) {
      expect([...read({ 'run.ext': ext, ...beside }, 'run.ext', { names }).covariance.matrix]).toEqual([
        ...near([9]),
        Number.NaN,
        Number.NaN,
        ...near([0.01]),
      ]);
    }
  });

  test.each([
    [{ names: { V: '1 + THETA3' } }, "V:1:5: unknown name 'THETA3'"],
    [{ names: { V: 'log(-THETA1)' } }, "V:1:1: this is NaN at the file's estimates"],
    [{ names, analysis: 'a' }, "analysis:1:1: 'analysis' chooses among the analyses of a result.json"],
  ])('refuses %j', (options, message) => expect(() => read({ 'run.ext': ext }, 'run.ext', options)).toThrow(message));
});
