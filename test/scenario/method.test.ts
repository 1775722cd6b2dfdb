import { describe, expect, test } from 'vitest';
import { csv, fitData, fitsOf, LINE, LINE_VALUES, model, oral, planOf, termOf } from '../estimate/nonlinear/support.ts';

const TREATED = `
  [INDIVIDUAL]
  input = {base_pop, omega_base, effect, ARM}
  DEFINITION:
  base = {distribution=normal, typical=base_pop, covariate=ARM, coefficient=effect, sd=omega_base}
  [LONGITUDINAL]
  input = {base, a}
  DEFINITION:
  y = {distribution=normal, prediction=base, errorModel=constant(a)}`;

const rowsWith = (arms) =>
  csv(
    `ID,TIME,y,ARM,WT ${arms.flatMap((arm, id) => [0, 1].map((time) => `${id},${time},${(id * 7 + time * 3) % 5},${arm},${id % 2}`)).join(' ')}`,
  );
const DATA = rowsWith([0, 1, 0, 1]);

/** The refusal of an analysis on line 4, with the text at which it points. */
async function refusal(keys, { data = DATA, text = TREATED, files = {} } = {}) {
  const yaml = `model: model.txt\ndata: {file: data.csv}\nanalyses:\n  only: {method: focei${keys}}\n`;
  const error = await fitsOf(yaml, { 'model.txt': text, 'data.csv': data, ...files }).then(
    () => new Error('nothing was refused'),
    (thrown) => thrown,
  );
  if (error.name !== 'InputError') {
    throw error;
  }
  expect(error.place.line).toBe(4);
  return { reason: error.reason, at: yaml.split('\n')[3].slice(error.place.column - 1) };
}

function expectRefusal({ reason, at }, words, pointedAt) {
  expect(reason).toContain(words);
  expect(at.slice(0, pointedAt.length)).toBe(pointedAt);
}

test.each([
  [', initial: {efect: 1}', "the model has no parameter 'efect'; did you mean 'effect'?", 'efect'],
  [', fixed: {base: 1}', "'base' is an individual parameter, not a population parameter", 'base:'],
  [', initial: {omega_base: -1}', "'omega_base' must be above 0, not -1", '-1'],
  [', initial: {effect: 5}, bounds: {effect: [0, 1]}', "'effect' must be between 0 and 1, not 5", '5'],
  [', initial: {a: 2}, fixed: {a: 1}', "'a' is fixed, so it has no starting value", 'a: 2'],
  [', bounds: {effect: [1, 0]}', "the lower bound of 'effect' must be below its upper one", '[1, 0]'],
  [', bounds: {a: [-2, -1]}', 'leaves nothing within these bounds', '[-2'],
  [', fixed: {terms: [a]}', "'terms' needs 'from'", 'terms'],
  [', nodes: 5', "'nodes' is for method: agq", 'nodes'],
  [', regressors: {x: WT}', "the model has no regressor 'x'", 'x:'],
  [', history: {file: data.csv, weight: 1.5}', 'weight', '1.5'],
  [', history: {file: data.csv, own: [omega]}', "the model has no parameter 'omega'", 'omega'],
  [', history: {file: data.csv, own: {effect: DRUG}}', "the history has no column 'DRUG'", 'DRUG'],
  [', averageOver: WT', "'WT' changes nothing in the model", 'WT'],
  [
    ', averageOver: ARM, fixed: {effect: 0}',
    "'ARM' changes nothing in the model's observations, given its fixed parameters",
    'ARM',
  ],
  [', covariateSearch: {candidates: [effect, a]}', "'a' cannot be 0", 'a]'],
  [
    ', covariateSearch: {candidates: [effect], direction: forward, stay: 0.1}',
    "'stay' has no effect in a forward search",
    'stay',
  ],
])('%s is refused', async (keys, words, pointedAt) => {
  expectRefusal(await refusal(keys), words, pointedAt);
});

describe('averaging is refused', () => {
  test.each([
    [[0, 1, 2, 1], "averaging needs 'ARM' to be 0 or 1, but it has 2"],
    [[1, 1, 1, 1], 'but it is always 1'],
    [[0, 1, 1, 0, 1, 1, 0, 1, 1], 'unequal arms of 6 and 3 subjects'],
  ])('for the arms %j', async (arms, words) => {
    expectRefusal(await refusal(', averageOver: ARM', { data: rowsWith(arms) }), words, 'ARM');
  });

  test('for a simulated trial of 2:1', async () => {
    const yaml = `${model(TREATED)}parameters: {values: {base_pop: 0, omega_base: 1, effect: 1, a: 1}}\noutputs: {y: {times: 0}}
groups: {a: {size: 20, covariates: {ARM: 0}}, b: {size: 40, covariates: {ARM: 1}}}\nanalyses: {only: {method: focei, averageOver: ARM}}`;
    await expect(planOf(yaml)).rejects.toThrow('unequal arms of 40 and 20 subjects');
  });
});

describe('data that do not match the model', () => {
  const observing = (observation) => `[LONGITUDINAL]\ninput = {p}\nDEFINITION:\ny = {${observation}}`;
  test.each([
    ['ID,y,GRP 1,2,0', TREATED, "the model's covariate 'ARM' is not in the data"],
    ['ID,score,ARM 1,2,0', TREATED, "the model's observation 'y' is not in the data"],
    ['ID,TIME,y 1,1,2', oral(), 'the model takes doses, but there are none in the data'],
    ['ID,TIME,y,AMT,ADM 1,0,.,5,2 1,1,2,.,.', oral(), 'no macro of the model receives the doses with adm 2'],
    [
      'ID,TIME,y,ARM 1,0,2,0 1,1,2,1',
      TREATED,
      "the covariate 'ARM' changes within an occasion: it does for subject 1 at time 1",
    ],
    ['ID,y,ARM 1,2,0', TREATED.replace('sd=', 'varlevel=id*occ, sd='), 'there is no occasion in the data'],
    [
      'ID,TIME,y 7,3,1.5',
      observing('type=count, log(P(y=k)) = k*log(p) - p - factln(k)'),
      "a value of 'y' is not a count: subject 7 has 1.5 at time 3",
    ],
    ['ID,y 1,2', observing('type=categorical, categories={0, 1}, P(y=1) = p'), "it holds '2', and they are 0, 1"],
    [
      'ID,TIME,y 1,1,1 1,2,1',
      observing('type=event, maxEventNumber=1, hazard=p'),
      'one event more than maxEventNumber allows',
    ],
    [
      'ID,TIME,y 1,0,4 2,5,0',
      observing('distribution=logNormal, prediction=p, errorModel=constant(1)'),
      "'y' of subject 2 at time 5 is at the end of the range",
    ],
    [
      'ID,TIME,y,AMT 1,0,0.3,. 1,0,.,5 1,1,2,.',
      oral('', 'proportional(b)'),
      "'y' of subject 1 at time 0 differs from its prediction, and the error model gives it an SD of zero",
    ],
  ])('%s', async (data, text, words) => {
    expectRefusal(await refusal('', { data: csv(data), text }), words, 'focei');
  });

  test('in a history point at its file', async () => {
    const refused = await refusal(', history: {file: past.csv}', { files: { 'past.csv': csv('ID,y 1,2') } });
    expectRefusal(refused, "the model's covariate 'ARM' is not in the history", 'past.csv');
  });

  test('are fine in the rows that `where` leaves out', async () => {
    const positive = model(observing('distribution=logNormal, prediction=p, errorModel=constant(1)'));
    const fit = await fitData(positive, csv('y -1 2 8'), 'method: focei, where: y > 0');
    expect(termOf(fit, 'p').estimate).toBeCloseTo(4, 3);
  });
});

test("a simulated subject's own parameters are hidden from an analysis", async () => {
  const cheat = JSON.stringify(
    '[LONGITUDINAL]\ninput = {base, a}\nDEFINITION:\ny = {distribution=normal, prediction=base, errorModel=constant(a)}',
  );
  const plan = await planOf(
    `${LINE}${LINE_VALUES}size: 5\noutputs: {y: {times: 0}}\nanalyses: {only: {method: focei, model: ${cheat}}}`,
  );
  expect(plan.analyses[0].outline.terms).toEqual(['base', 'a']);
});

test('values can be fixed from a result', async () => {
  const files = { 'populationParameters.txt': 'parameter,value\nomega_base,1.25\na,0.75\n' };
  const fit = await fitData(
    model(TREATED),
    DATA,
    'method: focei, fixed: {from: populationParameters.txt, terms: [a], effect: 0}',
    files,
  );
  expect(fit.terms.filter(({ mark }) => mark === 'fixed').map(({ name, estimate }) => [name, estimate])).toEqual([
    ['effect', 0],
    ['a', 0.75],
  ]);
});

test('a likelihood ratio is refused if the smaller fit estimates what the larger fixes', async () => {
  const yaml = `model: model.txt
data: {file: data.csv}
analyses:
  full: {method: focei, fixed: {effect: 0}}
  less: {method: focei, fixed: {base_pop: 1, a: 1}}
comparisons: {it: {analysis: full, against: less}}`;
  await expect(fitsOf(yaml, { 'model.txt': TREATED, 'data.csv': DATA })).rejects.toThrow("it estimates 'effect'");
});
