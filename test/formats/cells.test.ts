import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { load, read, refusal, spelt } from '../scenario/data/support.ts';

const USING_X = { analyses: { a: { formula: 'DV ~ X' } } };

/** A file whose column X has these cells. `other` is the first cell of DV. */
const fileOf = (cells, separator = ',', other = '1') =>
  [`X${separator}DV`, ...cells.map((cell, row) => `"${cell}"${separator}"${row ? row : other}"`)].join('\n');
const columnX = async (...given) => spelt((await read(fileOf(...given), {}, USING_X)).rows.get('X'));
const refusalOfX = (...given) => refusal(fileOf(...given), {}, USING_X);

describe('numbers', () => {
  it.each([
    [
      ['1.0D+02', '2.5d-1', '1D2', '−3', '–4,5e−1'],
      [100, 0.25, 100, -3, -0.45],
    ],
    [
      ['1 250', '1\u202f250,5', "12'500.25", '1,25,000'],
      [1250, 1250.5, 12500.25, 125000],
    ],
    [
      ['1,500', '1,250.50', '2.125'],
      [1500, 1250.5, 2.125],
    ],
    [
      ['1,500', '2,000,000'],
      [1500, 2e6],
    ],
    [['1.500', '1.375,0'], [1500, 1375], ';'],
    [['1.500', '0.993'], [1.5, 0.993], ';'],
    [['1,500', '2,25'], [1.5, 2.25], ';'],
    [['1.500', '250'], [1.5, 250], '\t'],
    [['1.500', '250'], [1.5, 250], ';', '2.5'],
    [['1,500', '250'], [1.5, 250], ';', '2,5'],
    [
      ['#N/A', '#NV', '2'],
      [Number.NaN, Number.NaN, 2],
    ],
  ])('%j', async (cells, values, ...file) => {
    expect(await columnX(cells, ...file)).toEqual(values);
  });

  it.each([
    [['250', '1.500'], ';'],
    [['250', '1,500'], ';'],
    [['250', '1,500'], ',', '2.5'],
    [['250', '1.500'], '\t', '2,5'],
    [['250', '1.500'], ';', '1.375,0'],
    [['2,5', '1.500'], ';'],
    [['0.5', '1.500', '1.375,0'], ';'],
  ])('are in doubt in %j with %j', async (cells, ...file) => {
    expect(await refusalOfX(cells, ...file)).toContain(`3:1: '${cells[1]}' in the column X may have a decimal mark`);
  });

  it('are not put in doubt by a list in a column of notes', async () => {
    const trial = await read('X,DV,NOTE\n1.500,1,"1,2"\n2,2,late\n3,3,early\n', {}, USING_X);
    expect(spelt(trial.rows.get('X'))).toEqual([1.5, 2, 3]);
  });

  it('are those that Intl wrote, or are refused', async () => {
    const values = fc.array(fc.oneof(fc.integer({ min: -2e4, max: 2e6 }), fc.integer()), {
      minLength: 2,
      maxLength: 5,
    });
    const locales = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'sv-SE', 'en-IN');
    let accepted = 0;
    const property = fc.asyncProperty(values, locales, fc.nat(3), async (whole, locale, decimals) => {
      const numbers = whole.map((value) => value / 10 ** decimals);
      const cells = numbers.map((value) => value.toLocaleString(locale));
      const outcome = await refusalOfX(cells, ';');
      if (outcome !== 'accepted') {
        return void expect(outcome).toContain('may have a decimal mark');
      }
      expect(await columnX(cells, ';')).toEqual(numbers);
      accepted++;
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
    expect(accepted).toBeGreaterThan(40);
  });

  it.each([
    ['5%', '10 %'],
    ['70 kg', '80kg'],
    ['5%', '<2%'],
    ['2 mg/kg', 'unknown', '4 mg/kg'],
    ['$1,200.00', '€5'],
    ['(3.5)', '(2)', '1'],
    ['Inf', 'NaN', '1'],
    ['#DIV/0!', '#WERT!', '1'],
    ['#REF!', 'a', 'b'],
    ['#¡VALOR!', 'a', 'b'],
  ])('never become categories: %s', async (...cells) => {
    expect(await refusalOfX(cells)).toContain(`2:1: '${cells[0]}' in the column X`);
  });

  it.each([
    ['placebo', '10 mg', '20 mg'],
    ['1A', '2B'],
    ['1D1', '1D8'],
    ['<65', '>=65'],
    ['18-40', '41-65'],
  ])('are not seen in the categories %s', async (...cells) => {
    expect(await columnX(cells)).toEqual(cells);
  });
});

describe('text', () => {
  it.each(['sao paulo', 'São  Paulo', 'São\u00a0Paulo', 'São Paulo.', 'Ｓão Paulo', 'São Paulo\u200b'])(
    'that only looks like another level is refused: %s',
    async (slip) => {
      expect(await refusalOfX(['São Paulo', 'Oslo', slip])).toContain('4:1: the column X has both');
    },
  );

  it('in a header loses its invisible characters', async () => {
    expect([...(await read('DV,\u200bTIME\n1,5\n')).time]).toEqual([5]);
  });

  it("that a program gives matches a file's, however its accents are stored", async () => {
    const trial = await read('Région,DV\nGenève,1\nBern,2\n', { order: { 'Re\u0301gion': ['Gene\u0300ve'] } });
    expect(trial.rows.get('Région').levels).toEqual(['Genève', 'Bern']);
  });
});

describe('strengths with their units', () => {
  it('name arms, if they are a few doses', async () => {
    expect((await read(fileOf(['10 mg', '20 mg']), {}, USING_X)).rows.get('X').levels).toEqual(['10 mg', '20 mg']);
  });

  it('are categories where the scenario says so', async () => {
    const text = fileOf(['5%', '10%']);
    const asFactor = await read(text, {}, { analyses: { a: { formula: 'DV ~ factor(X)' } } });
    expect(asFactor.rows.get('X').levels).toEqual(['10%', '5%']);
    expect((await read(text, { order: { X: ['5%'] } }, USING_X)).rows.get('X').levels).toEqual(['5%', '10%']);
  });
});

describe('a first column of flags', () => {
  const rows = '.,1\nC,x\nexcluded,3\nNA,4\n,5\n0,6\nC a remark alone\n#,8\n';
  it.each(['C', 'COMMENT', '#C'])('named %s leaves rows out, and says how many', async (name) => {
    const { plan, notes } = await load(`${name},DV\n${rows}`);
    expect(spelt(plan({}).source.trial.rows.get('DV'))).toEqual([1, 4, 5, 6]);
    expect(notes).toEqual([expect.stringContaining('3 rows are left out')]);
  });

  it("may follow R's row names", async () => {
    expect(spelt((await read('"",C,DV\n1,NA,1\n2,C,2\n\x1a')).rows.get('DV'))).toEqual([1]);
  });

  it('is data under another name', async () => {
    expect(await refusal('C,DV\nA,1\nC,2\n')).toContain('every row is left out');
    expect(spelt((await read('C,DV\nA,1\nC,2\n', { header: ['CENTRE', 'DV'] })).rows.get('CENTRE'))).toEqual([
      'A',
      'C',
    ]);
  });

  it("is not a spreadsheet's error", async () => {
    expect(spelt((await read('A,DV\n#N/A,1\n2,2\n#REF!,3\n#4,4\n')).rows.get('DV'))).toEqual([1, 2, 3]);
  });
});

describe("a spreadsheet's error", () => {
  it.each(['id', 'group', 'trial', 'occ'])('is no %s', async (role) => {
    expect(await refusal(`${role},DV\n1,1\n#REF!,2\n`)).toContain(`3:1: '#REF!' in the column ${role} is no value`);
  });

  it('fails no condition in silence, but can be left out by name', async () => {
    const text = 'SEX,DV\nF,1\nM,2\n#NAME?,3\n';
    expect(await refusal(text, { where: "SEX == 'F'" })).toContain("4:1: '#NAME?'");
    expect(spelt((await read(text, { where: "SEX != '#NAME?'" })).rows.get('DV'))).toEqual([1, 2]);
  });
});

describe('a closing row of totals', () => {
  it('is no subject', async () => {
    const text = 'ID,DV\n1,2\n2,3\nTotal,5\n';
    expect(await refusal(text)).toContain("4:1: this row, 'Total', seems to summarise");
    expect(await refusal(text, { where: "ID != 'Total'" })).toBe('accepted');
    expect(await refusal('SCALE,DV\nTotal,2\nPain,3\nTotal,5\n')).toBe('accepted');
  });
});

describe('twin headers', () => {
  const text = 'X,DV,X\n1,2,3\n4,5,6\n';
  it('do no harm unless they are read', async () => {
    expect(spelt((await read(text)).rows.get('DV'))).toEqual([2, 5]);
    expect(spelt((await read(text, { header: ['X', 'DV', 'Z'] }, USING_X)).rows.get('X'))).toEqual([1, 4]);
  });

  it.each([
    [text, {}, USING_X],
    [text, { where: 'X > 1' }],
    [text, { columns: { time: 'X' } }],
    ['DV,ID,DV\n1,2,3\n', {}],
  ])('are refused where they are: %#', async (...given) => {
    expect(await refusal(...given)).toMatch(/^1:3: two columns are named/);
  });
});

describe('a table of several blocks', () => {
  it('gives back every cell', async () => {
    const values = Array.from({ length: 5000 }, (_, row) => row / 8);
    const trial = await read(`ID,NOTE,DV\n${values.map((value) => `1,e\u0301${value},${value}`).join('\n')}`);
    expect(spelt(trial.rows.get('DV'))).toEqual(values);
    expect(spelt(trial.rows.get('NOTE'))).toEqual(values.map((value) => `é${value}`));
  });
});
