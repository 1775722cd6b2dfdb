import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createParameterDraw } from '../../src/sim/parameters.ts';
import { library } from '../run/harness.ts';
import {
  at,
  expectMean,
  expectMoments,
  failure,
  LINE,
  LINE_VALUES,
  model,
  pointOf,
  rows,
  scenarioFile,
  trialOf,
} from './support.ts';

const stream = (text) => model(`$PROBLEM test\n$DATA none.csv\n${text}`);

const close = (values) => values.map((value) => expect.closeTo(value, 4));

const recorded = (trial, name) => rows(trial, name).filter((value) => !Number.isNaN(value));

/** Doses into a central compartment with V = 10 and k = 0.1, and a marker that grows at the rate GROW. */
const TWO_KINDS = stream(`
  $INPUT ID TIME AMT RATE CMT DV FORM GROW SEX DUR
  $SUBROUTINES ADVAN13 TOL=9
  $MODEL COMP=(CENTRAL) COMP=(MARKER)
  $PK
  CL = THETA(1)*EXP(ETA(1))
  F1 = 1
  IF (FORM.EQ.1) F1 = THETA(2)
  ALAG1 = 0.5
  D1 = DUR
  S1 = 10
  A_0(2) = 5
  TABLED = SEX + 1
  $DES
  DADT(1) = -CL/10*A(1)
  DADT(2) = THETA(3)*GROW
  $ERROR
  IPRED = F
  RES1 = DV - F
  Y = F + EPS(1)
  IF (CMT.EQ.2) Y = F + 2*EPS(1)
  $THETA (0,1) (0,0.5,1) 1
  $OMEGA 0.04
  $SIGMA 0.01`);

const ONE = `${TWO_KINDS}parameters: {source: typical}\nsize: 1\n`;

describe('a control stream', () => {
  it('takes its own values, and each record and dose its own items', async () => {
    const trial = await trialOf(`${ONE}covariates: {FORM: 0, DUR: 2}
regressors: {GROW: {times: [0, 3], values: [1, 2]}}
treatments: [{amount: 100, times: 1, items: {FORM: 1}}, {amount: 100, times: 4}]
outputs:
  level: {variable: IPRED, times: [2, 6]}
  marker: {variable: IPRED, items: {CMT: 2}, times: [2, 6]}`);
    const level = [5 * Math.exp(-0.05), 5 * Math.exp(-0.45) + 10 * Math.exp(-0.15)];
    expect(recorded(trial, 'level')).toEqual(close(level));
    // The marker grows from time 0, though the first dose and the first record come later.
    expect(recorded(trial, 'marker')).toEqual(close([7, 14]));
  });

  it.each([
    ['duration: 2, amount: 100', 50, 1],
    ['duration: 2, amount: 2, per: WT', 50, 1],
    ['rate: 25, amount: 2, per: WT', 25, 2],
    ['duration: model, amount: 100', 25, 2],
  ])('lets F shorten an infusion unless its duration is modelled: %s', async (dose, rate, length) => {
    const trial = await trialOf(`${ONE}covariates: {FORM: 1, GROW: 0, WT: 50, DUR: 2}
treatments: [{${dose}, times: 0}]
outputs: {F: {times: 4.5}}`);
    expect(at(trial, 'F', 4.5)).toEqual(close([rate * (1 - Math.exp(-0.1 * length)) * Math.exp(-0.1 * (4 - length))]));
  });

  it('needs an item that it keeps from its doses on the doses alone', async () => {
    const text = `${stream(`
      $INPUT ID TIME AMT CMT DV FOOD
      $SUBROUTINES ADVAN1
      $PK
      IF (AMT.GT.0.AND.CMT.EQ.1) FED = FOOD
      K = THETA(1)*FED
      $ERROR
      Y = F + EPS(1)
      $THETA 0.1
      $OMEGA 0 FIX
      $SIGMA 1`)}size: 1\noutputs: {F: {times: 5}}\ntreatments:\n- {amount: 1, times: 0, items: {FOOD: 1}}\n`;
    const trial = await trialOf(`${text}- {amount: 1, times: 2, items: {FOOD: 3}}`);
    expect(at(trial, 'F', 5)).toEqual(close([(1 + Math.exp(-0.2)) * Math.exp(-0.9)]));
    expect(await failure(`${text}- {amount: 1, times: 2}`)).toMatch(/reads 'FOOD', which has no value here/);
  });

  it('draws a nonlinear error as written, and shares it with the variables beside it', async () => {
    const text = `${stream(`
      $INPUT ID TIME DV
      $PRED
      Y = EXP(EPS(1))
      LOW = 0
      IF (Y.LT.1) LOW = 1
      WHO = ID
      $SIGMA 0.25
      $OMEGA 0 FIX`)}size: 2000\n`;
    const trial = await trialOf(`${text}outputs: {LOW: {times: [0, 1, 2]}, Y: {times: 2}, WHO: {times: 2}}`);
    expectMoments(at(trial, 'Y', 2).map(Math.log), 0, 0.5);
    expect(at(trial, 'LOW', 2)).toEqual(at(trial, 'Y', 2).map((y) => Number(y < 1)));
    const [first, second] = [0, 1].map((time) => at(trial, 'LOW', time));
    expectMean(
      first.map((low, subject) => low * second[subject]),
      0.25,
    );
    const screened = await trialOf(`${text}outputs: {LOW: {times: 0}, Y: {times: 0}}
inclusion: LOW == 1
sameSubjects: true
groups: {a: {}, b: {}}`);
    expect(Math.max(...at(screened, 'Y', 0))).toBeLessThan(1);
    expect(at(trial, 'WHO', 2).slice(0, 3)).toEqual([1, 2, 3]);
    expect(at(await trialOf(`${text}outputs: {Y: {times: 2}}`), 'Y', 2)).toEqual(at(trial, 'Y', 2));
  });

  it('keeps what its first record drew, whatever else is recorded', async () => {
    const text = `${stream(`
      $INPUT ID TIME DV
      $PRED
      IF (ICALL.EQ.4.AND.NEWIND.NE.2) THEN
      CALL RANDOM(2, R)
      U = R
      ENDIF
      Y = U + THETA(1)*EPS(1)
      $THETA 0
      $OMEGA 0 FIX
      $SIGMA 1
      $SIMULATION (1) (2 UNIFORM)`)}size: 2000\n`;
    const trial = await trialOf(`${text}outputs: {Y: {times: [1, 2]}, U: {times: [0, 3]}}`);
    expectMoments(at(trial, 'Y', 1), 0.5, Math.sqrt(1 / 12));
    expect([at(trial, 'U', 0), at(trial, 'U', 3), at(trial, 'Y', 2)]).toEqual(Array(3).fill(at(trial, 'Y', 1)));
    expect(at(await trialOf(`${text}outputs: {U: {times: 2}}`), 'U', 2)).toEqual(at(trial, 'Y', 2));
    const twice = at(
      await trialOf(`${text}outputs: {Y: {times: 1}}\nsameSubjects: true\ngroups: {a: {}, b: {}}`),
      'Y',
      1,
    );
    expect(twice.slice(2000)).toEqual(twice.slice(0, 2000));
  });

  it.each([
    ['outputs: {F: {times: 1, items: {FROM: 1}}}', /no data item or regressor 'FROM'.*'FORM'/],
    ['outputs: {F: {times: 1, items: {CMT: 7}}}', /CMT must be the number of one of the model's compartments/],
    ['outputs: {F: {times: 1, items: {DV: 1}}}', /has its own 'DV'/],
    ['outputs: {Y: {times: 1}}', /reads 'CMT', which has no value here/],
    ['outputs: {RES1: {times: 1}}', /DV is not known here/],
    ['outputs: {TABLED: {times: 1}}', /'SEX' has no value/],
    ['outputs: {CL: {variable: F, times: 1}}', /'CL' is a column that the trial has already/],
    ['treatments: [{amount: 1, times: 0, rate: model}]', /sets no R1/],
    ['treatments: [{amount: 1, times: 0, rate: fast}]', /must be a number, or 'model'/],
    ['treatments: [{amount: 1, times: 0, items: {CMT: 2}}]', /is its 'adm'/],
    ['parameters: {values: {THETA2: 2}}', /the upper bound 1/],
    ['regressors: {THETA1: 2}', /'THETA1' is a population parameter/],
    ['groups: {a: {}, b: {outputs: {F: {times: 1, items: {CMT: 2}}}}}', /same 'variable' and 'items'/],
  ])('refuses %s', async (keys, message) => {
    const outputs = keys.startsWith('outputs') ? '' : 'outputs: {F: {times: 1}}\n';
    expect(await failure(`${TWO_KINDS}size: 1\ncovariates: {FORM: 0, GROW: 0, DUR: 2}\n${outputs}${keys}`)).toMatch(
      message,
    );
  });
});

describe('a stream as an analysis', () => {
  const LINE_STREAM =
    '$PROBLEM\n$INPUT ID TIME DV\n$DATA no.csv\n$PRED\nY = THETA(1) + ETA(1) + EPS(1)\n$THETA 1\n$OMEGA 1\n$SIGMA 1';

  it("takes another model's only observation, whatever that is called", async () => {
    const text = `${LINE}${LINE_VALUES}size: 5
outputs: {f: {times: 0}, y: {times: [0, 1]}}
analyses: {other: {method: fo, model: line.ctl}}`;
    const { analyses } = await pointOf(text, { 'line.ctl': LINE_STREAM });
    expect(analyses[0].estimator.plan.binding.observations).toEqual(['y']);
  });

  it('needs the modelled durations that the doses ask for', async () => {
    const text = `${ONE}covariates: {FORM: 0, GROW: 0, DUR: 2}
treatments: [{amount: 1, times: 0, duration: model}]
outputs: {Y: {times: 1, items: {CMT: 1}}}
analyses: {other: {method: fo, model: bolus.ctl}}`;
    const bolus = LINE_STREAM.replace('$PRED', '$SUBROUTINES ADVAN1\n$PK\nK = THETA(1)\n$ERROR');
    expect(await failure(text, { 'bolus.ctl': bolus })).toMatch(/'duration: model', but this model sets no duration/);
  });
});

describe('variance blocks', () => {
  const BLOCKS = `${stream(`
    $INPUT ID TIME DV
    $PRED
    Y = THETA(1) + ETA(1) + ETA(2) + ETA(3) + EPS(1) + EPS(2)
    $THETA (0,0.9,1)
    $OMEGA BLOCK(3) 1 0.9 1 0.8 0.7 1
    $SIGMA BLOCK(2) 1 0.5 1`)}size: 4000\noutputs: {Y: {times: 0}}\n`;

  it('lose the covariances of a variance of 0, and keep the errors under a typical source', async () => {
    const trial = await trialOf(`${BLOCKS}parameters: {source: typical, values: {"SIGMA(2,2)": 0}}`);
    expectMoments(at(trial, 'Y', 0), 0.9, 1);
    expect(await failure(`${BLOCKS}parameters: {values: {"SIGMA(2,2)": 0.1}}`)).toMatch(/not positive semi-definite/);
  });

  async function drawsOf(errors, scenario = BLOCKS) {
    const { source } = await pointOf(
      `${scenario}parameters: {source: population-uncertain, standardErrors: ${errors}}`,
    );
    const draw = createParameterDraw(source.simulation, 1);
    const draws = Array.from({ length: 2000 }, (_, replicate) => structuredClone(draw(replicate)));
    const index = (name) => source.simulation.model.parameters.findIndex((parameter) => parameter.name === name);
    return { draws, of: (name) => draws.map(({ values }) => values[index(name)]) };
  }

  const errorsOf = (size) =>
    `{THETA1: ${size}, ${['1,1', '2,1', '2,2', '3,1', '3,2', '3,3'].map((cell) => `"OMEGA(${cell})": ${size}`)}}`;

  it('are drawn with the stated standard errors, where these are small', async () => {
    const { of } = await drawsOf(errorsOf(0.002));
    expectMoments(of('OMEGA(2,1)'), 0.9, 0.002);
    expectMoments(of('OMEGA(3,2)'), 0.7, 0.002);
    expectMoments(of('OMEGA(3,3)'), 1, 0.002);
  });

  it('are drawn on the log scale unasked, until the standard error is ten times the value', async () => {
    const lone = BLOCKS.replace('BLOCK(2) 1 0.5 1', '1 1');
    const { of } = await drawsOf('{"SIGMA(1,1)": 3}', lone);
    expectMoments(of('SIGMA(1,1)').map(Math.log), 0, 3);
    await expect(drawsOf('{"SIGMA(1,1)": 11}', lone)).rejects.toThrow(/orders of magnitude: confirm/);
  });

  it("draw a THETA on its bounds' scale, though its fit searched on its own", async () => {
    const stored = JSON.parse(readFileSync('scenarios/data/pressure-fit.json', 'utf8'));
    const { source } = await pointOf(
      `model: run.ctl
parameters: {source: population-uncertain, from: fit.json}
size: 1
covariates: {WT: 70, FLAG: 2}
outputs: {Y: {times: 0}}`,
      {
        'run.ctl': readFileSync('scenarios/models/pressure.ctl'),
        'fit.json': JSON.stringify({ ...stored, inputs: undefined }),
      },
    );
    const kinds = source.simulation.parameters.uncertainty.scales.map(({ kind }) => kind);
    expect(kinds.slice(0, 4)).toEqual(['log', 'log', 'log', 'identity']);
  });

  it('stay valid with no second draw, where they are large', async () => {
    const { draws, of } = await drawsOf(errorsOf(0.15));
    expect(draws.filter(({ redraws }) => redraws > 0)).toEqual([]);
    expectMoments(
      of('THETA1').map((p) => Math.log(p / (1 - p))),
      Math.log(9),
      0.15 / 0.09,
    );
  });
});

describe('records', () => {
  /** The estimates from one simulated trial, and from a fit of its records. */
  async function bothWays(shared, simulation) {
    const file = scenarioFile(`${shared}analyses: {refit: {method: focei}}\n${simulation}`);
    const folder = dirname(file);
    const { points } = await library.run(file, { threads: 1, out: join(folder, 'out'), records: true });
    writeFileSync(file, `${shared}analyses: {refit: {method: focei}}\ndata: {file: out/records.csv}`);
    const { estimates } = await library.fit(file, { threads: 1 });
    expect(estimates.map(({ estimate }) => estimate)).toEqual(
      points[0].estimates.map(({ mean }) => expect.closeTo(mean, 3)),
    );
    for (const { term, mean, truth } of points[0].estimates.filter(({ term }) => /^(THETA|t)/.test(term))) {
      expect([term, Math.abs(mean / truth - 1) < 0.2]).toEqual([term, true]);
    }
    return readFileSync(join(folder, 'out', 'records.csv'), 'utf8');
  }

  it('are read back by the stream, with items, a lag, a regressor and a modelled duration', async () => {
    const text = await bothWays(
      TWO_KINDS,
      `size: 12
covariates: {FORM: 0, DUR: 2}
regressors: {GROW: {times: [0, 3], values: [1, 2]}}
treatments: [{amount: 100, times: 1, items: {FORM: 1}, duration: model}, {amount: 100, times: 4, rate: 50}]
outputs:
  level: {variable: Y, items: {CMT: 1}, times: [2, 6, 12]}
  marker: {variable: Y, items: {CMT: 2}, times: [2, 6]}
  unread: {variable: Y, items: {CMT: 2, GROW: 9}, times: 8}`,
    );
    expect(text.split('\n')[0]).toBe(
      'point,replicate,ID,TIME,DV,DVID,YTYPE,EVID,MDV,AMT,RATE,SS,II,GROUP,CMT,FORM,GROW,DUR',
    );
  });

  it('are read back by a model function, with two endpoints, troughs and a steady state', async () => {
    await bothWays(
      model(`
        function() {
        ini({ tcl <- 1; tf <- 0.5; eta ~ 0.04; a <- 0.1; b <- 0.1 })
        model({
        d/dt(central) <- -tcl*exp(eta)/10*central
        f(central) <- tf^form
        cp <- central/10
        effect <- 2*cp
        cp ~ add(a)
        effect ~ add(b)
        })
        }`),
      `size: 12
covariates: {form: 0}
treatments:
  - {amount: 100, times: 0, steadyState: 12, adm: central}
  - {amount: 100, times: 12, duration: 4, items: {form: 1}}
outputs:
  response: {variable: effect.obs, times: [2, 15]}
  cp.obs: {times: [0, 12, 14, 20], beforeDose: true}`,
    );
  });
});

it('names the cause where the items of an output make Y a likelihood that nothing draws from', async () => {
  const scored = stream(`
    $INPUT ID TIME DV BLQ
    $PRED
    Y = THETA(1) + ETA(1) + EPS(1)
    IF (BLQ.EQ.1) F_FLAG = 1
    $THETA 1
    $OMEGA 1
    $SIGMA 1`);
  expect(await failure(`${scored}size: 2\noutputs: {Y: {times: 0, items: {BLQ: 1}}}`)).toMatch(
    /also set DV in a block/,
  );
});

it('gives the code SS and II on a dose at steady state, and on no other', async () => {
  const trial = await trialOf(`${stream(`
    $INPUT ID TIME AMT SS II DV
    $SUBROUTINES ADVAN1
    $PK
    K = THETA(1)*EXP(ETA(1))
    IF (AMT.GT.0) SEEN = 100*SS + II
    $ERROR
    Y = F + EPS(1)
    $THETA 0.1
    $OMEGA 1
    $SIGMA 1`)}size: 1
treatments: [{amount: 1, times: [0, 12], steadyState: 12}]
outputs: {SEEN: {times: [1, 13]}}`);
  expect(recorded(trial, 'SEEN')).toEqual([112, 0]);
});
