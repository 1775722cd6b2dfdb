import { differentiate } from '../../ir/differentiate.ts';
import type { NodeId } from '../../ir/graph.ts';
import { isFiniteNode, replaced, times } from '../code/formulas.ts';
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
  /** `measure` writes the threshold's margin at the moment to `margin`, and its rate of change as the result. */
  readonly thresholds: readonly { readonly flipped: Slot; readonly measure: Program }[];
  readonly margin: Slot;
}

type Replacements = [NodeId, NodeId][];

export function compileShift(equations: Equations): Shift {
  const { layout, timing, states, hazards } = equations;
  const { g } = layout;
  const [moment, returning, margin] = [layout.jet(timing), layout.plain(), layout.jet(timing)];
  const unknowns = [...states.values(), ...hazards];
  const program = (build: () => Assignment[]): Program =>
    lazily(() => {
      const assignments = build();
      const nodes = replaced(
        g,
        assignments.map(({ node }) => node),
        [[moment.node, g.zero]],
      );
      return compileProgram(
        g.graph,
        assignments.map(({ at }, position) => ({ at, node: nodes[position] })),
      );
    });
  const run = program(() => {
    const from = g.multiply(returning.node, moment.node);
    const moved = new Map(heunStep(equations, from, g.subtract(moment.node, from)));
    return unknowns.flatMap(({ slot }) => layout.assign(slot, moved.get(slot.node) as NodeId));
  });
  const thresholds = equations.thresholds.map((threshold) => {
    const measure = program(() => {
      const [moved] = replaced(g, [threshold.margin], heunStep(equations, g.zero, moment.node));
      const defined = isFiniteNode(g, g.sum(unknowns.map(({ slope }) => slope)));
      const rate = g.select(defined, differentiate(g, [moved], moment.node)[0], g.constant(Number.NaN));
      return [...layout.assign(margin, moved), { at: At.result, node: rate }];
    });
    return { flipped: threshold.flipped, measure };
  });
  return { moment, returning, run, thresholds, margin };
}

/** What the clock, the signals and the unknowns become in a step between two offsets from now. */
function heunStep({ layout, states, hazards, signals }: Equations, from: NodeId, to: NodeId): Replacements {
  const { g } = layout;
  const unknowns = [...states.values(), ...hazards];
  const slopes = unknowns.map(({ slope }) => slope);
  const moved = (node: NodeId, by: NodeId, slope: NodeId): [NodeId, NodeId] => [
    node,
    g.add(node, g.multiply(by, slope)),
  ];
  const clock = (by: NodeId): Replacements => [
    moved(layout.read(At.time), by, g.one),
    ...signals.map(({ value, slope }) => moved(value.node, by, slope.node)),
  ];
  const along = (rates: readonly NodeId[]): Replacements => [
    ...clock(to),
    ...unknowns.map(({ slot }, i) => moved(slot.node, g.subtract(to, from), rates[i])),
  ];
  const first = replaced(g, slopes, clock(from));
  const second = replaced(g, slopes, along(first));
  return along(first.map((rate, i) => times(g, 0.5, g.add(rate, second[i]))));
}
