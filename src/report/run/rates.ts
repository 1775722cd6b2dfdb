import { groupBy } from '../../numerics/group-by.ts';
import { type Rate, rateOf } from '../../result/rate.ts';
import type { PointResult, ResultRow } from '../../result/result.ts';
import { directionOf, eitherWay, hasNoTest, nullValue, rowLabel } from '../criterion.ts';
import { distinct, formatPercent } from '../format.ts';
import type { SweepEntry } from './arrange.ts';
import { areApart, simulatedRate } from './monte-carlo.ts';
import type { Sweep } from './sweep.ts';

/** A false-positive rate. It ignores any futility rule, which is non-binding; `obeyed` is the rate under that rule. */
export interface FalseRate extends Rate {
  readonly replicates: number;
  readonly obeyed?: Rate;
}

/** A comparison's row at one design point, with its null check. */
export interface RateEntry extends SweepEntry {
  readonly row: ResultRow<PointResult, 'comparisons'>;
  readonly falsePositives?: FalseRate;
  /** For a row of one group among several, the false positives in any of them. */
  readonly familywise?: FalseRate;
  /** In place of those, for a claim that is true without an effect: its rate of success in the null check. */
  readonly withoutEffect?: Rate;
}

/** A group that a sweep has taken to no subjects has no rate to speak of. */
export function isEmptyGroup({ groups }: PointResult, name: string | null): boolean {
  return groups.some(({ group, size }) => group === name && size === 0);
}

/** A rate that the result stores as a share alone. */
export function rateAt(share: number, replicates: number): FalseRate {
  return { replicates, ...rateOf({ successes: Math.round(share * replicates), undecided: 0, replicates }) };
}

function falseRatesOf(
  point: PointResult,
  { name, group }: RateEntry['row'],
): Pick<RateEntry, 'falsePositives' | 'familywise'> {
  const own = point.falsePositives.find((row) => row.name === name && row.group === group);
  if (!own) {
    return {};
  }
  const { replicates, rateIgnoringFutility = null } = own;
  const overruled = rateIgnoringFutility !== null && point.looks.some(({ futilityBound }) => futilityBound !== null);
  const anyFalse = group === null ? null : (familyOf(point, name)?.anyFalse ?? null);
  return {
    falsePositives: overruled ? { ...rateAt(rateIgnoringFutility, replicates), obeyed: own } : own,
    familywise: anyFalse === null ? undefined : rateAt(anyFalse, replicates),
  };
}

export function familyOf(
  { families }: PointResult,
  name: string,
): ResultRow<Required<PointResult>, 'families'> | undefined {
  return families?.find((family) => family.name === name);
}

/** Whether the row's claim may hold where there is no effect. A group's own value has no known null. */
function admitsNoEffect(row: RateEntry['row']): boolean {
  return (
    row.measure === 'value' || (row.reference !== null && directionOf(row) * (nullValue(row) - row.margins[0]) > 0)
  );
}

/**
 * Whether a comparison says when to give up. Its margin alone cannot tell, since that of non-inferiority admits no effect
 * too. But there the null check moves the effect to the margin, and so lowers the rate.
 */
function isNoGo(entries: readonly RateEntry[]): boolean {
  const rise = ({ row, falsePositives }: RateEntry): number =>
    ((falsePositives?.obeyed ?? falsePositives)?.rate ?? -1) - row.rate;
  const total = entries.reduce((sum, entry) => sum + rise(entry), 0);
  return (
    entries.every(({ row }) => admitsNoEffect(row)) && (entries[0].row.measure === 'value' ? total >= 0 : total > 0)
  );
}

export function noGoNames(sweep: Sweep, entries = entriesOf(sweep)): Set<string> {
  return new Set([...groupBy(entries, ({ row }) => row.name)].flatMap(([name, own]) => (isNoGo(own) ? name : [])));
}

export function rateEntries(sweep: Sweep): RateEntry[] {
  const entries = entriesOf(sweep);
  const noGo = sweep.noGo ?? noGoNames(sweep, entries);
  return entries.map((entry) =>
    noGo.has(entry.row.name)
      ? { ...entry, falsePositives: undefined, familywise: undefined, withoutEffect: entry.falsePositives }
      : entry,
  );
}

function entriesOf({ points }: Sweep): RateEntry[] {
  return points.flatMap((point) =>
    point.comparisons
      .filter((row) => !isEmptyGroup(point, row.group))
      .map((row) => ({
        point,
        item: rowLabel(row),
        family: row.group === null ? undefined : row.name,
        member: row.group ?? undefined,
        row,
        ...falseRatesOf(point, row),
      })),
  );
}

/**
 * The entries that the answer speaks of. A later comparison with no bounds that a rule reads is there for that rule, and
 * its rate would mislead: a group that it closes counts as no success.
 */
export function answeredEntries(sweep: Sweep): RateEntry[] {
  return rateEntries(sweep).filter(
    ({ point: { rules = [], comparisons }, row: { name, spending } }) =>
      spending !== null ||
      name === comparisons[0].name ||
      !rules.some(({ comparison, kind }) => comparison === name && kind !== 'win'),
  );
}

/** False positives and true successes share no sentence, chart or table. */
export function byKindOfSuccess(entries: readonly RateEntry[]): RateEntry[][] {
  return [...groupBy(withJointsFirst(entries), ({ row }) => row.spurious).values()];
}

export function undecidedShare({ row, point }: RateEntry): number {
  return row.undecided / point.replicates;
}

/** A direct comparison of several groups below their reference asks how often the reference comes out on top. */
export function asksOfReference(entries: readonly RateEntry[]): boolean {
  const { row } = entries[0];
  const plain = hasNoTest(row) && row.margins[0] === nullValue(row) && directionOf(row) < 0;
  return plain && row.reference !== null && row.group !== null && entries.length > 1;
}

/** Whether the false-positive rate of one row moves along the sweep by more than its Monte Carlo error. */
export function falseRatesVary(entries: readonly RateEntry[]): boolean {
  return [...groupBy(entries, ({ item }) => item).values()].some((own) =>
    areApart(own.flatMap(({ falsePositives }) => (falsePositives ? simulatedRate(falsePositives) : []))),
  );
}

/** The shares of the replicates that succeed on each side, where a success may lie on either. */
export function directionsOf({ row, point }: RateEntry): { lower: number; higher: number } | undefined {
  if (!eitherWay(row) || row.expectedPower !== undefined || row.successesLower + row.successesHigher < row.successes) {
    return undefined;
  }
  return { lower: row.successesLower / point.replicates, higher: row.successesHigher / point.replicates };
}

/** Harm must not pass for success, so a test that may succeed either way says which way it did. */
export function directionClause(entry: RateEntry): string {
  const sides = directionsOf(entry);
  if (!sides || entry.row.successes === 0) {
    return '';
  }
  if (sides.lower === 0 || sides.higher === 0) {
    return `all ${sides.lower === 0 ? 'higher' : 'lower'}`;
  }
  return `${formatPercent(sides.lower)} lower and ${formatPercent(sides.higher)} higher`;
}

/** The entries of each design point, with a joint criterion before its parts. */
function withJointsFirst(entries: readonly RateEntry[]): RateEntry[] {
  const byPoint = groupBy(byComparison(entries).flat(), ({ point }) => point);
  return distinct(entries.map(({ point }) => point)).flatMap((point) => byPoint.get(point) ?? []);
}

/** The entries by comparison, in the scenario's order, but with a joint criterion before its parts. */
export function byComparison(entries: readonly RateEntry[]): RateEntry[][] {
  const comparisons = groupBy(entries, ({ row }) => row.name);
  const joints = [...comparisons.values()].flatMap(([{ row }]) => (['all', 'any'].includes(row.test) ? row : []));
  const withJoints = (name: string): string[] => [
    ...joints.filter(({ of }) => of.includes(name)).flatMap((joint) => withJoints(joint.name)),
    name,
  ];
  return [...new Set([...comparisons.keys()].flatMap(withJoints))].map((name) => comparisons.get(name) ?? []);
}
