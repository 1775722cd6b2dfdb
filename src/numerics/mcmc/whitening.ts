import { cholesky, multiply, solveLower } from '../dense.ts';
import type { Objective } from '../minimize.ts';

/**
 * The map x = centre + L w, under which a density is near the standard normal. L is a full triangle for the first
 * `dense` variables and diagonal for the rest, of which there may be thousands.
 */
export class Whitening {
  readonly size: number;
  private readonly dense: number;
  private readonly centre: Float64Array;
  private readonly factor: Float64Array;
  private readonly scales: Float64Array;

  /** `factor` is the Cholesky factor of the first variables' covariance; the others start at unit variance. */
  constructor(centre: Float64Array, factor: Float64Array) {
    this.size = centre.length;
    this.dense = Math.sqrt(factor.length);
    this.centre = centre;
    this.factor = factor.map((entry, at) => (at % this.dense <= at / this.dense ? entry : 0));
    this.scales = new Float64Array(this.size).fill(1);
  }

  toOriginal(white: Float64Array, original: Float64Array): Float64Array {
    const { dense, centre, factor, scales } = this;
    for (let i = 0; i < dense; i++) {
      original[i] = centre[i];
      for (let j = 0; j <= i; j++) {
        original[i] += factor[i * dense + j] * white[j];
      }
    }
    for (let i = dense; i < white.length; i++) {
      original[i] = centre[i] + scales[i] * white[i];
    }
    return original;
  }

  toWhite(original: Float64Array): Float64Array {
    const { dense, centre, factor, scales } = this;
    const white = original.map((entry, i) => (entry - centre[i]) / (i < dense ? 1 : scales[i]));
    solveLower(factor, dense, white);
    return white;
  }

  /** Overwrites a gradient by x with that by w. */
  whitenGradient(gradient: Float64Array): Float64Array {
    const { dense, factor, scales } = this;
    for (let j = 0; j < dense; j++) {
      gradient[j] *= factor[j * dense + j];
      for (let i = j + 1; i < dense; i++) {
        gradient[j] += factor[i * dense + j] * gradient[i];
      }
    }
    for (let i = dense; i < gradient.length; i++) {
      gradient[i] *= scales[i];
    }
    return gradient;
  }

  /** The objective in whitened variables. It follows any later `adapt`. */
  wrap(objective: Objective): Objective {
    const original = new Float64Array(this.size);
    return (white, gradient) => {
      const value = objective(this.toOriginal(white, original), gradient);
      this.whitenGradient(gradient);
      return value;
    };
  }

  /** Rescales the map to the moments of some whitened draws, and gives `point` in the new variables. */
  adapt(moments: DrawMoments, point: Float64Array): Float64Array {
    const { dense, size, factor, scales } = this;
    const root = moments.covariance();
    if (!cholesky(root, dense)) {
      return point;
    }
    multiply(factor.slice(), root, dense, dense, dense, factor);
    const moved = point.slice();
    solveLower(root, dense, moved);
    for (let i = dense; i < size; i++) {
      const sd = Math.sqrt(moments.variance(i));
      scales[i] *= sd;
      moved[i] /= sd;
    }
    return moved;
  }

  newMoments(): DrawMoments {
    return new DrawMoments(this.size, this.dense);
  }
}

/** A window's covariance is shrunk towards the identity, as if by this many draws under the earlier metric. */
const PRIOR_DRAWS = 10;

/** Moments of whitened draws, which lie near 0, so that plain sums lose no digits. */
class DrawMoments {
  private count = 0;
  private readonly dense: number;
  private readonly sums: Float64Array;
  private readonly squares: Float64Array;
  private readonly products: Float64Array;

  constructor(size: number, dense: number) {
    this.dense = dense;
    this.sums = new Float64Array(size);
    this.squares = new Float64Array(size);
    this.products = new Float64Array(dense * dense);
  }

  add(point: Float64Array): void {
    const { dense, sums, squares, products } = this;
    this.count++;
    for (let i = 0; i < point.length; i++) {
      sums[i] += point[i];
      squares[i] += point[i] * point[i];
    }
    for (let i = 0; i < dense; i++) {
      for (let j = 0; j < i; j++) {
        products[i * dense + j] += point[i] * point[j];
      }
    }
  }

  variance(i: number): number {
    return (this.squares[i] - this.sums[i] ** 2 / this.count + PRIOR_DRAWS) / (this.count + PRIOR_DRAWS);
  }

  /** The lower triangle. Correlations are shrunk the more, the more of them there are to estimate. */
  covariance(): Float64Array {
    const { count, dense, sums, products } = this;
    return products.map((product, at) => {
      const [i, j] = [Math.floor(at / dense), at % dense];
      if (j >= i) {
        return i === j ? this.variance(i) : 0;
      }
      return (product - (sums[i] * sums[j]) / count) / (count + PRIOR_DRAWS + 10 * dense);
    });
  }
}
