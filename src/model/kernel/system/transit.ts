import type { NodeId } from '../../ir/graph.ts';
import type { FrameLayout, Jet, Slot, Support } from '../code/layout.ts';

export const TRANSIT_PARTS = ['amount', 'start', 'rate', 'shape', 'logGammaShape'] as const;

/** What sets the course of a dose in transit, as slots of the frame or as the jets that fill them. */
export type Transit<Part> = Readonly<Record<(typeof TRANSIT_PARTS)[number], Part>>;

export type TransitSlots = Transit<Slot> & { readonly whole: Slot };

/** Stands for no dose: an amount of 0, given so long ago that every term is finite. */
export const NO_TRANSIT: Transit<Jet> = { amount: [0], start: [-1e100], rate: [1], shape: [1], logGammaShape: [0] };

export function placeTransit(layout: FrameLayout, support: Support): TransitSlots {
  const jet = (): Slot => layout.jet(support);
  return layout.group(() => ({ amount: jet(), start: jet(), rate: jet(), shape: jet(), logGammaShape: jet() }));
}

/** The amount times a gamma density with the transit rate, and the mean transit time as its mean (Savic et al. 2007). */
export function transitInput({ g }: FrameLayout, dose: Transit<Slot>, time: NodeId): NodeId {
  const x = g.multiply(dose.rate.node, g.subtract(time, dose.start.node));
  const power = g.multiply(g.subtract(dose.shape.node, g.one), g.apply('log', x));
  const density = g.apply('exp', g.subtract(g.subtract(power, x), dose.logGammaShape.node));
  return g.multiply(g.multiply(dose.amount.node, dose.rate.node), density);
}
