import { cholesky, choleskyInverse, multiply } from '../../../numerics/dense.ts';
import { differenceHessian } from '../../../numerics/difference-hessian.ts';
import { symmetricEigen } from '../../../numerics/eigen.ts';
import type { Surface } from './surface.ts';

/** No difference is taken over more than this in any coordinate, however flat the likelihood. */
const LONGEST_DIFFERENCE = 0.02;
/** While each parameter has this share of its information to itself, forward differences are accurate enough. */
const WELL_CONDITIONED = 0.03;
/** Rough differences are taken over this many standard errors, to see past the kinks of a likelihood. */
const ROUGH_STEP = 0.5;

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

/** The Hessian in the coordinates z of point + Σ z_k basis_k, where the basis is a matrix's rows. */
function hessianIn(
  surface: Surface,
  point: Float64Array,
  basis: Float64Array,
  step: number,
  gradient?: Float64Array,
): Float64Array {
  const n = point.length;
  const [moved, slopes] = [point.slice(), point.slice()];
  const objective = (z: Float64Array, byZ: Float64Array): number => {
    multiply(z, basis, 1, n, n, moved);
    for (let k = 0; k < n; k++) moved[k] += point[k];
    const cost = surface.probe(moved, slopes);
    multiply(basis, slopes, n, n, 1, byZ);
    return cost;
  };
  const atPoint = gradient?.slice();
  if (gradient && atPoint) multiply(basis, gradient, n, n, 1, atPoint);
  const hessian = new Float64Array(n * n);
  differenceHessian(objective, new Float64Array(n), hessian, { step, gradient: atPoint });
  return hessian;
}

function diagonalMatrix(entries: Float64Array): Float64Array {
  const n = entries.length;
  return new Float64Array(n * n).map((_, at) => (at % (n + 1) === 0 ? entries[at / (n + 1)] : 0));
}

/** Takes differences along each coordinate, again if the steps turn out far from `step` standard errors. */
function alongCoordinates(
  surface: Surface,
  point: Float64Array,
  guess: Float64Array,
  step: number,
  gradient: Float64Array | undefined,
): Float64Array {
  const n = point.length;
  const longest = (step === ROUGH_STEP ? 0.5 : LONGEST_DIFFERENCE) / step;
  let lengths = guess.map((scale) => Math.min(scale || longest, longest));
  for (let attempt = 0; ; attempt++) {
    const scaled = hessianIn(surface, point, diagonalMatrix(lengths), step, gradient);
    const better = lengths.map((length, k) => {
      const curvature = Math.abs(scaled[k * n + k]);
      return Number.isNaN(curvature) ? length / 100 : Math.min(length / Math.sqrt(curvature), longest);
    });
    const slack = step === ROUGH_STEP ? 2 : 10;
    if (attempt === 3 || better.every((length, k) => length < slack * lengths[k] && lengths[k] < slack * length)) {
      return scaled.map((entry, at) => entry / (lengths[Math.floor(at / n)] * lengths[at % n]));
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
  step: number,
): Eigendirection[] {
  const n = point.length;
  const basis = new Float64Array(n * n);
  const lengths = first.map(({ vector }, k) => {
    const length = Math.min(1, (step === ROUGH_STEP ? 0.5 : LONGEST_DIFFERENCE) / (step * widest(vector, scales)));
    for (let i = 0; i < n; i++) basis[k * n + i] = length * vector[i] * scales[i];
    return length;
  });
  const second = hessianIn(surface, point, basis, step).map(
    (entry, at) => entry / (lengths[Math.floor(at / n)] * lengths[at % n]),
  );
  if (!second.every(Number.isFinite)) return [...first];
  return eigendirections(second, n).map(({ value, vector }) => ({
    value,
    vector: vector.map((_, i) => first.reduce((sum, along, k) => sum + vector[k] * along.vector[i], 0)),
  }));
}

/**
 * The Hessian by differences of the exact gradient, at a point where the surface is anchored. `guess` holds rough
 * `scales`. A `sketch` only guides a search, so its small eigenvalues need no second look. Undefined if it is not finite.
 */
export function measureCurvature(
  surface: Surface,
  point: Float64Array,
  gradient: Float64Array,
  guess: Float64Array,
  manner: 'sketch' | 'fine' | 'rough',
): Curvature | undefined {
  const n = point.length;
  const { integrated } = surface.likelihood.joint.structure;
  const step = manner === 'rough' ? ROUGH_STEP : integrated ? 4e-3 : 1e-3;
  const hessian = alongCoordinates(surface, point, guess, step, manner === 'rough' ? undefined : gradient);
  if (!hessian.every(Number.isFinite)) return undefined;
  const scales = point.map((_, k) => Math.min(1 / Math.sqrt(Math.abs(hessian[k * n + k])), 1e4));
  const scaled = hessian.map((entry, at) => entry * scales[Math.floor(at / n)] * scales[at % n]);
  const factor = hessian.slice();
  if (scales.every((scale) => scale < 1e4) && cholesky(factor, n, manner === 'fine' ? WELL_CONDITIONED : 1e-6)) {
    const inverse = new Float64Array(n * n);
    choleskyInverse(factor, n, inverse);
    return { hessian, scales, inverse, metric: hessian, flat: [], downward: [], doubtful: false };
  }
  const first = eigendirections(scaled, n);
  const directions = manner === 'fine' ? refine(surface, point, first, scales, step) : first;
  const noise = manner === 'fine' ? (integrated ? 1e-5 : 1e-6) : 1e-4;
  return {
    hessian,
    scales,
    inverse: recompose(directions, (value) => (Math.abs(value) < noise ? 0 : 1 / Math.abs(value)), scales),
    metric: recompose(
      directions,
      (value) => Math.max(Math.abs(value), 1e-4),
      scales.map((scale) => 1 / scale),
    ),
    flat: directions.filter(({ value }) => Math.abs(value) < noise),
    downward: directions
      .filter(({ value }) => value <= -noise)
      .sort((a, b) => a.value - b.value)
      .map(({ value, vector }) => ({ value, vector, reach: widest(vector, scales) / Math.sqrt(-value) })),
    doubtful: directions.some(({ value }) => value < 1e-3 && Math.abs(value) >= noise),
  };
}
