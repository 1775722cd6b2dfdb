import { labelValue } from '../model/expression/lower.ts';
import { shown } from './batch.ts';

/** How far from 0, 1 or a sum of 1 rounding may take probabilities. */
const PROBABILITY_ROUNDING = 1e-9;

/** Why `count` numbers from `at` are not the probabilities of a set of categories, if they are not. */
export function probabilityFault(probabilities: ArrayLike<number>, at: number, count: number): string | undefined {
  let total = 0;
  let least = 0;
  for (let category = 0; category < count; category++) {
    total += probabilities[at + category];
    least = Math.min(least, probabilities[at + category]);
  }
  if (least >= -PROBABILITY_ROUNDING && Math.abs(total - 1) <= PROBABILITY_ROUNDING) {
    return undefined;
  }
  const listed = Array.from({ length: count }, (_, category) => shown(probabilities[at + category])).join(', ');
  return `has the probabilities ${listed}, which ${least >= 0 ? 'do not add up to 1' : 'are not all from 0 to 1'}`;
}

/** The category into whose share a uniform draw falls. */
export function pickCategory(probabilities: ArrayLike<number>, at: number, count: number, uniform: number): number {
  let rest = uniform;
  for (let category = 0; category < count - 1; category++) {
    rest -= probabilities[at + category];
    if (rest < 0) {
      return category;
    }
  }
  return count - 1;
}

/**
 * How a column holds a set of categories, which is as a data file would: as the numbers that they spell, if they all
 * spell different ones, and otherwise as indices into `levels`.
 */
export function codeCategories(categories: readonly string[]): { codes: number[]; levels?: readonly string[] } {
  const numbers = categories.map(labelValue);
  if (!numbers.some(Number.isNaN) && new Set(numbers).size === numbers.length) {
    return { codes: numbers };
  }
  return { codes: categories.map((_, index) => index), levels: categories };
}
