import type { NodeId } from '../../ir/graph.ts';
import { times } from '../code/formulas.ts';
import { compileQuery, compileReader, lazily, type Query, type Reader } from '../code/javascript.ts';
import { At, type FrameLayout, type Jet } from '../code/layout.ts';
import type { DoseRoute, Equations } from './equations.ts';
import type { Transit } from './transit.ts';

/**
 * Transit input may start with an infinite rate, or an infinite slope. So its onset, which lasts this long in units of
 * 1/rate, arrives as one exact bolus, and the solver meets only the smooth rest.
 */
const TRANSIT_ONSET = 1e-6;

/** How the last dose arrives by one route: `amount` enters at `rate` from `start` to `end`. */
interface Arrival {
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

export interface RoutePrograms extends DoseRoute {
  readonly readArrival: Reader<Arrival>;
  /** For a route that delivers at once: adds the last dose to the route's state, and returns the amount added. */
  readonly bolus: Query | undefined;
}

export function compileRoute({ layout, routes }: Equations, route: DoseRoute): RoutePrograms {
  const { g } = layout;
  const { slot } = route.state;
  const amount = g.multiply(route.fraction, layout.read(At.doseAmount));
  const alone = routes.every((other) => other === route || other.adm !== route.adm);
  const immediate = alone && route.lag === g.zero && route.duration === undefined && !route.transit;
  return {
    ...route,
    readArrival: lazily(() => compileArrival(layout, route, amount)),
    bolus: immediate ? compileQuery(g.graph, amount, layout.assign(slot, g.add(slot.node, amount))) : undefined,
  };
}

function compileArrival(layout: FrameLayout, route: DoseRoute, amount: NodeId): Reader<Arrival | TransitArrival> {
  const { g } = layout;
  const start = g.add(layout.read(At.doseTime), route.lag);
  const duration = route.duration ?? layout.read(At.doseDuration);
  const common = { lag: route.lag, duration, amount: layout.lift(amount), start: layout.lift(start) };
  if (!route.transit) {
    const [rate, end] = [layout.lift(g.divide(amount, duration)), layout.lift(g.add(start, duration))];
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
