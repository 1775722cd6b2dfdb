import type { Site } from '../../errors/site.ts';
import { roundingOf } from '../../numerics/rounding.ts';
import type { SharedKeys } from './keys.ts';

/** How an outcome's values are related to the subject's value at the time `baseline`. */
export interface Change {
  readonly form: 'difference' | 'ratio' | 'percent';
  readonly baseline: number;
}

export function planChange({ change, baseline }: SharedKeys, site: Site): Change | undefined {
  if (!change && baseline !== undefined) {
    site.at('baseline').failAtKey("'baseline' has no effect without 'change'");
  }
  return change && { form: change, baseline: baseline ?? 0 };
}

export function relate(value: number, baseline: number, change: Change | undefined): number {
  if (!change) {
    return value;
  }
  if (change.form === 'difference') {
    return value - baseline;
  }
  return change.form === 'ratio' ? value / baseline : (100 * (value - baseline)) / baseline;
}

/** The rounding error that a value inherits from the baseline to which it is related. */
export function roundingOfChange(baseline: number, change: Change | undefined): number {
  return change ? roundingOf(relate(2 * baseline, baseline, change)) : 0;
}
