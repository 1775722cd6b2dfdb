import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { describe, expect, it } from 'vitest';

const ENGINE = ['errors', 'keys', 'numerics', 'trial', 'model', 'languages', 'sim', 'estimate', 'outcomes', 'conduct'];

/** The folders whose code each may import. */
const MAY_USE = {
  errors: [],
  keys: ['errors'],
  numerics: [],
  trial: ['errors', 'numerics'],
  model: ['errors', 'numerics'],
  languages: ['errors', 'numerics', 'model'],
  sim: ['errors', 'keys', 'numerics', 'trial', 'model'],
  estimate: ['errors', 'keys', 'numerics', 'trial', 'model'],
  outcomes: ['errors', 'keys', 'numerics', 'trial', 'model'],
  conduct: ['errors', 'keys', 'numerics', 'trial', 'model', 'sim', 'outcomes'],
  formats: [...ENGINE, 'scenario'],
  scenario: [...ENGINE, 'formats', 'node'],
  result: ENGINE,
  report: ['errors', 'keys', 'outcomes', 'conduct', 'numerics', 'result'],
  run: [...ENGINE, 'formats', 'scenario', 'result', 'report', 'node'],
  node: [...ENGINE, 'formats', 'scenario', 'result', 'report', 'run'],
  cli: [...ENGINE, 'formats', 'scenario', 'result', 'report', 'run', 'node'],
  'index.ts': [...ENGINE, 'formats', 'scenario', 'result', 'report', 'run', 'node'],
};

/** Besides those, the folders whose types it may name. */
const MAY_NAME = { outcomes: ['estimate'], conduct: ['estimate'], result: ['scenario'] };

const folderOf = (file) => relative('src', file).split(sep)[0];

const imports = readdirSync('src', { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .map((name) => join('src', name))
  .flatMap((file) => {
    const found = readFileSync(file, 'utf8').matchAll(
      /^(?:import|export)( type)? [^;]*?from '([^']+)'|\bimport\('([^']+)'\)/gm,
    );
    return Array.from(found, ([, typeOnly, named, lazy]) => ({ file, typeOnly, target: named ?? lazy }));
  });

const own = imports
  .filter(({ target }) => target.startsWith('.'))
  .map((entry) => ({ ...entry, target: join(dirname(entry.file), entry.target) }));

describe('the source', () => {
  it('imports one way between folders', () => {
    const against = own.filter(({ file, target, typeOnly }) => {
      const from = folderOf(file);
      return ![from, ...MAY_USE[from], ...((typeOnly && MAY_NAME[from]) || [])].includes(folderOf(target));
    });
    expect(own.length).toBeGreaterThan(100);
    expect(against.map(({ file, target }) => `${file} imports ${target}`)).toEqual([]);
  });

  it('keeps Node out of the engine', () => {
    const fromNode = imports.filter(
      ({ file, target }) => ENGINE.includes(folderOf(file)) && target.startsWith('node:'),
    );
    expect(fromNode).toEqual([]);
  });
});
