/** The information of a linearised cluster whose records may be censored. The equations are in README.md. */
import { dot } from '../../numerics/dense.ts';
import { LOG_TWO_PI, logNormalCdf, normalQuantile } from '../../numerics/distributions.ts';
import { crossProducts, InformationSum } from './information.ts';
import { normalPoint, type Points } from './limits.ts';
import type { RowLayout } from './linearise.ts';

/** A record's whitened row, and the chance that it is censored. */
export interface LimitedRow {
  readonly row: readonly number[];
  readonly chance: number;
}

/** A record that is censored, or measured, less often than this is taken never to be. */
const NEGLIGIBLE = 1e-4;
/** Censored records that tell the same are each weighed again, given the others, so many times. */
const SWEEPS = 3;

/** Gives the scores of one cluster's data. Each record counts as a normal one of some precision, from 0 to 1. */
class Scorer {
  private readonly slopes: readonly Float64Array[];
  private readonly precisions: Float64Array;
  /** Each record's value times its precision. */
  private readonly weighted: Float64Array;
  /** The mean and covariance of the effects, given the records so far. */
  private readonly mean: Float64Array;
  private readonly covariance: Float64Array;
  /** The covariance of the effects with the prediction of the record last looked at. */
  private readonly gain: Float64Array;

  constructor(
    private readonly layout: RowLayout,
    private readonly rows: readonly (readonly number[])[],
  ) {
    const q = layout.effectCount;
    this.slopes = rows.map((row) => Float64Array.from(row.slice(0, q)));
    this.precisions = new Float64Array(rows.length);
    this.weighted = new Float64Array(rows.length);
    this.mean = new Float64Array(q);
    this.covariance = new Float64Array(q * q);
    this.gain = new Float64Array(q);
  }

  prediction(k: number, effects: Float64Array): number {
    return dot(this.slopes[k], effects);
  }

  /** Starts again from these records alone. */
  measure(records: readonly number[], values: Float64Array): void {
    const q = this.mean.length;
    this.precisions.fill(0);
    this.weighted.fill(0);
    this.mean.fill(0);
    this.covariance.fill(0);
    for (let i = 0; i < q; i++) {
      this.covariance[i * (q + 1)] = 1;
    }
    for (const k of records) {
      this.weigh(k, this.variance(k), 1, values[k]);
    }
  }

  /** Adds records that are known only to be below their limits, by expectation propagation. That is exact for one. */
  censor(records: readonly number[], limits: readonly number[]): void {
    for (let sweep = 0; sweep < (records.length > 1 ? SWEEPS : 1); sweep++) {
      for (const k of records) {
        const variance = this.variance(k);
        const left = 1 - this.precisions[k] * variance;
        const [mean, others] = [(this.prediction(k, this.mean) - variance * this.weighted[k]) / left, variance / left];
        const sd = Math.sqrt(1 + others);
        const z = (limits[k] - mean) / sd;
        const hazard = Math.exp(-(z * z + LOG_TWO_PI) / 2 - logNormalCdf(z));
        const kept = Math.min(1, hazard * (hazard + z));
        const divisor = 1 + (1 - kept) * others;
        this.weigh(k, variance, kept / divisor, (kept * mean - sd * hazard) / divisor);
      }
    }
  }

  /** Writes the gradient of the log-likelihood by the parameters to `score`. */
  score(score: Float64Array): void {
    const { effectCount: q, width, means, ofEffects, ofErrors } = this.layout;
    const { rows, mean, gain } = this;
    score.fill(0);
    for (let k = 0; k < rows.length; k++) {
      const [row, precision, variance] = [rows[k], this.precisions[k], this.variance(k)];
      const error = this.weighted[k] - precision * this.prediction(k, mean);
      let at = q;
      for (const parameter of means) {
        score[parameter] += row[at++] * error;
      }
      for (const parameter of ofEffects) {
        for (let i = 0; i < q; i++) {
          score[parameter] += row[at++] * (error * mean[i] - precision * gain[i]);
        }
      }
      at = width - ofErrors.length;
      for (const parameter of ofErrors) {
        score[parameter] += (row[at++] * (error * error - precision * (1 - precision * variance))) / 2;
      }
    }
  }

  /** The variance of a record's prediction. It leaves that record's `gain`. */
  private variance(k: number): number {
    const { gain, covariance } = this;
    for (let i = 0; i < gain.length; i++) {
      gain[i] = dot(covariance, this.slopes[k], gain.length, i * gain.length);
    }
    return dot(gain, this.slopes[k]);
  }

  /** Gives the record whose `variance` was just taken a new precision and weighted value. */
  private weigh(k: number, variance: number, precision: number, weighted: number): void {
    const { gain, mean, covariance } = this;
    const change = precision - this.precisions[k];
    const divisor = 1 + change * variance;
    const step = (weighted - this.weighted[k] - change * this.prediction(k, mean)) / divisor;
    for (let i = 0, at = 0; i < gain.length; i++) {
      mean[i] += step * gain[i];
      for (let j = 0; j < gain.length; j++) {
        covariance[at++] -= (change * gain[i] * gain[j]) / divisor;
      }
    }
    this.precisions[k] = precision;
    this.weighted[k] = weighted;
  }
}

function addSquare(score: Float64Array, weight: number, total: Float64Array): void {
  for (let a = 0, at = 0; a < score.length; a++) {
    for (let b = 0; b < score.length; b++) {
      total[at++] += weight * score[a] * score[b];
    }
  }
}

/**
 * The information on `p` parameters. That of the records which are mostly measured has a closed form, so the points
 * need only give what censoring changes in it.
 */
export function censoredInformation(
  layout: RowLayout,
  all: readonly LimitedRow[],
  p: number,
  { first, count }: Points,
): Float64Array {
  const total = new Float64Array(p * p);
  const records = all.filter(({ chance }) => chance < 1 - NEGLIGIBLE);
  const rows = records.map(({ row }) => row);
  if (rows.some((row) => row.some(Number.isNaN))) {
    return total.fill(Number.NaN);
  }
  const usual = [...records.keys()].filter((k) => records[k].chance < 0.5);
  const usualRows = usual.map((k) => rows[k]);
  new InformationSum(p).add(layout, crossProducts(layout, usualRows), 1, total);
  if (records.every(({ chance }) => chance < NEGLIGIBLE)) {
    return total;
  }
  const q = layout.effectCount;
  const limits = records.map(({ row, chance }) =>
    chance < NEGLIGIBLE ? -Infinity : normalQuantile(chance) * Math.hypot(1, ...row.slice(0, q)),
  );
  const scorer = new Scorer(layout, rows);
  const [effects, values, score] = [new Float64Array(q), new Float64Array(rows.length), new Float64Array(p)];
  for (let index = first; index < first + count; index++) {
    for (let i = 0; i < q; i++) {
      effects[i] = normalPoint(index, i);
    }
    const [measured, censored]: number[][] = [[], []];
    for (let k = 0; k < rows.length; k++) {
      values[k] = scorer.prediction(k, effects) + normalPoint(index, q + k);
      (values[k] < limits[k] ? censored : measured).push(k);
    }
    if (censored.length === 0 && usual.length === rows.length) {
      continue;
    }
    scorer.measure(measured, values);
    scorer.censor(censored, limits);
    scorer.score(score);
    addSquare(score, 1 / count, total);
    scorer.measure(usual, values);
    scorer.score(score);
    addSquare(score, -1 / count, total);
  }
  return total;
}
