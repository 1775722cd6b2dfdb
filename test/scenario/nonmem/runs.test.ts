import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../../src/errors/input-error.ts';
import { fileSource } from '../../../src/errors/source.ts';
import { readDataRecords } from '../../../src/formats/nonmem/data.ts';
import { readDataOptions } from '../../../src/formats/nonmem/data-options.ts';
import { readInput } from '../../../src/languages/nonmem/input.ts';
import { readRecords } from '../../../src/languages/nonmem/records.ts';
import { DISK } from '../../../src/node/disk.ts';
import { fitAnswer } from '../../../src/report/fit/answer.ts';
import { projectScenarioText, readScenario } from '../../../src/scenario/load.ts';
import { fitHere } from '../../run/fit-here.ts';
import { folderWith } from '../estimates/folder.ts';

function records(items: string, options: string, text: string) {
  const stream = readRecords(fileSource('a.ctl', `$PROB\n$INPUT ${items}\n$DATA d.csv ${options}`));
  const input = readInput(stream);
  const { columns } = readDataRecords(text, 'd.csv', { input, options: readDataOptions(stream, input), idColumn: 0 });
  return Array.from(columns.at(-1));
}

describe("NM-TRAN's rules", () => {
  test.each([
    ['ID X', '', '#a\n1,.\n1,\n1 -\n1\t2-1\n1 , 1D2,text\n\n1\n', [0, 0, 0, 0.2, 100, 0]],
    ['ID X', 'IGN=@ NULL=7 MISDAT=-99', 'ID X\n  note\n1 .\n1 -99', [7, 0]],
    ['ID X', 'IGNORE C RECORDS=2', 'C\n1 1\n1 2\n1 x', [1, 2]],
    ['ID X', 'RECORDS=ID', '1 1\n1 2\n2 3\n1 4', [1, 2]],
    ['ID X', 'IGNORE=(ID.EQ.1)', '1 1\n1.0 2', [2]],
    ['ID X', 'IGNORE(ID.EQN.1, X>=4)', '1 1\n1.0 2\n2 3\n2 4', [3]],
    ['ID X', "IGNORE=(X='BLQ') IGNORE=(X.LT.0)", '1 BLQ\n1 -1\n1 2', [2]],
    ['ID S=DROP X', 'ACCEPT=(S m,\n X.GT.2)', '1 m 1\n1 f 2\n1 f 3', [1, 3]],
    ['ID TIME', '', '1 9:15\n1 14:40\n2 8\n2 9:00:36', [0, 5.42, 0, 1.01]],
    ['ID DAT1=DROP TIME', '', '1 28.2.00 8\n1 1.3.00 9\n2 31/12/99 0\n2 1/1/00 0', [0, 49, 0, 24]],
    ['ID DATE=DROP TIME', 'TRANSLATE=(TIME/24/3)', '1 10-12 8\n1 10-14 10\n2 -1 0\n2 1 12', [0, 2.083, 0, 2.5]],
    ['ID II', '', '1 1:20\n1 1.234', [1.33, 1.234]],
  ])('%s with %s', (items, options, text, wanted) => expect(records(items, options, text)).toEqual(wanted));

  test.each([
    ['ID X', '', 'ID,X\n1,2', "d.csv:1:1: ID is 'ID', which is no number; if this line is a header"],
    ['ID X', '', '1,2\n1,NA', "d.csv:2:2: X is 'NA', which is no number"],
    ['ID X', 'IGNORE=(X.LT.0)', '1,BLQ', 'd.csv:1:2: X.LT.0 compares numbers'],
    ['ID X', 'IGNORE=(Y.EQ.0)', '', 'a.ctl:3:13: $INPUT has no item Y'],
    ['ID X', 'IGNORE=(X=0) ACCEPT=(X=1)', '', 'but not both'],
    ['ID X', 'ACCEPT=(X=1)', '1 2', "leave no row of d.csv: on line 1, X=1 finds '2' in column 2"],
    ['ID X', 'IGNORE=(X.LT.0)', 'ID,X\n1,2', "has 'X'; if this line is a header"],
    ['ID X', '', '1,A-101', 'needs X=DROP'],
    ['ID X', '(2F4.0)', '', 'a Fortran format'],
    ['ID DATE=DROP TIME', '', '1 2/30/01 8', "d.csv:1:2: '2/30/01' is no date in the order m-d-y"],
  ])('refuses %s with %s', (items, options, text, message) =>
    expect(() => records(items, options, text)).toThrow(message),
  );

  test('damaged options and rows give numbers or a located error', () => {
    const words = (...choices: string[]) =>
      fc.array(fc.constantFrom(...choices), { maxLength: 12 }).map((all) => all.join(''));
    const options = words(
      ' IGN',
      ' ACCEPT',
      ' TRANSLATE',
      ' RECS',
      ' NULL',
      '=',
      '(',
      ')',
      'TIME',
      '.GT.',
      '/',
      '1',
      ',',
      "'",
      '@',
    );
    const rows = words('1', '1 1 1\n', ',', ' ', '\n', ':', '-', '/', '.', 'E999', 'x');
    fc.assert(
      fc.property(fc.oneof(fc.constant(''), options), rows, (written, text) => {
        try {
          return records('ID DAT2=DROP TIME', written, text).every(Number.isFinite);
        } catch (error) {
          return error instanceof InputError && error.place !== undefined;
        }
      }),
      { seed: 17, numRuns: 1000 },
    );
  });
});

const stream = (input: string, code: string) => `$PROBLEM Costs $5
$INPUT ${input}
$DATA d.csv IGNORE=@
${code}
$THETA 0.1
$OMEGA 0.1
$SIGMA 4
$ESTIMATION METHOD=0
$TABLE ID PRED FILE=tab`;
const ONE_COMPARTMENT = '$SUBROUTINES ADVAN1\n$PK\nK = THETA(1)*EXP(ETA(1))\nD1 = 2\nF1 = 0.5\n$ERROR\nY = F + EPS(1)';

function load(contents: Record<string, string>, file = 'a.ctl') {
  return readScenario(DISK, join(folderWith(contents), file), { command: 'fit', evaluate: true });
}

async function predictions(scenario) {
  const [header, ...rows] = (await fitHere(scenario)).files
    .find(({ name }) => name === 'predictions.csv')
    .text.trim()
    .split('\n');
  return rows.map((row) => Number(row.split(',')[header.split(',').indexOf('PRED')]));
}

describe('records', () => {
  const input = 'ID TIME EVID DOSE=AMT RATE CMT CONC=DV';
  const data = `ID,TIME,EVID,DOSE,RATE,CMT,CONC
1,0,1,100,0,0,9\n1,0,2,0,0,2,0\n1,5,0,0,0,-2,1\n1,5,2,0,0,2,0\n1,8,0,0,0,100,1
2,0,1,100,-2,1,0\n2,2,0,0,0,1,1\n3,0,1,100,10,1,0\n3,7,0,0,0,0,1\n`;
  const left = (time: number) => Math.exp(-0.1 * time);
  // Urine over two intervals; 50 over the model's 2 hours; 50 at 10 an hour, and 2 hours more.
  const wanted = [50 * (1 - left(5)), 50 * (left(5) - left(8)), 250 * (1 - left(2)), 100 * (1 - left(5)) * left(2)];
  const own = 'model: a.ctl\ndata: {file: d.csv}\nanalyses: {fit: {method: fo}}';

  test.each(['a.ctl', 'own.yaml'])("have PREDPP's meaning in %s", async (file) => {
    const scenario = load({ 'a.ctl': stream(input, ONE_COMPARTMENT), 'd.csv': data, 'own.yaml': own }, file);
    expect(await predictions(scenario)).toEqual(wanted.map((value) => expect.closeTo(value, 3)));
  });

  test("leave a dose row's DV to the model, or to the rest of the scenario, and never to both", () => {
    const scenario =
      'model: a.ctl\ndata: {file: a.ctl}\nanalyses: {fit: {method: fo}}\noutcomes: {top: {output: DV, take: max}}';
    const withCode = (code: string) =>
      load(
        {
          'a.ctl': stream(input, ONE_COMPARTMENT.replace('Y = F', code)),
          'd.csv': '1,0,1,100,0,1,9\n1,2,0,0,0,1,1',
          's.yaml': scenario,
        },
        's.yaml',
      );
    const { values } = withCode('IRES = DV - F\nY = F').plan({}).source.trial.rows.get('DV');
    expect([...values]).toEqual([Number.NaN, 1]);
    expect(() => withCode('IF (EVID.EQ.1) LAST = DV\nY = F + LAST')).toThrow('d.csv:1:7: the model reads DV as 9');
  });

  test("an nlmixr2 model's compartments and endpoints go by name or by number", async () => {
    const model = `f <- function() {
      ini({ k <- 0.1; a <- 1; b <- 1 })
      model({
        d/dt(depot) <- -depot
        d/dt(central) <- depot - k*central
        twice <- 2*central
        once <- central
        once ~ add(a)
        twice ~ add(b) | pd
      })
    }`;
    const rows = 'ID,TIME,AMT,CMT,DV\n1,0,100,central,.\n1,2,.,pd,1\n1,2,.,once,1\n2,0,100,2,.\n2,1,.,4,1\n';
    const scenario = load({ 'm.R': model, 'd.csv': rows, 's.yaml': own.replace('a.ctl', 'm.R') }, 's.yaml');
    expect(await predictions(scenario)).toEqual(
      [200 * left(2), 100 * left(2), 200 * left(1)].map((value) => expect.closeTo(value, 3)),
    );
  });

  test.each([
    ['1,2,1,100,0,1,0\n1,1,0,0,0,1,1', 'd.csv:2:2: time goes back'],
    ['1,0,1,100,0,3,0', "d.csv:1:6: the model has no compartment '3' that takes doses"],
    ['1,0,0,0,0,3,0', "d.csv:1:6: the model has no compartment '3' to observe"],
    ['1,0,1,100,-3,1,0', 'd.csv:1:5: RATE is -3'],
    ['1,0,5,100,0,1,0', 'd.csv:1:3: EVID is 5'],
  ])('refuses %j', (rows, message) =>
    expect(() => load({ 'a.ctl': stream(input, ONE_COMPARTMENT), 'd.csv': rows })).toThrow(message),
  );
});

describe('items that change within a subject', () => {
  const fitted = async (code: string, data: string) =>
    (
      await fitHere(
        load({ 'a.ctl': stream('ID TIME MDV X DV', code).replace('METHOD=0', 'METHOD=1 LAPLACE'), 'd.csv': data }),
      )
    ).result.fits[0].objective;
  const density = (y: number, variance: number) => Math.exp(-(y ** 2) / (2 * variance)) / Math.sqrt(variance);

  test('reach $MIX from the first observation', async () => {
    const code = '$CONTR DATA=(X)\n$MIX\nNSPOP = 2\nP(1) = X\nP(2) = 1 - X\n$PRED\nY = 3*MIXNUM + ETA(1) + EPS(1)';
    const term = (p: number, y: number) => -2 * Math.log(p * density(y - 3, 4.1) + (1 - p) * density(y - 6, 4.1));
    const data = '1,0,1,0,0\n1,1,0,0.2,4\n1,2,1,0.9,0\n2,0,0,0.7,7\n2,1,1,0.1,0';
    expect(await fitted(code, data)).toBeCloseTo(term(0.2, 4) + term(0.7, 7), 4);
  });

  const LIMITED = `$PRED
IF (X.EQ.1) LIMIT = 1
IF (X.EQ.2) LIMIT = 5
Y = ETA(1) + EPS(1)
IF (DV.LT.LIMIT) THEN
  F_FLAG = 1
  Y = 0.25
ENDIF`;

  test('may not decide F_FLAG through a kept variable, as constant ones may', async () => {
    expect(await fitted(LIMITED, '1,0,0,1,3\n2,0,0,2,3')).toBeCloseTo(-2 * Math.log(density(3, 4.1) * 0.25), 4);
    await expect(fitted(LIMITED, '1,0,0,1,3\n1,1,0,0,3')).rejects.toThrow("LIMIT may hold an earlier row's value");
  });
});

describe('a run', () => {
  const line = stream('ID DV X', '$PRED\nY = THETA(1)*X + ETA(1) + EPS(1)');
  // With one record each, the objective is the sum of log v + r²/v, where v = 1 + 3.
  const objective = 3 * Math.log(4) + (1 + 4 + 0) / 4;
  const run = (printed: number, last: number) => ({
    'a.ctl': line,
    'd.csv': '1,3,1\n2,2,2\n1,6,3\n',
    'a.ext': `TABLE NO. 1: First Order\nITERATION THETA1 SIGMA(1,1) OMEGA(1,1) OBJ\n-1000000000 2 3 1 ${printed}\n`,
    tab: `TABLE NO. 1\nID PRED\n1 2\n2 4\n1 ${last}\n`,
  });

  test('is proved by its objective and its table', async () => {
    const { result } = await fitHere(load(run(objective, 6)));
    expect(result.fits[0]).toMatchObject({
      subjects: 3,
      objective: expect.closeTo(objective, 8),
      storedObjective: objective,
    });
    expect(fitAnswer(result).sentences).toContain('The import reproduces the NONMEM run.');
  });

  test('is not proved by figures that differ', async () => {
    const { sentences, cautions } = fitAnswer((await fitHere(load(run(objective + 1, 6.1)))).result);
    expect(sentences).not.toContain('The import reproduces the NONMEM run.');
    expect(cautions[0]).toContain('the objective differs, and PRED differs, most on record 3');
  });

  test('is written as a scenario that reads the same data', async () => {
    const text = projectScenarioText(DISK, join(folderWith(run(0, 0)), 'a.ctl'));
    const scenario = load({ ...run(0, 0), 'a.yaml': text.replaceAll(/\S*a\.ctl/g, 'a.ctl') }, 'a.yaml');
    expect(scenario.title).toBe('Costs $5');
    expect(await predictions(scenario)).toEqual([0.1, 0.2, 0.3].map((value) => expect.closeTo(value, 8)));
  });
});
