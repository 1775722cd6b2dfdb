/** A control stream as the scenario that fits it, with what its run found. */

import { InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import type { Files } from '../../formats/files.ts';
import { dataFileIn } from '../../formats/nonmem/data-options.ts';
import { runValues } from '../../formats/nonmem/results.ts';
import { attempt, type PrintedRun, printedRun, tabulatedPredictions } from '../../formats/nonmem/run.ts';
import { type Estimation, OBSERVED_INFORMATION, readEstimation } from '../../languages/nonmem/estimation.ts';
import { type ControlRecord, readRecords, recordsNamed } from '../../languages/nonmem/records.ts';
import type { Model } from '../../model/ir/model.ts';
import { fromObject, type Written } from '../document/written.ts';
import { pathFrom, withoutVariables } from '../imported.ts';
import { modelInFile } from '../plan/model.ts';
import type { ImportedRun } from '../scenario.ts';
import { streamTable } from './data.ts';

interface StreamOptions {
  /** Whether the command asks for the figures at the stored results. */
  readonly evaluate?: boolean;
  /** Where the scenario's paths start from. By default, the stream's folder. */
  readonly folder?: string;
}

export interface StreamScenario {
  readonly root: Written;
  readonly run: ImportedRun;
  /** Nothing is to be estimated, by the command's wish or by the stream's. */
  readonly evaluate: boolean;
  readonly atStoredResults: boolean;
}

function methodKeys({ method, interaction }: Estimation): { method: string; interaction?: false } {
  if (method === 'foce' || method === 'fo') {
    return { method: interaction ? 'focei' : method };
  }
  return interaction ? { method } : { method, interaction: false };
}

/** A rounded estimate may lie on a bound, or just past one. It is moved inside by this share of the bound. */
const INSIDE_BOUNDS = 1e-9;

function freeValues({ parameters }: Model, values: ReadonlyMap<string, number>): Record<string, number> {
  const margin = (bound: number): number =>
    Number.isFinite(bound) ? INSIDE_BOUNDS * (Math.abs(bound) || INSIDE_BOUNDS) : 0;
  const entries = parameters
    .filter(({ fixed }) => !fixed)
    .map(({ name, bounds: [low, high] = [-Infinity, Infinity] }) => [
      name,
      Math.min(Math.max(Number(values.get(name)), low + margin(low)), high - margin(high)),
    ]);
  return Object.fromEntries(entries);
}

/** The part of the stream from which each key of the scenario was made, for errors to point at. */
function originsIn(records: readonly ControlRecord[]): Parameters<typeof fromObject>[2] {
  const [data, estimation] = [dataFileIn(records), recordsNamed(records, 'ESTIMATION').at(-1) ?? records[0]];
  return (path) => ({ data, analyses: estimation })[path.split('.')[1]]?.place ?? records[0].place;
}

export function streamScenario(path: string, files: Files, site: Site, options: StreamOptions = {}): StreamScenario {
  const records = readRecords(files.text(path, site));
  const model = modelInFile(path, site, files);
  const estimation = readEstimation(records);
  const evaluate = Boolean(options.evaluate) || estimation.evaluateOnly;
  const differences = estimation.differences.filter((sentence) => !evaluate || sentence !== OBSERVED_INFORMATION);
  const unread = (error: InputError): undefined => {
    differences.unshift(`The run's results are not used: ${error.message}.`);
  };
  const found = attempt(() => printedRun(path, site, files));
  const printed: PrintedRun | undefined = found instanceof InputError ? unread(found) : found;
  const fitted = printed && attempt(() => runValues(printed, records));
  if (fitted instanceof InputError && evaluate && !estimation.evaluateOnly) {
    throw new InputError(`${fitted.reason}; move them away to evaluate the starting values`, fitted.place);
  }
  const stored = fitted instanceof InputError ? unread(fitted) : fitted;
  if (stored?.changed.length) {
    differences.unshift(
      `The stream holds ${stored.changed.join(', ')} at other values than ${printed?.file} has; the stream's are used.`,
    );
  }
  const atStoredResults = evaluate && !estimation.evaluateOnly && stored !== undefined;
  const file = pathFrom(options.folder ?? files.fileSystem.resolve(path, '..'), path, files);
  const title = recordsNamed(records, 'PROBLEM')[0]?.written.split('\n')[0].trim();
  const scenario = {
    title: title ? withoutVariables(title) : undefined,
    model: file,
    data: { file },
    analyses: {
      estimation: {
        ...methodKeys(estimation),
        initial: atStoredResults ? freeValues(model, stored.values) : undefined,
      },
    },
  };
  const table = stored && streamTable(path, site, files).table;
  const recordCount = table?.records?.count ?? table?.rowCount ?? 0;
  if (table && printed?.recordCount && printed.recordCount !== recordCount) {
    differences.unshift(
      `These are other data than the run's: its listing counts ${printed.recordCount} records, and $DATA gives ${recordCount} from ${table.file}.`,
    );
  }
  const predictions = evaluate && table ? tabulatedPredictions(records, recordCount, { path, site, files }) : undefined;
  const results = printed &&
    stored && { objective: printed.objective, method: printed.method, isRounded: stored.isRounded, predictions };
  return {
    root: fromObject(scenario, '', originsIn(records)),
    run: { differences, results },
    evaluate,
    atStoredResults,
  };
}

/** A stream that only simulates, or has come without its data, is still a model. This says why it is no more than that. */
export function obstacleToFit(path: string, files: Files, site: Site): string | undefined {
  const records = readRecords(files.text(path, site));
  if (recordsNamed(records, 'ESTIMATION').length === 0) {
    return 'it has no $ESTIMATION';
  }
  const data = attempt(() => {
    modelInFile(path, site, files);
    readEstimation(records);
    return dataFileIn(records).file;
  });
  if (data instanceof InputError) {
    return data.message;
  }
  return files.exists(files.resolve(data, path)) ? undefined : `its data file, ${data}, is not there`;
}
