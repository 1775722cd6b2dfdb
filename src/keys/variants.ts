import type { FromSchema, JSONSchema } from 'json-schema-to-ts';

/**
 * One of several things that a scenario chooses among: a test, an outcome, an estimator. Each kind extends this with
 * its checks and its work, and lists its variants in one table, `{…} satisfies Record<string, Kind>`, from which its
 * names, its part of the schema and the lists in its messages follow. A plan is plain data, so it holds the variant's
 * name and what its checks returned, and the engine looks the name up again.
 */
export interface Variant {
  /** Its name in a sentence. */
  readonly label: string;
  /** The keys that it adds to its element of the scenario, as JSON Schema. Variants that share a key share its object. */
  readonly keys?: object;
}

/** What a user may have written under these keys. */
export type Written<Keys extends Readonly<Record<string, JSONSchema>>> = FromSchema<{
  type: 'object';
  properties: Keys;
  additionalProperties: false;
}>;

type Intersection<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

type KeysOf<Each> = Each extends { readonly keys?: infer Keys } ? (object extends Keys ? object : Keys) : never;

/** The names of a table's variants, or of those that pass a test, in the table's order. */
export function namesOf<Name extends string, Each>(
  table: Readonly<Record<Name, Each>>,
  isWanted: (variant: Each) => unknown = () => true,
): Name[] {
  return (Object.keys(table) as Name[]).filter((name) => isWanted(table[name]));
}

/** The keys of all of a table's variants, to spread into their element's schema. */
export function keysOf<Each extends Variant>(table: Readonly<Record<string, Each>>): Intersection<KeysOf<Each>> {
  return Object.assign({}, ...Object.values(table).map(({ keys }) => keys));
}

/** The variant that a stored result names. A result of another version may name one that this version lacks. */
export function variantIn<Each extends Variant>(table: Readonly<Record<string, Each>>, name: string): Each | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

export function labelIn(table: Readonly<Record<string, Variant>>, name: string): string {
  return variantIn(table, name)?.label ?? name;
}

/** A list for a message, as in "a, b or c". */
export function listed(words: readonly string[], conjunction: string): string {
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} ${conjunction} ${words.at(-1)}` : words.join('');
}
