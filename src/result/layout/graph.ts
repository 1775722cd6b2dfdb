import { TESTING_FAMILY } from '../../outcomes/comparisons/testing.ts';
import type { EvaluationPlan } from '../../outcomes/plan.ts';
import type { GraphRow } from '../result.ts';
import type { ComparisonLayout, FamilyLayout } from './comparisons.ts';

/** The result's table of the graph of `testing`, if there is one. */
export function graphRows({ testing, comparisons }: EvaluationPlan): GraphRow[] {
  if (!testing) {
    return [];
  }
  const { alpha, nodes, graph } = testing;
  const labels = nodes.map(({ name, group }) =>
    comparisons.some((plan) => plan.name === name && plan.rows.length > 1) ? `${name}.${group}` : name,
  );
  return nodes.map(({ name, group }, node) => ({
    node: labels[node],
    name,
    group,
    alpha,
    weight: graph.weights[node],
    passesTo: labels.filter((_, to) => graph.edges[node][to] > 0),
    shares: graph.edges[node].filter((share) => share > 0),
  }));
}

/** The graph's nodes as a family, less those of groups without subjects. */
export function graphFamilies({ testing }: EvaluationPlan, layouts: readonly ComparisonLayout[]): FamilyLayout[] {
  const rows = testing?.nodes
    .filter(({ tests }) => tests.length > 0)
    .map(({ name, group }) => layouts.findIndex((layout) => layout.name === name && layout.group === group));
  return rows ? [{ name: TESTING_FAMILY, rows, claimsEffect: true, wholeRows: true }] : [];
}
