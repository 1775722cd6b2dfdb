import { expect, test } from 'vitest';
import { createEvaluator } from '../../../src/conduct/evaluator.ts';
import { createPlannedTrials } from '../../../src/conduct/planned-trials.ts';
import { createFitter } from '../../../src/estimate/analysis.ts';
import { prepareSimulation } from '../../../src/sim/simulator.ts';
import { MODEL, planOf } from '../../outcomes/support.ts';

const TRIAL = `${MODEL}size: 20
covariates:
  age: {distribution: normal, mean: 50, sd: 5}
  race: {categories: {a: 0.3, b: 0.3, c: 0.4}}
groups:
  placebo: {covariates: {dose: 0}}
  active: {covariates: {dose: 2.5}}
outputs:
  y: {times: [0, 2, 10]}
  f: {times: [0, 1]}
  death: {until: 10, terminal: false}
outcomes:
  final: {output: y, at: 10}
  good: {expression: final > 20}
  survival: {output: death, take: timeToEvent}
analyses:
`;
const LINE = TRIAL.split('\n').length;

const plan = (analysis, trial = TRIAL) => planOf(`${trial}  a: {${analysis}}\n`);
const outlineOf = async (formula) => (await plan(`formula: "${formula}"`)).analyses[0].outline;

test("terms are listed beforehand, with the response's own times", async () => {
  expect((await outlineOf('y ~ factor(dose) + time + ar1(time | id)')).terms.join(' ')).toBe(
    '(Intercept) factor(dose)2.5 time2 time10 sigma rho',
  );
  expect(await outlineOf('Surv(survival) ~ group + final')).toMatchObject({
    terms: ['groupactive', 'final'],
    reads: ['survival', 'final'],
    unlisted: undefined,
  });
});

test('levels that only a trial will tell are matched', async () => {
  const { unlisted } = await outlineOf('y ~ factor(good):time');
  expect(['factor(good)1:time', 'factor(good)1:tim', 'factor(god)1:time'].map((name) => unlisted.test(name))).toEqual([
    true,
    false,
    false,
  ]);
});

test.for(['final ~ group + age', 'Surv(survival) ~ group'])('%s has a row for each subject', async (formula) => {
  const { source, analyses, evaluation } = await plan(`formula: "${formula}"`);
  const { trial } = createPlannedTrials(source.simulation, prepareSimulation(source.simulation, 1), 1)(0);
  const { fits } = createEvaluator(evaluation, analyses.map(createFitter), { intervals: false }).evaluate(trial, {
    seed: 1,
    replicate: 0,
  });
  expect(fits[0]).toMatchObject({ status: 'converged', observations: 40 });
});

const contrast = (keys) => `formula: "y ~ group * factor(time)", contrasts: {c: {${keys}}}`;

// The second text is what the error points at.
test.for([
  ['formula: "y ~ grup"', 'grup', "did you mean 'group'?"],
  ['formula: "y ~ I(agee^2)"', 'agee', "did you mean 'age'?"],
  ['formula: "y ~ log(race)"', 'race', 'holds categories'],
  ['formula: "race ~ age"', 'race', 'holds categories'],
  ['formula: "race ~ age", family: binomial', 'race', 'name the success'],
  ['formula: "y ~ age + y"', 'y"', 'is the response'],
  ['formula: "final ~ time"', 'time', 'one value for each subject'],
  ['formula: "survival ~ group"', 'survival', 'Surv(survival) ~ group'],
  ['formula: "Surv(final) ~ group"', 'final', 'is not a time to event'],
  ['formula: "Surv(survival, good) ~ group"', 'good', 'knows its own censoring'],
  ['formula: "Surv(survival) ~ (1 | race)"', '(1', 'cannot have random effects'],
  ['formula: "y ~ strata(race)"', 'strata', 'is for a Cox model'],
  ['formula: "y ~ (1 | id) + (time | id)"', '(time', '(0 + x | id)'],
  ['formula: "y ~ us(time | id) + (1 | race)"', '(1', 'cannot stand beside us()'],
  ['formula: "y ~ us(id | time)"', 'id', 'the order is us(visit | id)'],
  ['formula: "y ~ us(time | id)", family: poisson', 'family', 'for a normal response'],
  ['formula: "y ~ time", reml: true', 'reml', 'has no effect'],
  ['formula: "y ~ time", belowLimit: half', 'belowLimit', 'has no effect'],
  [contrast('factor: race, level: a, reference: b'), 'race', "not a column of the formula's fixed terms"],
  [contrast('factor: group, level: activ, reference: placebo'), 'activ', "did you mean 'active'?"],
  [contrast('factor: group, level: active, reference: active'), 'active}', 'with itself'],
  [contrast('factor: group, level: active, reference: placebo, at: {time: 1}'), '1}', 'the choices are 0, 2, 10'],
])('%s is refused', async ([analysis, pointedAt, reason]) => {
  const error = await plan(analysis).catch((error) => error);
  expect(error.reason).toContain(reason);
  expect(error.place).toMatchObject({ line: LINE, column: '  a: {'.length + analysis.indexOf(pointedAt) + 1 });
});

test('an output with a limit needs a rule for it', async () => {
  await expect(
    plan(
      'formula: y ~ time',
      TRIAL.replace('[0, 2, 10]', '[0, 2, 10], lloq: 9').replace('at: 10', 'at: 10, belowLimit: half'),
    ),
  ).rejects.toThrow('belowLimit: half, limit, zero or missing');
});

test('with the same subjects in every group, an id is no series of visits', async () => {
  await expect(plan('formula: "y ~ us(time | id)"', `sameSubjects: true\n${TRIAL}`)).rejects.toThrow(
    'us(time | id:group)',
  );
});

test("an observation's categories are in code-point order, whatever the model's", async () => {
  const { source, analyses } = await planOf(`model: |
  [LONGITUDINAL]
  input = {p}
  DEFINITION:
  y = {type=categorical, categories={well, ill}, P(y=well) = p}
parameters: {values: {p: 0.9}}
size: 400
outputs: {y: {times: 1}}
analyses:
  a: {formula: y ~ 1, family: binomial}
`);
  const { trial } = createPlannedTrials(source.simulation, prepareSimulation(source.simulation, 1), 1)(0);
  const [{ estimate, standardError }] = createFitter(analyses[0]).fit(trial, { seed: 1, replicate: 0 }).terms;
  expect(Math.abs(estimate - Math.log(9))).toBeLessThan(4 * standardError);
});
