import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';

const LOAD = `
  const { script, entries } = require('./dist/load-engine.cjs').loadEngine(process.argv[1]);
  console.log(script.cachedDataRejected, typeof entries.library().run);`;

const loadWith = (...flags) =>
  execFileSync(process.execPath, [...flags, '-e', LOAD, resolve('dist')], { encoding: 'utf8' }).trim();

test('V8 takes the bytecode that the build kept', () => {
  expect(loadWith()).toBe('false function');
});

test('the engine is compiled afresh under flags that the bytecode does not suit', () => {
  expect(loadWith('--no-opt')).toBe('true function');
});
