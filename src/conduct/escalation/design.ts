import type { Site } from '../../errors/site.ts';
import { integer, number } from '../../keys/schema.ts';
import type { Variant, Written } from '../../keys/variants.ts';
import type { Wording } from '../../keys/wording.ts';
import { BoundedCache } from '../../numerics/cache.ts';

/** Doses go by the index of their group. This one stands for stopping, or for selecting none. */
export const NO_DOSE = -1;

/** At each dose, the subjects so far who have the outcome, and those of them with a toxicity. */
export interface DoseCounts {
  readonly evaluable: readonly number[];
  readonly toxicities: readonly number[];
}

/** The cohort that has just been followed to its end. */
export interface Cohort {
  readonly dose: number;
  readonly evaluable: number;
  readonly toxicities: number;
}

/** A design's decisions. They depend on their arguments alone. */
export interface DoseRules {
  /** The next cohort's dose, at most one above the last one's. The counts include the last cohort. */
  next(counts: DoseCounts, last: Cohort): number;
  /** The dose that is selected once the trial has stopped or has had all its subjects. */
  select(counts: DoseCounts): number;
}

/** All of these count subjects who have the outcome. */
export interface CohortSizes {
  readonly cohort: number;
  readonly subjects: number;
  readonly mostAtDose: number;
}

/** A design for dose escalation, to be entered in `table.ts`. `Options` is the plain data that its rules need. */
export interface EscalationDesign<Options = unknown, Keys extends object = object> extends Variant {
  readonly keys?: Keys;
  plan(written: object, site: Site, groups: readonly string[]): CohortSizes & { readonly options: Options };
  /** Its settings, in whole sentences for a report. */
  describe(written: object, say: Wording): string;
  /** The rates of toxicity that it aims for, from the least to the greatest, if it states any. */
  aim?(options: Options): readonly [number, number];
  createRules(options: Options): DoseRules;
}

export const PROBABILITY = { exclusiveMinimum: 0, exclusiveMaximum: 1 } as const;

/** A prior's SD on the scale of logits or logs. One beyond this says no more, and only lengthens the quadrature. */
export const PRIOR_SD = { minimum: 1e-6, maximum: 100 } as const;

export const TARGET = number('For boin and crm: the rate of toxicity that is sought, such as 0.3.', PROBABILITY);

export const COHORT_KEYS = {
  cohort: integer('How many subjects are treated between two decisions. Default 3. Not for 3+3.', { minimum: 1 }),
  subjects: integer('How many subjects with the outcome the whole trial has, unless it stops. Not for 3+3.', {
    minimum: 1,
    maximum: 10_000,
  }),
} as const;

export function planCohorts(written: Written<typeof COHORT_KEYS>, site: Site): CohortSizes {
  const { cohort = 3 } = written;
  const subjects = written.subjects ?? site.fail("this design needs 'subjects', the size of the whole trial");
  if (subjects < cohort) {
    site.at('subjects').fail(`'subjects' is the size of the whole trial, so it cannot be below a cohort of ${cohort}`);
  }
  return { cohort, subjects, mostAtDose: subjects };
}

export function describeCohorts({ cohort = 3, subjects }: Written<typeof COHORT_KEYS>): string {
  return `Cohorts of ${cohort} are treated until ${subjects} subjects have the outcome, unless the trial stops.`;
}

export function planTarget({ target }: { readonly target?: number }, site: Site): number {
  return target ?? site.fail("this design needs 'target', the rate of toxicity that is sought, such as 0.3");
}

/** Estimates that differ by less than this are tied. */
export const TIE = 1e-10;

/** The index of the nearest of some rising estimates. Of ties, it is the highest below the target, or else the lowest. */
export function nearestTo(target: number, estimates: readonly number[]): number {
  let best = 0;
  for (let index = 1; index < estimates.length; index++) {
    const gain = Math.abs(estimates[best] - target) - Math.abs(estimates[index] - target);
    best = gain > TIE || estimates[index] < target - TIE ? index : best;
  }
  return best;
}

const KEPT_POSTERIORS = 50_000;

/** Trials reach the same counts again and again, so a posterior is worked out once for them all. */
export function cachedByCounts<Value>(compute: (counts: DoseCounts) => Value): (counts: DoseCounts) => Value {
  const cache = new BoundedCache<Value>(KEPT_POSTERIORS);
  return (counts) => cache.get(String.fromCharCode(...counts.evaluable, ...counts.toxicities), () => compute(counts));
}

/** The greatest log-likelihood that any model can give the counts. */
export function saturatedLogLikelihood({ evaluable, toxicities }: DoseCounts): number {
  const term = (count: number, total: number): number => (count > 0 ? count * Math.log(count / total) : 0);
  return evaluable.reduce((sum, n, dose) => sum + term(toxicities[dose], n) + term(n - toxicities[dose], n), 0);
}
