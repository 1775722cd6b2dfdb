import betainc from '@stdlib/math-base-special-betainc';
import type { Written } from '../../keys/variants.ts';
import { remembered } from '../../numerics/cache.ts';
import {
  COHORT_KEYS,
  type DoseCounts,
  describeCohorts,
  type EscalationDesign,
  NO_DOSE,
  nearestTo,
  planCohorts,
  planTarget,
  TARGET,
} from './design.ts';

const KEYS = { target: TARGET, ...COHORT_KEYS } as const;

/** As multiples of the target: the rates at which a dose should surely be raised, and lowered. */
const [TOO_LOW, TOO_HIGH] = [0.6, 1.4];
const ELIMINATION = { subjects: 3, probability: 0.95 };
/** Added to the counts with and without a toxicity, so that every estimate has a variance. */
const PSEUDO_COUNT = 0.05;

export const boin: EscalationDesign<{ readonly target: number }, typeof KEYS> = {
  label: 'BOIN',
  describe: (written: Written<typeof KEYS>, say) =>
    `The target rate is ${say.percent(written.target ?? 0)}. ${describeCohorts(written)}`,
  keys: KEYS,
  plan(written: Written<typeof KEYS>, site) {
    const target = planTarget(written, site);
    if (TOO_HIGH * target >= 1) {
      site.at('target').fail(`BOIN takes ${TOO_HIGH} times the target as too toxic, and that must be below 1`);
    }
    return { ...planCohorts(written, site), options: { target } };
  },
  aim: ({ target }) => [target, target],
  createRules({ target }) {
    const [escalate, deescalate] = [boundary(TOO_LOW * target, target), boundary(target, TOO_HIGH * target)];
    const fewestEliminating = new Map<number, number>();
    // An eliminated dose gets no more subjects, so its counts go on showing that it was eliminated.
    const dosesLeft = ({ evaluable, toxicities }: DoseCounts): number => {
      const eliminated = evaluable.findIndex(
        (n, dose) => toxicities[dose] >= remembered(fewestEliminating, n, () => eliminationCount(n, target)),
      );
      return eliminated < 0 ? evaluable.length : eliminated;
    };
    return {
      next(counts, { dose }) {
        const rate = counts.toxicities[dose] / counts.evaluable[dose];
        const step = Number(rate <= escalate) - Number(rate >= deescalate);
        return Math.min(Math.max(dose + step, 0), dosesLeft(counts) - 1);
      },
      select(counts) {
        const left = dosesLeft(counts);
        const tried = [...counts.evaluable.keys()].filter((dose) => dose < left && counts.evaluable[dose] > 0);
        return tried.length > 0 ? tried[nearestTo(target, isotonicRates(counts, tried))] : NO_DOSE;
      },
    };
  },
};

/** The observed rate at which two true rates are equally likely. */
function boundary(low: number, high: number): number {
  return Math.log((1 - low) / (1 - high)) / Math.log((high * (1 - low)) / (low * (1 - high)));
}

/** The fewest toxicities among n subjects that eliminate a dose, or more than n if none do. */
function eliminationCount(n: number, target: number): number {
  let count = n < ELIMINATION.subjects ? Infinity : Math.floor(n * target);
  while (count <= n && betainc(target, count + 1, n - count + 1, true, true) <= ELIMINATION.probability) {
    count++;
  }
  return count;
}

/** The doses' rates, made to rise by pooling adjacent violators with inverse-variance weights. */
function isotonicRates({ evaluable, toxicities }: DoseCounts, doses: readonly number[]): number[] {
  const pools: { rate: number; weight: number; doses: number }[] = [];
  for (const dose of doses) {
    const total = evaluable[dose] + 2 * PSEUDO_COUNT;
    const rate = (toxicities[dose] + PSEUDO_COUNT) / total;
    const pool = { rate, weight: (total + 1) / (rate * (1 - rate)), doses: 1 };
    for (let below = pools.at(-1); below && below.rate > pool.rate; below = pools.at(-1)) {
      pool.rate = (pool.rate * pool.weight + below.rate * below.weight) / (pool.weight + below.weight);
      pool.weight += below.weight;
      pool.doses += below.doses;
      pools.pop();
    }
    pools.push(pool);
  }
  return pools.flatMap((pool) => new Array<number>(pool.doses).fill(pool.rate));
}
