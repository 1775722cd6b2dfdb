import { InputError } from '../../../errors/input-error.ts';
import { nearest } from '../../../errors/suggest.ts';
import type { Expression } from '../../../model/expression/expression.ts';
import { lowerExpression, type Scope } from '../../../model/expression/lower.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import { asExpression } from '../syntax/fields.ts';
import type { Value } from '../syntax/syntax.ts';
import { quoteCategories } from './categories.ts';
import type { Draft } from './draft.ts';

/** The names that can be read at one point of a model, and the means to lower what is written there. */
export interface Environment {
  readonly draft: Draft;
  readonly scope: ModelScope;
  lookup: Scope['lookup'];
  lower(value: Value): NodeId;
  /** The value of something that must be known without any parameter. */
  constant(value: Value, what: string): number;
}

export interface ModelScope extends Pick<Scope, 'lookup' | 'names'> {
  /** Whether the name is a variable, even one that has no value yet. */
  has(name: string): boolean;
  /** Why a name that the model has cannot be read here. */
  explain(name: string): string | undefined;
  /** Lowers a function that only this section has. */
  call?(call: Extract<Expression, { kind: 'call' }>, environment: Environment): NodeId | undefined;
}

export function prepareExpression(expression: Expression, draft: Draft, scope: Pick<ModelScope, 'has'>): Expression {
  return quoteCategories(expression, { categoriesOf: (name) => draft.categories.get(name), isVariable: scope.has });
}

function explainUnknown(name: string, scope: ModelScope): string {
  const meant = nearest(name, scope.names());
  return `unknown name '${name}'${meant ? `; did you mean '${meant}'?` : ": define it, or list it under 'input'"}`;
}

export function createEnvironment(draft: Draft, scope: ModelScope): Environment {
  const { lookup, names } = scope;
  const environment: Environment = {
    draft,
    scope,
    lookup,
    lower: (value) =>
      lowerExpression(prepareExpression(asExpression(value), draft, scope), draft.g, {
        lookup,
        names,
        explain: (name) => scope.explain(name) ?? explainUnknown(name, scope),
        call: (call) => scope.call?.(call, environment),
      }),
    constant(value, what) {
      const number = draft.g.constantOf(environment.lower(value));
      if (number === undefined || Number.isNaN(number)) {
        throw new InputError(`${what} must be a fixed number`, value.place);
      }
      return number;
    },
  };
  return environment;
}
