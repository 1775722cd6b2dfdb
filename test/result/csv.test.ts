import fc from 'fast-check';
import Papa from 'papaparse';
import { expect, it } from 'vitest';
import { csvCell, csvLine } from '../../src/result/csv.ts';

it('keeps formulas as text', () => {
  expect(['=1+1', '+cmd', '-2+3', '@SUM(A1)'].map(csvCell)).toEqual(["'=1+1", "'+cmd", "'-2+3", "'@SUM(A1)"]);
  expect(csvCell('=HYPERLINK("a","b")')).toBe(`"'=HYPERLINK(""a"",""b"")"`);
});

it('leaves negative numbers alone, as numbers or as names', () => {
  expect([-1.5, -1e-9, '-1', '-0.5e3'].map(csvCell)).toEqual(['-1.5', '-1e-9', '-1', '-0.5e3']);
});

it('leaves the cell of a value that does not exist empty', () => {
  expect(csvLine([null, undefined, Number.NaN, Infinity, false, 0])).toBe(',,,,false,0\n');
});

it('writes any text so that a CSV reader gets it back', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', ',', '"', '\n', '\r', ' ', ';') }).map((rest) => `x${rest}`);
  const property = fc.property(fc.array(text, { minLength: 1 }), (cells) => {
    expect(Papa.parse(csvLine(cells), { delimiter: ',', newline: '\n' }).data[0]).toEqual(cells);
  });
  fc.assert(property, { seed: 1 });
});
