import { arrivalAt } from '../../ir/arrivals.ts';
import { isLeaf, type Leaf, leavesOf } from '../../ir/dependence.ts';
import type { LeafKind, NodeId } from '../../ir/graph.ts';
import type { EventProcess, Model, Named, Route } from '../../ir/model.ts';
import type { KernelRequest } from '../kernel.ts';

/** A hazard to accumulate: to find the times of the request's event `event`, or for the channels that read it. */
interface HazardUse extends Named {
  readonly observation: number;
  readonly hazard: NodeId;
  readonly event?: number;
  readonly channels: readonly number[];
  /** The Markov chain whose probability this integral is, if any. It then starts from 0 at each record of `channels`. */
  readonly chain: number | undefined;
}

/** The part of a model that a request needs, by the model's own indices. The rest is never solved. */
export interface Scope {
  readonly states: readonly number[];
  readonly delays: readonly number[];
  /** The states that must remember the doses that reach them. */
  readonly remembering: readonly number[];
  readonly regressors: readonly number[];
  readonly kept: readonly number[];
  readonly draws: readonly number[];
  /** Whether anything happens when a row closes: there are kept variables or draws. */
  readonly hasRows: boolean;
  /**
   * What may change on every row, and is read by no rate of change. Nothing is hoisted from these, so their changes
   * leave the coefficients and the solver alone.
   */
  readonly passive: Readonly<Record<'regressors' | 'kept' | 'draws', readonly number[]>>;
  /** The regressors that hold a dose's amount or rate. */
  readonly doseSizes: readonly number[];
  readonly hazards: readonly HazardUse[];
  /** Whether anything reads the time, amount or duration of the last dose. */
  readonly readsDoses: boolean;
}

/** What a route reads to say when its dose arrives. */
export function timingNodes(route: Route): NodeId[] {
  if (route.action !== 'dose') {
    return [];
  }
  const { lag, duration, modelRate, modelDuration, transit } = route;
  return [lag, duration, modelRate, modelDuration, transit?.rate, transit?.meanTime].filter(
    (node) => node !== undefined,
  );
}

export function findScope(model: Model, request: KernelRequest): Scope {
  const hazards = hazardUses(model, request);
  const leaves = reachedLeaves(model, [...request.channels.flat(), ...hazards.map(({ hazard }) => hazard)]);
  const indices = (kind: LeafKind): number[] => indicesOf(leaves, kind);
  const [states, regressors, kept, draws] = [indices('state'), indices('regressor'), indices('kept'), indices('draw')];
  const rates = [...states.map((index) => model.states[index].derivative), ...hazards.map(({ hazard }) => hazard)];
  const readByRates = leavesOf(model.graph, rates);
  const passive = (kind: LeafKind): number[] => indices(kind).filter((index) => !readByRates.some(isLeaf(kind, index)));
  const fieldOf = (index: number): string | undefined => model.regressors[index].item?.field;
  return {
    states,
    delays: indices('delayed'),
    remembering: [...new Set(indices('doseArrival').map((index) => arrivalAt(index).state))],
    regressors,
    kept,
    draws,
    hasRows: kept.length + draws.length > 0,
    passive: {
      regressors: passive('regressor').filter((index) => model.regressors[index].item),
      kept: passive('kept'),
      draws: passive('draw'),
    },
    doseSizes: regressors.filter((index) => fieldOf(index) === 'amount' || fieldOf(index) === 'rate'),
    hazards,
    readsDoses: leaves.some(({ kind }) => kind === 'doseTime' || kind === 'doseAmount' || kind === 'doseDuration'),
  };
}

function indicesOf(leaves: readonly Leaf[], kind: LeafKind): number[] {
  return [...new Set(leaves.filter((leaf) => leaf.kind === kind).map(({ index }) => index))].sort((a, b) => a - b);
}

function hazardUses(model: Model, request: KernelRequest): HazardUse[] {
  const use = (observation: number): Omit<HazardUse, 'channels'> => {
    const { name, place, hazard, chain } = model.observations[observation] as Named & EventProcess;
    return { name, place, hazard, observation, chain };
  };
  // The integrals of a chain are solved together.
  const withItsChain = (observation: number): number[] => {
    const { chain } = use(observation);
    if (chain === undefined) {
      return [observation];
    }
    return model.observations.flatMap((other, index) => (other.type === 'event' && other.chain === chain ? index : []));
  };
  const readBy = request.channels.map((nodes) =>
    indicesOf(leavesOf(model.graph, nodes), 'cumulativeHazard').flatMap(withItsChain),
  );
  const read = [...new Set(readBy.flat())].map((observation) => ({
    ...use(observation),
    channels: readBy.flatMap((observations, channel) => (observations.includes(observation) ? [channel] : [])),
  }));
  return [
    ...read,
    ...(request.events ?? []).map((observation, event) => ({ ...use(observation), event, channels: [] })),
  ];
}

/** The leaves that the roots read, directly or through the kept variables, and the equations and doses of the states. */
function reachedLeaves(model: Model, roots: readonly NodeId[]): Leaf[] {
  const reached = new Set<Leaf>(leavesOf(model.graph, roots));
  const expanded = new Set<number>();
  const reach = (nodes: readonly NodeId[]): void => {
    for (const leaf of leavesOf(model.graph, nodes)) {
      reached.add(leaf);
    }
  };
  for (const { kind, index } of reached) {
    if (kind === 'delayed') {
      reached.add({ op: 'leaf', kind: 'state', index: model.delays[index].state });
      reach([model.delays[index].lag]);
    } else if (kind === 'doseArrival') {
      reached.add({ op: 'leaf', kind: 'state', index: arrivalAt(index).state });
    } else if (kind === 'kept') {
      reach([model.kept[index].update]);
    } else if (kind === 'state' && !expanded.has(index)) {
      expanded.add(index);
      const doses = model.routes.flatMap((route) =>
        route.action === 'dose' && route.state === index ? [route.fraction, ...timingNodes(route)] : [],
      );
      const { derivative, initial } = model.states[index];
      reach([derivative, initial, model.startTime ?? initial, ...doses]);
    }
  }
  return [...reached];
}
