import { Z_95 } from './monte-carlo.ts';

/** The false-positive rates whose 95% Wilson interval holds `alpha`: 3.65% to 6.35% for 0.05 of 1,000 replicates. */
export function binomialBand(alpha: number, replicates: number): [number, number] {
  const reach = Z_95 * Math.sqrt((alpha * (1 - alpha)) / replicates);
  return [Math.max(0, alpha - reach), Math.min(1, alpha + reach)];
}
