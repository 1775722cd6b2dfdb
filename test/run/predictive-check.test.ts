import { describe, expect, test } from 'vitest';
import { predictiveChecks } from '../../src/run/checks/predictive-check.ts';
import { fitData, fitsOf, LINE, LINE_VALUES, model, tableOf } from '../estimate/nonlinear/support.ts';

const checkOf = async (output, fixed) => {
  const { only } = await fitsOf(`${LINE}${LINE_VALUES}size: 300\noutputs: {y: {${output}}}
analyses: {only: {method: focei, fixed: {base_pop: 20, omega_base: 4, a: 3, ${fixed}}}}`);
  return predictiveChecks(only, 1);
};

test("the bands centre on the model's own percentiles, and show a wrong model", async () => {
  const rows = (await checkOf('times: [0, 10]', 'slope: 0')).predictiveCheck;
  expect(rows.map(({ time, percentile }) => `${time} ${percentile}`)).toEqual([
    '0 10',
    '0 50',
    '0 90',
    '10 10',
    '10 50',
    '10 90',
  ]);
  // An observation is normal with SD 5, and 1.28155 is the standard normal's 90th percentile.
  for (const { percentile, median } of rows) {
    expect(Math.abs(median - 20 - (5 * 1.28155 * (percentile - 50)) / 40)).toBeLessThan(0.2);
  }
  // The median of 300 has the standard error 1.2533 σ / √300.
  expect((rows[1].upper - rows[1].lower) / ((2 * 1.645 * 1.2533 * 5) / Math.sqrt(300))).toBeCloseTo(1, 0.3);
  for (const { observed, upper } of rows.slice(3)) {
    expect(observed).toBeGreaterThan(upper);
  }
});

test('simulated values are held at the limit of quantification, as the data are', async () => {
  const { predictiveCheck, shareCheck } = await checkOf('times: 0, lloq: 18', 'slope: 0.5');
  expect(predictiveCheck[0]).toMatchObject({ observed: 18, lower: 18, upper: 18 });
  // Φ(−2/5) = 0.3446.
  expect(shareCheck).toMatchObject([{ kind: 'censored', level: 'below 18', median: expect.closeTo(0.3446, 1.7) }]);
});

test("a stream's endpoints are checked and plotted apart, and the limit of its M3 is found", async () => {
  const stream = model(`$PROBLEM two endpoints, one of them with M3
$INPUT ID TIME DV KIND BLQ
$PRED
IF (NEWIND.NE.2) SEEN = 0
SEEN = SEEN + 1
IF (KIND.EQ.1) IPRED = THETA(1) - TIME
IF (KIND.EQ.2) IPRED = THETA(2) + 10*SEEN
F_FLAG = BLQ
Y = IPRED + EPS(1)
IF (BLQ.EQ.1) Y = PHI(8 - IPRED)
$THETA 10 100 FIX
$SIGMA 1 FIX
$OMEGA 0 FIX`);
  const rows = Array.from({ length: 40 }, (_, id) =>
    [0, 2].flatMap((TIME) => {
      const [error, BLQ] = id % 2 ? [1, 0] : [-1, TIME / 2];
      return [
        { ID: id + 1, TIME, DV: BLQ ? 0 : 10 - TIME + error, KIND: 1, BLQ },
        { ID: id + 1, TIME, DV: 120 + 10 * TIME + error, KIND: 2, BLQ: 0 },
      ];
    }),
  ).flat();
  const fit = await fitData(stream, tableOf(rows));
  const level = fit.terms[0].estimate;
  const { predictiveCheck, shareCheck } = predictiveChecks(fit, 1);
  expect(shareCheck.map(({ output, level, observed }) => `${output} ${level} ${observed}`)).toEqual([
    'Y (KIND 1) below 8 0',
    'Y (KIND 1) below 8 0.5',
  ]);
  const medians = predictiveCheck.filter(({ percentile }) => percentile === 50);
  expect(medians).toMatchObject([
    { output: 'Y (KIND 1)', time: 0, observed: 10, median: expect.closeTo(level, 1) },
    { output: 'Y (KIND 1)', time: 2, observed: 8.5 },
    { output: 'Y (KIND 2)', time: 0, observed: 120, median: expect.closeTo(120, 1) },
    { output: 'Y (KIND 2)', time: 2, observed: 140, median: expect.closeTo(140, 1) },
  ]);
  const { residuals, curves } = fit.diagnose();
  expect(residuals.filter(({ output }) => output === 'Y (KIND 1)')).toHaveLength(60);
  expect(residuals.every(({ CWRES, weighted }) => Math.abs(CWRES - weighted) < 1e-8)).toBe(true);
  const first = curves.filter(({ output }) => output === 'Y (KIND 1)');
  expect(first.map(({ time, individual }) => individual + time)).toEqual(first.map(() => expect.closeTo(level, 8)));
});

const subjects = (count, rowsOf) => tableOf(Array.from({ length: count }, (_, at) => rowsOf(at, at + 1)).flat());
const checksOf = async (...fit) => predictiveChecks(await fitData(...fit), 1);

describe('check', () => {
  const SCALED = model(`[LONGITUDINAL]
input = {k, SIZE, b}
EQUATION:
f = k*SIZE*t
DEFINITION:
y = {distribution=normal, prediction=f, errorModel=proportional(b)}`);
  const data = subjects(30, (at, ID) =>
    [0.5, 1, 2, 3].map((TIME) => ({
      ID,
      TIME,
      y: 2.2 * TIME * (1 + (at % 3)),
      SIZE: 1 + (at % 3),
      N: at,
      V: TIME > 1,
    })),
  );
  const checked = (check) => checksOf(SCALED, data, `method: focei, fixed: {k: 2, b: 0.1}, check: ${check}`);

  test('a bin holds its start, the last its end too, and the records outside are counted', async () => {
    const { predictiveCheck, checks } = await checked('{by: SIZE, bins: [1, 2, 3]}');
    const medians = predictiveCheck.filter(({ percentile, stratum }) => percentile === 50 && stratum === 2);
    expect(medians).toMatchObject([
      { from: 1, to: 2, n: 10, observed: expect.closeTo(4.4, 8) },
      { from: 2, to: 3, n: 20, observed: expect.closeTo(11, 8) },
    ]);
    expect(checks).toMatchObject([{ by: 'SIZE', records: 90, leftOut: 30 }]);
  });

  test('the correction leaves only the residual error', async () => {
    const { predictiveCheck } = await checked('{corrected: true, bins: [0.9, 1.1]}');
    // The median prediction is 4, and the data lie 10% above their own.
    expect(predictiveCheck.map(({ observed }) => observed)).toEqual([0, 1, 2].map(() => expect.closeTo(4.4, 8)));
    expect(predictiveCheck[2].median).toBeCloseTo(4 * (1 + 0.1 * 1.28155), 0.8);
  });

  test.each([
    ['{by: V}', "'V' changes within a subject (subject 1 has false and then true)"],
    ['{by: N}', "'N' has 30 values, which is past the limit of 24 strata"],
    ['{by: SIZ}', "the data have no column 'SIZ'"],
    ['{bins: [0, 2, 2]}', 'must rise, but 2 follows 2'],
    ['{bins: [10, 20]}', 'every bin would be empty'],
  ])('%s is refused', (check, message) => expect(checked(check)).rejects.toThrow(message));
});

describe('shares', () => {
  const stream = (code, theta) =>
    model(
      `$PROBLEM shares\n$INPUT ID TIME DV\n$PRED\n${code}\n$THETA ${theta} FIX\n$OMEGA 0 FIX\n$EST METHOD=1 LAPLACE LIKE`,
    );
  const data = subjects(200, (at, ID) => [1, 2].map((TIME) => ({ ID, TIME, DV: (at + TIME) % 4 ? 1 : 0 })));
  const medianOf = ({ shareCheck }, level) => shareCheck.find((row) => row.level === level).median;

  test.each([
    [
      'Mlxtran',
      model('[LONGITUDINAL]\ninput = {p}\nDEFINITION:\ny = {type=categorical, categories={0, 1}, P(y=1)=p}'),
      'method: laplace, fixed: {p: 0.3}',
    ],
    ['a stream', stream('IF (DV.EQ.1) Y = THETA(1)\nIF (DV.EQ.0) Y = 1 - THETA(1)', 0.3), 'method: laplace'],
  ])('of categories follow the probabilities of %s', async (_, text, analysis) => {
    const checks = await checksOf(text, data, analysis);
    expect(checks.shareCheck[1]).toMatchObject({ kind: 'category', level: '1', n: 200, observed: 0.75 });
    expect(medianOf(checks, '1')).toBeCloseTo(0.3, 1.7);
  });

  test("of zeros follow a stream's Poisson likelihood", async () => {
    const checks = await checksOf(
      stream('Y = EXP(DV*LOG(THETA(1)) - THETA(1) - GAMLN(DV + 1))', 2),
      data,
      'method: laplace',
    );
    expect(medianOf(checks, '0')).toBeCloseTo(Math.exp(-2), 1.7);
    expect(checks.predictiveCheck[1]).toMatchObject({ percentile: 50, observed: 1, median: 2 });
  });

  test('are not made up for a stream that remembers the last value', async () => {
    const code = 'IF (NEWIND.LT.2) PREV = 0\nP = THETA(1) + 0.2*PREV\nY = DV*P + (1 - DV)*(1 - P)\nPREV = DV';
    const { checks, shareCheck } = await checksOf(stream(code, 0.3), data, 'method: laplace');
    expect([checks[0].records, checks[0].leftOut, shareCheck]).toEqual([0, 400, []]);
  });
});

describe('the Kaplan-Meier check', () => {
  // The times are the quantiles of an exponential with the rate 0.1. Half are censored at 10, and the rest at 20.
  const ends = (at) => [-10 * Math.log(1 - (at + 0.5) / 400), at % 2 ? 10 : 20];
  const exact = subjects(400, (at, ID) => {
    const [event, end] = ends(at);
    return [
      { ID, TIME: 0, DV: 0 },
      { ID, TIME: Math.min(event, end), DV: Number(event < end) },
    ];
  });
  const mlxtran = (more) => model(`[LONGITUDINAL]\ninput = {h}\nDEFINITION:\ndeath = {type=event, ${more} hazard=h}`);
  const STREAM = model(`$PROBLEM survival
$INPUT ID TIME DV
$SUBROUTINES ADVAN6 TOL=8
$MODEL COMP=(CHZ)
$PK
H = THETA(1)*EXP(ETA(1))
$DES
DADT(1) = H
$ERROR
SUR = EXP(-A(1))
IF (DV.EQ.0.AND.TIME.GT.0) Y = SUR
IF (DV.EQ.1) Y = SUR*H
IF (TIME.EQ.0) Y = 1
$THETA 0.1 FIX
$OMEGA 0 FIX
$EST METHOD=1 LAPLACE LIKE`);
  const FIXED = 'method: laplace, fixed: {h: 0.1}';
  const rowAt = ({ shareCheck }, time, level = 'first event') =>
    shareCheck.find((row) => row.time === time && row.level === level);

  test.each([
    ['Mlxtran', mlxtran('maxEventNumber=1,'), FIXED],
    ['a stream', STREAM, 'method: laplace'],
  ])("centres on the survival of %s, and is as wide as the data's censoring makes it", async (_, text, analysis) => {
    const { observed, lower, median, upper } = rowAt(await checksOf(text, exact, analysis), 18);
    expect(observed).toBeCloseTo(Math.exp(-1.8), 2);
    expect(median).toBeCloseTo(Math.exp(-1.8), 1.8);
    // Greenwood's variance is S² ∫ h / (n S G) dt, where G is 1 until 10 and then a half.
    const sd = Math.exp(-1.8) * Math.sqrt((Math.E - 1 + 2 * (Math.exp(1.8) - Math.E)) / 400);
    expect(Math.abs((upper - lower) / (2 * 1.645 * sd) - 1)).toBeLessThan(0.2);
  });

  test('finds a simulated event at the next visit, as the data do', async () => {
    const visits = subjects(400, (at, ID) => {
      const found = 5 * Math.ceil(ends(at)[0] / 5);
      const rows = found > 20 ? [0, 20] : [...new Set([0, found - 5, found])];
      return rows.map((TIME) => ({ ID, TIME, DV: Number(TIME === found) }));
    });
    const checks = await checksOf(mlxtran('maxEventNumber=1, eventType=intervalCensored,'), visits, FIXED);
    expect(rowAt(checks, 14).median).toBeCloseTo(Math.exp(-1), 1.7);
  });

  test('has a curve for the second of repeated events', async () => {
    const twice = subjects(400, (_, ID) => [0, 3, 7, 20].map((TIME) => ({ ID, TIME, DV: TIME % 10 ? 1 : 0 })));
    const checks = await checksOf(mlxtran(''), twice, FIXED);
    // A Poisson count with the mean 1 is below 2 with the probability 2/e.
    expect(rowAt(checks, 10, 'second event')).toMatchObject({ observed: 0, median: expect.closeTo(2 / Math.E, 1.7) });
  });
});
