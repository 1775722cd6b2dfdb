import { formatPlace, InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import { checkMapByGroup } from '../../keys/checks.ts';
import { listed } from '../../keys/variants.ts';
import { compileExpression } from '../../model/expression/compile.ts';
import { namesIn } from '../../model/expression/expression.ts';
import { parseExpression } from '../../model/expression/parse.ts';
import { type NumberKey, RANGES, type Response, type ResponseNumber, rangeFault } from '../../model/ir/responses.ts';

export type WrittenResponse = { readonly type: Response['type'] } & Readonly<Record<string, unknown>>;

/** One group's value of a key, and where it stands. */
export interface Entry {
  readonly value: unknown;
  readonly site: Site;
}

export interface Design {
  readonly groups: readonly string[];
  /** Lists the increasing times that a number, a list or a range stands for. */
  planTimes(entry: Entry): number[];
}

/** The keys of the maps that are values themselves, and no maps by group. */
const OWN_KEYS: Readonly<Record<string, readonly string[]>> = {
  times: ['from', 'to', 'by'],
  breaks: ['from', 'to', 'by'],
  correlation: ['ar1'],
};

const isMap = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && !Array.isArray(value);

export function itemsOf({ value, site }: Entry): Entry[] | undefined {
  return Array.isArray(value) ? value.map((item, index) => ({ value: item, site: site.at(index) })) : undefined;
}

/** Whether a value is spelt where it is used, and is no variable's. */
export function isLiteral({ site }: Entry): boolean {
  return formatPlace(site.source().placeAt(0)) === formatPlace(site.place);
}

/** Reads one response's keys as they apply to one group. */
export class Reader {
  constructor(
    readonly name: string,
    readonly written: WrittenResponse,
    readonly site: Site,
    private readonly design: Design,
    private readonly group: string,
  ) {}

  get(key: string): Entry | undefined {
    const [value, site] = [this.written[key], this.site.at(key)];
    if (value === undefined) {
      return undefined;
    }
    const own = OWN_KEYS[key] ?? [];
    const { groups } = this.design;
    if (key === 'correlation' && isMap(value) && !Object.keys(value).some((one) => [...own, ...groups].includes(one))) {
      site.fail("a 'correlation' is one number for all pairs (compound symmetry), {ar1: r}, or a matrix");
    }
    if (!isMap(value) || Object.keys(value).some((inner) => own.includes(inner) && !groups.includes(inner))) {
      return this.whole(key, { value, site });
    }
    checkMapByGroup(value, site, groups, `the '${key}' of '${this.name}'`, own);
    return this.whole(key, { value: value[this.group], site: site.at(this.group) });
  }

  require(key: string): Entry {
    return this.get(key) ?? this.site.fail(`'${this.name}' needs '${key}'`);
  }

  times(key: string): number[] | undefined {
    const entry = this.get(key);
    return entry && this.design.planTimes(entry);
  }

  /** One number. `times` are those at which it applies; an event's number has none. */
  number(key: NumberKey, { value, site }: Entry, times?: readonly number[]): ResponseNumber {
    const { place } = site;
    const checked = (number: number): number =>
      RANGES[key].holds(number) ? number : site.fail(rangeFault(this.name, key, number));
    if (typeof value === 'number') {
      return { key, value: checked(value), place };
    }
    const expression = parseExpression(site.source());
    const names = namesIn(expression);
    const time = names.find(({ name }) => name === 'time');
    if (time && !times) {
      const advice = this.written.type === 'event' ? ": give 'breaks' or 'shape' for a hazard that changes" : '';
      throw new InputError(`an event's numbers cannot read 'time'${advice}`, time.place);
    }
    if (names.length === 0) {
      return { key, value: checked(compileExpression(expression, [])([])), place };
    }
    return { key, value: expression, place };
  }

  /** An event's number. Without a `fallback`, the key must be there. */
  single(key: NumberKey, fallback?: number): ResponseNumber {
    return this.number(key, this.orElse(key, fallback));
  }

  /** A number for each of the times. */
  atTimes(key: NumberKey, times: readonly number[], fallback?: number): ResponseNumber[] {
    return this.each(this.orElse(key, fallback), key, times.length, 'time', (entry) => this.number(key, entry, times));
  }

  /** A number for each piece of a hazard. */
  inPieces(key: NumberKey, pieces: number, fallback?: number): ResponseNumber[] {
    const entry = this.orElse(key, fallback);
    if (pieces === 1 && Array.isArray(entry.value) && entry.value.length > 1) {
      entry.site.fail(`a list of '${key}' needs 'breaks', the times at which it changes`);
    }
    return this.each(entry, key, pieces, "piece that 'breaks' makes", (item) => this.number(key, item));
  }

  /** Reads a list of `count` items, or one value that serves for all. */
  each<Item>(entry: Entry, key: string, count: number, per: string, read: (item: Entry) => Item): Item[] {
    const items = itemsOf(entry);
    if (items && items.length !== count) {
      entry.site.fail(
        `the '${key}' of '${this.name}' needs one value for each ${per}, which is ${count}, but has ${items.length}`,
      );
    }
    return items ? items.map(read) : new Array<Item>(count).fill(read(entry));
  }

  private orElse(key: string, value: number | undefined): Entry {
    return value === undefined ? this.require(key) : (this.get(key) ?? { value, site: this.site });
  }

  /** A map that is a value must have all of its own keys, and no others. */
  private whole(key: string, entry: Entry): Entry {
    const { value, site } = entry;
    const own = OWN_KEYS[key];
    if (own && isMap(value) && Object.keys(value).sort().join() !== [...own].sort().join()) {
      site.fail(`as a map, '${key}' has ${listed(own, 'and')} and nothing else, or else it names every group`);
    }
    return entry;
  }
}
