import type { Site } from '../errors/site.ts';
import { suggest } from '../errors/suggest.ts';
import { listed, type Variant } from './variants.ts';

/** The name, the value and the site of one entry of a map. */
export type NamedValue<Written> = readonly [name: string, written: Written, site: Site];

/** Refuses any key but these and the chosen variant's own. `form` finishes "… has no effect on". */
export function allowOnly<Written extends object>(
  written: Written,
  site: Site,
  allowed: readonly (keyof Written)[],
  form: string,
  { keys = {} }: Pick<Variant, 'keys'> = {},
): void {
  for (const key of Object.keys(written)) {
    if (!allowed.includes(key as keyof Written) && !Object.hasOwn(keys, key)) {
      site.at(key).failAtKey(`'${key}' has no effect on ${form}`);
    }
  }
}

/** Where a name stands among the names of its kind. */
export function indexOfName(
  name: string,
  among: readonly { readonly name: string }[],
  kind: string,
  site: Site,
): number {
  const index = among.findIndex((candidate) => candidate.name === name);
  if (index >= 0) {
    return index;
  }
  return site.fail(`unknown ${kind} '${name}'${suggest(name, among) || '; there is none in this scenario'}`);
}

/** A map by group must name every group, and nothing else. `alsoMeant` are other keys that a stray one may be a slip for. */
export function checkMapByGroup(
  map: object,
  site: Site,
  groups: readonly string[],
  subject: string,
  alsoMeant: readonly string[] = [],
): void {
  const stray = Object.keys(map).find((group) => !groups.includes(group));
  if (stray !== undefined) {
    site.at(stray).failAtKey(`there is no group '${stray}'${suggest(stray, [...groups, ...alsoMeant])}`);
  }
  const missing = groups.filter((group) => !Object.hasOwn(map, group)).map((group) => `'${group}'`);
  if (missing.length > 0) {
    site.fail(`${subject} must name every group, but lacks ${listed(missing, 'and')}`);
  }
}

export function refuseRepeats(names: readonly string[], site: Site): void {
  names.forEach((name, place) => {
    if (names.indexOf(name) < place) {
      site.at(place).fail(`'${name}' is listed twice`);
    }
  });
}

/** Refuses the first of the keys that was written, since it would have no effect. */
export function refuseKeys<Value extends object>(
  value: Value,
  site: Site,
  keys: readonly (keyof Value & string)[],
  why: string,
): void {
  const key = keys.find((candidate) => value[candidate] !== undefined);
  if (key !== undefined) {
    site.at(key).failAtKey(`'${key}' ${why}`);
  }
}
