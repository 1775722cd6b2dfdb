import { describe, expect, test } from 'vitest';
import { chancesAbove } from '../../src/conduct/rules/allocate.ts';
import { normalCdf, normalQuantile, tCdf } from '../../src/numerics/distributions.ts';
import { planOf, rowOf } from '../outcomes/support.ts';
import { replicator } from '../properties/support.ts';

const TEST = 'endpoint: mean, reference: a, test: t, alternative: greater, alpha: 0.025';

function design({
  groups = '{a: {}, b: {}}',
  means = '{a: 0, b: 3}',
  looks = '{by: subjects, at: [30, 60]}',
  comparison = `${TEST}, combination: none`,
  accrual = '{duration: 12}',
  times = '1',
  outcomes = '',
  endpoints = '',
  adapt = '',
  more = '',
}) {
  return `size: 30
groups: ${groups}
responses:
  y: {type: continuous, times: ${times}, mean: ${means}, sd: 10${times === '1' ? '' : ', correlation: 0'}}
accrual: ${accrual}
looks: ${looks}
outcomes: {final: {output: y, at: 1}${outcomes}}
endpoints: {mean: {outcome: final, statistic: mean}${endpoints}}
comparisons:
  main: {${comparison}}
adapt: [${adapt}]
${more}`;
}

async function trials(count, parts) {
  const conduct = replicator(await planOf(design(parts)), 5);
  return Array.from({ length: count }, (_, replicate) => conduct(replicate));
}

const subjectsOf = ({ trial, outcomes }) =>
  Array.from(trial.entry, (entry, at) => ({
    entry,
    group: trial.groups[trial.subjects.get('group').values[at]],
    value: outcomes.get('final').values[at],
  }));

const sizeOf = (result, group) => subjectsOf(result).filter((subject) => subject.group === group).length;

/** The pooled t test of the subjects who had finished by a look, as z. */
function interimOf(result, group, look = 0) {
  const seen = subjectsOf(result).filter(({ entry }) => entry + 1 <= result.looks[look].time);
  return tTestOf(seen, group);
}

function tTestOf(seen, group) {
  const [own, other] = [group, 'a'].map((name) => seen.filter((one) => one.group === name).map(({ value }) => value));
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const squares = (values) => values.reduce((sum, value) => sum + (value - mean(values)) ** 2, 0);
  const n = own.length + other.length;
  const variance = ((squares(own) + squares(other)) / (n - 2)) * (1 / own.length + 1 / other.length);
  const estimate = mean(own) - mean(other);
  return {
    n,
    estimate,
    variance,
    z: normalQuantile(tCdf(estimate / Math.sqrt(variance), n - 2)),
    spread: squares([...own, ...other]) / (n - 1),
  };
}

const THREE = { groups: '{a: {}, b: {}, c: {}}', means: '{a: 0, b: 2, c: 3}', looks: '{by: subjects, at: [30, 90]}' };

describe('closing groups', () => {
  test('keep leaves the group with the highest z, and the other enrols nobody more and fails', async () => {
    for (const result of await trials(20, { ...THREE, adapt: '{look: 1, comparison: main, keep: 1}' })) {
      const [best, worst] = interimOf(result, 'b').z > interimOf(result, 'c').z ? 'bc' : 'cb';
      expect([sizeOf(result, 'a'), sizeOf(result, best)]).toEqual([30, 30]);
      expect(subjectsOf(result).filter(({ group, entry }) => group === worst && entry > result.looks[0].time)).toEqual(
        [],
      );
      expect(rowOf(result, 'main', worst)).toMatchObject({ decision: 'failure', sequence: { stopped: 'futility' } });
    }
  });

  test('conditional power is that of the current trend, and the trial ends with the last group', async () => {
    const results = await trials(60, { adapt: '{look: 1, comparison: main, drop: conditionalPower < 0.2}' });
    const dropped = results.map((result) => {
      const { z, n } = interimOf(result, 'b');
      return normalCdf((z / Math.sqrt(n / 60) - 1.959964) / Math.sqrt(1 - n / 60)) < 0.2;
    });
    expect(new Set(dropped).size).toBe(2);
    expect(results.map(({ adaptation }) => adaptation.closed)).toEqual(dropped.map((is) => [false, is]));
    expect(results.map(({ looks }) => looks.length)).toEqual(dropped.map((is) => (is ? 1 : 2)));
  });

  test('with keepPace the later subjects take the earliest free times, in their order', async () => {
    const adapt = '{look: 1, comparison: main, keep: 1}';
    const [fixed] = await trials(1, THREE);
    const [slow] = await trials(1, { ...THREE, adapt });
    const [quick] = await trials(1, { ...THREE, adapt, accrual: '{duration: 12, keepPace: true}' });
    const inOrder = (result) => subjectsOf(result).sort((a, b) => a.entry - b.entry);
    expect(inOrder(quick).map(({ value }) => value)).toEqual(inOrder(slow).map(({ value }) => value));
    expect(quick.trial.entry.toSorted()).toEqual(fixed.trial.entry.toSorted().slice(0, slow.trial.subjectCount));
    expect(quick.end.time).toBeLessThan(slow.end.time);
  });

  test.each([
    ['formula: final ~ group', 'groupc'],
    ['formula: final ~ factor(dose)', 'factor(dose)40'],
    ['formula: final ~ factor(dose), contrasts: {top: {factor: dose, level: 40, reference: 0}}', 'top'],
  ])('under %s, the term %s closes its group alone, and fails with it', async (analysis, term) => {
    const [result] = await trials(1, {
      ...THREE,
      groups: '{a: {}, b: {covariates: {dose: 10}}, c: {covariates: {dose: 40}}}',
      means: '{a: 0, b: 50, c: 50}',
      comparison: `${TEST}}\n  ofC: {analysis: line, term: ${term}, alternative: greater`,
      adapt: '{look: 1, comparison: ofC, drop: estimate > 0}',
      more: `covariates: {dose: 0}\nanalyses: {line: {${analysis}}}`,
    });
    expect(result.adaptation.closed).toEqual([false, false, true]);
    expect(result.comparisons.map(({ decision }) => decision)).toEqual(['success', 'failure', 'failure']);
  });

  test('win stops a row as a success, at the last look too', async () => {
    for (const result of await trials(20, { adapt: '{look: [1, 2], comparison: main, win: estimate > 3}' })) {
      const isEarly = interimOf(result, 'b').estimate > 3;
      const { decision, estimate, p } = rowOf(result, 'main');
      expect(result.looks.length).toBe(isEarly ? 1 : 2);
      expect(decision === 'success').toBe(isEarly || estimate > 3 || p < 0.025);
    }
  });
});

describe('resizing', () => {
  const BLINDED = 'analyses: {blind: {formula: final ~ 1}}';
  const toFixed = (total, max = 200) => `{look: 1, analysis: blind, resize: {to: "${total}", max: ${max}}}`;

  test('a combination test gets the size of the closed form, inside the zone only', async () => {
    const adapt = '{look: 1, comparison: main, resize: {conditionalPower: 0.8, zone: [0.1, 0.7], max: 200}}';
    const results = await trials(60, { adapt, comparison: `${TEST}, combination: inverse-normal` });
    const wanted = results.map((result) => {
      const { z } = interimOf(result, 'b');
      const needed = Math.SQRT2 * 1.959964 - z;
      const power = normalCdf(z - needed);
      const total = 30 * (1 + ((needed + 0.841621) / z) ** 2);
      return power > 0.1 && power < 0.7 ? Math.ceil(Math.min(total, 200) / 2) : 30;
    });
    expect(new Set(wanted).size).toBeGreaterThan(5);
    expect(results.map((result) => sizeOf(result, 'b'))).toEqual(wanted);
  });

  test('a blinded size keeps the ratio, and needs no combination', async () => {
    const groups = '{a: {size: 20}, b: {size: 40}}';
    for (const result of await trials(10, {
      groups,
      comparison: TEST,
      adapt: toFixed('sigma^2', 130),
      more: BLINDED,
    })) {
      const total = Math.max(60, interimOf(result, 'b').spread);
      expect([sizeOf(result, 'a'), sizeOf(result, 'b')]).toEqual([
        Math.min(Math.ceil(total / 3), 43),
        Math.min(Math.ceil((2 * total) / 3), 86),
      ]);
    }
  });

  test('the grown trial has the subjects of one planned that large, with inclusion and dropout', async () => {
    const more = `${BLINDED}\ncovariates: {age: {distribution: normal, mean: 60, sd: 10}}\ninclusion: age > 60\ndropout: {mechanism: MCAR, rate: 0.2}`;
    const [grown] = await trials(1, { adapt: toFixed(100), more });
    const [large] = await trials(1, {
      groups: '{a: {size: 50}, b: {size: 50}}',
      looks: '{by: subjects, at: [100]}',
      more,
    });
    expect(grown.outcomes).toEqual(large.outcomes);
    expect(grown.trial.subjects.get('age')).toEqual(large.trial.subjects.get('age'));
    const added = subjectsOf(grown).filter(({ entry }) => entry > 12);
    expect(added.length).toBe(40);
    expect(Math.max(...added.map(({ entry }) => entry))).toSatisfy((last) => last > 18 && last < 20);
  });

  test('accrual that had ended starts again at the look, and the last look by time waits', async () => {
    const [result] = await trials(1, { looks: '{by: time, at: [15, 16]}', adapt: toFixed(100), more: BLINDED });
    const added = subjectsOf(result).filter(({ entry }) => entry > 12);
    expect(added.filter(({ entry, value }) => entry > 15 && entry < 23 && Number.isFinite(value)).length).toBe(40);
  });

  test('a later interim look stays where it was planned', async () => {
    const looks = '{by: subjects, at: [20, 40, 60]}';
    const [fixed] = await trials(1, { looks });
    const [grown] = await trials(1, { looks, adapt: toFixed(100), more: BLINDED });
    expect(grown.looks.slice(0, 2)).toEqual(fixed.looks.slice(0, 2));
    expect(grown.end.subjects).toBe(100);
  });

  test('stratified randomisation stays balanced, and nobody is taken twice', async () => {
    const more = `${BLINDED}
covariates: {age: {distribution: normal, mean: 60, sd: 10}, old: {expression: age > 60}}
randomisation: {strata: [old], block: 2}`;
    for (const { trial } of await trials(10, { adapt: toFixed(160), more })) {
      const [age, group] = ['age', 'group'].map((name) => trial.subjects.get(name).values);
      expect(new Set(age).size).toBe(160);
      expect(
        Math.abs(age.reduce((sum, years, at) => sum + (years > 60 ? 2 * group[at] - 1 : 0), 0)),
      ).toBeLessThanOrEqual(2);
    }
  });

  test('with looks by events it raises their count, also of a recurrent event in few subjects', async () => {
    const plan = await planOf(`size: 2
responses: {fit: {type: recurrent, rate: 1}}
looks: {by: events, output: fit, at: [5, 10]}
outcomes: {count: {output: fit, take: eventCount}}
analyses: {blind: {formula: count ~ 1}}
adapt: [${toFixed(60)}]`);
    const { outcomes } = replicator(plan, 1)(0);
    expect(outcomes.get('count').values.reduce((sum, count) => sum + count)).toBe(60);
  });
});

describe('the size for a conditional power of 0.8', () => {
  const RESIZE = '{look: 1, comparison: main, resize: {conditionalPower: 0.8, max: 400}}';
  const COMBINED = `${TEST}, combination: inverse-normal`;
  const BOUND = 1.959964;

  /** `powerZ` gives, for a replicate, the normal quantile of its conditional power at each total. */
  async function expectSizes(parts, powerZ) {
    const results = await trials(15, { means: '{a: 0, b: 5}', adapt: RESIZE, ...parts });
    const wanted = results.map((result) => {
      const at = powerZ(result);
      let size = 30;
      while (size < 200 && at(2 * size) < 0.841621) {
        size++;
      }
      return size;
    });
    expect(new Set(wanted).size).toBeGreaterThan(4);
    expect(results.map((result) => sizeOf(result, 'b'))).toEqual(wanted);
  }

  test('allows for a second stage that stays as planned while the third grows', () =>
    expectSizes({ comparison: COMBINED, looks: '{by: subjects, at: [20, 40, 60]}' }, (result) => {
      const { z } = interimOf(result, 'b');
      return (total) => (z + z + z * Math.sqrt((total - 40) / 20) - BOUND * Math.sqrt(3)) / Math.SQRT2;
    }));

  test('allows for the part of the first stage that is still to come', () =>
    expectSizes(
      {
        comparison: `${COMBINED}}\n  soon: {endpoint: early, reference: a, alternative: greater, combination: none`,
        times: '[0, 1]',
        outcomes: ', first: {output: y, at: 0}',
        endpoints: ', early: {outcome: first, statistic: mean}',
        adapt: `{look: 1, comparison: soon, drop: z < -9}, ${RESIZE}`,
      },
      (result) => {
        const { z } = interimOf(result, 'b');
        const [staged, drift] = [result.looks[0].subjects, z / Math.sqrt(30)];
        return (total) =>
          (drift * (Math.sqrt(staged) + Math.sqrt(total - staged)) - BOUND * Math.SQRT2) / Math.sqrt(2 - 30 / staged);
      },
    ));

  test('counts a longitudinal fit by its information, though every subject is in it', () =>
    expectSizes(
      {
        comparison: 'analysis: all, term: groupb, alternative: greater, alpha: 0.025, combination: none',
        means: '{a: 0, b: 3}',
        times: '[0, 1]',
        accrual: '{duration: 0.5}',
        more: 'analyses: {all: {formula: y ~ group}}',
      },
      (result) => {
        const { firstRow, rows } = result.trial;
        const { time } = result.looks[0];
        const recordsOf = (isWanted) =>
          subjectsOf(result).flatMap(({ entry, group }, at) =>
            [0, 1]
              .filter((visit) => entry + visit <= time && isWanted(entry))
              .map((visit) => ({ group, value: rows.get('y').values[firstRow[at] + visit] })),
          );
        const [all, finished] = [() => true, (entry) => entry + 1 <= time].map((is) => tTestOf(recordsOf(is), 'b'));
        const seen = (30 * finished.variance) / all.variance;
        return (total) => (all.z * Math.sqrt(total / seen) - BOUND) / Math.sqrt(1 - seen / total);
      },
    ));
});

test('conditional power leaves out the subjects who will not have finished by a last look at a fixed time', async () => {
  const adapt = '{look: 1, comparison: main, drop: conditionalPower < 0.2}';
  const results = await trials(60, { adapt, looks: '{by: time, at: [5, 7]}' });
  // Five enter in each unit of time, so 30 are expected to have finished by 7.
  const dropped = results.map((result) => {
    const { z, n } = interimOf(result, 'b');
    return normalCdf((z * Math.sqrt(30 / n) - 1.959964) / Math.sqrt(Math.max(0, 1 - n / 30))) < 0.2;
  });
  expect(new Set(dropped).size).toBe(2);
  expect(results.map(({ adaptation }) => adaptation.closed[1])).toEqual(dropped);
});

test('conditional power counts those whose survival to a time is known, and takes a regression of counts', async () => {
  const withRule = (comparison) =>
    planOf(`size: 60
groups: {a: {}, b: {}}
responses:
  death: {type: event, median: 9, terminal: false}
  attack: {type: recurrent, rate: 1, until: 4}
accrual: {duration: 12}
looks: {by: time, at: [9, 30]}
outcomes:
  life: {output: death, take: timeToEvent}
  alive: {expression: life > 4}
  count: {output: attack, take: eventCount}
  followed: {output: attack, take: followUp}
endpoints: {share: {outcome: alive, statistic: proportion}}
analyses: {rate: {formula: count ~ group + offset(log(followed)), family: poisson}}
comparisons: {main: {${comparison}, alternative: greater, alpha: 0.025}}
adapt: [{look: 1, comparison: main, drop: conditionalPower < 0.002}]`);
  const conduct = replicator(await withRule('endpoint: share, reference: a, test: score'), 5);
  // A trial that is dropped reports the look's test and counts.
  const powers = Array.from({ length: 60 }, (_, replicate) => conduct(replicate))
    .filter(({ looks }) => looks.length === 1)
    .map((result) => {
      const seen = result.endpoints.reduce((sum, { n }) => sum + n, 0) / 120;
      return normalCdf((-normalQuantile(rowOf(result, 'main').p) / Math.sqrt(seen) - 1.959964) / Math.sqrt(1 - seen));
    });
  expect(Math.max(...powers)).toSatisfy((most) => most > 0.0005 && most < 0.002);
  const counted = replicator(await withRule('analysis: rate, term: groupb'), 5);
  expect(new Set(Array.from({ length: 20 }, (_, replicate) => counted(replicate).looks.length)).size).toBe(2);
});

describe('allocation', () => {
  const comparison = 'endpoint: mean, reference: a, test: posterior, alternative: greater';
  const ALLOCATE = '{look: 1, comparison: main, allocate: {power: 1, floor: 0.1}}';

  test('raises chances to the floor until none is below', () => {
    const chances = chancesAbove(0.2, [0.01, 0.21, 0.78]);
    expect(chances.map((chance) => chance.toFixed(12))).toEqual([0.2, 0.2, 0.6].map((chance) => chance.toFixed(12)));
  });

  test('favours the best group until the next look, and keeps the times of entry', async () => {
    const parts = { ...THREE, means: '{a: 0, b: 0, c: 90}', looks: '{by: time, at: [5, 9, 20]}', comparison };
    const [fixed] = await trials(1, parts);
    const results = await trials(60, { ...parts, adapt: ALLOCATE });
    expect(results[0].trial.entry.toSorted()).toEqual(fixed.trial.entry.toSorted());
    for (const [from, to, share] of [
      [5, 9, 0.8],
      [9, 12, 1 / 3],
    ]) {
      const entered = results.flatMap(subjectsOf).filter(({ entry }) => entry > from && entry <= to);
      const seen = entered.filter(({ group }) => group === 'c').length / entered.length;
      expect(Math.abs(seen - share)).toBeLessThan(4 * Math.sqrt((share * (1 - share)) / entered.length));
    }
  });

  test("gives a closed group's places to the others", async () => {
    const adapt = `${ALLOCATE}, {look: 1, comparison: main, drop: probability < 0.01}`;
    const [result] = await trials(1, { ...THREE, means: '{a: 0, b: -90, c: 90}', comparison, adapt });
    expect(result.end.subjects).toBe(90);
    expect(subjectsOf(result).filter(({ group, entry }) => group === 'b' && entry > result.looks[0].time)).toEqual([]);
  });
});

test.each([
  ['{look: 3, comparison: main, drop: z < 0}', 'there is no look 3'],
  ['{look: 2, comparison: main, drop: z < 0}', 'can never act at look 2'],
  ['{look: every, comparison: main, drop: z < 0}', "or 'each'"],
  ['{look: 1, comparison: main, keep: 1}', 'can never close a group'],
  ['{look: 1, comparison: main}', 'say what this rule does'],
  ['{look: 1, comparison: main, drop: z < 0, win: z > 3}', 'a rule does one thing'],
  ['{look: 1, drop: z < 0}', "needs the 'comparison'"],
  ['{look: 1, comparison: main, drop: z}', 'must be a condition'],
  ['{look: 1, comparison: main, drop: power < 0.1}', "cannot read 'power'"],
  ['{look: 1, comparison: main, drop: responders < 3}', 'not of a proportion'],
  ['{look: 1, comparison: main, drop: probability < 0.1}', 'is not Bayesian'],
  ['{look: 1, comparison: main, allocate: {power: 1}}', "needs 'test: posterior'"],
  ['{look: 1, comparison: main, resize: {conditionalPower: 0.9, max: 59}}', "'max' is below the planned 60"],
  ['{look: 1, comparison: main, resize: {conditionalPower: 0.8, zone: [0.8, 1], max: 90}}', 'can never act'],
  ['{look: 1, comparison: main, resize: {conditionalPower: 0.8, max: 20000000}}', 'past the limit'],
  ['{look: 1, comparison: main, resize: {to: sigma, max: 90}}', "needs an 'analysis'"],
])('refuses %s', async (adapt, reason) => {
  await expect(planOf(design({ adapt }))).rejects.toMatchObject({
    message: expect.stringContaining(reason),
    place: { line: 11 },
  });
});

test('an analysis that reads the group through a covariate is not blinded', async () => {
  const planWith = (formula) =>
    planOf(
      design({
        groups: '{a: {covariates: {dose: 0}}, b: {covariates: {dose: 5}}}',
        adapt: '{look: 1, analysis: line, resize: {to: sigma^2, max: 90}}',
        more: `covariates: {age: {distribution: normal, mean: 60, sd: 10}}\nanalyses: {line: {formula: final ~ ${formula}}}`,
      }),
    );
  const plans = await Promise.all(['age', 'dose', 'group'].map(planWith));
  expect(plans.map(({ evaluation }) => evaluation.adapt.rules[0].blinded)).toEqual([true, false, false]);
});

test("'adapt' is refused for real data", async () => {
  const yaml = 'data: {file: data.csv}\nadapt: [{look: 1, comparison: main, keep: 1}]';
  await expect(planOf(yaml, 'id,time,y\n1,0,1')).rejects.toThrow('cannot act on real data');
});
