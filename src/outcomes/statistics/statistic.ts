import type { Place } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import type { Variant } from '../../keys/variants.ts';
import type { Wording } from '../../keys/wording.ts';
import { roundingOf } from '../../numerics/rounding.ts';
import { quantile } from '../../numerics/summaries.ts';
import type { Sample } from '../samples.ts';

/** What a statistic and a test know of an endpoint. */
export interface Endpoint {
  readonly name: string;
  readonly outcome: string;
  /** The value of the statistic's own key, such as the `p` of a quantile. NaN if it has none. */
  readonly argument: number;
  /** Where to report a fault that only the outcome's values can show. */
  readonly place: Place;
}

/**
 * A `statistic` of an endpoint, to be entered in `table.ts`. It has at most one key, a number that must be given, which
 * becomes the endpoint's `argument`. Tests choose the statistics that they suit by the traits below.
 */
export interface Statistic<Keys extends object = object> extends Variant {
  readonly keys?: Keys;
  /** The names of the default test between independent groups, and with `sameSubjects`. */
  readonly usualTests?: { readonly independent: string; readonly paired: string };
  /** The middle of the values that it is, if it is one. */
  readonly location?: 'mean' | 'median';
  /** Whether it is a mean of logarithms, so that groups are compared by their ratio. */
  readonly onLogs?: boolean;
  /** Whether it is a share of the subjects, between 0 and 1. */
  readonly isShare?: boolean;
  /** Whether its outcome is a time to event. Its argument is then a time, which the follow-up must reach. */
  readonly ofTimeToEvent?: boolean;
  /** What a report calls it, where that is not "the `label` of `outcome`". */
  describe?(outcome: string, written: { readonly at?: number; readonly p?: number }, say: Wording): string;
  /** Refuses an argument that its key allows, but that it has no meaning for. */
  checkArgument?(argument: number, site: Site): void;
  /** The statistic that it equals at this argument, and whose tests it then has. */
  sameAs?(argument: number): Statistic | undefined;
  /** Its value in a sample of at least one subject, or NaN if it does not exist. */
  value(sample: Sample, endpoint: Endpoint): number;
  /** Where the value lies beyond the follow-up, an extrapolation that serves only to rank groups. */
  extrapolated?(sample: Sample): number;
  /** The value together with its sampling variance, which gives the statistic a z test. */
  withVariance?(sample: Sample, endpoint: Endpoint): ValueWithVariance;
}

export interface ValueWithVariance {
  readonly value: number;
  readonly variance: number;
}

/** A statistic's value in any sample, or NaN if it does not exist or is infinite. */
export function valueIn(sample: Sample, statistic: Statistic, endpoint: Endpoint): number {
  const value = sample.values.length > 0 ? statistic.value(sample, endpoint) : Number.NaN;
  return Number.isFinite(value) ? value : Number.NaN;
}

/** A bound on the rounding error of a statistic's value in a sample. */
export function roundingIn({ rounding }: Sample, value: number): number {
  return roundingOf(value, rounding && quantile(rounding, 0.5));
}

export function isLocation({ location }: Statistic): boolean {
  return location !== undefined;
}

/** An arithmetic or a geometric mean of measurements. */
export function isMean({ location, isShare }: Statistic): boolean {
  return location === 'mean' && !isShare;
}

/** The mean of an outcome that is 0 or 1. */
export function isProportion({ location, isShare }: Statistic): boolean {
  return location === 'mean' && isShare === true;
}
