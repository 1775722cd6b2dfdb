import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, relative, sep } from 'node:path';
import { transformSync } from 'esbuild';
import { describe, expect, it } from 'vitest';

const ENGINE = ['errors', 'keys', 'numerics', 'trial', 'model', 'languages', 'sim', 'estimate', 'outcomes', 'conduct'];

/** The folders whose code each may import. */
const MAY_USE = {
  errors: ['numerics'],
  keys: ['errors'],
  numerics: [],
  trial: ['errors', 'numerics'],
  model: ['errors', 'numerics'],
  languages: ['errors', 'keys', 'numerics', 'model'],
  sim: ['errors', 'keys', 'numerics', 'trial', 'model'],
  estimate: ['errors', 'keys', 'numerics', 'trial', 'model'],
  outcomes: ['errors', 'keys', 'numerics', 'trial', 'model'],
  conduct: ['errors', 'keys', 'numerics', 'trial', 'model', 'sim', 'outcomes'],
  formats: ['errors', 'numerics', 'trial', 'model', 'languages'],
  scenario: [...ENGINE, 'formats'],
  result: ENGINE,
  report: [...ENGINE, 'scenario', 'result'],
  run: [...ENGINE, 'formats', 'scenario', 'result', 'report'],
  browser: [...ENGINE, 'formats', 'scenario', 'result', 'report', 'run'],
  node: [...ENGINE, 'formats', 'scenario', 'result', 'report', 'run', 'browser'],
  cli: [...ENGINE, 'formats', 'scenario', 'result', 'report', 'run', 'node'],
  'index.ts': [...ENGINE, 'formats', 'scenario', 'result', 'report', 'run', 'node'],
};

/** Besides those, the folders whose types it may name. */
const MAY_NAME = { outcomes: ['estimate'], conduct: ['estimate'], result: ['scenario'] };

const ON_NODE = ['node', 'cli', 'index.ts'];
const NODE_GLOBALS = ['Buffer', 'process', 'global', 'require', 'setImmediate', '__dirname'];

const folderOf = (file) => relative('src', file).split(sep)[0];

const sources = readdirSync('src', { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .map((name) => join('src', name));

const imports = sources.flatMap((file) => {
  const found = readFileSync(file, 'utf8').matchAll(
    /^(?:import|export)( type)? [^;]*?from '([^']+)'|\bimport\('([^']+)'\)/gm,
  );
  return Array.from(found, ([, typeOnly, named, lazy]) => ({ file, typeOnly, target: named ?? lazy }));
});

const own = imports
  .filter(({ target }) => target.startsWith('.') && target.endsWith('.ts'))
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

  it('has no circle of imports between files, not even of types', () => {
    const circles = [];
    const done = new Set();
    const visit = (file, path) => {
      if (path.includes(file)) {
        circles.push([...path.slice(path.indexOf(file)), file].join(' → '));
      } else if (!done.has(file)) {
        for (const { target } of own.filter((entry) => entry.file === file)) {
          visit(target, [...path, file]);
        }
        done.add(file);
      }
    };
    for (const file of sources) {
      visit(file, []);
    }
    expect(circles).toEqual([]);
  });

  it("imports Node's modules and piscina only where it runs on Node", () => {
    const fromNode = imports.filter(({ target }) => isBuiltin(target) || target === 'piscina');
    expect(new Set(fromNode.map(({ file }) => folderOf(file)).filter((folder) => !ON_NODE.includes(folder)))).toEqual(
      new Set(),
    );
  });

  it("uses Node's globals only where it runs on Node", () => {
    // esbuild replaces a global, and leaves alone a local variable or a comment with the same word.
    const define = Object.fromEntries(NODE_GLOBALS.map((name) => [name, 'NODE_GLOBAL']));
    const mentions = new RegExp(`\\b(${NODE_GLOBALS.join('|')})\\b`);
    const users = sources.filter((file) => {
      const text = readFileSync(file, 'utf8');
      return mentions.test(text) && transformSync(text, { loader: 'ts', define }).code.includes('NODE_GLOBAL');
    });
    expect(users).toContain(join('src', 'cli', 'main.ts'));
    expect(users.filter((file) => !ON_NODE.includes(folderOf(file)))).toEqual([]);
  });
});
