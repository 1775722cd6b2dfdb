/** What an explorer's page holds of its scenario. It is JSON, and names no folder of its author's. */

import { InputError } from '../../errors/input-error.ts';
import type { Draws, Estimates, StoredScale } from '../../formats/estimates/estimates.ts';
import type { EstimatesSource, FileSystem } from '../../formats/file-system.ts';
import type { Control } from '../../scenario/explore/control.ts';
import { readScenario } from '../../scenario/load.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { memoryFileSystem } from '../memory-files.ts';

/** JSON writes NaN as null. */
type Numbers = readonly (number | null)[];

export interface KeptEstimates extends EstimatesSource {
  readonly values: readonly (readonly [string, number | null])[];
  readonly covariance?: { readonly names: readonly string[]; readonly matrix: Numbers };
  readonly withoutError: readonly string[];
  readonly scales?: readonly (readonly [string, StoredScale])[];
  /** Null for draws that exist, but that the scenario does not read. */
  readonly draws?: (Omit<Draws, 'values'> & { readonly values: Numbers }) | null;
}

export interface Parcel {
  /** The name of the scenario's file, and its text. */
  readonly file: string;
  readonly text: string;
  /** The other files that it reads, in base 64, by their paths from its folder. */
  readonly files: Readonly<Record<string, string>>;
  readonly estimates: readonly KeptEstimates[];
  readonly controls: readonly Control[];
}

export function keptEstimates(source: EstimatesSource, estimates: Estimates, draws?: Draws): KeptEstimates {
  const { values, covariance, withoutError, scales, readDraws } = estimates;
  return {
    ...source,
    values: [...values],
    covariance: covariance && { names: covariance.names, matrix: [...covariance.matrix] },
    withoutError,
    scales: scales && [...scales],
    draws: readDraws && (draws ? { ...draws, values: [...draws.values] } : null),
  };
}

const numbersOf = (values: Numbers): Float64Array => Float64Array.from(values, (value) => value ?? Number.NaN);

function estimatesOf({ values, covariance, withoutError, scales, draws }: KeptEstimates): Estimates {
  const readDraws = (): Draws => {
    if (!draws) {
      throw new InputError("this page does not hold the fit's draws, which the scenario as written does not read");
    }
    return { ...draws, values: numbersOf(draws.values) };
  };
  return {
    values: new Map(values.map(([name, value]) => [name, value ?? Number.NaN])),
    covariance: covariance && { names: covariance.names, matrix: numbersOf(covariance.matrix) },
    withoutError,
    scales: scales && new Map(scales),
    readDraws: draws === undefined ? undefined : readDraws,
  };
}

export const isSameSource = (a: EstimatesSource, b: EstimatesSource): boolean =>
  a.from === b.from && a.analysis === b.analysis;

export const bytesOfBase64 = (text: string): Uint8Array =>
  Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

/** Gives the function that reads a scenario's text as if it lay among the parcel's files. */
export function createParcelReader(parcel: Omit<Parcel, 'controls'>): (text: string) => Scenario {
  const files = Object.fromEntries(Object.entries(parcel.files).map(([path, text]) => [path, bytesOfBase64(text)]));
  const estimates: FileSystem['estimates'] = (source, read) => {
    const kept = parcel.estimates.find((each) => isSameSource(each, source));
    return kept ? estimatesOf(kept) : read();
  };
  return (text) =>
    readScenario({ ...memoryFileSystem({ ...files, [parcel.file]: text }), estimates }, parcel.file, {
      command: 'run',
    });
}
