/** A run's estimates as exactly as its files tell them: what it printed, sharpened by its stream. */

import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import { InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import { readSteps } from '../../languages/nonmem/estimation.ts';
import { type NamedBlock, type Parameters, readParameters } from '../../languages/nonmem/parameters.ts';
import { type ControlRecord, readRecords } from '../../languages/nonmem/records.ts';
import { covarianceFrom } from '../estimates/covariance.ts';
import type { Estimates } from '../estimates/estimates.ts';
import type { Files } from '../files.ts';
import { ROUNDING_OF_COVARIANCES } from './printed.ts';
import { attempt, isResultFile, type PrintedRun, printedRun, roundsTo, streamOfResult } from './run.ts';

type Stated = Parameters['thetas'][number];

const ownBlocks = ({ omegas, sigmas }: Parameters): NamedBlock[] => [...omegas, ...sigmas].filter(({ same }) => !same);

/** In the order of `NPARAMETR:`, which goes down each column of a block. */
function statedIn(parameters: Parameters): Stated[] {
  const byColumns = ({ rows }: NamedBlock): Stated[] => rows.flatMap((_, j) => rows.slice(j).map((row) => row[j]));
  return [...parameters.thetas, ...ownBlocks(parameters).flatMap(byColumns)];
}

/** Why the results cannot be those of a stream with these parameters, if they cannot. */
function mismatch({ values }: PrintedRun, parameters: Parameters): string | undefined {
  const lacking = statedIn(parameters).find(({ name }) => !values.has(name));
  if (lacking) {
    return `they have no ${lacking.name}`;
  }
  const sizeOf = (blocks: readonly NamedBlock[]): number => blocks.reduce((sum, { rows }) => sum + rows.length, 0) + 1;
  const [eta, eps] = [sizeOf(parameters.omegas), sizeOf(parameters.sigmas)];
  const beyond = [`THETA${parameters.thetas.length + 1}`, `OMEGA(${eta},${eta})`, `SIGMA(${eps},${eps})`];
  // An .ext has a column of zeros for a matrix that the stream lacks, and a prior's values may follow the model's.
  const stray = parameters.prior ? undefined : beyond.find((name) => values.get(name));
  return stray && `the stream has no ${stray}`;
}

const SHRINKAGE_STEP = 2e-5;

/** Rounding may leave a block just indefinite. Its covariances are then shrunk by the little that mends it. */
function mend({ rows }: NamedBlock, values: Map<string, number>): void {
  const printed = rows.map((_, i) => rows.map((_, j) => Number(values.get(rows[Math.max(i, j)][Math.min(i, j)].name))));
  for (let share = 0; share <= 2 * ROUNDING_OF_COVARIANCES; share = 2 * share || SHRINKAGE_STEP) {
    const shrunk = printed.map((row, i) => row.map((value, j) => (i === j ? value : value * (1 - share))));
    if (new CholeskyDecomposition(new Matrix(shrunk)).isPositiveDefinite()) {
      for (const [i, row] of rows.entries()) {
        for (const [j, { name }] of row.entries()) {
          values.set(name, shrunk[i][j]);
        }
      }
      return;
    }
  }
}

export interface RunValues {
  readonly values: ReadonlyMap<string, number>;
  /** Whether some values are known to three digits only. */
  readonly isRounded: boolean;
  /** The parameters that the stream holds at another value than the run printed: it was changed after the run. */
  readonly changed: readonly string[];
}

/** Fixed values, and all values where no step estimates, are the stream's: the results hold them rounded. */
export function runValues(printed: PrintedRun, records: readonly ControlRecord[]): RunValues {
  const parameters = readParameters(records);
  const fault = mismatch(printed, parameters);
  if (fault) {
    throw new InputError(`the results in ${printed.file} are of another model, since ${fault}`, records[0].place);
  }
  const steps = readSteps(records);
  const isStill = steps.every(({ noEvaluations, method }) => noEvaluations && ['ZERO', 'CONDITIONAL'].includes(method));
  const stated = statedIn(parameters);
  const held = stated.filter(({ fixed, value }) => (fixed || isStill) && value !== undefined);
  const free = stated.filter((one) => !held.includes(one));
  const isPrintedAs = ({ name }: Stated, value?: number): boolean =>
    roundsTo(value, Number(printed.values.get(name)), printed.digits);
  // The last iteration is not always the final estimate, so it serves only where every value agrees.
  const { lastIteration: last = [] } = printed;
  const isSharp = last.length === free.length && free.every((one, at) => isPrintedAs(one, last[at]));
  const values = new Map([
    ...printed.values,
    ...held.map(({ name, value }) => [name, Number(value)] as const),
    ...(isSharp ? free.map(({ name }, at) => [name, last[at]] as const) : []),
  ]);
  for (const block of ownBlocks(parameters).filter(({ rows }) => rows.length > 1 && free.includes(rows[0][0]))) {
    mend(block, values);
  }
  const changed = held.filter((one) => !isPrintedAs(one, one.value)).map(({ name }) => name);
  return { values, isRounded: printed.digits <= 3 && !isSharp, changed };
}

/** The estimates of a run, with their covariance, by NONMEM's names. `path` is its stream, its listing or its `.ext`. */
export function readRunEstimates(path: string, site: Site, files: Files): Estimates {
  const printed = printedRun(path, site, files);
  if (!printed) {
    site.fail(
      "this stream has no results: no .ext, .lst or .res with its name is beside it; without 'from', the model's own values serve",
    );
  }
  const covariance = covarianceFrom(printed.errors, printed.correlation, printed.rounding);
  if (!isResultFile(path)) {
    const { values, changed } = runValues(printed, readRecords(files.text(path, site)));
    if (changed.length > 0) {
      files.remark(
        `${files.shown(path)} holds ${changed.join(', ')} at other values than ${printed.file} has; the stream's are used.`,
      );
    }
    return { values, covariance, withoutError: [] };
  }
  // The user named these results, so a stream that does not fit them has no say.
  const records = streamOfResult(path, site, files);
  const sharpened = records && attempt(() => runValues(printed, records));
  const fits = sharpened && !(sharpened instanceof InputError) && sharpened.changed.length === 0;
  return { values: fits ? sharpened.values : printed.values, covariance, withoutError: [] };
}
