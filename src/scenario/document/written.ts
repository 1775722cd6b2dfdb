import { InputError, type Place } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import type { Source } from '../../errors/source.ts';

/** A scenario as the user wrote it: values with their places, and keys in their order. */
export type Written = Scalar | List | Mapping;

export interface Scalar {
  readonly kind: 'scalar';
  readonly place: Place;
  readonly value: number | string | boolean | null;
  /** The value as it was spelt, so that a name such as `01` stays what it is. */
  readonly source: Source;
  readonly quoted: boolean;
}

export interface List {
  readonly kind: 'list';
  readonly place: Place;
  readonly items: readonly Written[];
}

export interface Mapping {
  readonly kind: 'map';
  readonly place: Place;
  readonly entries: ReadonlyMap<string, { readonly keyPlace: Place; readonly value: Written }>;
}

/** Accents are composed, as they are in the text of files. */
export function scalarAt(given: Scalar['value'], place: Place, quoted = false): Scalar {
  const value = typeof given === 'string' ? given.normalize() : given;
  const placeAt = (offset: number): Place => ({ ...place, column: place.column + offset });
  return { kind: 'scalar', place, value, quoted, source: { text: String(value), placeAt } };
}

export function checkNesting(depth: number, place: Place): void {
  if (depth > LIMITS.nesting) {
    throw new InputError(`this is past the limit of nesting ${LIMITS.nesting} deep`, place);
  }
}

/** A map's values with their keys, or a list's items, whose keys are empty. */
function partsOf(whole: List | Mapping): [key: string, part: Written][] {
  return whole.kind === 'list'
    ? whole.items.map((item) => ['', item])
    : Array.from(whole.entries, ([key, { value }]) => [key, value]);
}

/** How much a value stands for, with every repeat of a shared part counted. */
interface Extent {
  /** Its rough length as text. */
  readonly size: number;
  readonly depth: number;
}

const extents = new WeakMap<List | Mapping, Extent>();

/** Measures a value, in time proportional to its distinct parts, however often aliases repeat them. */
export function extentOf(written: Written): Extent {
  if (written.kind === 'scalar') {
    return { size: 1 + written.source.text.length, depth: 0 };
  }
  const known = extents.get(written);
  if (known) {
    return known;
  }
  const extent = { size: 1, depth: 0 };
  for (const [key, part] of partsOf(written)) {
    const { size, depth } = extentOf(part);
    extent.size += key.length + size;
    extent.depth = Math.max(extent.depth, depth + 1);
  }
  extents.set(written, extent);
  return extent;
}

/** The bytes that a number, a list or a map in an object is taken to need as text. */
const VALUE_SIZE = 5;

/** An object has no lines, so the path of keys stands in for the file. */
const pathAsPlace = (path: string): Place => ({ file: path, line: 1, column: 1 });

export function fromObject(root: unknown, rootPath: string, placeOf = pathAsPlace): Written {
  // An object can hold one list many times over, as aliases can.
  let size = 0;
  function convert(value: unknown, path: string, depth: number): Written {
    const place = placeOf(path);
    checkNesting(depth, place);
    size += typeof value === 'string' ? value.length + 1 : VALUE_SIZE;
    if (size > LIMITS.textBytes) {
      throw new InputError('this takes the scenario past the limit of 10 MB', place);
    }
    if (Array.isArray(value)) {
      return { kind: 'list', place, items: value.map((item, at) => convert(item, `${path}[${at}]`, depth + 1)) };
    }
    if (typeof value === 'object' && value !== null) {
      const entries = new Map<string, { keyPlace: Place; value: Written }>();
      for (const [key, item] of value instanceof Map ? value : Object.entries(value)) {
        if (item !== undefined) {
          const written = convert(item, `${path}.${key}`, depth + 1);
          entries.set(String(key).normalize(), { keyPlace: written.place, value: written });
        }
      }
      return { kind: 'map', place, entries };
    }
    if (value === null || typeof value === 'number' || typeof value === 'string' || typeof value === 'boolean') {
      return scalarAt(value, place);
    }
    throw new InputError(`a scenario cannot hold a value of type ${typeof value}`, place);
  }
  return convert(root, rootPath, 0);
}

export function toPlain(written: Written): unknown {
  if (written.kind === 'scalar') {
    return written.value;
  }
  if (written.kind === 'list') {
    return written.items.map(toPlain);
  }
  return Object.fromEntries(Array.from(written.entries, ([key, { value }]) => [key, toPlain(value)]));
}

export function* scalarsIn(written: Written): Generator<Scalar> {
  if (written.kind === 'scalar') {
    yield written;
  } else {
    for (const [, part] of partsOf(written)) {
      yield* scalarsIn(part);
    }
  }
}

export function withKeys(map: Mapping, wanted: (key: string) => boolean): Mapping {
  return { ...map, entries: new Map([...map.entries].filter(([key]) => wanted(key))) };
}

/** Holds all that the tree means: the order of keys and the spelling of values, but no comment or layout. */
export function canonical(written: Written): unknown {
  if (written.kind === 'scalar') {
    return [written.source.text, typeof written.value, written.quoted];
  }
  if (written.kind === 'list') {
    return { list: written.items.map(canonical) };
  }
  return { map: Array.from(written.entries, ([key, { value }]) => [key, canonical(value)]) };
}
