import type { Site } from '../errors/site.ts';

export interface Range {
  readonly from: number;
  readonly to: number;
  readonly by: number;
}

/** Digits that survive the rounding of `from + k * by`, so that 0.1 + 2 * 0.1 is 0.3. */
const RELIABLE_DIGITS = 13;

/** How many steps fit, counting one that lands on `to` to within rounding. */
export function lastStepOf({ from, to, by }: Range): number {
  return Math.floor((to - from) / by + 1e-9);
}

export function valueAtStep({ from, by }: Pick<Range, 'from' | 'by'>, step: number): number {
  const value = from + step * by;
  return Math.abs(value) < 1e-9 * Math.abs(by) ? 0 : Number(value.toPrecision(RELIABLE_DIGITS));
}

/** The values of a number, a list or a range. More than `limit.most` of them are refused before they are made. */
export function expandNumbers(
  written: number | readonly number[] | Range,
  site: Site,
  limit: { readonly most: number; readonly of: string },
): number[] {
  if (typeof written === 'number') {
    return [written];
  }
  if (!('from' in written)) {
    site.expandsTo(written.length);
    return [...written];
  }
  const { from, to, by } = written;
  if (by === 0) {
    site.at('by').fail("'by' cannot be 0");
  }
  const steps = lastStepOf(written);
  if (steps < 0) {
    site.fail(`steps of ${by} from ${from} never reach ${to}`);
  }
  if (steps >= limit.most) {
    site.fail(`this range is past the limit of ${limit.most.toLocaleString('en')} ${limit.of}`);
  }
  site.expandsTo(steps + 1);
  return Array.from({ length: steps + 1 }, (_, step) => valueAtStep(written, step));
}
