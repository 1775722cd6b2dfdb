import type { Term } from '../fit.ts';

/** A coefficient or a contrast: its weights on the basis's coefficients, or why it has no estimate. */
export interface LinearTerm {
  readonly name: string;
  readonly weights: Float64Array | 'aliased' | 'unidentified' | 'separated';
}

export type VarianceTerm = Pick<Term, 'name' | 'estimate' | 'scale' | 'mark'>;

/** One value for each row, on the scale of the response. */
export interface Predictions {
  readonly population: Float64Array;
  readonly individual: Float64Array;
  /** The residual from `individual`, in standard deviations. */
  readonly weighted: Float64Array;
}

/** A row x with the score s moves the coefficients by about `bread`·x·s. */
export interface Influence {
  /** The derivative of each row's log-likelihood by its linear predictor. */
  readonly scores: Float64Array;
  /** The covariance of the coefficients if the model is right. */
  readonly bread: Float64Array;
}

/** What each kind of regression gives. Coefficients and `weights` are those of the design's basis. */
export interface RegressionEstimates {
  readonly coefficients: Float64Array;
  /** An ordinal model's, which take the place of its intercept. */
  readonly thresholds?: readonly LinearTerm[];
  readonly variances: readonly VarianceTerm[];
  /** The covariance matrix of the coefficients and then the variance terms. */
  readonly covariance: Float64Array;
  readonly minus2LogLikelihood: number;
  /** The sample size in the BIC, where it is not the number of rows. */
  readonly bicCount?: number;
  /** Why the fit is on a boundary. */
  readonly boundary?: string;
  /** The degrees of freedom of a weighted sum of the coefficients. Without this, tests are z tests. */
  degreesOfFreedom?(weights: Float64Array): number;
  /** Whether separated data leave that sum with no finite estimate. */
  isSeparated?(weights: Float64Array): boolean;
  predict?(): Predictions;
  /** For a model whose rows are independent. */
  influence?(): Influence;
}

export function deviationTerm(name: string, estimate: number): VarianceTerm {
  return { name, estimate, scale: { kind: 'log' }, mark: estimate === 0 ? 'boundary' : undefined };
}

export function correlationTerm(name: string, estimate: number, mark?: Term['mark']): VarianceTerm {
  return { name, estimate, scale: { kind: 'fisher' }, mark };
}

/** The standard deviations of some effects, then each one's correlations with later ones, as lme4 names them. */
export function varianceNames(effects: readonly string[], grouping: string): string[] {
  return [
    ...effects.map((effect) => `sd_${effect}|${grouping}`),
    ...effects.flatMap((first, at) => effects.slice(at + 1).map((second) => `cor_${second}.${first}|${grouping}`)),
  ];
}

/** A covariance matrix as the terms that `varianceNames` names. */
export function varianceTerms(names: readonly string[], covariance: Float64Array, singular: boolean): VarianceTerm[] {
  const size = Math.sqrt(covariance.length);
  const terms = names.slice(0, size).map((name, i) => deviationTerm(name, Math.sqrt(covariance[i * size + i])));
  for (let i = 0; i < size; i++) {
    for (let j = i + 1; j < size; j++) {
      const correlation = Math.max(-1, Math.min(1, covariance[j * size + i] / (terms[i].estimate * terms[j].estimate)));
      const mark = singular ? 'boundary' : Number.isNaN(correlation) ? 'unidentified' : undefined;
      terms.push(correlationTerm(names[terms.length], correlation, mark));
    }
  }
  return terms;
}

/** The covariance matrix of two sets of estimates that are independent of each other. */
export function blockDiagonal(first: Float64Array, second: Float64Array): Float64Array {
  const [a, b] = [Math.sqrt(first.length), Math.sqrt(second.length)];
  const matrix = new Float64Array((a + b) ** 2);
  for (let i = 0; i < a; i++) {
    matrix.set(first.subarray(i * a, (i + 1) * a), i * (a + b));
  }
  for (let i = 0; i < b; i++) {
    matrix.set(second.subarray(i * b, (i + 1) * b), (a + i) * (a + b) + a);
  }
  return matrix;
}
