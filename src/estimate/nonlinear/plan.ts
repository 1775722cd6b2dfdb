import type { Place } from '../../errors/input-error.ts';
import type { Model } from '../../model/ir/model.ts';
import type { Tolerances } from '../../model/kernel/kernel.ts';
import type { Scale } from '../../numerics/scale.ts';
import type { Levels } from '../../trial/shape.ts';
import type { Trial } from '../../trial/trial.ts';

/** One row of the parameter table. A vector of `values` has one for each row, on the parameters' own scales. */
export interface PlannedParameter {
  readonly name: string;
  /** The model's parameter that this is, or of which it is the history's own copy. */
  readonly source: number;
  readonly scale: Scale;
  /** The range of its scale, narrowed by `bounds`. */
  readonly low: number;
  readonly high: number;
  /** Its value if it is fixed. NaN where a start is to be found from the data. */
  readonly initial: number;
  readonly fixed: boolean;
}

/** Which of a trial's columns stands for each of the model's observations, covariates and regressors. */
export interface DataBinding {
  /** Undefined for an observation that the trial does not record. */
  readonly observations: readonly (string | undefined)[];
  /** Undefined for a latent class. */
  readonly covariates: readonly (string | undefined)[];
  /** Undefined for an item that a simulated row holds without being told. */
  readonly regressors: readonly (string | undefined)[];
  /** For each observation, the regressors that have values of their own on its records, by their indices. One with no `value` holds the observation itself. */
  readonly items: readonly (readonly { readonly regressor: number; readonly value?: number }[])[];
  readonly simulated: boolean;
  /** Each subject has a row or a dose where their states start, as in a simulated trial and its records. */
  readonly hasStartRows?: boolean;
  readonly sameSubjects: boolean;
  /** Where to report a value that does not fit the model. */
  readonly place: Place;
}

/** A parameter of which the history has its own copies. */
export interface OwnParameter {
  readonly source: number;
  /** For each of the history's subjects, the row of the parameter table that stands in for it. */
  readonly copyOf: Int32Array;
}

export interface HistoryPlan {
  readonly trial: Trial;
  readonly binding: DataBinding;
  readonly weight: number;
  readonly conditional: boolean;
  readonly own: readonly OwnParameter[];
}

/** Individual model averaging, for which the planner has made the treatment covariate a latent class. */
export interface AveragingPlan {
  /** The row of `thetaMix`. */
  readonly mix: number;
  /** The covariate, added to the model, that holds the arm to which a subject was allocated. */
  readonly arm: number;
}

export interface CovariateSearchPlan {
  /** Each candidate's parameters enter and leave together. */
  readonly candidates: readonly { readonly name: string; readonly parameters: readonly number[] }[];
  /** The p-value below which a candidate enters. Without it, all are in from the start. */
  readonly forward?: number;
  /** The p-value above which a candidate leaves. */
  readonly backward?: number;
}

/** How the effects are integrated out. */
export interface Approximation {
  /** The clusters for which the expected information stands in for the Hessian by the effects. */
  readonly informationFor: 'none' | 'uncensored' | 'continuous';
  /** Quadrature nodes for each effect. */
  readonly nodes: number;
  /** The model is linearised where the effects are zero, and no mode is sought. */
  readonly atZero?: boolean;
}

/** How the predictive checks of a real trial's fit are laid out. */
export interface CheckPlan {
  /** A column that has one value for each subject. */
  readonly by?: string;
  readonly corrected?: boolean;
  /** The edges of the bins of time, ascending. */
  readonly bins?: readonly number[];
}

/** An analysis that fits a model by a `method`, as plain data. */
export interface MethodPlan {
  /** A name in `ESTIMATORS`. */
  readonly method: string;
  /** What the estimator's own checks returned. */
  readonly options?: unknown;
  readonly approximation: Approximation;
  readonly model: Model;
  /** The model's parameters in its order, then the history's own copies. */
  readonly parameters: readonly PlannedParameter[];
  readonly binding: DataBinding;
  /** The covariates that may change from one occasion to the next. */
  readonly occasionCovariates: readonly number[];
  readonly levels: Levels;
  readonly tolerances: Tolerances;
  /** The `trace` of the likelihood's tolerances alone. Predictions and forecasts have none. */
  readonly trace?: number;
  readonly starts: number;
  /** Nothing is estimated: the fit is the one at the starting values. */
  readonly evaluateOnly?: boolean;
  /** The objective that NONMEM found at those values. */
  readonly storedObjective?: number;
  readonly history?: HistoryPlan;
  readonly averaging?: AveragingPlan;
  readonly covariateSearch?: CovariateSearchPlan;
  readonly check?: CheckPlan;
}
