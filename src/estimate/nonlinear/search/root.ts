import { SingularValueDecomposition } from 'ml-matrix';
import { choleskyUpdate, dot, solveLower, solveUpper } from '../../../numerics/dense.ts';
import { solveNewtonStep } from '../../../numerics/newton.ts';
import type { Basis } from './basis.ts';

/**
 * An information matrix J'J, kept as its Cholesky factor, which is built from the rows of J. A direction with 10⁻²⁰ of
 * the information of another, as a polynomial in the calendar year has, is then not lost in rounding.
 */
export class InformationRoot {
  constructor(
    readonly order: number,
    private readonly factor: Float64Array = new Float64Array(order * order),
  ) {}

  get isFinite(): boolean {
    return this.factor.every(Number.isFinite);
  }

  /** Adds a row to J, and spoils it. */
  add(row: Float64Array): void {
    choleskyUpdate(this.factor, this.order, row);
  }

  /** A copy with the squares of these added to the information's diagonal. */
  withRidge(roots: Float64Array): InformationRoot {
    const raised = new InformationRoot(this.order, this.factor.slice());
    const row = new Float64Array(this.order);
    for (const [k, root] of roots.entries()) {
      raised.add(row.fill(0).fill(root, k, k + 1));
    }
    return raised;
  }

  /** The lengths of J's columns. Each is the reciprocal of a standard error, were all the other parameters known. */
  norms(): Float64Array {
    const { factor, order: n } = this;
    return Float64Array.from({ length: n }, (_, k) => Math.sqrt(dot(factor, factor, k + 1, k * n, k * n)));
  }

  /** The length of a move, in standard errors. */
  lengthOf(move: Float64Array): number {
    const { factor, order: n } = this;
    return Math.hypot(...move.map((_, j) => move.reduce((sum, entry, i) => sum + factor[i * n + j] * entry, 0)));
  }

  /** Newton's step for this gradient. */
  step(gradient: Float64Array): Float64Array {
    const step = new Float64Array(this.order);
    solveNewtonStep(this.factor, this.order, gradient, step);
    return step;
  }

  /** The fall in NLL that Newton's step promises. */
  promise(gradient: Float64Array): number {
    const whitened = gradient.slice();
    solveLower(this.factor, this.order, whitened);
    return dot(whitened, whitened) / 2;
  }

  basis(): Basis {
    return Array.from({ length: this.order }, (_, k) => {
      const direction = new Float64Array(this.order).fill(1, k, k + 1);
      solveUpper(this.factor, this.order, direction);
      return direction;
    });
  }

  /** The singular values and right singular vectors of J, once each column is multiplied by its scale. */
  principalAxes(scales: Float64Array): { value: number; direction: Float64Array }[] {
    const { factor, order: n } = this;
    const scaled = Array.from(scales, (_, j) => Array.from(scales, (scale, k) => factor[k * n + j] * scale));
    const svd = new SingularValueDecomposition(scaled, { computeLeftSingularVectors: false });
    const vectors = svd.rightSingularVectors;
    return svd.diagonal.map((value, j) => ({ value, direction: scales.map((scale, k) => scale * vectors.get(k, j)) }));
  }
}
