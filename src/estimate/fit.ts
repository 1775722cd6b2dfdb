import type { Scale } from '../numerics/scale.ts';
import type { Trial } from '../trial/trial.ts';
import type { Diagnostics } from './diagnostics.ts';
import type { FittedFormula } from './formula/nesting.ts';
import type { ImputationOutline } from './imputation/plan.ts';
import type { Monitor, Position } from './monitor.ts';
import type { ThreadPool } from './nonlinear/likelihood/thread-pool.ts';
import type { Problem } from './nonlinear/problem.ts';
import type { Resampling } from './uncertainty/plan.ts';

export interface Term {
  readonly name: string;
  /** What the model's text calls it. */
  readonly label?: string;
  readonly estimate: number;
  /** NaN where there is none to be had. */
  readonly standardError: number;
  /** Of its t test; Infinity for a z test; NaN for a term that is not tested, such as a formula's variance. */
  readonly df: number;
  /** Where its interval is symmetric. By default, its own scale. */
  readonly scale?: Scale;
  /** The values that it was allowed, at which its interval is cut. */
  readonly bounds?: readonly [low: number, high: number];
  /** Why this is no ordinary estimate. */
  readonly mark?: 'boundary' | 'separated' | 'aliased' | 'unidentified' | 'fixed';
  readonly posterior?: {
    /** Chain after chain. */
    readonly draws: Float64Array;
    readonly chains: number;
    readonly rhat: number;
    readonly bulkEss: number;
    readonly tailEss: number;
  };
  /** Its draws from the bootstrap or SIR, with NaN where a draw lacks it. */
  readonly resampled?: Float64Array;
}

/** What every estimator gives. Numerical trouble is a status, never an exception. */
export interface Fit {
  readonly status: 'converged' | 'boundary' | 'failed';
  /** For a boundary, a failure or missing standard errors: a short phrase with no numbers of its own, so that replicates can be counted by it. */
  readonly reason?: string;
  /** Estimated terms first, then contrasts and derived terms. */
  readonly terms: readonly Term[];
  /** Row by row, on the terms' own scales. */
  readonly covariance?: { readonly names: readonly string[]; readonly matrix: Float64Array };
  readonly minus2LogLikelihood: number;
  /** What the model's own prior adds to that, in the criterion that was minimised. */
  readonly penalty?: number;
  /** For a `method` fit, the objective function as NONMEM defines it. */
  objective?(): number;
  /** Where that is at the modes reached from 0, as a stored run's is: the lower one at every subject's best mode. */
  readonly objectiveAtBestModes?: number;
  readonly parameterCount: number;
  /** The n of BIC's log n. */
  readonly bicCount: number;
  readonly subjects: number;
  readonly observations: number;
  /** Rows left out because one of their values is missing. */
  readonly rowsLeftOut: number;
  /** Under individual model averaging, the fit with an even mixture. */
  readonly base?: Fit;
  /** Nothing was fitted: the terms are the true values, with the standard errors that the design is expected to give. */
  readonly expected?: boolean;
  readonly predictiveP?: number;
  /** The divergent transitions among a posterior's draws. */
  readonly divergences?: number;
  /** Where the terms' errors come from the bootstrap or SIR. */
  readonly resampling?: Resampling;
  /** The formula and the rows of a `formula` fit that did not fail. */
  readonly formula?: FittedFormula;
  /** The model and the data of a `method` fit that did not fail, for simulating the data again. */
  readonly problem?: Problem;
  /** For a fit that is pooled over imputations. */
  readonly imputation?: {
    readonly imputed: number;
    /** Those who lack a covariate of the imputation model. */
    readonly subjectsLeftOut: number;
    /** The SD of the output at one visit, as a scale for shifts. */
    readonly spread: number;
    /** The analysis's formula and rows in the first completed data set. */
    readonly formula?: FittedFormula;
    /** The same fit with this added to the imputed values of every group but the reference. */
    shiftedBy(amount: number): Fit;
  };
  /** Each subject's value of a model variable at any time, from their conditional mode. */
  forecast?(output: string, time: number): Float64Array;
  diagnose?(): Diagnostics;
}

/** Works out again the outcomes that depend on an output, whose values an analysis changes. */
export interface Reworking {
  readonly names: readonly string[];
  apply(trial: Trial): Trial;
}

/** What an analysis that fills in missing visits needs of the data cut. */
export interface OutcomeAccess {
  /** At a look: whether a subject's visit at that planned time should have taken place. */
  isDue?(subject: number, time: number): boolean;
  /** For those of the `wanted` outcomes that read the output at the time `start` or later. */
  reworking(change: { readonly wanted: readonly string[]; readonly output: string; readonly start: number }): Reworking;
}

export interface FitContext {
  /** For an estimator that draws random numbers. */
  readonly seed: number;
  readonly replicate: number;
  /** The population parameters of a simulated replicate. */
  readonly parameters?: Readonly<Record<string, number>>;
  /** Estimates to start from: a nested analysis's that fitted better than this one did, or in a bootstrap the real trial's. */
  readonly restartFrom?: Pick<Fit, 'terms'>;
  readonly outcomes?: OutcomeAccess;
  /** For one large fit. It changes no result. */
  readonly threadPool?: ThreadPool;
  /** For the fit of a real trial. It is given the way to make the unfinished fit at a position, or before there is any. */
  monitor?(unfinishedAt: (position?: Position) => Fit): Monitor;
}

/** One analysis, compiled once and applied to trial after trial. */
export interface Fitter {
  fit(trial: Trial, context: FitContext): Fit;
}

/** What outcomes and comparisons need to know of an analysis before any fit. */
export interface AnalysisOutline {
  readonly name: string;
  /** The outcomes that it reads. */
  readonly reads: readonly string[];
  /** The intercurrent events after which it ignores the records, and the columns that its model reads as events. */
  readonly ignoreAfter?: readonly string[];
  readonly events?: readonly string[];
  /** A fit may lack one of these, if its level was not seen. */
  readonly terms: readonly string[];
  /** Matches further terms, whose levels only a trial will tell. */
  readonly unlisted?: RegExp;
  /** Those of a model's terms that are fixed. */
  readonly fixed?: readonly string[];
  /** Likelihoods compare only within one of these, and never if restricted. */
  readonly likelihood: string;
  /** The level that a binomial response counts as a success. */
  readonly successLevel?: string;
  readonly imputation?: ImputationOutline;
  /** Whether its errors come from the bootstrap or SIR. */
  readonly resampled?: boolean;
  readonly restricted: boolean;
  readonly bayesian: boolean;
  /** Whether it fits nothing, and gives expected standard errors. */
  readonly expected?: boolean;
  readonly averaged: boolean;
  /** The model variables that it can forecast. */
  readonly forecasts: readonly string[];
}
