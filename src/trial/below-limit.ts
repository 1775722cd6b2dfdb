import type { Column } from './trial.ts';

export type BelowLimit = 'half' | 'limit' | 'zero' | 'missing';

const SHARE_OF_LIMIT: Record<BelowLimit, number> = { half: 0.5, limit: 1, zero: 0, missing: Number.NaN };

/** A column's values with a number for each censored one. One above an upper limit is that limit, or missing. */
export function resolveBelowLimit({ values, censored }: Column, rule: BelowLimit | undefined): Float64Array {
  if (!censored || rule === undefined) {
    return values;
  }
  const share = SHARE_OF_LIMIT[rule];
  const resolved = values.slice();
  for (let row = 0; row < resolved.length; row++) {
    if (censored[row] > 0 || (censored[row] < 0 && rule === 'missing')) {
      resolved[row] *= share;
    }
  }
  return resolved;
}
