import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { RESULT_SCHEMA } from '../src/result/schema.ts';
import { publishedScenarioSchema } from '../src/scenario/schema/publish.ts';

const published = (name) => JSON.parse(readFileSync(`schemas/${name}.schema.json`, 'utf8'));

function undescribedKeys(schema, path) {
  if (typeof schema !== 'object') {
    return [];
  }
  const own = Object.entries(schema.properties ?? {}).flatMap(([key, part]) => [
    ...(part.description ? [] : [`${path}.${key}`]),
    ...undescribedKeys(part, `${path}.${key}`),
  ]);
  return [
    ...own,
    ...[schema.additionalProperties, schema.items, schema.anyOf?.[0]].flatMap((part) => undescribedKeys(part, path)),
  ];
}

describe('the published schemas', () => {
  it('are up to date (npm run schemas)', () => {
    expect(published('scenario')).toEqual(publishedScenarioSchema());
    expect(published('result')).toEqual(RESULT_SCHEMA);
  });

  it('describe every key of a scenario', () => {
    expect(undescribedKeys(published('scenario'), '')).toEqual([]);
  });

  it('let an editor accept the bundled scenarios, and mark a misspelt key', () => {
    const fits = new Ajv({ strict: false }).compile(published('scenario'));
    for (const name of readdirSync('scenarios').filter((file) => file.endsWith('.yaml'))) {
      fits(parse(readFileSync(`scenarios/${name}`, 'utf8'), { merge: true }));
      expect(fits.errors, name).toBeNull();
    }
    expect(fits({ size: '2 * $n' })).toBe(true);
    expect(fits({ replicats: 10 })).toBe(false);
  });
});
