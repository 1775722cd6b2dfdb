import { cholesky, choleskyInverse, logDeterminant, solveUpper } from '../../numerics/dense.ts';

/** What follows from Q = [X y]' V⁻¹ [X y]. It is solved at every step of a search, so it keeps its arrays. */
export class GeneralizedLeastSquares {
  /** The order of Q. */
  readonly size: number;
  /** The caller writes the lower triangle of Q here, and `solve` overwrites it with its Cholesky factor. */
  readonly matrix: Float64Array;
  /** The Cholesky factor of X'V⁻¹X, and that matrix's inverse. */
  readonly factor: Float64Array;
  readonly covariance: Float64Array;
  readonly coefficients: Float64Array;
  sumOfSquares = 0;

  constructor(columns: number) {
    this.size = columns + 1;
    this.matrix = new Float64Array(this.size * this.size);
    this.factor = new Float64Array(columns * columns);
    this.covariance = new Float64Array(columns * columns);
    this.coefficients = new Float64Array(columns);
  }

  /** Fills the coefficients, their covariance and the sum of squares. False if Q is not positive definite. */
  solve(): boolean {
    const { size, matrix, factor, coefficients } = this;
    const p = size - 1;
    if (!cholesky(matrix, size)) {
      return false;
    }
    for (let i = 0; i < p; i++) {
      coefficients[i] = matrix[p * size + i];
      for (let j = 0; j <= i; j++) {
        factor[i * p + j] = matrix[i * size + j];
      }
    }
    solveUpper(factor, p, coefficients);
    choleskyInverse(factor, p, this.covariance);
    this.sumOfSquares = matrix[p * size + p] ** 2;
    return true;
  }

  /** log |X'V⁻¹X|. */
  logDeterminant(): number {
    return logDeterminant(this.factor, this.size - 1);
  }

  /** Writes the derivative by Q of `weight` times the sum of squares, plus the log determinant under REML. */
  writeDerivative(reml: boolean, weight: number, derivative: Float64Array): void {
    const { size, coefficients, covariance } = this;
    const p = size - 1;
    for (let i = 0; i < p; i++) {
      for (let j = 0; j < p; j++) {
        derivative[i * size + j] = weight * coefficients[i] * coefficients[j] + (reml ? covariance[i * p + j] : 0);
      }
      derivative[i * size + p] = derivative[p * size + i] = -weight * coefficients[i];
    }
    derivative[p * size + p] = weight;
  }
}
