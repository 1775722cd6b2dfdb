import { InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import type { Files } from '../files.ts';
import { covarianceFrom } from './covariance.ts';
import type { Estimates } from './estimates.ts';
import { type Line, linesOf, numberIn } from './lines.ts';

export const MONOLIX_ESTIMATES = 'populationParameters.txt';

export const MONOLIX_SEPARATOR = / *[,;\t] */;

/** The stochastic approximation comes first, since it does not linearise the model. */
const METHODS = [
  { column: 'se_sa', suffix: 'SA' },
  { column: 'se_lin', suffix: 'Lin' },
];

/** `path` is that of populationParameters.txt. A fixed parameter's standard error is blank there, a failed one `nan`. */
export function readMonolixResults(path: string, site: Site, files: Files): Estimates {
  const source = files.text(path, site);
  const [header, ...rows] = linesOf(source, MONOLIX_SEPARATOR);
  const [nameColumn, valueColumn] = ['parameter', 'value'].map((name) => header?.cells.indexOf(name) ?? -1);
  if (nameColumn < 0 || valueColumn < 0) {
    throw new InputError("expected the columns 'parameter' and 'value'", source.placeAt(0));
  }
  const values = new Map(rows.map((row) => [row.cells[nameColumn], numberIn(row, valueColumn)]));
  const [best] = METHODS.map(({ column, suffix }) => {
    const cells = rows.map(({ cells }) => [cells[nameColumn], cells[header.cells.indexOf(column)] ?? ''] as const);
    const errors = cells.filter(([, cell]) => cell !== '').map(([name, cell]) => [name, Number(cell)] as const);
    const matrices = ['correlation', 'covariance'].map((kind) => `FisherInformation/${kind}Estimates${suffix}.txt`);
    return {
      matrix: matrices.map((file) => files.resolve(file, path)).find((file) => files.exists(file)),
      errors: new Map(errors.filter(([, error]) => error > 0)),
      withoutError: errors.filter(([, error]) => Number.isNaN(error)).map(([name]) => name),
    };
  }).sort((a, b) => b.errors.size - a.errors.size || Number(!a.matrix) - Number(!b.matrix));
  const lines = best.matrix ? linesOf(files.text(best.matrix, site), MONOLIX_SEPARATOR) : [];
  return { values, covariance: covarianceFrom(best.errors, correlationLookup(lines)), withoutError: best.withoutError };
}

/**
 * The file has no header: its columns are in the order of its rows. The scale of a covariance file depends on the
 * version of Monolix, but the correlations in it do not.
 */
function correlationLookup(lines: readonly Line[]): (a: string, b: string) => number {
  const ragged = lines.find(({ cells }) => cells.length !== lines.length + 1);
  if (ragged) {
    throw new InputError(`expected a name and ${lines.length} numbers on this line`, ragged.place);
  }
  const positions = new Map(lines.map(({ cells }, position) => [cells[0], position]));
  const cell = (a: string, b: string): number =>
    Number(lines[positions.get(a) ?? -1]?.cells[(positions.get(b) ?? Number.NaN) + 1] || Number.NaN);
  return (a, b) => cell(a, b) / Math.sqrt(cell(a, a) * cell(b, b));
}
