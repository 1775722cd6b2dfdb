import type { Place } from '../../../errors/input-error.ts';
import { readsOnly } from '../../ir/dependence.ts';
import type { NodeId } from '../../ir/graph.ts';
import type { Model, Named } from '../../ir/model.ts';
import { lineOf, type NodeTest } from '../code/formulas.ts';
import { type Assignment, At, FrameLayout, type Slot, type Support } from '../code/layout.ts';
import type { KernelRequest } from '../kernel.ts';
import type { Variant } from '../timeline.ts';
import { findHazardForm, type HazardForm } from './hazard-form.ts';
import { createHoister, type Hoister } from './hoist.ts';
import { type Scope, timingNodes } from './scope.ts';
import { type DoseMemory, type LeafSlots, placeLeaves } from './slots.ts';
import { Switches, type Threshold } from './switches.ts';
import { placeTransit, TRANSIT_PARTS, type TransitSlots, transitInput } from './transit.ts';
import { findUnobservedStates } from './unobserved-states.ts';

/**
 * An amount of drug that no output reads keeps its digits down to this share of its peak. A fit first solves with
 * `tolerances.trace`, which gives up the digits of every tiny state, and then the share is much larger.
 */
const UNOBSERVED_SHARE = { strict: 1e-15, withTraces: 1e-3 };

/** A state or a cumulative hazard. */
export interface Unknown extends Named {
  readonly slot: Slot;
  /** Its whole rate of change, with infusions and transit input. */
  readonly dxdt: NodeId;
  /** For a depot with a constant rate. It is solved in closed form, and needs no error control of its own. */
  readonly depot?: { readonly rate: NodeId; readonly isInfused: NodeId };
  /** The share of its own peak below which its digits are not kept, or 0. */
  readonly negligible: number;
}

export interface StateEquation extends Unknown {
  readonly initial: NodeId;
  /** If doses enter it: the sum of the rates of its running infusions, and their number. */
  readonly infusion?: { readonly rate: Slot; readonly count: Slot };
  /** If a formula reads the doses that have reached it. */
  readonly memory?: DoseMemory;
}

export interface HazardEquation extends Unknown {
  /** The hazard's index among the request's events, if its event times are wanted. */
  readonly event: number | undefined;
  /** Holds 1 during follow-up, and otherwise 0. */
  readonly followed: Slot;
  /** The cumulative hazard at which the next event happens. */
  readonly target: Slot;
  /** The hazard's closed form. Without one, it is integrated along with the states. */
  readonly form: HazardForm | undefined;
}

/** The newest dose in transit is a term of the equations. Any number of earlier ones add up to a forcing term. */
interface TransitInput {
  readonly newest: TransitSlots;
  readonly forcing: Slot;
}

export interface DoseRoute {
  readonly adm: number;
  readonly place: Place;
  readonly state: StateEquation;
  readonly fraction: NodeId;
  readonly lag: NodeId;
  readonly duration: NodeId | undefined;
  readonly modelRate: NodeId | undefined;
  readonly modelDuration: NodeId | undefined;
  /** Whether a dose's lag is read first, and the rest only as the dose enters, since it may have changed by then. */
  readonly isReadOnEntry: boolean;
  /** Whether a written dose, unlike an additional one, still enters with the regressors of its own time. */
  readonly holdsRegressors: boolean;
  /** Whether `modelRate` is read anew for each interval of an infusion. */
  readonly rereadsRate: boolean;
  readonly transit: (TransitInput & { readonly rate: NodeId; readonly meanTime: NodeId }) | undefined;
}

interface Delay {
  readonly state: StateEquation;
  readonly lag: NodeId;
  readonly forcing: Slot;
}

/** A model's equations as formulas over a frame, with its conditions on time and its coefficients taken out. */
export interface Equations {
  readonly layout: FrameLayout;
  readonly slots: LeafSlots;
  /** The states in scope, by their index in the model. */
  readonly states: ReadonlyMap<number, StateEquation>;
  readonly hazards: readonly HazardEquation[];
  readonly routes: readonly DoseRoute[];
  readonly delays: readonly Delay[];
  /** The forcing terms: delayed states and transit input. They come from the past, and must be given at each stage. */
  readonly forcings: readonly { readonly value: Slot; readonly dxdt: Slot }[];
  readonly channels: readonly (readonly NodeId[])[];
  /** The next value of each kept variable, by its index in the model. */
  readonly updates: ReadonlyMap<number, NodeId>;
  /** The start time is needed before the first coefficient is, so nothing is hoisted from it. */
  readonly startTime: NodeId | undefined;
  /** The directions that move the time of a dose or of a switch. */
  readonly timing: Support;
  /** The phases that set the switches and the coefficients. */
  readonly refresh: readonly (readonly Assignment[])[];
  /** The time at which a switch next changes. */
  readonly nextSwitch: Slot;
  readonly thresholds: readonly Threshold[];
  readonly hasSwitches: boolean;
  /** Whether a condition on time could not be made a switch. */
  readonly unresolvedConditions: boolean;
  readonly readsTime: NodeTest;
}

/** The parts from which the equations are made, before anything is hoisted. */
interface Draft {
  readonly model: Model;
  readonly scope: Scope;
  readonly layout: FrameLayout;
  readonly slots: LeafSlots;
  /** The input of each route with transit, by the route's index. */
  readonly transits: ReadonlyMap<number, TransitInput>;
  readonly derivatives: ReadonlyMap<number, NodeId>;
  readonly hazards: readonly NodeId[];
  readonly switches: Switches;
  /** The places in the frame of all that changes within a segment, besides time. */
  readonly statesAt: readonly number[];
  readonly readsStates: NodeTest;
  readonly readsTime: NodeTest;
}

export function buildEquations(
  model: Model,
  request: KernelRequest,
  scope: Scope,
  { interpolated, shortensInfusions }: Variant,
): Equations {
  const draft = draftEquations(model, request, scope, interpolated);
  const { layout, slots, transits, switches, readsTime } = draft;
  const conditionTimes = [switches.nextChange(), ...switches.thresholds.map(({ margin }) => margin)];
  const timing = spreadSupports(draft, conditionTimes, shortensInfusions);

  const hoister = createHoister(
    layout,
    layout.reads([...draft.statesAt, ...passivePlaces(draft), At.time, At.observed]),
  );
  const hazards = hazardEquations(draft, hoister);
  const startTime = model.startTime === undefined || slots.states.size === 0 ? undefined : slots.bind(model.startTime);
  // Where the solver may run before the states start, or their start time has derivatives, the equations themselves
  // must hold the states still until then.
  const gated = hazards.some(({ form }) => !form) || layout.supportOf([startTime ?? layout.g.zero]).size > 0;
  const states = stateEquations(draft, hoister, gated, request);
  const routes = doseRoutes(draft, hoister, states);
  const delays = [...slots.delayed].map(([index, forcing]) => {
    const { state, lag } = model.delays[index];
    return { state: states.get(state) as StateEquation, lag: hoister.exact(slots.bind(lag)), forcing };
  });
  const channels = request.channels.map((nodes) => nodes.map((node) => hoister.exact(slots.bind(node))));
  const updates = new Map(scope.kept.map((index) => [index, hoister.exact(slots.bind(model.kept[index].update))]));
  const forcings = [...slots.delayed.values(), ...[...transits.values()].map(({ forcing }) => forcing)].map(
    (value) => ({
      value,
      dxdt: layout.jet(layout.supportOf([value.node])),
    }),
  );
  const thresholds = switches.thresholds.map(({ condition, margin, flipped }) => ({
    condition: hoister.fast(condition),
    margin: hoister.fast(margin),
    flipped,
  }));
  const nextSwitch = layout.jet(timing);
  const refresh = [
    ...switches.settings.map((setting) => [setting]),
    [...hoister.coefficients, ...layout.assign(nextSwitch, switches.nextChange())],
  ];
  const parts = {
    states,
    hazards,
    routes,
    delays,
    forcings,
    channels,
    updates,
    startTime,
    timing,
    refresh,
    nextSwitch,
  };
  const conditions = {
    thresholds,
    hasSwitches: switches.settings.length > 0,
    unresolvedConditions: switches.unresolved,
  };
  return { layout, slots, ...parts, ...conditions, readsTime };
}

function draftEquations(model: Model, request: KernelRequest, scope: Scope, interpolated: readonly number[]): Draft {
  const layout = new FrameLayout(request.directions.length, request.order, request.curvedDirections);
  const slots = placeLeaves(layout, model, request, scope, interpolated);
  const statesAt = [...slots.states.values(), ...slots.delayed.values(), ...slots.hazards].map(({ at }) => at);
  const [readsStates, readsTime] = [layout.reads(statesAt), layout.reads([At.time])];
  const switches = new Switches(layout, readsStates);
  const frozen = (node: NodeId): NodeId => switches.freeze(slots.bind(node));
  const transits = placeTransits(model, layout, slots);
  const derivatives = new Map(scope.states.map((index) => [index, frozen(model.states[index].derivative)]));
  const hazards = scope.hazards.map(({ hazard }) => frozen(hazard));
  return { model, scope, layout, slots, transits, derivatives, hazards, switches, statesAt, readsStates, readsTime };
}

function passivePlaces({ scope: { passive }, slots }: Draft): number[] {
  return [
    ...passive.regressors.map((index) => slots.regressors[index].value),
    ...passive.kept.flatMap((index) => slots.kept.get(index) ?? []),
    ...passive.draws.flatMap((index) => slots.draws.get(index) ?? []),
  ].map(({ at }) => at);
}

function placeTransits(model: Model, layout: FrameLayout, slots: LeafSlots): Map<number, TransitInput> {
  const transits = new Map<number, TransitInput>();
  for (const [index, route] of model.routes.entries()) {
    if (route.action !== 'dose' || !route.transit || !slots.states.has(route.state)) {
      continue;
    }
    transits.set(index, { newest: placeTransit(layout, new Set()), forcing: layout.jet() });
  }
  return transits;
}

/**
 * Gives each unknown the directions that can reach it, so that a depot carries no derivative by a clearance. Returns
 * the directions that move the time of a jump. Every unknown has those, since all are shifted to that time together.
 */
function spreadSupports(
  { model, layout, slots, transits, derivatives, hazards }: Draft,
  conditions: readonly NodeId[],
  shortensInfusions: boolean,
): Support {
  const drivers = new Map<Slot, NodeId[]>(slots.hazards.map((slot, position) => [slot, [hazards[position]]]));
  const times = [...conditions];
  for (const [index, slot] of slots.states) {
    drivers.set(slot, [derivatives.get(index) as NodeId, slots.bind(model.states[index].initial)]);
  }
  if (model.startTime !== undefined && slots.states.size > 0) {
    times.push(slots.bind(model.startTime));
  }
  for (const [index, route] of model.routes.entries()) {
    const slot = route.action === 'dose' && slots.states.get(route.state);
    if (!slot) {
      continue;
    }
    const transit = transits.get(index);
    times.push(...[...timingNodes(route), ...(shortensInfusions ? [route.fraction] : [])].map(slots.bind));
    drivers.get(slot)?.push(slots.bind(route.fraction));
    for (const part of transit ? [transit.forcing, ...TRANSIT_PARTS.map((name) => transit.newest[name])] : []) {
      drivers.set(part, [slots.bind(route.fraction)]);
    }
  }
  for (const [index, forcing] of slots.delayed) {
    times.push(slots.bind(model.delays[index].lag));
    drivers.set(forcing, [(slots.states.get(model.delays[index].state) as Slot).node]);
  }
  for (const { firstTime, lastTime } of slots.memories.values()) {
    drivers.set(firstTime, []).set(lastTime, []);
  }
  for (const nodes of drivers.values()) {
    nodes.push(...times);
  }
  for (const [index, slot] of slots.kept) {
    drivers.set(slot, [slots.bind(model.kept[index].update)]);
  }
  for (let grown = true; grown; ) {
    grown = false;
    for (const [slot, nodes] of drivers) {
      const support = layout.supportOf(nodes);
      grown ||= support.size > layout.supportOf([slot.node]).size;
      layout.vary(slot, support);
    }
  }
  return layout.supportOf(times);
}

function stateEquations(
  draft: Draft,
  hoister: Hoister,
  gated: boolean,
  { channels, tolerances }: KernelRequest,
): Map<number, StateEquation> {
  const { model, scope, layout, slots, transits, derivatives } = draft;
  const { g } = layout;
  const { depots, linearAmounts } = findUnobservedStates(model, scope, channels);
  const equation = (index: number, slot: Slot): StateEquation => {
    const { name, place, initial } = model.states[index];
    const routes = [...model.routes.entries()].filter(([, route]) => route.action === 'dose' && route.state === index);
    const infusion =
      routes.length > 0 ? { rate: layout.jet(layout.supportOf([slot.node])), count: layout.plain() } : undefined;
    const transitInputs = routes.flatMap(([route]) => transits.get(route) ?? []);
    const terms = transitInputs.flatMap(({ newest, forcing }) => [
      transitInput(layout, newest, layout.read(At.time)),
      forcing.node,
    ]);
    const input = g.sum([infusion?.rate.node ?? g.zero, ...terms]);
    const free = g.add(hoister.fast(derivatives.get(index) as NodeId), input);
    const dxdt = gated ? g.select(layout.read(At.running), free, g.zero) : free;
    const isDepot = infusion && depots.includes(index) && !layout.reads([At.time])(dxdt);
    return {
      name,
      place,
      slot,
      dxdt,
      depot: isDepot ? { rate: lineOf(g, dxdt, slot.node).slope, isInfused: infusion.count.node } : undefined,
      negligible: linearAmounts.includes(index) ? UNOBSERVED_SHARE[tolerances.trace ? 'withTraces' : 'strict'] : 0,
      infusion,
      memory: slots.memories.get(index),
      initial: hoister.exact(slots.bind(initial)),
    };
  };
  return new Map([...slots.states].map(([index, slot]) => [index, equation(index, slot)]));
}

function hazardEquations(
  { scope, layout, slots, hazards, readsStates, readsTime }: Draft,
  hoister: Hoister,
): HazardEquation[] {
  const { g } = layout;
  return scope.hazards.map(({ name, place, event }, position) => {
    const hazard = hazards[position];
    const found = readsStates(hazard) ? undefined : findHazardForm(g, hazard, layout.read(At.time), readsTime);
    const form = found && {
      scale: hoister.exact(found.scale),
      power: hoister.exact(found.power),
      offset: hoister.exact(found.offset),
      rate: hoister.exact(found.rate),
    };
    const [followed, target] = [layout.plain(), layout.plain()];
    const dxdt = g.select(followed.node, hoister.fast(hazard), g.zero);
    const slot = slots.hazards[position];
    return { name, place, event, form, followed, target, dxdt, slot, negligible: 0 };
  });
}

function doseRoutes(
  { model, layout, slots, transits }: Draft,
  hoister: Hoister,
  states: ReadonlyMap<number, StateEquation>,
): DoseRoute[] {
  const bind = (node: NodeId): NodeId => hoister.exact(slots.bind(node));
  const bindIfAny = (node: NodeId | undefined): NodeId | undefined => (node === undefined ? undefined : bind(node));
  const { doseReadAt, regressorsFrom } = model.conventions;
  const hasOccasions = model.effects.some(({ level }) => level === 'occasion');
  const mayChange = (nodes: readonly NodeId[]): boolean =>
    !readsOnly(model.graph, nodes, hasOccasions ? [] : ['input']);
  return model.routes.flatMap((route, index) => {
    const state = route.action === 'dose' && states.get(route.state);
    if (!state) {
      return [];
    }
    const { adm, place, fraction, lag, duration, modelRate, modelDuration, transit } = route;
    const isLagged = slots.bind(lag) !== layout.g.zero;
    const input = transits.get(index) as TransitInput;
    return {
      adm,
      place,
      state,
      fraction: bind(fraction),
      lag: bind(lag),
      duration: bindIfAny(duration),
      modelRate: bindIfAny(modelRate),
      modelDuration: bindIfAny(modelDuration),
      isReadOnEntry: doseReadAt === 'entry' && isLagged && mayChange([fraction, ...timingNodes(route)]),
      holdsRegressors: regressorsFrom === 'intervalStart',
      rereadsRate: regressorsFrom === 'intervalEnd' && modelRate !== undefined && mayChange([modelRate]),
      transit: transit && { rate: bind(transit.rate), meanTime: bind(transit.meanTime), ...input },
    };
  });
}
