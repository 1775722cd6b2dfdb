import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createEvaluator } from '../../src/conduct/evaluator.ts';
import { createPlannedTrials } from '../../src/conduct/planned-trials.ts';
import { createFitter } from '../../src/estimate/analysis.ts';
import { prepareSimulation } from '../../src/sim/simulator.ts';
import { planOf, replicator } from './support.ts';

const RUNS = { seed: 19, numRuns: 40 };
const SIDE = { reference: 'a', alternative: 'greater', combination: 'none' };

const designs = fc.record({
  seed: fc.integer({ min: 1, max: 1000 }),
  size: fc.integer({ min: 20, max: 40 }),
  by: fc.constantFrom('subjects', 'time', 'events'),
  keepPace: fc.boolean(),
  dropout: fc.constantFrom(0, 0.2),
});

function scenarioOf({ size, by, keepPace, dropout }, adapt) {
  const at = { subjects: [size, 3 * size], time: [8, 30], events: [size, 2 * size] }[by];
  return {
    size,
    groups: { a: {}, b: {}, c: {} },
    responses: {
      y: { type: 'continuous', times: [1, 3], mean: { a: 0, b: 0.2, c: 0.3 }, sd: 1, correlation: 0.5 },
      relapse: { type: 'event', median: 4, until: 15, terminal: false },
    },
    ...(dropout && { dropout: { mechanism: 'MCAR', rate: dropout } }),
    accrual: { duration: 16, keepPace },
    looks: { by, at, stopWith: ['late'], ...(by === 'events' && { output: 'relapse' }) },
    outcomes: { final: { output: 'y', at: 3 }, wait: { output: 'relapse', take: 'timeToEvent' } },
    endpoints: {
      mean: { outcome: 'final', statistic: 'mean' },
      median: { outcome: 'wait', statistic: 'medianSurvival' },
    },
    analyses: { blind: { formula: 'final ~ 1' }, line: { formula: 'y ~ time + group' } },
    comparisons: {
      late: { endpoint: 'mean', ...SIDE },
      events: { endpoint: 'median', ...SIDE },
      bayes: { endpoint: 'mean', test: 'posterior', ...SIDE },
      term: { analysis: 'line', term: 'groupc', alternative: 'greater', combination: 'none' },
    },
    adapt: adapt.map((rule) => ({ look: 1, ...rule })),
  };
}

const resizing = ({ by, size }, aim) => ({ ...aim, max: by === 'events' ? 3 * size : 9 * size });
const powered = ({ by }) => (by === 'events' ? 'events' : 'late');

const RULES = [
  () => ({ comparison: 'late', keep: 1 }),
  () => ({ comparison: 'events', keep: 1 }),
  () => ({ comparison: 'term', drop: 'z < 0.5' }),
  () => ({ comparison: 'bayes', drop: 'predictiveProbability < 0.2' }),
  (design) => ({ comparison: powered(design), drop: 'conditionalPower < 0.05' }),
  () => ({ comparison: 'late', win: 'estimate > 0.4 && n > 3' }),
  () => ({ comparison: 'bayes', allocate: { power: 1, floor: 0.05 } }),
  (design) => ({ comparison: powered(design), resize: resizing(design, { conditionalPower: 0.8 }) }),
  (design) => ({ analysis: 'blind', resize: resizing(design, { to: `${2.5 * design.size} * sigma^2` }) }),
];

/** The trial with other values, and later events, on all the rows that come after a calendar time. */
function withOtherFuture(trial, from) {
  const [time, y] = [trial.time.slice(), trial.rows.get('y').values.slice()];
  const events = trial.rows.get('relapse').values.slice();
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    for (let row = trial.firstRow[subject]; row < trial.firstRow[subject + 1]; row++) {
      if (trial.entry[subject] + time[row] > from) {
        y[row] = 5 * Math.sin(row) - 3 * y[row];
        events[row] *= row % 2;
      }
    }
  }
  return { ...trial, time, rows: new Map(trial.rows).set('y', { values: y }).set('relapse', { values: events }) };
}

test('no rule sees anything after its look', async () => {
  let changedByThePast = 0;
  const property = fc.asyncProperty(
    designs,
    fc.shuffledSubarray(RULES, { minLength: 1, maxLength: 3 }),
    async (design, rules) => {
      const plan = await planOf(
        scenarioOf(
          design,
          rules.map((rule) => rule(design)),
        ),
      );
      const { simulation } = plan.source;
      const { trial, reserve } = createPlannedTrials(
        simulation,
        prepareSimulation(simulation, design.seed),
        design.seed,
      )(0);
      const evaluator = createEvaluator(plan.evaluation, plan.analyses.map(createFitter), { intervals: false });
      const decidedOn = (subjects) => {
        const asked = [];
        const extend = (more) => asked.push(more) && reserve.extend(more);
        const { adaptation, looks } = evaluator.evaluate(
          subjects,
          { seed: design.seed, replicate: 0 },
          { ...reserve, extend },
        );
        return { ...adaptation, unadapted: undefined, asked, first: looks[0], count: looks.length };
      };
      const decided = decidedOn(trial);
      expect(decidedOn(withOtherFuture(trial, decided.first.time))).toEqual(decided);
      const earlier = { ...decidedOn(withOtherFuture(trial, decided.first.time / 2)), first: decided.first };
      changedByThePast += Number(JSON.stringify(earlier) !== JSON.stringify(decided));
    },
  );
  await fc.assert(property, RUNS);
  // The same change, made before the look, is noticed.
  expect(changedByThePast).toBeGreaterThan(RUNS.numRuns / 2);
});

const IDLE_RULES = [
  () => ({ comparison: 'events', drop: 'z < -40' }),
  () => ({ comparison: 'term', drop: 'p > 1' }),
  () => ({ comparison: 'bayes', drop: 'predictiveProbability < 0' }),
  () => ({ comparison: 'late', win: 'n > 1000' }),
  (design) => ({
    comparison: powered(design),
    resize: resizing(design, { conditionalPower: 0.8, zone: [0.5, 0.5 + 1e-12] }),
  }),
  (design) => ({ analysis: 'blind', resize: resizing(design, { to: 'sigma' }) }),
];

test("rules that never fire leave the fixed design's result", async () => {
  const property = fc.asyncProperty(
    designs,
    fc.shuffledSubarray(IDLE_RULES, { minLength: 1 }),
    async (design, rules) => {
      const ruled = scenarioOf(
        design,
        rules.map((rule) => rule(design)),
      );
      const fixed = { ...ruled, adapt: [], looks: { ...ruled.looks, at: ruled.looks.at.slice(-1) } };
      const [own, other] = (await Promise.all([ruled, fixed].map(planOf))).map((plan) => {
        const { trial, outcomes, endpoints, fits, comparisons, end } = replicator(plan, design.seed)(0);
        return { trial, outcomes, endpoints, fits, end, rows: comparisons.map(({ sequence, ...row }) => row) };
      });
      expect(own).toEqual(other);
    },
  );
  await fc.assert(property, { ...RUNS, numRuns: 15 });
});
