import { mirrorLower, solveUpper } from '../../../numerics/dense.ts';
import type { PatternState, RepeatedDeviance } from './deviance.ts';

/**
 * The second derivatives of a `RepeatedDeviance` by the elements of Σ, where it was last evaluated (Jennrich and
 * Schluchter, 1986). With V_r the derivative of Σ by its element r, and P_r the sum of the products that V_r picks from
 * the weighted rows, they are the sum over patterns of tr(V_r W V_s (2M − nW)), less the products of P_r and P_s.
 */
export class ElementCurvature {
  private readonly deviance: RepeatedDeviance;
  private readonly count: number;
  /** The number of the element for each pair of visits. */
  private readonly elementAt: Int32Array;
  private readonly visits: number;
  /** The lower triangle of each P_r, packed. */
  private readonly products: Float64Array;
  private readonly packed: number;
  /** The weight of each product of P_r and P_s. */
  private readonly weights: Float64Array;
  private readonly blend: Float64Array;

  /** `elements` are the places in Σ of those that are estimated. */
  constructor(deviance: RepeatedDeviance, elements: readonly number[]) {
    const m = deviance.solution.size;
    this.deviance = deviance;
    this.count = elements.length;
    this.visits = Math.sqrt(deviance.covariance.length);
    this.elementAt = new Int32Array(deviance.covariance.length);
    for (const [element, place] of elements.entries()) {
      this.elementAt[place] = element;
    }
    this.blend = new Float64Array(deviance.covariance.length);
    this.packed = (m * (m + 1)) / 2;
    this.products = new Float64Array(elements.length * this.packed);
    this.weights = new Float64Array(this.packed);
    for (let a = 0, at = 0; a < m; a++) {
      for (let b = 0; b <= a; b++, at++) {
        this.weights[at] = a === m - 1 ? (b < a ? 2 : 0) : deviance.reml ? (b < a ? 2 : 1) : 0;
      }
    }
  }

  /** Fisher's scoring matrix with β known: cheap, and always positive definite. */
  writeExpected(hessian: Float64Array): void {
    hessian.fill(0);
    for (const pattern of this.deviance.patterns) {
      this.addTraces(pattern, 0, pattern.subjects, hessian);
    }
    mirrorLower(hessian, this.count);
  }

  /**
   * Writes the Hessian. Unless `exact`, it leaves out the products of X with X, which are most of the work and, in a
   * large trial, little of the sum.
   */
  writeObserved(hessian: Float64Array, exact: boolean): void {
    const { count, packed, products, weights } = this;
    const from = exact ? 0 : this.deviance.solution.size - 1;
    hessian.fill(0);
    products.fill(0);
    for (const pattern of this.deviance.patterns) {
      this.addTraces(pattern, 2, -pattern.subjects, hessian);
      this.addProducts(pattern, from);
    }
    for (let r = 0; r < count; r++) {
      for (let s = 0; s <= r; s++) {
        let sum = 0;
        for (let at = (from * (from + 1)) / 2; at < packed; at++) {
          sum += weights[at] * products[r * packed + at] * products[s * packed + at];
        }
        hessian[r * count + s] -= sum;
      }
    }
    mirrorLower(hessian, count);
  }

  /** After an exact `writeObserved`: writes the derivative of Cov(β) by one element, which is L⁻ᵀ P_r L⁻¹. */
  writeCovarianceDerivative(element: number, derivative: Float64Array): void {
    const { factor, size } = this.deviance.solution;
    const p = size - 1;
    for (let a = 0, at = element * this.packed; a < p; a++) {
      for (let b = 0; b <= a; b++, at++) {
        derivative[a * p + b] = derivative[b * p + a] = this.products[at];
      }
    }
    for (let a = 0; a < p; a++) {
      solveUpper(factor, p, derivative, a * p);
    }
    for (let a = 0; a < p; a++) {
      for (let b = 0; b < a; b++) {
        const below = derivative[a * p + b];
        derivative[a * p + b] = derivative[b * p + a];
        derivative[b * p + a] = below;
      }
    }
    for (let a = 0; a < p; a++) {
      solveUpper(factor, p, derivative, a * p);
    }
  }

  /** Adds tr(V_r W V_s N) to the lower triangle, where N is a weighted sum of M and W. */
  private addTraces(
    { visits, precision: w, spread }: PatternState,
    ofSpread: number,
    ofPrecision: number,
    hessian: Float64Array,
  ): void {
    const { count, elementAt } = this;
    const t = visits.length;
    const n = this.blend;
    for (let at = 0; at < w.length; at++) {
      n[at] = ofSpread * spread[at] + ofPrecision * w[at];
    }
    for (let i = 0; i < t; i++) {
      for (let j = 0; j <= i; j++) {
        const line = elementAt[visits[i] * this.visits + visits[j]] * count;
        for (let k = 0; k <= i; k++) {
          for (let l = 0; l <= k; l++) {
            const trace =
              w[j * t + k] * n[i * t + l] +
              w[j * t + l] * n[i * t + k] +
              w[i * t + k] * n[j * t + l] +
              w[i * t + l] * n[j * t + k];
            hessian[line + elementAt[visits[k] * this.visits + visits[l]]] +=
              trace * (i === j ? 0.5 : 1) * (k === l ? 0.5 : 1);
          }
        }
      }
    }
  }

  private addProducts({ visits, weighted }: PatternState, from: number): void {
    const { products, packed, elementAt } = this;
    const m = this.deviance.solution.size;
    const t = visits.length;
    for (let j = 0; j < t; j++) {
      for (let k = 0; k <= j; k++) {
        const first = elementAt[visits[j] * this.visits + visits[k]] * packed + (from * (from + 1)) / 2;
        const share = j === k ? 0.5 : 1;
        for (let left = j * m, right = k * m; left < weighted.length; left += t * m, right += t * m) {
          for (let a = from, at = first; a < m; a++) {
            const ofLeft = share * weighted[left + a];
            const ofRight = share * weighted[right + a];
            for (let b = 0; b <= a; b++) {
              products[at++] += ofLeft * weighted[right + b] + ofRight * weighted[left + b];
            }
          }
        }
      }
    }
  }
}
