import type { EscalationCourse } from '../../conduct/escalation/course.ts';
import type { ReplicateResult } from '../../outcomes/replicate-result.ts';

export interface Replicate {
  /** From 0. */
  readonly index: number;
  readonly replicateResult: ReplicateResult;
  /** For each analysis, the true values of those of its terms that have one. */
  readonly truth: readonly Readonly<Record<string, number>>[];
  readonly redraws: number;
  readonly escalation?: EscalationCourse;
}

export function trueValue({ truth }: Replicate, analysis: number, term: string): number {
  const values = truth[analysis];
  return values && Object.hasOwn(values, term) ? values[term] : Number.NaN;
}
