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

const isSuccess = ({ decision }: Decision): boolean => decision === 'success';

export function addFamily(
  tally: FamilyTally,
  { rows, wholeRows }: FamilyLayout,
  replicateResult: ReplicateResult,
): void {
  const { comparisons, ignoringFutility = comparisons } = replicateResult;
  const groupsIn = (decisions: readonly Decision[]): Decision[] =>
    rows.flatMap((row) => (!wholeRows && decisions[row].groups) || decisions[row]);
  const groups = groupsIn(comparisons);
  if (groups.some(isSuccess)) {
    tally.any++;
  }
  if (groups.length > 0 && groups.every(isSuccess)) {
    tally.all++;
  }
  if (groupsIn(ignoringFutility).some(isSuccess)) {
    tally.anyIgnoringFutility++;
  }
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
