import { cholesky, logDeterminant } from '../../../numerics/dense.ts';
import { LOG_TWO_PI } from '../../../numerics/distributions.ts';
import { clear, EMPTY, withRoom } from './buffers.ts';
import { type ErrorGroup, isCertain } from './cluster.ts';
import type { Directions } from './directions.ts';

/**
 * Records that share their residual errors are jointly normal, with the covariance R = h hᵀ of their loadings h. A group
 * is first whitened by R's Cholesky factor, which is held still, so that R is the identity at this point. With the
 * residuals r, and subscripts for derivatives by the kernel's directions:
 *
 *     ∂a nll    = ½ tr((I − r rᵀ) Ra) − rᵀ fa
 *     ∂a ∂b nll = ½ tr((I − r rᵀ) Rab − Ra Rb) − rᵀ fab + (fa + Ra r)ᵀ (fb + Rb r)
 *     E_ab      = faᵀ fb + ½ tr(Ra Rb)
 *
 * It is scratch space: every other method reads the group that `load` was last given.
 */
export class SharedErrors {
  private readonly count: number;
  private readonly randomCount: number;
  /** The records, the nodes of each (its prediction, then its loadings), and the numbers of each node. */
  private size = 0;
  private nodes = 0;
  private width = 1;
  /** The whitened nodes. A prediction's value is minus its residual. */
  private jets = EMPTY;
  private factor = EMPTY;
  /** For each pair of records, R's derivative in each direction. */
  private slopes = EMPTY;
  private work = EMPTY;

  constructor({ count, randomCount }: Directions) {
    this.count = count;
    this.randomCount = randomCount;
  }

  /** Reads a group from the kernel's output, which starts at `at`, and gives its NLL: NaN if R is singular. */
  load({ records, loadings }: ErrorGroup, out: Float64Array, at: number, width: number): number {
    const stride = (1 + loadings) * width;
    this.jets = withRoom(this.jets, records.length * stride);
    let m = 0;
    for (const { node, value } of records) {
      const f = at + node * width;
      if (isCertain(value, out[f], out[f + width])) {
        continue;
      }
      // The record's SD stands between its prediction and its loadings, and is not needed.
      for (let entry = 0; entry < stride; entry++) {
        this.jets[m * stride + entry] = out[f + entry + (entry < width ? 0 : width)];
      }
      this.jets[m++ * stride] -= value;
    }
    [this.size, this.nodes, this.width] = [m, 1 + loadings, width];
    if (!this.whiten()) {
      return Number.NaN;
    }
    let squares = 0;
    this.slopes = withRoom(this.slopes, m * m * this.count);
    for (let i = 0; i < m; i++) {
      squares += this.residual(i) ** 2;
      for (let j = 0; j < m && width > 1; j++) {
        for (let a = 0; a < this.count; a++) {
          this.slopes[(i * m + j) * this.count + a] = this.product(i, 1 + a, j, 0) + this.product(i, 0, j, 1 + a);
        }
      }
    }
    return (logDeterminant(this.factor, m) + squares + m * LOG_TWO_PI) / 2;
  }

  addGradient(gradient: Float64Array): void {
    for (let a = 0; a < this.count; a++) {
      for (let i = 0; i < this.size; i++) {
        gradient[a] += (this.slope(i, i, a) - this.residual(i) * (this.mean(i, 1 + a) + this.pull(i, a))) / 2;
      }
    }
  }

  /** Adds to the lower triangle of a matrix with a row for each direction, and a column for each random one. */
  addHessian(hessian: Float64Array): void {
    for (let a = 0; a < this.count; a++) {
      for (let b = 0; b <= a && b < this.randomCount; b++) {
        let sum = 0;
        for (let i = 0; i < this.size; i++) {
          const r = this.residual(i);
          sum += this.pull(i, a) * this.pull(i, b) - r * this.mean(i, this.entryOf(a, b));
          for (let j = 0; j < this.size; j++) {
            const misfit = Number(i === j) - r * this.residual(j);
            sum += (misfit * this.curvature(i, j, a, b) - this.slope(i, j, a) * this.slope(i, j, b)) / 2;
          }
        }
        hessian[a * this.randomCount + b] += sum;
      }
    }
  }

  /** Adds `weight` times E to the lower triangle of a square matrix by the random directions, which starts at `to`. */
  addInformation(matrix: Float64Array, to: number, weight: number): void {
    for (let a = 0; a < this.randomCount; a++) {
      for (let b = 0; b <= a; b++) {
        let sum = 0;
        for (let i = 0; i < this.size; i++) {
          sum += this.mean(i, 1 + a) * this.mean(i, 1 + b);
          for (let j = 0; j < this.size; j++) {
            sum += (this.slope(i, j, a) * this.slope(i, j, b)) / 2;
          }
        }
        matrix[to + a * this.randomCount + b] += weight * sum;
      }
    }
  }

  /** Adds the gradient of ½ tr(W E), with W held still. */
  addInformationGradient(weights: Float64Array, gradient: Float64Array): void {
    const { size: m, count, randomCount: r } = this;
    this.work = withRoom(this.work, m * m + m);
    const { work } = this;
    for (let a = 0; a < r; a++) {
      // The work holds Σ W_ab R_b, and then Σ W_ab f_b.
      clear(work, m * m + m);
      for (let b = 0; b < r; b++) {
        for (let i = 0; i < m; i++) {
          work[m * m + i] += weights[a * r + b] * this.mean(i, 1 + b);
          for (let j = 0; j < m; j++) {
            work[i * m + j] += weights[a * r + b] * this.slope(i, j, b);
          }
        }
      }
      for (let i = 0; i < m; i++) {
        for (let k = 0; k < count; k++) {
          gradient[k] += this.mean(i, this.entryOf(a, k)) * work[m * m + i];
        }
        for (let j = 0; j < m; j++) {
          // What multiplies the move of R⁻¹.
          let outer = this.mean(i, 1 + a) * work[m * m + j];
          for (let l = 0; l < m; l++) {
            outer += this.slope(i, l, a) * work[l * m + j];
          }
          for (let k = 0; k < count; k++) {
            gradient[k] += (this.curvature(i, j, a, k) * work[i * m + j] - this.slope(i, j, k) * outer) / 2;
          }
        }
      }
    }
  }

  private whiten(): boolean {
    const { size: m, jets } = this;
    const stride = this.nodes * this.width;
    this.factor = withRoom(this.factor, m * m);
    const { factor } = this;
    for (let cell = 0; cell < m * m; cell++) {
      factor[cell] = this.product(Math.floor(cell / m), 0, cell % m, 0);
    }
    if (!cholesky(factor, m, 1e-12)) {
      return false;
    }
    for (let i = 0; i < m; i++) {
      for (let entry = 0; entry < stride; entry++) {
        let left = jets[i * stride + entry];
        for (let j = 0; j < i; j++) {
          left -= factor[i * m + j] * jets[j * stride + entry];
        }
        jets[i * stride + entry] = left / factor[i * m + i];
      }
    }
    return true;
  }

  /** One of the numbers of a record's prediction. */
  private mean(record: number, entry: number): number {
    return this.jets[record * this.nodes * this.width + entry];
  }

  private residual(record: number): number {
    return -this.mean(record, 0);
  }

  /** The sum, over the errors, of one number of a record's loading times one of another record's. */
  private product(i: number, entryOfI: number, j: number, entryOfJ: number): number {
    const { jets, nodes, width } = this;
    let sum = 0;
    for (let node = 1; node < nodes; node++) {
      sum += jets[(i * nodes + node) * width + entryOfI] * jets[(j * nodes + node) * width + entryOfJ];
    }
    return sum;
  }

  /** Where a node's second derivative in two directions is among its numbers. */
  private entryOf(a: number, b: number): number {
    return 1 + this.count + (b <= a ? ((a * (a + 1)) >> 1) + b : ((b * (b + 1)) >> 1) + a);
  }

  private slope(i: number, j: number, a: number): number {
    return this.slopes[(i * this.size + j) * this.count + a];
  }

  private curvature(i: number, j: number, a: number, b: number): number {
    const both = this.entryOf(a, b);
    const ofSecond = this.product(i, both, j, 0) + this.product(i, 0, j, both);
    return ofSecond + this.product(i, 1 + a, j, 1 + b) + this.product(i, 1 + b, j, 1 + a);
  }

  /** A record's entry of fa + Ra r. */
  private pull(i: number, a: number): number {
    let sum = this.mean(i, 1 + a);
    for (let j = 0; j < this.size; j++) {
      sum += this.slope(i, j, a) * this.residual(j);
    }
    return sum;
  }
}
