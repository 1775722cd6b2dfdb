import { multiply } from '../../../numerics/dense.ts';
import { LOG_TWO_PI } from '../../../numerics/distributions.ts';
import {
  selectedInverse,
  sparseCholesky,
  sparseLogDeterminant,
  sparseSolveLower,
  sparseSolveUpper,
} from '../../../numerics/sparse-cholesky.ts';
import { GeneralizedLeastSquares } from '../generalized-least-squares.ts';
import type { CovarianceRoot } from './covariance-root.ts';
import type { CrossProducts } from './cross-products.ts';
import { effectCount } from './effects.ts';
import { createPrecision, type Precision, resetToIdentity } from './precision.ts';

/**
 * A linear mixed model's deviance with β and σ profiled out (Bates, Mächler, Bolker and Walker, 2015), and its exact
 * derivatives by Λ. With D = [X y], S = Z'Z, B = Z'D and A = I + Λ'SΛ, the cross-product of D given the effects is Q =
 * D'D − B'Λ A⁻¹ Λ'B.
 */
export class ProfiledDeviance {
  readonly solution: GeneralizedLeastSquares;
  /** E = A⁻¹Λ'B, with a row for each effect. */
  private readonly modes: Float64Array;
  private readonly precision: Precision;
  /** SΛ in one cell. */
  private readonly ofCell: Float64Array;
  /** Ω, the deviance's derivative by Q, and E Ω. */
  private readonly derivativeByQ: Float64Array;
  private readonly weightedModes: Float64Array;

  constructor(
    private readonly products: CrossProducts,
    private readonly root: CovarianceRoot,
    private readonly total: Float64Array,
    private readonly residualDf: number,
    private readonly reml: boolean,
  ) {
    this.solution = new GeneralizedLeastSquares(Math.sqrt(total.length) - 1);
    this.precision = createPrecision(effectCount(products.factors), products.effectsOfCell, products.width);
    this.modes = new Float64Array(products.withData.length);
    this.weightedModes = new Float64Array(products.withData.length);
    this.ofCell = new Float64Array(products.width ** 2);
    this.derivativeByQ = new Float64Array(total.length);
  }

  /** The deviance at the root's present value. Writes the root's derivatives. */
  evaluate(): number {
    const { solution, modes, residualDf, precision } = this;
    const { pattern, factor } = precision;
    const m = solution.size;
    this.assemblePrecision();
    sparseCholesky(pattern, factor);
    this.scaleData();
    sparseSolveLower(pattern, factor, modes, m);
    this.reduceTotal();
    if (!solution.solve()) {
      return Number.NaN;
    }
    sparseSolveUpper(pattern, factor, modes, m);
    selectedInverse(pattern, factor, precision.inverse);
    solution.writeDerivative(this.reml, residualDf / solution.sumOfSquares, this.derivativeByQ);
    multiply(modes, this.derivativeByQ, pattern.order, m, m, this.weightedModes);
    this.root.derivatives.fill(0);
    this.addDerivativesThroughData();
    this.addDerivativesThroughPrecision();
    return (
      sparseLogDeterminant(pattern, factor, this.products.multiplicity) +
      (this.reml ? solution.logDeterminant() : 0) +
      residualDf * (1 + LOG_TWO_PI + Math.log(solution.sumOfSquares / residualDf))
    );
  }

  /** The conditional modes u, at the root's present value, of effects that are Λu. */
  standardisedEffects(): Float64Array {
    this.evaluate();
    const effects = new Float64Array(this.precision.pattern.order);
    const residual = Float64Array.of(...this.solution.coefficients.map((value) => -value), 1);
    multiply(this.modes, residual, effects.length, residual.length, 1, effects);
    return effects;
  }

  private scaleCell(cell: number): void {
    const { width, withinCells } = this.products;
    const { ofCell } = this;
    const lambda = this.root.matrix;
    for (let a = 0; a < width; a++) {
      const line = (cell + a) * width;
      for (let b = 0; b < width; b++) {
        let sum = 0;
        for (let c = b; c < width; c++) {
          sum += withinCells[line + c] * lambda[c * width + b];
        }
        ofCell[a * width + b] = sum;
      }
    }
  }

  private assemblePrecision(): void {
    const { width, effectsOfCell } = this.products;
    const { ofCell, precision } = this;
    const { factor, positions } = precision;
    const lambda = this.root.matrix;
    resetToIdentity(precision);
    for (let cell = 0; cell < effectsOfCell.length; cell += width) {
      this.scaleCell(cell);
      for (let a = 0; a < width; a++) {
        for (let b = 0; b <= a; b++) {
          let sum = 0;
          for (let c = a; c < width; c++) {
            sum += lambda[c * width + a] * ofCell[c * width + b];
          }
          factor[positions[(cell + a) * width + b]] += sum;
        }
      }
    }
  }

  /** Writes Λ'B. */
  private scaleData(): void {
    const { width, factors, withData } = this.products;
    const { modes } = this;
    const lambda = this.root.matrix;
    const m = this.solution.size;
    modes.fill(0);
    for (const { first, levels, size, offset } of factors) {
      for (let a = 0; a < size; a++) {
        for (let b = 0; b <= a; b++) {
          const weight = lambda[(offset + a) * width + offset + b];
          for (let level = 0, at = first * m; level < levels; level++, at += size * m) {
            for (let j = 0; j < m; j++) {
              modes[at + b * m + j] += weight * withData[at + a * m + j];
            }
          }
        }
      }
    }
  }

  /** Writes Q, while `modes` holds L⁻¹Λ'B. */
  private reduceTotal(): void {
    const { modes } = this;
    const { matrix, size: m } = this.solution;
    matrix.set(this.total);
    for (let at = 0; at < modes.length; at += m) {
      for (let i = 0; i < m; i++) {
        const value = modes[at + i];
        if (value !== 0) {
          for (let j = 0; j <= i; j++) {
            matrix[i * m + j] -= value * modes[at + j];
          }
        }
      }
    }
  }

  /** Adds −2 B Ω E' to the derivatives by Λ. */
  private addDerivativesThroughData(): void {
    const { width, factors, withData } = this.products;
    const { weightedModes } = this;
    const m = this.solution.size;
    for (const { first, levels, size, offset } of factors) {
      for (let a = 0; a < size; a++) {
        for (let b = 0; b <= a; b++) {
          let sum = 0;
          for (let level = 0, at = first * m; level < levels; level++, at += size * m) {
            for (let j = 0; j < m; j++) {
              sum += withData[at + a * m + j] * weightedModes[at + b * m + j];
            }
          }
          this.root.derivatives[(offset + a) * width + offset + b] -= 2 * sum;
        }
      }
    }
  }

  /** Adds 2 SΛ (A⁻¹ + E Ω E') to the derivatives by Λ. */
  private addDerivativesThroughPrecision(): void {
    const { width, effectsOfCell, multiplicity } = this.products;
    const { modes, weightedModes, ofCell } = this;
    const { inverse, positions } = this.precision;
    const { derivatives } = this.root;
    const m = this.solution.size;
    for (let cell = 0; cell < effectsOfCell.length; cell += width) {
      this.scaleCell(cell);
      const count = multiplicity ? multiplicity[cell] : 1;
      for (let b = 0; b < width; b++) {
        for (let c = 0; c < width; c++) {
          const left = effectsOfCell[cell + c] * m;
          const right = effectsOfCell[cell + b] * m;
          let sum = count * inverse[positions[(cell + c) * width + b]];
          for (let j = 0; j < m; j++) {
            sum += modes[left + j] * weightedModes[right + j];
          }
          for (let a = b; a < width; a++) {
            derivatives[a * width + b] += 2 * ofCell[a * width + c] * sum;
          }
        }
      }
    }
  }
}
