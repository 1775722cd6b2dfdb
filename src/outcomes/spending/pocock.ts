import type { SpendingFunction } from './spending-function.ts';

/** Lan and DeMets's approximation to Pocock's bounds, which are nearly the same at every look. */
export const pocock: SpendingFunction = {
  label: "Pocock's function",
  spent: (level, fraction) => level * Math.log1p((Math.E - 1) * fraction),
};
