import { addMultiple, dot } from '../../../numerics/dense.ts';

/** Directions in the search's coordinates, each one standard error long, along which the errors are independent. */
export type Basis = readonly Float64Array[];

/** origin + Σ weight · direction. */
export function combine(directions: Basis, weights: ArrayLike<number>, origin?: Float64Array): Float64Array {
  const sum = new Float64Array(origin?.length ?? directions[0].length);
  for (const [at, direction] of directions.entries()) {
    if (weights[at] !== 0) {
      addMultiple(direction, weights[at], sum);
    }
  }
  if (origin) {
    addMultiple(origin, 1, sum);
  }
  return sum;
}

/** The most that a move takes any coordinate, in its spans. */
export function inSpans(move: Float64Array, spans: Float64Array): number {
  return move.reduce((most, entry, k) => Math.max(most, Math.abs(entry) / spans[k]), 0);
}

/** Each coordinate's standard error. */
export function standardErrors(directions: Basis, n: number): Float64Array {
  return Float64Array.from({ length: n }, (_, k) => Math.hypot(...directions.map((direction) => direction[k])));
}

/** The length of Newton's step, in standard errors. */
export function distanceToGo(directions: Basis, gradient: Float64Array): number {
  return Math.hypot(...directions.map((direction) => dot(direction, gradient)));
}

/** The move of one standard error in a coordinate, with the others following as their covariances say. */
export function profileOf(directions: Basis, k: number): Float64Array {
  const parts = directions.map((direction) => direction[k]);
  const error = Math.hypot(...parts);
  return combine(
    directions,
    parts.map((part) => part / error),
  );
}
