import type { Site } from '../../errors/site.ts';
import type { Variant } from '../../keys/variants.ts';
import type { Model } from '../../model/ir/model.ts';
import type { Diagnostics } from '../diagnostics.ts';
import type { Fit, FitContext } from '../fit.ts';
import type { Estimates } from '../nonlinear/estimates.ts';
import type { Approximation, DataBinding, MethodPlan, PlannedParameter } from '../nonlinear/plan.ts';
import type { Problem, Target } from '../nonlinear/problem.ts';

/** Estimates, with what the way to them adds to a fit. */
export interface Estimation extends Pick<Diagnostics, 'starts' | 'covariateSteps'> {
  readonly estimates: Estimates;
  /** Under individual model averaging, the estimates with an even mixture. */
  readonly base?: Estimates;
  /** Adds what only this estimator knows, such as posterior draws, to the fit that is made of `estimates`. */
  amend?(fit: Fit): Fit;
}

/**
 * Estimates the target's active parameters. `initial` has a value for each row of the parameter table, which is NaN
 * where a start is to be found from the data. A trial's result must not depend on the trials that came before it.
 */
export type Estimator = (target: Target, initial: Float64Array, context: FitContext) => Estimation;

/** The results of an earlier fit, read from a file. */
interface EarlierFit {
  readonly values: ReadonlyMap<string, number>;
  readonly covariance?: { readonly names: readonly string[]; readonly matrix: Float64Array };
  /** Refuses a file that lacks the correlations among these rows of `covariance`. */
  requireCorrelations(rows: readonly number[]): void;
}

/** What an estimator's checks may consult. */
export interface EstimatorContext {
  readonly model: Model;
  /** The model's own parameters, in its order. */
  readonly parameters: readonly PlannedParameter[];
  readonly binding: DataBinding;
  /** An observation with records that are censored, or have no prediction and SD, if there is one. */
  readonly notNormal: string | undefined;
  /** The index of a parameter that the user named. */
  parameterNamed(name: string, fail: (reason: string) => never): number;
  /** Whether the user gave the parameter a starting value. */
  hasInitial(name: string): boolean;
  /** Whether all groups are simulated with one value of the parameter. Undefined if they are simulated from another model. */
  hasTruth(name: string): boolean | undefined;
  readEarlierFit(written: { readonly file: string; readonly analysis?: string }, site: Site): EarlierFit;
}

/** What an estimator's checks put into the plan. It is plain data. */
export interface EstimatorPlan<Options> {
  /** How the likelihood that it searches, or starts from, integrates the effects out. */
  readonly approximation: Approximation;
  /** False takes each residual SD with every random effect at 0. */
  readonly interaction?: boolean;
  /** Two fits' likelihoods can be compared only if these words agree. By default they are the estimator's label. */
  readonly likelihood?: string;
  readonly options?: Options;
}

/** One value of `method`: an entry of `ESTIMATORS`. */
export interface EstimatorKind<Options = undefined> extends Variant {
  /** What the field calls it, to follow "is estimated by". */
  readonly fullName: string;
  /** The keys of every `method` analysis that it cannot honour. */
  readonly refuses?: readonly string[];
  /** Whether its terms are posteriors. */
  readonly bayesian?: boolean;
  /** Whether it fits nothing, and gives the standard errors that the design is expected to have. */
  readonly expected?: boolean;
  /** The names that its keys show to be parameters, and so no columns of the data. */
  parametersNamed?(written: object): string[];
  plan(written: object, site: Site, context: EstimatorContext): EstimatorPlan<Options>;
  create(plan: MethodPlan, options: Options): Estimator;
  /** The negative log-likelihood that it reports at given values, if that is not the one of its `approximation`. */
  nllAt?(problem: Problem, values: Float64Array, context: FitContext): number;
}
