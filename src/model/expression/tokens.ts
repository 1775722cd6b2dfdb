import { InputError, type Place } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import type { Source } from '../../errors/source.ts';

export interface Token {
  readonly kind: 'number' | 'name' | 'text' | 'symbol' | 'end';
  /** Without the quotes around a text or a name. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** How a language is split into tokens. The patterns are sticky. */
export interface Dialect {
  /** What a whole text is called in messages: "the end of the …". */
  readonly noun: string;
  /** White space and comments. */
  readonly blank: RegExp;
  readonly name: RegExp;
  /** These two are for a language whose numbers or operators are not the usual ones. */
  readonly number?: RegExp;
  readonly symbol?: RegExp;
  /** Gives a symbol, a name or a number the spelling by which the parser knows it, such as `^` for `**`. */
  readonly respell?: (text: string, kind: Token['kind']) => string;
  /** How users write `&&`, for messages. */
  readonly and?: string;
  /** `1FIX` is a number and a word. */
  readonly wordsMayFollowNumbers?: boolean;
  /** `!` binds more weakly than a comparison, as in Fortran and R. */
  readonly looseNot?: boolean;
  /** `A(1)` is a call like any other, and not one name. */
  readonly plainCalls?: boolean;
  /** The words that can be no operand. */
  readonly keywords: readonly string[];
  /** What may have been meant by characters that start no token. These come before the hints of every dialect. */
  readonly hints: readonly CharacterHint[];
}

type CharacterHint = readonly [characters: string, hint: string];

export const WORD = /[\p{L}_][\p{L}\p{N}_]*/uy;

/** An expression or a formula by itself. It has no comments, and may name columns such as `Sepal.Length`. */
const EXPRESSION: Dialect = {
  noun: 'expression',
  blank: /\s+/y,
  name: /[\p{L}_][\p{L}\p{N}_.]*|`[^`\r\n]+`/uy,
  keywords: [],
  hints: [],
};

const NUMBER = /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/y;
const TEXT = /'[^'\r\n]*'|"[^"\r\n]*"/y;
const SYMBOL = /[=!~<>]=|&&|\|\||\*\*|[-+*/^=<>!~&|(){}[\],:]/y;

const CHARACTER_HINTS: readonly CharacterHint[] = [
  ['\'"`', 'its quote is not closed on this line'],
  ['‘’“”', "use straight quotes, as in 'F'"],
  ['−–—', "write a minus sign as '-'"],
  ['×·', "write a product with '*'"],
  ['≤≥≠', "write '<=', '>=' or '!='"],
  ['%', 'a remainder is rem(a, b)'],
];

/** Reads tokens on demand, since a model holds free text that only its parser can tell from code. */
export class TokenStream {
  readonly source: Source;
  readonly dialect: Dialect;
  private readonly ahead: Token[] = [];
  private offset = 0;
  private depth = 0;

  constructor(source: Source, dialect: Dialect = EXPRESSION) {
    this.source = source;
    this.dialect = dialect;
  }

  peek(distance = 0): Token {
    while (this.ahead.length <= distance) {
      this.ahead.push(this.scan());
    }
    return this.ahead[distance];
  }

  next(): Token {
    return this.ahead.shift() ?? this.scan();
  }

  /** Whether that symbol or word comes next, or after `distance` more tokens. */
  at(text: string, distance = 0): boolean {
    const token = this.peek(distance);
    return token.text === text && token.kind !== 'text';
  }

  accept(text: string): boolean {
    const found = this.at(text);
    if (found) {
      this.next();
    }
    return found;
  }

  expect(text: string, wanted = `'${text}'`): Token {
    return this.at(text) ? this.next() : this.unexpected(wanted);
  }

  unexpected(wanted: string, hint?: string): never {
    const token = this.peek();
    const written = this.source.text.slice(token.start, Math.min(token.end, token.start + 40));
    const found =
      token.kind === 'end' ? `the end of the ${this.dialect.noun}` : token.kind === 'text' ? written : `'${written}'`;
    return this.fail(`expected ${wanted}, but found ${found}${hint ? `; ${hint}` : ''}`, token);
  }

  placeOf(token: Token = this.peek()): Place {
    return this.source.placeAt(token.start);
  }

  fail(reason: string, token: Token = this.peek()): never {
    throw new InputError(reason, this.placeOf(token));
  }

  /** Parses something that is one level deeper. */
  nested<Result>(parse: () => Result): Result {
    if (++this.depth > LIMITS.nesting) {
      this.fail(`this is nested past the limit of ${LIMITS.nesting} levels`);
    }
    const result = parse();
    this.depth--;
    return result;
  }

  /** Drops the text after `token`, up to the next match of a global pattern, or to the end. */
  skipText(token: Token, until: RegExp): void {
    until.lastIndex = token.end;
    this.offset = until.exec(this.source.text)?.index ?? this.source.text.length;
    this.ahead.length = 0;
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    const text = pattern.exec(this.source.text)?.[0];
    if (text !== undefined) {
      this.offset += text.length;
    }
    return text;
  }

  private scan(): Token {
    const previousEnd = this.offset;
    while (this.match(this.dialect.blank)) {}
    const start = this.offset;
    if (start >= this.source.text.length) {
      return { kind: 'end', text: '', start: previousEnd, end: previousEnd };
    }
    const token = (kind: Token['kind'], pattern: RegExp): Token | undefined => {
      const text = this.match(pattern);
      if (text === undefined) {
        return undefined;
      }
      const isQuoted = kind === 'text' || text[0] === '`';
      const spelling = isQuoted ? text.slice(1, -1) : (this.dialect.respell?.(text, kind) ?? text);
      return { kind, text: spelling, start, end: this.offset };
    };
    return (
      token('symbol', this.dialect.symbol ?? SYMBOL) ??
      token('name', this.dialect.name) ??
      this.standingAlone(token('number', this.dialect.number ?? NUMBER)) ??
      token('text', TEXT) ??
      this.refuseCharacter()
    );
  }

  /** Commas are optional, so `100mg` would otherwise pass for two items of a list. */
  private standingAlone(number: Token | undefined): Token | undefined {
    const letters = number && !this.dialect.wordsMayFollowNumbers && this.match(WORD);
    if (!letters) {
      return number;
    }
    const [product, word] = [`${number.text}*${letters}`, number.text + letters];
    return this.fail(
      `${word} is neither a number nor a name: write ${product} for a product, '${word}' for a category`,
      number,
    );
  }

  private refuseCharacter(): never {
    const code = this.source.text.codePointAt(this.offset) ?? 0;
    const character = String.fromCodePoint(code);
    const shown = /\p{C}/u.test(character) ? `U+${code.toString(16).toUpperCase().padStart(4, '0')}` : character;
    const hint = [...this.dialect.hints, ...CHARACTER_HINTS].find(([characters]) =>
      characters.includes(character),
    )?.[1];
    throw new InputError(`unexpected character ${shown}${hint ? `: ${hint}` : ''}`, this.source.placeAt(this.offset));
  }
}
