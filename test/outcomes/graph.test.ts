import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { adjustP } from '../../src/outcomes/comparisons/adjust.ts';
import { holmEdges, sequenceGraph, weightsAfter } from '../../src/outcomes/comparisons/graph.ts';
import { adjustByGraph } from '../../src/outcomes/comparisons/testing.ts';
import { findingsOn, planOf, rowOf } from './support.ts';

const SEEDED = { seed: 19, numRuns: 150 };

const adjust = (graph, ps) =>
  adjustByGraph(
    graph,
    ps.map((p) => [{ p, canSucceed: true }]),
  ).flat();

const arrayOf = (length, item) => fc.array(item, { minLength: length, maxLength: length });
const pValue = fc.integer({ min: 1, max: 1000 }).map((count) => (count / 1000) ** 3);

/** Shares that add up to at most 1, with many zeros. The last count goes to nobody. */
const sharesOf = (counts) => counts.slice(0, -1).map((count) => count / (counts.reduce((a, b) => a + b) || 1));
const cases = fc.integer({ min: 2, max: 5 }).chain((size) => {
  const counts = arrayOf(size + 1, fc.constantFrom(0, 0, 1, 2, 7));
  return fc.record({
    weights: counts.map(sharesOf),
    edges: arrayOf(size, counts).map((rows) => rows.map((row, from) => sharesOf(row.with(from, 0)))),
    ps: arrayOf(size, pValue),
    order: fc.shuffledSubarray([...Array(size).keys()], { minLength: size }),
  });
});

function expectClose(actual, expected) {
  expect(actual).toEqual(expected.map((value) => expect.closeTo(value, 9)));
}

describe('adjusted p-values', () => {
  test('are those of the closure of weighted Bonferroni tests', () => {
    // An intersection's weights are where alpha ends up if it flows along the edges until it reaches a member.
    const flowed = ({ weights, edges }, isIn) => {
      let held = weights;
      for (let step = 0; step < 400; step++) {
        const before = held;
        held = before.map((own, to) =>
          before.reduce((sum, share, from) => sum + (isIn(from) ? 0 : share * edges[from][to]), isIn(to) ? own : 0),
        );
      }
      return held;
    };
    const property = fc.property(cases, (graph) => {
      const closed = graph.ps.map(() => 0);
      for (let set = 1; set < 2 ** closed.length; set++) {
        const isIn = (node) => (set >> node) & 1;
        const p = Math.min(1, ...flowed(graph, isIn).map((share, node) => (isIn(node) ? graph.ps[node] / share : 1)));
        for (const node of [...closed.keys()].filter(isIn)) {
          closed[node] = Math.max(closed[node], p);
        }
      }
      expectClose(adjust(graph, graph.ps), closed);
    });
    fc.assert(property, { ...SEEDED, numRuns: 50 });
  });

  test('do not depend on the order of the nodes', () => {
    const property = fc.property(cases, ({ weights, edges, ps, order }) => {
      const shuffled = (values) => order.map((node) => values[node]);
      const graph = { weights: shuffled(weights), edges: shuffled(edges).map(shuffled) };
      expectClose(adjust(graph, shuffled(ps)), shuffled(adjust({ weights, edges }, ps)));
    });
    fc.assert(property, SEEDED);
  });

  test("are Holm's and the fixed sequence's, for their graphs", () => {
    const property = fc.property(fc.array(pValue, { minLength: 2, maxLength: 8 }), (ps) => {
      const holm = { weights: ps.map(() => 1 / ps.length), edges: holmEdges(ps.length) };
      expectClose(adjust(holm, ps), adjustP(ps, 'holm'));
      expectClose(adjust(sequenceGraph(ps.length), ps), adjustP(ps, 'sequence'));
    });
    fc.assert(property, SEEDED);
  });

  test('lose no alpha along tiny edges', () => {
    const edges = [
      [0, 1, 0],
      [1 - 1e-13, 0, 1e-13],
      [0, 0, 0],
    ];
    expectClose(weightsAfter({ weights: [0.5, 0.5, 0], edges }, [true, true, false]), [0, 0, 1]);
  });
});

const DATA = `ID,TIME,group,A,B
  1,0,ref,1,5 2,0,ref,2,6 3,0,ref,3,7 4,0,low,4,1 5,0,low,5,2 6,0,low,6,3 7,0,high,7,9 8,0,high,8,10 9,0,high,9,11`;
const design = (keys, testing, more = '') => `
outcomes: {a: {output: A, at: 0}, b: {output: B, at: 0}}
endpoints: {meanA: {outcome: a, statistic: mean}, meanB: {outcome: b, statistic: mean}}
comparisons:
  first: {endpoint: meanA, reference: ref, test: t, ${keys}}
  second: {endpoint: meanB, reference: ref, test: t, ${keys}}
  ${more}
testing: ${testing}`;

describe('in a fit', () => {
  /** The two-sided p-value of a difference between two groups of three, each with an SD of 1: t has 4 df. */
  const pOf = (difference) => {
    const x = Math.sqrt(1 / (1 + 4 / (1.5 * difference ** 2)));
    return 1 - x * (1.5 - 0.5 * x * x);
  };

  test('harm opens no gate, unless either side is a success', async () => {
    const testing = '{order: [second.low, first.high]}';
    const harmed = await findingsOn(DATA, design('benefit: higher', testing));
    expect(rowOf(harmed, 'second', 'low')).toMatchObject({ decision: 'failure', p: expect.closeTo(pOf(4), 9) });
    expect(rowOf(harmed, 'first', 'high')).toMatchObject({ decision: 'failure', p: 1 });
    const either = await findingsOn(DATA, design('benefit: either', testing));
    expect(rowOf(either, 'first', 'high')).toMatchObject({ decision: 'success', p: expect.closeTo(pOf(4), 9) });
  });

  test('co-primary tests each have the whole level of their node, which waits for both', async () => {
    const testing = '{order: [both.high, first.low]}';
    const found = await findingsOn(DATA, design('benefit: higher', testing, 'both: {all: [first, second]}'));
    const rows = [rowOf(found, 'first', 'high'), rowOf(found, 'both', 'high'), rowOf(found, 'first', 'low')];
    expectClose(
      rows.map(({ p }) => p),
      [pOf(6), pOf(4), pOf(3)],
    );
  });

  test('a row that is not named is a node without alpha, and another comparison is tested alone', async () => {
    const found = await findingsOn(DATA, design('benefit: higher', '{weights: {first.high: 0.5}, edges: holm}'));
    expectClose([rowOf(found, 'first', 'low').p, rowOf(found, 'second', 'high').p], [2 * pOf(3), pOf(4)]);
  });
});

test.each([
  ['{weights: {first.low: 0.7, first.high: 0.4}}', /:8:\d+.*add up to 1.1/s],
  ['{weights: {first.low: 1}, edges: {first.low: {first.high: 0.6, second.low: 0.6}}}', /from 'first.low' add up/],
  ['{weights: {first.low: 1}, edges: {first.low: {first.low: 1}}}', /to itself/],
  ['{weights: {first.lo: 1}}', /unknown node 'first.lo'.*first.low/],
  ['{weights: {first: 1}}', /name 'first.low' or 'first.high'/],
  ['{weights: {first.low: 0}}', /give no node any alpha/],
  ['{weights: {first.low: 1}, edges: hochberg}', /must be holm or a map/],
  ['{edges: holm}', /needs 'weights'/],
  ['{order: [first.low], edges: holm}', /cannot stand beside 'order'/],
  ['{order: [first.low, first.low]}', /listed twice/],
  ['{order: [x.low]}', /several ways/, 'x: {any: [first, second]}'],
  ['{order: [x]}', /several ways/, 'x: {endpoint: meanA, reference: ref, overGroups: any}'],
  ['{order: [x.low, first.low]}', /share a test/, 'x: {all: [first, second]}'],
  ['{order: [x.low]}', /no p-value/, 'x: {endpoint: meanA, reference: ref, test: direct, alternative: less}'],
  ['{order: [x.low]}', /'adjust' cannot be stated/, 'x: {endpoint: meanA, reference: ref, adjust: holm}'],
  ['{order: [first.low]}', /name this otherwise/, 'testing: {all: [first, second]}'],
])('refuses %s', async (testing, message, more = '') => {
  const yaml = `data: {file: data.csv}${design('benefit: higher', testing, more)}`;
  await expect(planOf(yaml, DATA.split(/\s+/).join('\n'))).rejects.toThrow(message);
});
