import { InputError, type Place } from '../../errors/input-error.ts';
import { suggest } from '../../errors/suggest.ts';
import type { GraphBuilder } from '../ir/builder.ts';
import type { NodeId } from '../ir/graph.ts';
import type { BinaryOperator, Expression, ExpressionOf } from './expression.ts';
import { FUNCTIONS } from './functions.ts';

/** What a name stands for: a number, or with `levels` the index of a category. */
export interface Binding {
  readonly node: NodeId;
  readonly levels?: readonly string[];
  /** The category as a number, for a caller who has a faster way to it than a test of each level. */
  readonly numeric?: NodeId;
}

export interface Scope {
  /** `place` is given where an expression reads the name. */
  lookup(name: string, place?: Place): Binding | undefined;
  /** The names to suggest in place of an unknown one. */
  names(): Iterable<string>;
  /** Says what is wrong with an unknown name, where there is more to say than that it is unknown. */
  explain?(name: string): string | undefined;
  /** Lowers a function that only this scope has. */
  call?(call: ExpressionOf<'call'>): NodeId | undefined;
  /** Is called with each number that a condition tests, since the condition's 0 or 1 would hide a missing one. */
  tested?(node: NodeId): void;
}

/** The number that a category's label spells, or NaN. */
export function labelValue(label: string): number {
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(label) ? Number(label) : Number.NaN;
}

/** Adds the expression to a graph. An unknown name, function or category is a located error. */
export function lowerExpression(expression: Expression, builder: GraphBuilder, scope: Scope): NodeId {
  switch (expression.kind) {
    case 'number':
      return builder.constant(expression.value);
    case 'name':
      return lowerName(expression, builder, scope);
    case 'text':
      throw new InputError(`'${expression.text}' is text, which can only be compared by == or !=`, expression.place);
    case 'call':
      return scope.call?.(expression) ?? lowerCall(expression, builder, scope);
    case 'unary': {
      const operand = lowerExpression(expression.operands[0], builder, scope);
      if (expression.operator === '-') {
        return builder.negate(operand);
      }
      scope.tested?.(operand);
      return builder.apply('not', operand);
    }
    case 'chain':
      return compareCategories(expression, builder, scope) ?? lowerChain(expression, builder, scope);
  }
}

function bindingOf({ name, place }: ExpressionOf<'name'>, scope: Scope): Binding {
  const binding = scope.lookup(name, place);
  if (binding) {
    return binding;
  }
  throw new InputError(scope.explain?.(name) ?? `unknown name '${name}'${suggest(name, scope.names())}`, place);
}

function lowerName(expression: ExpressionOf<'name'>, builder: GraphBuilder, scope: Scope): NodeId {
  const { node, levels, numeric } = bindingOf(expression, scope);
  if (!levels?.length) {
    return node;
  }
  const word = levels.find((level) => Number.isNaN(labelValue(level)));
  if (word !== undefined) {
    const { name, place } = expression;
    throw new InputError(
      `'${name}' holds categories, not numbers: compare it with one, as in ${name} == '${word}'`,
      place,
    );
  }
  const values = (): NodeId[] => levels.map((level) => builder.constant(labelValue(level)));
  return numeric ?? builder.choose(node, values());
}

function lowerCall({ name, operands, place }: ExpressionOf<'call'>, builder: GraphBuilder, scope: Scope): NodeId {
  const builtIn = FUNCTIONS.get(name);
  if (!builtIn) {
    const hint = scope.lookup(name) ? `; to multiply, write ${name}*(…)` : suggest(name, FUNCTIONS.keys());
    throw new InputError(`unknown function '${name}'${name === 'ln' ? "; did you mean 'log'?" : hint}`, place);
  }
  if (operands.length !== builtIn.arity) {
    const wanted = builtIn.arity === 1 ? 'one argument' : 'two arguments';
    throw new InputError(`${name} takes ${wanted}, not ${operands.length}`, place);
  }
  return builtIn.lower(builder, ...operands.map((operand) => lowerExpression(operand, builder, scope)));
}

const ARITHMETIC = { '+': 'add', '-': 'subtract', '*': 'multiply', '/': 'divide', '^': 'power' } as const;

const CONDITIONS: Record<
  Exclude<BinaryOperator, keyof typeof ARITHMETIC>,
  (g: GraphBuilder, a: NodeId, b: NodeId) => NodeId
> = {
  '||': (g, a, b) => g.apply('or', a, b),
  '&&': (g, a, b) => g.apply('and', a, b),
  '==': (g, a, b) => g.apply('equal', a, b),
  '!=': (g, a, b) => g.apply('not', g.apply('equal', a, b)),
  '<': (g, a, b) => g.apply('less', a, b),
  '<=': (g, a, b) => g.apply('lessOrEqual', a, b),
  '>': (g, a, b) => g.apply('less', b, a),
  '>=': (g, a, b) => g.apply('lessOrEqual', b, a),
};

function lowerChain({ operators, operands }: ExpressionOf<'chain'>, builder: GraphBuilder, scope: Scope): NodeId {
  return operands
    .map((operand) => lowerExpression(operand, builder, scope))
    .reduce((left, right, position) => {
      const operator = operators[position - 1];
      if (operator in ARITHMETIC) {
        return builder.apply(ARITHMETIC[operator as keyof typeof ARITHMETIC], left, right);
      }
      scope.tested?.(left);
      scope.tested?.(right);
      return CONDITIONS[operator as keyof typeof CONDITIONS](builder, left, right);
    });
}

/** `==` or `!=` where the sides are categories. Undefined where they are numbers. */
function compareCategories(chain: ExpressionOf<'chain'>, builder: GraphBuilder, scope: Scope): NodeId | undefined {
  const [operator] = chain.operators;
  if (operator !== '==' && operator !== '!=') {
    return undefined;
  }
  const [left, right] = chain.operands;
  const same = isCategory(left, right, builder, scope) ?? isCategory(right, left, builder, scope);
  return same === undefined || operator === '==' ? same : builder.apply('not', same);
}

function isCategory(variable: Expression, other: Expression, builder: GraphBuilder, scope: Scope): NodeId | undefined {
  if (variable.kind === 'text' && other.kind === 'text') {
    return variable.text === other.text ? builder.one : builder.zero;
  }
  if (variable.kind !== 'name') {
    return undefined;
  }
  const { node, levels } = bindingOf(variable, scope);
  const equals = (value: number): NodeId => builder.apply('equal', node, builder.constant(value));
  if (!levels) {
    if (other.kind !== 'text') {
      return undefined;
    }
    if (!Number.isNaN(labelValue(other.text))) {
      return equals(labelValue(other.text));
    }
    throw new InputError(`'${variable.name}' holds numbers, so it is never '${other.text}'`, other.place);
  }
  if (other.kind === 'name') {
    const second = scope.lookup(other.name);
    if (!second && levels.includes(other.name)) {
      throw new InputError(`put the category in quotes: ${variable.name} == '${other.name}'`, other.place);
    }
    if (!second?.levels || levels.length === 0) {
      return undefined;
    }
    const positions = new Map(second.levels.map((level, position) => [level, position]));
    const translated = levels.map((level) => builder.constant(positions.get(level) ?? -1));
    return builder.apply('equal', builder.choose(node, translated), second.node);
  }
  const hasWords = levels.some((level) => Number.isNaN(labelValue(level)));
  const label = other.kind === 'text' ? other.text : other.kind === 'number' && hasWords ? `${other.value}` : undefined;
  if (label === undefined) {
    return undefined;
  }
  if (levels.includes(label)) {
    return equals(levels.indexOf(label));
  }
  throw new InputError(`'${variable.name}' has no category '${label}'${suggest(label, levels)}`, other.place);
}
