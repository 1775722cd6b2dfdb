import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileSource } from '../../../src/errors/source.ts';
import { compileModel } from '../../../src/languages/languages.ts';
import { INTRINSICS } from '../../../src/languages/nonmem/code/functions.ts';
import { bindItems } from '../../../src/model/stages.ts';
import { compileStream, near, player, pred, VALUES, valuesOf } from './helpers.ts';

const xs = (...values: number[]) => values.map((X) => ({ X }));

test.each([
  ['7/2 - 2**2 + 2**3**2/512', 0.5],
  ['-2**2*2**-1', -2],
  ['1D2 + 1.e1 + .5d0 + 2.', 112.5],
  ['INT(-2.7) + MOD(7,4) + MAX(1,5,2) + DMIN1(1,2)', 7],
  ['PHI(0) + GAMLN(4) - DLOG(6.0)', 0.5],
  ['theta(1)* &\n  Theta(1 + 1) ; a comment', 6],
  ['SIGMA(1) + OMEGA(2,2) + OMEGA(1,2)', 5],
  ['PSQRT(-1) + PEXP(1000)/EXP(100)', 1],
])('%s is %d', (text, value) => {
  expect(valuesOf(pred(`Z = ${text}`), 'Z')).toEqual(near([value]));
});

test('a dot belongs to its operator, and .NOT. binds below a comparison', () => {
  const model = pred('Z = 0\nIF (1.EQ.X.OR..NOT.X.LT.3.AND.X/=4) Z = 1');
  expect(valuesOf(model, 'Z', xs(1, 2, 3, 4))).toEqual([1, 0, 1, 0]);
});

test('keywords and functions may be the names of variables', () => {
  expect(valuesOf(pred('PHI = 2\nEXIT = PHI(0)*PHI\nA = EXIT + 1\nT = A'), 'T')).toEqual([2]);
});

test('a variable is kept, unless it is first set from an ETA under a condition, and no branch passes it on', () => {
  const model = pred(`
    IF (X.GT.0) PLAIN = X
    IF (X.GT.0) RANDOM = X + ETA(1)
    IF (X.GT.0) THEN
      OWN = X + ETA(1)
    ELSE
      OWN = OWN
    END IF`);
  const records = xs(0, 5, 0);
  expect(['PLAIN', 'RANDOM', 'OWN'].map((name) => valuesOf(model, name, records))).toEqual([
    [0, 5, 5],
    [0, 5, 0],
    [0, 5, 5],
  ]);
});

test('a variable that starts as a plain number is kept, whatever it holds later', () => {
  expect(valuesOf(pred('IF (NEWIND.NE.2) Z = 1\nIF (X.GT.0) Z = X + ETA(1)'), 'Z', xs(0, 5, 0))).toEqual([1, 5, 5]);
  expect(valuesOf(pred('IF (X.GT.0) Z = X + ETA(1)\nIF (Z.GT.0) Z = 2*Z'), 'Z', xs(5, 0))).toEqual([10, 0]);
});

test('nothing is cleared in a block for simulation', () => {
  const model = pred('IF (ICALL.EQ.4) THEN\nIF (X.GT.0) Z = X + ETA(1)\nENDIF', 'simulation');
  expect(valuesOf(model, 'Z', xs(5, 0))).toEqual([5, 5]);
});

test('nothing is kept where conditions cover every case, or a constant is set on the first record', () => {
  expect(pred('IF (X.LT.5) Z = 1\nIF (X.GE.5.AND.X.LE.9) Z = 2\nIF (X.GT.9) Z = 3').kept).toEqual([]);
  expect(pred('IF (X.LT.5) Z = 1\nIF (X.GT.5) Z = 2').kept).toHaveLength(1);
  const baseline = pred('IF (NEWIND.NE.2) Z = X*THETA(1)');
  for (const regressors of [[], ['NEWIND2']]) {
    expect(bindItems(baseline, { covariates: ['X'], regressors }).kept).toEqual([]);
  }
  expect(valuesOf(bindItems(baseline, { covariates: ['X'], regressors: [] }), 'Z', xs(4, 4))).toEqual([8, 8]);
  expect(bindItems(baseline, { covariates: [], regressors: ['X', 'NEWIND2'] }).kept).toHaveLength(1);
});

test('random programs give what running them record by record gives', () => {
  const name = fc.constantFrom('U', 'V', 'W');
  const operand = fc.oneof(name, fc.constantFrom('X', '0', '1', '2'));
  const comparison = fc
    .tuple(operand, fc.constantFrom('<', '<=', '==', '>', '>=', '/='), operand)
    .map((parts) => parts.join(' '));
  const condition = fc.oneof(
    comparison,
    fc.tuple(comparison, fc.constantFrom('.AND.', '.OR.'), comparison).map((parts) => parts.join(' ')),
  );
  const { block } = fc.letrec<{ block: string; statement: string }>((tie) => ({
    block: fc.array(tie('statement'), { maxLength: 4 }).map((lines) => lines.join('\n')),
    statement: fc.oneof(
      { maxDepth: 2 },
      fc.tuple(name, operand, operand).map(([target, a, b]) => `${target} = ${a} + ${b}`),
      fc.tuple(condition, name, operand).map(([when, target, value]) => `IF (${when}) ${target} = ${value}`),
      fc
        .tuple(condition, tie('block'), tie('block'))
        .map(([when, a, b]) => `IF (${when}) THEN\n${a}\nELSE\n${b}\nENDIF`),
    ),
  }));
  const inJavaScript = { IF: 'if', THEN: '{', ELSE: '} else {', ENDIF: '}', '.AND.': '&&', '.OR.': '||', '/=': '!=' };
  const property = fc.property(
    block,
    fc.array(fc.constantFrom(-1, 0, 0.5, 1, 2, 3), { minLength: 3, maxLength: 3 }),
    (code, data) => {
      const body = code.replace(/ENDIF|IF|THEN|ELSE|\.AND\.|\.OR\.|\/=/g, (word) => inJavaScript[word]);
      const run = new Function(
        'data',
        `let U = 0, V = 0, W = 0; return data.map((X) => { ${body}\n return U + 10*V + 100*W; })`,
      );
      const model = pred(`IF (ICALL.EQ.3) THEN\nU = 1\nV = 1\nW = 1\nENDIF\n${code}\nZ = U + 10*V + 100*W`);
      expect(valuesOf(model, 'Z', xs(...data))).toEqual(run(data));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('what is set once for the data set holds for every subject, unless it counts on from one to the next', () => {
  const model = pred(
    'IF (ICALL.LE.1) C = 7\nIF (NEWIND.EQ.0) D = THETA(1)\nZ = C*D\nIF (NEWIND.EQ.0) N = 0\nN = N + 1',
  );
  expect(valuesOf(model, 'Z', xs(0, 0))).toEqual([14, 14]);
  expect(model.unavailable.map(({ name }) => name)).toEqual(['N']);
  expect(valuesOf(pred('IF (NEWIND.EQ.0) N = 0\nIF (NEWIND.EQ.1) N = 0\nN = N + 1'), 'N', xs(0, 0))).toEqual([1, 2]);
});

test('loops are unrolled, over declared arrays too', () => {
  const model = compileStream(`$INPUT ID TIME DV X
    $ABBR DECLARE SEEN(5), DOWHILE I, INTEGER N
    $PRED
    N = N + 1.5
    SEEN(N) = X
    I = 1
    TOTAL = 0
    DO WHILE (I <= N)
      TOTAL = TOTAL + I*SEEN(I)
      I = I + 1
    ENDDO
    Y = TOTAL + EPS(1)
    ${VALUES}`);
  expect(valuesOf(model, 'TOTAL', xs(7, 10, 100))).toEqual([7, 27, 327]);
});

test('EXIT, and a loop that does not end, make the prediction NaN from then on', () => {
  const predictions = (code: string, ...data: number[]) => {
    const model = pred(`${code}\nY = X + EPS(1)`);
    const play = player(model);
    return xs(...data).map((record) => play([model.observations[0].prediction], record)[0]);
  };
  expect(predictions('IF (X.GT.5) EXIT 1 10', 1, 9, 1)).toEqual([1, Number.NaN, Number.NaN]);
  expect(predictions('N = 0\nDO WHILE (N.LT.X)\nN = N + 1\nEND DO', 200, 201)).toEqual([200, Number.NaN]);
});

test('REPLACE swaps text, names subscripts and picks them by an item; $THETA and $OMEGA name them too', () => {
  const model = compileStream(`$INPUT ID DV OCC
    $ABBR REPLACE PI=3.5 REPLACE THETA(A,B)=THETA(2,1)
    $ABBR REPLACE ETA(OCC_V)=ETA(,3 TO 2) DERIV2=NO
    $THETA 2 3 LAST=(0,5)
    $OMEGA FIRST=1 1 1
    $SIGMA 1
    $PRED
    PIPI = pi*THETA(A) + THETA(B)*THETA(LAST)
    Z = PIPI + ETA(FIRST) + ETA(OCC_V)
    Y = Z + EPS(1)`);
  const records = [1, 2, 3].map((OCC) => ({ OCC, 'ETA(1)': 100, 'ETA(2)': 1000, 'ETA(3)': 10000 }));
  expect(valuesOf(model, 'Z', records)).toEqual([10120.5, 1120.5, 120.5]);
});

test('PROTECT guards logarithms and quotients', () => {
  const model = compileStream(
    `$INPUT ID DV X\n$ABBR PROTECT\n$PRED\nZ = LOG(X) + X/X + (X - 2)**2\nY = EPS(1)\n${VALUES}`,
  );
  expect(valuesOf(model, 'Z', xs(0, 1))).toEqual(near([Math.log(2.8e-103) + 4, 2]));
});

test('the names that a user chose leave no trace in the graph', () => {
  const graphOf = (a: string, b: string) => pred(`${a} = THETA(1)\nIF (X.GT.0) ${b} = ${a}\nY = ${b} + EPS(1)`).graph;
  expect(graphOf('constructor', 'toString')).toEqual(graphOf('U', 'V'));
});

test('a fit linearises Y in EPS, and takes a likelihood on the log scale, far into a tail', () => {
  const model = pred('Y = X*EXP(EPS(1))\nIF (OCC.GT.0) THEN\nF_FLAG = OCC\nY = PHI(X)\nENDIF');
  const [{ prediction, sd, density }] = model.observations;
  const at = (record) => player(model)([prediction, sd, density.applies, density.logDensity], record);
  expect(at({ X: 3 }).slice(0, 3)).toEqual([3, 6, 0]);
  // R: pnorm(-50, log.p = TRUE)
  expect(at({ X: -50, OCC: 1 })[3]).toBeCloseTo(-1254.831, 3);
  expect(at({ X: 0, OCC: 2 })[3]).toBe(-0.25);
});

test('without $SIGMA, ETA is the residual error, unless Y is a likelihood', () => {
  const text = '$INPUT DV\n$PRED\nY = THETA(1) + ETA(1)\n$THETA 1\n$OMEGA 9';
  const single = compileStream(text);
  expect(single.effects).toEqual([]);
  expect(player(single)([single.observations[0].sd])).toEqual([3]);
  expect(compileStream(`${text}\n$EST METHOD=1 LAPLACE LIKE`).effects).toHaveLength(1);
});

const simulated = (model, records) => {
  const play = player(model);
  return records.map((record) => play([model.observations[0].prediction, model.observations[0].sd], record));
};

test('a simulation draws the uncensored value of M3', () => {
  const model = pred('IF (DV.LT.1) THEN\nF_FLAG = 1\nY = PHI(1 - X)\nELSE\nY = X + EPS(1)\nENDIF', 'simulation');
  expect(simulated(model, xs(0.5))).toEqual([[0.5, 2]]);
});

test('the next record sees the DV that was drawn, and what reads DV at once is no output', () => {
  const model = pred('Y = PREV + EPS(1)\nPREV = DV\nRES = DV - 1', 'simulation');
  expect(simulated(model, [{ draws: [1] }, { draws: [3] }])).toEqual([
    [2, 0],
    [8, 0],
  ]);
  expect(model.unavailable.map(({ name }) => name)).toContain('RES');
});

test('a likelihood is simulated by the DV that the code sets, and is no output without one', () => {
  const code = 'Y = 0.3\nF_FLAG = 1';
  const model = pred(`${code}\nIF (ICALL.EQ.4) THEN\nCALL RANDOM(2,R)\nIF (R.LT.0.3) DV = 1\nENDIF`, 'simulation');
  expect(model.draws.map(({ distribution }) => distribution)).toEqual(['uniform']);
  expect(simulated(model, [{ draws: [0.2] }, { draws: [0.4] }])).toEqual([
    [1, 0],
    [0, 0],
  ]);
  expect(pred(code, 'simulation')).toMatchObject({ observations: [], unavailable: [{ name: 'Y' }] });
});

test('a source that $SIMULATION does not call uniform is normal', () => {
  const model = pred('CALL RANDOM(2,R)\nCALL RANDOM(3,S)\nY = R + S', 'simulation', `${VALUES}\n$SIM (1) (2) (3 UNI)`);
  expect(model.draws.map(({ distribution }) => distribution)).toEqual(['normal', 'uniform']);
});

test('SIMETA replaces the ETAs for the rest of the subject', () => {
  const model = pred('IF (NEWIND.NE.2.AND.ETA(1).GT.2) CALL SIMETA(ETA)\nZ = ETA(1)', 'simulation');
  const drawing = (eta: number) => [0.5, 0.7].map((draw) => ({ 'ETA(1)': eta, draws: [draw, draw, draw] }));
  expect([1, 3].map((eta) => valuesOf(model, 'Z', drawing(eta)))).toEqual([
    [1, 1],
    [0.5, 0.5],
  ]);
});

test('simulated records of one L2 share their EPS', () => {
  const model = compileStream(`$INPUT ID DV L2\n$PRED\nY = EPS(1)\n${VALUES}`, 'simulation');
  const records = [0, 0, 1].map((L2, at) => ({ L2, draws: [at + 1] }));
  expect(simulated(model, records).map(([y]) => y)).toEqual([2, 2, 6]);
});

test('$MIX is a latent class, whose probabilities may read an item that does not change', () => {
  const model = pred('Z = 10*MIXNUM + MIXP', 'fit', `$MIX\nNSPOP = 2\nP(1) = X/THETA(3)\nP(2) = 1 - P(1)\n${VALUES}`);
  expect(
    valuesOf(
      model,
      'Z',
      [0, 1].map((MIXNUM) => ({ MIXNUM, X: 1 })),
    ),
  ).toEqual([10.2, 20.8]);
  expect(() => bindItems(model, { covariates: [], regressors: ['X'] })).toThrow('read X, which must not change');
});

test("the manual's stream compiles, and the manual names every function", () => {
  const page = readFileSync('docs/nonmem.md', 'utf8');
  const [, text] = /```nonmem\n(.*?)```/s.exec(page);
  expect(compileModel(fileSource('manual', text)).states).toHaveLength(2);
  const named = (name: string) => page.includes(`\`${name}\``);
  expect([...INTRINSICS.keys()].filter((name) => !named(name) && !named(name.replace(/^D/, '')))).toEqual([]);
});
