import type { Scale } from '../../numerics/scale.ts';

/** Values of parameters, and what is known of their uncertainty, on their own scales. */
export interface Estimates {
  /** There may be more names than a model has, such as derived terms. */
  readonly values: ReadonlyMap<string, number>;
  /** The covariance of the estimates that have a standard error. It is absent if none has. */
  readonly covariance?: Covariance;
  /** Estimated, but with no standard error: it would mislead to draw the others and hold these still. */
  readonly withoutError: readonly string[];
  /** The scales on which a fit made its intervals. */
  readonly scales?: ReadonlyMap<string, StoredScale>;
  /** From a posterior. They are in a file of their own, which only an uncertain source needs. */
  readonly readDraws?: () => Draws;
}

export interface StoredScale {
  readonly kind: Scale['kind'];
  /** Whether the scale was the fitted model's default, which nobody was asked to confirm. */
  readonly isDefault: boolean;
}

/** `count` rows, each with one value per name. */
export interface Draws {
  readonly names: readonly string[];
  readonly count: number;
  readonly values: Float64Array;
}

export interface Covariance {
  readonly names: readonly string[];
  /** The matrix, row by row. An element is NaN if it rests on a correlation that the file lacks. */
  readonly matrix: Float64Array;
}
