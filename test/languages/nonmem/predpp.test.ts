import { determinant, Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { bindItems } from '../../../src/model/stages.ts';
import { compileStream, near, player, VALUES, valuesOf } from './helpers.ts';

const predpp = (subroutines: string, pk: string, { input = '', error = '', rest = '' } = {}) =>
  compileStream(
    `$INPUT ID TIME AMT DV X ${input}\n$SUBS ${subroutines}\n$PK\n${pk.replaceAll(', ', '\n')}\n${rest}\n$ERROR\n${error}\nY = F + EPS(1)\n${VALUES}`,
  );

const ratesOf = (model, record) =>
  player(model)(
    model.states.map(({ derivative }) => derivative),
    record,
  );

/** Column j holds the rates when compartment j alone holds 1. */
const columnsOf = (model) => model.states.map(({ name }) => ratesOf(model, { [name]: 1 }));

const TWO = [
  [-0.5, 0.3],
  [0.1, -0.1],
];
const THREE = [
  [-1.1, 0.3, 0.6],
  [0.1, -0.1, 0],
  [0.5, 0, -0.5],
];
const withDepot = (columns: number[][]) => [
  [-2, 2, ...columns.slice(1).map(() => 0)],
  ...columns.map((column) => [0, ...column]),
];
const GENERAL = '\n$MODEL COMP=(DEPOT) COMP= COMP (DEEP NODOSE)';

test.each([
  ['ADVAN1', 'K=0.2', [[-0.2]]],
  ['ADVAN=ADVAN1, TRANS=TRANS2', 'CL=1, V=10, TSCALE=2', [[-0.2]]],
  ['ADVAN2 TRANS2', 'CL=2, V=10, KA=2', withDepot([[-0.2]])],
  ['ADVAN3', 'K=0.2, K12=0.3, K21=0.1', TWO],
  ['ADVAN3 TRANS3', 'CL=2, V=10, Q=3, VSS=40', TWO],
  ['ADVAN3 TRANS4', 'CL=2, V1=10, Q=3, V2=30', TWO],
  ['ADVAN4', 'K=0.2, K23=0.3, K32=0.1, KA=2', withDepot(TWO)],
  ['ADVAN4 TRANS4', 'CL=2, V2=10, Q=3, V3=30, KA=2', withDepot(TWO)],
  ['ADVAN11 TRANS4', 'CL=2, V1=10, Q2=3, V2=30, Q3=6, V3=12', THREE],
  ['ADVAN12', 'K=0.2, K23=0.3, K32=0.1, K24=0.6, K42=0.5, KA=2', withDepot(THREE)],
  ['ADVAN12 TRANS4', 'CL=2, V2=10, Q3=3, V3=30, Q4=6, V4=12, KA=2', withDepot(THREE)],
  ['ADVAN10 TOL5', 'VM=6, KM=2', [[-2]]],
  [`ADVAN5${GENERAL}`, 'K12=2, K2T3=0.3, K32=0.1, K20=0.2', withDepot(TWO)],
  [`ADVAN=7${GENERAL}`, 'K12=2, K23=0.3, K32=0.1, K24=0.2', withDepot(TWO)],
])('%s', (subroutines, pk, expected) => {
  expect(columnsOf(predpp(subroutines, pk))).toEqual(expected.map((column) => near(column)));
});

test.each([
  ['ADVAN3 TRANS5', 'AOB=4, ALPHA=2, BETA=0.1', [2, 0.1]],
  ['ADVAN4 TRANS6', 'ALPHA=2, BETA=0.1, K32=0.5, KA=3', [3, 2, 0.1]],
  ['ADVAN11 TRANS6', 'ALPHA=2, BETA=0.4, GAMMA=0.05, K21=1, K31=0.1', [2, 0.4, 0.05]],
  ['ADVAN12 TRANS6', 'ALPHA=2, BETA=0.4, GAMMA=0.05, K32=1, K42=0.1, KA=3', [3, 2, 0.4, 0.05]],
])('%s has the exponents that it is given', (subroutines, pk, exponents) => {
  const rates = new Matrix(columnsOf(predpp(subroutines, pk)));
  for (const exponent of exponents) {
    expect(determinant(Matrix.eye(rates.rows).mul(exponent).add(rates))).toBeCloseTo(0, 12);
  }
});

test("under TRANS5, AOB is the ratio of the two exponentials' coefficients", () => {
  // The central amount is 0.8·exp(−2t) + 0.2·exp(−0.1t).
  expect(columnsOf(predpp('ADVAN3 TRANS5', 'AOB=4, ALPHA=2, BETA=0.1'))[0][0]).toBeCloseTo(-1.62, 12);
});

test('F is the scaled amount in the observed compartment, and the output compartment collects while it is on', () => {
  const model = predpp('ADVAN2', 'K=0.2, KA=2, SC=10, S0=4, F0=0.5', { input: 'CMT' });
  const amounts = { 'A(1)': 7, 'A(2)': 50, 'A(3)': 12 };
  expect(
    valuesOf(
      model,
      'F',
      [0, 1, 2, 3].map((n) => ({ ...amounts, 'observed compartment': n })),
    ),
  ).toEqual([5, 7, 5, 3]);
  expect([0, 1].map((on) => ratesOf(model, { ...amounts, 'on 3': on })[2])).toEqual(near([0, 5]));
  const unswitched = bindItems(model, { covariates: [], regressors: ['observed compartment'] });
  expect(unswitched.graph).not.toContainEqual({ op: 'leaf', kind: 'state', index: 2 });
});

test('defaults and routes follow $MODEL', () => {
  const rest = '$DES\nDADT(CENTRAL) = A(GUT)*T';
  const model = predpp("ADVAN13\n$MODEL NCOMP=4 COMP=(AUC NODOSE) COMP=('GUT') COMP=CENTRAL", 'F2=0.5, ALAG2=3, D3=4', {
    rest,
  });
  expect(model).toMatchObject({ defaultAdm: 2, admNames: ['AUC', 'GUT', 'CENTRAL', 'COMP4'] });
  expect(model.routes.map(({ adm }) => adm)).toEqual([2, 3, 4]);
  const [gut, central] = model.routes;
  expect(player(model)([gut.fraction, gut.lag, central.fraction, central.modelDuration])).toEqual([0.5, 3, 1, 4]);
  expect(valuesOf(model, 'F', [{ 'A(3)': 9 }])).toEqual([9]);
  expect(ratesOf(model, { 'A(2)': 2, TIME: 3 })).toEqual([0, 0, 6, 0]);
});

test('a compartment that starts off takes nothing in before its first dose', () => {
  const model = predpp('ADVAN6\n$MODEL COMP=(ONE INITIALOFF)', '', { rest: '$DES\nDADT(1) = 3' });
  const play = player(model);
  expect([0, 1, 0, 3, 0].map((EVID) => play([model.states[0].derivative], { EVID })[0])).toEqual([0, 0, 3, 3, 0]);
});

test('A(n) in $PK is from before the advance, and a block under A_0FLG keeps nothing for A_0', () => {
  const model = predpp('ADVAN1', 'K=1, OLD=A(1), SINCE=TIME-TSTATE');
  const records = [
    { 'A(1)': 5, TIME: 1 },
    { 'A(1)': 3, TIME: 4 },
  ];
  expect([valuesOf(model, 'OLD', records), valuesOf(model, 'SINCE', records)]).toEqual([
    [0, 5],
    [1, 3],
  ]);
  const started = predpp('ADVAN1', 'K=1, IF (A_0FLG.EQ.1) THEN, A_0(1)=THETA(2), ENDIF');
  expect(player(started)([started.states[0].initial], { NEWIND2: 1 })).toEqual([3]);
  expect(started.kept).toEqual([]);
});

test('CALLFL decides at which records the code runs', () => {
  const records = [
    [0, 1, 1],
    [0, 2, 0],
    [1, 3, 2],
    [1, 4, 0],
  ].map(([TIME, X, EVID]) => ({ TIME, X, EVID }));
  const clearance = 'IF (X.GT.0) K = X*EXP(ETA(1))';
  expect(valuesOf(predpp('ADVAN1', `CALLFL=1, ${clearance}`), 'K', records)).toEqual([1, 1, 1, 1]);
  expect(valuesOf(predpp('ADVAN1', `(NEW TIME), ${clearance}`), 'K', records)).toEqual([1, 1, 3, 3]);
  const counting = predpp('ADVAN1', 'K=1', { error: '(ONLY OBSERVATIONS)\nN = N + 1' });
  expect(valuesOf(counting, 'N', records).filter((_, at) => records[at].EVID === 0)).toEqual([1, 2]);
  expect(bindItems(predpp('ADVAN1', `CALLFL=1, ${clearance}`), { covariates: ['X'], regressors: [] }).kept).toEqual([]);
});

test('MPAST steps at its MTIME, and an MTIME of 0 has passed', () => {
  const model = predpp('ADVAN1', 'MTIME(1)=0, MTIME(2)=THETA(2), K=MPAST(1)-MPAST(2)');
  expect(
    valuesOf(
      model,
      'K',
      [0, 2.9, 3.1].map((TIME) => ({ TIME })),
    ),
  ).toEqual([1, 1, 0]);
});

test('conditions in $DES may leave a gap that never occurs, unless a test could hide it', () => {
  const series = '$DES\nIF (T.EQ.0) G = 0\nIF (T.GT.0) G = 1/T\n';
  const model = predpp('ADVAN6\n$MODEL COMP', '', { rest: `${series}DADT(1) = G` });
  expect([-1, 0, 4].map((TIME) => ratesOf(model, { TIME })[0])).toEqual([Number.NaN, 0, 0.25]);
  const rest = `${series}H = 2*G\nIF (H.GT.1) DADT(1) = 1`;
  expect(() => predpp('ADVAN6\n$MODEL COMP', '', { rest })).toThrow('$DES takes G from its own last call');
});

test('what only a table needs is no output, and does not stop the model', () => {
  const rest = '$DES\nDADT(1) = -A(1)\nIF (A(1).GT.PEAK) PEAK = A(1)';
  const pk =
    '"FIRST, " COMMON /PRCOMG/ IDUM1,IDUM2,IMAX, " INTEGER IDUM1,IDUM2,IMAX, " IMAX=100000, REP = IREP, K = CL/2';
  const model = predpp('ADVAN6\n$MODEL COMP', pk, { rest, error: "WRITE (50,*) 'F is', F" });
  expect(model.unavailable.map(({ name }) => name)).toEqual(['REP', 'K', 'PEAK']);
});
