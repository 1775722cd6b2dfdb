import type { Place } from '../../../errors/input-error.ts';
import type { Link, StatedProbability } from '../../../model/build/probabilities.ts';
import type { Expression } from '../../../model/expression/expression.ts';
import type { Named } from '../../../model/ir/model.ts';

export type Value = Expression | Braces;

/** A list such as `{F, M}`, or a definition such as `{type=count, …}`. */
export interface Braces {
  readonly kind: 'braces';
  readonly statements: readonly Statement[];
  readonly place: Place;
}

export type Statement = Assignment | Item | Conditional | Macro | Probability | Pair;

export interface Assignment extends Named {
  readonly kind: 'assignment';
  readonly value: Value;
}

/** A value with no name, inside braces. */
export interface Item {
  readonly kind: 'item';
  readonly value: Value;
  readonly place: Place;
}

export interface Conditional<Body = Statement> {
  readonly kind: 'if';
  /** An `else` has no condition. */
  readonly branches: readonly { readonly condition?: Expression; readonly body: readonly Body[] }[];
  readonly place: Place;
}

/** `elimination(cmt=1, k)`, or `{Cc, Ce} = pkmodel(…)` with its results. */
export interface Macro extends Named {
  readonly kind: 'macro';
  readonly arguments: readonly Assignment[];
  readonly results: readonly Named[];
}

/** What stands inside `P( )`, such as `y <= 2`. */
export interface Outcome {
  readonly variable: Named;
  readonly relation: StatedProbability['relation'];
  readonly category: Expression;
}

/** `logit(P(y <= 2 | y_p = 1)) = value`. */
export interface Probability extends Outcome {
  readonly kind: 'probability';
  readonly link: Link;
  readonly given?: Outcome;
  readonly value: Expression;
  readonly place: Place;
}

/** `r(V, Cl) = value` or `transitionRate(1, 2) = value`. */
export interface Pair extends Named {
  readonly kind: 'pair';
  readonly members: readonly [Expression, Expression];
  readonly value: Expression;
}

export type SectionName = 'COVARIATE' | 'INDIVIDUAL' | 'LONGITUDINAL';

export interface Section {
  readonly name: SectionName;
  /** What comes before the first block: inputs, and their declarations. */
  readonly header: readonly Statement[];
  /** Of EQUATION: and PK:. */
  readonly equations: readonly Statement[];
  readonly definitions: readonly Statement[];
  readonly outputs: readonly Statement[];
}
