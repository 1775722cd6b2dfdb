import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import { BoundedCache, remembered } from '../../numerics/cache.ts';
import { conform, type Schema } from './conform.ts';
import { siteOf } from './locate.ts';
import type { Lookup } from './substitute.ts';
import { toPlain, type Written } from './written.ts';

const ajv = new Ajv({
  allErrors: true,
  verbose: true,
  strict: false,
  ownProperties: true,
  // Our schemas are checked by the tests, and compiling them is part of every start-up.
  meta: false,
  validateSchema: false,
  code: { optimize: false },
});

const TYPE_NAMES: Readonly<Record<string, string>> = {
  number: 'a number',
  integer: 'a whole number',
  string: 'text',
  boolean: 'true or false',
  array: 'a list, as in [a, b]',
  object: 'a map, as in {key: value}',
};

const COMPARISONS: Readonly<Record<string, string>> = { '>=': 'at least', '>': 'above', '<=': 'at most', '<': 'below' };

function describe(value: unknown): string {
  if (Array.isArray(value)) {
    return 'a list';
  }
  if (typeof value === 'object') {
    return value ? 'a map' : 'empty';
  }
  return typeof value === 'string' ? `'${value.slice(0, 60)}'` : String(value);
}

function refuse({ instancePath, keyword, params, data, parentSchema, message }: ErrorObject, root: Site): never {
  const path = instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const site: Site = root.at(...path);
  const subject = path.length > 0 ? `'${path.join('.')}'` : 'the scenario';
  switch (keyword) {
    case 'additionalProperties': {
      const key: string = params.additionalProperty;
      const known = Object.keys(parentSchema?.properties ?? {});
      return site.at(key).failAtKey(`unknown key '${key}' in ${subject}${suggest(key, known)}`);
    }
    case 'required':
      return site.fail(`${subject} needs the key '${params.missingProperty}'`);
    case 'enum':
      return site.fail(
        `${subject} cannot be ${describe(data)}${suggest(String(data), params.allowedValues.map(String))}`,
      );
    case 'type': {
      const wanted = [params.type].flat().map((type: string) => TYPE_NAMES[type] ?? type);
      return site.fail(`${subject} must be ${wanted.join(' or ')}, but is ${describe(data)}`);
    }
    default:
      if ('comparison' in params) {
        site.fail(`${subject} must be ${COMPARISONS[params.comparison]} ${params.limit}, but is ${describe(data)}`);
      }
      return site.fail(`${subject} ${message}`);
  }
}

/** The schema with the parts that none of the values use left open: compiling them all would take 0.15 s of each run. */
function usedPart(schema: Schema, values: readonly unknown[]): Schema {
  if (values.length === 0) {
    return {};
  }
  const { properties = {}, additionalProperties: others, items } = schema;
  const inside = values.flatMap((value) => (typeof value === 'object' && value ? Object.entries(value) : []));
  const usedUnder = (part: Schema, isDescribed: (key: string) => boolean): Schema => {
    const own = inside.flatMap(([key, value]) => (isDescribed(key) ? [value] : []));
    return usedPart(part, own);
  };
  const used = Object.entries(properties).map(([name, part]) => [name, usedUnder(part, (key) => key === name)]);
  const isOther = (key: string): boolean => !Object.hasOwn(properties, key);
  return {
    ...schema,
    description: undefined,
    properties: Object.fromEntries(used),
    ...(typeof others === 'object' && { additionalProperties: usedUnder(others, isOther) }),
    ...(items && !Array.isArray(items) && { items: usedUnder(items as Schema, () => true) }),
  };
}

const validators = new Map<string, ValidateFunction>();

const byOutline = new Map<Schema, BoundedCache<ValidateFunction>>();
const OUTLINES_KEPT = 16;

/** A value's keys and nesting, which are all that decides the part of a schema that it uses. */
function outlineOf(value: unknown): string {
  return JSON.stringify(value, (_, part) => (typeof part === 'object' ? part : 0));
}

/** The points of a sweep nearly always use the same keys, and so share one validator. */
function validatorFor(schema: Schema, value: unknown): ValidateFunction {
  return remembered(byOutline, schema, () => new BoundedCache(OUTLINES_KEPT)).get(outlineOf(value), () => {
    const part = usedPart(schema, [value]);
    return remembered(validators, JSON.stringify(part), () => ajv.compile(part));
  });
}

export interface Valid<Value> {
  readonly value: Value;
  readonly site: Site;
  /** The tree that both are of, with its variables filled in. */
  readonly written: Written;
}

/** What was written, with variables filled in and found to fit a schema; or else a located error. */
export function validate<Value>(asWritten: Written, schema: object, lookup: Lookup): Valid<Value> {
  const written = conform(asWritten, schema as Schema, lookup);
  const value = toPlain(written);
  const site = siteOf(written);
  const fits = validatorFor(schema as Schema, value);
  if (!fits(value)) {
    const errors = fits.errors ?? [];
    // A misspelt key also makes the right one go missing, and the spelling is the cause.
    refuse(errors.find(({ keyword }) => keyword === 'additionalProperties') ?? errors[0], site);
  }
  return { value: value as Value, site, written };
}
