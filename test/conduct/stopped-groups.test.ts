import { describe, expect, test } from 'vitest';
import { compileForSimulation } from '../../src/sim/batch-simulator.ts';
import { createSimulator, prepareSimulation } from '../../src/sim/simulator.ts';
import { takeSubjects } from '../../src/trial/select.ts';
import { simulation } from '../outcomes/support.ts';

const KEYS = 'endpoint: mean, alternative: greater, alpha: 0.025';
const STOPS = `${KEYS}, spending: obrien-fleming, futility: [-6, -6]`;

/** `bad` and `good` are sure to stop at the first look, and `a` and `b` do not differ. */
const design = (looks, comparisons, more = '') => `size: 30
groups:
  a: {}
  b: {}
  bad: {parameters: {values: {base: -20}}}
  good: {parameters: {values: {base: 40}}}
outputs: {y: {times: [0, 1]}, death: {until: 50, terminal: false}}
accrual: {duration: 12}
looks: {${looks}}
outcomes: {final: {output: y, at: 1}, life: {output: death, take: timeToEvent}}
endpoints: {mean: {outcome: final, statistic: mean}}
comparisons:\n  ${comparisons.join('\n  ')}\n${more}`;

const groupsOf = (trial) => Array.from(trial.subjects.get('group').values, (group) => trial.groups[group]);

async function conducted(...parts) {
  const { trialOf, evaluate } = await simulation(design(...parts));
  const planned = trialOf();
  const result = evaluate(planned);
  const count = (group) => groupsOf(result.trial).filter((own) => own === group).length;
  return { planned, result, closed: planned.groups.filter((group) => count(group) < 30) };
}

describe('a group whose rows have stopped', () => {
  const BY_TIME = 'by: time, at: [6, 9, 20]';
  const MAIN = `main: {${STOPS}, reference: a}`;

  test('has just those who entered by the look, with all their records, and the others are as planned', async () => {
    const { planned, result } = await conducted(BY_TIME, [MAIN], 'dropout: {mechanism: MCAR, rate: 0.3}');
    const kept = groupsOf(planned).flatMap((group, at) => (group.length === 1 || planned.entry[at] <= 6 ? at : []));
    expect(kept.length).toBeLessThan(100);
    expect(result.trial).toEqual(takeSubjects(planned, Int32Array.from(kept)));
    expect(result.end.subjects).toBe(kept.length);
    expect(result.outcomes.get('life').values.length).toBe(kept.length);
    expect(result.sizes.slice(0, 2)).toEqual([30, 30]);
  });

  const ONCE = `once: {${KEYS}, reference: a, groups: [bad]}`;
  test.each([
    ['stays open for a comparison without spending', '[main, once]', [MAIN, ONCE], ['good']],
    ['closes if that one is not in stopWith', '[main]', [MAIN, ONCE], ['bad', 'good']],
    ['stays open without a row', '[main]', [`main: {${STOPS}, reference: a, groups: [b, bad]}`], ['bad']],
    ['stays open as a reference', '[main, next]', [MAIN, `next: {${KEYS}, reference: good, groups: [b]}`], ['bad']],
    [
      'takes with it a reference that no open row has',
      '[main, next]',
      [`main: {${STOPS}, reference: a, groups: [b]}`, `next: {${STOPS}, reference: bad, groups: [good]}`],
      ['bad', 'good'],
    ],
    [
      'closes when `all` fails',
      '[both]',
      [MAIN, `once: {${KEYS}, reference: a}`, 'both: {all: [main, once]}'],
      ['bad'],
    ],
    [
      'closes when `any` succeeds',
      '[both]',
      [MAIN, `once: {${KEYS}, reference: a}`, 'both: {any: [main, once]}'],
      ['good'],
    ],
    [
      'closes under overGroups',
      '[main]',
      [`main: {${STOPS}, reference: a, groups: [b, bad], overGroups: any}`],
      ['bad'],
    ],
    [
      'stays open for a term',
      '[main, term]',
      [MAIN, 'term: {analysis: linear, term: groupb}\nanalyses: {linear: {formula: final ~ group}}'],
      [],
    ],
  ])('%s', async (_, stopWith, comparisons, closed) => {
    expect((await conducted(`${BY_TIME}, stopWith: ${stopWith}`, comparisons)).closed).toEqual(closed);
  });

  /** The ascending calendar times of something, over the subjects of the open groups. */
  const inOpenGroups = (trial, timeOf) =>
    groupsOf(trial)
      .flatMap((group, subject) => (group.length === 1 ? trial.entry[subject] + timeOf(subject) : []))
      .sort((x, y) => x - y);

  test('counts no more in a look by subjects, but the last waits for everyone', async () => {
    const text = design('by: subjects, at: [40, 81, 120]', [MAIN]).replace(/, death: \{.*?\}|, life: \{.*?\}/g, '');
    const { trialOf, evaluate } = await simulation(text);
    const { trial, looks } = evaluate(trialOf());
    expect(trial.subjectCount).toBeLessThan(120);
    const finished = inOpenGroups(trial, () => 1);
    expect(looks.slice(1).map(({ time }) => time)).toEqual([finished[40], finished[59]]);
  });

  test.each(['output: death', 'outcome: life'])('counts no more in a look by events (%s)', async (counted) => {
    const { trial, looks } = (await conducted(`by: events, ${counted}, at: [20, 40, 70]`, [MAIN])).result;
    const lastRow = (subject) => trial.firstRow[subject + 1] - 1;
    const deathRow = (subject) =>
      trial.firstRow[subject] +
      trial.rows
        .get('death')
        .values.subarray(trial.firstRow[subject], lastRow(subject) + 1)
        .indexOf(1);
    const deaths = inOpenGroups(trial, (subject) =>
      deathRow(subject) < trial.firstRow[subject] ? Infinity : trial.time[deathRow(subject)],
    );
    expect(looks[1].time).toBe(deaths[39]);
    expect(looks.map(({ reached }) => reached)).toEqual([true, true, false]);
  });
});

test('a subject is the same whoever else is simulated, also beyond the planned size', async () => {
  const yaml = design('by: time, at: [20]', [`main: {${KEYS}, reference: a}`], 'dropout: {mechanism: MCAR, rate: 0.3}');
  const plan = (await simulation(`${yaml}\ntreatments: [{amount: 5, times: [0, 1], skip: 0.5}]`)).plan.source
    .simulation;
  const simulate = createSimulator(plan, compileForSimulation(plan), prepareSimulation(plan, 1), 1);
  const of = (...members) => {
    const trial = simulate(
      3,
      Float64Array.from(plan.parameters.values),
      members.map((own) => Int32Array.from(own)),
    );
    return (...taken) => {
      const { subjects, ...records } = takeSubjects(trial, Int32Array.from(taken));
      return { ...records, group: subjects.get('group').values };
    };
  };
  const many = of([...Array(50).keys()], [0, 1], [], [7])(2, 45, 51, 52);
  expect(of([2, 45], [1], [], [7])(0, 1, 2, 3)).toEqual(many);
});
