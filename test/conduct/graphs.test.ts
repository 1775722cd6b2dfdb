import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { TrialMonitor } from '../../src/conduct/trial-monitor.ts';
import { testHypothesis } from '../../src/outcomes/comparisons/hypothesis-test.ts';
import { waldTest } from '../../src/outcomes/tests/test.ts';
import { planOf } from '../outcomes/support.ts';
import { library, saved } from '../run/harness.ts';

const SEEN = [50, 120, 200];

const design = (comparisons, more = '', stopWith = '') => `size: 100
groups: {control: {}, active: {}}
responses: {y: {type: continuous, mean: 0, sd: 2}}
accrual: {duration: 10}
looks: {by: subjects, at: [${SEEN}], ${stopWith && `stopWith: [${stopWith}]`}}
outcomes: {final: {output: y, at: 0}}
endpoints: {mean: {outcome: final, statistic: mean}}
comparisons:
${Object.entries(comparisons)
  .map(([name, keys]) => `  ${name}: {endpoint: mean, reference: control, test: t, ${keys}}`)
  .join('\n')}
${more}`;

/** Takes a design through its looks, at which each comparison has the z that is given for it. */
async function conduct(yaml, zs, act?) {
  const { evaluation } = await planOf(yaml);
  const monitor = new TrialMonitor(evaluation, evaluation.looks, ['control', 'active'], 'obeyed');
  let looks = 0;
  const resultsOf = ({ name, hypothesis }) => {
    const wald = { estimate: zs[name]?.[looks - 1] ?? 0, standardError: 1, df: Infinity, information: SEEN[looks - 1] };
    return [testHypothesis(waldTest(wald), hypothesis)];
  };
  const analysis = { resultsOf, plan: evaluation, take() {} };
  do {
    looks++;
    monitor.look(analysis);
    act?.(monitor, looks);
  } while (looks < SEEN.length && monitor.stoppedGroups() !== 'all');
  monitor.end(analysis);
  const rows = evaluation.comparisons.map(({ name }, index) => [name, monitor.decisionsOf(index)?.[0]]);
  return { looks, ...Object.fromEntries(rows) };
}

const near = (values, digits = 4) =>
  values.map((value) => (value === null ? Number.NaN : expect.closeTo(value, digits)));
const ONE_SIDED = 'alternative: greater, alpha: 0.025';
const NODE = 'alternative: greater, spending: obrien-fleming';

// All bounds are those of rpact's getDesignGroupSequential.
describe('bounds', () => {
  test.each([
    [`${ONE_SIDED}, spending: {hsd: -4}`, [3.155373, 2.643213, 1.991723]],
    [`${ONE_SIDED}, spending: {hsd: 0}`, [2.497706, 2.311205, 2.175236]],
    [`${ONE_SIDED}, spending: {hsd: 2}`, [2.277562, 2.275565, 2.385139]],
    ['spending: {hsd: -1}', [2.641056, 2.36659, 2.101861]],
    [`${ONE_SIDED}, spending: Pocock, fractions: [0.5, 0.8, 1]`, [2.156999, 2.375725, 2.50312]],
    [`${ONE_SIDED}, spending: obrien-fleming, fractions: [50 / 120, 1]`, [3.281713, 1.962963]],
    [`${ONE_SIDED}, spending: none`, [null, null, 1.959964]],
  ])('with %s', async (keys, bounds) => {
    const { a, looks } = await conduct(design({ a: keys }), {});
    expect([looks, a.sequence.bounds]).toEqual([bounds.length, near(bounds)]);
  });

  test("are given as rpact's nominal levels and effects", async () => {
    const scenario = parse(design({ a: `${ONE_SIDED}, spending: obrien-fleming` }, 'replicates: 100'));
    const [{ looks }] = (await library.run(saved(scenario), { threads: 1 })).points;
    const ratios = (field, expected) => looks.map((row, look) => row[field] / expected[look]);
    expect(ratios('nominalP', [7.3668e-6, 3.80536e-3, 2.3797e-2])).toEqual(near([1, 1, 1], 3));
    // The mean standard error is simulated, to about 1%.
    expect(ratios('effectAbove', [2.72781, 0.991578, 0.56381])).toEqual(near([1, 1, 1], 1));
    expect(looks[0].effectBelow).toBeNull();
  });

  test.each([
    ['spending: pocock, fractions: [0.5, 0.9]', /must end with 1/],
    ['spending: pocock, fractions: [0.5, 0.5, 1]', /must increase/],
    ['spending: pocock, fractions: [0.2, 0.4, 0.6, 1]', /only 3 looks/],
    ['fractions: [0.5, 1]', /needs 'spending'/],
    ['spending: hsd', /needs its parameter/],
    ['spending: pocok', /pocock/],
    [`${NODE}, fractions: [0.5, 1], futility: [0, 0]`, /1, not 2/],
  ])('refuses %s', (keys, message) => expect(planOf(design({ a: keys }))).rejects.toThrow(message));
});

test('`all` fails, and ends the trial, once a member has passed its last look', async () => {
  const members = { a: `${NODE}, fractions: [0.5, 1]`, b: NODE };
  expect((await conduct(design(members, '  both: {all: [a, b]}', 'both'), {})).looks).toBe(2);
});

describe('a graph with looks', () => {
  const BOTH_WAYS = 'testing: {alpha: 0.025, weights: {a: 0.2, b: 0.8}, edges: holm}';
  const ORDER = 'testing: {alpha: 0.025, order: [a, b]}';
  const SHORT = { a: `${NODE}, fractions: [50 / 120, 1]`, b: NODE };

  test('a node that gains alpha has the bounds of its new level, and its earlier data do not count', async () => {
    // The first z of b would have crossed the bound of the whole alpha, 4.33.
    const { a, b } = await conduct(design(SHORT, BOTH_WAYS), { a: [0, 3], b: [4.4, 0, 0] });
    expect(a).toMatchObject({ decision: 'success', sequence: { bounds: near([4.194088, 2.576174]) } });
    expect(b).toMatchObject({ decision: 'failure', sequence: { bounds: near([4.507731, 2.668869, 1.980976]) } });
  });

  test("a node past its last look is tested again with that look's data", async () => {
    const gained = await conduct(design(SHORT, BOTH_WAYS), { a: [0, 2.2, -9], b: [0, 0, 2.1] });
    expect(gained.a).toMatchObject({ decision: 'success', statistic: 2.2 });
    expect(gained.a.sequence.bounds).toEqual(near([4.194088, 1.962963]));
    const { a, b } = await conduct(design(SHORT, BOTH_WAYS), { a: [0, 2.2, 9], b: [0, 0, 2.05] });
    expect([a.decision, b.decision]).toEqual(['failure', 'failure']);
  });

  test('a futile node keeps its alpha, and those behind it stop too', async () => {
    const futile = { a: `${NODE}, futility: [0, 0]`, b: NODE };
    const shared = await conduct(design(futile, BOTH_WAYS), { a: [-1, 9, 9] });
    expect(shared.b.sequence.bounds).toEqual(near([4.507731, 2.785841, 2.071681]));
    const gated = await conduct(design(futile, ORDER), { a: [-1], b: [9] });
    expect([gated.looks, gated.b.decision, gated.b.sequence.stopped]).toEqual([1, 'failure', 'futility']);
  });

  test('a node that a rule stops changes the graph at that look', async () => {
    const yaml = design({ a: NODE, b: NODE }, ORDER);
    const won = await conduct(yaml, { b: [0, 0, 3] }, (monitor, look) => look === 3 && monitor.stop(0, 0, 'efficacy'));
    expect(won.b.decision).toBe('success');
    const dropped = await conduct(yaml, {}, (monitor) => monitor.stop(0, 0, 'futility'));
    expect([dropped.looks, dropped.b.sequence.stopped]).toEqual([1, 'futility']);
  });

  test('harm passes nothing on', async () => {
    const { b } = await conduct(design({ a: 'benefit: higher, spending: pocock', b: NODE }, ORDER), {
      a: [-9],
      b: [9],
    });
    expect(b.decision).toBe('failure');
  });

  test.each(['', ', spending: none'])(
    'a node that cannot stop early%s is tested only at the last look',
    async (keys) => {
      const b = `alternative: greater${keys}`;
      const decided = async (more, stopWith, a, own = b) =>
        (
          await conduct(design({ a: own === b ? NODE : `${NODE}, alpha: 0.025`, b: own }, more, stopWith), {
            a,
            b: [2, 2, 2],
          })
        ).b.decision;
      expect(await decided(ORDER, 'a', [0, 9])).toBe('failure');
      expect(await decided(ORDER, 'a', [0, 0, 9])).toBe('success');
      expect(await decided(ORDER, 'b', [0, 9])).toBe('success');
      // Outside a graph, it is tested where the trial ends.
      expect(await decided('', 'a', [0, 9], `${b}, alpha: 0.025`)).toBe('success');
    },
  );
});

test("the report leads with the graph, and draws its nodes' names as text", async () => {
  const scenario = parse(design({ '"<i>&"': NODE, b: NODE }, 'replicates: 5\ntesting: {order: ["<i>&", b]}'));
  const report = await library.renderReport(await library.run(saved(scenario), { threads: 1 }));
  expect(report).toMatch(/<div class="answer"><p>Under the graph, at least one hypothesis succeeds/);
  expect(report).toMatch(/<text [^>]*>&#60;i&#62;&#38;<\/text>/);
  expect(report).not.toContain('<i>');
});
