import type { Place } from '../../errors/input-error.ts';

export type BinaryOperator = '||' | '&&' | '==' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/' | '^';

/** A parsed formula, as plain data. Its place is that of its first character. */
export type Expression = { readonly place: Place } & (
  | { readonly kind: 'number'; readonly value: number }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'call'; readonly name: string; readonly operands: readonly Expression[] }
  | { readonly kind: 'unary'; readonly operator: '-' | '!'; readonly operands: readonly [Expression] }
  /** Operators of one precedence, applied from the left. A long sum is one wide node, so only nesting makes depth. */
  | { readonly kind: 'chain'; readonly operators: readonly BinaryOperator[]; readonly operands: readonly Expression[] }
);

export type ExpressionOf<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

/** The expression and all that is inside it, in the order written. */
export function partsOf(expression: Expression): Expression[] {
  const parts: Expression[] = [];
  const visit = (part: Expression): void => {
    parts.push(part);
    if ('operands' in part) {
      part.operands.forEach(visit);
    }
  };
  visit(expression);
  return parts;
}

/** Each name that the expression reads, with the place of its first use. */
export function namesIn(expression: Expression): { readonly name: string; readonly place: Place }[] {
  const places = new Map<string, Place>();
  for (const part of partsOf(expression)) {
    if (part.kind === 'name' && !places.has(part.name)) {
      places.set(part.name, part.place);
    }
  }
  return Array.from(places, ([name, place]) => ({ name, place }));
}

/** The parts of a condition that must all hold. */
export function criteriaOf(condition: Expression): Expression[] {
  return condition.kind === 'chain' && condition.operators[0] === '&&'
    ? condition.operands.flatMap(criteriaOf)
    : [condition];
}
