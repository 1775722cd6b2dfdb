import { InputError, type Place } from '../errors/input-error.ts';
import { LIMITS } from '../errors/limits.ts';
import { suggest } from '../errors/suggest.ts';
import { conform } from './document/conform.ts';
import { type Lookup, referencesIn } from './document/substitute.ts';
import {
  checkNesting,
  extentOf,
  type Mapping,
  type Scalar,
  scalarAt,
  scalarsIn,
  toPlain,
  type Written,
} from './document/written.ts';
import type { Variables } from './scenario.ts';

export type Definitions = ReadonlyMap<string, Written>;

const ANY_VALUE = { type: ['number', 'string', 'boolean'] };

export function mentionsVariables(written: Written): boolean {
  return [...scalarsIn(written)].some((scalar: Scalar) => referencesIn(scalar).length > 0);
}

/** The entries of a map whose keys are variables' names. */
export function definitionsIn(map: Mapping): Map<string, Written> {
  const definitions = new Map<string, Written>();
  for (const [name, { keyPlace, value }] of map.entries) {
    checkVariableName(name, keyPlace);
    definitions.set(name, value);
  }
  return definitions;
}

export function checkVariableName(name: string, place: Place): void {
  if (!/^[A-Za-z_]\w*$/.test(name)) {
    throw new InputError(
      `'${name}' cannot name a variable: use letters, digits and _, with no $ or digit first`,
      place,
    );
  }
}

/** A variable's value, with other variables filled in and its arithmetic done. */
export function evaluate(written: Written, lookup: Lookup): Written {
  const value = conform(written, ANY_VALUE, lookup);
  if (value.kind === 'scalar' && value.value === null) {
    throw new InputError('a variable needs a value', value.place);
  }
  return value;
}

/**
 * Looks in `given`, and then works out `definitions`, which may use each other. `withheld` are the variables that
 * exist but have no one value where the lookup is used.
 */
export function createLookup(given: Definitions, definitions: Definitions, withheld: readonly string[] = []): Lookup {
  const known = new Map(given);
  const underWay = new Set<string>();
  const find: Lookup = (name, usedAt) => {
    if (withheld.includes(name)) {
      throw new InputError(`$${name} is swept, and this has one value for the whole run`, usedAt);
    }
    const value = known.get(name);
    if (value) {
      return value;
    }
    const definition = definitions.get(name);
    if (!definition) {
      const advice = suggest(name, [...given.keys(), ...definitions.keys()]);
      throw new InputError(
        `unknown variable $${name}${advice || "; declare it under 'variables', or write $$ for a dollar sign"}`,
        usedAt,
      );
    }
    if (underWay.has(name)) {
      throw new InputError(`$${name} is defined by itself: ${[...underWay, name].join(' → ')}`, usedAt);
    }
    checkNesting(underWay.add(name).size, usedAt);
    const evaluated = evaluate(definition, lookup);
    underWay.delete(name);
    known.set(name, evaluated);
    return evaluated;
  };
  // Every use counts, since variables made of variables can stand for more than memory holds.
  let used = 0;
  const lookup: Lookup = (name, usedAt) => {
    const value = find(name, usedAt);
    const { size, depth } = extentOf(value);
    checkNesting(depth, usedAt);
    used += size;
    if (used > LIMITS.textBytes) {
      throw new InputError(`$${name} takes the scenario past the limit of 10 MB`, usedAt);
    }
    return value;
  };
  return lookup;
}

/** Results show a variable as a number, text or a flag, and so a list or a map as its JSON. This keeps the way back. */
export class ValueLabels {
  private readonly values = new Map<string, Written>();

  label(name: string, value: Written): Variables[string] {
    const label = value.kind === 'scalar' ? (value.value ?? '') : JSON.stringify(toPlain(value));
    this.values.set(`${name} ${typeof label} ${label}`, value);
    return label;
  }

  /** A value that was never written, as a search tries, is placed at `place`. */
  definitions(variables: Variables, place: Place): Definitions {
    const valueFor = (name: string, label: Variables[string]): Written =>
      this.values.get(`${name} ${typeof label} ${label}`) ?? scalarAt(label, place);
    return new Map(Object.entries(variables).map(([name, label]) => [name, valueFor(name, label)]));
  }
}
