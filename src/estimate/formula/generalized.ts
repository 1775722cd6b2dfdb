import { cholesky, choleskyInverse } from '../../numerics/dense.ts';
import { type LogLikelihood, type Maximum, maximiseConcave, SEPARATED } from './concave.ts';
import { combineColumns, combineRows, crossProduct } from './design/sparse-rows.ts';
import { blockDiagonal, type Predictions, type RegressionEstimates, type VarianceTerm } from './estimates.ts';
import { binomial, type Family, negativeBinomial, poisson } from './families.ts';
import type { FamilyName } from './plan.ts';
import { leastSquares, type Regression } from './regression.ts';
import { Unfittable } from './unfittable.ts';
import { deltaCovariance, searchVariances } from './variance-search.ts';

export const NOT_OVERDISPERSED = 'the counts vary no more than Poisson counts, so theta is infinite';

/** The binomial or Poisson fit, from which the fits with a dispersion or random effects start. */
interface PlainFit extends Maximum {
  readonly family: Family;
}

function fitPlain(regression: Regression, name: FamilyName): PlainFit {
  const { basis, response, offset } = regression;
  const family = name === 'binomial' ? binomial(response) : poisson(response);
  const guess = response.map(name === 'binomial' ? (y) => 4 * y - 2 : (y) => Math.log(y + 0.5));
  const start = leastSquares(basis, guess, offset).coefficients;
  return { ...maximiseConcave(likelihoodOf(regression, family), start), family };
}

/** A model with variances starts from the plain fit, unless that is perfect and leaves them nothing to explain. */
export function startFromPlain(regression: Regression, name: FamilyName): PlainFit {
  const plain = fitPlain(regression, name);
  if (plain.separation && plain.logLikelihood > -1e-6) {
    throw new Unfittable('the data are completely separated');
  }
  return plain;
}

function likelihoodOf({ basis: { matrix }, offset }: Regression, family: Family, held?: Maximum): LogLikelihood {
  const predictor = new Float64Array(matrix.rows);
  return (coefficients, gradient, information) => {
    const value = family.evaluate(combineColumns(matrix, coefficients, offset, predictor));
    combineRows(matrix, family.score, gradient);
    crossProduct(matrix, family.weight, information);
    return held ? value + holdRunaways(held, coefficients, gradient, information) : value;
  };
}

/**
 * Data that are separated stay so in any larger model. This log-likelihood, to be added to that model's, tethers the
 * runaway coefficients where the plain fit left them; it adds its derivatives too.
 */
export function holdRunaways(
  plain: Maximum,
  coefficients: Float64Array,
  gradient: Float64Array,
  information?: Float64Array,
): number {
  let value = 0;
  for (const j of plain.separation?.runaways ?? []) {
    const distance = coefficients[j] - plain.coefficients[j];
    value -= (distance * distance) / 2;
    gradient[j] -= distance;
    if (information) {
      information[j * coefficients.length + j] += 1;
    }
  }
  return value;
}

/** R's `glm`, and MASS's `glm.nb`. */
export function fitGeneralized(regression: Regression, name: FamilyName): RegressionEstimates {
  if (name === 'negativeBinomial') {
    return fitNegativeBinomial(regression, startFromPlain(regression, name));
  }
  const { coefficients, covariance, logLikelihood, separation, family } = fitPlain(regression, name);
  return {
    coefficients,
    variances: [],
    covariance,
    minus2LogLikelihood: -2 * logLikelihood,
    boundary: separation && SEPARATED,
    isSeparated: separation?.affects,
    influence: () => ({ scores: scoresAt(regression, family, coefficients), bread: covariance }),
    predict: () => predictMeans(regression, family, coefficients),
  };
}

/** The search's variable for the negative binomial: the square of its hyperbolic sine is the dispersion 1/theta. */
export const DISPERSION = {
  start: 0.5,
  value: (root: number): number => Math.sinh(root) ** 2,
  derivative: (root: number): number => Math.sinh(2 * root),
  term: (root: number): VarianceTerm => ({
    name: 'theta',
    estimate: Math.sinh(root) ** -2,
    scale: { kind: 'log' },
    mark: root === 0 ? 'boundary' : undefined,
  }),
} as const;

/** The coefficients are profiled out. Their covariance is from the expected information, as in `glm.nb`. */
function fitNegativeBinomial(regression: Regression, plain: PlainFit): RegressionEstimates {
  const { basis, response, offset } = regression;
  const family = negativeBinomial(response);
  const likelihood = likelihoodOf(regression, family, plain);
  const p = basis.matrix.columns;
  const [score, information] = [new Float64Array(p), new Float64Array(p * p)];
  let { coefficients } = plain;
  let root = 0;
  const optimum = searchVariances({
    start: Float64Array.of(DISPERSION.start),
    roots: 1,
    deriveEstimates: () => Float64Array.of(DISPERSION.term(root).estimate),
    deviance(point: Float64Array, gradient: Float64Array): number {
      [root] = point;
      family.setDispersion(DISPERSION.value(root));
      ({ coefficients } = maximiseConcave(likelihood, coefficients));
      const value = likelihood(coefficients, score, information);
      gradient[0] = family.devianceDerivative() * DISPERSION.derivative(root);
      return -2 * value;
    },
  });
  const means = combineColumns(basis.matrix, coefficients, offset).map(family.mean);
  crossProduct(
    basis.matrix,
    means.map((mean) => mean / (1 + DISPERSION.value(root) * mean)),
    information,
  );
  holdRunaways(plain, coefficients, score, information);
  if (!cholesky(information, p)) {
    throw new Unfittable('the information matrix is singular');
  }
  const bread = choleskyInverse(information, p);
  return {
    coefficients,
    variances: [DISPERSION.term(root)],
    covariance: blockDiagonal(bread, deltaCovariance(optimum.jacobian, optimum.covariance)),
    minus2LogLikelihood: optimum.deviance,
    boundary: plain.separation ? SEPARATED : root === 0 ? NOT_OVERDISPERSED : undefined,
    isSeparated: plain.separation?.affects,
    influence: () => ({ scores: scoresAt(regression, family, coefficients), bread }),
    predict: () => predictMeans(regression, family, coefficients),
  };
}

function scoresAt({ basis, offset }: Regression, family: Family, coefficients: Float64Array): Float64Array {
  family.evaluate(combineColumns(basis.matrix, coefficients, offset));
  return family.score;
}

/** The fitted means and Pearson residuals. `predictor` is the linear predictor with the random effects, if any. */
export function predictMeans(
  { basis, response, offset }: Regression,
  family: Family,
  coefficients: Float64Array,
  predictor?: Float64Array,
): Predictions {
  const population = combineColumns(basis.matrix, coefficients, offset).map(family.mean);
  const individual = predictor?.map(family.mean) ?? population;
  const weighted = individual.map((mean, row) => (response[row] - mean) / (Math.sqrt(family.variance(mean)) || 1));
  return { population, individual, weighted };
}
