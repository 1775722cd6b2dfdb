import type { Source } from '../../errors/source.ts';
import type { BinaryOperator, Expression } from './expression.ts';
import { FUNCTIONS } from './functions.ts';
import { TokenStream } from './tokens.ts';

const SPELLINGS = new Map<string, BinaryOperator>([
  ['|', '||'],
  ['&', '&&'],
  ['~=', '!='],
]);

const COMPARISONS: readonly BinaryOperator[] = ['==', '!=', '<', '<=', '>', '>='];

/** The binary operators, from those that bind most weakly. */
const PRECEDENCE: readonly (readonly BinaryOperator[])[] = [['||'], ['&&'], COMPARISONS, ['+', '-'], ['*', '/']];

const OPERATOR_HINTS = new Map([
  ['=', "compare with '=='"],
  ['**', "write a power with '^'"],
  ['and', "write '&&'"],
  ['or', "write '||'"],
  [':', 'a name with signs in it goes between backticks, as in `time:dose`'],
]);

/** Parses a text that is one expression and nothing else. */
export function parseExpression(source: Source): Expression {
  const tokens = new TokenStream(source);
  const expression = readExpression(tokens);
  if (tokens.peek().kind !== 'end') {
    tokens.unexpected('an operator', operatorHint(tokens));
  }
  return expression;
}

/** What may have been meant by a token that stands where an operator could. */
export function operatorHint(tokens: TokenStream): string | undefined {
  return OPERATOR_HINTS.get(tokens.peek().text.toLowerCase());
}

/** Reads the longest expression that comes next. */
export function readExpression(tokens: TokenStream): Expression {
  return readChain(tokens, 0);
}

function readChain(tokens: TokenStream, level: number): Expression {
  if (level === PRECEDENCE.length) {
    return readUnary(tokens);
  }
  if (PRECEDENCE[level] === COMPARISONS && tokens.dialect.looseNot && tokens.at('!')) {
    const place = tokens.placeOf(tokens.next());
    return { kind: 'unary', operator: '!', operands: [tokens.nested(() => readChain(tokens, level))], place };
  }
  const operands = [readChain(tokens, level + 1)];
  const operators: BinaryOperator[] = [];
  while (tokens.peek().kind === 'symbol') {
    const { text } = tokens.peek();
    const operator = SPELLINGS.get(text) ?? (text as BinaryOperator);
    if (!PRECEDENCE[level].includes(operator)) {
      break;
    }
    if (PRECEDENCE[level] === COMPARISONS && operators.length > 0) {
      const and = tokens.dialect.and ?? '&&';
      tokens.fail(`comparisons cannot be chained: join them with '${and}', as in a < x ${and} x < b`);
    }
    tokens.next();
    operators.push(operator);
    operands.push(readChain(tokens, level + 1));
  }
  return operators.length === 0 ? operands[0] : { kind: 'chain', operators, operands, place: operands[0].place };
}

function readUnary(tokens: TokenStream): Expression {
  const token = tokens.peek();
  if (token.kind === 'symbol' && ['-', '+', '!', '~'].includes(token.text)) {
    tokens.next();
    const operand = tokens.nested(() => readUnary(tokens));
    if (token.text === '+') {
      return operand;
    }
    return {
      kind: 'unary',
      operator: token.text === '-' ? '-' : '!',
      operands: [operand],
      place: tokens.placeOf(token),
    };
  }
  const base = readOperand(tokens);
  if (tokens.at('**')) {
    tokens.unexpected('an operator', operatorHint(tokens));
  }
  if (!tokens.accept('^')) {
    return base;
  }
  const exponent = tokens.nested(() => readUnary(tokens));
  return { kind: 'chain', operators: ['^'], operands: [base, exponent], place: base.place };
}

function readOperand(tokens: TokenStream): Expression {
  const token = tokens.peek();
  const place = tokens.placeOf(token);
  if (token.kind === 'number') {
    return { kind: 'number', value: Number(tokens.next().text), place };
  }
  if (token.kind === 'text') {
    return { kind: 'text', text: tokens.next().text, place };
  }
  if (tokens.accept('(')) {
    const inside = tokens.nested(() => readExpression(tokens));
    close(tokens, `')' to close the bracket at line ${place.line}, column ${place.column}`);
    return inside;
  }
  if (token.kind !== 'name' || tokens.dialect.keywords.includes(token.text)) {
    tokens.unexpected("a number, a name or '('");
  }
  const name = tokens.next().text;
  if (!tokens.accept('(')) {
    return { kind: 'name', name, place };
  }
  const operands: Expression[] = [];
  do {
    operands.push(tokens.nested(() => readExpression(tokens)));
  } while (tokens.accept(','));
  close(tokens, `',' or ')' in the call of ${name}`);
  const indices = operands.flatMap((operand) => (operand.kind === 'number' ? [operand.value] : []));
  // Some languages name parameters and states by capitals with indices, as in OMEGA(1,1). No function is spelt so.
  const mayBeIndexed = !tokens.dialect.plainCalls && /^[A-Z]+$/.test(name) && !FUNCTIONS.has(name.toLowerCase());
  if (mayBeIndexed && indices.length === operands.length) {
    return { kind: 'name', name: `${name}(${indices.join(',')})`, place };
  }
  return { kind: 'call', name, operands, place };
}

function close(tokens: TokenStream, wanted: string): void {
  if (!tokens.accept(')')) {
    tokens.unexpected(wanted, operatorHint(tokens));
  }
}
