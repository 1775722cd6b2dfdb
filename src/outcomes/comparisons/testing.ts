import type { DataCut } from '../data-cut.ts';
import type { Decision } from '../replicate-result.ts';
import { asRows, decideOnce, groupOf, resultsOf, type TestPlan } from './decide.ts';
import { type Graph, type NodeTest, type TestingPlan, weightsAfter } from './graph.ts';
import { decisionOf, isBenefit } from './hypothesis-test.ts';
import { rowsOfAll } from './joint.ts';

/** The name under which results list the graph's nodes as a family. */
export const TESTING_FAMILY = 'testing';

export interface GraphTest {
  /** NaN if there is no test. */
  readonly p: number;
  /** False on the side of harm, where a significant result passes nothing on. */
  readonly canSucceed: boolean;
}

/** For each test of each node, the least alpha of the whole graph at which it is significant. */
export function adjustByGraph(graph: Graph, nodes: readonly (readonly GraphTest[])[]): number[][] {
  const adjusted = nodes.map((tests) => tests.map(({ p }) => (Number.isNaN(p) ? p : 1)));
  const rejected = nodes.map(() => false);
  for (let alpha = 0; alpha < 1; ) {
    let next = { node: 0, alpha: Infinity };
    for (const [node, weight] of weightsAfter(graph, rejected).entries()) {
      if (weight === 0) {
        continue;
      }
      let needed = nodes[node].length > 0 ? 0 : Infinity;
      for (const [index, { p, canSucceed }] of nodes[node].entries()) {
        adjusted[node][index] = Math.min(adjusted[node][index], Math.max(alpha, p / weight));
        needed = Math.max(needed, canSucceed ? p / weight : Infinity);
      }
      if (needed < next.alpha) {
        next = { node, alpha: needed };
      }
    }
    rejected[next.node] = true;
    alpha = Math.max(alpha, next.alpha);
  }
  return adjusted;
}

/** In a trial without looks: the rows of every comparison, with adjusted p-values for those in the graph. */
export function decideByGraph({ alpha, nodes, graph }: TestingPlan, cut: DataCut, intervals: boolean): Decision[] {
  const plans = cut.plan.comparisons as readonly TestPlan[];
  const results = plans.map((plan) => (plan.inGraph ? resultsOf(plan, cut) : []));
  const testOf = ({ comparison, member }: NodeTest): GraphTest => {
    const result = results[comparison][member];
    return { p: result.p, canSucceed: isBenefit(result, plans[comparison].hypothesis) };
  };
  const adjusted = adjustByGraph(
    graph,
    nodes.map(({ tests }) => tests.map(testOf)),
  );
  const families: Decision[][] = plans.map(() => []);
  for (const [node, { tests }] of nodes.entries()) {
    for (const [index, { comparison, member }] of tests.entries()) {
      const plan = plans[comparison];
      const row = { name: plan.name, group: groupOf(plan, member, cut.whole.groups), intervals };
      const p = adjusted[node][index];
      families[comparison][member] = decisionOf(row, { ...results[comparison][member], p }, plan.hypothesis, p < alpha);
    }
  }
  const rows = rowsOfAll(cut.plan.comparisons, (plan, index) =>
    plan.inGraph ? asRows(plan, families[index]) : decideOnce(plan, cut, intervals),
  );
  // A node of several tests has the p-value of the last of them to succeed.
  return rows.flat().map((row) => {
    const own = adjusted[nodes.findIndex(({ name, group }) => name === row.name && group === row.group)];
    return own?.length > 1 ? { ...row, p: Math.max(...own) } : row;
  });
}
