const MOST_SWEEPS = 50;

/**
 * The eigenvalues of a symmetric matrix of order n, in no order, and its unit eigenvectors as the rows of `vectors`,
 * by Jacobi's rotations (Golub and Van Loan, Matrix Computations, 8.5). It spoils the matrix, and allocates nothing.
 */
export function symmetricEigen(matrix: Float64Array, n: number, values: Float64Array, vectors: Float64Array): void {
  for (let k = 0; k < n * n; k++) {
    vectors[k] = k % (n + 1) === 0 ? 1 : 0;
  }
  for (let sweep = 0, rotated = true; rotated && sweep < MOST_SWEEPS; sweep++) {
    rotated = false;
    for (let p = 0; p < n; p++) {
      for (let q = p + 1; q < n; q++) {
        const off = matrix[p * n + q];
        if (!(Math.abs(off) > 1e-16 * (Math.abs(matrix[p * n + p]) + Math.abs(matrix[q * n + q])))) {
          continue;
        }
        rotated = true;
        const tau = (matrix[q * n + q] - matrix[p * n + p]) / (2 * off);
        const tangent = (tau < 0 ? -1 : 1) / (Math.abs(tau) + Math.sqrt(1 + tau * tau));
        const cosine = 1 / Math.sqrt(1 + tangent * tangent);
        rotate(matrix, n, p * n, q * n, 1, cosine, tangent * cosine);
        rotate(matrix, n, p, q, n, cosine, tangent * cosine);
        rotate(vectors, n, p * n, q * n, 1, cosine, tangent * cosine);
        matrix[p * n + q] = matrix[q * n + p] = 0;
      }
    }
  }
  for (let k = 0; k < n; k++) {
    values[k] = matrix[k * n + k];
  }
}

/** Turns two rows, or with a stride of n two columns. */
function rotate(matrix: Float64Array, n: number, a: number, b: number, stride: number, cos: number, sin: number): void {
  for (let k = 0; k < n * stride; k += stride) {
    const first = matrix[a + k];
    matrix[a + k] = cos * first - sin * matrix[b + k];
    matrix[b + k] = sin * first + cos * matrix[b + k];
  }
}
