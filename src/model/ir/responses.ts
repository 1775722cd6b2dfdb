import type { Place } from '../../errors/input-error.ts';
import type { Expression } from '../expression/expression.ts';

/** A trial described by the distributions of its responses, which are drawn in closed form from latent normal values. */
export interface Responses {
  /** The names of the groups, in the order of each response's `byGroup`. */
  readonly groups: readonly string[];
  /** Response i is the model's observation i. */
  readonly list: readonly Response[];
  /** The responses whose last latent values are correlated, and the Cholesky factor of their correlations. */
  readonly joined: { readonly responses: readonly number[]; readonly factor: readonly number[] };
}

export interface Response {
  readonly name: string;
  readonly place: Place;
  readonly type: 'continuous' | 'binary' | 'ordinal' | 'event' | 'recurrent';
  readonly byGroup: readonly GroupResponse[];
}

export interface GroupResponse {
  /**
   * A row for each time, or one for an event. A continuous row is `mean, sd`; a binary one `probability`; an ordinal one
   * `oddsRatio` and the `probabilities`; a recurrent one `rate, dispersion`. An event's is the unit of its time, `shape`,
   * `cured`, and then `hazard, hazardRatio` for each piece.
   */
  readonly rows: readonly (readonly ResponseNumber[])[];
  readonly times?: readonly number[];
  /** The only times at which an interval-censored event can be found. */
  readonly assessments?: readonly number[];
  readonly correlation?: TimeCorrelation;
  /** Whether the rows describe the logarithm. */
  readonly log?: boolean;
  readonly breaks?: readonly number[];
  readonly until?: number;
  readonly terminal?: boolean;
}

/** That of all pairs of times, that of neighbours in an autoregression, or every pair's, by rows. */
export type TimeCorrelation =
  | { readonly kind: 'all' | 'ar1'; readonly value: number }
  | { readonly kind: 'matrix'; readonly values: readonly number[] };

/** An expression reads covariates, the model's parameters and `time`. */
export interface ResponseNumber {
  readonly key: NumberKey;
  readonly value: number | Expression;
  readonly place: Place;
}

interface Range {
  readonly words: string;
  holds(value: number): boolean;
}

const FINITE: Range = { words: 'a finite number', holds: Number.isFinite };
const NOT_NEGATIVE: Range = { words: 'a finite number, 0 or more', holds: (value) => value >= 0 && value < Infinity };
const POSITIVE: Range = { words: 'a finite number above 0', holds: (value) => value > 0 && value < Infinity };
const SHARE: Range = { words: 'from 0 to 1', holds: (value) => value >= 0 && value <= 1 };

/** The values that each of a response's numbers may take. */
export const RANGES = {
  mean: FINITE,
  sd: NOT_NEGATIVE,
  probability: SHARE,
  probabilities: SHARE,
  oddsRatio: POSITIVE,
  median: POSITIVE,
  shape: POSITIVE,
  cured: SHARE,
  hazard: NOT_NEGATIVE,
  hazardRatio: NOT_NEGATIVE,
  rate: NOT_NEGATIVE,
  dispersion: NOT_NEGATIVE,
} as const satisfies Record<string, Range>;

export type NumberKey = keyof typeof RANGES;

export function rangeFault(name: string, key: NumberKey, value: number): string {
  return `the '${key}' of '${name}' is ${Number(value.toPrecision(6))}, but must be ${RANGES[key].words}`;
}

/** Why an ordinal response's probabilities cannot have this sum, if they cannot. Only rounding is forgiven. */
export function sumFault(name: string, sum: number): string | undefined {
  return Math.abs(sum - 1) > 1e-9
    ? `the 'probabilities' of '${name}' add up to ${Number(sum.toPrecision(10))}, not to 1`
    : undefined;
}

/** The distinct expressions among a response's numbers. */
export function expressionsOf({ byGroup }: Response): Expression[] {
  const values = byGroup.flatMap(({ rows }) => rows.flat().map(({ value }) => value));
  return [...new Set(values.filter((value) => typeof value !== 'number'))];
}
