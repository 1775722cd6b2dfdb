import type { Site } from '../../../errors/site.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import { edgesBy, holmEdges, sumOf, type TestingPlan } from '../../../outcomes/comparisons/graph.ts';
import { TESTING_FAMILY } from '../../../outcomes/comparisons/testing.ts';
import type { EvaluationContext } from '../../../outcomes/context.ts';
import type { ComparisonPlan } from '../../../outcomes/plan.ts';
import type { WrittenEvaluation } from '../../schema/evaluation.ts';
import type { WrittenTesting } from '../../schema/testing.ts';
import { GraphNodes } from './graph-nodes.ts';

/** Shares such as 0.3333333334 are meant to add up to 1. */
const MOST_EXCESS = 1e-9;

/** Shares by the index of their node. */
type Shares = ReadonlyMap<number, number>;

interface NamedGraph {
  readonly weights: Shares;
  readonly edges: ReadonlyMap<number, Shares> | 'holm';
}

/** The graph of `testing`, and the comparisons with its alpha where it decides them. `root` is the scenario's. */
export function planTesting(
  { testing, comparisons: written = {} }: WrittenEvaluation,
  root: Site,
  comparisons: readonly ComparisonPlan[],
  context: EvaluationContext,
): { comparisons: readonly ComparisonPlan[]; testing?: TestingPlan } {
  if (!testing) {
    return { comparisons };
  }
  const site = root.at('testing');
  if (Object.hasOwn(written, TESTING_FAMILY)) {
    root.at('comparisons', TESTING_FAMILY).failAtKey("results list the graph as 'testing', so name this otherwise");
  }
  const found = new GraphNodes(comparisons, context);
  const { weights, edges } = testing.order ? readOrder(testing, site, found) : readGraph(testing, site, found);
  found.addOtherRows((reason) => site.failAtKey(reason));
  const { nodes, tested } = found;
  if (edges === 'holm' && nodes.length === 1) {
    site.at('edges').fail("'holm' has no other node to pass alpha to: name each in 'weights', if only with 0");
  }
  for (const index of tested) {
    const { name } = comparisons[index];
    const at = root.at('comparisons', name);
    refuseKeys(written[name], at, ['alpha', 'adjust'], `cannot be stated here: 'testing' gives '${name}' its level`);
    refuseKeys(written[name], at, ['tippingPoint'], "needs a fixed alpha, which a node of 'testing' does not have");
  }
  const { alpha = 0.05 } = testing;
  const graph = {
    weights: nodes.map((_, node) => weights.get(node) ?? 0),
    edges: edges === 'holm' ? holmEdges(nodes.length) : edgesBy(nodes.length, (a, b) => edges.get(a)?.get(b) ?? 0),
  };
  return {
    comparisons: comparisons.map((plan, index) =>
      tested.has(index) && plan.kind !== 'joint'
        ? { ...plan, inGraph: true, hypothesis: { ...plan.hypothesis, alpha } }
        : plan,
    ),
    testing: { alpha, nodes, graph },
  };
}

function readOrder(written: WrittenTesting, site: Site, nodes: GraphNodes): NamedGraph {
  refuseKeys(written, site, ['weights', 'edges'], "cannot stand beside 'order', which is a whole graph");
  const edges = new Map<number, Shares>();
  for (const [place, name] of (written.order ?? []).entries()) {
    const at = site.at('order', place);
    if (nodes.indexOf(name, (reason) => at.fail(reason)) < place) {
      at.fail(`'${name}' is listed twice`);
    }
    if (place > 0) {
      edges.set(place - 1, new Map([[place, 1]]));
    }
  }
  return { weights: new Map([[0, 1]]), edges };
}

function readGraph(written: WrittenTesting, site: Site, nodes: GraphNodes): NamedGraph {
  if (!written.weights) {
    site.failAtKey("'testing' needs 'weights', the nodes' shares of alpha at the start, or an 'order'");
  }
  const weights = readShares(written.weights, site.at('weights'), nodes, "the 'weights'");
  if (sumOf([...weights.values()]) === 0) {
    site.at('weights').fail("the 'weights' give no node any alpha, so none could succeed");
  }
  if (typeof written.edges === 'string') {
    if (written.edges.toLowerCase() !== 'holm') {
      site.at('edges').fail(`'edges' must be holm or a map such as {a: {b: 1}}, but is '${written.edges}'`);
    }
    return { weights, edges: 'holm' };
  }
  const edges = byNode(written.edges, site.at('edges'), nodes, (shares, name, at, from) => {
    const onward = readShares(shares, at, nodes, `the 'edges' from '${name}'`);
    if (onward.get(from)) {
      at.fail(`'${name}' cannot pass alpha to itself`);
    }
    return onward;
  });
  return { weights, edges };
}

function readShares(written: Readonly<Record<string, number>>, site: Site, nodes: GraphNodes, what: string): Shares {
  const sum = sumOf(Object.values(written));
  const shares = byNode(written, site, nodes, (share) => share / Math.max(1, sum));
  if (sum > 1 + MOST_EXCESS) {
    site.fail(`${what} add up to ${Number(sum.toPrecision(10))}, but are shares that may add up to at most 1`);
  }
  return shares;
}

/** Reads a map whose keys name nodes. */
function byNode<Written, Value>(
  map: Readonly<Record<string, Written>> | undefined,
  site: Site,
  nodes: GraphNodes,
  read: (written: Written, name: string, site: Site, node: number) => Value,
): Map<number, Value> {
  const values = new Map<number, Value>();
  for (const [name, written, at] of site.entries(map)) {
    const node = nodes.indexOf(name, (reason) => at.failAtKey(reason));
    if (values.has(node)) {
      at.failAtKey(`'${name}' names a node that is already listed here`);
    }
    values.set(node, read(written, name, at, node));
  }
  return values;
}
