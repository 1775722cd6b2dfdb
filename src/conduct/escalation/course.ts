import { type Cohort, type CohortSizes, type DoseCounts, type DoseRules, NO_DOSE } from './design.ts';

/** How one escalation went. */
export interface EscalationCourse extends DoseCounts {
  /** At each dose, those without the outcome too. */
  readonly enrolled: readonly number[];
  readonly selected: number;
}

/** Treats a dose's subjects from the `first`th on, until `evaluable` have the outcome. It tells how many that took. */
export type TreatCohort = (dose: number, first: number, evaluable: number) => Cohort & { readonly enrolled: number };

/** Goes from cohort to cohort, until the rules stop or the subjects are used up. The last cohort may be short. */
export function escalate(
  { cohort, subjects, start }: CohortSizes & { readonly start: number },
  doses: number,
  rules: DoseRules,
  treat: TreatCohort,
): EscalationCourse {
  const [enrolled, evaluable, toxicities] = [0, 0, 0].map(() => new Array<number>(doses).fill(0));
  const counts = { evaluable, toxicities };
  for (let dose = start, left = subjects; dose !== NO_DOSE; ) {
    const last = treat(dose, enrolled[dose], Math.min(cohort, left));
    enrolled[dose] += last.enrolled;
    evaluable[dose] += last.evaluable;
    toxicities[dose] += last.toxicities;
    left -= last.evaluable;
    dose = left > 0 ? rules.next(counts, last) : NO_DOSE;
  }
  return { enrolled, evaluable, toxicities, selected: rules.select(counts) };
}
