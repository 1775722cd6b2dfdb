import type { Link } from '../../../model/build/probabilities.ts';
import type { Expression } from '../../../model/expression/expression.ts';
import { operatorHint, readExpression } from '../../../model/expression/parse.ts';
import { type Dialect, type TokenStream, WORD } from '../../../model/expression/tokens.ts';
import type { Named } from '../../../model/ir/model.ts';
import type { Assignment, Braces, Conditional, Macro, Outcome, Pair, Probability, Statement, Value } from './syntax.ts';

const LINKS: readonly Link[] = ['log', 'logit', 'probit'];
const RELATIONS: readonly Outcome['relation'][] = ['=', '<=', '<', '>=', '>'];
const BRANCH_ENDS = ['elseif', 'else', 'end'];

export const DIALECT: Dialect = {
  noun: 'model',
  blank: /\s+|;[^\r\n]*/y,
  name: WORD,
  keywords: ['if', ...BRANCH_ENDS],
  hints: [
    ['#', "in a model, a comment starts with ';'"],
    ['%', "a remainder is rem(a, b), and in a model a comment starts with ';'"],
  ],
};

/** Whether a section, a block or the end of the text comes next. */
export function atHeading(tokens: TokenStream): boolean {
  const { kind } = tokens.peek();
  return kind === 'end' || tokens.at('[') || (kind === 'name' && tokens.at(':', 1));
}

/** Reads up to the next heading. */
export function readStatements(tokens: TokenStream): Statement[] {
  const statements: Statement[] = [];
  while (!atHeading(tokens)) {
    statements.push(readStatement(tokens));
  }
  return statements;
}

export function readName(tokens: TokenStream, wanted = 'a name'): Named {
  if (tokens.peek().kind !== 'name') {
    tokens.unexpected(wanted);
  }
  return { place: tokens.placeOf(), name: tokens.next().text };
}

function readStatement(tokens: TokenStream): Statement {
  const stray = BRANCH_ENDS.find((word) => tokens.at(word));
  if (stray) {
    tokens.fail(`this '${stray}' has no 'if'`);
  }
  if (tokens.at('if')) {
    return readConditional(tokens, readStatement);
  }
  if (tokens.at('{')) {
    return readMacroWithResults(tokens);
  }
  const target = readName(tokens, "an equation, as in 'name = value'");
  if (tokens.at('(')) {
    return readMacro(tokens, target, []);
  }
  if (tokens.at('~')) {
    tokens.fail("a random variable written with '~' is not supported: define it under DEFINITION:");
  }
  if (!tokens.accept('=')) {
    tokens.unexpected(`'=' after '${target.name}'`);
  }
  const statement: Statement =
    tokens.at('pkmodel') && tokens.at('(', 1)
      ? readMacro(tokens, readName(tokens), [target])
      : { kind: 'assignment', ...target, value: readValue(tokens) };
  tokens.accept(',');
  return statement;
}

function readValue(tokens: TokenStream): Value {
  return tokens.at('{') ? readBraces(tokens) : readExpression(tokens);
}

function readBraces(tokens: TokenStream): Braces {
  const place = tokens.placeOf(tokens.expect('{'));
  const statements: Statement[] = [];
  tokens.nested(() => {
    while (!tokens.accept('}')) {
      if (atHeading(tokens)) {
        tokens.unexpected(`'}' to close the brace at line ${place.line}, column ${place.column}`);
      }
      statements.push(readField(tokens));
    }
  });
  return { kind: 'braces', statements, place };
}

function readField(tokens: TokenStream): Statement {
  const field = readBareField(tokens);
  tokens.accept(',');
  return field;
}

function readBareField(tokens: TokenStream): Statement {
  const place = tokens.placeOf();
  if (tokens.at('if')) {
    return readConditional(tokens, readField);
  }
  if (tokens.peek().kind !== 'symbol' && tokens.at('=', 1)) {
    const name = tokens.next().text;
    tokens.next();
    return { kind: 'assignment', name, place, value: readValue(tokens) };
  }
  if (tokens.at('no') && tokens.at('-', 1) && tokens.at('variability', 2)) {
    const name = [tokens.next(), tokens.next(), tokens.next()].map(({ text }) => text).join('');
    return { kind: 'assignment', name, place, value: { kind: 'number', value: 1, place } };
  }
  if (tokens.at('(', 1)) {
    const link = LINKS.find((name) => tokens.at(name) && tokens.at('P', 2) && tokens.at('(', 3));
    if (link || tokens.at('P')) {
      return readProbability(tokens, link ?? 'identity');
    }
    if (tokens.at('r') || tokens.at('transitionRate')) {
      return readPair(tokens);
    }
  }
  return { kind: 'item', value: readValue(tokens), place };
}

function readConditional(tokens: TokenStream, readInside: (tokens: TokenStream) => Statement): Conditional {
  const place = tokens.placeOf();
  const branches: { condition?: Expression; body: Statement[] }[] = [];
  tokens.nested(() => {
    for (let opening = tokens.next(); opening.text !== 'end'; opening = tokens.next()) {
      if (branches.length > 0 && !branches.at(-1)?.condition) {
        tokens.fail("only 'end' can follow an 'else'", opening);
      }
      const condition = opening.text === 'else' ? undefined : readExpression(tokens);
      if (condition && operatorHint(tokens)) {
        tokens.unexpected('an operator', operatorHint(tokens));
      }
      const body: Statement[] = [];
      while (!BRANCH_ENDS.some((word) => tokens.at(word))) {
        if (atHeading(tokens) || tokens.at('}')) {
          tokens.unexpected(`'end' to close the 'if' at line ${place.line}`);
        }
        body.push(readInside(tokens));
      }
      branches.push({ condition, body });
    }
  });
  return { kind: 'if', branches, place };
}

function readMacroWithResults(tokens: TokenStream): Macro {
  tokens.expect('{');
  const results: Named[] = [];
  while (!tokens.accept('}')) {
    results.push(readName(tokens, "a name or '}'"));
    tokens.accept(',');
  }
  tokens.expect('=');
  if (!tokens.at('pkmodel')) {
    tokens.unexpected('pkmodel, which alone gives several results');
  }
  return readMacro(tokens, readName(tokens), results);
}

function readMacro(tokens: TokenStream, macro: Named, results: readonly Named[]): Macro {
  tokens.expect('(');
  const given: Assignment[] = [];
  while (!tokens.accept(')')) {
    const key = readName(tokens, `')' or an argument of ${macro.name} by name, as in 'V' or 'V=10'`);
    const value = tokens.accept('=') ? readExpression(tokens) : ({ kind: 'name', ...key } as const);
    given.push({ kind: 'assignment', ...key, value });
    tokens.accept(',');
  }
  return { kind: 'macro', ...macro, arguments: given, results };
}

/** One number, word or text: a whole expression would swallow the `|` of a conditional probability. */
function readCategory(tokens: TokenStream): Expression {
  const place = tokens.placeOf();
  const sign = tokens.accept('-') ? -1 : 1;
  const { kind } = tokens.peek();
  if (kind === 'number') {
    return { kind, value: sign * Number(tokens.next().text), place };
  }
  if (kind === 'text' && sign > 0) {
    return { kind, text: tokens.next().text, place };
  }
  return sign > 0 ? { kind: 'name', ...readName(tokens, 'a category') } : tokens.unexpected('a number');
}

function readOutcome(tokens: TokenStream): Outcome {
  const variable = readName(tokens);
  const relation = RELATIONS.find((sign) => tokens.accept(sign)) ?? tokens.unexpected("'=' or '<='");
  return { variable, relation, category: readCategory(tokens) };
}

function readProbability(tokens: TokenStream, link: Link): Probability {
  const place = tokens.placeOf();
  const brackets = link === 'identity' ? 1 : 2;
  for (let opened = 0; opened < 2 * brackets; opened++) {
    tokens.next();
  }
  const outcome = readOutcome(tokens);
  const given = tokens.accept('|') ? readOutcome(tokens) : undefined;
  for (let closed = 0; closed < brackets; closed++) {
    tokens.expect(')');
  }
  tokens.expect('=');
  return { kind: 'probability', link, ...outcome, given, value: readExpression(tokens), place };
}

function readPair(tokens: TokenStream): Pair {
  const head = readName(tokens);
  tokens.expect('(');
  const first = readCategory(tokens);
  tokens.expect(',');
  const second = readCategory(tokens);
  tokens.expect(')');
  tokens.expect('=');
  return { kind: 'pair', ...head, members: [first, second], value: readExpression(tokens) };
}
