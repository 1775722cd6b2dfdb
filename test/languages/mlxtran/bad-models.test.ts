import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../../src/errors/input-error.ts';
import { fileSource } from '../../../src/errors/source.ts';
import { compileModel } from '../../../src/languages/languages.ts';
import { libraryText } from '../../../src/languages/library/library.ts';

const FOLDER = new URL('../../fixtures/bad-models/', import.meta.url);
const FILES = readdirSync(FOLDER).sort();
const read = (name: string) => readFileSync(new URL(name, FOLDER), 'utf8');

function refusalOf(name: string, text: string): InputError | undefined {
  try {
    compileModel(fileSource(name, text));
  } catch (error) {
    if (error instanceof InputError && error.place) {
      return error;
    }
    throw error;
  }
}

test('each bad model is refused with its place and cause', async () => {
  const messages = FILES.map((name) => refusalOf(name, read(name))?.message);
  expect(messages).not.toContain(undefined);
  await expect(`${messages.join('\n')}\n`).toMatchFileSnapshot('../../fixtures/bad-models.messages.txt');
});

test.each([
  ['brackets', `f = ${'('.repeat(5000)}`],
  ['signs', `f = ${'-'.repeat(5000)}1`],
  ['powers', `f = ${'2^'.repeat(5000)}1`],
  ['braces', `f = ${'{'.repeat(5000)}`],
  ['conditions', 'if t > 0 '.repeat(5000)],
])('%s nested too deep are refused', (_, text) => {
  expect(refusalOf('m.txt', `EQUATION:\n${text}`)?.reason).toBe('this is nested past the limit of 200 levels');
});

test('damaged text compiles or gives a located error, and never crashes', () => {
  const texts = [...FILES.map(read), ...['hba1c_method5', 'target_mediated', 'weibull'].map(libraryText)];
  const models = texts.map((text) => text.split(/(?<=\W)|(?=\W)/));
  const pieces = [...new Set(models.flat()), '', '\0', '\ud800', '1e999', '__proto__'];
  const damage = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(...pieces));
  const property = fc.property(
    fc.constantFrom(...models),
    fc.array(damage, { minLength: 1, maxLength: 3 }),
    (model, edits) => {
      const damaged = [...model];
      for (const [at, removed, inserted] of edits) {
        damaged.splice(at % damaged.length, removed, inserted);
      }
      expect(() => refusalOf('m.txt', damaged.join(''))).not.toThrow();
    },
  );
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
