import { EigenvalueDecomposition, Matrix } from 'ml-matrix';

/**
 * The rule of n nodes for the mean of a function of a standard normal variable, exact for polynomials of degree below
 * 2n. The nodes are the eigenvalues of the Hermite recurrence (Golub and Welsch, 1969). The weights come from the
 * polynomials themselves, since eigenvectors would give the tiny outer ones no digits.
 */
export function gaussHermite(n: number): { nodes: Float64Array; weights: Float64Array } {
  const recurrence = Matrix.zeros(n, n);
  for (let k = 1; k < n; k++) {
    recurrence.set(k, k - 1, Math.sqrt(k)).set(k - 1, k, Math.sqrt(k));
  }
  const nodes = Float64Array.from(new EigenvalueDecomposition(recurrence).realEigenvalues).sort();
  const weights = nodes.map((node) => {
    let [previous, current, squares] = [0, 1, 0];
    for (let k = 0; k < n; k++) {
      squares += current * current;
      [previous, current] = [current, (node * current - Math.sqrt(k) * previous) / Math.sqrt(k + 1)];
    }
    return 1 / squares;
  });
  return { nodes, weights };
}
