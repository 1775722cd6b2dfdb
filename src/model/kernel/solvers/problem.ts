import { neededNodes } from '../../ir/dependence.ts';
import { createDifferentiator } from '../../ir/differentiate.ts';
import type { NodeId } from '../../ir/graph.ts';
import { jacobianOf, replaced } from '../code/formulas.ts';
import { At, type FrameLayout, type Slot } from '../code/layout.ts';
import type { KernelRequest } from '../kernel.ts';
import type { Equations, HazardEquation, Unknown } from '../system/equations.ts';
import type { Vector } from './method.ts';

const COMPARISONS = ['less', 'lessOrEqual', 'min', 'max'] as const;

/** No method has more distinct stage times. */
const MOST_STAGES = 6;

/** The equations that are solved step by step, as formulas at the time that the solver has reached. */
export class OdeProblem {
  readonly layout: FrameLayout;
  readonly now: NodeId;
  /** The unknowns x, and the right-hand side f(t, x). */
  readonly values: Vector;
  readonly rhs: Vector;
  readonly thresholds: Equations['thresholds'];
  /** The right-hand side at the end of the last step, which the next one starts from. */
  readonly savedRhs: readonly Slot[];
  /** For each stage, the slots of the forcing terms at its time. The first stage's are the slots that the equations themselves read. */
  readonly stageForcings: readonly (readonly Slot[])[];
  /** The hazards among the unknowns, with their positions. */
  readonly hazards: readonly (HazardEquation & { readonly position: number })[];
  /** Whether error control goes by each unknown's own size, as it does unless an absolute tolerance is stated. */
  readonly followsOwnSizes: boolean;
  /** The share of its peak below which a state is a trace, or 0 to follow every state all the way down. */
  readonly trace: number;
  /** The largest size that each unknown has had, if error control goes by own sizes. */
  readonly peaks: readonly Slot[];
  /** For each state that an output reads, how far below 0 the solver's error alone may have put it. */
  readonly undershoots: readonly (Slot | undefined)[];
  /** The input that each direction differentiates by. */
  readonly parameters: Vector;

  constructor(
    private readonly equations: Equations,
    readonly unknowns: readonly Unknown[],
    { tolerances, directions }: KernelRequest,
  ) {
    const { layout, forcings } = equations;
    const like = ({ node }: Slot): Slot => layout.jet(layout.supportOf([node]));
    this.layout = layout;
    this.now = layout.g.add(layout.read(At.time), layout.read(At.elapsed));
    this.values = unknowns.map(({ slot }) => slot.node);
    this.rhs = unknowns.map(({ dxdt }) => dxdt);
    this.thresholds = equations.thresholds;
    this.savedRhs = unknowns.map(({ slot }) => like(slot));
    this.trace = tolerances.trace ?? 0;
    this.followsOwnSizes = tolerances.absolute === undefined;
    this.peaks = unknowns.map(() => layout.plain());
    const isShown = ({ at }: Slot): boolean => equations.channels.flat().some(layout.reads([at]));
    this.undershoots = unknowns.map((unknown) =>
      'followed' in unknown || !isShown(unknown.slot) ? undefined : layout.plain(),
    );
    this.parameters = directions.map(({ input }) => layout.read(equations.slots.inputsAt + input));
    this.stageForcings = Array.from({ length: MOST_STAGES }, (_, stage) =>
      forcings.map(({ value }) => (stage === 0 ? value : like(value))),
    );
    this.hazards = equations.hazards
      .map((hazard) => ({ ...hazard, position: unknowns.indexOf(hazard) }))
      .filter(({ position }) => position >= 0);
  }

  rhsAt(time: NodeId): NodeId[] {
    return this.evaluate(this.rhs, time);
  }

  /** Rewrites formulas to give their values at another time, with other values of the unknowns and a stage's forcing terms. */
  evaluate(nodes: Vector, time: NodeId, values: Vector = this.values, stage = 0): NodeId[] {
    const pairs = (from: Vector, to: Vector): [NodeId, NodeId][] => from.map((node, i) => [node, to[i]]);
    const forcings = (at: number): Vector => this.stageForcings[at].map(({ node }) => node);
    return replaced(this.layout.g, nodes, [
      [this.layout.read(At.time), time],
      ...pairs(this.values, values),
      ...pairs(forcings(0), forcings(stage)),
    ]);
  }

  jacobian(): Vector[] {
    return jacobianOf(this.layout.g, this.rhsAt(this.now), this.values);
  }

  /** For each comparison in the equations that changes within a segment, the difference of its two sides. */
  conditionMargins(): NodeId[] {
    const { layout, rhs, unknowns } = this;
    const { g } = layout;
    const varies = layout.reads([At.time, ...unknowns.map(({ slot }) => slot.at)]);
    const margins = neededNodes(g.graph, rhs, (id) => !varies(id)).flatMap((id) => {
      const [a, b] = COMPARISONS.flatMap((op) => g.operandsOf(id, op) ?? []);
      return a === undefined ? [] : g.subtract(a, b);
    });
    return [...new Set(margins)];
  }

  /** ∂f/∂t, through the forcing terms too. */
  dfdt(): Vector {
    const { g } = this.layout;
    const rates = new Map(this.equations.forcings.map(({ value, dxdt }) => [value.at, dxdt.node]));
    const derivative = createDifferentiator(g, ({ index }) => (index === At.elapsed ? g.one : rates.get(index)));
    return this.rhsAt(this.now).map((dxdt) => derivative(dxdt));
  }
}
