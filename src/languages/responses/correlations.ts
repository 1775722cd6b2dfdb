import type { Site } from '../../errors/site.ts';
import { indexOfName } from '../../keys/checks.ts';
import { listed } from '../../keys/variants.ts';
import type { Response, Responses, TimeCorrelation } from '../../model/ir/responses.ts';
import { choleskySemidefinite } from '../../numerics/dense.ts';
import { type Entry, itemsOf, type Reader } from './reader.ts';

export type WrittenCorrelations = readonly (readonly (string | number)[])[];

function readCorrelation({ value, site }: Entry): number {
  const correlation = value as number;
  return Math.abs(correlation) <= 1
    ? correlation
    : site.fail(`a correlation lies between -1 and 1, but this is ${value}`);
}

export function readTimeCorrelation(reader: Reader, count: number): TimeCorrelation | undefined {
  const { name } = reader;
  const entry = reader.get('correlation');
  if (!entry) {
    return count === 1
      ? undefined
      : reader.site.fail(
          `'${name}' has several times, so it needs their 'correlation': a number for all pairs, {ar1: r}, or a matrix`,
        );
  }
  const { value, site } = entry;
  if (typeof reader.written.times !== 'object') {
    reader.site
      .at('correlation')
      .failAtKey(`'correlation' joins times, and '${name}' has only one; 'responseCorrelations' joins responses`);
  }
  if (Array.isArray(value)) {
    return { kind: 'matrix', values: readMatrix(reader, entry, count) };
  }
  if (typeof value === 'object') {
    return { kind: 'ar1', value: readCorrelation({ value: (value as { ar1: number }).ar1, site: site.at('ar1') }) };
  }
  const all = readCorrelation(entry);
  if (1 + (count - 1) * all < -1e-12) {
    site.fail(`${count} times cannot all have the correlation ${all}: the least possible is -1/${count - 1}`);
  }
  return { kind: 'all', value: all };
}

function readMatrix(reader: Reader, entry: Entry, count: number): number[] {
  const cells = reader.each(entry, 'correlation', count, 'time', (row) =>
    reader.each(row, 'correlation', count, 'time', (cell) => cell),
  );
  const values = cells.flatMap((row, i) =>
    row.map((cell, j) => {
      const [value, mirrored] = [readCorrelation(cell), cells[j][i].value];
      if (i === j && value !== 1) {
        cell.site.fail(`a matrix of correlations has 1 on its diagonal, not ${value}`);
      }
      if (j < i && value !== mirrored) {
        cell.site.fail(`a matrix of correlations is symmetric, but this is ${value} and its mirror image ${mirrored}`);
      }
      return value;
    }),
  );
  // The simulator factors the matrix from either end, and rounding could pass a singular one from only one of them.
  if ([values, values.toReversed()].some((matrix) => choleskySemidefinite(Float64Array.from(matrix), count) < 0)) {
    entry.site.fail(
      `the times of '${reader.name}' cannot have these correlations together: the matrix is not positive semi-definite`,
    );
  }
  return values;
}

export function readJoined(written: WrittenCorrelations, site: Site, list: readonly Response[]): Responses['joined'] {
  const pairs = (itemsOf({ value: written, site }) ?? []).map((entry) => readPair(entry, list));
  const responses = [...new Set(pairs.flatMap(({ ends }) => ends))].sort((a, b) => a - b);
  const n = responses.length;
  const matrix = new Float64Array(n * n).fill(Number.NaN);
  for (const [index, { ends, value }] of pairs.entries()) {
    const [i, j] = ends.map((end) => responses.indexOf(end));
    if (!Number.isNaN(matrix[i * n + j])) {
      site.at(index).fail(`the correlation of '${list[ends[0]].name}' and '${list[ends[1]].name}' is given twice`);
    }
    matrix[i * n + j] = value;
    matrix[j * n + i] = value;
  }
  const factor = matrix.map((value, cell) => (cell % (n + 1) === 0 ? 1 : value || 0));
  if (choleskySemidefinite(factor, n) < 0) {
    const names = responses.map((response) => `'${list[response].name}'`);
    site.fail(
      `${listed(names, 'and')} cannot have these correlations together, with 0 for the pairs that are not listed: ` +
        'their matrix is not positive semi-definite',
    );
  }
  return { responses, factor: Array.from(factor) };
}

function readPair(entry: Entry, list: readonly Response[]): { ends: number[]; value: number } {
  const items = itemsOf(entry) ?? [];
  if (items.length !== 3) {
    entry.site.fail('give two responses and their correlation, as in [pain, sleep, -0.4]');
  }
  const ends = items.slice(0, 2).map(({ value, site }) => {
    const index = indexOfName(value as string, list, 'response', site);
    return list[index].type === 'recurrent'
      ? site.fail(`'${value}' is recurrent, and has no latent value to join`)
      : index;
  });
  if (ends[0] === ends[1]) {
    items[1].site.fail("a correlation needs two different responses; 'correlation' joins the times of one");
  }
  return { ends, value: readCorrelation(items[2]) };
}
