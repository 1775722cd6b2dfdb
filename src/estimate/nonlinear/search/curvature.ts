import { cholesky, choleskyInverse } from '../../../numerics/dense.ts';
import { differenceHessian } from '../../../numerics/difference-hessian.ts';
import { symmetricEigen } from '../../../numerics/eigen.ts';
import type { Surface } from './surface.ts';

/** While each parameter has this share of its information to itself, forward differences are accurate enough. */
const WELL_CONDITIONED = 0.03;

interface Differences {
  /** In standard errors. */
  readonly step: number;
  /** The factor by which a step may miss that. */
  readonly slack: number;
  /** The most that any coordinate moves, however flat the likelihood. */
  readonly longest: number;
}

/** A `sketch` only guides a search. `rough` differences are long enough to see past the kinks of a likelihood. */
type Manner = 'sketch' | 'fine' | 'rough';

function differencesFor(manner: Manner, integrated: boolean): Differences {
  if (manner === 'rough') return { step: 0.5, slack: 2, longest: 0.5 };
  return { step: integrated ? 4e-3 : 1e-3, slack: manner === 'fine' ? 10 : 300, longest: 0.02 };
}

/** A direction that is an eigenvector of the Hessian once that is scaled to a unit diagonal. */
export interface Eigendirection {
  readonly value: number;
  /** Of unit length, in the scaled coordinates. */
  readonly vector: Float64Array;
}

/** The observed information in the search's coordinates. */
export interface Curvature {
  readonly hessian: Float64Array;
  /** For each coordinate, its standard error were all the others known. */
  readonly scales: Float64Array;
  /** The inverse, with the flat directions left out and the downward ones turned up. */
  readonly inverse: Float64Array;
  /** The Hessian made definite in the same way, for a search to go on from. */
  readonly metric: Float64Array;
  readonly flat: readonly Eigendirection[];
  /** Steepest first. `reach` is the most that any coordinate moves along one before the cost has fallen by a half. */
  readonly downward: readonly (Eigendirection & { readonly reach: number })[];
  /** Whether an eigenvalue is small enough to be that of a ridge, seen from beside it. */
  readonly doubtful: boolean;
}

/** A vector with its zeros left out. */
type Sparse = readonly { readonly at: number; readonly value: number }[];

/** The Hessian in the coordinates z of point + Σ z_k basis_k. With the gradient at the point, differences are forward. */
function hessianIn(
  surface: Surface,
  point: Float64Array,
  basis: readonly Sparse[],
  step: number,
  gradient?: Float64Array,
): Float64Array {
  const n = point.length;
  const [moved, slopes] = [point.slice(), point.slice()];
  const project = (from: Float64Array, to: Float64Array): Float64Array => {
    for (let k = 0; k < n; k++) to[k] = basis[k].reduce((sum, { at, value }) => sum + value * from[at], 0);
    return to;
  };
  const objective = (z: Float64Array, byZ: Float64Array): number => {
    moved.set(point);
    for (let k = 0; k < n; k++) if (z[k] !== 0) for (const { at, value } of basis[k]) moved[at] += z[k] * value;
    const cost = surface.probe(moved, slopes);
    project(slopes, byZ);
    return cost;
  };
  const hessian = new Float64Array(n * n);
  differenceHessian(objective, new Float64Array(n), hessian, {
    step,
    gradient: gradient && project(gradient, point.slice()),
  });
  return hessian;
}

/** Divides entry (i, j) by the scales at i and at j. */
function unscaled(matrix: Float64Array, scales: ArrayLike<number>): Float64Array {
  const n = scales.length;
  const result = matrix.slice();
  for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) result[i * n + j] /= scales[i] * scales[j];
  return result;
}

/** Takes differences along each coordinate, again if the steps turn out to be far from what the manner asks. */
function alongCoordinates(
  surface: Surface,
  point: Float64Array,
  guess: Float64Array,
  { step, slack, longest }: Differences,
  gradient: Float64Array | undefined,
): Float64Array {
  const n = point.length;
  let lengths = guess.map((scale) => Math.min(scale || Infinity, longest / step));
  for (let attempt = 0; ; attempt++) {
    const scaled = hessianIn(
      surface,
      point,
      Array.from(lengths, (value, at) => [{ at, value }]),
      step,
      gradient,
    );
    const better = lengths.map((length, k) => {
      const curvature = Math.abs(scaled[k * n + k]);
      return Number.isNaN(curvature)
        ? length / (2 * slack * slack)
        : Math.min(length / Math.sqrt(curvature), longest / step);
    });
    if (attempt === 3 || better.every((length, k) => length < slack * lengths[k] && lengths[k] < slack * length)) {
      return unscaled(scaled, lengths);
    }
    lengths = better;
  }
}

/** The most that a scaled vector moves any coordinate. */
function widest(vector: Float64Array, scales: Float64Array): number {
  return Math.max(...vector.map((entry, k) => Math.abs(entry) * scales[k]));
}

function eigendirections(matrix: Float64Array, n: number): Eigendirection[] {
  const [values, vectors] = [new Float64Array(n), new Float64Array(n * n)];
  symmetricEigen(matrix.slice(), n, values, vectors);
  return Array.from(values, (value, k) => ({ value, vector: vectors.subarray(k * n, (k + 1) * n) }));
}

/** Σ weight · v v', with entry (i, j) then multiplied by `scale` at i and at j. */
function recompose(
  directions: readonly Eigendirection[],
  weight: (value: number) => number,
  scale: Float64Array,
): Float64Array {
  const n = scale.length;
  const matrix = new Float64Array(n * n);
  for (const { value, vector } of directions) {
    for (let i = 0; i < n; i++) {
      const factor = weight(value) * vector[i] * scale[i];
      for (let j = 0; j < n; j++) matrix[i * n + j] += factor * vector[j] * scale[j];
    }
  }
  return matrix;
}

/** Central differences along the first eigenvectors, so that a small eigenvalue is not lost among the large ones. */
function refine(
  surface: Surface,
  point: Float64Array,
  first: readonly Eigendirection[],
  scales: Float64Array,
  { step, longest }: Differences,
): Eigendirection[] {
  const n = point.length;
  const lengths = first.map(({ vector }) => Math.min(1, longest / (step * widest(vector, scales))));
  const basis = first.map(({ vector }, k) =>
    Array.from(vector, (entry, at) => ({ at, value: lengths[k] * entry * scales[at] })),
  );
  const second = unscaled(hessianIn(surface, point, basis, step), lengths);
  if (!second.every(Number.isFinite)) return [...first];
  return eigendirections(second, n).map(({ value, vector }) => ({
    value,
    vector: vector.map((_, i) => first.reduce((sum, along, k) => sum + vector[k] * along.vector[i], 0)),
  }));
}

/**
 * The Hessian by differences of the exact gradient, at a point where the surface is anchored. `guess` holds rough
 * `scales`. Only `fine` ones give small eigenvalues a second look. Undefined if it is not finite.
 */
export function measureCurvature(
  surface: Surface,
  point: Float64Array,
  gradient: Float64Array,
  guess: Float64Array,
  manner: Manner,
): Curvature | undefined {
  const n = point.length;
  const { integrated } = surface.likelihood.joint.structure;
  const differences = differencesFor(manner, integrated);
  const hessian = alongCoordinates(surface, point, guess, differences, manner === 'rough' ? undefined : gradient);
  if (!hessian.every(Number.isFinite)) return undefined;
  const scales = point.map((_, k) => Math.min(1 / Math.sqrt(Math.abs(hessian[k * n + k])), 1e4));
  const factor = hessian.slice();
  if (scales.every((scale) => scale < 1e4) && cholesky(factor, n, manner === 'fine' ? WELL_CONDITIONED : 1e-6)) {
    const inverse = new Float64Array(n * n);
    choleskyInverse(factor, n, inverse);
    return { hessian, scales, inverse, metric: hessian, flat: [], downward: [], doubtful: false };
  }
  const precisions = scales.map((scale) => 1 / scale);
  const first = eigendirections(unscaled(hessian, precisions), n);
  const directions = manner === 'fine' ? refine(surface, point, first, scales, differences) : first;
  const noise = manner === 'fine' ? (integrated ? 1e-5 : 1e-6) : 1e-4;
  return {
    hessian,
    scales,
    inverse: recompose(directions, (value) => (Math.abs(value) < noise ? 0 : 1 / Math.abs(value)), scales),
    metric: recompose(directions, (value) => Math.max(Math.abs(value), 1e-4), precisions),
    flat: directions.filter(({ value }) => Math.abs(value) < noise),
    downward: directions
      .filter(({ value }) => value <= -noise)
      .sort((a, b) => a.value - b.value)
      .map(({ value, vector }) => ({ value, vector, reach: widest(vector, scales) / Math.sqrt(-value) })),
    doubtful: directions.some(({ value }) => value < 1e-3 && Math.abs(value) >= noise),
  };
}
