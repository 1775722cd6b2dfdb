import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../../src/errors/input-error.ts';
import { fileSource } from '../../../src/errors/source.ts';
import { compileExpression, evaluateColumns } from '../../../src/model/expression/compile.ts';
import { namesIn } from '../../../src/model/expression/expression.ts';
import { parseExpression } from '../../../src/model/expression/parse.ts';

const parse = (text: string) => parseExpression(fileSource('s.yaml', text));
const VARIABLES = [
  { name: 'x' },
  { name: 'SEX', levels: ['F', 'M'] },
  { name: 'id', levels: ['01', '7', '001'] },
  { name: 'PARTNER', levels: ['M', 'none', 'F'] },
];
const run = (text: string, values = [2, 0, 1, 2]) => compileExpression(parse(text), VARIABLES)(values);

describe('values', () => {
  test.each([
    ['-x^2', -4],
    ['x^-1', 0.5],
    ['x^3^2', 512],
    ['x^1.5', 2 * Math.SQRT2],
    ['10 - x - 3', 5],
    ['12/x/3', 2],
    ['1. + .5 + 1e-3*x', 1.502],
    ['x > 1 | x < 0 & x > 5', 1],
    ['~(x ~= 2) && !0', 1],
    ['rem(-7, x) + min(x, 1) + max(x, 5)', 5],
    ['floor(log10(500*x))', 3],
    ['factorial(x + 3)', 120],
    ['logit(invlogit(40*x))', 80],
    ['qnorm(0.975) * x', 2 * 1.959963984540054], // R
    ["SEX == 'F'", 1],
    ['"M" != SEX', 1],
    ['SEX == PARTNER', 1],
    ['id * x', 14],
    ["id == 7 && id != '01'", 1],
  ])('%s is %d', (text, expected) => expect(run(text)).toBeCloseTo(expected, 11));

  test.each(['x > 1', '0 * x', 'x^0', '1 || x', '!x'])('%s is missing where x is', (text) => {
    expect(run(text, [Number.NaN, 0, 0, 0])).toBeNaN();
  });

  test('a condition on a missing category or an undefined value is missing', () => {
    expect(run("SEX != 'F'", [1, Number.NaN, 0, 0])).toBeNaN();
    expect(run('id > 1', [1, 0, Number.NaN, 0])).toBeNaN();
    expect(run('log(-x) > 0')).toBeNaN();
  });

  test('names may hold dots, indices, or anything between backticks', () => {
    const names = namesIn(parse('Sepal.Length + sqrt(OMEGA(1, 1)) * `time:dose` + constructor + Sepal.Length'));
    expect(names.map(({ name }) => name)).toEqual(['Sepal.Length', 'OMEGA(1,1)', 'time:dose', 'constructor']);
  });

  test('columns follow a change of levels', () => {
    const expression = parse("g == 'b'");
    const over = (levels: string[]) => [...evaluateColumns(expression, () => ({ values: [0, 1], levels }), 2)];
    expect([over(['a', 'b']), over(['b', 'a'])]).toEqual([
      [0, 1],
      [1, 0],
    ]);
  });

  test('a sum of 100,000 terms needs no deep stack', () => {
    expect(run(Array(100_000).fill('x').join(' + '))).toBe(200_000);
  });
});

describe('errors', () => {
  test.each([
    ['X + 1', "1:1: unknown name 'X'; did you mean 'x'?"],
    ['toString(x)', "1:1: unknown function 'toString'"],
    ['max(x)', '1:1: max takes two arguments, not 1'],
    ["SEX == 'f'", "1:8: 'SEX' has no category 'f'; did you mean 'F'?"],
    ['SEX == F', "1:8: put the category in quotes: SEX == 'F'"],
    ['SEX + 1', "1:1: 'SEX' holds categories, not numbers"],
    ["x == 'F'", "1:6: 'x' holds numbers, so it is never 'F'"],
    ['x = 1', "1:3: expected an operator, but found '='; compare with '=='"],
    ['x > 1 and x < 3', "1:7: expected an operator, but found 'and'; write '&&'"],
    ['1 < x < 3', '1:7: comparisons cannot be chained'],
    ['x > 1; x < 3', '1:6: unexpected character ;'],
    ['(x + 1', "1:7: expected ')' to close the bracket at line 1, column 1"],
    [`${'('.repeat(201)}x${')'.repeat(201)}`, '1:202: this is nested past the limit of 200 levels'],
  ])('%s', (text, message) => expect(() => run(text)).toThrow(`s.yaml:${message}`));

  test('any text gives a number or a located error', () => {
    const pieces = fc.constantFrom(..."x SEX id 'F' 1 .5 ( ) , + - * ^ == < && ! exp min ` ' OMEGA é $".split(' '));
    const property = fc.property(fc.array(pieces, { maxLength: 9 }), (parts) => {
      try {
        return typeof run(parts.join(' ')) === 'number';
      } catch (error) {
        return error instanceof InputError && error.place !== undefined;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
