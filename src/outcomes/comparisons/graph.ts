/** Bretz, Maurer, Brannath and Posch's graphs, which pass alpha from a rejected hypothesis to the others. */

import { BoundedCache, remembered } from '../../numerics/cache.ts';

export interface Graph {
  /** Each node's share of alpha at the start. */
  readonly weights: readonly number[];
  /** The share of a rejected node's alpha that goes to each other node, by the giver and then the taker. */
  readonly edges: readonly (readonly number[])[];
}

/** A graph over the rows of comparisons. */
export interface TestingPlan {
  readonly alpha: number;
  readonly nodes: readonly GraphNode[];
  readonly graph: Graph;
}

/** One row of a comparison. */
export interface GraphNode {
  readonly name: string;
  readonly group: string | null;
  /** The tests that must all succeed at its level. A group without subjects has none, and never succeeds. */
  readonly tests: readonly NodeTest[];
}

/** A member of a comparison's family. */
export interface NodeTest {
  readonly comparison: number;
  readonly member: number;
}

/** How far from 1 rounding alone may put a sum of shares. */
const SHARE_ROUNDING = 1e-14;

/** Edges by which each node passes its alpha to all the others equally. */
export function holmEdges(count: number): number[][] {
  return edgesBy(count, (from, to) => (from === to ? 0 : 1 / (count - 1)));
}

/** The graph that tests its nodes in their order, each with all of alpha. */
export function sequenceGraph(count: number): Graph {
  return {
    weights: Array.from({ length: count }, (_, node) => (node === 0 ? 1 : 0)),
    edges: edgesBy(count, (from, to) => (to === from + 1 ? 1 : 0)),
  };
}

export function edgesBy(count: number, share: (from: number, to: number) => number): number[][] {
  return Array.from({ length: count }, (_, from) => Array.from({ length: count }, (_, to) => share(from, to)));
}

const knownWeights = new WeakMap<Graph, BoundedCache<readonly number[]>>();

/** Each node's share of alpha once these nodes have been rejected, in whatever order. */
export function weightsAfter(graph: Graph, rejected: readonly boolean[]): readonly number[] {
  if (!rejected.includes(true)) {
    return graph.weights;
  }
  const key = rejected.reduce((text, isRejected) => text + (isRejected ? 'x' : '-'), '');
  return remembered(knownWeights, graph, () => new BoundedCache(4096)).get(key, () => passOn(graph, rejected));
}

function passOn(graph: Graph, rejected: readonly boolean[]): number[] {
  const weights = [...graph.weights];
  // A last column holds what goes to nobody. Rows then add up to 1, and can be rescaled by their sum. The usual
  // divisor, 1 - g[from][node] g[node][from], would lose its digits beside the tiny edges of gatekeeping graphs.
  const edges = graph.edges.map((row) => {
    const lost = 1 - sumOf(row);
    return [...row, lost > SHARE_ROUNDING ? lost : 0];
  });
  for (const node of weights.keys()) {
    if (!rejected[node]) {
      continue;
    }
    const onward = edges[node];
    for (const [from, row] of edges.entries()) {
      weights[from] += weights[node] * onward[from];
      if (row[node] > 0) {
        const joined = row.map((share, to) => (to === from || to === node ? 0 : share + row[node] * onward[to]));
        const sum = sumOf(joined);
        edges[from] = joined.map((share, to) => (sum > 0 ? share / sum : Number(to === weights.length)));
      }
    }
    weights[node] = 0;
  }
  return weights;
}

export function sumOf(shares: readonly number[]): number {
  return shares.reduce((sum, share) => sum + share, 0);
}

/** The nodes that have alpha, or could be passed some by way of the nodes that may still be rejected. */
export function reachable({ weights, edges }: Graph, mayPass: readonly boolean[]): boolean[] {
  const reached = weights.map((weight) => weight > 0);
  const queue = [...reached.keys()].filter((node) => reached[node]);
  for (const from of queue) {
    for (const to of reached.keys()) {
      if (mayPass[from] && edges[from][to] > 0 && !reached[to]) {
        reached[to] = true;
        queue.push(to);
      }
    }
  }
  return reached;
}
