import type { Place } from './input-error.ts';
import type { Source } from './source.ts';

/** A spot in the scenario, from which an error gets its place and an embedded text its positions. */
export interface Site {
  /** A key or index below this one. If it was not written, its place is the nearest spot above that was. */
  at(...path: (string | number)[]): Site;
  /** Where the value stands. */
  readonly place: Place;
  /** Throws an InputError at the value. Give the variable or parameter the type `Site`, for the compiler to see that. */
  fail(reason: string): never;
  /** Throws an InputError at the key. */
  failAtKey(reason: string): never;
  /** Declares that so many times are about to be made from what stands here. Throws once a design point has too many. */
  expandsTo(count: number): void;
  /** The text here (an expression, a formula or a model), with its variables filled in. */
  source(): Source;
  /** The entries of the map that stands here, in the order written: JavaScript would put keys such as `10` first. */
  entries<Value>(map: Readonly<Record<string, Value>> | undefined): [name: string, value: Value, site: Site][];
}
