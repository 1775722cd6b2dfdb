/** Residuals that are decorrelated over all of one subject's records, by the symmetric inverse root of their covariance. */
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { dot } from '../../../numerics/dense.ts';
import { normalQuantile } from '../../../numerics/distributions.ts';
import { normalAt, type Stream } from '../../../numerics/random.ts';

/** The mean of record i at 2i, and its error's SD at 2i + 1, both on the scale of that error. */
export type Moments = Float64Array;

interface Observed {
  readonly y: readonly number[];
  /** The records that get a residual. */
  readonly measured: readonly number[];
}

/** The rows of (L Lᵀ + diag variances)^(−½), given the rows of L. They are NaN unless all of that is finite. */
function inverseRoot(loadings: readonly Float64Array[], variances: readonly number[]): Float64Array[] {
  const n = variances.length;
  const covariance = Matrix.diag([...variances]);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      const entry = covariance.get(i, j) + dot(loadings[i], loadings[j]);
      covariance.set(i, j, entry).set(j, i, entry);
    }
  }
  if (!Number.isFinite(covariance.trace())) {
    return variances.map(() => new Float64Array(n).fill(Number.NaN));
  }
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(covariance, { assumeSymmetric: true });
  // No eigenvalue lies below the least variance, but rounding can put one there.
  const least = Math.min(...variances);
  const weights = realEigenvalues.map((value) => Math.max(value, least) ** -0.25);
  const half = variances.map((_, i) => Float64Array.from(weights, (weight, k) => weight * eigenvectorMatrix.get(i, k)));
  return half.map((row) => Float64Array.from(half, (other) => dot(row, other)));
}

/** CWRES, from the moments at the mode of the standardised effects, and their `slopes` by each effect. */
export function conditionalResiduals(
  { y, measured }: Observed,
  atMode: Moments,
  slopes: readonly Moments[],
  mode: Float64Array,
): number[] {
  const jacobian = measured.map((at) => Float64Array.from(slopes, (slope) => slope[2 * at]));
  const residuals = Float64Array.from(measured, (at, i) => y[at] - atMode[2 * at] + dot(jacobian[i], mode));
  const variances = measured.map((at) => atMode[2 * at + 1] ** 2);
  return inverseRoot(jacobian, variances).map((row) => dot(row, residuals));
}

/**
 * NPDE, from the moments of simulated individuals, of whom those who could not be solved are left out. The covariance
 * is that of their means plus the mean variance of the errors, which is of full rank however many the records are.
 */
export function predictionErrors({ y, measured }: Observed, simulated: readonly Moments[], errors: Stream): number[] {
  const solved = simulated.filter((moments) =>
    measured.every((at) => Number.isFinite(moments[2 * at] + moments[2 * at + 1])),
  );
  const [count, n] = [solved.length, measured.length];
  if (2 * count < simulated.length) {
    return [];
  }
  /** Simulation after simulation, the observed values less the simulated ones. */
  const gaps = new Float64Array(count * n);
  const variances: number[] = [];
  const loadings = measured.map((at, i) => {
    const means = new Float64Array(count);
    let [total, variance] = [0, 0];
    for (let k = 0; k < count; k++) {
      const sd = solved[k][2 * at + 1];
      means[k] = solved[k][2 * at];
      gaps[k * n + i] = y[at] - means[k] - sd * normalAt(errors, k, at);
      total += means[k];
      variance += sd * sd;
    }
    variances.push(variance / count);
    const weight = 1 / Math.sqrt(count - 1);
    for (let k = 0; k < count; k++) {
      means[k] = (means[k] - total / count) * weight;
    }
    return means;
  });
  return inverseRoot(loadings, variances).map((row) => {
    let below = 0;
    for (let k = 0; k < count; k++) {
      below += dot(row, gaps, n, 0, k * n) > 0 ? 1 : 0;
    }
    return Number.isNaN(row[0]) ? Number.NaN : normalQuantile(Math.min(Math.max(below, 0.5), count - 0.5) / count);
  });
}
