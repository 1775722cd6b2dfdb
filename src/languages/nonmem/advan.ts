/** PREDPP's library: the compartments of each ADVAN, and the parameters of each TRANS. */
import { fromExponents, type RateConstants, returnRate } from '../../model/build/exponents.ts';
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

/** `p` gives a parameter of $PK by its name. `central` and `peripherals` are the compartments' numbers. */
type Trans = (
  g: GraphBuilder,
  p: (name: string) => NodeId,
  central: number,
  peripherals: readonly number[],
) => RateConstants;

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
  5: (g, p) => fromExponents(g, [p('ALPHA'), p('BETA')], [returnRate(g, p('ALPHA'), p('BETA'), p('AOB'))]),
  6: (g, p, central, peripherals) => {
    const backs = peripherals.map((n) => p(`K${n}${central}`));
    return fromExponents(g, ['ALPHA', 'BETA', 'GAMMA'].slice(0, backs.length + 1).map(p), backs);
  },
};
