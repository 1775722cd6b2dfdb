import { InputError } from '../../errors/input-error.ts';
import type { Use } from '../../keys/schema.ts';
import { evaluateArithmetic } from './arithmetic.ts';
import { type Lookup, substitute } from './substitute.ts';
import type { Scalar, Written } from './written.ts';

/** As much of JSON Schema as the scenario's schema uses to describe shapes. */
export interface Schema {
  readonly description?: string;
  readonly type?: string | readonly string[];
  readonly enum?: readonly unknown[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema | boolean;
  readonly items?: Schema | readonly Schema[];
  readonly maxItems?: number;
  readonly use?: Use;
}

export function schemaOfKey({ properties, additionalProperties }: Schema, key: string): Schema {
  if (properties && Object.hasOwn(properties, key)) {
    return properties[key];
  }
  return typeof additionalProperties === 'object' ? additionalProperties : {};
}

export function schemaOfItem({ items = {} }: Schema, at: number): Schema {
  return Array.isArray(items) ? (items[at] ?? {}) : (items as Schema);
}

function conformScalar(scalar: Scalar, schema: Schema, inPair: boolean): Written {
  const types = [schema.type ?? []].flat();
  const takesNumber = types.includes('number') || types.includes('integer');
  const { value, source, place } = scalar;
  if (value === null) {
    return types.includes('object') && !takesNumber ? { kind: 'map', place, entries: new Map() } : scalar;
  }
  if (typeof value === 'string' && takesNumber) {
    return evaluateArithmetic(scalar, types.includes('string'));
  }
  if (typeof value === 'number' && takesNumber) {
    // Only the ends of an interval may be infinite.
    if (Number.isFinite(value) || (inPair && !Number.isNaN(value))) {
      return scalar;
    }
    throw new InputError(`${source.text} is not a finite number`, place);
  }
  if (!types.includes('string') || (typeof value === 'boolean' && types.includes('boolean'))) {
    return scalar;
  }
  const chosen = schema.enum?.find((choice) => String(choice).toLowerCase() === source.text.toLowerCase());
  return { ...scalar, value: typeof chosen === 'string' ? chosen : source.text };
}

/**
 * Fills in variables and reads each value as its key expects: arithmetic becomes a number, a number that names
 * something becomes text, and a choice may be in any letter case. What is still wrong is left for the validator.
 */
export function conform(written: Written, schema: Schema, lookup: Lookup | undefined, inPair = false): Written {
  if (written.kind === 'list') {
    const isPair = schema.maxItems === 2;
    return {
      ...written,
      items: written.items.map((item, at) => conform(item, schemaOfItem(schema, at), lookup, isPair)),
    };
  }
  if (written.kind === 'map') {
    const entries = Array.from(written.entries, ([key, { keyPlace, value }]) => {
      return [key, { keyPlace, value: conform(value, schemaOfKey(schema, key), lookup) }] as const;
    });
    return { ...written, entries: new Map(entries) };
  }
  const filled = lookup ? substitute(written, lookup) : written;
  if (filled.kind === 'scalar') {
    return conformScalar(filled, schema, inPair);
  }
  // A list or a map whose parts the schema says nothing of is shared, not copied.
  const describesParts = schema.items || schema.properties || schema.additionalProperties;
  return describesParts ? conform(filled, schema, undefined, inPair) : filled;
}
