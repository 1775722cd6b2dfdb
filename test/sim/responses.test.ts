import { describe, expect, it } from 'vitest';
import { normalCdf } from '../../src/numerics/distributions.ts';
import { library } from '../run/harness.ts';
import { at, everyone, expectMean, expectMoments, failure, rows, scenarioFile, subjects, trialOf } from './support.ts';

const N = 'size: 6000\n';
const TWO = 'groups: {a: {}, b: {}}\n';
const products = (x, y) => x.map((value, subject) => value * y[subject]);
const inGroup = (values, group) => values.slice(6000 * group, 6000 * (group + 1));

/** Whether each subject is free of an event at a time. */
const freeAt = (trial, name, time) =>
  everyone(trial, (subject) => {
    const row = rows(trial, name, subject).indexOf(1);
    return row < 0 || rows(trial, 'time', subject)[row] > time;
  });

describe('responses at visits', () => {
  it.each([
    ['-0.3', [-0.3, -0.3, -0.3]],
    ['{ar1: -0.6}', [-0.6, 0.36, -0.6]],
    ['[[1, 0.2, 0.5], [0.2, 1, 0.8], [0.5, 0.8, 1]]', [0.2, 0.5, 0.8]],
  ])('have the correlation %s, whether or not they are joined to another', async (correlation, [r01, r02, r12]) => {
    for (const joined of [0, 0.7]) {
      const trial = await trialOf(`${N}responses:
  x: {type: continuous, times: 2, mean: 0, sd: 1}
  y: {type: continuous, times: [0, 1, 2], mean: 0, sd: 1, correlation: ${correlation}}
responseCorrelations: [${joined ? `[y, x, ${joined}]` : ''}]`);
      const y = [0, 1, 2].map((time) => at(trial, 'y', time));
      for (const values of y) {
        expectMoments(values, 0, 1);
      }
      expectMean(products(y[0], y[1]), r01);
      expectMean(products(y[0], y[2]), r02);
      expectMean(products(y[1], y[2]), r12);
      expectMean(products(y[0], at(trial, 'x', 2)), joined * r02);
    }
  });

  it('have their distributions', async () => {
    const trial = await trialOf(`${N}responses:
  level: {type: continuous, scale: log, mean: 1, sd: 0.5}
  cured: {type: binary, times: [0, 1], probability: 0.5, correlation: 0.7}
  grade: {type: ordinal, probabilities: [0.5, 0, 0.3, 0.2], oddsRatio: 2}`);
    expectMoments(at(trial, 'level', 0).map(Math.log), 1, 0.5);
    // Sheppard's formula.
    expectMean(products(at(trial, 'cured', 0), at(trial, 'cured', 1)), 0.25 + Math.asin(0.7) / (2 * Math.PI));
    const isGrade = (grade) => at(trial, 'grade', 0).map((value) => value === grade);
    expectMean(isGrade(0), 1 / 3);
    expectMean(isGrade(3), 1 / 3);
    expect(isGrade(1)).not.toContain(true);
  });

  it('read categories, parameters and the time at which a visit takes place', async () => {
    const trial = await trialOf(`size: 20
parameters: {values: {slope: 2}}
covariates: {SEX: {categories: {F: 0.5, M: 0.5}}}
visits: [{window: 1}]
responses:
  y: {type: continuous, times: [0, 5], mean: "10*(SEX == 'F') + slope*time", sd: 0, correlation: 0}`);
    for (const [subject, sex] of subjects(trial, 'SEX').entries()) {
      expect(rows(trial, 'y', subject)).toEqual(
        rows(trial, 'time', subject).map((time) => 10 * +(sex === 'F') + 2 * time),
      );
    }
  });

  it('keep the baseline on which a randomised subject was screened', async () => {
    const trial = await trialOf(`size: 3000\n${TWO}inclusion: y > 0
covariates: {SEX: {categories: {F: 0.5, M: 0.5}}}
randomisation: {strata: [SEX], block: 4}
responses:
  y: {type: continuous, times: [0, 1], mean: 0, sd: 1, correlation: 0.5}`);
    expect(Math.min(...at(trial, 'y', 0))).toBeGreaterThan(0);
    expectMean(at(trial, 'y', 1), 0.5 * Math.sqrt(2 / Math.PI));
  });

  it('follow each regimen of a crossover', async () => {
    const trial = await trialOf(`size: 1
occasions: {times: [0, 10]}
regimens: {A: {covariates: {dose: 0}}, B: {covariates: {dose: 3}}}
groups: {AB: {sequence: [A, B]}, BA: {sequence: [B, A]}}
responses:
  y: {type: continuous, times: [5, 15], mean: dose, sd: 0, correlation: 0}`);
    expect([at(trial, 'y', 5), at(trial, 'y', 15)].flat()).toEqual([0, 3, 3, 0]);
  });
});

describe('events', () => {
  it('have a Weibull hazard in pieces, with a share cured', async () => {
    const trial = await trialOf(`${N}responses:
  e: {type: event, median: 10, shape: 2, breaks: [4, 6], hazardRatio: [2, 0, 0.5], cured: 0.2, until: 30}`);
    const survival = (clock) => 0.2 + 0.8 * 2 ** -clock;
    expectMean(freeAt(trial, 'e', 5), survival(2 * 0.16));
    expectMean(freeAt(trial, 'e', 15), survival(2 * 0.16 + 0.5 * (2.25 - 0.36)));
  });

  it.each([0.3, 2.5])('recur with the dispersion %s', async (k) => {
    const trial = await trialOf(`${N}responses: {e: {type: recurrent, rate: 1.5, dispersion: ${k}, until: 2}}`);
    const counts = everyone(trial, (subject) => rows(trial, 'e', subject).length - 1);
    expectMoments(counts, 3, Math.sqrt(3 + 9 * k));
    expectMean(
      counts.map((count) => count === 0),
      (1 + 3 * k) ** (-1 / k),
    );
  });

  it('recur until death under looks that count the deaths', async () => {
    const file = scenarioFile(`replicates: 1
size: 3000
accrual: {duration: 6}
looks: {by: events, output: death, at: [1500]}
responses:
  attack: {type: recurrent, rate: 0.5}
  death: {type: event, median: 6, terminal: true}
outcomes: {attacks: {output: attack, take: eventCount}, exposure: {output: attack, take: followUp}}
endpoints: {attacks: {outcome: attacks, statistic: mean}, exposure: {outcome: exposure, statistic: mean}}`);
    const [attacks, exposure] = (await library.run(file, { threads: 1 })).points[0].endpoints;
    // Half have died by the look, so the mean follow-up is 0.5 over the hazard. Both have errors of under 2%.
    expect(exposure.mean / (3 / Math.LN2)).toBeCloseTo(1, 1);
    expect(attacks.mean / exposure.mean / 0.5).toBeCloseTo(1, 1);
  });

  it('are followed until the last look if they have no end', async () => {
    const scenario = (until, by) => `replicates: 10\nsize: 40\n${TWO}accrual: {duration: 5}
responses: {e: {type: event, median: {a: 4, b: 6}, cured: 0.2${until}}}
dropout: {mechanism: MCAR, rate: 0.1, per: 5}
looks: ${by}
outcomes: {os: {output: e, take: timeToEvent}}
endpoints: {median: {outcome: os, statistic: medianSurvival}}
comparisons: {primary: {endpoint: median, reference: a, alternative: less}}`;
    for (const by of ['{by: events, output: e, at: [30]}', '{by: time, at: [8]}']) {
      const run = async (until) => (await library.run(scenarioFile(scenario(until, by)), { threads: 1 })).points[0];
      const [open, closed] = [await run(''), await run(', until: 500')];
      expect(open.comparisons).toEqual(closed.comparisons);
      expect(Math.max(...open.survival.map(({ time }) => time))).toBeLessThan(20);
    }
  });
});

describe('following another group', () => {
  it('keeps the recurrent event that caused the switch', async () => {
    const trial = await trialOf(`${N}${TWO}responses: {attack: {type: recurrent, rate: {a: 0.3, b: 0}, until: 6}}
intercurrent: {switched: {when: attack == 1, follows: b}}`);
    const counts = everyone(trial, (subject) => rows(trial, 'attack', subject).filter((value) => value === 1).length);
    expectMean(inGroup(counts, 0), 1 - Math.exp(-1.8));
  });

  it("takes that group's covariates and parameters, and keeps the subject's own", async () => {
    const trial = await trialOf(`size: 5
covariates: {AGE: {distribution: uniform, min: 0, max: 1}}
groups: {a: {covariates: {dose: 0}, parameters: {values: {base: 100}}}, b: {covariates: {dose: 10}}}
parameters: {values: {base: 200}}
responses: {y: {type: continuous, times: [0, 1, 2], mean: base + dose + AGE, sd: 0, correlation: 0}}
intercurrent: {stop: {at: 1, follows: a, shift: {y: 1000}}}`);
    const age = subjects(trial, 'AGE')[7];
    const values = rows(trial, 'y', 7).filter((value) => !Number.isNaN(value));
    expect(values).toEqual([210 + age, 210 + age, 100 + age + 1000]);
  });

  it('carries on the latent values, the clock and the hazard spent', async () => {
    const trial = await trialOf(`${N}${TWO}responses:
  y: {type: binary, times: [0, 4, 8], probability: {a: 0.5, b: ${normalCdf(1)}}, correlation: 1}
  e: {type: event, median: 10, shape: 2, hazardRatio: {a: 1, b: 3}, cured: {a: 0.1, b: 0.4}, until: 20, terminal: false}
  r: {type: recurrent, rate: {a: 1, b: 0.25}, dispersion: 0.5, until: 8}
intercurrent: {stop: {at: 4, follows: a}}`);
    expectMean(inGroup(products(at(trial, 'y', 4), at(trial, 'y', 8)), 1), 0.5);
    const [spent, later] = [3 * 0.16, 3 * 0.16 + 1 - 0.16];
    const survival = (cured, clock) => cured + (1 - cured) * 2 ** -clock;
    expectMean(
      inGroup(freeAt(trial, 'e', 10), 1),
      (survival(0.4, spent) * survival(0.1, later)) / survival(0.1, spent),
    );
    const counts = everyone(trial, (subject) => rows(trial, 'r', subject).filter((value) => value === 1).length);
    expectMoments(inGroup(counts, 1), 5, Math.sqrt(5 + 0.5 * 25));
  });
});

describe('bad responses', () => {
  const Y = 'type: continuous, mean: 0, sd: 1';
  const E = 'type: event, until: 9';
  it.each([
    ['type: binary, probability: {a: 0.1}', "3:31: the 'probability' of 'y' must name every group, but lacks 'b'"],
    ['type: binary, probability: {a: 0.1, b: 0.1, c: 0}', "there is no group 'c'"],
    ['type: binary, probability: 30', 'is 30, but must be from 0 to 1'],
    ['type: binary, times: 4, probability: time/2', 'is 2, but must be from 0 to 1'],
    ['type: binary, probability: 0.5, sd: 1', "'sd' has no effect on a binary response"],
    ['type: continuous, times: [0, 1], mean: [1, 2, 3], sd: 1', 'one value for each time, which is 2, but has 3'],
    ['type: continuous, mean: efect, sd: 1', "3:41: no value for 'efect'"],
    [`${Y}, times: [0, 1], correlation: {cs: 0.5}`, 'one number for all pairs (compound symmetry)'],
    ['type: ordinal, probabilities: [0.5, 0.4]', 'add up to 0.9, not to 1'],
    ['type: ordinal, probabilities: {a: [0.5, 0.5], b: [0.5, 0.25, 0.25]}', 'the same number of categories'],
    [`${Y}, times: [0, 1]`, "needs their 'correlation'"],
    [`${Y}, times: [1, 0], correlation: 0`, 'times must increase'],
    [`${Y}, times: {from: 0, to: 4}, correlation: 0`, 'from, to and by'],
    [`${Y}, times: [0, 1, 2], correlation: -0.6`, 'the least possible is -1/2'],
    [`${Y}, times: [0, 1], correlation: [[1, 0.5], [0.4, 1]]`, 'symmetric'],
    [`${Y}, times: [0, 1, 2], correlation: [[1, 0.9, 0], [0.9, 1, 0.9], [0, 0.9, 1]]`, 'not positive semi-definite'],
    [`${E}, hazard: 0.1*time`, "an event's numbers cannot read 'time'"],
    [`${E}, hazard: [0.1, 0.2]`, "needs 'breaks'"],
    [`${E}, median: 3, breaks: [2], hazardRatio: 0.7`, "'breaks' has no effect"],
    [`${E}, hazard: 0.1, shape: 2`, "'shape' needs 'median'"],
    ['type: event, median: 3', "needs 'until'"],
  ])('%s', async (keys, message) => {
    expect(await failure(`size: 2\n${TWO}responses: {y: {${keys}}}`)).toContain(message);
  });

  it.each([
    ['responseCorrelations: [[x, y, 0.9], [y, z, 0.9]]', 'cannot have these correlations together'],
    ['responseCorrelations: [[x, y, 0.1], [y, x, 0.1]]', 'given twice'],
    ['responseCorrelations: [[x, y]]', 'give two responses and their correlation'],
    ['outputs: {x: {times: 1}}', "cannot stand beside 'responses'"],
    ['treatments: [{amount: 1, times: 0}]', "needs a 'model'"],
    ['covariates: {x: 1}', 'cannot be a covariate too'],
  ])('%s', async (line, message) => {
    expect(await failure(`size: 2\nresponses: {x: {${Y}}, y: {${Y}}, z: {${Y}}}\n${line}`)).toContain(message);
  });

  it('takes a name with no value for a slip, where a covariate is like it', async () => {
    const text = 'size: 2\ncovariates: {AGE: 50}\nresponses: {y: {type: continuous, mean: 2*Age, sd: 1}}';
    expect(await failure(text)).toBe("InputError 3:43: no value for 'Age'; did you mean 'AGE'?");
  });
});
