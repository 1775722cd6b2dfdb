import { SCENARIO } from './scenario.ts';

type Schema = Readonly<Record<string, unknown>>;

const mapValues = (map: unknown, change: (schema: Schema) => Schema): Schema =>
  Object.fromEntries(Object.entries(map as Record<string, Schema>).map(([key, schema]) => [key, change(schema)]));

function widenParts(schema: Schema): Schema {
  const { properties, additionalProperties, items } = schema;
  return {
    ...schema,
    ...(properties !== undefined && { properties: mapValues(properties, widen) }),
    ...(typeof additionalProperties === 'object' && { additionalProperties: widen(additionalProperties as Schema) }),
    ...(items !== undefined && { items: Array.isArray(items) ? items.map(widen) : widen(items as Schema) }),
  };
}

/** An editor sees a value before it is read: it may be a variable, arithmetic, or a name that looks like a number. */
function widen(schema: Schema): Schema {
  const { description, use: _ownKeyword, ...strict } = widenParts(schema);
  const types = [strict.type ?? []].flat();
  if (types.length === 0) {
    return { description, ...strict };
  }
  if (types.includes('string') && !strict.enum) {
    return { description, ...strict, type: [...new Set([...types, 'number'])] };
  }
  const isNumber = types.includes('number') || types.includes('integer');
  return { description, anyOf: [strict, { type: 'string', pattern: isNumber ? '[$0-9]' : '\\$' }] };
}

/** The schema for editors. */
export function publishedScenarioSchema(): Schema {
  return { $schema: 'http://json-schema.org/draft-07/schema#', title: 'trialsim scenario', ...widenParts(SCENARIO) };
}
