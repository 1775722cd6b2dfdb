/** Parses abbreviated code: one statement on each line, with Fortran's expressions. */
import { InputError, type Place } from '../../../errors/input-error.ts';
import { LIMITS } from '../../../errors/limits.ts';
import type { Source } from '../../../errors/source.ts';
import type { Expression, ExpressionOf } from '../../../model/expression/expression.ts';
import { readExpression } from '../../../model/expression/parse.ts';
import { type Dialect, TokenStream } from '../../../model/expression/tokens.ts';

export type Target = ExpressionOf<'name' | 'call'>;

export type Statement = { readonly place: Place } & (
  | { readonly kind: 'assignment'; readonly target: Target; readonly value: Expression }
  | { readonly kind: 'if'; readonly condition: Expression; readonly body: Statement[]; readonly otherwise: Statement[] }
  | { readonly kind: 'while'; readonly condition: Expression; readonly body: Statement[] }
  | { readonly kind: 'call'; readonly name: string; readonly operands: readonly Expression[] }
  | { readonly kind: 'exit' | 'return' }
  /** Verbatim code that copies one of NONMEM's own derivatives, for a table. */
  | { readonly kind: 'derivative'; readonly target: Target }
);

export type StatementOf<Kind extends Statement['kind']> = Extract<Statement, { kind: Kind }>;

/** The records of one name, joined. */
export interface Code {
  readonly place: Place;
  readonly statements: Statement[];
  /** CALLFL, which says at which records PREDPP runs the code. */
  callFlag?: { readonly value: number; readonly place: Place };
}

const SPELLINGS = new Map(
  Object.entries({
    ...{ '.EQ.': '==', '.EQN.': '==', '.NE.': '!=', '.NEN.': '!=', '/=': '!=' },
    ...{ '.LT.': '<', '.LE.': '<=', '.GT.': '>', '.GE.': '>=' },
    ...{ '.AND.': '&&', '.OR.': '||', '.NOT.': '!', '**': '^' },
  }),
);

const FORTRAN: Dialect = {
  noun: 'line',
  blank: /\s+/y,
  name: /[A-Z]\w*/iy,
  // In 1.EQ.X the dot is the operator's.
  number: /(?:\d+(?:\.(?![A-Z]{2,3} ?\.)\d*)?|\.\d+)(?:[ED][+-]?\d+)?/iy,
  symbol: /\. ?(?:EQN?|NEN?|[LG][TE]|AND|OR|NOT) ?\.|\*\*|[=/<>]=|[-+*/=<>(),]/iy,
  respell(text, kind) {
    const upper = text.toUpperCase();
    return kind === 'number' ? upper.replace('D', 'E') : (SPELLINGS.get(upper.replaceAll(' ', '')) ?? upper);
  },
  and: '.AND.',
  looseNot: true,
  plainCalls: true,
  keywords: [],
  hints: [
    ['^', "write a power with '**'"],
    ['!#', "a comment starts with ';'"],
    ['&', "'&' continues a line only at its end; 'and' is written .AND."],
    ['|', "'or' is written .OR."],
    ['%', 'a remainder is MOD(A,B)'],
    ['≤≥≠', 'write .LE., .GE. or .NE.'],
    ['.', 'the operators with dots are .EQ., .NE., .LT., .LE., .GT., .GE., .AND., .OR. and .NOT.'],
  ],
};

/** Statements that only write NONMEM's files, which are no part of the model. */
const OUTPUT = ['WRITE', 'PRINT', 'OPEN', 'CLOSE', 'REWIND'];

/** Verbatim code that only raises the limit on the solver's steps, without its blanks. */
const STEP_LIMIT =
  /^(?:|FIRST|MAIN|LAST|!.*|COMMON\/PRCOMG\/[\w,]*|USE(?:PRCOM_INT|PRDATA),ONLY:(?:IMAX|MXSTEP(?:=>\w+)?)|INTEGER[\w,]*\bIMAX\b[\w,]*|(?:IMAX|MXSTEP)=\d+)$/;
const COPY_OF_DERIVATIVE = /^([A-Z]\w*)(?:\((\d+)\))?=(?:G|HH?)\(\d+,\d+\)$/;

/** The phrases in brackets that stand for a value of CALLFL. */
const PROTOCOLS: readonly (readonly [RegExp, number])[] = [
  [/\bNON-?EVENT|ADDITIONAL|LAGGED/, -2],
  [/\bONCE/, 1],
  [/\bOBS|\bNEW/, 0],
  [/\bEVERY/, -1],
];

/** An IF or DO WHILE that is not closed yet, and the list that its next statement joins. */
interface Open {
  readonly statement: StatementOf<'if' | 'while'>;
  into: Statement[];
  /** It came from an ELSEIF, so that one ENDIF also closes the IF around it. */
  readonly chained: boolean;
}

export function parseCode(bodies: readonly Source[], place: Place): Code {
  const code: Code = { place, statements: [] };
  const open: Open[] = [];
  for (const body of bodies) {
    for (const { 0: text, index } of body.text.matchAll(/\S[^\r\n]*/g)) {
      const line: Source = { text, placeAt: (offset) => body.placeAt(index + offset) };
      if (text[0] === '"') {
        (open.at(-1)?.into ?? code.statements).push(...readVerbatim(line));
      } else if (/^(?:\(|(?:CALLFL|COMRES)\s*=)/i.test(text)) {
        readPseudoStatement(line, code);
      } else if (/^INCLUDE\s+[^=\s]/i.test(text)) {
        refuseInclude(line);
      } else {
        readLine(new TokenStream(line, FORTRAN), code.statements, open);
      }
    }
  }
  const unclosed = open.findLast(({ chained }) => !chained)?.statement;
  if (unclosed) {
    throw new InputError(
      unclosed.kind === 'if' ? 'this IF has no ENDIF' : 'this DO WHILE has no ENDDO',
      unclosed.place,
    );
  }
  return code;
}

function readVerbatim(line: Source): Statement[] {
  const [text, place] = [line.text.slice(1).toUpperCase().replace(/\s/g, ''), line.placeAt(0)];
  const [, name, index] = COPY_OF_DERIVATIVE.exec(text) ?? [];
  if (name !== undefined) {
    const operands = [{ kind: 'number', value: Number(index), place } as const];
    const target: Target = index ? { kind: 'call', name, operands, place } : { kind: 'name', name, place };
    return [{ kind: 'derivative', target, place }];
  }
  if (text.length > 200 || !STEP_LIMIT.test(text.replace(/^INTEGER/, 'INTEGER,'))) {
    throw new InputError(
      'verbatim Fortran cannot be run, unless it only sets IMAX: write it as abbreviated code',
      place,
    );
  }
  return [];
}

function readPseudoStatement(line: Source, code: Code): void {
  const [text, place] = [line.text.toUpperCase().trim(), line.placeAt(0)];
  if (/^\(?COMRES=-1\)?$/.test(text.replace(/\s/g, ''))) {
    return;
  }
  const stated = /^\(?CALLFL=(-2|-1|0|1)\)?$/.exec(text.replace(/\s/g, ''))?.[1];
  const phrased = /^\([A-Z\s/.-]*\)$/.test(text) ? PROTOCOLS.find(([phrase]) => phrase.test(text))?.[1] : undefined;
  const value = stated === undefined ? phrased : Number(stated);
  if (value === undefined) {
    throw new InputError('expected a statement, CALLFL from -2 to 1, or a phrase such as (ONLY OBSERVATIONS)', place);
  }
  code.callFlag = { value, place };
}

/** NONMEM's own file only declares its variables, each of which is judged where it is used. */
function refuseInclude(line: Source): void {
  if (!/\bNONMEM_RESERVED_GENERAL\b/i.test(line.text)) {
    throw new InputError("INCLUDE is not supported: put the file's text in its place", line.placeAt(0));
  }
}

/** Takes a keyword that may be written as one word or two. A variable may have the same name. */
function acceptKeyword(tokens: TokenStream, first: string, second = ''): boolean {
  if (tokens.at(first + second) && !tokens.at('=', 1)) {
    return tokens.accept(first + second);
  }
  return second !== '' && tokens.at(first) && tokens.at(second, 1) && tokens.accept(first) && tokens.accept(second);
}

function readCondition(tokens: TokenStream): Expression {
  tokens.expect('(');
  const condition = readExpression(tokens);
  if (!tokens.accept(')')) {
    tokens.unexpected("')' to close the condition", tokens.at('=') ? 'compare with .EQ. or ==' : undefined);
  }
  return condition;
}

function readLine(tokens: TokenStream, top: Statement[], open: Open[]): void {
  const place = tokens.placeOf();
  const add = (statement: Statement): number => (open.at(-1)?.into ?? top).push(statement);
  const begin = (statement: Open['statement'], chained = false): void => {
    add(statement);
    if (open.push({ statement, into: statement.body, chained }) > LIMITS.nesting) {
      throw new InputError(`this is nested past the limit of ${LIMITS.nesting} levels`, place);
    }
  };
  const innermost = (kind: 'if' | 'while', word: string): Open => {
    const last = open.at(-1);
    if (last?.statement.kind !== kind) {
      throw new InputError(`this ${word} belongs to no ${kind === 'if' ? 'IF … THEN' : 'DO WHILE'}`, place);
    }
    return last;
  };
  const turnToOtherwise = (word: string): void => {
    const last = innermost('if', word);
    if (last.into !== last.statement.body) {
      throw new InputError(`this ${word} comes after the ELSE of its IF`, place);
    }
    last.into = (last.statement as StatementOf<'if'>).otherwise;
  };

  if (acceptKeyword(tokens, 'IF')) {
    const statement: Statement = { kind: 'if', condition: readCondition(tokens), body: [], otherwise: [], place };
    if (acceptKeyword(tokens, 'THEN')) {
      begin(statement);
    } else {
      statement.body.push(...readSimple(tokens));
      add(statement);
    }
  } else if (acceptKeyword(tokens, 'ELSE', 'IF')) {
    turnToOtherwise('ELSEIF');
    begin({ kind: 'if', condition: readCondition(tokens), body: [], otherwise: [], place }, true);
    tokens.expect('THEN');
  } else if (acceptKeyword(tokens, 'ELSE')) {
    turnToOtherwise('ELSE');
  } else if (acceptKeyword(tokens, 'END', 'IF')) {
    innermost('if', 'ENDIF');
    while (open.pop()?.chained) {}
  } else if (acceptKeyword(tokens, 'DO', 'WHILE')) {
    begin({ kind: 'while', condition: readCondition(tokens), body: [], place });
  } else if (acceptKeyword(tokens, 'END', 'DO')) {
    innermost('while', 'ENDDO');
    open.pop();
  } else {
    readSimple(tokens).forEach(add);
  }
  if (tokens.peek().kind !== 'end') {
    tokens.unexpected('the end of the statement');
  }
}

/** A statement that may follow a condition on its line. */
function readSimple(tokens: TokenStream): Statement[] {
  const first = tokens.peek();
  const place = tokens.placeOf();
  if (first.kind !== 'name') {
    tokens.unexpected('a statement', "a line that goes on from the one above needs '&' at the end of that one");
  }
  if (OUTPUT.some((word) => acceptKeyword(tokens, word))) {
    tokens.skipText(first, /$/g);
    return [];
  }
  if (acceptKeyword(tokens, 'EXIT')) {
    while (tokens.peek().kind === 'number') {
      tokens.next();
    }
    return [{ kind: 'exit', place }];
  }
  if (acceptKeyword(tokens, 'RETURN')) {
    return [{ kind: 'return', place }];
  }
  const isCall = acceptKeyword(tokens, 'CALL');
  const target = readTarget(tokens);
  if (isCall) {
    return [{ kind: 'call', name: target.name, operands: target.kind === 'call' ? target.operands : [], place }];
  }
  tokens.expect('=', `'=' after ${target.name}`);
  return [{ kind: 'assignment', target, value: readExpression(tokens), place }];
}

function readTarget(tokens: TokenStream): Target {
  const place = tokens.placeOf();
  const name = tokens.peek().kind === 'name' ? tokens.next().text : tokens.unexpected('a name');
  if (!tokens.accept('(')) {
    return { kind: 'name', name, place };
  }
  const operands: Expression[] = [];
  do {
    operands.push(readExpression(tokens));
  } while (tokens.accept(','));
  tokens.expect(')');
  return { kind: 'call', name, operands, place };
}

/** The statements and all that are inside them, in the order written. */
export function allStatements(statements: readonly Statement[]): Statement[] {
  return statements.flatMap((statement) => [
    statement,
    ...allStatements('body' in statement ? statement.body : []),
    ...allStatements('otherwise' in statement ? statement.otherwise : []),
  ]);
}
