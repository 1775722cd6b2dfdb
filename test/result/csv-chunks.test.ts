import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CsvChunks } from '../../src/result/csv-chunks.ts';

function chunksOf(lines) {
  const chunks = [];
  const file = new CsvChunks((bytes) => chunks.push(Buffer.from(bytes).toString()));
  for (const cells of lines) {
    file.addLine(cells);
  }
  file.flush();
  return chunks;
}

function expectAsJavaScript(numbers) {
  expect(chunksOf([numbers]).join('').trim().split(',')).toEqual(numbers.map(String));
}

test('a number is written as JavaScript writes it', () => {
  const fraction = fc.noBias(fc.integer({ min: -(2 ** 53) + 1, max: 2 ** 53 - 1 })).map((whole) => whole / 2 ** 53);
  const number = fc
    .tuple(fraction, fc.integer({ min: -8, max: 17 }), fc.integer({ min: 1, max: 21 }))
    .map(([value, power, digits]) => Number((value * 10 ** power).toPrecision(digits)));
  fc.assert(fc.property(fc.array(number, { minLength: 50, maxLength: 50 }), expectAsJavaScript), {
    seed: 1,
    numRuns: 200,
  });
});

test('so are the neighbours of powers of two and of ten', () => {
  const powers = Array.from({ length: 80 }, (_, at) => [2 ** (at - 25), Number(`1e${at - 25}`)]).flat();
  expectAsJavaScript(powers.flatMap((power) => [-3, -2, -1, 0, 2, 4].map((steps) => power + power * steps * 2 ** -53)));
});

test('text becomes UTF-8, and a number that is not finite an empty cell', () => {
  expect(chunksOf([['µg', Number.NaN, '😀'.repeat(2000), Infinity, -0]])).toEqual([`µg,,${'😀'.repeat(2000)},,0\n`]);
});

test('chunks end with their lines, and lose none', () => {
  const lines = Array.from({ length: 30_000 }, (_, at) => [at, 'größer', at / 7]);
  const chunks = chunksOf(lines);
  expect(chunks.length).toBeGreaterThan(1);
  expect(chunks.every((chunk) => chunk.endsWith('\n'))).toBe(true);
  expect(chunks.join('')).toBe(lines.map((cells) => `${cells}\n`).join(''));
});
