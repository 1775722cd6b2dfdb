import type { Site } from '../../errors/site.ts';
import { list } from '../../keys/schema.ts';
import { listed } from '../../keys/variants.ts';
import { chanceAbove } from '../../numerics/correlated-maximum.ts';
import { allocate } from '../../numerics/slab.ts';
import type { Alternative } from './hypothesis.ts';
import { type TestResult, tResult } from './test.ts';

/** An event weighs S^rho (1 − S)^gamma, where S is the two groups' pooled survival just before it. */
export type Weight = readonly [rho: number, gamma: number];

export const WEIGHTS = {
  weights: {
    ...list('Fleming-Harrington weights: [rho, gamma] for logrank, and a list of such pairs for maxcombo.', {
      type: ['number', 'array'],
      items: { type: 'number' },
    }),
    minItems: 1,
    maxItems: 10,
  },
} as const;

export function planWeight(written: unknown, site: Site): Weight {
  if (!Array.isArray(written) || written.length !== 2) {
    site.fail('a weight is a pair [rho, gamma], such as [0, 1], which stresses late events');
  }
  const [rho, gamma] = written;
  if (rho < 0 || gamma < 0) {
    site.fail('rho and gamma cannot be negative');
  }
  return [rho, gamma];
}

/** The bounds take the information to grow with the events, which a weighted statistic's does not. */
export function refuseSpending(written: object, site: Site, test: string): void {
  const key = ['spending', 'futility'].find((sequential) => sequential in written);
  if (key) {
    site
      .at(key)
      .failAtKey(
        `${test} takes no '${key}', as it has no group-sequential bounds: it is tested once, at the last look`,
      );
  }
}

export function describeWeights(weights: readonly Weight[]): string {
  return `the weights ${listed(
    weights.map(([rho, gamma]) => `FH(${rho}, ${gamma})`),
    'and',
  )}`;
}

/** The weighted sums of observed less expected events, and their covariance. */
export class WeightedScores {
  private readonly scores: Float64Array;
  /** Its lower triangle. */
  private readonly covariance: Float64Array;
  /** Of each `addTime` in the current stratum. */
  private readonly hazards: Float64Array;
  private readonly excesses: Float64Array;
  private readonly variances: Float64Array;
  private filled = 0;

  constructor(
    private readonly weights: readonly Weight[],
    subjects: number,
  ) {
    this.scores = allocate(Float64Array, weights.length);
    this.covariance = allocate(Float64Array, weights.length ** 2);
    this.hazards = allocate(Float64Array, subjects);
    this.excesses = allocate(Float64Array, subjects);
    this.variances = allocate(Float64Array, subjects);
  }

  /** A stratum's event times come latest first, so their weights are unknown until it ends. */
  addTime(hazard: number, excess: number, variance: number): void {
    this.hazards[this.filled] = hazard;
    this.excesses[this.filled] = excess;
    this.variances[this.filled++] = variance;
  }

  endStratum(): void {
    const { weights, covariance, variances, filled } = this;
    const columns = weights.map((_, index) => this.addScore(index));
    for (let i = 1; i < columns.length; i++) {
      for (let j = 0; j < i; j++) {
        const [own, other] = [columns[i], columns[j]];
        let sum = 0;
        for (let at = 0; at < filled; at++) {
          sum += own[at] * other[at] * variances[at];
        }
        covariance[i * columns.length + j] += sum;
      }
    }
    this.filled = 0;
  }

  /** Adds the stratum to one weight's score and variance, and gives the weight at each of its times. */
  private addScore(index: number): Float64Array {
    const { weights, hazards, excesses, variances } = this;
    const [rho, gamma] = weights[index];
    const column = allocate(Float64Array, this.filled);
    let survival = 1;
    let score = 0;
    let variance = 0;
    for (let at = column.length - 1; at >= 0; at--) {
      const weight = power(survival, rho) * power(1 - survival, gamma);
      column[at] = weight;
      score += weight * excesses[at];
      variance += weight * weight * variances[at];
      survival *= 1 - hazards[at];
    }
    this.scores[index] += score;
    this.covariance[index * weights.length + index] += variance;
    return column;
  }

  /** The weights that have a statistic. One with gamma above 0 has none if all the events are at the first time. */
  informative(): number[] {
    return [...this.weights.keys()].filter((index) => this.covarianceOf(index, index) > 0);
  }

  /** The z that goes furthest towards the alternative, with the chance that any of them goes so far. */
  strongest(alternative: Alternative): TestResult {
    const kept = this.informative();
    const deviation = (index: number): number => Math.sqrt(this.covarianceOf(index, index));
    if (kept.length === 1) {
      return tResult(this.scores[kept[0]] / deviation(kept[0]), Infinity, alternative);
    }
    const signs = { less: [-1], greater: [1], 'two-sided': [1, -1] }[alternative];
    const candidates = signs.flatMap((sign) => kept.map((index) => ({ index, sign, scale: sign / deviation(index) })));
    const levels = candidates.map(({ index, scale }) => this.scores[index] * scale);
    const level = Math.max(...levels);
    const p = chanceAbove(
      level,
      candidates.map((a) => candidates.map((b) => this.covarianceOf(a.index, b.index) * a.scale * b.scale)),
    );
    const statistic = level * candidates[levels.indexOf(level)].sign;
    return { statistic, p, direction: statistic };
  }

  private covarianceOf(i: number, j: number): number {
    return this.covariance[Math.max(i, j) * this.weights.length + Math.min(i, j)];
  }
}

/** The usual exponents are 0 and 1, for which `**` is needlessly slow. */
function power(base: number, exponent: number): number {
  return exponent === 0 ? 1 : exponent === 1 ? base : base ** exponent;
}
