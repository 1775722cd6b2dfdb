import { addWeighted, combineColumns } from '../design/sparse-rows.ts';
import {
  blockDiagonal,
  deviationTerm,
  type Predictions,
  type RegressionEstimates,
  type VarianceTerm,
} from '../estimates.ts';
import type { NormalMixed, RandomTerm } from '../plan.ts';
import { fitMean, type Regression } from '../regression.ts';
import { joinEstimates, normalInference } from '../satterthwaite.ts';
import { Unfittable } from '../unfittable.ts';
import { searchVariances, type VarianceOptimum } from '../variance-search.ts';
import { type CovarianceRoot, createCovarianceRoot, nestedCovariances, SINGULAR } from './covariance-root.ts';
import { formCrossProducts, poolSubjects } from './cross-products.ts';
import { layOutEffects, type RandomEffects, spreadOverRows } from './effects.ts';
import { mixedKenwardRoger } from './kenward-roger.ts';
import { momentEstimates } from './moment-start.ts';
import { ProfiledDeviance } from './profiled-deviance.ts';

/** lme4's `lmer`, with lmerTest's degrees of freedom. */
export function fitLinearMixed(
  regression: Regression,
  { random, reml, kenwardRoger }: NormalMixed & { readonly random: readonly RandomTerm[] },
): RegressionEstimates {
  const { frame, basis } = regression;
  const { rows, columns } = basis.matrix;
  const effects = layOutEffects(frame, random);
  if (effects.blocks.some(({ levels, size }) => levels * size >= rows)) {
    throw new Unfittable('a random term has as many effects as there are rows, so it cannot be told from the residual');
  }
  const mean = fitMean(regression);
  const products = formCrossProducts(effects, basis.matrix, mean.residuals);
  const total = blockDiagonal(basis.gram, Float64Array.of(mean.sumOfSquares));
  const residualDf = reml ? rows - columns : rows;
  const root = createCovarianceRoot(effects);
  const pooled = poolSubjects(products);
  const deviance = new ProfiledDeviance(pooled, root, total, residualDf, reml);
  const { solution } = deviance;
  const variances = (): VarianceTerm[] => {
    const sigma = Math.sqrt(solution.sumOfSquares / residualDf);
    return [...root.terms(sigma), deviationTerm('sigma', sigma)];
  };
  const start = nestedCovariances(effects, regression.restartFrom) ?? momentEstimates(effects, root, deviance, rows);
  const optimum = searchVariances({
    start: Float64Array.from(root.pointFor(start)),
    roots: root.variableCount,
    deriveEstimates: () =>
      joinEstimates(
        variances(),
        solution.covariance.map((value) => (value * solution.sumOfSquares) / residualDf),
      ),
    deviance(point: Float64Array, gradient: Float64Array): number {
      root.moveTo(point);
      const value = deviance.evaluate();
      root.writeGradient(gradient);
      return value;
    },
  });
  const terms = variances();
  const coefficients = mean.coefficients.map((value, j) => value + solution.coefficients[j]);
  const adjusted = kenwardRoger
    ? mixedKenwardRoger({
        products: pooled,
        blocks: effects.blocks,
        root: root.matrix,
        covariance: solution.covariance.slice(),
        residualDf,
      })
    : undefined;
  const correction = adjusted?.correction.map((value) => (value * solution.sumOfSquares) / residualDf);
  return {
    coefficients,
    variances: terms,
    ...normalInference(withResidualVariance(optimum, terms, residualDf), terms.length, correction),
    ...(adjusted && { degreesOfFreedom: adjusted.degreesOfFreedom }),
    minus2LogLikelihood: optimum.deviance + (reml ? basis.logScale : 0),
    boundary: root.isSingular() ? SINGULAR : undefined,
    predict(): Predictions {
      const unpooled = pooled === products ? deviance : new ProfiledDeviance(products, root, total, residualDf, reml);
      const population = combineColumns(basis.matrix, coefficients, regression.offset);
      const individual = addEffects(population, effects, root, unpooled.standardisedEffects());
      const sigma = terms[terms.length - 1].estimate;
      const weighted = individual.map((value, row) => (regression.response[row] - value) / sigma);
      return { population, individual, weighted };
    },
  };
}

/**
 * Adds the variable that was profiled out: log σ² less its best value for the others. It is independent of them, has
 * the variance 2/df, and multiplies every variance.
 */
function withResidualVariance(optimum: VarianceOptimum, terms: readonly VarianceTerm[], df: number): VarianceOptimum {
  const power = (at: number): number => (at >= terms.length ? 1 : terms[at].scale?.kind === 'log' ? 0.5 : 0);
  return {
    ...optimum,
    jacobian: [...optimum.jacobian, optimum.estimates.map((value, at) => value * power(at))],
    covariance: blockDiagonal(optimum.covariance, Float64Array.of(2 / df)),
  };
}

/** Adds the random part, ZΛu, to the predictions. */
function addEffects(
  predictions: Float64Array,
  { width, cells, effectsOfCell }: RandomEffects,
  root: CovarianceRoot,
  modes: Float64Array,
): Float64Array {
  const sum = predictions.slice();
  for (let b = 0; b < width; b++) {
    const values = new Float64Array(sum.length);
    root.load(b, values);
    addWeighted({ column: spreadOverRows(cells, effectsOfCell, width, b), values }, modes, sum);
  }
  return sum;
}
