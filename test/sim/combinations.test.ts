import { describe, expect, it } from 'vitest';
import { tryEnrolment } from '../../src/conduct/planned-trials.ts';
import {
  at,
  everyone,
  expectMean,
  failure,
  LINE,
  LINE_VALUES,
  model,
  pointOf,
  rows,
  simulator,
  subjects,
  trialOf,
} from './support.ts';

const longitudinal = (equations, definitions) =>
  model(`[LONGITUDINAL]\nEQUATION:\n${equations}\nDEFINITION:\n${definitions}`);

describe('a hazard that is infinite at 0 and has no closed form', () => {
  const steep = (settings) =>
    trialOf(`${longitudinal('h = 0.1*t^(-0.9) + 0.05', `e = {type=event, hazard=h ${settings}}`)}size: 3000
outputs: {e: {until: 5}}`);
  const cumulative = 5 ** 0.1 + 0.25;
  const counts = (trial) => everyone(trial, (subject) => rows(trial, 'e', subject).reduce((a, b) => a + b));

  it('gives a first event with the probability 1 - exp(-H)', async () => {
    expectMean(counts(await steep('maxEventNumber=1')), 1 - Math.exp(-cumulative));
  });

  it('gives H repeated events', async () => {
    expectMean(counts(await steep('')), cumulative);
  });
});

it.each([
  ['', '{until: 100}', [30]],
  ['eventType=intervalCensored', '{times: [20, 40, 60]}', [20, 30]],
])("ends follow-up at the model's rightCensoringTime: %s", async (settings, output, times) => {
  const event = `e = {type=event, hazard=h, rightCensoringTime=30 ${settings}}`;
  expect(rows(await trialOf(`${longitudinal('h = 0', event)}size: 1\noutputs: {e: ${output}}`), 'time')).toEqual(times);
});

it('observes a concentration on the log scale long after it has fallen below the tolerance', async () => {
  const equations = 'depot(target=A)\nddt_A = -2*A - 0.1*A/(1 + A)';
  const trial =
    await trialOf(`${longitudinal(equations, 'y = {distribution=logNormal, prediction=A, errorModel=constant(0.1)}')}
size: 1
treatments: [{amount: 100, times: 0}]
outputs: {y: {times: [5, 12, 24, 48, 96]}}`);
  for (const value of rows(trial, 'y').slice(2)) {
    expect(value >= 0 && value < 1e-7).toBe(true);
  }
});

describe("a model's covariates", () => {
  const project = (more) =>
    `${model(`
    [COVARIATE]
    input = {AGE, WT, SEX}
    SEX = {type=categorical, categories={F, M}}
    EQUATION:
    logAge = log(AGE/40)
    logWT = log(WT/70)
    [INDIVIDUAL]
    input = {V_pop, power, female, logWT, SEX}
    SEX = {type=categorical, categories={M, F}}
    EQUATION:
    size = exp(power*logWT)
    DEFINITION:
    V = {distribution=normal, typical=V_pop*size, covariate=SEX, coefficient={0, female}, no-variability}
    [LONGITUDINAL]
    DESCRIPTION: its input needs no braces
    input = V
    DEFINITION:
    y = {distribution=normal, prediction=V, errorModel=constant(1)}`)}size: 2\n${more}`;
  const VALUES = 'values: {V_pop: 10, power: 1, female: 3}';
  const given = (outputs, parameters = VALUES) =>
    project(`parameters: {${parameters}}\ncovariates: {WT: 140, SEX: F}\noutputs: {${outputs}}`);

  it('take their coefficients in the order that [INDIVIDUAL] declares', async () => {
    expect(subjects(await trialOf(given('y: {times: 0}')), 'V')[0]).toBeCloseTo(23, 12);
  });

  it('need a value only if something depends on them, in a refit too', async () => {
    const { analyses } = await pointOf(`${given('y: {times: 0}')}\nanalyses: {refit: {method: laplace}}`);
    expect(analyses).toHaveLength(1);
    expect(await failure(project(`parameters: {${VALUES}}\ncovariates: {SEX: F}\noutputs: {y: {times: 0}}`))).toContain(
      "the covariate 'WT' has no value",
    );
    expect(await failure(given('logAge: {times: 0}'))).toContain("the covariate 'AGE' has no value");
  });

  it('can be recorded, as can all that the first two sections define', async () => {
    const trial = await trialOf(given('WT: {times: 0}, logWT: {times: 0}, size: {times: 0}, SEX: {times: 0}'));
    expect(at(trial, 'WT', 0)).toEqual([140, 140]);
    expect(at(trial, 'logWT', 0)[0]).toBeCloseTo(Math.LN2, 12);
    expect(at(trial, 'size', 0)[0]).toBeCloseTo(2, 12);
    expect(rows(trial, 'SEX')).toEqual(['F']);
  });

  it('may have an uncertain exponent near zero without a stated scale', async () => {
    const uncertain = `source: population-uncertain, ${VALUES}, standardErrors: {power: 0.5}`;
    expect(await failure(given('y: {times: 0}', uncertain))).toBe('accepted');
  });
});

it("keeps a file's uncertainty beside the standard errors that the scenario adds", async () => {
  const files = { 'populationParameters.txt': 'parameter,value,se_sa\nbase_pop,20,2\nomega_base,4,\na,3,0.3\n' };
  const { source } = await pointOf(
    `${LINE}size: 1
parameters: {source: population-uncertain, from: populationParameters.txt, values: {slope: 5}, standardErrors: {slope: 1, a: 0}}
outputs: {y: {times: 0}}`,
    files,
  );
  const { model: compiled, parameters } = source.simulation;
  expect(parameters.uncertainty.parameters.map((index) => compiled.parameters[index].name)).toEqual([
    'base_pop',
    'slope',
  ]);
  expect(Array.from(parameters.uncertainty.factor)).toEqual([2, 0, 0, 1]);
});

it('calibrates dropout anew when anything but the size differs', async () => {
  const intercept = async (size, time) =>
    (
      await simulator(`${LINE}${LINE_VALUES}size: ${size}\noutputs: {y: {times: [${time}, 20]}}
dropout: {mechanism: MAR, output: y, previous: 0.05, rate: 0.2}`)
    ).intercepts[0];
  const first = await intercept(10, 0);
  expect(await intercept(30, 0)).toBe(first);
  // Ten units of time at a slope of 0.5 add 0.25 to the log odds.
  expect(await intercept(10, 10)).toBeCloseTo(first - 0.25, 4);
});

it("takes an input of [COVARIATE] for a parameter where it is given as one, and a refit's too", async () => {
  const text = `${model(`[COVARIATE]\ninput = {usual, WT}\nEQUATION:\nratio = WT/usual
    [LONGITUDINAL]\ninput = {ratio, a}\nDEFINITION:\ny = {distribution=normal, prediction=ratio, errorModel=constant(a)}`)}size: 1
parameters: {values: {usual: 70, a: 1}}
covariates: {WT: 140}
outputs: {y: {times: 0}}
analyses: {refit: {method: laplace, fixed: {usual: 70}}}`;
  expect(subjects(await trialOf(text), 'ratio')).toEqual([2]);
});

it('needs no other statement beside a state that is certain', async () => {
  const chain = `y = {type=categorical, categories={1, 2, 3}, dependence=Markov, P(y_1=2) = 1
    P(y=1|y_p=1) = 1, P(y=3|y_p=2) = 1, P(y=1|y_p=3) = 1}`;
  const trial = await trialOf(`${longitudinal('', chain)}size: 1\noutputs: {y: {times: [0, 1, 2, 3]}}`);
  expect(rows(trial, 'y')).toEqual([2, 3, 1, 1]);
});

it('finds that nobody qualifies without running a trial', async () => {
  const { source } = await pointOf(`${LINE}${LINE_VALUES}size: 5\ninclusion: base > 100\noutputs: {y: {times: 0}}`);
  expect(() => tryEnrolment(source.simulation, 1)).toThrow(/none of .* candidates met 'inclusion'/);
});

it('records once at a listed time that a variable lands on', async () => {
  const trial = await trialOf(
    `${LINE}${LINE_VALUES}size: 1\nsweep: {weeks: [12, 24]}\noutputs: {y: {times: [0, 12, $weeks]}}`,
  );
  expect(rows(trial, 'time')).toEqual([0, 12]);
});

it.each([
  ['typical', 'accepted'],
  ['population', "confirm that with 'scales: {omega_base: log}'"],
])('asks for the scale of a vague SD only if effects are drawn: %s', async (source, outcome) => {
  const parameters = LINE_VALUES.replace(
    '{values',
    `{source: ${source}-uncertain, standardErrors: {omega_base: 9}, values`,
  );
  expect(await failure(`${LINE}${parameters}size: 1\noutputs: {y: {times: 0}}`)).toContain(outcome);
});

describe('transition rates that change', () => {
  const chain = (equations, more) =>
    trialOf(
      `${model(`[LONGITUDINAL]\ninput = {x}\nEQUATION:\n${equations}\nDEFINITION:
      s = {type=categorical, categories={0, 1}, dependence=Markov, P(s_1=0) = 1
      transitionRate(0, 1) = up, transitionRate(1, 0) = down}`)}size: 4000\noutputs: {s: {times: [0, 10, 20]}}\n${more}`,
    );

  it('add up between records', async () => {
    const trial = await chain(
      'depot(target=A)\nddt_A = -0.2*A\nup = x*A\ndown = 0',
      'regressors: {x: 0.2}\ntreatments: [{amount: 1, times: 0}]',
    );
    expectMean(at(trial, 's', 10), 1 - Math.exp(-(1 - Math.exp(-2))));
    expectMean(at(trial, 's', 20), 1 - Math.exp(-(1 - Math.exp(-4))));
  });

  it('act in their order, when one changes between two records', async () => {
    const trial = await chain('up = x\ndown = 0.2', 'regressors: {x: {times: [0, 5], values: [0.2, 0]}}');
    // At the mean rates, the share would be 0.32.
    expectMean(at(trial, 's', 10), ((1 - Math.exp(-2)) / 2) * Math.exp(-1));
  });

  it('may not turn negative', async () => {
    await expect(chain('up = x - t/100\ndown = 0.2', 'regressors: {x: 0.1}')).rejects.toThrow(
      "the hazard of 'transitionRate(0, 1)' is negative",
    );
  });

  it('hold until a regressor changes', async () => {
    const trial = await chain('up = x\ndown = 0.1', 'regressors: {x: {times: [0, 10], values: [0.1, 0]}}');
    const share = (1 - Math.exp(-2)) / 2;
    expectMean(at(trial, 's', 10), share);
    expectMean(at(trial, 's', 20), share * Math.exp(-1));
  });
});

it('doses by a covariate that the model works out', async () => {
  const trial = await trialOf(`${model(`[COVARIATE]\ninput = WT\nEQUATION:\nBSA = sqrt(WT)/4
    [LONGITUDINAL]\nEQUATION:\nCc = pkmodel(V=1, k=0)`)}size: 1
covariates: {WT: 64}
treatments: [{amount: 10, per: BSA, times: 0}, {amount: BSA^2, times: 1}]
outputs: {Cc: {times: [0, 1]}}`);
  expect(rows(trial, 'Cc')).toEqual([20, 24]);
});
