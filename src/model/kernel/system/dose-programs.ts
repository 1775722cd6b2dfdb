import type { NodeId } from '../../ir/graph.ts';
import { times } from '../code/formulas.ts';
import { compileProgram, lazily, type Program } from '../code/javascript.ts';
import { type Assignment, At, type Layout, type Slot } from '../code/layout.ts';
import type { DoseRoute, Equations } from './equations.ts';
import { placeTransit, type TransitSlots } from './transit.ts';

/**
 * Transit input may start with an infinite rate, or an infinite slope. So this much of its course, in units of 1/Ktr,
 * arrives as one exact lump, and the solver meets only the smooth rest.
 */
const TRANSIT_HEAD = 1e-6;

/** What a route makes of the last dose. Without transit, `rate` is that of an infusion. */
export interface DoseSlots extends TransitSlots {
  readonly lag: Slot;
  readonly duration: Slot;
  /** When the infusion ends, or the head of the transit input does. */
  readonly end: Slot;
  readonly head: Slot;
}

export interface RoutePrograms extends DoseRoute {
  /** Fills the dose's slots. */
  readonly describe: Program;
  /** Adds the dose to its state, for a route that can do so at once. */
  readonly bolus: Program | undefined;
}

export function placeDose({ layout, states }: Equations): DoseSlots {
  const support = layout.supportOf([...states.values()].map(({ slot }) => slot.node));
  const [lag, duration, end, head] = [layout.plain(), layout.plain(), layout.jet(support), layout.jet(support)];
  return { ...placeTransit(layout, support), lag, duration, end, head };
}

export function compileRoute({ layout, routes }: Equations, dose: DoseSlots, route: DoseRoute): RoutePrograms {
  const { g } = layout;
  const { slot } = route.state;
  const amount = g.multiply(route.fraction, layout.read(At.doseAmount));
  const alone = routes.every((other) => other === route || other.adm !== route.adm);
  const immediate = alone && route.lag === g.zero && route.duration === undefined && !route.transit;
  const add = (): Assignment[] => [
    ...layout.assign(slot, g.add(slot.node, amount)),
    { at: dose.amount.at, node: amount },
  ];
  return {
    ...route,
    describe: lazily(() => compileProgram(g.graph, describe(layout, dose, route, amount))),
    bolus: immediate ? compileProgram(g.graph, add()) : undefined,
  };
}

function describe(layout: Layout, dose: DoseSlots, route: DoseRoute, amount: NodeId): Assignment[] {
  const { g } = layout;
  const start = g.add(layout.read(At.doseTime), route.lag);
  const duration = route.duration ?? layout.read(At.doseDuration);
  const values: [Slot, NodeId][] = [
    [dose.lag, route.lag],
    [dose.duration, duration],
    [dose.amount, amount],
    [dose.start, start],
  ];
  if (route.transit) {
    const { rate, meanTime } = route.transit;
    const shape = g.multiply(rate, meanTime);
    const logGammaShape = g.apply('logGamma', shape);
    // The first two terms of the incomplete gamma function's series (Abramowitz and Stegun 6.5.29).
    const first = g.divide(g.apply('exp', g.subtract(times(g, Math.log(TRANSIT_HEAD), shape), logGammaShape)), shape);
    const share = g.multiply(first, g.subtract(g.one, times(g, TRANSIT_HEAD, g.divide(shape, g.add(shape, g.one)))));
    values.push([dose.rate, rate], [dose.shape, shape], [dose.logGammaShape, logGammaShape]);
    values.push(
      [dose.end, g.add(start, g.divide(g.constant(TRANSIT_HEAD), rate))],
      [dose.head, g.multiply(amount, share)],
    );
  } else {
    values.push([dose.rate, g.divide(amount, duration)], [dose.end, g.add(start, duration)]);
  }
  return values.flatMap(([slot, node]) => layout.assign(slot, node));
}
