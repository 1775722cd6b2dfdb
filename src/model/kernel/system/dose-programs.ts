import { formatPlace } from '../../../errors/input-error.ts';
import type { GraphBuilder } from '../../ir/builder.ts';
import type { NodeId } from '../../ir/graph.ts';
import { replaced, times } from '../code/formulas.ts';
import { compileQuery, compileReader, lazily, type Query, type Reader } from '../code/javascript.ts';
import { At, type FrameLayout, type Jet, type Slot } from '../code/layout.ts';
import type { DoseTiming } from '../kernel.ts';
import type { DoseRoute, Equations } from './equations.ts';
import type { Transit } from './transit.ts';

/**
 * Transit input may start with an infinite rate, or an infinite slope. So its onset, which lasts this long in units of
 * 1/rate, arrives as one exact bolus, and the solver meets only the smooth rest.
 */
const TRANSIT_ONSET = 1e-6;

/** How the last dose arrives by one route: `amount` enters at `rate` from `start` to `end`. */
export interface Arrival {
  readonly lag: number;
  readonly duration: number;
  readonly amount: Jet;
  readonly start: Jet;
  readonly end: Jet;
  readonly rate: Jet;
}

/** With transit, `rate` is the transit rate, and `end` is when the amount `onset` has arrived. */
export interface TransitArrival extends Arrival, Transit<Jet> {
  readonly onset: Jet;
}

/** Where the programs that read a dose as it enters find it. By then it may no longer be the last dose given. */
export interface EnteringDose {
  readonly start: Slot;
  readonly amount: Slot;
  readonly duration: Slot;
}

/** An infusion at a modelled rate that is running: the rate so far, and when it would end at that rate. */
export interface RunningInfusion {
  readonly rate: Slot;
  readonly end: Slot;
}

type ByTiming<Value> = Readonly<Record<DoseTiming, Value>>;

export interface RoutePrograms extends DoseRoute {
  /** How the last dose arrives, by what times it. */
  readonly readArrival: ByTiming<Reader<Arrival>>;
  /** For a route that `isReadOnEntry`: its lag, and how the dose in `slots` arrives. */
  readonly entry:
    | {
        readonly slots: EnteringDose;
        readonly readLag: Reader<{ lag: Jet }>;
        readonly readArrival: ByTiming<Reader<Arrival>>;
      }
    | undefined;
  /** For a route that `rereadsRate`: the rate now, and when the infusion in `slots` ends at that rate. */
  readonly retiming: { readonly slots: RunningInfusion; readonly read: Reader<{ rate: Jet; end: Jet }> } | undefined;
  /** For a route that delivers at once: adds the last dose to the route's state, and returns the amount added. */
  readonly bolus: Query | undefined;
}

/** A dose's start, and its amount and duration before the fraction. */
type DoseNodes = Readonly<Record<keyof EnteringDose, NodeId>>;

/** Whether the routes are one, or else copies of one that a pass has made for copies of the states. */
export function areOneRoute(routes: readonly DoseRoute[]): boolean {
  return routes.every(({ place }) => formatPlace(place) === formatPlace(routes[0].place));
}

export function compileRoute(equations: Equations, route: DoseRoute): RoutePrograms {
  const { layout, routes } = equations;
  const { g } = layout;
  const { slot } = route.state;
  const lastDose = {
    start: g.add(layout.read(At.doseTime), route.lag),
    amount: layout.read(At.doseAmount),
    duration: layout.read(At.doseDuration),
  };
  const amount = g.multiply(route.fraction, lastDose.amount);
  const alone = areOneRoute(routes.filter(({ adm }) => adm === route.adm));
  const immediate =
    alone && route.lag === g.zero && route.duration === undefined && !route.transit && !route.state.memory;
  return {
    ...route,
    readArrival: compileArrivals(layout, route, lastDose),
    entry: route.isReadOnEntry ? compileEntry(equations, route) : undefined,
    retiming: route.rereadsRate ? compileRetiming(equations, route.modelRate as NodeId) : undefined,
    bolus: immediate ? compileQuery(g.graph, amount, layout.assign(slot, g.add(slot.node, amount))) : undefined,
  };
}

function compileEntry({ layout, timing }: Equations, route: DoseRoute): RoutePrograms['entry'] {
  const { g } = layout;
  const slots = { start: layout.jet(timing), amount: layout.plain(), duration: layout.plain() };
  // The moment of entry has the lag's derivatives, which a formula of time must pass on.
  const atEntry = (node: NodeId): NodeId => replaced(g, [node], [[layout.read(At.time), slots.start.node]])[0];
  const [modelRate, modelDuration] = [route.modelRate, route.modelDuration].map((node) =>
    node === undefined ? undefined : atEntry(node),
  );
  const entering = { ...route, fraction: atEntry(route.fraction), lag: g.zero, modelRate, modelDuration };
  const dose = { start: slots.start.node, amount: slots.amount.node, duration: slots.duration.node };
  return {
    slots,
    readLag: lazily(() => compileReader(g.graph, { lag: layout.lift(route.lag) })),
    readArrival: compileArrivals(layout, entering, dose),
  };
}

function compileRetiming({ layout, timing }: Equations, rate: NodeId): RoutePrograms['retiming'] {
  const { g } = layout;
  const slots = { rate: layout.jet(timing), end: layout.jet(timing) };
  const now = layout.read(At.time);
  const end = g.add(now, g.divide(g.multiply(slots.rate.node, g.subtract(slots.end.node, now)), rate));
  return { slots, read: lazily(() => compileReader(g.graph, { rate: layout.lift(rate), end: layout.lift(end) })) };
}

function compileArrivals(layout: FrameLayout, route: DoseRoute, dose: DoseNodes): ByTiming<Reader<Arrival>> {
  const by = (timing: DoseTiming): Reader<Arrival> => lazily(() => compileArrival(layout, route, dose, timing));
  return { duration: by('duration'), rate: by('rate'), modelRate: by('modelRate'), modelDuration: by('modelDuration') };
}

/** The duration and the rate at which the dose enters. A rate that holds is no quotient, since the fraction may be 0. */
function infusionOf(
  g: GraphBuilder,
  route: DoseRoute,
  dose: DoseNodes,
  timing: DoseTiming,
): { duration: NodeId; rate: NodeId } {
  const amount = g.multiply(route.fraction, dose.amount);
  if (timing === 'modelRate') {
    return { duration: g.divide(amount, route.modelRate as NodeId), rate: route.modelRate as NodeId };
  }
  if (timing === 'rate' && route.duration === undefined) {
    return { duration: g.multiply(route.fraction, dose.duration), rate: g.divide(dose.amount, dose.duration) };
  }
  const duration = timing === 'modelDuration' ? (route.modelDuration as NodeId) : (route.duration ?? dose.duration);
  return { duration, rate: g.divide(amount, duration) };
}

function compileArrival(
  layout: FrameLayout,
  route: DoseRoute,
  dose: DoseNodes,
  timing: DoseTiming,
): Reader<Arrival | TransitArrival> {
  const { g } = layout;
  const { start } = dose;
  const amount = g.multiply(route.fraction, dose.amount);
  const infusion = infusionOf(g, route, dose, timing);
  const { duration } = infusion;
  const common = { lag: route.lag, duration, amount: layout.lift(amount), start: layout.lift(start) };
  if (!route.transit) {
    const [rate, end] = [layout.lift(infusion.rate), layout.lift(g.add(start, duration))];
    return compileReader(g.graph, { ...common, rate, end });
  }
  const { rate, meanTime } = route.transit;
  const shape = g.multiply(rate, meanTime);
  const logGammaShape = g.apply('logGamma', shape);
  // The first two terms of the incomplete gamma function's series (Abramowitz and Stegun 6.5.29).
  const first = g.divide(g.apply('exp', g.subtract(times(g, Math.log(TRANSIT_ONSET), shape), logGammaShape)), shape);
  const share = g.multiply(first, g.subtract(g.one, times(g, TRANSIT_ONSET, g.divide(shape, g.add(shape, g.one)))));
  return compileReader(g.graph, {
    ...common,
    rate: layout.lift(rate),
    end: layout.lift(g.add(start, g.divide(g.constant(TRANSIT_ONSET), rate))),
    shape: layout.lift(shape),
    logGammaShape: layout.lift(logGammaShape),
    onset: layout.lift(g.multiply(amount, share)),
  });
}
