import { InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import type { Source } from '../../errors/source.ts';
import type { Files } from '../files.ts';
import { covarianceFrom } from './covariance.ts';
import type { Estimates } from './estimates.ts';
import { type Line, linesOf, numberIn } from './lines.ts';

const ESTIMATES_ROW = '-1000000000';
const ERRORS_ROW = '-1000000001';
const ERROR_OF_FIXED = 1e10;

/** The rows of a file's last table by their first cell, each with its numbers by column. */
function lastTable(source: Source): { title: string; rowOf(key: string): Map<string, number> | undefined } {
  const lines = linesOf(source, /\s+/);
  const start = lines.findLastIndex(({ cells }) => cells[0] === 'TABLE');
  const [title, header, ...rows]: (Line | undefined)[] = lines.slice(Math.max(start, 0));
  if (start < 0 || !header) {
    throw new InputError("expected NONMEM's 'TABLE NO.' and a line of names", source.placeAt(0));
  }
  const isParameter = (name: string): boolean => /^(THETA|OMEGA|SIGMA)/.test(name);
  const rowOf = (key: string): Map<string, number> | undefined => {
    const row = rows.find((line) => line?.cells[0] === key);
    return (
      row && new Map(header.cells.flatMap((name, column) => (isParameter(name) ? [[name, numberIn(row, column)]] : [])))
    );
  };
  return { title: title?.cells.join(' ').split(':')[0] ?? '', rowOf };
}

/** A `.ext` file, with the correlations in the `.cov` or `.cor` beside it. The names are NONMEM's: THETA1, OMEGA(1,1). */
export function readNonmem(path: string, site: Site, files: Files): Estimates {
  const table = lastTable(files.text(path, site));
  const values = table.rowOf(ESTIMATES_ROW);
  if (!values) {
    site.fail(`the last table of this file has no row ${ESTIMATES_ROW}: the run did not reach final estimates`);
  }
  const matrixIn = (ending: string): ((a: string, b: string) => number | undefined) => {
    const file = path.replace(/ext$/i, (own) => (own === 'EXT' ? ending.toUpperCase() : ending));
    const beside = files.exists(file) ? lastTable(files.text(file, site)) : undefined;
    // Where the last step had no covariance step of its own, the file holds an earlier step's matrix.
    const names = beside?.title === table.title ? [...values.keys()] : [];
    const rows = new Map(names.map((name) => [name, beside?.rowOf(name)]));
    return (a, b) => rows.get(a)?.get(b);
  };
  const [covariances, correlations] = [matrixIn('cov'), matrixIn('cor')];
  const printed = table.rowOf(ERRORS_ROW);
  const errors = new Map<string, number>();
  for (const name of values.keys()) {
    const variance = covariances(name, name);
    const error = variance === undefined ? (printed?.get(name) ?? 0) : Math.sqrt(variance);
    if (error > 0 && error < ERROR_OF_FIXED) {
      errors.set(name, error);
    }
  }
  const correlation = (a: string, b: string): number => {
    const covariance = covariances(a, b);
    if (covariance === undefined) {
      return correlations(a, b) ?? Number.NaN;
    }
    return covariance / Number(errors.get(a)) / Number(errors.get(b));
  };
  return { values, covariance: covarianceFrom(errors, correlation), withoutError: [] };
}
