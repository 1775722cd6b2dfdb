import { number } from '../../keys/schema.ts';
import type { SpendingFunction } from './spending-function.ts';

/** A family that spends the later the lower its gamma is, and evenly at 0. */
export const hwangShihDeCani = {
  label: "Hwang, Shih and DeCani's function",
  keys: {
    hsd: number("Hwang, Shih and DeCani's gamma: -4 is near O'Brien and Fleming's bounds, and 1 near Pocock's.", {
      minimum: -40,
      maximum: 40,
    }),
  },
  spent: (level, fraction, gamma) =>
    level * (gamma === 0 ? fraction : Math.expm1(-gamma * fraction) / Math.expm1(-gamma)),
} as const satisfies SpendingFunction;
