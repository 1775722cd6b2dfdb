import { addMultiple, dot, multiplyRows } from '../../../numerics/dense.ts';
import { takeHalvedStep } from '../../../numerics/newton.ts';
import {
  selectedInverse,
  sparseCholesky,
  sparseLogDeterminant,
  sparseSolveLower,
  sparseSolveUpper,
} from '../../../numerics/sparse-cholesky.ts';
import { addWeighted, type SparseSlot, scatterProducts } from '../design/sparse-rows.ts';
import type { Family } from '../families.ts';
import type { CovarianceRoot } from './covariance-root.ts';
import { effectCount, type RandomEffects, spreadOverRows } from './effects.ts';
import { createPrecision, type Precision, resetToIdentity } from './precision.ts';

const MOST_ITERATIONS = 100;
/** The Hessian is taken by differences of the gradient, so the modes must be good to many digits. */
const MODE_TOLERANCE = 1e-11;

/** One of the effects that act on each row. */
interface Loading extends SparseSlot {
  readonly column: Int32Array;
  /** Where A keeps the element of this effect and each of the row's others. */
  readonly positions: readonly Int32Array[];
  /** Its column of ZΛA⁻¹, as `values` is of ZΛ. */
  readonly spread: Float64Array;
}

/**
 * Laplace's deviance, −2 log p(y | η) + u'u + log |A|, at the mode u, where η = fixed + ZΛu and A = I + Λ'Z'WZΛ.
 * Its exact derivatives allow for the movement of the mode, through one more solve with A.
 */
export class LaplaceDeviance {
  /** η at the mode. */
  readonly predictor: Float64Array;
  /** The deviance's derivative by each row's fixed part, and by its score and its weight. */
  readonly derivativeByFixed: Float64Array;
  readonly derivativeByScore: Float64Array;
  readonly derivativeByWeight: Float64Array;
  private readonly precision: Precision;
  private readonly loadings: readonly Loading[];
  private readonly modes: Float64Array;
  private readonly step: Float64Array;
  private readonly ofRows: Float64Array;
  /** Whether the arrays hold the mode of an earlier evaluation, which is then the start for the next. */
  private settled = false;

  constructor(
    private readonly effects: RandomEffects,
    private readonly root: CovarianceRoot,
    private readonly family: Family,
  ) {
    const { width, cells, columns } = effects;
    const count = effectCount(effects.factors);
    const perRow = (): Float64Array => new Float64Array(cells.codes.length);
    this.precision = createPrecision(count, effects.effectsOfCell, width);
    this.loadings = columns.map((_, a) => ({
      column: spreadOverRows(cells, effects.effectsOfCell, width, a),
      values: perRow(),
      spread: perRow(),
      positions: columns.map((_, b) => spreadOverRows(cells, this.precision.positions, width * width, a * width + b)),
    }));
    this.predictor = perRow();
    this.derivativeByFixed = perRow();
    this.derivativeByScore = perRow();
    this.derivativeByWeight = perRow();
    this.ofRows = perRow();
    this.modes = new Float64Array(count);
    this.step = new Float64Array(count);
  }

  /** The deviance at the root's present value. Writes the derivatives, the root's too. */
  evaluate(fixed: Float64Array): number {
    const { pattern, factor, inverse } = this.precision;
    for (const [effect, { values }] of this.loadings.entries()) {
      this.root.load(effect, values);
    }
    if (this.settled) {
      this.anticipateModes(fixed);
    }
    const penalised = this.findModes(fixed);
    this.settled = !Number.isNaN(penalised);
    if (!this.settled) {
      this.modes.fill(0);
      return penalised;
    }
    selectedInverse(pattern, factor, inverse);
    this.writeLeverages();
    this.writeDerivatives();
    return penalised + sparseLogDeterminant(pattern, factor);
  }

  /** A Newton step on the last evaluation's quadratic model, which spares one evaluation of the likelihood. */
  private anticipateModes(fixed: Float64Array): void {
    const { predictor, ofRows } = this;
    const { score, weight } = this.family;
    this.predict(fixed, ofRows);
    for (let row = 0; row < ofRows.length; row++) {
      score[row] -= weight[row] * (ofRows[row] - predictor[row]);
    }
    this.findStep();
    addMultiple(this.step, 1, this.modes);
  }

  /** Finds the modes by Newton's method, and gives the penalised deviance. `precision` then holds the factor of A. */
  private findModes(fixed: Float64Array): number {
    const { modes, step } = this;
    let value = this.penalisedDeviance(fixed);
    for (let iteration = 0; iteration < MOST_ITERATIONS && Number.isFinite(value); iteration++) {
      this.findStep();
      if (dot(step, step) < MODE_TOLERANCE ** 2 * step.length) {
        return value;
      }
      value = takeHalvedStep(modes, step, value, () => this.penalisedDeviance(fixed));
    }
    return Number.NaN;
  }

  private predict(fixed: Float64Array, predictor: Float64Array): void {
    predictor.set(fixed);
    for (const loading of this.loadings) {
      addWeighted(loading, this.modes, predictor);
    }
  }

  private penalisedDeviance(fixed: Float64Array): number {
    this.predict(fixed, this.predictor);
    return dot(this.modes, this.modes) - 2 * this.family.evaluate(this.predictor);
  }

  /** Factors A, and writes the Newton step. */
  private findStep(): void {
    const { loadings, modes, step, precision, ofRows } = this;
    resetToIdentity(precision);
    for (let at = 0; at < step.length; at++) {
      step[at] = -modes[at];
    }
    for (const [a, { values, positions }] of loadings.entries()) {
      multiplyRows(values, this.family.weight, ofRows);
      for (let b = 0; b <= a; b++) {
        scatterProducts(ofRows, loadings[b].values, positions[b], 1, 0, precision.factor);
      }
    }
    sparseCholesky(precision.pattern, precision.factor);
    this.solveFor(this.family.score);
  }

  /** step = A⁻¹ (step + Λ'Z' v). */
  private solveFor(v: Float64Array): void {
    const { pattern, factor } = this.precision;
    for (const { column, values } of this.loadings) {
      scatterProducts(values, v, column, 1, 0, this.step);
    }
    sparseSolveLower(pattern, factor, this.step, 1);
    sparseSolveUpper(pattern, factor, this.step, 1);
  }

  /** Writes the derivative of log |A| by each weight, and into `step` A⁻¹ times its derivative by the modes. */
  private writeLeverages(): void {
    const { loadings, derivativeByWeight } = this;
    derivativeByWeight.fill(0);
    for (const { values, spread, positions } of loadings) {
      spread.fill(0);
      for (const [b, other] of loadings.entries()) {
        addWeighted({ column: positions[b], values: other.values }, this.precision.inverse, spread);
      }
      for (let row = 0; row < spread.length; row++) {
        derivativeByWeight[row] += spread[row] * values[row];
      }
    }
    this.step.fill(0);
    this.solveFor(multiplyRows(derivativeByWeight, this.family.weightDerivative, this.ofRows));
  }

  private writeDerivatives(): void {
    const { width, columns } = this.effects;
    const { loadings, step, modes, derivativeByFixed, derivativeByScore, derivativeByWeight, ofRows } = this;
    const { score, weight, weightDerivative } = this.family;
    derivativeByScore.fill(0);
    for (const loading of loadings) {
      addWeighted(loading, step, derivativeByScore);
    }
    for (let row = 0; row < score.length; row++) {
      derivativeByFixed[row] =
        derivativeByWeight[row] * weightDerivative[row] - derivativeByScore[row] * weight[row] - 2 * score[row];
    }
    for (const [b, { column, spread }] of loadings.entries()) {
      for (let row = 0; row < score.length; row++) {
        ofRows[row] =
          derivativeByFixed[row] * modes[column[row]] + score[row] * step[column[row]] + 2 * weight[row] * spread[row];
      }
      for (let a = b; a < width; a++) {
        this.root.derivatives[a * width + b] = dot(columns[a], ofRows);
      }
    }
  }
}
