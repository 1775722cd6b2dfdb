import { differentiate } from '../../ir/differentiate.ts';
import type { NodeId } from '../../ir/graph.ts';
import { isFiniteNode, replaced, times } from '../code/formulas.ts';
import { compileProgram, compileReader, lazily, type Program, type Reader } from '../code/javascript.ts';
import { At, type Jet, type Slot } from '../code/layout.ts';
import type { Equations } from './equations.ts';

/**
 * Gives derivatives by a lag time, or by anything else that moves a jump. Let δ be the jump's time less its value: a
 * jet whose value is 0. A step of δ carries the unknowns to the moving time, the jump is made there, and a step of −δ
 * brings them back. Heun's step is of second order, so it is exact for jets of that order.
 */
export interface TimeShift {
  /** The jump's time. Only its derivatives are read. */
  readonly moment: Slot;
  /** 0 on the way there, and 1 on the way back. */
  readonly returning: Slot;
  readonly apply: Program;
  /** `measure` gives the threshold's margin at `moment`, and the margin's rate of change in time. */
  readonly thresholds: readonly { readonly flipped: Slot; readonly measure: Reader<{ margin: Jet; rate: number }> }[];
}

type Replacements = [NodeId, NodeId][];

export function compileTimeShift(equations: Equations): TimeShift {
  const { layout, timing, states, hazards } = equations;
  const { g } = layout;
  const [moment, returning] = [layout.jet(timing), layout.plain()];
  const unknowns = [...states.values(), ...hazards];
  // The value of δ can be set to 0 only after formulas are lifted, since its derivatives are not 0.
  const atZero = (nodes: readonly NodeId[]): NodeId[] => replaced(g, nodes, [[moment.node, g.zero]]);
  const apply = lazily(() => {
    const from = g.multiply(returning.node, moment.node);
    const moved = new Map(heunStep(equations, from, g.subtract(moment.node, from)));
    const assignments = unknowns.flatMap(({ slot }) => layout.assign(slot, moved.get(slot.node) as NodeId));
    const nodes = atZero(assignments.map(({ node }) => node));
    return compileProgram(
      g.graph,
      assignments.map(({ at }, position) => ({ at, node: nodes[position] })),
    );
  });
  const thresholds = equations.thresholds.map(({ margin, flipped }) => {
    const measure = lazily(() => {
      const [moved] = replaced(g, [margin], heunStep(equations, g.zero, moment.node));
      const defined = isFiniteNode(g, g.sum(unknowns.map(({ dxdt }) => dxdt)));
      const rate = g.select(defined, differentiate(g, [moved], moment.node)[0], g.constant(Number.NaN));
      return compileReader(g.graph, { margin: atZero(layout.lift(moved)), rate: atZero([rate])[0] });
    });
    return { flipped, measure };
  });
  return { moment, returning, apply, thresholds };
}

/** What the time, the forcing terms and the unknowns become in a step between two offsets from now. */
function heunStep({ layout, states, hazards, forcings }: Equations, from: NodeId, to: NodeId): Replacements {
  const { g } = layout;
  const unknowns = [...states.values(), ...hazards];
  const rhs = unknowns.map(({ dxdt }) => dxdt);
  const moved = (node: NodeId, by: NodeId, dxdt: NodeId): [NodeId, NodeId] => [node, g.add(node, g.multiply(by, dxdt))];
  const clock = (by: NodeId): Replacements => [
    moved(layout.read(At.time), by, g.one),
    ...forcings.map(({ value, dxdt }) => moved(value.node, by, dxdt.node)),
  ];
  const along = (rates: readonly NodeId[]): Replacements => [
    ...clock(to),
    ...unknowns.map(({ slot }, i) => moved(slot.node, g.subtract(to, from), rates[i])),
  ];
  const first = replaced(g, rhs, clock(from));
  const second = replaced(g, rhs, along(first));
  return along(first.map((rate, i) => times(g, 0.5, g.add(rate, second[i]))));
}
