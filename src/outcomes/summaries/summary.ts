import type { Site } from '../../errors/site.ts';
import type { Variant } from '../../keys/variants.ts';
import type { Wording } from '../../keys/wording.ts';
import type { Curve } from './curve.ts';

/**
 * A `take` of an output's records, to be entered in `table.ts`: one number from a subject's values in a window.
 * `Options` is the plain data that `plan` makes of its own `keys`.
 */
export interface Summary<Options = unknown, Keys extends object = object> extends Variant {
  readonly keys?: Keys;
  /**
   * What a subject must have of the window for the outcome to exist.
   *
   * - `firstRecord`, `lastRecord`: any record, of which it picks that one. It suits categories too.
   * - `recordsSoFar`: any record. It is a time to event, censored at the last record if `value` is NaN.
   * - `stay`: to have stayed until the window's end.
   * - `bothEnds`: also to have missed neither its first visit nor its last, since it adds up what lies between records.
   * - `everyVisit`: also to have missed no visit in it.
   */
  readonly needs: 'firstRecord' | 'lastRecord' | 'recordsSoFar' | 'stay' | 'bothEnds' | 'everyVisit';
  /** Whether it is a time or a duration, and so has the rounding error of the times rather than of the values. */
  readonly isTime?: boolean;
  /** Whether it reads the values alone, so that it means the same where time restarts. */
  readonly ignoresTimes?: boolean;
  /** Whether it reads one value at the time of a dose, as recorded, and not those just before and just after it. */
  readonly asRecorded?: boolean;
  /** Whether it depends on the record at the window's end, where a trough is. */
  readonly readsEnd?: boolean;
  /** Whether it goes on past the last record, which therefore need not be at the end of a dosing interval. */
  readonly extrapolates?: boolean;
  /** Whether with `change` it leaves out the baseline, whose own change is fixed and would only distort it. */
  readonly dropsBaseline?: boolean;
  /** Its own checks of the outcome as it was written. Give `written` the type `Written<typeof KEYS>`. */
  plan?(written: object, site: Site): Options;
  /** What a report calls it, where that is not "the `label` of `output`". */
  describe?(output: string, written: object, say: Wording): string;
  /** Its value for a curve of at least one point, or NaN if the subject lacks it. */
  value(curve: Curve, options: Options): number;
  /** The level with which it compares the output, for the report to draw. */
  threshold?(options: Options): number;
  /** The factor by which it magnifies the rounding error of the values, if not 1. */
  magnification?(curve: Curve): number;
}

/** Whether it picks one of the records, and so does no arithmetic on them. */
export function picksRecord({ needs }: Summary): boolean {
  return needs === 'firstRecord' || needs === 'lastRecord';
}

export function isCrossing({ needs }: Summary): boolean {
  return needs === 'recordsSoFar';
}
