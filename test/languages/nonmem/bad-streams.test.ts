import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../../src/errors/input-error.ts';
import { fileSource } from '../../../src/errors/source.ts';
import { readEstimation } from '../../../src/languages/nonmem/estimation.ts';
import { NONMEM } from '../../../src/languages/nonmem/nonmem.ts';
import { readRecords } from '../../../src/languages/nonmem/records.ts';

const GOOD = `$PROBLEM Each fault below is one change to this stream
$INPUT ID TIME AMT DV WT SITE=DROP
$DATA none.csv
$SUBROUTINES ADVAN6 TOL=6
$MODEL COMP=(CENTRAL)
$PK
CL = THETA(1)*WT*EXP(ETA(1))
V = THETA(2)
$DES
DADT(1) = -CL/V*A(1)
$ERROR
Y = F/V + EPS(1)
$THETA (0,1) 2
$OMEGA 0.1
$SIGMA 0.1
$ESTIMATION METHOD=1
`;

/** The text to replace, and what replaces it. A bar stands for a line break. */
const FAULTS = readFileSync(new URL('../../fixtures/bad-streams.txt', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => line.split('  =>  '));

const withFault = ([from, to = '']: string[]) =>
  GOOD.replace(from.replaceAll('|', '\n'), () => to.replaceAll('|', '\n'));

function refusalOf(text: string): InputError | undefined {
  try {
    const source = fileSource('run.ctl', text);
    NONMEM.compile(source, { purpose: 'fit' });
    readEstimation(readRecords(source));
    NONMEM.compile(source, { purpose: 'simulation' });
  } catch (error) {
    if (error instanceof InputError && error.place) {
      return error;
    }
    throw error;
  }
}

test('each bad stream is refused with its place and cause', async () => {
  expect(refusalOf(GOOD)).toBeUndefined();
  expect(FAULTS.filter((fault) => !refusalOf(withFault(fault)))).toEqual([]);
  const messages = FAULTS.map((fault) => `${fault[1]}\n    ${refusalOf(withFault(fault))?.message}\n`);
  await expect(messages.join('')).toMatchFileSnapshot('../../fixtures/bad-streams.messages.txt');
});

test.each([
  ['brackets', `V = ${'('.repeat(5000)}`, 'nested past the limit'],
  ['negations', `IF (${'.NOT.'.repeat(5000)}`, 'nested past the limit'],
  ['conditions', 'IF (WT.GT.0) THEN\n'.repeat(5000), 'nested past the limit'],
  ['a loop', 'DO WHILE (1.LT.2)\nENDDO', 'past the limit of 100000 statements'],
  ['repeats', '$THETA (1)x999 (1)x999', 'past the limit of 1000 values'],
  [
    'replacements',
    `${'Z = Z\n'.repeat(999)}$ABBR${` REPLACE Z="${'Z+'.repeat(150)}Z"`.repeat(9)}`,
    'REPLACE takes the code past',
  ],
])('%s without end are refused', (_, text, reason) => {
  expect(refusalOf(GOOD.replace('$DES', () => `${text}\n$DES`))?.reason).toContain(reason);
});

test('damaged text compiles or gives a located error, and never crashes', () => {
  const streams = [...FAULTS.map(withFault), ...Array(50).fill(GOOD)].map((text) => text.split(/(?<=\W)|(?=\W)/));
  const pieces = [...new Set(streams.flat()), '', '\0', '\ud800', '1e999', '__proto__', 'constructor', '\u2028', 'ß'];
  const damage = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(...pieces));
  const property = fc.property(
    fc.constantFrom(...streams),
    fc.array(damage, { minLength: 1, maxLength: 3 }),
    (stream, edits) => {
      const damaged = [...stream];
      for (const [at, removed, inserted] of edits) {
        damaged.splice(at % damaged.length, removed, inserted);
      }
      expect(() => refusalOf(damaged.join(''))).not.toThrow();
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
