import type { Partition } from '../../../numerics/partition.ts';
import type { Column } from '../../../trial/trial.ts';
import { numberLabel } from '../syntax/deparse.ts';

/** Divides the rows by their value, with the classes in ascending order. */
export function partitionBy({ values, levels }: Column): Partition & { readonly distinct: readonly number[] } {
  const codes = new Int32Array(values.length);
  const distinct = levels ? rankLevels(values, levels.length, codes) : rankNumbers(values, codes);
  return { codes, count: distinct.length, distinct };
}

function rankLevels(values: Float64Array, levels: number, codes: Int32Array): number[] {
  codes.set(values);
  const rankOf = new Int32Array(levels);
  const distinct: number[] = [];
  for (let row = 0; row < codes.length; row++) {
    rankOf[codes[row]] = 1;
  }
  for (let level = 0; level < levels; level++) {
    if (rankOf[level]) {
      rankOf[level] = distinct.push(level) - 1;
    }
  }
  if (distinct.length < levels) {
    recode(codes, rankOf);
  }
  return distinct;
}

function rankNumbers(values: Float64Array, codes: Int32Array): number[] {
  const met = numberAsMet(values, codes);
  const rankOf = new Int32Array(met.length);
  const distinct: number[] = [];
  for (const code of [...met.keys()].sort((a, b) => met[a] - met[b])) {
    if (distinct.length === 0 || !printAlike(met[code], distinct[distinct.length - 1])) {
      distinct.push(met[code]);
    }
    rankOf[code] = distinct.length - 1;
  }
  recode(codes, rankOf);
  return distinct;
}

/**
 * Codes the values in the order of their first appearance, and gives the distinct ones. Visits come in cycles, so the
 * value that followed this one last time usually spares the look-up.
 */
function numberAsMet(values: Float64Array, codes: Int32Array): number[] {
  const met = [values[0]];
  const followers = [0];
  const codeOf = new Map([[values[0], 0]]);
  for (let row = 1; row < values.length; row++) {
    const last = codes[row - 1];
    if (met[followers[last]] !== values[row]) {
      if (!codeOf.has(values[row])) {
        codeOf.set(values[row], met.push(values[row]) - 1);
        followers.push(0);
      }
      followers[last] = codeOf.get(values[row]) as number;
    }
    codes[row] = followers[last];
  }
  return met;
}

function recode(codes: Int32Array, newCodes: Int32Array): void {
  for (let row = 0; row < codes.length; row++) {
    codes[row] = newCodes[codes[row]];
  }
}

/** As in R, 0.1 + 0.2 and 0.3 are one level. Whole numbers, such as long ids, always stay apart. */
function printAlike(a: number, b: number): boolean {
  return Math.abs(a - b) < Math.min(1, 1e-14 * Math.abs(a)) && numberLabel(a) === numberLabel(b);
}
