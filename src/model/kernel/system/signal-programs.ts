import { differentiate } from '../../ir/differentiate.ts';
import type { NodeId } from '../../ir/graph.ts';
import { times } from '../code/formulas.ts';
import { compileProgram, type Program } from '../code/javascript.ts';
import type { Slot } from '../code/layout.ts';
import type { DoseSlots } from './dose-programs.ts';
import type { Delay, Equations } from './equations.ts';
import { type TransitSlots, transitInput } from './transit.ts';

/** Works out the signals at the time in `query`. Each program writes a signal's value and its slope in time. */
export interface SignalPrograms {
  readonly query: Slot;
  /** One step of a state's history: its start and length, then the jets of the value and slope at each end. */
  readonly pieceAt: number;
  readonly delays: readonly (Delay & { readonly recall: Program; readonly findLag: Program })[];
  /** Where `findLag` writes. */
  readonly lag: Slot;
  /** `add` adds the input of the one dose in transit that is in the dose's slots. */
  readonly transits: readonly {
    readonly signal: Slot;
    readonly newest: TransitSlots;
    readonly slope: Slot;
    readonly add: Program;
  }[];
}

export function compileSignals(equations: Equations, dose: DoseSlots): SignalPrograms {
  const { layout, signals } = equations;
  const { g } = layout;
  const support = layout.supportOf(signals.map(({ value }) => value.node));
  const query = layout.plain();
  const piece = [layout.plain(), layout.plain(), ...[0, 1, 2, 3].map(() => layout.jet(support))];
  const lag = layout.jet(equations.timing);
  const slopeOf = (signal: Slot): Slot => (signals.find(({ value }) => value === signal) as { slope: Slot }).slope;
  const write = (signal: Slot, value: NodeId, earlierSlope: NodeId): Program =>
    compileProgram(g.graph, [
      ...layout.assign(signal, value),
      ...layout.assign(slopeOf(signal), g.add(earlierSlope, differentiate(g, [value], query.node)[0])),
    ]);

  const delays = equations.delays.map((delay) => {
    const past = hermite(equations, piece, g.subtract(query.node, delay.lag));
    const findLag = compileProgram(g.graph, layout.assign(lag, delay.lag));
    return { ...delay, recall: write(delay.signal, past, g.zero), findLag };
  });
  const transits = equations.routes.flatMap(({ transit }) => {
    if (!transit) {
      return [];
    }
    const input = transitInput(layout, dose, query.node);
    const { signal, newest } = transit;
    return {
      signal,
      newest,
      slope: slopeOf(signal),
      add: write(signal, g.add(signal.node, input), slopeOf(signal).node),
    };
  });
  return { query, pieceAt: piece[0].at, delays, lag, transits };
}

/** The cubic through both ends of a piece, with the slopes there. */
function hermite({ layout: { g } }: Equations, piece: readonly Slot[], time: NodeId): NodeId {
  const [start, length, x0, f0, x1, f1] = piece.map(({ node }) => node);
  const u = g.divide(g.subtract(time, start), length);
  const [rise, d0, d1] = [g.subtract(x1, x0), g.multiply(length, f0), g.multiply(length, f1)];
  const cubic = g.subtract(g.add(d0, d1), times(g, 2, rise));
  const quadratic = g.subtract(g.subtract(rise, d0), cubic);
  return [quadratic, d0, x0].reduce((higher, coefficient) => g.add(coefficient, g.multiply(u, higher)), cubic);
}
