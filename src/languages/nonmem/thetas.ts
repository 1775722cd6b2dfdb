import { InputError, type Place } from '../../errors/input-error.ts';
import type { StatedValue } from '../../model/ir/model.ts';
import type { ControlRecord } from './records.ts';
import { ValueReader } from './value-reader.ts';

/** NONMEM takes a bound of this size for no bound. */
const NO_BOUND = 1e6;

const ATTRIBUTES = ['FIXED', 'UNINT'] as const;

/** These steer NONMEM's search for missing starting values. */
const SEARCH_SWITCHES = ['ABORT', 'NOABORT', 'NOABORTFIRST'];
const SEARCH_SIZES = ['NUMBERPOINTS', 'NUMBERPTS', 'NUMPOINTS', 'NUMPTS'];

export interface Theta extends StatedValue {
  readonly place: Place;
  /** The name by which code may pick it, as in THETA(CL). */
  readonly symbol?: string;
}

/** The values of records that are written as $THETA is. */
export function readThetas(records: readonly ControlRecord[]): Theta[] {
  const thetas: Theta[] = [];
  for (const record of records) {
    const reader = new ValueReader(record);
    let symbols: string[] = [];
    while (!reader.done) {
      if (reader.word(['NAMES'])) {
        symbols = reader.list(() => reader.name());
      } else if (!reader.accept(',') && !reader.word(SEARCH_SWITCHES)) {
        const symbol = reader.symbol();
        if (symbol !== undefined && SEARCH_SIZES.includes(symbol)) {
          reader.number();
        } else {
          thetas.push(...readValue(reader).map((theta) => ({ ...theta, symbol: symbol ?? symbols.shift() })));
          reader.limit(thetas.length);
        }
      }
    }
  }
  return thetas;
}

/** One value, with its bounds, as often as it is repeated. */
function readValue(reader: ValueReader): Theta[] {
  const place = reader.placeOf();
  let fixed = false;
  const readAttribute = (): boolean => {
    const attribute = reader.word(ATTRIBUTES);
    fixed ||= attribute === 'FIXED';
    return attribute !== undefined;
  };
  const numbers: (number | undefined)[] = [];
  if (reader.accept('(')) {
    while (!reader.accept(')')) {
      if (!readAttribute()) {
        numbers.push(numbers.length === 1 && reader.at(',') ? undefined : reader.number());
      }
      reader.accept(',');
    }
  } else {
    numbers.push(reader.number());
  }
  readAttribute();
  const repeats = reader.repeats();
  reader.accept(',');
  readAttribute();
  if (numbers.length < 1 || numbers.length > 3) {
    throw new InputError('a THETA is written as (start), (lower, start) or (lower, start, upper)', place);
  }
  const [lower = -Infinity, value, upper = Infinity] = numbers.length === 1 ? [undefined, ...numbers] : numbers;
  fixed ||= lower === value && value === upper;
  const bounds = [lower === -NO_BOUND ? -Infinity : lower, upper === NO_BOUND ? Infinity : upper] as const;
  if (value === undefined ? fixed || !(lower < upper) : !Number.isFinite(value)) {
    throw new InputError('this THETA needs a value', place);
  }
  if (value !== undefined && !(bounds[0] <= value && value <= bounds[1])) {
    throw new InputError(`the value ${value} of this THETA is outside its bounds, ${lower} and ${upper}`, place);
  }
  const isBounded = !fixed && bounds.some(Number.isFinite);
  return Array(repeats).fill({ place, value, fixed, bounds: isBounded ? bounds : undefined, label: reader.comment() });
}
