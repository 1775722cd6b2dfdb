import { isAffine } from '../../ir/degree.ts';
import type { NodeId } from '../../ir/graph.ts';
import { jacobianOf, replaced } from '../code/formulas.ts';
import type { Slot } from '../code/layout.ts';
import type { Equations } from '../system/equations.ts';
import { LARGEST_BLOCK } from './eigenvalues.ts';
import type { Vector } from './method.ts';

/** Three compartments, with room for depots and effect compartments. The formulas grow as the fourth power of this. */
const MOST_STATES = 8;

/** x′ = A x + u, where A and u hold through a segment. */
export interface LinearSystem {
  readonly matrix: readonly Vector[];
  readonly inflow: Vector;
  /** Whether anything flows in besides infusions. */
  readonly hasSource: boolean;
  /** The sets of states that exchange with each other. Their eigenvalues together are those of A. */
  readonly blocks: readonly (readonly number[])[];
  /** The states on any path from state j to state i, both included; none if there is no path. */
  between(i: number, j: number): number[];
}

/** An entry of Φ = exp(A·span) and of Ψ, its integral over the span: the amount in `to` per unit in `from`. */
export interface Transfer {
  readonly to: number;
  readonly from: number;
  readonly transition: Slot;
  readonly integral: Slot;
}

/** The equations as a linear system, if they are one and it is small enough for a closed form. */
export function findLinearSystem({ layout, states, forcings, readsTime }: Equations): LinearSystem | undefined {
  const { g } = layout;
  const list = [...states.values()];
  const rhs = list.map(({ dxdt }) => dxdt);
  if (list.length > MOST_STATES || forcings.length > 0 || rhs.some(readsTime)) {
    return undefined;
  }
  if (!isAffine(g.graph, rhs, layout.reads(list.map(({ slot }) => slot.at)))) {
    return undefined;
  }
  const values = list.map(({ slot }) => slot.node);
  const matrix = jacobianOf(g, rhs, values);
  const indices = [...list.keys()];
  const feeds = matrix.map((row, i) => row.map((entry, j) => i === j || entry !== g.zero));
  for (const k of indices) {
    for (const i of indices) {
      for (const j of indices) {
        feeds[i][j] ||= feeds[i][k] && feeds[k][j];
      }
    }
  }
  const between = (i: number, j: number): number[] => indices.filter((k) => feeds[i][k] && feeds[k][j]);
  const blocks = indices.map((i) => between(i, i)).filter((block, i) => block[0] === i);
  if (blocks.some((block) => block.length > LARGEST_BLOCK)) {
    return undefined;
  }
  const without = (nodes: Vector, leaves: Vector): NodeId[] =>
    replaced(
      g,
      nodes,
      leaves.map((leaf) => [leaf, g.zero]),
    );
  const inflow = without(rhs, values);
  const infusionRates = list.flatMap(({ infusion }) => infusion?.rate.node ?? []);
  const sources = without(inflow, infusionRates);
  return { matrix, inflow, hasSource: sources.some((source) => source !== g.zero), blocks, between };
}
