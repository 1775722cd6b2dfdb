import { InputError, type Place } from '../../errors/input-error.ts';
import { LIMITS } from '../../errors/limits.ts';
import type { Source } from '../../errors/source.ts';

/** A scenario as the user wrote it: values with their places, and keys in their order. */
export type Written = Scalar | List | Mapping;

export interface Scalar {
  readonly kind: 'scalar';
  readonly place: Place;
  readonly value: number | string | boolean | null;
  /** As it was spelt, so that a name such as `01` stays what it is. */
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

export function scalarAt(value: Scalar['value'], place: Place, quoted = false): Scalar {
  const placeAt = (offset: number): Place => ({ ...place, column: place.column + offset });
  return { kind: 'scalar', place, value, quoted, source: { text: String(value), placeAt } };
}

export function checkNesting(depth: number, place: Place): void {
  if (depth > LIMITS.nesting) throw new InputError(`this is past the limit of nesting ${LIMITS.nesting} deep`, place);
}

/** An object has no lines, so the path of keys stands in for the file. */
const pathAsPlace = (path: string): Place => ({ file: path, line: 1, column: 1 });

export function fromObject(value: unknown, path: string, placeOf = pathAsPlace, depth = 0): Written {
  const place = placeOf(path);
  checkNesting(depth, place);
  if (Array.isArray(value)) {
    return {
      kind: 'list',
      place,
      items: value.map((item, at) => fromObject(item, `${path}[${at}]`, placeOf, depth + 1)),
    };
  }
  if (typeof value === 'object' && value !== null) {
    const entries = new Map<string, { keyPlace: Place; value: Written }>();
    for (const [key, item] of value instanceof Map ? value : Object.entries(value)) {
      if (item === undefined) continue;
      const written = fromObject(item, `${path}.${key}`, placeOf, depth + 1);
      entries.set(String(key), { keyPlace: written.place, value: written });
    }
    return { kind: 'map', place, entries };
  }
  if (value === null || typeof value === 'number' || typeof value === 'string' || typeof value === 'boolean') {
    return scalarAt(value, place);
  }
  throw new InputError(`a scenario cannot hold a value of type ${typeof value}`, place);
}

export function toPlain(written: Written): unknown {
  if (written.kind === 'scalar') return written.value;
  if (written.kind === 'list') return written.items.map(toPlain);
  return Object.fromEntries(Array.from(written.entries, ([key, { value }]) => [key, toPlain(value)]));
}

export function* scalarsIn(written: Written): Generator<Scalar> {
  if (written.kind === 'scalar') yield written;
  else if (written.kind === 'list') for (const item of written.items) yield* scalarsIn(item);
  else for (const { value } of written.entries.values()) yield* scalarsIn(value);
}

export function withKeys(map: Mapping, wanted: (key: string) => boolean): Mapping {
  return { ...map, entries: new Map([...map.entries].filter(([key]) => wanted(key))) };
}

/** Holds all that the tree means: the order of keys and the spelling of values, but no comment or layout. */
export function canonical(written: Written): unknown {
  if (written.kind === 'scalar') return [written.source.text, typeof written.value, written.quoted];
  if (written.kind === 'list') return { list: written.items.map(canonical) };
  return { map: Array.from(written.entries, ([key, { value }]) => [key, canonical(value)]) };
}
