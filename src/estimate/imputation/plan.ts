import type { Expression } from '../../model/expression/expression.ts';
import type { FormulaPlan, RegressionModel, Variable } from '../formula/plan.ts';
import type { StrategyName } from './strategies.ts';

export interface ImputationPlan {
  /** The MMRM that imputes. */
  readonly formula: FormulaPlan & { readonly model: Extract<RegressionModel, { kind: 'repeated' }> };
  readonly where?: Expression;
  /** The column that is filled in, and the one that tells the visits apart. */
  readonly output: string;
  readonly visit: string;
  /** The columns that have one value for each subject, and those that have one at each visit. */
  readonly ofSubjects: readonly string[];
  readonly ofVisits: readonly string[];
  readonly strategy: StrategyName;
  readonly reference: number;
  /** The events to whose subjects the strategy is limited. */
  readonly after?: readonly string[];
  /** How many data sets Rubin's rules pool. Without it, conditional means are imputed, and jackknifed. */
  readonly imputations?: number;
  /** For a bootstrap's refit, which has no use for the jackknife's errors. */
  readonly skipsJackknife?: boolean;
  /** For each group. */
  readonly delta: readonly number[];
}

/** What is known of an imputation, and of the analysis that it wraps, before any fit. */
export interface ImputationOutline {
  /** As the report says it, after "imputes". */
  readonly description: string;
  readonly output: string;
  /** The columns that the imputation model reads. */
  readonly covariates: readonly string[];
  /** The analysis's response, and the columns that its predictors and its condition read. */
  readonly response: Variable;
  readonly others: readonly string[];
  /** Whether it must be linear in the imputed values. */
  readonly needsLinear: boolean;
  /** Whether the output has two values, and whether the analysis has a family, which takes categories or counts. */
  readonly isBinary: boolean;
  readonly hasFamily: boolean;
}
