import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileSource } from '../../src/errors/source.ts';
import { compileModel, languageOf } from '../../src/languages/languages.ts';

const sources = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(folder, name));

test('the language is told from the text, whatever the file is called', () => {
  const text = '[LONGITUDINAL] input = {a} EQUATION: f = a*t';
  expect(languageOf(text)).toBeDefined();
  expect(languageOf('models/longitudinal.txt')).toBeUndefined();
  expect(compileModel(fileSource('run1.ctl', text)).parameters.map(({ name }) => name)).toEqual(['a']);
});

test('only the table of languages and the reader of Monolix projects import from Mlxtran', () => {
  const importers = sources('src').filter((file) => /from '[^']*\/mlxtran\//.test(readFileSync(file, 'utf8')));
  expect(importers.filter((file) => !file.includes('monolix'))).toEqual([join('src', 'languages', 'languages.ts')]);
});

test('the neutral model uses no word of Mlxtran, in its comments or its messages', () => {
  const words = /\b(t_0|ddt_\w*|LONGITUDINAL|macros?|Tk0|Ktr|Mtt|bsmm|tDose|Mlxtran)\b/;
  expect(sources('src/model').filter((file) => words.test(readFileSync(file, 'utf8')))).toEqual([]);
});
