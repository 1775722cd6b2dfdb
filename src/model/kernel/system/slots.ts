import { type ArrivalField, arrivalAt } from '../../ir/arrivals.ts';
import type { Leaf } from '../../ir/dependence.ts';
import type { NodeId } from '../../ir/graph.ts';
import type { Model } from '../../ir/model.ts';
import { createSubstituter } from '../../ir/substitute.ts';
import { At, type FrameLayout, type Slot } from '../code/layout.ts';
import type { KernelRequest } from '../kernel.ts';
import type { Scope } from './scope.ts';

/** A regressor's last knot: its value there, its slope from there on, and the knot's time. */
export type Knot = Readonly<Record<'value' | 'slope' | 'time', Slot>>;

/** What a state remembers of the doses that have reached it. */
export type DoseMemory = Readonly<Record<ArrivalField, Slot>>;

/** Where the model's leaves are in the frame. The maps are by the model's indices. */
export interface LeafSlots {
  readonly inputsAt: number;
  /** For each direction that belongs to one occasion, a number that is 1 during it and otherwise 0. */
  readonly seeds: readonly { readonly at: number; readonly occasion: number }[];
  readonly regressors: readonly Knot[];
  readonly states: ReadonlyMap<number, Slot>;
  readonly delayed: ReadonlyMap<number, Slot>;
  /** One for each of the scope's hazards. */
  readonly hazards: readonly Slot[];
  readonly kept: ReadonlyMap<number, Slot>;
  readonly draws: ReadonlyMap<number, Slot>;
  readonly memories: ReadonlyMap<number, DoseMemory>;
  /** A node of the model as a formula over the frame. */
  bind(node: NodeId): NodeId;
}

/**
 * Regressors that are not `interpolated` hold between their knots, so what reads them is constant in a segment.
 */
export function placeLeaves(
  layout: FrameLayout,
  model: Model,
  request: KernelRequest,
  scope: Scope,
  interpolated: readonly number[],
): LeafSlots {
  const { g } = layout;
  const inputs = model.inputs.map(() => layout.plain());
  const seeds = seedInputs(layout, inputs, request.directions);
  const regressors = model.regressors.map(() => ({
    value: layout.plain(),
    slope: layout.plain(),
    time: layout.plain(),
  }));
  const states = new Map(scope.states.map((index) => [index, layout.jet()]));
  const delayed = new Map(scope.delays.map((index) => [index, layout.jet()]));
  const hazards = scope.hazards.map(() => layout.jet());
  const kept = new Map(scope.kept.map((index) => [index, layout.jet()]));
  const draws = new Map(scope.draws.map((index) => [index, layout.plain()]));
  const memories = new Map(
    scope.remembering.map((state) => [
      state,
      { count: layout.plain(), firstTime: layout.jet(), lastTime: layout.jet(), lastAmount: layout.plain() },
    ]),
  );

  const regressor = (index: number): NodeId => {
    const { value, slope, time } = regressors[index];
    if (!interpolated.includes(index)) {
      return value.node;
    }
    return g.add(value.node, g.multiply(slope.node, g.subtract(layout.read(At.time), time.node)));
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
    if (kind === 'state' || kind === 'kept' || kind === 'draw') {
      return { state: states, kept, draw: draws }[kind].get(index)?.node;
    }
    if (kind === 'delayed') {
      return past(index);
    }
    if (kind === 'doseArrival') {
      const { state, field } = arrivalAt(index);
      return memories.get(state)?.[field].node;
    }
    if (kind === 'cumulativeHazard') {
      return hazards[scope.hazards.findIndex((use) => use.observation === index)].node;
    }
    if (kind in At) {
      return layout.read(At[kind as keyof typeof At]);
    }
    throw new Error(`a formula of the kernel reads a leaf of the kind '${kind}'`);
  };
  const bind: (node: NodeId) => NodeId = createSubstituter(g, replace, model.graph);
  return { inputsAt: inputs[0]?.at ?? 0, seeds, regressors, states, delayed, hazards, kept, draws, memories, bind };
}

function seedInputs(
  layout: FrameLayout,
  inputs: readonly Slot[],
  directions: KernelRequest['directions'],
): LeafSlots['seeds'] {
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
