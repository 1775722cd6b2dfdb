import type { Decision, ReplicateResult } from '../../outcomes/replicate-result.ts';
import type { FamilyLayout } from '../layout/comparisons.ts';
import type { TallyLayout } from '../layout.ts';
import type { PointResult } from '../result.ts';

/** In how many replicates any, or all, of a comparison's groups succeeded. */
export interface FamilyTally {
  any: number;
  all: number;
  anyIgnoringFutility: number;
}

export function noFamily(): FamilyTally {
  return { any: 0, all: 0, anyIgnoringFutility: 0 };
}

/** How many groups the family's rows have, and how many of them succeeded. */
function countGroups(
  { rows, wholeRows }: FamilyLayout,
  decisions: readonly Decision[],
): { groups: number; successes: number } {
  let groups = 0;
  let successes = 0;
  for (const row of rows) {
    for (const { decision } of (!wholeRows && decisions[row].groups) || [decisions[row]]) {
      groups++;
      successes += Number(decision === 'success');
    }
  }
  return { groups, successes };
}

export function addFamily(tally: FamilyTally, layout: FamilyLayout, replicateResult: ReplicateResult): void {
  const { comparisons, ignoringFutility = comparisons } = replicateResult;
  const { groups, successes } = countGroups(layout, comparisons);
  tally.any += Number(successes > 0);
  tally.all += Number(groups > 0 && successes === groups);
  tally.anyIgnoringFutility += Number(countGroups(layout, ignoringFutility).successes > 0);
}

export function mergeFamily(tally: FamilyTally, later: FamilyTally): void {
  for (const key of ['any', 'all', 'anyIgnoringFutility'] as const) {
    tally[key] += later[key];
  }
}

interface Tallied {
  readonly layout: TallyLayout;
  readonly tally: { readonly count: number; readonly families: readonly FamilyTally[] };
}

export function familyTable({ layout, tally }: Tallied, nullCheck: Tallied | undefined): PointResult['families'] {
  return (layout.families ?? []).map(({ name, claimsEffect }, index) => {
    const { any, all } = tally.families[index];
    const atNull = nullCheck?.tally.families[nullCheck.layout.families?.findIndex((one) => one.name === name) ?? -1];
    return {
      name,
      any: any / tally.count,
      all: all / tally.count,
      anyFalse: nullCheck && atNull && claimsEffect ? atNull.anyIgnoringFutility / nullCheck.tally.count : null,
    };
  });
}
