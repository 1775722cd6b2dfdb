import { cholesky, choleskyInverse, logDeterminant, solveLower } from '../../../numerics/dense.ts';
import { LOG_TWO_PI } from '../../../numerics/distributions.ts';
import { allocate } from '../../../numerics/slab.ts';
import type { VarianceTerm } from '../estimates.ts';
import { GeneralizedLeastSquares } from '../generalized-least-squares.ts';
import type { VarianceOptimum } from '../variance-search.ts';
import type { Attendance, Pattern } from './visits.ts';

/** A pattern at the covariance Σ that was last evaluated. Its matrices have the order of its own visits. */
export interface PatternState extends Pattern {
  /** W = Σ⁻¹. */
  readonly precision: Float64Array;
  /** The rows of W X L⁻ᵀ, where L L' = X'V⁻¹X, each followed by W times the residual. */
  readonly weighted: Float64Array;
  /** M, the sum over subjects of those rows' products, without the part from X unless the fit is by REML. */
  readonly spread: Float64Array;
  /** For each value of `data` that is not 0: where its subject's rows begin, its visit, and its column. */
  readonly entries: Int32Array;
}

/** The best Σ of some structure, at which the deviance is left. Its estimates are those of `joinEstimates`. */
export interface CovarianceFit extends VarianceOptimum {
  readonly variances: readonly VarianceTerm[];
  /** The derivative of the lower triangle of Σ by each of the search's variables. */
  covarianceDerivatives(): Float64Array[];
}

/** A pivot below this share of its variance means that a visit is a linear function of the others. */
const SINGULAR = 1e-10;

/**
 * The deviance of repeated measures with any covariance, with β profiled out. Its derivative by Σ is the sum of nW − M.
 */
export class RepeatedDeviance {
  readonly solution: GeneralizedLeastSquares;
  readonly patterns: readonly PatternState[];
  readonly reml: boolean;
  /** The lower triangle of Σ, for the caller to write, and the deviance's derivative by each of its elements. */
  readonly covariance: Float64Array;
  readonly derivatives: Float64Array;
  private readonly visits: number;
  private readonly constant: number;
  private readonly factor: Float64Array;

  constructor({ visit, patterns }: Attendance, columns: number, reml: boolean) {
    this.solution = new GeneralizedLeastSquares(columns);
    this.patterns = patterns.map(({ visits, subjects, data }) => ({
      visits,
      subjects,
      data,
      precision: new Float64Array(visits.length ** 2),
      spread: new Float64Array(visits.length ** 2),
      weighted: new Float64Array(data.length),
      entries: listEntries(data, visits.length, columns + 1),
    }));
    this.reml = reml;
    this.visits = visit.count;
    this.constant = (visit.codes.length - (reml ? columns : 0)) * LOG_TWO_PI;
    this.covariance = new Float64Array(visit.count ** 2);
    this.derivatives = new Float64Array(visit.count ** 2);
    this.factor = new Float64Array(visit.count ** 2);
  }

  /** The deviance, with β and its covariance in `solution`, but no derivatives. */
  solve(): number {
    const { solution } = this;
    let value = this.constant;
    solution.matrix.fill(0);
    for (const pattern of this.patterns) {
      value += pattern.subjects * this.invert(pattern);
      this.addCrossProduct(pattern);
    }
    if (Number.isNaN(value) || !solution.solve()) {
      return Number.NaN;
    }
    return value + solution.sumOfSquares + (this.reml ? solution.logDeterminant() : 0);
  }

  evaluate(): number {
    const value = this.solve();
    if (Number.isNaN(value)) {
      return value;
    }
    this.derivatives.fill(0);
    for (const pattern of this.patterns) {
      this.standardise(pattern);
      this.addDerivatives(pattern);
    }
    return value;
  }

  /** Writes W, and gives log |Σ|. */
  private invert({ visits, precision }: PatternState): number {
    const { factor, covariance } = this;
    const t = visits.length;
    for (let j = 0; j < t; j++) {
      for (let k = 0; k <= j; k++) {
        factor[j * t + k] = covariance[visits[j] * this.visits + visits[k]];
      }
    }
    if (!cholesky(factor, t, SINGULAR)) {
      return Number.NaN;
    }
    choleskyInverse(factor, t, precision);
    return logDeterminant(factor, t);
  }

  /** Adds the pattern's [X y]' W [X y] to Q, and writes W [X y] into `weighted`. */
  private addCrossProduct({ visits, data, entries, precision, weighted }: PatternState): void {
    const { matrix, size: m } = this.solution;
    const t = visits.length;
    weighted.fill(0);
    for (let at = 0; at < entries.length; at += 3) {
      const k = entries[at + 1];
      const first = entries[at] + entries[at + 2];
      const value = data[first + k * m];
      for (let j = 0; j < t; j++) {
        weighted[first + j * m] += precision[k * t + j] * value;
      }
    }
    for (let at = 0; at < entries.length; at += 3) {
      const line = entries[at] + entries[at + 1] * m;
      const a = entries[at + 2];
      const value = data[line + a];
      for (let b = 0; b <= a; b++) {
        matrix[a * m + b] += value * weighted[line + b];
      }
    }
  }

  private standardise({ weighted }: PatternState): void {
    const { matrix, size: m } = this.solution;
    for (let line = 0; line < weighted.length; line += m) {
      solveLower(matrix, m, weighted, line);
      weighted[line + m - 1] *= matrix[m * m - 1];
    }
  }

  private addDerivatives({ visits, subjects, precision, weighted, spread }: PatternState): void {
    const m = this.solution.size;
    const t = visits.length;
    const from = this.reml ? 0 : m - 1;
    for (let j = 0; j < t; j++) {
      for (let k = 0; k <= j; k++) {
        let sum = 0;
        for (let subject = 0; subject < weighted.length; subject += t * m) {
          for (let a = from; a < m; a++) {
            sum += weighted[subject + j * m + a] * weighted[subject + k * m + a];
          }
        }
        spread[j * t + k] = spread[k * t + j] = sum;
        // The lower triangle takes the derivative by both of a pair of elements.
        this.derivatives[visits[j] * this.visits + visits[k]] +=
          (j === k ? 1 : 2) * (subjects * precision[j * t + k] - sum);
      }
    }
  }
}

function listEntries(data: Float64Array, t: number, m: number): Int32Array {
  const entries = allocate(Int32Array, 3 * data.length);
  let length = 0;
  for (let subject = 0, at = 0; subject < data.length; subject += t * m) {
    for (let k = 0; k < t; k++) {
      for (let a = 0; a < m; a++) {
        if (data[at++] !== 0) {
          entries[length++] = subject;
          entries[length++] = k;
          entries[length++] = a;
        }
      }
    }
  }
  return entries.subarray(0, length);
}
