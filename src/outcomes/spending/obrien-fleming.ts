import { normalCdf, normalQuantile } from '../../numerics/distributions.ts';
import type { SpendingFunction } from './spending-function.ts';

/** Lan and DeMets's approximation to O'Brien and Fleming's bounds, which spends very little early. */
export const obrienFleming: SpendingFunction = {
  label: "O'Brien and Fleming's function",
  spent: (level, fraction) => 2 * normalCdf(normalQuantile(level / 2) / Math.sqrt(fraction)),
};
