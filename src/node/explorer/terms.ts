/** A fit may have a term for each subject, as in `y ~ id + period`. A page holds only the terms that its scenario reads. */

import type { Draws, Estimates } from '../../formats/estimates/estimates.ts';

/** Estimates' values, which remember the names that were looked up. */
export class WatchedValues extends Map<string, number> {
  readonly asked = new Set<string>();

  override has(name: string): boolean {
    this.asked.add(name);
    return super.has(name);
  }

  override get(name: string): number | undefined {
    this.asked.add(name);
    return super.get(name);
  }
}

export function onlyTerms(wanted: ReadonlySet<string>, estimates: Estimates, draws?: Draws): [Estimates, Draws?] {
  const { values, covariance, withoutError, scales, readDraws } = estimates;
  const keptNames = (names: readonly string[]): string[] => names.filter((name) => wanted.has(name));
  const keptEntries = <Value>(map: ReadonlyMap<string, Value>): Map<string, Value> =>
    new Map([...map].filter(([name]) => wanted.has(name)));
  /** Of a matrix that is stored by rows, and has a column for each name. */
  const keptCells = (cells: Float64Array, names: readonly string[], isSquare: boolean): Float64Array =>
    cells.filter(
      (_, at) =>
        wanted.has(names[at % names.length]) && (!isSquare || wanted.has(names[Math.floor(at / names.length)])),
    );
  return [
    {
      values: keptEntries(values),
      covariance: covariance && {
        names: keptNames(covariance.names),
        matrix: keptCells(covariance.matrix, covariance.names, true),
      },
      withoutError: keptNames(withoutError),
      scales: scales && keptEntries(scales),
      readDraws,
    },
    draws && { count: draws.count, names: keptNames(draws.names), values: keptCells(draws.values, draws.names, false) },
  ];
}
