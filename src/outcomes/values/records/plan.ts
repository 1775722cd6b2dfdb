import type { BelowLimit } from '../../../trial/below-limit.ts';
import type { ColumnShape } from '../../../trial/shape.ts';
import type { Take } from '../../summaries/table.ts';
import type { Change } from '../change.ts';
import type { IntervalPlan } from '../intervals.ts';

/** What it takes to make a window of each dosing interval. */
export interface IntervalRecords
  extends IntervalPlan,
    Pick<ColumnShape, 'times' | 'follows' | 'afterBolus' | 'skippable'> {
  /** Whether a subject must stay to the window's end, and whether their last value is carried there. */
  readonly needs: { readonly stay: boolean; readonly carry: boolean };
  readonly occasionStarts?: readonly number[];
}

/** The plan of an outcome of an output's records. */
export interface RecordsOutcome {
  readonly output: string;
  readonly take: Take;
  /** What the summary's `plan` returned. */
  readonly options: unknown;
  /** The window, with both ends included. For `at`, both ends are that time. */
  readonly between: readonly [number, number];
  /** How far a file's times may be from those of the window and the baseline, and still be the same. */
  readonly timeRounding: number;
  readonly change?: Change;
  readonly belowLimit?: BelowLimit;
  /** Works within the occasion of this number, or within each; times then count from the occasion's start. */
  readonly occasion?: number | 'each';
  /** With it, the window and all that follows from the window are set for each interval in turn. */
  readonly interval?: IntervalRecords;
  /** Whether delays can move the output's records, so that staying until their planned times is not enough. */
  readonly recordsMove?: boolean;
  /** In each group, the time until which a subject must have stayed. */
  readonly stayUntil?: readonly number[];
  /** By group and then occasion, where visits can be missed: the planned times without which it is lacking. */
  readonly needed?: readonly (readonly (readonly number[])[])[];
  /** In each group, the times to which a subject who lacks the outcome has their last value carried. */
  readonly carryTo?: readonly (readonly number[])[];
  /** For a summary that sees both sides of the doses: each group's first and last planned time in the window. */
  readonly visitRange?: readonly (readonly [number, number])[];
}
