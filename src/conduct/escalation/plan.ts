import type { Place } from '../../errors/input-error.ts';
import type { Step } from '../../outcomes/plan.ts';
import type { CohortSizes } from './design.ts';
import type { EscalationDesignName } from './table.ts';

/** A dose escalation, checked and as plain data. The doses are the trial's groups. */
export interface EscalationPlan extends CohortSizes {
  readonly design: EscalationDesignName;
  /** What the design's `plan` returned. */
  readonly options: unknown;
  /** The first cohort's dose. */
  readonly start: number;
  readonly outcome: string;
  /** Those of the evaluation's steps that the outcome needs. */
  readonly steps: readonly Step[];
  /** Where the outcome is named, for what only simulating shows to be wrong with it. */
  readonly place: Place;
}
