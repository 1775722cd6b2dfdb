import type { Place } from '../../errors/input-error.ts';
import type { Source } from '../../errors/source.ts';
import type { Expression, ExpressionOf } from '../../model/expression/expression.ts';
import { readExpression } from '../../model/expression/parse.ts';
import { type Dialect, TokenStream } from '../../model/expression/tokens.ts';

export type Call = ExpressionOf<'call'>;

export interface Assignment {
  readonly kind: 'assignment';
  readonly target: Expression;
  /** `<-` stands for `=` too. */
  readonly operator: '<-' | '~';
  readonly value: Expression;
}

export interface Conditional {
  readonly kind: 'if';
  readonly condition: Expression;
  readonly whenTrue: readonly Statement[];
  readonly whenFalse: readonly Statement[];
}

export type Statement = Assignment | Conditional | Call;

const R: Dialect = {
  noun: 'block',
  blank: /\s+/y,
  // A call with no arguments is read as one name, which `withCalls` then makes a call.
  name: /d\s*\/\s*dt(?=\s*\()|(?:\p{L}|\.(?!\d))[\p{L}\p{N}_.]*(?:\s*\(\s*\))?|`[^`]+`/uy,
  number: /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?L?/y,
  symbol: /<<?-|[=!<>]=|&&|\|\||\*\*|[-+*/^=<>!~&|(){}[\],:;]/y,
  respell: (text, kind) => (kind === 'number' ? text.replace('L', '') : text === '**' ? '^' : text.replace(/\s/g, '')),
  looseNot: true,
  plainCalls: true,
  keywords: ['if', 'else', 'for', 'while', 'repeat', 'function'],
  hints: [
    ['%', "R's %…% operators cannot be used in a model"],
    ['$@', 'a model cannot read objects of R'],
  ],
};

/** Parses a block as `readBlocks` gives it. */
export function parseBlock(block: Source): Statement[] {
  return readStatements(new TokenStream(block, R));
}

function readStatements(tokens: TokenStream): Statement[] {
  const statements: Statement[][] = [];
  const atEnd = (): boolean => tokens.peek().kind === 'end' || tokens.at('}');
  for (skipBreaks(tokens); !atEnd(); skipBreaks(tokens)) {
    statements.push(readStatement(tokens));
    if (!atEnd() && !tokens.at(';')) {
      tokens.unexpected('an operator or the end of the line');
    }
  }
  return statements.flat();
}

function skipBreaks(tokens: TokenStream): void {
  while (tokens.accept(';')) {}
}

/** One statement, or all those between a pair of braces. */
function readStatement(tokens: TokenStream): Statement[] {
  skipBreaks(tokens);
  if (tokens.accept('{')) {
    const inside = tokens.nested(() => readStatements(tokens));
    tokens.expect('}');
    return inside;
  }
  if (tokens.accept('if')) {
    return [tokens.nested(() => readConditional(tokens))];
  }
  if (['for', 'while', 'repeat'].some((word) => tokens.at(word))) {
    tokens.fail(`a '${tokens.peek().text}' loop cannot be run: write its turns out`);
  }
  const target = withCalls(readExpression(tokens));
  const operator = ['<-', '=', '~'].find((symbol) => tokens.accept(symbol));
  if (operator) {
    const value = withCalls(readExpression(tokens));
    return [{ kind: 'assignment', target, operator: operator === '~' ? '~' : '<-', value }];
  }
  if (target.kind !== 'call') {
    tokens.unexpected("'<-', '=' or '~'", "a formula goes on to the next line only after its operator, as in 'a +'");
  }
  return [target];
}

function readConditional(tokens: TokenStream): Conditional {
  tokens.expect('(');
  const condition = withCalls(readExpression(tokens));
  tokens.expect(')');
  const whenTrue = readStatement(tokens);
  while (tokens.at(';') && (tokens.at(';', 1) || tokens.at('else', 1))) {
    tokens.next();
  }
  return { kind: 'if', condition, whenTrue, whenFalse: tokens.accept('else') ? readStatement(tokens) : [] };
}

/** The name of the call that is put around each divisor, since rxode2 never divides by 0. */
export const DIVISOR = '/';

function withCalls(expression: Expression): Expression {
  const { place } = expression;
  if (expression.kind === 'name' && expression.name.endsWith('()')) {
    return callOf(expression.name.slice(0, -2), [], place);
  }
  if (!('operands' in expression)) {
    return expression;
  }
  const operands = expression.operands
    .map(withCalls)
    .map((operand, at) =>
      expression.kind === 'chain' && expression.operators[at - 1] === '/'
        ? callOf(DIVISOR, [operand], operand.place)
        : operand,
    );
  return { ...expression, operands } as Expression;
}

function callOf(name: string, operands: readonly Expression[], place: Place): Call {
  return { kind: 'call', name, operands, place };
}

export function isCall(expression: Expression, ...names: readonly string[]): boolean {
  return expression.kind === 'call' && names.includes(expression.name);
}

/** The parts of `a + b + c`, or of `a | b`, which is parsed as `||`. Any other expression is its own only part. */
export function partsJoinedBy(operator: '+' | '||', expression: Expression): readonly Expression[] {
  const isJoined = expression.kind === 'chain' && expression.operators.every((own) => own === operator);
  return isJoined ? expression.operands : [expression];
}
