import type { GraphBuilder } from './builder.ts';
import type { NodeId } from './graph.ts';

/**
 * What a state remembers of the doses that have reached it, each as its lag ended. The amount is before the fraction.
 * All are 0 until the first dose, and again after a washout.
 */
export const ARRIVAL_FIELDS = ['count', 'firstTime', 'lastTime', 'lastAmount'] as const;

export type ArrivalField = (typeof ARRIVAL_FIELDS)[number];

export function arrivalLeaf(g: GraphBuilder, state: number, field: ArrivalField): NodeId {
  return g.leaf('doseArrival', state * ARRIVAL_FIELDS.length + ARRIVAL_FIELDS.indexOf(field));
}

/** What the `doseArrival` leaf with this index reads. */
export function arrivalAt(index: number): { state: number; field: ArrivalField } {
  return { state: Math.floor(index / ARRIVAL_FIELDS.length), field: ARRIVAL_FIELDS[index % ARRIVAL_FIELDS.length] };
}
