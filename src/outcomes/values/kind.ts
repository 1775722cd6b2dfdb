import type { Site } from '../../errors/site.ts';
import type { Fit } from '../../estimate/fit.ts';
import type { Variant } from '../../keys/variants.ts';
import type { Wording } from '../../keys/wording.ts';
import type { IgnoredRecords } from '../../trial/ignore-after.ts';
import type { ColumnShape, TrialShape } from '../../trial/shape.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import type { EvaluationContext } from '../context.ts';
import type { SharedKeys } from './keys.ts';
import type { Cutoff } from './times.ts';

/**
 * A kind of outcome, to be entered in `table.ts`. `Plan` is the plain data that `plan` makes of what was written. A new
 * `take` of an output's records needs no kind of its own: see `../summaries/`.
 */
export interface OutcomeKind<Plan extends object = object, Keys extends object = object> extends Variant {
  readonly keys?: Keys;
  /** What makes an outcome one of this kind: that one of its own keys is written, or these values of `take`. */
  readonly chosenBy: { readonly key: string } | { readonly takes: readonly string[] };
  /** The shared keys that have an effect on it. Where that depends on what else is written, `plan` refuses the rest. */
  readonly allows: readonly (keyof SharedKeys)[] | 'checkedInPlan';
  /** Whether it applies `missing: last`. */
  readonly carriesForward?: boolean;
  /** Whether the outcome is a time to event, whose column must then have `seen`. */
  isTimeToEvent?(written: SharedKeys): boolean;
  /** Checks the outcome as it was written. */
  plan(written: SharedKeys, site: Site, context: OutcomeContext): Plan & Partial<Pick<Outcome, 'due' | 'reads'>>;
  /** What the outcome is, in the words of a report, as in "the maximum of Cc". */
  describe(written: SharedKeys, say: Wording): string;
  /** Completes the plan, once the outcomes that it `reads` have been planned. */
  withInputs?(inputs: readonly Outcome[], site: Site, shape: TrialShape): Partial<Plan>;
  /** A value for each subject, NaN where it is missing. `columnOf` works out another outcome on the same view. */
  values(outcome: Plan & Outcome, view: View, columnOf: (other: Outcome) => Column): Column;
}

export interface OutcomeContext extends EvaluationContext {
  /** The name of the outcome that is being planned. */
  readonly name: string;
  /** The columns of all the outcomes. */
  readonly outcomes: readonly ColumnShape[];
}

/** What the plan of every outcome has. */
export interface Outcome {
  readonly kind: string;
  readonly name: string;
  readonly isTimeToEvent: boolean;
  /** The value of a subject who lacks the outcome: NaN to leave them out. */
  readonly fallback: number;
  /** In each group, how long after entry a look may use it: by default 0, and Infinity where it is not recorded. */
  readonly due: readonly number[];
  /** The outcomes that must be worked out before it. */
  readonly reads: readonly string[];
  readonly ignoring?: Ignoring;
}

/** The `ignoreAfter` of an outcome or an analysis. */
export interface Ignoring extends IgnoredRecords {
  /** The outcomes behind it, each after those that it reads. They are worked out again from the records that are left. */
  readonly inputs: readonly Outcome[];
}

/** A trial as it is known at some moment. */
export interface View {
  /** The trial, with the outcomes so far among its subjects' columns. Its rows and doses go on beyond a look. */
  readonly whole: Trial;
  /** The subjects' columns before any outcome took one's name, where they differ from those of `whole`. */
  readonly given?: Trial['subjects'];
  readonly cutoff?: Cutoff;
  readonly fits: readonly Fit[];
  /** The trial without anything after the look. It is cut only if asked for. */
  seen(): Trial;
}
