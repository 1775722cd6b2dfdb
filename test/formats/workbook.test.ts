import { strToU8, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { read, refusal, spelt } from '../scenario/data/support.ts';

const RELATIONS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
/** The number formats of styles 0, 1, and so on. */
const FORMATS = [0, 9, 14, 22, 20, 46, 164, 165];
const CUSTOM =
  '<numFmt numFmtId="164" formatCode="0.0&quot; days&quot;"/><numFmt numFmtId="165" formatCode="dd\\.mm\\.yy"/>';

const text = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
const number = (value, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
const error = (value) => `<c t="e"><f>A1</f><v>${value}</v></c>`;

/** Each sheet is a list of cells for the column X, beside a column DV. */
function workbook(sheets, properties = '', merges = '') {
  const names = Object.keys(sheets);
  const rows = (cells) =>
    cells.length === 0
      ? ''
      : `<row>${text('DV')}${text('X')}</row>${cells.map((cell, row) => `<row>${number(row)}${cell}</row>`).join('')}`;
  const parts = {
    'xl/workbook.xml': `<workbook xmlns:r="${RELATIONS}">${properties}<sheets>${names.map((name) => `<sheet name="${name}" r:id="${name}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((name) => `<Relationship Id="${name}" Type="${RELATIONS}/worksheet" Target="${name}.xml"/>`).join('')}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts>${CUSTOM}</numFmts><cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs>${FORMATS.map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></styleSheet>`,
    'xl/sharedStrings.xml':
      '<x:sst><x:si><x:r><x:t>R&amp;</x:t></x:r><x:r><x:t>D</x:t></x:r><x:rPh><x:t>no</x:t></x:rPh></x:si></x:sst>',
    ...Object.fromEntries(
      names.map((name) => [
        `xl/${name}.xml`,
        `<worksheet><sheetData>${rows(sheets[name])}</sheetData>${merges}</worksheet>`,
      ]),
    ),
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}

const USING_X = { analyses: { a: { formula: 'DV ~ X' } } };
const FILE = { file: 'trial.xlsx' };
const columnX = async (book, data = FILE) => spelt((await read(book, data)).rows.get('X'));

describe('a workbook', () => {
  it('gives numbers in full, and missing values', async () => {
    const cells = [number('1.125'), number('2.5E-3', 6), '', error('#N/A'), '<c t="str"><f>""</f><v></v></c>'];
    expect(await columnX(workbook({ data: cells }))).toEqual([1.125, 0.0025, Number.NaN, Number.NaN, Number.NaN]);
  });

  it('gives text, however it is stored', async () => {
    const cells = ['<c r="B2" t="s"><v>0</v></c>', text('a_x005F_b'), '<c t="b"><v>1</v></c>', text('e\u0301')];
    expect(await columnX(workbook({ data: cells }))).toEqual(['R&D', 'a_b', 'TRUE', 'é']);
  });

  it('gives dates and times as ISO text', async () => {
    expect(await columnX(workbook({ data: [number(45352.5, 4)] }))).toEqual(['2024-03-01T12:00:00']);
    // Day 45352 is 1 March 2024, and 1,462 days lie between the two systems of dates.
    const cells = [
      number(45352, 2),
      number(45352.354166666664, 3),
      number(0.354166666666666, 4),
      number(1.125, 5),
      number(45353, 7),
    ];
    expect(await columnX(workbook({ data: cells }))).toEqual([
      '2024-03-01',
      '2024-03-01T08:30:00',
      '08:30:00',
      '27:00:00',
      '2024-03-02',
    ]);
    expect(await columnX(workbook({ data: [number(45352 - 1462, 2)] }, '<workbookPr date1904="1"/>'))).toEqual([
      '2024-03-01',
    ]);
  });

  it.each([
    [error('#DIV/0!'), '#DIV/0!'],
    [number(0.07, 1), '7%'],
    ['<c><f>A1*2</f><v/></c>', '#UNCALCULATED!'],
  ])('is refused for %s, if the column is read', async (cell, shown) => {
    const book = workbook({ data: [number(1), cell] });
    expect(await refusal(book, FILE, USING_X)).toContain(`3:2: '${shown}' in the column X is not a number`);
    expect(await refusal(book, FILE)).toBe('accepted');
  });

  it('gives a merged cell to each row that it covers', async () => {
    const merges = '<mergeCells><mergeCell ref="B2:B4"/></mergeCells>';
    const book = workbook({ data: ['<c r="B2"><v>7</v></c>', '<c r="B3"/>', '', ''] }, '', merges);
    expect(await columnX(book)).toEqual([7, 7, 7, Number.NaN]);
  });

  it('must have its sheet named if several have cells', async () => {
    expect(await columnX(workbook({ empty: [], data: [number(7)] }))).toEqual([7]);
    const two = workbook({ notes: [number(1)], data: [number(7)] });
    expect(await columnX(two, { file: 'trial.xlsx#data' })).toEqual([7]);
    expect(await refusal(two, FILE)).toContain('has several sheets (notes, data)');
  });

  it('is refused if it is damaged', async () => {
    for (const book of [
      'DV\n1\n',
      workbook({ data: [number(1)] }).slice(0, 300),
      workbook({ data: ['<c><v>1</c>'] }),
    ]) {
      expect(await refusal(book, FILE)).toContain('is not an Excel workbook that can be read');
    }
  });
});
