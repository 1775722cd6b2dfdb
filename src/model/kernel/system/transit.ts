import type { NodeId } from '../../ir/graph.ts';
import type { Layout, Slot, Support } from '../code/layout.ts';

/** A dose in transit. Its jets stand together in the frame, from `amount` on, so that they can be copied as one. */
export interface TransitSlots {
  readonly amount: Slot;
  readonly start: Slot;
  readonly rate: Slot;
  readonly shape: Slot;
  readonly logGammaShape: Slot;
}

/** The values of those slots for no dose: nothing, given so long ago that every term is finite. */
export const NO_TRANSIT: readonly number[] = [0, -1e100, 1, 1, 0];

export function placeTransit(layout: Layout, support: Support): TransitSlots {
  const [amount, start, rate, shape, logGammaShape] = NO_TRANSIT.map(() => layout.jet(support));
  return { amount, start, rate, shape, logGammaShape };
}

/** The amount times a gamma density of shape Mtt·Ktr and rate Ktr (Savic et al. 2007). */
export function transitInput({ g }: Layout, dose: TransitSlots, time: NodeId): NodeId {
  const x = g.multiply(dose.rate.node, g.subtract(time, dose.start.node));
  const power = g.multiply(g.subtract(dose.shape.node, g.one), g.apply('log', x));
  const density = g.apply('exp', g.subtract(g.subtract(power, x), dose.logGammaShape.node));
  return g.multiply(g.multiply(dose.amount.node, dose.rate.node), density);
}
