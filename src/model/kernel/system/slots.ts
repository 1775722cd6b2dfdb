import type { Leaf } from '../../ir/dependence.ts';
import type { NodeId } from '../../ir/graph.ts';
import type { Model } from '../../ir/model.ts';
import { createSubstituter } from '../../ir/substitute.ts';
import { At, type Layout, type Slot } from '../code/layout.ts';
import type { KernelRequest } from '../kernel.ts';
import type { Scope } from './scope.ts';

/** A regressor takes three numbers of the frame: its value at its last knot, its slope from there, and that time. */
export enum Knot {
  value,
  slope,
  time,
}

/** Where the model's leaves are in the frame. The maps are by the model's indices. */
export interface Slots {
  readonly inputsAt: number;
  /** For each direction that belongs to one occasion, a number that is 1 during it and otherwise 0. */
  readonly seeds: readonly { readonly at: number; readonly occasion: number }[];
  readonly regressorsAt: readonly number[];
  readonly states: ReadonlyMap<number, Slot>;
  readonly delayed: ReadonlyMap<number, Slot>;
  /** One for each of the scope's hazards. */
  readonly hazards: readonly Slot[];
  /** A node of the model as a formula over the frame. */
  bind(node: NodeId): NodeId;
}

/**
 * `sloping` lists the regressors that are interpolated. The others hold, so what reads them is constant in a segment.
 */
export function placeLeaves(
  layout: Layout,
  model: Model,
  request: KernelRequest,
  scope: Scope,
  sloping: readonly number[],
): Slots {
  const { g } = layout;
  const inputs = model.inputs.map(() => layout.plain());
  const seeds = seedInputs(layout, inputs, request.directions);
  const knots = model.regressors.map(() => [layout.plain(), layout.plain(), layout.plain()]);
  const states = new Map(scope.states.map((index) => [index, layout.jet()]));
  const delayed = new Map(scope.delays.map((index) => [index, layout.jet()]));
  const hazards = scope.hazards.map(() => layout.jet());

  const regressor = (index: number): NodeId => {
    const [value, slope, time] = knots[index].map(({ node }) => node);
    return sloping.includes(index) ? g.add(value, g.multiply(slope, g.subtract(layout.read(At.time), time))) : value;
  };
  const past = (index: number): NodeId => {
    const { state, lag } = model.delays[index];
    const [then, now] = [delayed.get(index) as Slot, states.get(state) as Slot];
    return g.select(g.apply('equal', bind(lag), g.zero), now.node, then.node);
  };
  const replace = ({ kind, index }: Leaf): NodeId | undefined => {
    if (kind === 'input') {
      return inputs[index].node;
    }
    if (kind === 'regressor') {
      return regressor(index);
    }
    if (kind === 'state') {
      return states.get(index)?.node;
    }
    if (kind === 'delayed') {
      return past(index);
    }
    if (kind === 'cumulativeHazard') {
      return hazards[scope.hazards.findIndex((use) => use.observation === index)].node;
    }
    if (kind in At) {
      return layout.read(At[kind as keyof typeof At]);
    }
    throw new Error(`a longitudinal formula reads a leaf of the kind '${kind}'`);
  };
  const bind: (node: NodeId) => NodeId = createSubstituter(g, replace, model.graph);
  return {
    inputsAt: inputs[0]?.at ?? 0,
    seeds,
    regressorsAt: knots.map(([{ at }]) => at),
    states,
    delayed,
    hazards,
    bind,
  };
}

function seedInputs(layout: Layout, inputs: readonly Slot[], directions: KernelRequest['directions']): Slots['seeds'] {
  const { g } = layout;
  const seeds: { at: number; occasion: number }[] = [];
  const units = directions.map(({ occasion }) => {
    if (occasion === undefined) {
      return g.one;
    }
    const { at, node } = layout.plain();
    seeds.push({ at, occasion });
    return node;
  });
  for (const [index, slot] of inputs.entries()) {
    const gradient = directions.map(({ input }, direction) => (input === index ? units[direction] : g.zero));
    layout.seed(slot, gradient);
  }
  return seeds;
}
