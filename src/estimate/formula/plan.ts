import type { Expression } from '../../model/expression/expression.ts';
import type { BelowLimit } from '../../trial/below-limit.ts';

/** What R's model frame has one column for: `age`, `log(age)`, `factor(dose)` or `I(age > 50)`. */
export interface Variable {
  /** As R prints it. Variables with one label are one variable. */
  readonly label: string;
  readonly expression: Expression;
  /** The columns that the expression reads. */
  readonly columns: readonly string[];
  /** A `column` is a factor if it holds text. A `condition` is a factor of FALSE and TRUE. */
  readonly kind: 'column' | 'number' | 'condition' | 'factor';
  /** For `scale()`, which applies to the expression's value. `key` names it among a table's scalings. */
  readonly scaled?: ScaleArguments & { readonly key: string };
  /** For `strata()` in an interaction: what R writes before each level, as in `sex=2`. */
  readonly levelPrefix?: string;
}

/** As R names them: each is a number, or whether to work one out from the data. */
export interface ScaleArguments {
  readonly center: boolean | number;
  readonly scale: boolean | number;
}

/** A product of variables; the intercept is the empty one. A factor that is not `full` drops its first level. */
export type ModelTerm = readonly { readonly variable: Variable; readonly full: boolean }[];

/** Rows that agree on all of `variables` are one level. */
export interface Grouping {
  readonly label: string;
  readonly variables: readonly Variable[];
}

/** Effects that are correlated with each other, and with no others. */
export interface RandomTerm {
  readonly terms: readonly ModelTerm[];
  readonly grouping: Grouping;
}

export type FamilyName = 'binomial' | 'poisson' | 'negativeBinomial';

export type VisitStructure = 'us' | 'ar1' | 'cs';

export interface RepeatedMeasures {
  readonly structure: VisitStructure;
  readonly visit: Variable;
  /** The visits' labels in order, attended or not, where they are known beforehand. */
  readonly schedule?: readonly string[];
  readonly subject: Grouping;
}

/** How a linear mixed model or an MMRM is fitted and tested. */
export interface NormalMixed {
  readonly reml: boolean;
  readonly kenwardRoger?: boolean;
}

export type RegressionModel =
  | { readonly kind: 'linear' }
  | { readonly kind: 'generalized'; readonly family: FamilyName }
  | { readonly kind: 'ordinal' }
  | ({ readonly kind: 'mixed'; readonly random: readonly RandomTerm[] } & NormalMixed)
  | { readonly kind: 'generalizedMixed'; readonly random: readonly RandomTerm[]; readonly family: FamilyName }
  | ({ readonly kind: 'repeated' } & NormalMixed & RepeatedMeasures)
  /** Without `status`, the response is a time to event, which knows its own censoring. */
  | { readonly kind: 'cox'; readonly status?: Variable; readonly strata: readonly Variable[] };

export type MarginalScale = 'difference' | 'ratio' | 'oddsRatio';

/** A difference of least-squares means, or with `marginal` of standardised risks. A column of text takes a level's label as its value. */
export interface Contrast {
  readonly name: string;
  readonly column: string;
  readonly level: number | string;
  readonly reference: number | string;
  readonly at: ReadonlyMap<string, number | string>;
  readonly marginal?: MarginalScale;
}

export interface FormulaPlan {
  readonly response: Variable;
  readonly fixed: readonly ModelTerm[];
  readonly offsets: readonly Variable[];
  readonly model: RegressionModel;
  /** All the columns that the formula reads. */
  readonly columns: readonly string[];
  /** Those of them that its right side reads. */
  readonly predictorColumns: readonly string[];
  /** The variables that are worked out from columns, and so may not exist in a row that has them all. */
  readonly computed: readonly Variable[];
  /** A model lists an observation's categories in its own order; a formula takes them as it would from a file. */
  readonly releveled: ReadonlyMap<string, readonly string[]>;
  readonly perSubject: boolean;
  /** A column that has a value in just those rows that the formula is about: an outcome of each occasion. */
  readonly rowsOf?: string;
  readonly belowLimit?: BelowLimit;
  readonly contrasts: readonly Contrast[];
  /** Whether the coefficients have sandwich errors, in place of the model's own. */
  readonly sandwich?: boolean;
}
