import type { AnalysisOutline } from '../estimate/fit.ts';
import type { ColumnShape, TrialShape } from '../trial/shape.ts';
import type { Trial } from '../trial/trial.ts';

export interface EvaluationContext {
  readonly shape: TrialShape;
  readonly analyses: readonly AnalysisOutline[];
  readonly accrual: boolean;
  readonly nullCheck: boolean;
  /** Whether one real trial is analysed as it is. */
  readonly isFit?: boolean;
  /** Takes a remark for the user on input that is valid but may not be what they meant. */
  readonly files: { remark(text: string): void };
  /** The file's trial, if the subjects are real. */
  readonly data?: Trial;
}

export function isOutcome({ role }: ColumnShape): boolean {
  return role === 'outcome' || role === 'timeToEvent';
}

export function isOutput({ role }: ColumnShape): boolean {
  return role === 'output' || role === 'event';
}

/** The last time in each group at which any of these outputs is recorded. */
export function lastTimes(
  shape: TrialShape,
  outputs: readonly ColumnShape[] = shape.columns.filter(isOutput),
): number[] {
  return shape.groups.map((_, group) => Math.max(0, ...outputs.map(({ times }) => times?.[group]?.at(-1) ?? 0)));
}
