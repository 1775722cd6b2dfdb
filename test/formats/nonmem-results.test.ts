import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/errors/input-error.ts';
import { siteAt } from '../../src/errors/site-at.ts';
import { fileSource } from '../../src/errors/source.ts';
import { readListing } from '../../src/formats/nonmem/listing.ts';
import { readRunEstimates } from '../../src/formats/nonmem/results.ts';
import { readExt, tableColumn } from '../../src/formats/nonmem/tables.ts';
import { createFiles } from '../../src/formats/recording-files.ts';
import { DISK } from '../../src/node/disk.ts';
import { folderWith } from '../scenario/estimates/folder.ts';

// These results are made up, in NONMEM's layouts.
const STREAM = `$PROBLEM made up
$INPUT ID DV
$DATA none.csv
$PRED Y = THETA(1) + THETA(2) + ETA(1) + ETA(2) + EPS(1)
$THETA 1 0.123456 FIX
$OMEGA BLOCK(2) 0.5 0.1 0.5
$SIGMA 1 FIX
$ESTIMATION METHOD=1
`;
const STARS = '*'.repeat(20);
const banner = (title: string) => ` ${STARS}${STARS}\n ${STARS}   ${title}   ${STARS}\n`;
const vectors = (theta: string, omega: string[], sigma: string) => `
 THETA - VECTOR OF FIXED EFFECTS PARAMETERS   *********
         TH 1      TH 2
         ${theta}
 OMEGA - COV MATRIX FOR RANDOM EFFECTS - ETAS  ********
 ETA1
+        ${omega[0]}
 ETA2
+        ${omega[1]}
         ${omega[2]}
 SIGMA - COV MATRIX FOR RANDOM EFFECTS - EPSILONS  ****
 EPS1
+        ${sigma}
 OMEGA - CORR MATRIX FOR RANDOM EFFECTS - ETAS  *******
 ETA1
+        9.99E-01
`;
const DOTS = '.........';
const DENSE = `+ 4.00E-02\n+ ${DOTS} ${DOTS}\n+ -1.00E-03 ${DOTS} 1.00E-04\n+ 0.00E+00 ${DOTS} 0.00E+00 4.00E-04
+ 0.00E+00 ${DOTS} 0.00E+00 3.00E-04 9.00E-04\n+ ${`${DOTS} `.repeat(6)}\n`;
const SPARSE = `  TH 1 | TH 1    OM0101 | TH 1    OM0101 | OM0101\n  4.00E-02  -1.00E-03  1.00E-04
  OM0102 | OM0102  OM0202 | OM0102  OM0202 | OM0202\n  4.00E-04  3.00E-04  9.00E-04\n`;

const listing = ({ matrix = DENSE, omega = ['9.00E-02', '3.00E-02', '4.00E-02'], last = '' } = {}) => `${STREAM}
NM-TRAN MESSAGES
 PROBLEM NO.:         1
 #METH: First Order Conditional Estimation
 NPARAMETR:  ${last}
 PARAMETER:  1.0000E-01
 #OBJT:${STARS}  MINIMUM VALUE OF OBJECTIVE FUNCTION  ${STARS}
 #OBJV:${STARS}   -12.345   ${STARS}
${banner('FINAL PARAMETER ESTIMATE')}${vectors('5.21E+00  1.23E-01', omega, '1.00E+00')}
${banner('STANDARD ERROR OF ESTIMATE')}${vectors(`2.00E-01 ${DOTS}`, ['1.00E-02', '2.00E-02', '3.00E-02'], DOTS)}
${banner('COVARIANCE MATRIX OF ESTIMATE')}${matrix}
${banner('INVERSE COVARIANCE MATRIX OF ESTIMATE')}+ 7.00E+00
`;

const EXT = `TABLE NO.     1: First Order Conditional Estimation: Problem=1 Subproblem=0
ITERATION,THETA1,THETA2,SIGMA(1,1),OMEGA(1,1),OMEGA(2,1),OMEGA(2,2),OBJ
-1000000000,5.21234E+00,1.23456E-01,1.00000E+00,9.00000E-02,3.00000E-02,4.00000E-02,-12.34512
TABLE NO.     2: First Order: Problem=2 Subproblem=0
 ITERATION THETA1 OBJ
 -1000000000 1.00000-100 3.0
`;

const read = (contents: Record<string, string>, from: string) => {
  const files = createFiles(DISK, folderWith(contents));
  return readRunEstimates(files.resolve(from), siteAt({ file: 'from', line: 1, column: 1 }), files);
};

describe('a listing', () => {
  test.each([DENSE, SPARSE])(
    'gives its estimates, with fixed values from its stream, and their covariance',
    (matrix) => {
      const { values, covariance } = read({ 'a.lst': listing({ matrix }) }, 'a.lst');
      expect([...values.values()]).toEqual([5.21, 0.123456, 0.09, 0.03, 0.04, 1]);
      expect(covariance.names).toEqual(['THETA1', 'OMEGA(1,1)', 'OMEGA(2,1)', 'OMEGA(2,2)']);
      const wanted = [0.04, -1e-3, 0, 0, -1e-3, 1e-4, 0, 0, 0, 0, 4e-4, 3e-4, 0, 0, 3e-4, 9e-4];
      expect([...covariance.matrix]).toEqual(wanted.map((cell) => expect.closeTo(cell, 12)));
    },
  );

  test('has two more digits in its last iteration, if that is the final estimate', () => {
    const theta = (last: string) => read({ 'a.res': listing({ last }) }, 'a.res').values.get('THETA1');
    expect(theta('5.2123E+00  9.0001E-02\n  3.0001E-02  4.0001E-02')).toBe(5.2123);
    expect(theta('5.2123E+00  9.0001E-02\n  3.0001E-02  4.1001E-02')).toBe(5.21);
  });

  test('a block that rounding has left indefinite is mended', () => {
    const { values } = read({ 'a.lst': listing({ omega: ['9.00E-02', '6.01E-02', '4.00E-02'] }) }, 'a.lst');
    expect(values.get('OMEGA(2,1)')).toBeLessThan(0.06);
    expect(values.get('OMEGA(2,1)')).toBeGreaterThan(0.0598);
  });

  test('from before version 7 has its objective between stars', () => {
    const old = listing()
      .replace(/ #METH.*/, '')
      .replace(/#OBJ[TV]:/g, '');
    expect(readListing(fileSource('a', old), 'first').objective).toBe(-12.345);
  });

  test('an earlier step does not stand in for one that broke off', () => {
    expect(() => read({ 'a.lst': `${listing()} #METH: Importance Sampling\n` }, 'a.lst')).toThrow(
      /a.lst:\d+:2: the last estimation/,
    );
  });
});

describe('a stream', () => {
  test("has its first problem's estimates from the .ext, and without a .cov the listing's covariance", () => {
    const { values, covariance } = read({ 'a.ctl': STREAM, 'a.ext': EXT, 'a.lst': listing() }, 'a.ctl');
    expect(values.get('THETA1')).toBe(5.21234);
    expect(covariance.matrix[1]).toBeCloseTo(-1e-3, 12);
    expect(read({ 'a.ext': EXT }, 'a.ext').values.get('THETA1')).toBe(1e-100);
  });

  test.each([
    [{}, 'this stream has no results'],
    [
      { 'a.ctl': STREAM.replace('$THETA 1', '$THETA 1 2'), 'a.ext': EXT },
      'of another model, since they have no THETA3',
    ],
    [
      { 'a.ctl': STREAM.replace(' 0.123456 FIX', ''), 'a.ext': EXT },
      'of another model, since the stream has no THETA2',
    ],
  ])('is refused with %j', (contents, message) =>
    expect(() => read({ 'a.ctl': STREAM, ...contents }, 'a.ctl')).toThrow(message),
  );
});

test("a table's heading may come again", () => {
  const page = (value: string) => `TABLE NO.  1\n ID  PRED\n 1.0000E+00  ${value}\n`;
  expect(tableColumn(fileSource('t', page('2.5000E+00') + page('3.5000E+00')), 'PRED')).toEqual([2.5, 3.5]);
});

test('damaged results give numbers or a located error', () => {
  const cut = fc.tuple(
    fc.nat(3000),
    fc.nat(60),
    fc.oneof(fc.string(), fc.constantFrom('\n', 'NaN', STARS, '|', '(', '#METH:')),
  );
  const readers = [
    [listing(), (source) => readListing(source, 'first')],
    [listing({ matrix: SPARSE }), (source) => readListing(source, 'last')],
    [EXT, (source) => readExt(source, () => source, 'first')],
  ] as const;
  fc.assert(
    fc.property(fc.constantFrom(...readers), fc.array(cut, { minLength: 1, maxLength: 4 }), ([whole, reader], cuts) => {
      const text = cuts.reduce(
        (own, [at, length, put]) => own.slice(0, at % whole.length) + put + own.slice((at % whole.length) + length),
        whole,
      );
      try {
        return [...reader(fileSource('a', text)).values.values()].every(Number.isFinite);
      } catch (error) {
        return error instanceof InputError && error.place !== undefined;
      }
    }),
    { seed: 17, numRuns: 600 },
  );
});
