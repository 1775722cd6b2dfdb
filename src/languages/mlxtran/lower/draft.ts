import { InputError } from '../../../errors/input-error.ts';
import { ModelBuilder } from '../../../model/build/model-builder.ts';
import type { Named } from '../../../model/ir/model.ts';

/** The model as its sections are lowered. */
export class Draft extends ModelBuilder {
  /** Of every categorical covariate. They are known before any equation is read, to tell a category from a name. */
  readonly categories = new Map<string, readonly string[]>();
}

/** Adds a name to those that may be defined only once. */
export function claimName(taken: Map<string, Named>, named: Named): void {
  const earlier = taken.get(named.name);
  if (earlier) {
    throw new InputError(`'${named.name}' is already defined, at line ${earlier.place.line}`, named.place);
  }
  taken.set(named.name, named);
}
