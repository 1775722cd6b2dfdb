import { Matrix } from 'ml-matrix';
import { addMultiple, solveUpper } from '../../../numerics/dense.ts';
import { shrinkCorrelations } from '../../../numerics/ridge.ts';
import type { Fit } from '../../fit.ts';
import { type VarianceTerm, varianceTerms } from '../estimates.ts';
import type { RandomEffects, TermEffects } from './effects.ts';

/**
 * Λ, the lower triangular root of the covariance of one row's effects (relative to sigma, in a linear model). Its
 * elements are the hyperbolic sines of the search's variables, which can so reach zero and very large values alike.
 */
export interface CovarianceRoot {
  readonly matrix: Float64Array;
  /** The deviance's derivative by each element, for the likelihood to write. */
  readonly derivatives: Float64Array;
  readonly variableCount: number;
  moveTo(point: Float64Array): void;
  writeGradient(gradient: Float64Array): void;
  /** Writes what multiplies one of each row's standardised effects: a column of ZΛ. */
  load(effect: number, values: Float64Array): void;
  terms(sigma: number): VarianceTerm[];
  isSingular(): boolean;
  /**
   * The variables for each term's covariance, in its standardised units, or else for independent effects of that SD.
   */
  pointFor(covariances: readonly Float64Array[] | undefined, deviation?: number): number[];
}

export const SINGULAR = 'a variance is zero, or a correlation is ±1';

/**
 * Added to a nested fit's variances, since a search that starts at zero for an effect that it lacks would stay there.
 */
const RESTART_VARIANCE = 1e-3;

export function createCovarianceRoot({ blocks, width, columns }: RandomEffects): CovarianceRoot {
  const matrix = new Float64Array(width * width);
  const derivatives = new Float64Array(width * width);
  const elements = blocks.flatMap(({ offset, size }) =>
    lowerTriangle(size).map(([i, j]) => (offset + i) * width + offset + j),
  );
  const isSingular = ({ offset, size }: TermEffects): boolean =>
    [...Array(size).keys()].some((i) => matrix[(offset + i) * (width + 1)] === 0);
  return {
    matrix,
    derivatives,
    variableCount: elements.length,
    moveTo(point: Float64Array): void {
      for (let at = 0; at < elements.length; at++) {
        matrix[elements[at]] = Math.sinh(point[at]);
      }
    },
    writeGradient(gradient: Float64Array): void {
      for (let at = 0; at < elements.length; at++) {
        gradient[at] = derivatives[elements[at]] * Math.sqrt(1 + matrix[elements[at]] ** 2);
      }
    },
    load(effect: number, values: Float64Array): void {
      values.fill(0);
      for (let a = effect; a < width; a++) {
        addMultiple(columns[a], matrix[a * width + effect], values);
      }
    },
    terms: (sigma) =>
      blocks.flatMap((block) =>
        varianceTerms(block.names, covarianceOf(block, matrix, width, sigma), isSingular(block)),
      ),
    isSingular: () => blocks.some(isSingular),
    pointFor: (covariances, deviation = 1) =>
      blocks.flatMap(({ size }, at) => {
        // A start's correlations are shrunk until it is well clear of singular.
        const root = covariances && shrinkCorrelations(covariances[at], size, 0.05, 0.1)?.factor;
        return lowerTriangle(size).map(([i, j]) => Math.asinh(root ? root[i * size + j] : i === j ? deviation : 0));
      }),
  };
}

function lowerTriangle(size: number): [row: number, column: number][] {
  return [...Array(size).keys()].flatMap((i) => Array.from({ length: i + 1 }, (_, j): [number, number] => [i, j]));
}

/** The covariance of a term's effects, in the units in which the formula has them. */
function covarianceOf(
  { offset, size, units }: TermEffects,
  root: Float64Array,
  width: number,
  sigma: number,
): Float64Array {
  const covariance = new Float64Array(size * size);
  const column = new Float64Array(size);
  for (let k = 0; k < size; k++) {
    for (let i = 0; i < size; i++) {
      column[i] = sigma * root[(offset + i) * width + offset + k];
    }
    solveUpper(units, size, column);
    for (let i = 0; i < size; i++) {
      for (let j = 0; j < size; j++) {
        covariance[i * size + j] += column[i] * column[j];
      }
    }
  }
  return covariance;
}

/** Each term's covariance as a nested fit found it: the reverse of `covarianceOf`. */
export function nestedCovariances(
  { blocks }: RandomEffects,
  nested: Pick<Fit, 'terms'> | undefined,
): Float64Array[] | undefined {
  return nested && blocks.map((block) => covarianceIn(nested, block));
}

function covarianceIn(fit: Pick<Fit, 'terms'>, { names, size, units }: TermEffects): Float64Array {
  const estimate = (name: string): number => fit.terms.find((term) => term.name === name)?.estimate || 0;
  const deviations = names.slice(0, size).map((name) => estimate(name) / (estimate('sigma') || 1));
  const covariance = Matrix.zeros(size, size);
  for (let i = 0, next = size; i < size; i++) {
    for (let j = i; j < size; j++) {
      const entry = (i === j ? 1 : estimate(names[next++])) * deviations[i] * deviations[j];
      covariance.set(i, j, entry).set(j, i, entry);
    }
  }
  const scaling = Matrix.from1DArray(size, size, units);
  const standardised = scaling.transpose().mmul(covariance.mmul(scaling));
  return Float64Array.from(standardised.add(Matrix.eye(size, size, RESTART_VARIANCE)).to1DArray());
}
