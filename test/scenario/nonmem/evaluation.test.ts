import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DISK } from '../../../src/node/disk.ts';
import { fitAnswer } from '../../../src/report/fit/answer.ts';
import { readScenario } from '../../../src/scenario/load.ts';
import { fitHere } from '../../run/fit-here.ts';
import { folderWith } from '../estimates/folder.ts';

const stream = (input: string, code: string, method = 0) => `$PROBLEM
$INPUT ${input}
$DATA d.csv IGNORE=@
${code}
$THETA 1
$OMEGA 1
$SIGMA 0.1
$ESTIMATION METHOD=${method}
$TABLE ID PRED FILE=tab`;

const ext = (objective: number) =>
  `TABLE NO. 1: First Order\nITERATION THETA1 SIGMA(1,1) OMEGA(1,1) OBJ\n-1000000000 1 0.1 1 ${objective}\n`;

const load = (contents: Record<string, string>, file = 'a.ctl') =>
  readScenario(DISK, join(folderWith(contents), file), { command: 'fit', evaluate: true });

describe('a value that the subject before would leave', () => {
  const code = 'IF (X.GT.0) LAST = X\nY = THETA(1)*LAST + ETA(1) + EPS(1)';
  const files = { 'a.ctl': stream('ID DV X', `$PRED\n${code}`), 'd.csv': 'ID,DV,X\n1,1,5\n1,1,0\n2,1,0\n' };
  const refusal = /a\.ctl:\d+:\d+: at time \d of subject 2, the code reads LAST before it sets it/;

  test.each(['a.ctl', 'd.csv'])('is refused in a scenario whose data are %s', (file) => {
    const scenario = `model: a.ctl\ndata: {file: ${file}}\nanalyses: {fit: {method: fo}}`;
    expect(() => load({ ...files, 'a.yaml': scenario }, 'a.yaml')).toThrow(refusal);
  });

  test('is refused in the stream itself', () => expect(() => load(files)).toThrow(refusal));

  test('is refused where a duration reads it', () => {
    const pk =
      '$SUBROUTINES ADVAN1\n$PK\nIF (X.GT.0) LAST = X\nD1 = 1 + LAST\nK = THETA(1)*EXP(ETA(1))\n$ERROR\nY = F + EPS(1)';
    const rows = '1,0,9,-2,0,5\n1,1,0,0,1,5\n2,0,9,-2,0,0\n2,1,0,0,1,5\n';
    expect(() => load({ 'a.ctl': stream('ID TIME AMT RATE DV X', pk), 'd.csv': rows })).toThrow(refusal);
  });

  test.each([
    ['every subject sets it first', { 'd.csv': '1,1,5\n1,1,0\n2,1,3\n2,1,0\n' }],
    ['the code resets it', { 'a.ctl': stream('ID DV X', `$PRED\nIF (NEWIND.NE.2) LAST = 0\n${code}`) }],
  ])('does not matter where %s', (_, changed) => expect(() => load({ ...files, ...changed })).not.toThrow());
});

describe("a run's records", () => {
  const files = {
    'a.ctl': stream('ID DV X MDV', '$PRED\nY = THETA(1)*X + ETA(1) + EPS(1)'),
    'd.csv': '1,0,7,101\n1,2,2,0\n2,3,3,0\n',
    'a.ext': ext(2 * Math.log(1.1)),
    tab: 'TABLE NO. 1\nID PRED\n1 7\n1 2\n2 3\n',
  };

  test('are numbered as in its tables, which have those with MDV 101 too', async () => {
    const { result } = await fitHere(load(files));
    expect(result.fits[0]).toMatchObject({ predictionsCompared: 2, predictionGap: 0 });
    expect(fitAnswer(result).sentences[0]).toBe('The import reproduces the NONMEM run.');
  });

  test('are counted against its listing', () => {
    const banner = `${'*'.repeat(20)} FINAL PARAMETER ESTIMATE ${'*'.repeat(20)}`;
    const estimates = 'THETA - VECTOR\n1.00E+00\nOMEGA - COV\n1.00E+00\nSIGMA - COV\n1.00E-01';
    const said = (count: number) =>
      load({ ...files, 'a.lst': `NO. OF DATA RECS IN DATA SET: ${count}\n${banner}\n${estimates}\n` }).run
        .differences[0];
    expect(said(4)).toContain('its listing counts 4 records, and $DATA gives 3');
    expect(said(3)).not.toContain('its listing counts');
  });
});

describe('a subject with two modes', () => {
  const mean = (eta: number) => eta ** 2 + 0.3 * eta - 0.4 * eta ** 3;
  const q = (eta: number) => Math.log(0.1) + (1.5 - mean(eta)) ** 2 / 0.1 + eta ** 2;
  /** FOCE's objective at the least Q between two values of η, which a grid finds. */
  function objectiveBetween(low: number, high: number) {
    const grid = Array.from({ length: 100_001 }, (_, at) => low + ((high - low) * at) / 100_000);
    const eta = grid.reduce((best, other) => (q(other) < q(best) ? other : best));
    return q(eta) + Math.log(1 + (2 * eta + 0.3 - 1.2 * eta ** 2) ** 2 / 0.1);
  }
  const [fromZero, best] = [objectiveBetween(0, 3), objectiveBetween(-3, -0.5)];
  const formula = 'M = THETA(1)*(ETA(1)**2 + 0.3*ETA(1) - 0.4*ETA(1)**3)';
  // The amount relaxes to M. The square keeps the equation from having a closed form.
  const solved = `$SUBROUTINES ADVAN6 TOL=6\n$MODEL COMP\n$PK\n${formula}\n$DES\nDADT(1) = (M - A(1))*(1 + A(1)**2)\n$ERROR\nY = A(1) + EPS(1)`;

  test.each([
    ['a formula', `$PRED\n${formula}\nY = M + EPS(1)`],
    ['a solver', solved],
  ])('has the objective of either, as its run had, under %s', async (_, code) => {
    for (const objective of [fromZero, best]) {
      const files = {
        'a.ctl': stream('ID TIME DV MDV', code, 1),
        'd.csv': '1,0,0,1\n1,30,1.5,0\n',
        'a.ext': ext(objective),
      };
      expect((await fitHere(load(files))).result.fits[0].objective).toBeCloseTo(objective, 2);
    }
  });
});

/** FO's objective for one record of 0, under `Y = f + ETA(1) + EPS(1)`. */
const objectiveFor = (f: number) => Math.log(1.1) + f ** 2 / 1.1;
const evaluated = async (files: Record<string, string>, file?: string) =>
  (await fitHere(load(files, file))).result.fits[0].objective;

describe('T in $DES', () => {
  test.each([
    ['a step', 'R = 0\nIF (T.GE.2) R = 0.1', 0.1 * (6 - 2), 0.1 * 3],
    ['a slope', 'R = 0.01*T', (0.01 * 6 ** 2) / 2, (0.01 * (13 ** 2 - 10 ** 2)) / 2],
  ])('runs from 0 in a steady state, and then from the dose, under %s', async (_, rate, inPeriod, afterDose) => {
    const code = `$SUBROUTINES ADVAN13 TOL=9\n$MODEL COMP\n$PK\nK = THETA(1)\n$DES\n${rate}\nDADT(1) = -K*R*A(1)\n$ERROR\nY = F + ETA(1) + EPS(1)`;
    const files = { 'a.ctl': stream('ID TIME AMT SS II DV', code), 'd.csv': '1,10,1,1,6,0\n1,13,0,0,0,0\n' };
    expect(await evaluated(files)).toBeCloseTo(objectiveFor(Math.exp(-afterDose) / (1 - Math.exp(-inPeriod))), 3);
  });
});

describe('a compartment that no row observes', () => {
  const code = (third: string) =>
    `$SUBROUTINES ADVAN13 TOL=9\n$MODEL COMP COMP COMP\n$PK\nK = THETA(1)\n$DES\nDADT(1) = -K*A(1)\nDADT(2) = K*A(1)\nDADT(3) = ${third}\n$ERROR\nY = F + ETA(1) + EPS(1)`;
  const rows = (id: number, compartment: number) => `${id},0,1,1,0\n${id},2,0,${compartment},0\n`;
  const input = 'ID TIME AMT CMT DV';
  const [first, second] = [objectiveFor(Math.exp(-2)), objectiveFor(1 - Math.exp(-2))];

  test('is not solved', async () => {
    // The third compartment would grow without bound before time 2.
    const files = { 'a.ctl': stream(input, code('1 + A(3)**2')), 'd.csv': rows(1, 0) + rows(2, 2) };
    expect(await evaluated(files)).toBeCloseTo(first + second, 4);
  });

  test('is solved if a history observes it', async () => {
    const files = {
      'a.ctl': stream(input, code('K')),
      'b.ctl': stream(input, code('K')).replace('d.csv', 'h.csv'),
      'd.csv': rows(1, 2),
      'h.csv': rows(1, 3),
      'a.yaml': 'model: a.ctl\ndata: {file: a.ctl}\nanalyses: {fit: {method: fo, history: {file: b.ctl}}}',
    };
    expect(await evaluated(files, 'a.yaml')).toBeCloseTo(second + objectiveFor(2), 4);
  });
});
