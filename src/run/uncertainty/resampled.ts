import type { Fit } from '../../estimate/fit.ts';
import type { UncertaintyPlan } from '../../estimate/uncertainty/plan.ts';
import type { PointPlan } from '../../scenario/scenario.ts';
import type { Trial } from '../../trial/trial.ts';
import type { Drawer } from './drawer.ts';

/** One analysis of a real trial, whose fit did not fail and is to get draws. */
export interface Resampled {
  readonly plan: PointPlan;
  readonly trial: Trial;
  readonly seed: number;
  /** Of all the analyses. */
  readonly fits: readonly Fit[];
  readonly analysis: number;
  readonly uncertainty: UncertaintyPlan;
  readonly drawer: Drawer;
}
