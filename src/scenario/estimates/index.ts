import { basename, extname, join } from 'pathe';
import type { Site } from '../../errors/site.ts';
import { withoutCorrelations } from '../../formats/estimates/covariance.ts';
import type { Estimates } from '../../formats/estimates/estimates.ts';
import { readFitResult } from '../../formats/estimates/fit-result.ts';
import { MONOLIX_ESTIMATES, readMonolixResults } from '../../formats/estimates/monolix.ts';
import type { EstimatesSource } from '../../formats/file-system.ts';
import type { Files } from '../../formats/files.ts';
import { resultFolderOf } from '../../formats/monolix/project.ts';
import { readRunEstimates } from '../../formats/nonmem/results.ts';
import { isResultFile, isStreamFile } from '../../formats/nonmem/run.ts';
import { renameEstimates } from './rename.ts';

interface EstimatesOptions {
  /** Which of a result's analyses. */
  readonly analysis?: string;
  /** The model's names, each with an expression of the file's. Only these are then given. */
  readonly names?: Readonly<Record<string, unknown>>;
  /** `none` takes the file's estimates as independent. */
  readonly correlations?: unknown;
}

/**
 * Reads the result of a `fit`, a Monolix project or result folder, or a NONMEM run. `site` is the element that
 * holds the path and the keys `analysis` and `names`.
 */
export function readEstimates(
  written: string,
  { analysis, names, correlations }: EstimatesOptions,
  site: Site,
  files: Files,
): Estimates {
  const source = { from: written, analysis };
  const fromFile = (): Estimates => readSource(source, site, files);
  const read = files.fileSystem.estimates?.(source, fromFile) ?? fromFile();
  const isIndependent = correlations === 'none' && read.covariance;
  const estimates = isIndependent ? { ...read, covariance: withoutCorrelations(read.covariance) } : read;
  return names ? renameEstimates(estimates, names, site.at('names')) : estimates;
}

function readSource({ from, analysis }: EstimatesSource, site: Site, files: Files): Estimates {
  const fileSite: Site = site.at('from');
  const path = locate(files.resolve(from), fileSite, files);
  const ending = extname(path).toLowerCase();
  if (ending !== '.json' && analysis !== undefined) {
    site.at('analysis').failAtKey("'analysis' chooses among the analyses of a result.json, which this file is not");
  }
  return files.once(`estimates ${JSON.stringify([path, analysis])}`, () => {
    if (ending === '.json') {
      return readFitResult(path, analysis, site, files);
    }
    return (basename(path) === MONOLIX_ESTIMATES ? readMonolixResults : readRunEstimates)(path, fileSite, files);
  });
}

/** The file that holds the estimates, where a folder or a project was named. */
function locate(path: string, site: Site, files: Files): string {
  const ending = extname(path).toLowerCase();
  const isRun = isResultFile(path) || files.once(`is a stream ${path}`, () => isStreamFile(path, files));
  if (ending === '.json' || basename(path) === MONOLIX_ESTIMATES || isRun) {
    return path;
  }
  if (ending === '.mlxtran') {
    const folder = resultFolderOf(files.text(path, site), path);
    const estimates = files.resolve(join(folder, MONOLIX_ESTIMATES), path);
    if (files.exists(estimates)) {
      return estimates;
    }
    site.fail(
      `this project has no results: ${folder}/${MONOLIX_ESTIMATES} is not beside it, and <PARAMETER> holds only starting values`,
    );
  }
  const inside = [MONOLIX_ESTIMATES, 'result.json']
    .map((name) => files.fileSystem.resolve(path, name))
    .find((file) => files.exists(file));
  if (inside) {
    return inside;
  }
  const kinds =
    "a result.json of 'trialsim fit', a Monolix project or result folder, or a NONMEM control stream, listing or .ext file";
  return site.fail(
    files.exists(path) ? `estimates come from ${kinds}` : `there is no '${basename(path)}'; expected ${kinds}`,
  );
}
