import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeText, sourceText } from '../../src/formats/text.ts';
import { library, scratch, trialsim } from '../run/harness.ts';

const ABOVE_LATIN_1 = { '€': '\x80', Š: '\x8a', œ: '\x9c', '–': '\x96' };
const ENCODERS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8, decomposed and with a mark': (text) => Buffer.from(`\ufeff${text.normalize('NFD')}`),
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16, big-endian and with no mark': (text) => Buffer.from(text, 'utf16le').swap16(),
  'Windows-1252': (text) =>
    Buffer.from(
      text.replace(/./g, (letter) => ABOVE_LATIN_1[letter] ?? letter),
      'latin1',
    ),
};

describe('text', () => {
  it('in UTF-8 is never misread', () => {
    const property = fc.property(fc.string({ unit: 'grapheme' }), (text) => {
      expect(decodeText(Buffer.from(`ID,${text}`))).toBe(`ID,${text}`);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('of a scenario may have no-break spaces and lone carriage returns', () => {
    const text = 'a:\r\u00a0\u00a0b:\u00a0[1,\u00a02\u00a0mg]\r';
    expect(sourceText(Buffer.from(text))).toBe('a:\n  b: [1, 2\u00a0mg]\n');
  });

  it('that starts with BMI is not taken for a bitmap by the built command', () => {
    const cwd = scratch();
    writeFileSync(join(cwd, 'a.csv'), ENCODERS['Windows-1252']('BMI,SITE,DV\n1,Bern,1\n1,Bern,2\n1,Genève,6\n'));
    writeFileSync(join(cwd, 'a.yaml'), 'data: {file: a.csv}\nanalyses: {a: {formula: DV ~ SITE}}');
    expect(trialsim(['fit', 'a.yaml', '--threads', '1'], { cwd }).stdout).toContain('SITEGenève');
  });

  it.each(Object.entries(ENCODERS))('in %s is read with one accent anywhere', (_, encode) => {
    for (const word of ['Genève', 'µg', '€', 'Šibenik', 'œ', '1–2']) {
      for (const rows of [0, 30, ...(word === '€' ? [30_000] : [])]) {
        const text = `ID,SITE\n${'1,Oslo\n'.repeat(rows * 2)}2,${word}\n`;
        expect(decodeText(encode(text)).normalize() === text, `${word} after ${rows} rows`).toBe(true);
      }
    }
  });

  it.each(Object.entries(ENCODERS))(
    'of a scenario in %s names the columns and levels of any file',
    async (_, encode) => {
      const folder = scratch();
      const data = 'BMI,Région,DV\n1,Genève,1\n1,Genève,3\n1,Šibenik,6\n1,Šibenik,8\n';
      const scenario = 'data: {file: café.csv, order: {Région: [Šibenik]}}\nanalyses: {a: {formula: DV ~ Région}}';
      writeFileSync(join(folder, 'trial.yaml'), encode(scenario));
      for (const encodeData of Object.values(ENCODERS)) {
        writeFileSync(join(folder, 'café.csv'.normalize('NFD')), encodeData(data));
        const { estimates } = await library.fit(join(folder, 'trial.yaml'), { threads: 1 });
        expect(estimates[1]).toMatchObject({ term: 'RégionGenève', estimate: expect.closeTo(-5, 10) });
      }
    },
  );
});
