import { Ajv, type ErrorObject } from 'ajv';
import { suggest } from '../../errors/suggest.ts';
import type { Site } from '../site.ts';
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
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'object') return value ? 'a map' : 'empty';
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

export interface Valid<Value> {
  readonly value: Value;
  readonly site: Site;
  readonly written: Written;
}

/** What was written, with variables filled in and found to fit a schema; or else a located error. */
export function validate<Value>(asWritten: Written, schema: object, lookup: Lookup): Valid<Value> {
  const written = conform(asWritten, schema as Schema, lookup);
  const value = toPlain(written);
  const site = siteOf(written);
  const fits = ajv.compile(schema);
  if (!fits(value)) {
    const errors = fits.errors ?? [];
    // A misspelt key also makes the right one go missing, and the spelling is the cause.
    refuse(errors.find(({ keyword }) => keyword === 'additionalProperties') ?? errors[0], site);
  }
  return { value: value as Value, site, written };
}
