/**
 * Small dense algebra for inner loops: nothing here need allocate. A matrix of order n is the first n * n values of a
 * Float64Array, row by row. A `factor` is the lower triangle that `cholesky` leaves.
 */

/** The inner product of `length` values of each array, from the given offsets. */
export function dot(a: Float64Array, b: Float64Array, length: number = a.length, fromA = 0, fromB = 0): number {
  // Two sums, so that an addition need not wait for the one before.
  let even = 0;
  let odd = 0;
  let i = 0;
  for (; i + 1 < length; i += 2) {
    even += a[fromA + i] * b[fromB + i];
    odd += a[fromA + i + 1] * b[fromB + i + 1];
  }
  return even + odd + (i < length ? a[fromA + i] * b[fromB + i] : 0);
}

/** out += weight · values. */
export function addMultiple(values: Float64Array, weight: number, out: Float64Array): void {
  for (let at = 0; at < out.length; at++) {
    out[at] += values[at] * weight;
  }
}

/** out = a · b, row by row. */
export function multiplyRows(
  a: Float64Array,
  b: Float64Array,
  out: Float64Array = new Float64Array(a.length),
): Float64Array {
  for (let row = 0; row < out.length; row++) {
    out[row] = a[row] * b[row];
  }
  return out;
}

/**
 * Overwrites a symmetric matrix A, of which only the lower triangle is read, with L such that L L' = A, and zeros
 * above. False, with the matrix spoilt, unless each pivot is above `tolerance` times its diagonal element of A.
 */
export function cholesky(matrix: Float64Array, n: number, tolerance = 0): boolean {
  for (let i = 0; i < n; i++) {
    const row = i * n;
    for (let j = 0; j < i; j++) {
      const above = j * n;
      let sum = matrix[row + j];
      for (let k = 0; k < j; k++) {
        sum -= matrix[row + k] * matrix[above + k];
      }
      matrix[row + j] = sum / matrix[above + j];
      matrix[above + i] = 0;
    }
    let pivot = matrix[row + i];
    const least = tolerance * Math.abs(pivot);
    for (let k = 0; k < i; k++) {
      pivot -= matrix[row + k] * matrix[row + k];
    }
    if (!(pivot > least)) {
      return false;
    }
    matrix[row + i] = Math.sqrt(pivot);
  }
  return true;
}

/**
 * As `cholesky`, for a matrix that may be singular: a column that depends on earlier ones, to within `tolerance` of
 * its diagonal element, becomes a column of zeros. Gives the rank, or -1 if the matrix is not positive semi-definite.
 */
export function choleskySemidefinite(matrix: Float64Array, n: number, tolerance = 1e-10): number {
  let rank = 0;
  for (let j = 0; j < n; j++) {
    const row = j * n;
    const diagonal = matrix[row + j];
    let pivot = diagonal;
    for (let k = 0; k < j; k++) {
      pivot -= matrix[row + k] * matrix[row + k];
    }
    if (!(pivot >= -tolerance * Math.abs(diagonal))) {
      return -1;
    }
    const root = pivot > tolerance * diagonal ? Math.sqrt(pivot) : 0;
    if (root > 0) {
      rank++;
    }
    matrix[row + j] = root;
    for (let i = j + 1; i < n; i++) {
      let sum = matrix[i * n + j];
      for (let k = 0; k < j; k++) {
        sum -= matrix[i * n + k] * matrix[row + k];
      }
      // In a semi-definite matrix, what is left of a covariance is bounded by what is left of the two variances.
      if (root === 0 && sum * sum > 2 * tolerance * diagonal * matrix[i * n + i]) {
        return -1;
      }
      matrix[i * n + j] = root > 0 ? sum / root : 0;
      matrix[row + i] = 0;
    }
  }
  return rank;
}

/**
 * Turns the factor of A into that of A + v v', by Givens's rotations, and spoils v. From a factor of zeros, the rows of
 * a matrix J give the factor of J'J with the accuracy of a QR decomposition, which forming J'J would halve.
 */
export function choleskyUpdate(factor: Float64Array, n: number, vector: Float64Array): void {
  for (let j = 0; j < n; j++) {
    if (vector[j] === 0) {
      continue;
    }
    const pivot = Math.sqrt(factor[j * n + j] ** 2 + vector[j] ** 2);
    if (pivot === 0) {
      continue;
    }
    const cosine = factor[j * n + j] / pivot;
    const sine = vector[j] / pivot;
    factor[j * n + j] = pivot;
    for (let i = j + 1; i < n; i++) {
      const entry = factor[i * n + j];
      factor[i * n + j] = cosine * entry + sine * vector[i];
      vector[i] = cosine * vector[i] - sine * entry;
    }
  }
}

/** Overwrites b, the n values of `vector` from `offset`, with the x of L x = b. */
export function solveLower(factor: Float64Array, n: number, vector: Float64Array, offset = 0): void {
  for (let i = 0; i < n; i++) {
    let sum = vector[offset + i];
    for (let k = 0; k < i; k++) {
      sum -= factor[i * n + k] * vector[offset + k];
    }
    vector[offset + i] = sum / factor[i * n + i];
  }
}

/** Overwrites b with the x of L' x = b. */
export function solveUpper(factor: Float64Array, n: number, vector: Float64Array, offset = 0): void {
  for (let i = n - 1; i >= 0; i--) {
    let sum = vector[offset + i];
    for (let k = i + 1; k < n; k++) {
      sum -= factor[k * n + i] * vector[offset + k];
    }
    vector[offset + i] = sum / factor[i * n + i];
  }
}

/** Overwrites b with the x of A x = b. */
export function choleskySolve(factor: Float64Array, n: number, vector: Float64Array, offset = 0): void {
  solveLower(factor, n, vector, offset);
  solveUpper(factor, n, vector, offset);
}

/** Both triangles of the inverse of A. A loop gives its own array as `inverse`, which must not be `factor`. */
export function choleskyInverse(
  factor: Float64Array,
  n: number,
  inverse: Float64Array = new Float64Array(n * n),
): Float64Array {
  // From L' A⁻¹ = L⁻¹, whose upper triangle is known: each element needs only those below it and to its right.
  for (let j = n - 1; j >= 0; j--) {
    for (let i = j; i >= 0; i--) {
      const reciprocal = 1 / factor[i * n + i];
      let sum = i === j ? reciprocal : 0;
      for (let k = i + 1; k < n; k++) {
        sum -= factor[k * n + i] * inverse[j * n + k];
      }
      inverse[i * n + j] = inverse[j * n + i] = sum * reciprocal;
    }
  }
  return inverse;
}

/** The logarithm of the determinant of A. */
export function logDeterminant(factor: Float64Array, n: number): number {
  let logarithm = 0;
  let product = 1;
  for (let i = 0; i < n; i++) {
    product *= factor[i * n + i];
    if (product > 1e100 || product < 1e-100) {
      logarithm += Math.log(product);
      product = 1;
    }
  }
  return 2 * (logarithm + Math.log(product));
}

/** out = A B, for A of `rows` by `inner` and B of `inner` by `columns`. A vector is a matrix of one column. */
export function multiply(
  a: Float64Array,
  b: Float64Array,
  rows: number,
  inner: number,
  columns: number,
  out: Float64Array,
): void {
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++) {
      let sum = 0;
      for (let k = 0; k < inner; k++) {
        sum += a[i * inner + k] * b[k * columns + j];
      }
      out[i * columns + j] = sum;
    }
  }
}

/** x' A x, for A of the order of x. */
export function quadraticForm(matrix: Float64Array, vector: Float64Array): number {
  const n = vector.length;
  let sum = 0;
  for (let i = 0; i < n; i++) {
    if (vector[i] === 0) {
      continue;
    }
    for (let j = 0; j < n; j++) {
      sum += vector[i] * matrix[i * n + j] * vector[j];
    }
  }
  return sum;
}

/** Copies the lower triangle into the upper. */
export function mirrorLower(matrix: Float64Array, n: number): void {
  for (let i = 1; i < n; i++) {
    for (let j = 0; j < i; j++) {
      matrix[j * n + i] = matrix[i * n + j];
    }
  }
}
