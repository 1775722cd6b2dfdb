import type { GraphBuilder } from '../../ir/builder.ts';
import type { NodeId } from '../../ir/graph.ts';
import { isFiniteNode } from '../code/formulas.ts';
import { compileProgram, compileQuery, lazily, type Program } from '../code/javascript.ts';
import { At, type FrameLayout } from '../code/layout.ts';
import type { Transfer } from './linear-system.ts';
import type { Vector } from './method.ts';

/** With ‖A h‖ at most 1/2, later terms of the series and of its second derivatives are below rounding. */
const TAYLOR_TERMS = 15;

/** Finds Φ and Ψ over the frame's span. Returns false if the rates are not finite. */
export type Squaring = (frame: Float64Array) => boolean;

/**
 * Φ and Ψ by scaling and squaring: Taylor's series over a short h, doubled up to the span. It divides by no difference
 * of rates, so it is right when they coincide, and for oscillations; but it is some twenty times slower.
 */
export function compileSquaring(
  layout: FrameLayout,
  matrix: readonly Vector[],
  transfers: readonly Transfer[],
): Squaring {
  const { g } = layout;
  const [h, divisor] = [layout.plain(), layout.plain()];
  const entries = (key: 'transition' | 'integral'): Vector[] =>
    matrix.map((row, i) =>
      row.map((_, j) => transfers.find(({ to, from }) => to === i && from === j)?.[key].node ?? g.zero),
    );
  const product = (left: readonly Vector[], right: readonly Vector[], { to, from }: Transfer): NodeId =>
    g.sum(left[to].map((entry, k) => g.multiply(entry, right[k][from])));
  const program = (values: (transfer: Transfer) => [NodeId, NodeId]): Program =>
    lazily(() => {
      const assignments = transfers.flatMap((transfer) => {
        const [transition, integral] = values(transfer);
        return [...layout.assign(transfer.transition, transition), ...layout.assign(transfer.integral, integral)];
      });
      return compileProgram(g.graph, assignments);
    });
  const [phi, psi] = [entries('transition'), entries('integral')];
  const identity = ({ to, from }: Transfer): NodeId => (to === from ? g.one : g.zero);
  const norm = lazily(() => compileQuery(g.graph, balancedNorm(g, matrix)));
  const clear = program(() => [g.zero, g.zero]);
  // Horner's rule: Φ ← I + AΨ and Ψ ← Φ·h/k. A last round with Ψ kept brings Φ up to date.
  const horner = program((transfer) => {
    const transition = g.add(identity(transfer), product(matrix, psi, transfer));
    return [
      transition,
      g.select(divisor.node, g.multiply(transition, g.divide(h.node, divisor.node)), transfer.integral.node),
    ];
  });
  const double = program((transfer) => [
    product(phi, phi, transfer),
    g.add(transfer.integral.node, product(phi, psi, transfer)),
  ]);

  return (frame) => {
    const doublings = Math.max(0, Math.ceil(Math.log2(2 * norm(frame) * frame[At.span])));
    if (!Number.isFinite(doublings)) {
      return false;
    }
    frame[h.at] = frame[At.span] / 2 ** doublings;
    clear(frame);
    for (frame[divisor.at] = TAYLOR_TERMS; frame[divisor.at] >= 0; frame[divisor.at]--) {
      horner(frame);
    }
    for (let round = 0; round < doublings; round++) {
      double(frame);
    }
    return true;
  };
}

/**
 * The size of a matrix in the units of the states that suit it best: the sum of the geometric means round its cycles,
 * of which none has more than three states. A plain norm would count a change of units as a fast rate, and each needless
 * doubling costs a binary digit.
 */
function balancedNorm(g: GraphBuilder, matrix: readonly Vector[]): NodeId {
  const states = [...matrix.keys()];
  const cycles = states.flatMap((i) => {
    const later = states.slice(i + 1);
    return [[i], ...later.flatMap((j) => [[i, j], ...later.filter((k) => k !== j).map((k) => [i, j, k])])];
  });
  const means = cycles.map((cycle) => {
    const entries = cycle.map((i, position) => matrix[i][cycle[(position + 1) % cycle.length]]);
    const product = entries.reduce((all, entry) => g.multiply(all, entry));
    return g.apply('power', g.apply('abs', product), g.constant(1 / cycle.length));
  });
  return g.select(isFiniteNode(g, g.sum(matrix.flat())), g.sum(means), g.constant(Number.NaN));
}
