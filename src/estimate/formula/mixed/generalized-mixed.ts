import { SEPARATED } from '../concave.ts';
import { combineColumns, combineRows } from '../design/sparse-rows.ts';
import type { RegressionEstimates, VarianceTerm } from '../estimates.ts';
import { negativeBinomial } from '../families.ts';
import { DISPERSION, holdRunaways, NOT_OVERDISPERSED, predictMeans, startFromPlain } from '../generalized.ts';
import type { FamilyName, RandomTerm } from '../plan.ts';
import type { Regression } from '../regression.ts';
import { deltaCovariance, searchVariances } from '../variance-search.ts';
import { createCovarianceRoot, nestedCovariances, SINGULAR } from './covariance-root.ts';
import { layOutEffects } from './effects.ts';
import { LaplaceDeviance } from './laplace.ts';

const STARTING_DEVIATION = 0.7;

/**
 * lme4's `glmer`, and glmmTMB. The search is over the covariance's root, any dispersion, and the coefficients together,
 * so that standard errors allow for all of them.
 */
export function fitGeneralizedMixed(
  regression: Regression,
  random: readonly RandomTerm[],
  name: FamilyName,
): RegressionEstimates {
  const { frame, basis, response, offset } = regression;
  const plain = startFromPlain(regression, name);
  const dispersed = name === 'negativeBinomial' ? negativeBinomial(response) : undefined;
  const family = dispersed ?? plain.family;
  const effects = layOutEffects(frame, random);
  const root = createCovarianceRoot(effects);
  const laplace = new LaplaceDeviance(effects, root, family);
  const start = [
    ...root.pointFor(nestedCovariances(effects, regression.restartFrom), STARTING_DEVIATION),
    ...(dispersed ? [DISPERSION.start] : []),
  ];
  const roots = start.length;
  const fixed = new Float64Array(frame.length);
  const coefficients = plain.coefficients.slice();
  const score = new Float64Array(coefficients.length);
  let dispersion = DISPERSION.start as number;
  const variances = (): VarianceTerm[] => [...root.terms(1), ...(dispersed ? [DISPERSION.term(dispersion)] : [])];
  const optimum = searchVariances({
    start: Float64Array.of(...start, ...coefficients),
    roots,
    deriveEstimates: () => Float64Array.of(...coefficients, ...variances().map(({ estimate }) => estimate)),
    deviance(point: Float64Array, gradient: Float64Array): number {
      root.moveTo(point);
      coefficients.set(point.subarray(roots));
      if (dispersed) {
        dispersion = point[roots - 1];
      }
      dispersed?.setDispersion(DISPERSION.value(dispersion));
      const value = laplace.evaluate(combineColumns(basis.matrix, coefficients, offset, fixed));
      root.writeGradient(gradient);
      if (dispersed) {
        gradient[roots - 1] = dispersed.devianceDerivative(laplace) * DISPERSION.derivative(dispersion);
      }
      combineRows(basis.matrix, laplace.derivativeByFixed, gradient.subarray(roots));
      const held = holdRunaways(plain, coefficients, score.fill(0));
      for (let j = 0; j < score.length; j++) {
        gradient[roots + j] -= 2 * score[j];
      }
      return value - 2 * held;
    },
  });
  const boundaries = [
    plain.separation && SEPARATED,
    root.isSingular() && SINGULAR,
    dispersion === 0 && NOT_OVERDISPERSED,
  ];
  return {
    coefficients,
    variances: variances(),
    covariance: deltaCovariance(optimum.jacobian, optimum.covariance),
    minus2LogLikelihood: optimum.deviance,
    boundary: boundaries.find((reason) => typeof reason === 'string'),
    isSeparated: plain.separation?.affects,
    predict: () => predictMeans(regression, family, coefficients, laplace.predictor),
  };
}
