import type { Trial } from '../../trial/trial.ts';
import type { Fit, FitContext, Fitter } from '../fit.ts';
import { fitCox } from './cox.ts';
import { findBasis } from './design/basis.ts';
import { contrastWeights } from './design/contrast.ts';
import { buildDesign, type Design } from './design/design.ts';
import {
  type ModelFrame,
  numbersOf,
  offsetOf,
  roundingSquaresOf,
  selectFrame,
  toFactor,
  valuesOf,
} from './design/frame.ts';
import { centreInStrata, readSurvival } from './design/survival.ts';
import type { RegressionEstimates } from './estimates.ts';
import { fitGeneralized } from './generalized.ts';
import { fitLinear } from './linear.ts';
import { fitGeneralizedMixed } from './mixed/generalized-mixed.ts';
import { fitLinearMixed } from './mixed/linear-mixed.ts';
import { FittedFormula } from './nesting.ts';
import type { FormulaPlan, RegressionModel } from './plan.ts';
import type { Regression } from './regression.ts';
import { fitRepeated } from './repeated/repeated.ts';
import { listResiduals } from './residuals.ts';
import { coefficientTerm, contrastTerm, tabulateTerms } from './terms.ts';
import { Unfittable } from './unfittable.ts';

/** The fitter keeps nothing from one trial to the next. */
export function createFormulaFitter(plan: FormulaPlan): Fitter {
  return {
    fit(trial: Trial, context: FitContext): Fit {
      const frame = selectFrame(trial, plan);
      const counts = { subjects: frame.subjects, observations: frame.length, rowsLeftOut: frame.rowsLeftOut };
      try {
        return { ...fitFrame(plan, trial, frame, context), ...counts, formula: new FittedFormula(plan, frame) };
      } catch (error) {
        if (!(error instanceof Unfittable)) {
          throw error;
        }
        const nothing = { terms: [], minus2LogLikelihood: Number.NaN, parameterCount: 0, bicCount: frame.length };
        return { status: 'failed', reason: error.message, ...nothing, ...counts };
      }
    },
  };
}

function fitFrame(
  plan: FormulaPlan,
  trial: Trial,
  frame: ModelFrame,
  { restartFrom }: FitContext,
): Omit<Fit, 'subjects' | 'observations' | 'rowsLeftOut'> {
  if (frame.length === 0) {
    throw new Unfittable('no row has all the values that the formula needs');
  }
  const { model } = plan;
  const design = buildDesign(frame, plan.fixed);
  const survival = model.kind === 'cox' ? readSurvival(frame, plan.response, model) : undefined;
  const basis = findBasis(survival ? centreInStrata(design, survival) : design.matrix);
  const regression = {
    frame,
    basis,
    response: responseOf(frame, plan),
    offset: offsetOf(frame, plan),
    restartFrom,
    roundingSquares: () =>
      [plan.response, ...plan.offsets].reduce((sum, part) => sum + roundingSquaresOf(frame, part), 0),
  };
  const estimates = survival ? fitCox(regression, survival) : estimate(regression, model);
  // A Cox model's intercept only settles how its factors are coded.
  const coefficients = design.names.map((name, column) => coefficientTerm(name, column, basis)).slice(survival ? 1 : 0);
  const contrasts = plan.contrasts.map((contrast) =>
    contrastTerm(contrast.name, contrastWeights(contrast, frame, plan.fixed, design), basis),
  );
  const isDeficient = coefficients.some(({ weights }) => weights === 'aliased');
  const reasons = [isDeficient && 'the design is rank-deficient', constantFactor(design), estimates.boundary];
  const reason = reasons.filter(Boolean).join('; ') || undefined;
  const { predict } = estimates;
  return {
    status: reason ? 'boundary' : 'converged',
    reason,
    ...tabulateTerms(coefficients, contrasts, estimates),
    minus2LogLikelihood: estimates.minus2LogLikelihood,
    parameterCount: basis.matrix.columns + estimates.variances.filter(({ mark }) => mark !== 'unidentified').length,
    bicCount: estimates.bicCount ?? frame.length,
    diagnose: predict && (() => ({ residuals: listResiduals(trial, regression, plan.response.label, predict()) })),
  };
}

function estimate(regression: Regression, model: RegressionModel): RegressionEstimates {
  switch (model.kind) {
    case 'generalized':
      return fitGeneralized(regression, model.family);
    case 'mixed':
      return fitLinearMixed(regression, model.random, model.reml);
    case 'generalizedMixed':
      return fitGeneralizedMixed(regression, model.random, model.family);
    case 'repeated':
      return fitRepeated(regression, model, model.reml);
    default:
      return fitLinear(regression);
  }
}

/** A binomial response may be two categories, of which the second is the success. */
function responseOf(frame: ModelFrame, { response, model }: FormulaPlan): Float64Array {
  if (!('family' in model) || model.family !== 'binomial') {
    return numbersOf(frame, response);
  }
  const column = valuesOf(frame, response);
  return response.kind === 'factor' ? Float64Array.from(toFactor(column).codes) : column.values;
}

/**
 * Names a factor that has one level. R refuses such a design, but a trial in which a rare category happens to be absent
 * is still analysed, without it.
 */
function constantFactor({ factors }: Design): string | undefined {
  const constant = [...factors].find(([, { count }]) => count < 2);
  return constant && `${constant[0]} has only one level`;
}
