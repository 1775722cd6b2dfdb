import { dot } from '../../numerics/dense.ts';
import type { Fit, Term } from '../fit.ts';
import { type DesignBasis, isEstimable } from './design/basis.ts';
import type { LinearTerm, RegressionEstimates } from './estimates.ts';

export function coefficientTerm(name: string, column: number, { combinations, aliases }: DesignBasis): LinearTerm {
  if (aliases.has(column)) {
    return { name, weights: 'aliased' };
  }
  return { name, weights: new Float64Array(combinations.length).map((_, k) => combinations[k][column]) };
}

/** `ofDesign` holds the contrast's weights on the design's coefficients, or is undefined if the data lack a level. */
export function contrastTerm(name: string, ofDesign: Float64Array | undefined, basis: DesignBasis): LinearTerm {
  if (!ofDesign) {
    return { name, weights: 'unidentified' };
  }
  if (!isEstimable(basis, ofDesign)) {
    return { name, weights: 'aliased' };
  }
  return { name, weights: Float64Array.from(basis.combinations, (combination) => dot(combination, ofDesign)) };
}

/** A term before its standard error is known. An ordinary one is a weighted sum of some of the estimates. */
interface PendingTerm {
  readonly term: Omit<Term, 'standardError'>;
  readonly parts: readonly { readonly at: number; readonly weight: number }[];
}

/** The coefficients, the variance terms and the contrasts, with the covariance of those that are ordinary. */
export function tabulateTerms(
  coefficients: readonly LinearTerm[],
  contrasts: readonly LinearTerm[],
  estimates: RegressionEstimates,
): Pick<Fit, 'terms' | 'covariance'> {
  const rank = estimates.coefficients.length;
  const pending = [
    ...coefficients.map((term) => pendingLinear(term, estimates)),
    ...estimates.variances.map(
      ({ name, estimate, scale, mark }, at): PendingTerm => ({
        term: { name, estimate, df: Number.NaN, scale, mark },
        parts: [{ at: rank + at, weight: 1 }],
      }),
    ),
    ...contrasts.map((term) => pendingLinear(term, estimates)),
  ];
  const ordinary = pending.filter(({ term }) => !term.mark);
  const matrix = covarianceOf(ordinary, estimates.covariance, rank + estimates.variances.length);
  let next = 0;
  const terms = pending.map(({ term: { name, estimate, df, scale, mark } }): Term => {
    const standardError = mark ? Number.NaN : Math.sqrt(matrix[next++ * (ordinary.length + 1)]);
    return { name, estimate, standardError, df, scale, mark };
  });
  return { terms, covariance: { names: ordinary.map(({ term }) => term.name), matrix } };
}

function pendingLinear({ name, weights }: LinearTerm, estimates: RegressionEstimates): PendingTerm {
  if (typeof weights === 'string' || estimates.isSeparated?.(weights)) {
    const mark = typeof weights === 'string' ? weights : 'separated';
    return { term: { name, estimate: Number.NaN, df: Number.NaN, mark }, parts: [] };
  }
  const parts: { at: number; weight: number }[] = [];
  for (let at = 0; at < weights.length; at++) {
    if (weights[at] !== 0) {
      parts.push({ at, weight: weights[at] });
    }
  }
  const df = estimates.degreesOfFreedom?.(weights) ?? Number.POSITIVE_INFINITY;
  return { term: { name, estimate: dot(weights, estimates.coefficients), df }, parts };
}

function covarianceOf(pending: readonly PendingTerm[], ofEstimates: Float64Array, order: number): Float64Array {
  const size = pending.length;
  const matrix = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let sum = 0;
      for (const a of pending[i].parts) {
        for (const b of pending[j].parts) {
          sum += a.weight * ofEstimates[a.at * order + b.at] * b.weight;
        }
      }
      matrix[i * size + j] = matrix[j * size + i] = sum;
    }
  }
  return matrix;
}
