import type { NodeId } from '../../ir/graph.ts';
import { replaced, times } from '../code/formulas.ts';
import { compileProgram, lazily, type Program } from '../code/javascript.ts';
import { type Assignment, At, type Slot } from '../code/layout.ts';
import type { Equations } from './equations.ts';

/**
 * Gives derivatives by a lag time, or by anything else that moves a jump. Let δ be the jump's time less its value: a
 * jet whose value is 0. A step of δ carries the unknowns to the moving time, the jump is made there, and a step of −δ
 * brings them back. Heun's step is of second order, so it is exact for jets of that order.
 */
export interface Shift {
  /** The jump's time. Only its derivatives are read. */
  readonly moment: Slot;
  /** 0 on the way there, and 1 on the way back. */
  readonly returning: Slot;
  readonly run: Program;
}

export function compileShift(equations: Equations): Shift {
  const { layout, timing } = equations;
  const [moment, returning] = [layout.jet(timing), layout.plain()];
  return {
    moment,
    returning,
    run: lazily(() => compileProgram(layout.g.graph, heunStep(equations, moment, returning))),
  };
}

function heunStep({ layout, states, hazards, signals }: Equations, delta: Slot, returning: Slot): Assignment[] {
  const { g } = layout;
  const unknowns = [...states.values(), ...hazards];
  const slopes = unknowns.map(({ slope }) => slope);
  const from = g.multiply(returning.node, delta.node);
  const to = g.subtract(delta.node, from);
  const size = g.subtract(to, from);
  const moved = (node: NodeId, by: NodeId, slope: NodeId): [NodeId, NodeId] => [
    node,
    g.add(node, g.multiply(by, slope)),
  ];
  const clock = (by: NodeId): [NodeId, NodeId][] => [
    moved(layout.read(At.time), by, g.one),
    ...signals.map(({ value, slope }) => moved(value.node, by, slope.node)),
  ];
  const first = replaced(g, slopes, clock(from));
  const second = replaced(g, slopes, [
    ...clock(to),
    ...unknowns.map(({ slot }, i) => moved(slot.node, size, first[i])),
  ]);
  const assignments = unknowns.flatMap(({ slot }, i) =>
    layout.assign(slot, moved(slot.node, size, times(g, 0.5, g.add(first[i], second[i])))[1]),
  );
  return assignments.map(({ at, node }) => ({ at, node: replaced(g, [node], [[delta.node, g.zero]])[0] }));
}
