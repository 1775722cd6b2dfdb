import { describe, expect, it } from 'vitest';
import {
  at,
  everyone,
  expectMean,
  expectMoments,
  failure,
  LINE,
  LINE_VALUES,
  model,
  rows,
  simulator,
  subjects,
  trialOf,
} from './support.ts';

const line = (more, size = 4000) => `${LINE}${LINE_VALUES}size: ${size}\noutputs: {y: {times: [0, 1]}}\n${more}`;
const FILE = { 'people.csv': 'ID,AGE,SEX\n1,30,M\n2,40,F\n3,50,F\n4,60,M\n5,70,F\n' };

describe('covariates', () => {
  it('are truncated, not clamped, even far out in a tail', async () => {
    const trial = await trialOf(
      line(`covariates:
  AGE: {distribution: normal, mean: 60, sd: 10, min: 50, max: 85}
  RARE: {distribution: normal, mean: 0, sd: 1, min: 6}`),
    );
    // (φ(a) - φ(b)) / (Φ(b) - Φ(a)), in R.
    expectMean(subjects(trial, 'AGE'), 62.6875);
    expectMean(subjects(trial, 'RARE'), 6.158483);
  });

  it('may depend on others, written in any order', async () => {
    const trial = await trialOf(
      line(`covariates:
  HEAVY: {expression: WT > 25}
  WT: {distribution: lognormal, median: 7 + 3*AGE + 2*(SEX == 'M'), sd: 0.1}
  AGE: {distribution: uniform, min: 2, max: 12}
  SEX: {categories: {M: 0.3, F: 0.7}}`),
    );
    const [heavy, weight, age, sex] = ['HEAVY', 'WT', 'AGE', 'SEX'].map((name) => subjects(trial, name));
    expectMoments(
      weight.map((value, i) => Math.log(value / (7 + 3 * age[i] + 2 * (sex[i] === 'M')))),
      0,
      0.1,
    );
    expect(heavy).toEqual(weight.map((value) => Number(value > 25)));
    expectMean(
      sex.map((label) => label === 'M'),
      0.3,
    );
    expect(trial.subjects.get('SEX').levels).toEqual(['F', 'M']);
  });

  it('reach the model as its own categories, whatever their order, and may stand for a regressor', async () => {
    const trial = await trialOf(`${model(`
      [INDIVIDUAL]
      input = {ARM, STAGE}
      ARM = {type=categorical, categories={placebo, active}}
      STAGE = {type=categorical, categories={3, 1}}
      DEFINITION:
      m = {distribution=normal, typical=0, covariate={ARM, STAGE}, coefficient={{0, 10}, {0, 1}}, no-variability}
      [LONGITUDINAL]
      input = {m, W}
      W = {use=regressor}
      EQUATION:
      f = m + W`)}size: 1
outputs: {f: {times: 0}}
groups:
  a: {covariates: {ARM: placebo, STAGE: 1, W: 100}}
  b: {covariates: {ARM: active, STAGE: 3, W: 200}}`);
    expect(at(trial, 'f', 0)).toEqual([101, 210]);
    expect(subjects(trial, 'STAGE')).toEqual([1, 3]);
  });

  it('include a latent class, which is no covariate of the trial', async () => {
    const simulate = await simulator(
      `${model(`
      [COVARIATE]
      input = {p1}
      DEFINITION:
      class = {type=categorical, categories={1, 2}, P(class=1)=p1}
      [INDIVIDUAL]
      input = {class}
      class = {type=categorical, categories={1, 2}}
      DEFINITION:
      m = {distribution=normal, typical=0, covariate=class, coefficient={0, 1}, no-variability}
      [LONGITUDINAL]
      input = {m}
      EQUATION:
      f = m`)}size: 4000\nparameters: {values: {p1: 0.8}}\noutputs: {f: {times: 0}}`,
    );
    const { trial } = simulate();
    expectMean(at(trial, 'f', 0), 0.2);
    expect(subjects(trial, 'class')).toEqual(at(trial, 'f', 0).map((value) => `${value + 1}`));
    expect(simulate.shape.columns.find(({ name }) => name === 'class').role).toBe('parameter');
  });
});

describe('subjects from a file', () => {
  const people = (trial) => subjects(trial, 'AGE').map((age, subject) => `${age}${subjects(trial, 'SEX')[subject]}`);

  it('come as whole rows, in order, shuffled or with replacement', async () => {
    const from = (sampling, size) => simulator(line(`subjects: {file: people.csv, sampling: ${sampling}}`, size), FILE);
    const all = ['30M', '40F', '50F', '60M', '70F'];
    expect(people((await from('order', 3))().trial)).toEqual(all.slice(0, 3));
    const shuffled = await from('shuffle', 5);
    expect(people(shuffled().trial).sort()).toEqual(all);
    expect(new Set([0, 1, 2, 3].map((replicate) => people(shuffled(replicate).trial).join())).size).toBeGreaterThan(1);
    expect([...new Set(people((await from('replace', 100))().trial))].sort()).toEqual(all);
  });

  it('are screened, and may run out', async () => {
    const screened = (size) => line("subjects: {file: people.csv, sampling: order}\ninclusion: SEX == 'F'", size);
    expect(people(await trialOf(screened(2), FILE))).toEqual(['40F', '50F']);
    expect(await failure(screened(4), FILE)).toBe(
      "InputError 16:12: only 3 of the file's 5 subjects met 'inclusion', and group 'all' needs 4",
    );
  });
});

describe('inclusion', () => {
  it('on a first observation leads to regression to the mean', async () => {
    const trial = await trialOf(line('inclusion: y > 20'));
    expect(Math.min(...at(trial, 'y', 0))).toBeGreaterThan(20);
    // y has an SD of 5, and 16/25 of its variance is the subject's own.
    const excess = 5 * Math.sqrt(2 / Math.PI);
    expectMean(at(trial, 'y', 0), 20 + excess);
    expectMean(at(trial, 'y', 1), 20.5 + 0.64 * excess);
  });

  it('keeps from the model those whom their covariates rule out', async () => {
    const trial = await trialOf(`${model('[LONGITUDINAL]\ninput = {WT}\nEQUATION:\nf = sqrt(WT)')}size: 200
covariates: {WT: {distribution: normal, mean: 0, sd: 5}}
inclusion: f > 1 && WT > 0
outputs: {f: {times: 0}}`);
    expect(Math.min(...subjects(trial, 'WT'))).toBeGreaterThan(1);
  });

  it('is an error if almost nobody qualifies', async () => {
    expect(await failure(line('inclusion: base > 45'))).toMatch(
      /^InputError 15:12: none of 20,0\d\d candidates met 'inclusion'/,
    );
  });
});

describe('stratified randomisation', () => {
  const stratified = `${line(`covariates:
  SEX: {categories: {F: 0.3, M: 0.7}}
  AGE: {distribution: uniform, min: 20, max: 80}
  OLD: {expression: AGE > 65}
randomisation: {strata: [SEX, OLD], block: 3}
accrual: {duration: 10}
groups: {control: {size: 40}, active: {size: 80}}`)}`;

  it('balances the groups within each stratum, and leaves the strata as variable as the population', async () => {
    const simulate = await simulator(stratified);
    const women = [];
    for (let replicate = 0; replicate < 300; replicate++) {
      const { trial } = simulate(replicate);
      const [groups, sexes, old] = ['group', 'SEX', 'OLD'].map((name) => subjects(trial, name));
      const excess = {};
      for (const [i, group] of groups.entries()) {
        excess[sexes[i] + old[i]] = (excess[sexes[i] + old[i]] ?? 0) + (group === 'active' ? 1 : -2);
      }
      // A stratum can start and end inside a block.
      expect(Math.max(...Object.values(excess).map(Math.abs))).toBeLessThanOrEqual(4);
      expect(new Set(subjects(trial, 'AGE')).size).toBe(120);
      women.push(sexes.filter((sex) => sex === 'F').length);
    }
    expectMoments(women, 36, Math.sqrt(120 * 0.3 * 0.7));
  });
});

describe('accrual', () => {
  it('follows the rates, the last for as long as it takes', async () => {
    const { entry } = await trialOf(
      line('accrual: {times: [0, 2, 3], rates: [500, 0, 1000]}\ngroups: {a: {}, b: {}}', 2000),
    );
    const times = Array.from(entry);
    expectMean(
      times.slice(0, 2000).map((time) => time < 2),
      0.25,
    );
    expect(times.filter((time) => (time > 2 && time < 3) || time > 6)).toEqual([]);
    expectMoments(
      times.filter((time) => time > 3),
      4.5,
      3 / Math.sqrt(12),
    );
  });
});

describe('visits', () => {
  it('may be missed by a subject who stays, or take place within a window', async () => {
    const trial = await trialOf(`${LINE}${LINE_VALUES}size: 3000
outputs: {f: {times: [0, 10, 20]}}
visits: [{skip: 0.25}, {times: 20, window: [-1, 3]}]`);
    const planned = everyone(trial, (subject) => rows(trial, 'nominalTime', subject));
    expect(planned.every(([first]) => first === 0)).toBe(true);
    expectMean(
      planned.map((times) => times.join() === '0,20'),
      0.25 * 0.75,
    );
    expect(new Set(trial.leftAt)).toEqual(new Set([Infinity]));
    expectMoments(
      Array.from(trial.time).filter((time) => time > 10),
      21,
      4 / Math.sqrt(12),
    );
    const bases = subjects(trial, 'base');
    const errors = everyone(trial, (i) =>
      Math.abs(rows(trial, 'f', i).at(-1) - bases[i] - 0.5 * rows(trial, 'time', i).at(-1)),
    );
    expect(Math.max(...errors)).toBeLessThan(1e-12);
  });
});
