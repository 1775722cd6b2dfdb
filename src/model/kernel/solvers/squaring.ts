import type { NodeId } from '../../ir/graph.ts';
import { compileProgram, lazily } from '../code/javascript.ts';
import { At, type Layout } from '../code/layout.ts';
import type { Transfer } from './closed-form.ts';
import type { Vector } from './method.ts';

/** With ‖A h‖ at most 1/2, later terms of the series and of its second derivatives are below rounding. */
const TAYLOR_TERMS = 15;

/** Returns false if the rates are not finite. */
export type Squaring = (frame: Float64Array) => boolean;

/**
 * Φ and Ψ by scaling and squaring: Taylor's series over a short h, doubled up to the span. It divides by no difference
 * of rates, so it is right when they coincide, and for oscillations; but it is some twenty times slower.
 */
export function compileSquaring(layout: Layout, matrix: readonly Vector[], transfers: readonly Transfer[]): Squaring {
  const { g } = layout;
  const [h, divisor] = [layout.plain(), layout.plain()];
  const entries = (key: 'transition' | 'integral'): Vector[] =>
    matrix.map((row, i) =>
      row.map((_, j) => transfers.find(({ to, from }) => to === i && from === j)?.[key].node ?? g.zero),
    );
  const product = (left: readonly Vector[], right: readonly Vector[], { to, from }: Transfer): NodeId =>
    g.sum(left[to].map((entry, k) => g.multiply(entry, right[k][from])));
  const program = (values: (transfer: Transfer) => [NodeId, NodeId]): ((frame: Float64Array) => void) =>
    lazily(() => {
      const assignments = transfers.flatMap((transfer) => {
        const [transition, integral] = values(transfer);
        return [...layout.assign(transfer.transition, transition), ...layout.assign(transfer.integral, integral)];
      });
      return compileProgram(g.graph, assignments);
    });
  const [phi, psi] = [entries('transition'), entries('integral')];
  const identity = ({ to, from }: Transfer): NodeId => (to === from ? g.one : g.zero);
  const findNorm = lazily(() =>
    compileProgram(g.graph, [{ at: At.result, node: g.sum(matrix.flat().map((entry) => g.apply('abs', entry))) }]),
  );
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
    findNorm(frame);
    const doublings = Math.max(0, Math.ceil(Math.log2(2 * frame[At.result] * frame[At.span])));
    if (!Number.isFinite(doublings)) return false;
    frame[h.at] = frame[At.span] / 2 ** doublings;
    clear(frame);
    for (frame[divisor.at] = TAYLOR_TERMS; frame[divisor.at] >= 0; frame[divisor.at]--) horner(frame);
    for (let round = 0; round < doublings; round++) double(frame);
    return true;
  };
}
