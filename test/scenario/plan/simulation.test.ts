import { describe, expect, it } from 'vitest';
import { failure, model, pointOf } from '../../sim/support.ts';

const MODEL = model(`
  [INDIVIDUAL]
  input = {V_pop, omega_V, SEX}
  SEX = {type=categorical, categories={F, M}}
  DEFINITION:
  V = {distribution=logNormal, typical=V_pop, covariate=SEX, coefficient={0, 0.1}, sd=omega_V}
  [LONGITUDINAL]
  input = {V, Cl, a, h, renal}
  renal = {use=regressor}
  EQUATION:
  Cc = pkmodel(V, Cl=Cl*renal)
  DEFINITION:
  y = {distribution=normal, prediction=Cc, errorModel=constant(a)}
  death = {type=event, maxEventNumber=1, hazard=h}`);

const VALUES = 'values: {V_pop: 10, omega_V: 0.1, Cl: 1, a: 1, h: 0.1}';
const SOUND = [
  `parameters: {${VALUES}}`,
  'size: 4',
  'covariates: {SEX: F}',
  'regressors: {renal: 1}',
  'outputs: {y: {times: [0, 4, 8]}}',
];

/** A sound scenario, with these keys first, in place of its own. */
function withKeys(lines) {
  const kept = SOUND.filter((line) => !new RegExp(`^${line.split(':')[0]}:`, 'm').test(lines));
  return `${lines}\n${kept.join('\n')}\n${MODEL}`;
}

const uncertain = (keys) => `parameters: {source: population-uncertain, ${keys}, ${VALUES}}`;
const titrated = (keys) => `treatments: [{amount: 1, times: [1, 5], titration: {${keys}}}]`;
const CROSSOVER = 'occasions: {times: [0, 4]}\nregimens: {R: {}, T: {}}';

const FAULTS = {
  parameters: [
    'parameters: {values: {V_pop: 10, omega_V: 0.1, cl: 1}}',
    'parameters: {values: {V: 10}}',
    'parameters: {values: {V_pop: 10, omega_V: -0.1}}',
    'parameters: {values: {V_pop: 10, Cl: 1, h: 1}}',
    'groups: {a: {parameters: {values: {renal: 1}}}}',
    `parameters: {standardErrors: {a: 0.1}, ${VALUES}}`,
    `parameters: {source: typical-uncertain, ${VALUES}}`,
    uncertain('standardErrors: {Cl: 0.3}'),
    uncertain('standardErrors: {omega_V: 0.2}'),
    uncertain('standardErrors: {Cl: 0.3, omega_V: 0.2, h: 0.05}'),
    uncertain('standardErrors: {a: 0.1}, scales: {Cl: log}'),
    uncertain('standardErrors: {Cl: 0.1}, scales: {Cl: logit}'),
    uncertain('standardErrors: {a: 0.1}, correlations: [[a, Cl, 0.5]]'),
    uncertain(
      'standardErrors: {a: 0.1, h: 0.01, Cl: 0.1, V_pop: 1}, correlations: [[a, Cl, 0.9], [a, V_pop, 0.9], [Cl, V_pop, -0.9]]',
    ),
    uncertain('covariance: {names: [a, Cl], matrix: [[0.01, 0], [0.005, 0.01]]}'),
    uncertain('covariance: {names: [a, Cl], matrix: [[0.01, 0], [0.01]]}'),
  ],
  subjects: [
    'size: 40000000',
    'size: 0',
    'covariates: {SEX: W}',
    'covariates: {sex: F}',
    'covariates: {SEX: {categories: {F: 0.5, M: 0.4}}}',
    'covariates: {SEX: {distribution: uniform, min: 0, max: 1}}',
    'covariates: {SEX: F, WT: {distribution: lognormal, mean: 70, sd: 0.2}}',
    'covariates: {SEX: F, A: {expression: B}, B: {distribution: normal, mean: A, sd: 1}}',
    'covariates: {SEX: F, V: 3}',
    'covariates: {SEX: F, time: 3}',
    'covariates: {SEX: F, Cl: 3}',
    'groups: {a: {covariates: {DOSE: 1}}, b: {}}',
    "inclusion: SEX == 'X'",
    'inclusion: Cc > 1',
    'sameSubjects: true\ngroups: {a: {inclusion: y > 0}}',
    'randomisation: {strata: [SEX]}\ngroups: {a: {covariates: {SEX: M}}, b: {}}',
    'regressors: {renal: {times: [0, 2, 1], values: [1, 2, 3]}}',
    'regressors: {renall: 1}',
    'regressors: {}',
    'accrual: {times: [0, 6], rates: [10, 0]}',
  ],
  treatments: [
    'treatments: [{amount: 1, times: 0, adm: 2}]',
    'treatments: [{amount: 1, times: 0, rate: 1, duration: 1}]',
    'treatments: [{amount: 1, times: 0, per: WT}]',
    'treatments: [{amount: -1, times: 0}]',
    titrated('at: 3, rules: [{when: y > 1, action: stop}]'),
    titrated('at: 4, rules: [{when: y > 1, action: raise}]'),
    titrated('at: 4, rules: [{when: y > 1, action: lower, factor: 2}]'),
    titrated('at: 4, rules: [{when: time > 1, action: stop}]'),
    'treatments: [{amount: 1, times: [0, 4], titration: {at: 4, rules: [{when: y > 1, action: stop}]}}]',
    'stopTreatment: {rate: 0.1}',
    `groups: {a: {sequence: [R, X]}}\n${CROSSOVER}`,
    `groups: {a: {sequence: [R]}}\n${CROSSOVER}`,
    `outputs: {y: {times: [0, 4], eachOccasion: true}}\ngroups: {a: {sequence: [R, T]}}\n${CROSSOVER}`,
  ],
  outputs: [
    'outputs: {}',
    'outputs: {cc: {times: 1}}',
    'outputs: {y: {times: {from: 1, to: 2}}}',
    'outputs: {y: {until: 5}}',
    'outputs: {death: {times: 5}}',
    'outputs: {death: {until: 5}, y: {times: 1}}',
    'visits: [{times: 3, skip: 0.1}]',
    'visits: [{window: 3}]',
    'visits: [{times: 0, window: 1}]',
    'visits: [{times: 4, window: 1}]\noutputs: {y: {times: 4, beforeDose: true}}\ntreatments: [{amount: 1, times: [0, 4]}]',
  ],
  dropout: [
    'dropout: {mechanism: MCAR, output: y, previous: 1, rate: 0.1}',
    'dropout: {mechanism: MAR, output: y, rate: 0.1}',
    'dropout: {mechanism: MAR, output: y, previous: 1, current: 1, rate: 0.1}',
    'dropout: {mechanism: MNAR, current: 1, rate: 0.1}',
    'dropout: {mechanism: MCAR, output: y, rate: 0.1, intercept: 1}',
    'dropout: {mechanism: MCAR, output: Cc, rate: 0.1}',
  ],
};

describe('planning a simulation', () => {
  it.each(Object.entries(FAULTS))('says where and why for faults in %s', async (topic, faults) => {
    const messages = [];
    for (const fault of faults) {
      messages.push(`${fault}\n  → ${await failure(withKeys(fault))}\n`);
    }
    expect(messages.filter((message) => !message.includes('→ InputError'))).toEqual([]);
    await expect(messages.join('\n')).toMatchFileSnapshot(`refusals/${topic}.txt`);
  });

  it('describes the columns that analyses will find', async () => {
    const { shape } = await pointOf(
      withKeys('groups: {"10": {size: 1, covariates: {DOSE: 10}}, "2": {size: 3, covariates: {DOSE: 2}}}'),
    );
    const column = (name) => shape.columns.find((candidate) => candidate.name === name);
    expect(column('group').levels).toEqual(['10', '2']);
    expect(column('DOSE')).toMatchObject({
      role: 'covariate',
      perSubject: true,
      distinct: [2, 10],
      shares: [0.75, 0.25],
    });
    expect(column('y')).toMatchObject({
      role: 'output',
      times: [
        [0, 4, 8],
        [0, 4, 8],
      ],
    });
    expect(column('V').role).toBe('parameter');
  });

  it('takes names that JavaScript objects have already', async () => {
    const { shape } = await pointOf(withKeys('groups: {constructor: {covariates: {__proto__: 1}}}'));
    expect(shape.columns.map(({ name }) => name)).toContain('__proto__');
  });
});
