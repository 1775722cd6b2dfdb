import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fileSource } from '../../../src/errors/source.ts';
import { compileModel } from '../../../src/languages/languages.ts';
import { librarySource } from '../../../src/languages/library/library.ts';
import { FUNCTIONS } from '../../../src/model/expression/functions.ts';

const page = (name: string) => readFileSync(new URL(`../../../docs/${name}.md`, import.meta.url), 'utf8');

test.each(['model-language', 'model-library'])('the models in %s.md compile', (name) => {
  const models = [...page(name).matchAll(/```mlxtran\n(.*?)```/gs)];
  expect(models).not.toEqual([]);
  for (const [, text] of models) {
    expect(compileModel(fileSource(name, text), { include: librarySource }).parameters).not.toEqual([]);
  }
});

test('the manual names every function', () => {
  const text = page('model-language');
  expect([...FUNCTIONS.keys()].filter((name) => !new RegExp(`\`${name}[\`(]`).test(text))).toEqual([]);
});
