import type { Trial } from '../../trial/trial.ts';
import type { Fit, FitContext, Fitter } from '../fit.ts';
import { fitCox } from './cox.ts';
import { type DesignBasis, findBasis } from './design/basis.ts';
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
import { withMarginals } from './marginal.ts';
import { fitGeneralizedMixed } from './mixed/generalized-mixed.ts';
import { fitLinearMixed } from './mixed/linear-mixed.ts';
import { FittedFormula } from './nesting.ts';
import { fitOrdinal } from './ordinal.ts';
import type { FormulaPlan } from './plan.ts';
import type { Regression } from './regression.ts';
import { fitRepeated } from './repeated/repeated.ts';
import { listResiduals } from './residuals.ts';
import { withSandwich } from './sandwich.ts';
import { coefficientTerm, contrastTerm, tabulateTerms } from './terms.ts';
import { Unfittable } from './unfittable.ts';

/** All of a fit that does not depend on the response, unless that is a time to event. */
export interface FrameDesign {
  readonly design: Design;
  readonly survival?: ReturnType<typeof readSurvival>;
  readonly basis: DesignBasis;
}

type Counts = Pick<Fit, 'subjects' | 'observations' | 'rowsLeftOut'>;

/** The fitter keeps nothing from one trial to the next. */
export function createFormulaFitter(plan: FormulaPlan): Fitter {
  return {
    fit(trial: Trial, context: FitContext): Fit {
      const frame = selectFrame(trial, plan);
      return fitFrame(plan, trial, frame, context, keptDesign(plan, frame));
    },
  };
}

/** Gives the frame's design, which is built when it is first asked for. */
export function keptDesign({ model, fixed, response }: FormulaPlan, frame: ModelFrame): () => FrameDesign {
  let kept: FrameDesign | undefined;
  const build = (): FrameDesign => {
    const design = buildDesign(frame, fixed);
    const survival = model.kind === 'cox' ? readSurvival(frame, response, model) : undefined;
    return { design, survival, basis: findBasis(survival ? centreInStrata(design, survival) : design.matrix) };
  };
  return () => (kept ??= build());
}

export function failedFit(reason: string, counts: Counts): Fit {
  const nothing = { terms: [], minus2LogLikelihood: Number.NaN, parameterCount: 0, bicCount: counts.observations };
  return { status: 'failed', reason, ...nothing, ...counts };
}

export function fitFrame(
  plan: FormulaPlan,
  trial: Trial,
  frame: ModelFrame,
  context: FitContext,
  designOf: () => FrameDesign,
): Fit {
  const counts = { subjects: frame.subjects, observations: frame.length, rowsLeftOut: frame.rowsLeftOut };
  if (frame.length === 0) {
    return failedFit('no row has all the values that the formula needs', counts);
  }
  try {
    return Object.assign(fitDesign(plan, trial, frame, context, designOf()), counts, {
      formula: new FittedFormula(plan, frame),
    });
  } catch (error) {
    if (!(error instanceof Unfittable)) {
      throw error;
    }
    return failedFit(error.message, counts);
  }
}

function fitDesign(
  plan: FormulaPlan,
  trial: Trial,
  frame: ModelFrame,
  { restartFrom }: FitContext,
  { design, survival, basis }: FrameDesign,
): Omit<Fit, keyof Counts> {
  const regression = {
    frame,
    basis,
    response: responseOf(frame, plan),
    offset: offsetOf(frame, plan),
    restartFrom,
    roundingSquares: () =>
      [plan.response, ...plan.offsets].reduce((sum, part) => sum + roundingSquaresOf(frame, part), 0),
  };
  const fitted = survival ? fitCox(regression, survival) : estimate(regression, plan);
  const { estimates, terms: marginals } = withMarginals({
    plan,
    design,
    regression,
    estimates: plan.sandwich ? withSandwich(regression, fitted) : fitted,
  });
  // The intercept of a Cox or an ordinal model only settles how its factors are coded.
  const coefficients = design.names
    .map((name, column) => coefficientTerm(name, column, basis))
    .slice(survival || fitted.thresholds ? 1 : 0)
    .concat(fitted.thresholds ?? []);
  const contrasts = plan.contrasts.map(
    (contrast) =>
      marginals.get(contrast.name) ??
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
    parameterCount:
      fitted.coefficients.length + estimates.variances.filter(({ mark }) => mark !== 'unidentified').length,
    bicCount: estimates.bicCount ?? frame.length,
    diagnose: predict && (() => ({ residuals: listResiduals(trial, regression, plan.response.label, predict()) })),
  };
}

function estimate(regression: Regression, { model, response }: FormulaPlan): RegressionEstimates {
  switch (model.kind) {
    case 'generalized':
      return fitGeneralized(regression, model.family);
    case 'ordinal':
      return fitOrdinal(regression, toFactor(valuesOf(regression.frame, response)));
    case 'mixed':
      return fitLinearMixed(regression, model);
    case 'generalizedMixed':
      return fitGeneralizedMixed(regression, model.random, model.family);
    case 'repeated':
      return fitRepeated(regression, model);
    default:
      return fitLinear(regression);
  }
}

/** An ordinal response may be categories, and so may a binomial one, whose second is the success. */
function responseOf(frame: ModelFrame, { response, model }: FormulaPlan): Float64Array {
  if (model.kind !== 'ordinal' && !('family' in model && model.family === 'binomial')) {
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
