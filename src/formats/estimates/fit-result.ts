import Papa from 'papaparse';
import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import type { Files } from '../files.ts';
import { decodeText } from '../text.ts';
import { covarianceFrom } from './covariance.ts';
import type { Draws, Estimates, StoredScale } from './estimates.ts';

type StoredRow = Readonly<Record<string, unknown>>;

interface StoredInputs {
  readonly inputs?: { readonly scenario?: { readonly analyses?: Readonly<Record<string, StoredRow | undefined>> } };
}

const SCALES = ['identity', 'log', 'logit', 'probit', 'fisher'] as const;

function rowsOf(result: unknown, table: string): StoredRow[] {
  const rows = (result as StoredRow | null)?.[table];
  return Array.isArray(rows) ? rows.filter((row) => typeof row === 'object' && row !== null) : [];
}

function parseJson(path: string, site: Site, files: Files): unknown {
  const text = decodeText(files.bytes(path, site));
  try {
    return JSON.parse(text);
  } catch (error) {
    return site.fail(`this file is not valid JSON: ${(error as Error).message}`);
  }
}

function chooseAnalysis(names: readonly string[], written: string | undefined, site: Site): string {
  if (written === undefined) {
    if (names.length > 1) {
      site.fail(`this result holds several analyses: choose one of ${names.join(', ')} with 'analysis'`);
    }
    return names[0];
  }
  if (!names.includes(written)) {
    site.at('analysis').fail(`the result has no analysis '${written}'${suggest(written, names)}`);
  }
  return written;
}

/** One analysis of the `result.json` that `trialsim fit` wrote. */
export function readFitResult(path: string, written: string | undefined, site: Site, files: Files): Estimates {
  const fileSite: Site = site.at('from');
  const result = files.once(`json ${path}`, () => parseJson(path, fileSite, files));
  const format = (result as StoredRow | null)?.format;
  if (typeof format === 'number' && format > 1) {
    fileSite.fail(`this result has format ${format}, and needs a later trialsim`);
  }
  if ((result as StoredRow | null)?.interrupted) {
    fileSite.fail('this fit was interrupted: give its command again to finish it');
  }
  const analyses = [...new Set(rowsOf(result, 'estimates').map(({ analysis }) => String(analysis)))];
  if (analyses.length === 0) {
    fileSite.fail("this file holds no estimates: it must be the result of 'trialsim fit' with an analysis");
  }
  const analysis = chooseAnalysis(analyses, written, site);
  const own = (table: string): StoredRow[] => rowsOf(result, table).filter((row) => String(row.analysis) === analysis);
  const [fit] = own('fits');
  if (fit?.evaluated) {
    fileSite.fail('this result is of --evaluate, which estimates nothing');
  }
  if (fit?.converged === false) {
    fileSite.fail(`the analysis '${analysis}' did not converge, so its estimates cannot be used`);
  }

  const terms = own('estimates').filter(({ estimate }) => typeof estimate === 'number');
  const covarianceOf = covarianceLookup(own('covariances')[0], fileSite);
  const errors = new Map<string, number>();
  const withoutError: string[] = [];
  for (const { term, standardError, mark } of terms) {
    const name = String(term);
    const error = covarianceOf ? Math.sqrt(covarianceOf(name, name)) : Number(standardError ?? Number.NaN);
    if (error > 0) {
      errors.set(name, error);
    } else if (Number(standardError) > 0 || (mark && mark !== 'boundary' && mark !== 'fixed')) {
      withoutError.push(name);
    }
  }
  const correlation = (a: string, b: string): number =>
    (covarianceOf?.(a, b) ?? Number.NaN) / Number(errors.get(a)) / Number(errors.get(b));
  const draws = fit?.draws;
  return {
    values: new Map(terms.map(({ term, estimate }) => [String(term), estimate as number])),
    covariance: covarianceFrom(errors, correlation),
    withoutError,
    scales: scalesOf(terms, (result as StoredInputs).inputs?.scenario?.analyses?.[analysis]),
    readDraws: typeof draws === 'string' ? () => readDraws(files.resolve(draws, path), fileSite, files) : undefined,
  };
}

/** `written` is the analysis in the fit's own scenario, which shows whether a scale was chosen. */
function scalesOf(terms: readonly StoredRow[], written: StoredRow | undefined): Map<string, StoredScale> {
  const chosen = Object.keys(written?.scales ?? {});
  return new Map(
    terms.flatMap(({ term, scale }) => {
      const kind = SCALES.find((known) => known === scale);
      const isDefault = written !== undefined && !chosen.includes(String(term));
      return kind ? [[String(term), { kind, isDefault }]] : [];
    }),
  );
}

/** Looks up the covariance of two terms, which is NaN for a term that the matrix lacks. */
function covarianceLookup(row: StoredRow | undefined, site: Site): ((a: string, b: string) => number) | undefined {
  if (!row) {
    return undefined;
  }
  const { names, matrix } = row;
  const fits = (list: unknown): list is unknown[] =>
    Array.isArray(list) && Array.isArray(names) && list.length === names.length;
  if (!fits(names) || !fits(matrix) || !matrix.every(fits)) {
    site.fail("this result's covariance matrix does not match its names");
  }
  const positions = new Map(names.map((name, position) => [name, position]));
  return (a, b) => Number(matrix[positions.get(a) ?? -1]?.[positions.get(b) ?? -1] ?? Number.NaN);
}

/** Columns whose names start with a dot say which chain and iteration a row is. */
function readDraws(path: string, site: Site, files: Files): Draws {
  return files.once(`draws ${path}`, () => {
    const text = decodeText(files.bytes(path, site));
    const [header = [], ...rows] = Papa.parse<string[]>(text, { delimiter: ',', skipEmptyLines: true }).data;
    const columns = [...header.keys()].filter((column) => !header[column].startsWith('.'));
    if (rows.length === 0) {
      site.fail('the file of posterior draws beside this result is empty');
    }
    const values = Float64Array.from(rows.flatMap((row) => columns.map((column) => Number(row[column] || Number.NaN))));
    const damaged = rows.findIndex((row) => row.length !== header.length);
    if (damaged >= 0) {
      site.fail(`row ${damaged + 2} of the posterior draws beside this result is incomplete`);
    }
    return { names: columns.map((column) => header[column]), count: rows.length, values };
  });
}
