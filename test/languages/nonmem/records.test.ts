import { expect, test } from 'vitest';
import { fileSource } from '../../../src/errors/source.ts';
import { languageOf } from '../../../src/languages/languages.ts';
import { readEstimation } from '../../../src/languages/nonmem/estimation.ts';
import { readInput } from '../../../src/languages/nonmem/input.ts';
import { NONMEM } from '../../../src/languages/nonmem/nonmem.ts';
import { readParameters } from '../../../src/languages/nonmem/parameters.ts';
import { readRecords } from '../../../src/languages/nonmem/records.ts';
import { compileStream, near, player, pred } from './helpers.ts';

const records = (text: string) => readRecords(fileSource('run.ctl', text));

test('a stream is told by its records, and not by a dollar sign in a comment', () => {
  expect(languageOf('  $prob x')).toBe(NONMEM);
  expect(languageOf('$PK\nK=1\n$ERR\nY=F ; [LONGITUDINAL]')).toBe(NONMEM);
  expect(languageOf('$PROBLEM from model({ in R')).toBe(NONMEM);
  expect(languageOf('; $PROBLEM\n[LONGITUDINAL]')).not.toBe(NONMEM);
});

test('names are cut short or aliased, and reading ends with the first problem or the echo', () => {
  const names = (text: string) => records(text).map(({ name }) => name);
  expect(
    names('$Pro a\r$inpt\r$INFILE\r$subs\r$THE\r$thetap\r$ome\r$OMEGAPD\r$DES\r$DESIGN\r$estm\r$PROB\r$MSFI'),
  ).toEqual('PROBLEM INPUT DATA SUBROUTINES THETA THETAP OMEGA OMEGAPD DES DESIGN ESTIMATION PROBLEM'.split(' '));
  expect(names('Mon 1 May 10:00\n$PROB\n$PRED\n\nNM-TRAN MESSAGES\n $WHATEVER')).toEqual(['PROBLEM', 'PRED']);
  expect(names('$PROB\n; NM-TRAN MESSAGES\n$PRED\n****\n**  SYSTEM INFORMATION\n$ELSE')).toEqual(['PROBLEM', 'PRED']);
});

test('the reserved one of two synonyms comes first', () => {
  const items = readInput(records('$INPUT id CONC=DV AMT = dose DROP ; no item\n$INPUT DATE=DROP, SKIP=SITE'));
  expect(items.map(({ names, dropped }) => `${names}${dropped ? '-' : ''}`).join(' ')).toBe(
    'ID DV,CONC AMT,DOSE - DATE- SITE-',
  );
});

test.each([
  ['3', [[3]]],
  [
    '(0,3) (0 3 9)',
    [
      [3, 0, Infinity],
      [3, 0, 9],
    ],
  ],
  ['(-INF,3,INF) (-1000000,-1D-1,1000000)', [[3], [-0.1]]],
  ['3FIX (3 FIXED) (0,3) FIX 3, fix (3,3,3)', Array(5).fill([3, 'fixed'])],
  ['(0,.5)x2 1', [[0.5, 0, Infinity], [0.5, 0, Infinity], [1]]],
  ['(0,,9) NOABORT NUMBERPOINTS=3', [[undefined, 0, 9]]],
])('$THETA %s', (text, expected) => {
  const { thetas } = readParameters(records(`$THETA ${text}`));
  expect(thetas.map(({ value, bounds = [], fixed }) => [value, ...bounds, ...(fixed ? ['fixed'] : [])])).toEqual(
    expected,
  );
});

test.each([
  ['0.1 (0.3 SD) (0.2)x2', [0.1, 0.09, 0.2, 0.2]],
  ['BLOCK(2) SD CORR 2 0.5 3', [4, 3, 9]],
  ['BLOCK(2) 4 0.5 9 CORRELATION', [4, 3, 9]],
  ['STANDARD BLOCK(2) 2 0.5 3', [4, 0.5, 9]],
  ['BLOCK(2) CHOLESKY 2 -1 3', [4, -2, 10]],
  ['BLOCK(3) VALUES(1,0.1)', [1, 0.1, 1, 0.1, 0.1, 1]],
  ['BLOCK(3) 1 0.1 1 (0.2)X2 1', [1, 0.1, 1, 0.2, 0.2, 1]],
])('$OMEGA %s', (text, expected) => {
  const { omegas } = readParameters(records(`$OMEGA ${text}`));
  expect(omegas.flatMap(({ rows }) => rows.flat().map(({ value }) => value))).toEqual(near(expected));
});

test('SAME adds effects and no parameters, FIX is for a number or a block, and a band keeps its zeros', () => {
  const { parameters, effects } = pred(
    '',
    'fit',
    `$THETA 1 2 ; slope
     $OMEGA 1 FIX 1
     $OMEGA BLOCK(1) 1
     $OMEGA BLOCK SAME(2)
     $OMEGA BLOCK(3) 1 0.1 1 0 0.1 1
     $SIGMA BLOCK(2) 1 0.1 FIX 1`,
  );
  expect(effects).toHaveLength(8);
  expect(parameters.map(({ label }) => label).slice(0, 3)).toEqual([undefined, 'slope', undefined]);
  expect(parameters.map(({ name, fixed }) => name + (fixed ? '!' : '')).join(' ')).toBe(
    'THETA1 THETA2 OMEGA(1,1)! OMEGA(2,2) OMEGA(3,3) OMEGA(6,6) OMEGA(7,6) OMEGA(7,7) OMEGA(8,6)! OMEGA(8,7) OMEGA(8,8) ' +
      'SIGMA(1,1)! SIGMA(2,1)! SIGMA(2,2)!',
  );
});

test.each([
  ['', { method: 'fo', interaction: false, evaluateOnly: false }],
  ['METH=COND INTER MAX=0', { method: 'foce', interaction: true, evaluateOnly: true }],
  ['METHOD 1 LAP -2LL', { method: 'laplace', interaction: false, scores: '-2ll' }],
  [
    'METHOD=1 INTER NOPRIOR=1\n$EST MAXEVALS=0 LAPLACE',
    { method: 'laplace', interaction: true, usesPrior: false, evaluateOnly: false },
  ],
  ['METHOD=SAEM GRD=TS(1-2)\n$EST METHOD=IMP EONLY=1', { method: 'saem', interaction: true, evaluateOnly: false }],
])('$ESTIMATION %s', (text, expected) => {
  expect(readEstimation(records(`$EST ${text}`))).toMatchObject(expected);
});

test('a prior is the same in both notations, and is left out under NOPRIOR or in a simulation', () => {
  const model = '$INPUT ID DV\n$PRED\nY = THETA(1) + ETA(1) + EPS(1)\n$THETA 2 3\n$OMEGA BLOCK(2) 2 1 2\n$SIGMA 4\n';
  const values = (theta, variance, omega, degrees) =>
    `$${theta} 1 FIX 1 FIX\n$${variance} BLOCK(2) FIX 2 1 1\n$${omega} BLOCK(2) FIX 1 0 3\n$${degrees} 10 FIX\n`;
  const informative = `${model}$PRIOR NWPRI\n${values('THETAP', 'THETAPV', 'OMEGAP', 'OMEGAPD')}`;
  const old = `${model}$PRIOR NWPRI NTHETA=2, NETA=2 NTHP=2 NETP=2\n${values('THETA', 'OMEGA', 'OMEGA', 'THETA')}`;
  // V⁻¹ is (1 −1; −1 2), and Ω⁻¹ is (2 −1; −1 2)/3.
  const expected = 1 - 2 * 2 + 2 * 4 + 10 * (Math.log(3) + 8 / 3);
  for (const compiled of [informative, old].map((text) => compileStream(text))) {
    expect(compiled.parameters).toHaveLength(6);
    expect(player(compiled)([compiled.penalty])).toEqual(near([expected]));
  }
  expect(compileStream(`${informative}$EST NOPRIOR=1`).penalty).toBeUndefined();
  expect(compileStream(old, 'simulation')).toMatchObject({ penalty: undefined, parameters: { length: 6 } });
});
