/** What $THETA, $OMEGA and $SIGMA have in common: numbers, words, labels, repeats and comments. */
import { InputError, type Place } from '../../errors/input-error.ts';
import { type Dialect, type Token, TokenStream } from '../../model/expression/tokens.ts';
import { wordFor } from './options.ts';
import type { ControlRecord } from './records.ts';

/** The most THETAs, the most ETAs and the most EPSs. */
export const MOST_PARAMETERS = 1000;

const VALUES: Dialect = {
  noun: 'record',
  blank: /\s+/y,
  symbol: /[(),=]/y,
  name: /(?![+-]?INF(?:INITY)?\b)[A-Z]\w*/iy,
  number: /[+-]?(?:INF(?:INITY)?|(?:\d+\.?\d*|\.\d+)(?:[ED][+-]?\d+)?)/iy,
  wordsMayFollowNumbers: true,
  respell: (text) => text.toUpperCase(),
  keywords: [],
  hints: [],
};

export class ValueReader extends TokenStream {
  readonly record: ControlRecord;
  private last?: Token;

  constructor(record: ControlRecord) {
    super(record.body, VALUES);
    this.record = record;
  }

  override next(): Token {
    this.last = super.next();
    return this.last;
  }

  get done(): boolean {
    return this.peek().kind === 'end';
  }

  number(): number {
    if (this.peek().kind !== 'number') {
      this.unexpected(`a number in $${this.record.name}`);
    }
    return Number(
      this.next()
        .text.replace(/INF\w*/, 'Infinity')
        .replace('D', 'E'),
    );
  }

  /** Takes the next word, if it is one of these or short for one. */
  word<Word extends string>(words: readonly Word[]): Word | undefined {
    const word = this.peek().kind === 'name' && !this.at('=', 1) ? wordFor(this.peek().text, words) : undefined;
    if (word) {
      this.next();
    }
    return word;
  }

  /** Takes the `CL=` of `CL=(0,7)`. */
  symbol(): string | undefined {
    if (this.peek().kind !== 'name' || !this.at('=', 1)) {
      return undefined;
    }
    const { text } = this.next();
    this.next();
    return text;
  }

  /** Takes the items of a list in brackets. */
  list<Item>(read: () => Item): Item[] {
    const items: Item[] = [];
    for (this.expect('('); !this.accept(')'); this.accept(',')) {
      items.push(read());
    }
    return items;
  }

  name(): string {
    return this.peek().kind === 'name' ? this.next().text : this.unexpected("a name or ')'");
  }

  /** Takes the `(3)` of `BLOCK(3)`. */
  count(): number {
    this.expect('(');
    const count = this.counted(this.placeOf(), this.number());
    this.expect(')');
    return count;
  }

  /** Takes the `x3` of `(0.1)x3`. */
  repeats(): number {
    const place = this.placeOf();
    const digits = this.peek().kind === 'name' ? /^X(\d*)$/.exec(this.peek().text)?.[1] : undefined;
    if (digits === undefined || this.at('=', 1)) {
      return 1;
    }
    this.next();
    return this.counted(place, digits === '' ? this.number() : Number(digits));
  }

  /** The comment that comes straight after what was last taken, on its line. */
  comment(): string | undefined {
    const pattern = /[ \t,]*;(.*)/y;
    pattern.lastIndex = this.last?.end ?? 0;
    return (
      pattern
        .exec(this.record.written)?.[1]
        .replace(/^[;\s]+/, '')
        .trim() || undefined
    );
  }

  /** Refuses a list that has grown past the limit. */
  limit(length: number, most = MOST_PARAMETERS): void {
    if (length > most) {
      this.fail(`$${this.record.name} is past the limit of ${most} values`);
    }
  }

  private counted(place: Place, count: number): number {
    if (!Number.isInteger(count) || count < 1 || count > MOST_PARAMETERS) {
      throw new InputError(`expected a whole number from 1 to ${MOST_PARAMETERS}`, place);
    }
    return count;
  }
}
