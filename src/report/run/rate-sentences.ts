import { groupBy } from '../../numerics/group-by.ts';
import { hasNoTest } from '../criterion.ts';
import { counted, formatPercent, listOf } from '../format.ts';
import { nullSentences, rateSpan, rerandomisedSentence } from './false-positives.ts';
import {
  areAlike,
  areApart,
  bracket,
  errorOf,
  intervalOf,
  namedInterval,
  rangeClause,
  reachOf,
  type Simulated,
  simulatedRate,
  spanOf,
} from './monte-carlo.ts';
import { extremes, greatest } from './phrases.ts';
import {
  answeredEntries,
  asksOfReference,
  byComparison,
  byKindOfSuccess,
  directionClause,
  familyOf,
  type RateEntry,
  rateAt,
  rateEntries,
} from './rates.ts';
import { neededSentences } from './size-needed.ts';
import { labelOf, type Sweep } from './sweep.ts';

export const MOST_COMPARISONS = 3;
const MOST_LISTED = 6;
const MOST_PARTS = 3;

const rateOf = ({ row }: RateEntry): number => row.rate;

const figureOf = ({ row }: RateEntry): Simulated => simulatedRate(row);

/** Of rates that are said as one, the sides of the successes where the rarer side is commonest. */
function sharedDirection(entries: readonly RateEntry[]): string {
  const clauses = new Set(entries.map(directionClause).filter(Boolean));
  if (clauses.size < 2) {
    return [...clauses].join();
  }
  const rarer = ({ row }: RateEntry): number => Math.min(row.successesLower, row.successesHigher);
  const entry = greatest(entries, rarer);
  return rarer(entry) > 0 ? `in one case ${directionClause(entry)}` : 'lower in some cases and higher in others';
}

/** A listed rate has its interval, since two in a list may be no further apart than Monte Carlo error. */
function listedInterval({ row }: RateEntry): string {
  return row.lower < row.upper ? `95% interval ${intervalOf(row, formatPercent)}` : '';
}

function directSentence(entries: readonly RateEntry[], trials: string): string | undefined {
  const { row } = entries[0];
  if (!asksOfReference(entries)) {
    return undefined;
  }
  const parts = entries.map((entry) => `than ${entry.row.group} in ${formatPercent(entry.row.rate)}`);
  return `${row.reference} has a higher ${row.of[0]} ${listOf(parts)} of ${trials} (each good to ${reachOf(entries.map(figureOf))} points).`;
}

function onePointSentence(entries: readonly RateEntry[]): string {
  const [first] = entries;
  const { name, test, of, group, rate } = first.row;
  const { source, replicates } = first.point;
  const trial = source === 'dealt' ? 're-randomisation' : hasNoTest(first.row) ? 'replicate' : 'simulated trial';
  const trials = counted(replicates, trial);
  const verb = test === 'agree' ? `${listOf(of)} agree` : `${name} succeeds`;
  if (first.row.expectedPower !== undefined) {
    const details = bracket(namedInterval(first.row, formatPercent));
    return `${name} has an expected power of ${formatPercent(rate)}${details}.`;
  }
  if (entries.length === 1) {
    const details = bracket(namedInterval(first.row, formatPercent), directionClause(first));
    return `${verb}${group === null ? '' : ` for ${group}`} in ${formatPercent(rate)} of ${trials}${details}.`;
  }
  const figures = entries.map(figureOf);
  if (!areApart(figures) && !asksOfReference(entries)) {
    const details = bracket(errorOf(figures, formatPercent), sharedDirection(entries));
    const groups = listOf(entries.map(({ row }) => `${row.group}`));
    return `Of ${trials}, ${verb} in ${spanOf(figures, formatPercent)} ${areAlike(figures) ? 'for each of' : 'on average for'} ${groups}${details}.`;
  }
  const part = (entry: RateEntry): string =>
    `${formatPercent(entry.row.rate)} for ${entry.row.group}${bracket(listedInterval(entry), directionClause(entry))}`;
  if (entries.length > MOST_LISTED) {
    return `Of ${trials}, ${verb} in between ${extremes(entries, rateOf).map(part).join(' and ')}.`;
  }
  return directSentence(entries, trials) ?? `Of ${trials}, ${verb} in ${listOf(entries.map(part))}.`;
}

function sweepSentence(entries: readonly RateEntry[], sweep: Sweep): string {
  const { name, test, of } = entries[0].row;
  const groups = groupBy(entries, ({ item }) => item).size > 1;
  const isListed = entries.length <= MOST_PARTS;
  const part = (entry: RateEntry): string => {
    const rate = `${formatPercent(entry.row.rate)}${groups ? ` for ${entry.row.group}` : ''}`;
    const label = labelOf(entry.point, sweep.axes);
    return isListed
      ? `${rate} with ${label}${bracket(listedInterval(entry), directionClause(entry))}`
      : `${rate}${bracket(label, directionClause(entry))}`;
  };
  const subject = test === 'agree' ? `that ${listOf(of)} agree` : `that ${name} succeeds`;
  const chance = entries[0].row.expectedPower === undefined ? `The chance ${subject}` : `The expected power of ${name}`;
  const figures = entries.map(figureOf);
  if (!areApart(figures)) {
    const details = bracket(errorOf(figures, formatPercent), sharedDirection(entries));
    const over = areAlike(figures)
      ? 'at every design point'
      : `on average over the ${groups ? 'groups and ' : ''}design points`;
    return `${chance} is ${spanOf(figures, formatPercent)} ${over}${details}.`;
  }
  return isListed
    ? `${chance} is ${listOf(entries.map(part))}.`
    : `${chance} ${rangeClause(entries, { figureOf, format: formatPercent, part })}.`;
}

/** At one design point, how often any and all of a test's groups succeed. */
function familySentences([{ point, row }]: readonly RateEntry[]): string[] {
  const family = row.group !== null && row.alpha !== null && familyOf(point, row.name);
  if (!family) {
    return [];
  }
  const [any, all] = [family.any, family.all].map((rate) => rateSpan([rateAt(rate, point.replicates)]));
  return [`At least one group succeeds in ${any}, and all in ${all}.`];
}

/** Where rules choose among a test's groups, no one group's rate is the trial's power, but that of any of them is. */
function ofAnyGroup(entries: readonly RateEntry[]): RateEntry[] {
  const isChosen = entries.some(({ point, row }) =>
    point.groups.some(({ group, open }) => group === row.group && (open ?? 1) < 1),
  );
  if (!isChosen || entries[0].row.alpha === null || entries.some(directionClause)) {
    return [];
  }
  return [...groupBy(entries, ({ point }) => point).values()].flatMap(([entry]) => {
    const { point, row } = entry;
    const family = familyOf(point, row.name);
    const name = `${row.name}, in any group,`;
    return family
      ? { ...entry, item: name, row: { ...row, ...rateAt(family.any, point.replicates), name, group: null } }
      : [];
  });
}

/** The first comparison or its joint criterion leads, or else the one named, and the next ones get a line each. */
export function rateSentences(sweep: Sweep, only?: string): string[] {
  const wanted =
    only === undefined ? answeredEntries(sweep) : rateEntries(sweep).filter(({ row }) => row.name === only);
  const comparisons = byComparison(wanted).flatMap(byKindOfSuccess);
  return comparisons.slice(0, MOST_COMPARISONS).flatMap((entries, index) => {
    if (entries[0].row.spurious) {
      return [rerandomisedSentence(entries)];
    }
    const chosen = ofAnyGroup(entries);
    const powers = chosen.length > 0 ? chosen : entries;
    const ofOnePoint = (): string[] =>
      chosen.length > 0
        ? [chosen, ...(index === 0 ? [entries] : [])].map(onePointSentence)
        : [onePointSentence(entries), ...familySentences(entries)];
    const rates = sweep.axes.length === 0 ? ofOnePoint() : [sweepSentence(powers, sweep)];
    const sentences = [...rates, ...nullSentences(entries, sweep)];
    const all = [...neededSentences(powers, sweep), ...sentences];
    if (index === 0) {
      return all;
    }
    return [(sweep.axes.length === 1 ? all : sentences).join(' ')];
  });
}
