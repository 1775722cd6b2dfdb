import type { GraphBuilder } from '../../ir/builder.ts';
import { differentiate } from '../../ir/differentiate.ts';
import type { NodeId } from '../../ir/graph.ts';
import { times } from '../code/formulas.ts';
import {
  compileProgram,
  compileQuery,
  compileReader,
  type Program,
  type Query,
  type Reader,
} from '../code/javascript.ts';
import type { Jet, Slot } from '../code/layout.ts';
import type { Equations, StateEquation } from './equations.ts';
import { placeTransit, type TransitSlots, transitInput } from './transit.ts';

/** One step in the history of a delayed state: the state's value and rate of change at both of its ends. */
type PastStep = Readonly<Record<'start' | 'length' | 'whole', Slot> & Record<'from' | 'to', PastPoint>>;

export type PastPoint = Readonly<Record<'value' | 'dxdt', Slot>>;

/** The programs that work out the forcing terms. Each writes a term's value and its rate of change in time. */
export interface ForcingPrograms {
  /** The programs' arguments: the time at which a term is wanted, and a dose in transit. */
  readonly time: Slot;
  readonly dose: TransitSlots;
  readonly delays: readonly {
    readonly state: StateEquation;
    /** The length of the delay, without and with its derivatives. */
    readonly lagValue: Query;
    readonly readLag: Reader<{ lag: Jet }>;
    /** `interpolate` reads the delayed state off the step of its history that is in `step`. */
    readonly step: PastStep;
    readonly interpolate: Program;
  }[];
  readonly transits: readonly {
    readonly forcing: Slot;
    readonly dxdt: Slot;
    /** Where the equations read the route's newest dose. */
    readonly newest: TransitSlots;
    /** Adds the input from `dose` to the term. */
    readonly add: Program;
  }[];
}

export function compileForcing(equations: Equations): ForcingPrograms {
  const { layout, forcings } = equations;
  const { g } = layout;
  const support = layout.supportOf(forcings.map(({ value }) => value.node));
  const point = (): PastPoint => ({ value: layout.jet(support), dxdt: layout.jet(support) });
  const time = layout.plain();
  const dose = placeTransit(layout, support);
  const dxdtOf = (forcing: Slot): Slot => (forcings.find(({ value }) => value === forcing) as { dxdt: Slot }).dxdt;
  const write = (forcing: Slot, value: NodeId, earlierDxdt: NodeId): Program =>
    compileProgram(g.graph, [
      ...layout.assign(forcing, value),
      ...layout.assign(dxdtOf(forcing), g.add(earlierDxdt, differentiate(g, [value], time.node)[0])),
    ]);

  const delays = equations.delays.map(({ state, lag, forcing }) => {
    const step = layout.group(() => ({ start: layout.plain(), length: layout.plain(), from: point(), to: point() }));
    const interpolate = write(forcing, hermite(g, step, g.subtract(time.node, lag)), g.zero);
    const readLag = compileReader(g.graph, { lag: layout.lift(lag) });
    return { state, step, interpolate, readLag, lagValue: compileQuery(g.graph, lag) };
  });
  const transits = equations.routes
    .flatMap(({ transit }) => transit ?? [])
    .map(({ forcing, newest }) => {
      const dxdt = dxdtOf(forcing);
      const sum = g.add(forcing.node, transitInput(layout, dose, time.node));
      return { forcing, dxdt, newest, add: write(forcing, sum, dxdt.node) };
    });
  return { time, dose, delays, transits };
}

/** The cubic that has the state's value and rate of change at both ends of a step. */
function hermite(g: GraphBuilder, { start, length, from, to }: PastStep, time: NodeId): NodeId {
  const u = g.divide(g.subtract(time, start.node), length.node);
  const rise = g.subtract(to.value.node, from.value.node);
  const [d0, d1] = [g.multiply(length.node, from.dxdt.node), g.multiply(length.node, to.dxdt.node)];
  const cubic = g.subtract(g.add(d0, d1), times(g, 2, rise));
  const quadratic = g.subtract(g.subtract(rise, d0), cubic);
  return [quadratic, d0, from.value.node].reduce((higher, term) => g.add(term, g.multiply(u, higher)), cubic);
}
