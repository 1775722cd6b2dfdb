import { InputError } from '../../../errors/input-error.ts';
import { suggest } from '../../../errors/suggest.ts';
import { type Expression, namesIn, partsOf } from '../../../model/expression/expression.ts';
import { readExpression } from '../../../model/expression/parse.ts';
import type { Token, TokenStream } from '../../../model/expression/tokens.ts';
import type { ScaleArguments, Variable } from '../plan.ts';
import { deparse } from './deparse.ts';

const TRANSFORMS: readonly string[] = ['log', 'log2', 'log10', 'log1p', 'sqrt', 'exp', 'abs'];

const SPLINE_ADVICE = 'write the curve out, as in x + I(x^2)';
const REFERENCE_ADVICE = "the first level is the reference, and for a file 'data.order' sets it";
const COVARIANCE_ADVICE = 'the covariance structures are us(), ar1() and cs()';

/** R's functions that users may paste, with what to do instead. */
const UNSUPPORTED = new Map<string, string>([
  ...['poly', 'ns', 'bs', 's', 'rcs', 'pspline'].map((name) => [name, SPLINE_ADVICE] as const),
  ...['relevel', 'ordered', 'C'].map((name) => [name, REFERENCE_ADVICE] as const),
  ...['ar1h', 'csh', 'toep', 'toeph', 'ad', 'adh', 'sp_exp', 'diag'].map((name) => [name, COVARIANCE_ADVICE] as const),
  ['cbind', 'give one row for each response, with 0 or 1 in it'],
  ['as.numeric', 'I(x) is a column as a number'],
  ['interaction', 'write a:b'],
  ['Error', 'write a random term, as in (1 | id)'],
  ['frailty', 'a Cox model has no random effects here'],
  ['cluster', 'there are no robust standard errors'],
  ['tt', 'a Cox model has no effects that change with time'],
]);

const SPECIALS: readonly string[] = ['offset', 'strata', 'Surv', 'us', 'ar1', 'cs'];

const TRUTHS: ReadonlyMap<string, boolean> = new Map(Object.entries({ TRUE: true, T: true, FALSE: false, F: false }));

const LOGICAL: readonly string[] = ['&&', '||'];
const ARITHMETIC: readonly string[] = ['+', '-', '*', '/', '^'];

/** Reads a column's name, or a call such as `log(x)`, `I(x^2)` or `factor(x)`. */
export function readVariable(tokens: TokenStream): Variable {
  const first = tokens.peek();
  if (first.kind !== 'name') {
    tokens.unexpected('a column');
  }
  const place = tokens.placeOf(first);
  tokens.next();
  if (!tokens.accept('(')) {
    const label = deparse(tokens.source.text.slice(first.start, first.end));
    return { label, expression: { kind: 'name', name: first.text, place }, columns: [first.text], kind: 'column' };
  }
  const name = first.text;
  if (name === 'scale') {
    return readScaled(tokens, first);
  }
  const isFactor = name === 'factor' || name === 'as.factor';
  if (!isFactor && name !== 'I' && !TRANSFORMS.includes(name)) {
    tokens.fail(refusal(name), first);
  }
  const inside = readArgument(tokens);
  if (tokens.at(',')) {
    tokens.fail(`${name}() takes one argument here${isFactor ? `; ${REFERENCE_ADVICE}` : ''}`);
  }
  const label = deparse(tokens.source.text.slice(first.start, tokens.expect(')').end));
  if (TRANSFORMS.includes(name)) {
    return {
      ...inside,
      label,
      expression: { kind: 'call', name, operands: [inside.expression], place },
      kind: 'number',
    };
  }
  const kind = inside.kind === 'condition' ? 'condition' : isFactor ? 'factor' : 'number';
  return { ...inside, label, kind };
}

/** Reads the rest of `scale(x)` or `scale(x, center = 50, scale = FALSE)`. */
function readScaled(tokens: TokenStream, first: Token): Variable {
  const inside = readArgument(tokens);
  const given = { center: true, scale: true } as Record<keyof ScaleArguments, boolean | number>;
  const open = new Set(['center', 'scale'] as const);
  while (tokens.accept(',')) {
    const isNamed = tokens.at('=', 1);
    const key = [...open].find((name) => !isNamed || tokens.at(name));
    if (!key) {
      return tokens.unexpected("'center =' or 'scale ='");
    }
    open.delete(key);
    if (isNamed) {
      tokens.next();
    }
    tokens.accept('=');
    const { kind, text } = tokens.peek();
    const value = kind === 'number' ? Number(text) : TRUTHS.get(text);
    if (value === undefined || (key === 'scale' && value === 0)) {
      tokens.unexpected('TRUE, FALSE or a number above 0');
    }
    given[key] = value;
    tokens.next();
  }
  const label = deparse(tokens.source.text.slice(first.start, tokens.expect(')').end));
  return { ...inside, label, kind: 'number', scaled: { ...given, key: label } };
}

/** Reads the argument of a call, where signs are arithmetic. */
export function readArgument(tokens: TokenStream): Variable {
  const start = tokens.peek().start;
  const expression = tokens.nested(() => readExpression(tokens));
  if (tokens.at('=')) {
    tokens.fail("a formula takes no named arguments; to compare, write '=='");
  }
  const columns = namesIn(expression).map(({ name }) => name);
  if (columns.length === 0) {
    throw new InputError('this uses no column', expression.place);
  }
  partsOf(expression).forEach(refuseLooseNegation);
  partsOf(expression).forEach(refuseInnerCall);
  const label = deparse(tokens.source.text.slice(start, tokens.peek().start));
  return { label, expression, columns, kind: kindOf(expression) };
}

function kindOf(expression: Expression): Variable['kind'] {
  if (expression.kind === 'name') {
    return 'column';
  }
  const comparison = expression.kind === 'chain' && !ARITHMETIC.includes(expression.operators[0]);
  return comparison || isNegation(expression) ? 'condition' : 'number';
}

function isNegation(expression: Expression): boolean {
  return expression.kind === 'unary' && expression.operator === '!';
}

/** R negates all of `!a > b`, and an expression only the `a`. */
function refuseLooseNegation(part: Expression): void {
  if (part.kind !== 'chain' || LOGICAL.includes(part.operators[0])) {
    return;
  }
  const negation = part.operands.slice(0, -1).find(isNegation);
  if (negation) {
    throw new InputError("put all that '!' negates in brackets, as in !(x > 0)", negation.place);
  }
}

function refuseInnerCall(part: Expression): void {
  if (part.kind !== 'call' || !['scale', 'factor', 'I'].includes(part.name)) {
    return;
  }
  const advice = part.name === 'scale' ? 'write the centre and scale out, as in (x - 50)/10' : 'leave it out';
  throw new InputError(`${part.name}() cannot stand inside an expression: ${advice}`, part.place);
}

function refusal(name: string): string {
  if (SPECIALS.includes(name)) {
    return `${name}() cannot stand here`;
  }
  const advice = UNSUPPORTED.get(name);
  if (advice) {
    return `${name}() is not supported: ${advice}`;
  }
  return `${name}() is not a function of formulas${suggest(name, ['factor', 'I', 'scale', ...TRANSFORMS, ...SPECIALS])}`;
}
