/** PREDPP's library: the compartments of each ADVAN, and the parameters of each TRANS. */
import type { GraphBuilder } from '../../model/ir/builder.ts';
import type { NodeId } from '../../model/ir/graph.ts';

export type Advan =
  /** A central compartment, with this many peripheral ones. The central one is first, or follows the depot. */
  | {
      readonly kind: 'mammillary';
      readonly depot: boolean;
      readonly peripherals: number;
      readonly trans: readonly number[];
    }
  | { readonly kind: 'saturable' | 'linear' }
  | { readonly kind: 'equations'; readonly stiff: boolean };

export const ADVANS: Readonly<Record<number, Advan>> = {
  1: { kind: 'mammillary', depot: false, peripherals: 0, trans: [1, 2] },
  2: { kind: 'mammillary', depot: true, peripherals: 0, trans: [1, 2] },
  3: { kind: 'mammillary', depot: false, peripherals: 1, trans: [1, 3, 4, 5, 6] },
  4: { kind: 'mammillary', depot: true, peripherals: 1, trans: [1, 3, 4, 5, 6] },
  5: { kind: 'linear' },
  6: { kind: 'equations', stiff: false },
  7: { kind: 'linear' },
  8: { kind: 'equations', stiff: true },
  9: { kind: 'equations', stiff: true },
  10: { kind: 'saturable' },
  11: { kind: 'mammillary', depot: false, peripherals: 2, trans: [1, 4, 6] },
  12: { kind: 'mammillary', depot: true, peripherals: 2, trans: [1, 4, 6] },
  13: { kind: 'equations', stiff: false },
  14: { kind: 'equations', stiff: false },
  15: { kind: 'equations', stiff: true },
};

/** The rate constants of a mammillary model: of elimination, and to and from each peripheral compartment. */
interface RateConstants {
  readonly elimination: NodeId;
  readonly exchanges: readonly (readonly [to: NodeId, from: NodeId])[];
}

/** `p` gives a parameter of $PK by its name. `central` and `peripherals` are the compartments' numbers. */
type Trans = (
  g: GraphBuilder,
  p: (name: string) => NodeId,
  central: number,
  peripherals: readonly number[],
) => RateConstants;

/** Two compartments from their two exponents, and the rate constant from the peripheral one. */
function fromExponents(g: GraphBuilder, alpha: NodeId, beta: NodeId, back: NodeId): RateConstants {
  const elimination = g.divide(g.multiply(alpha, beta), back);
  return { elimination, exchanges: [[g.subtract(g.add(alpha, beta), g.add(back, elimination)), back]] };
}

function fromThreeExponents(g: GraphBuilder, [a, b, c]: NodeId[], [back1, back2]: NodeId[]): RateConstants {
  const sum = g.sum([a, b, c]);
  const pairs = g.sum([g.multiply(a, b), g.multiply(a, c), g.multiply(b, c)]);
  const elimination = g.divide(g.multiply(g.multiply(a, b), c), g.multiply(back1, back2));
  const rest = g.subtract(g.multiply(back2, g.subtract(back2, sum)), g.multiply(elimination, back1));
  const to2 = g.divide(g.add(pairs, rest), g.subtract(back1, back2));
  const to1 = g.subtract(sum, g.sum([elimination, to2, back1, back2]));
  return {
    elimination,
    exchanges: [
      [to1, back1],
      [to2, back2],
    ],
  };
}

export const TRANS: Readonly<Record<number, Trans>> = {
  1: (_, p, central, peripherals) => ({
    elimination: p('K'),
    exchanges: peripherals.map((n) => [p(`K${central}${n}`), p(`K${n}${central}`)]),
  }),
  2: (g, p) => ({ elimination: g.divide(p('CL'), p('V')), exchanges: [] }),
  3: (g, p) => ({
    elimination: g.divide(p('CL'), p('V')),
    exchanges: [[g.divide(p('Q'), p('V')), g.divide(p('Q'), g.subtract(p('VSS'), p('V')))]],
  }),
  4: (g, p, central, peripherals) => ({
    elimination: g.divide(p('CL'), p(`V${central}`)),
    exchanges: peripherals.map((n) => {
      const clearance = p(peripherals.length === 1 ? 'Q' : `Q${n}`);
      return [g.divide(clearance, p(`V${central}`)), g.divide(clearance, p(`V${n}`))];
    }),
  }),
  5: (g, p) => {
    const back = g.divide(g.add(g.multiply(p('AOB'), p('BETA')), p('ALPHA')), g.add(p('AOB'), g.one));
    return fromExponents(g, p('ALPHA'), p('BETA'), back);
  },
  6: (g, p, central, peripherals) => {
    const backs = peripherals.map((n) => p(`K${n}${central}`));
    return peripherals.length === 1
      ? fromExponents(g, p('ALPHA'), p('BETA'), backs[0])
      : fromThreeExponents(g, ['ALPHA', 'BETA', 'GAMMA'].map(p), backs);
  },
};
