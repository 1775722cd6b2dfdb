import { join } from 'pathe';
import type { Site } from '../../errors/site.ts';
import type { Source } from '../../errors/source.ts';
import { linesOf } from '../../formats/estimates/lines.ts';
import { MONOLIX_ESTIMATES, MONOLIX_SEPARATOR, readMonolixResults } from '../../formats/estimates/monolix.ts';
import type { Files } from '../../formats/files.ts';
import { resultFolderOf } from '../../formats/monolix/project.ts';
import type { StoredLikelihood } from '../scenario.ts';

/** What Monolix left in a project's result folder. */
export interface StoredResults {
  readonly values: ReadonlyMap<string, number>;
  readonly likelihood?: StoredLikelihood;
}

/** Importance sampling comes first, since it does not linearise the model. */
const METHODS = [
  { column: 'importanceSampling', method: 'importance sampling' },
  { column: 'linearization', method: 'linearisation' },
] as const;

/** The rows of logLikelihood.txt have had two sets of names, by the version of Monolix. */
function readLikelihood(source: Source): StoredLikelihood | undefined {
  const [header, ...rows] = linesOf(source, MONOLIX_SEPARATOR);
  return METHODS.map(({ column, method }) => {
    const figure = (...names: string[]): number =>
      Number(rows.find(({ cells }) => names.includes(cells[0]))?.cells[header.cells.indexOf(column)] || Number.NaN);
    return { method, minus2LogLikelihood: figure('OFV', '-2LL'), standardError: figure('standardError', 'stdError') };
  }).find(({ minus2LogLikelihood }) => Number.isFinite(minus2LogLikelihood));
}

/** Undefined for a project that was never run. */
export function storedResults(path: string, site: Site, files: Files): StoredResults | undefined {
  const estimates = files.resolve(join(resultFolderOf(files.text(path, site), path), MONOLIX_ESTIMATES), path);
  if (!files.exists(estimates)) {
    return undefined;
  }
  const likelihood = files.resolve('LogLikelihood/logLikelihood.txt', estimates);
  return {
    values: readMonolixResults(estimates, site, files).values,
    likelihood: files.exists(likelihood) ? readLikelihood(files.text(likelihood, site)) : undefined,
  };
}
