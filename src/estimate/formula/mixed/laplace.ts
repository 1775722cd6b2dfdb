import { dot, multiply } from '../../../numerics/dense.ts';
import {
  selectedInverse,
  sparseCholesky,
  sparseLogDeterminant,
  sparseSolveLower,
  sparseSolveUpper,
} from '../../../numerics/sparse-cholesky.ts';
import type { Family } from '../families.ts';
import type { CovarianceRoot } from './covariance-root.ts';
import { effectCount, type RandomEffects } from './effects.ts';
import { createPrecision, type Precision, resetToIdentity } from './precision.ts';

const MOST_ITERATIONS = 100;
/** The Hessian is taken by differences of the gradient, so the modes must be good to many digits. */
const MODE_TOLERANCE = 1e-11;

/**
 * Laplace's deviance, −2 log p(y | η) + u'u + log |A|, at the mode u, where η = fixed + ZΛu and A = I + Λ'Z'WZΛ.
 * Its exact slopes allow for the movement of the mode, through one more solve with A (Kristensen and others, 2016).
 */
export class LaplaceDeviance {
  /** η at the mode. */
  readonly predictor: Float64Array;
  /** The deviance's slope in each row's fixed part, and in its score and its weight. */
  readonly slopeInFixed: Float64Array;
  readonly slopeInScore: Float64Array;
  readonly slopeInWeight: Float64Array;
  private readonly effects: RandomEffects;
  private readonly root: CovarianceRoot;
  private readonly family: Family;
  private readonly precision: Precision;
  /** ZΛ, and ZΛA⁻¹, at each row's effects. */
  private readonly loadings: Float64Array;
  private readonly spread: Float64Array;
  private readonly modes: Float64Array;
  private readonly step: Float64Array;

  constructor(effects: RandomEffects, root: CovarianceRoot, family: Family) {
    const count = effectCount(effects.strata);
    const rows = effects.cells.codes.length;
    this.effects = effects;
    this.root = root;
    this.family = family;
    this.precision = createPrecision(count, effects.effectsOfCell, effects.width);
    this.predictor = new Float64Array(rows);
    this.slopeInFixed = new Float64Array(rows);
    this.slopeInScore = new Float64Array(rows);
    this.slopeInWeight = new Float64Array(rows);
    this.loadings = new Float64Array(effects.values.length);
    this.spread = new Float64Array(effects.values.length);
    this.modes = new Float64Array(count);
    this.step = new Float64Array(count);
  }

  /** The deviance at the root's present value. Writes the slopes, the root's too. */
  evaluate(fixed: Float64Array): number {
    const { width, values } = this.effects;
    const { pattern, factor, inverse } = this.precision;
    multiply(values, this.root.matrix, fixed.length, width, width, this.loadings);
    const penalised = this.findModes(fixed);
    if (Number.isNaN(penalised)) {
      this.modes.fill(0);
      return penalised;
    }
    selectedInverse(pattern, factor, inverse);
    this.writeLeverages();
    this.solveStep();
    this.writeSlopes();
    return penalised + sparseLogDeterminant(pattern, factor);
  }

  /** Newton's method, from the last modes of this fit. Leaves the factor of A. */
  private findModes(fixed: Float64Array): number {
    const { modes, step, precision } = this;
    let value = this.penalisedDeviance(fixed);
    for (let iteration = 0; iteration < MOST_ITERATIONS && Number.isFinite(value); iteration++) {
      this.assemble();
      sparseCholesky(precision.pattern, precision.factor);
      this.solveStep();
      let largest = 0;
      for (let at = 0; at < step.length; at++) largest = Math.max(largest, Math.abs(step[at]));
      if (largest < MODE_TOLERANCE) return value;
      const ceiling = value + 1e-9 * (1 + Math.abs(value));
      for (let share = 1; Math.abs(share) > 1e-12; share = -Math.abs(share) / 2) {
        for (let at = 0; at < step.length; at++) modes[at] += share * step[at];
        value = this.penalisedDeviance(fixed);
        if (value <= ceiling) break;
      }
    }
    return Number.NaN;
  }

  private penalisedDeviance(fixed: Float64Array): number {
    const { width, cells, effectsOfCell } = this.effects;
    const { predictor, loadings, modes } = this;
    for (let row = 0; row < fixed.length; row++) {
      const cell = cells.codes[row] * width;
      let sum = fixed[row];
      for (let a = 0; a < width; a++) sum += loadings[row * width + a] * modes[effectsOfCell[cell + a]];
      predictor[row] = sum;
    }
    return dot(modes, modes) - 2 * this.family.evaluate(predictor);
  }

  /** Writes A, and the score of the modes into `step`. */
  private assemble(): void {
    const { width, cells, effectsOfCell } = this.effects;
    const { loadings, modes, step, precision } = this;
    const { factor, positions } = precision;
    const { score, weight } = this.family;
    resetToIdentity(precision);
    for (let at = 0; at < step.length; at++) step[at] = -modes[at];
    for (let row = 0; row < score.length; row++) {
      const cell = cells.codes[row] * width;
      for (let a = 0; a < width; a++) {
        const loading = loadings[row * width + a];
        step[effectsOfCell[cell + a]] += loading * score[row];
        for (let b = 0; b <= a; b++)
          factor[positions[(cell + a) * width + b]] += weight[row] * loading * loadings[row * width + b];
      }
    }
  }

  private solveStep(): void {
    const { pattern, factor } = this.precision;
    sparseSolveLower(pattern, factor, this.step, 1);
    sparseSolveUpper(pattern, factor, this.step, 1);
  }

  /** Writes the slope of log |A| in each weight, and its slope in the modes into `step`. */
  private writeLeverages(): void {
    const { width, cells, effectsOfCell } = this.effects;
    const { loadings, spread, step, slopeInWeight } = this;
    const { inverse, positions } = this.precision;
    const { weightSlope } = this.family;
    step.fill(0);
    for (let row = 0; row < weightSlope.length; row++) {
      const cell = cells.codes[row] * width;
      let leverage = 0;
      for (let a = 0; a < width; a++) {
        let sum = 0;
        for (let b = 0; b < width; b++) sum += inverse[positions[(cell + a) * width + b]] * loadings[row * width + b];
        spread[row * width + a] = sum;
        leverage += sum * loadings[row * width + a];
      }
      slopeInWeight[row] = leverage;
      for (let a = 0; a < width; a++)
        step[effectsOfCell[cell + a]] += loadings[row * width + a] * leverage * weightSlope[row];
    }
  }

  /** While `step` holds A⁻¹ times the slope of log |A| in the modes. */
  private writeSlopes(): void {
    const { width, values, cells, effectsOfCell } = this.effects;
    const { loadings, spread, step, modes, slopeInFixed, slopeInScore, slopeInWeight } = this;
    const { score, weight, weightSlope } = this.family;
    const { slopes } = this.root;
    slopes.fill(0);
    for (let row = 0; row < score.length; row++) {
      const cell = cells.codes[row] * width;
      let ofScore = 0;
      for (let a = 0; a < width; a++) ofScore += loadings[row * width + a] * step[effectsOfCell[cell + a]];
      const ofFixed = slopeInWeight[row] * weightSlope[row] - ofScore * weight[row] - 2 * score[row];
      slopeInScore[row] = ofScore;
      slopeInFixed[row] = ofFixed;
      for (let b = 0; b < width; b++) {
        const effect = effectsOfCell[cell + b];
        const ofLoading =
          ofFixed * modes[effect] + score[row] * step[effect] + 2 * weight[row] * spread[row * width + b];
        for (let a = b; a < width; a++) slopes[a * width + b] += values[row * width + a] * ofLoading;
      }
    }
  }
}
