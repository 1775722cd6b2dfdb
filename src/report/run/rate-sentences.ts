import { groupBy } from '../../numerics/group-by.ts';
import { quantile } from '../../numerics/summaries.ts';
import type { Rate } from '../../result/rate.ts';
import { hasNoTest } from '../criterion.ts';
import { counted, formatCount, formatInterval, formatPercent, givenPercent, listOf } from '../format.ts';
import { binomialBand } from './band.ts';
import { extremes, formatRange, where } from './phrases.ts';
import {
  asksOfReference,
  byKindOfSuccess,
  directionsOf,
  falseRateOf,
  falseRatesVary,
  familyOf,
  type RateEntry,
  rateEntries,
  withFamilywise,
} from './rates.ts';
import { formatValue, labelOf, type Sweep, subjectsOf } from './sweep.ts';

/** The power that trials are usually sized for. */
export const USUAL_POWER = 0.8;

export const MOST_COMPARISONS = 3;
const MOST_LISTED = 6;
const MOST_PARTS = 3;

const rateOf = ({ row }: RateEntry): number => row.rate;

/** Harm must not pass for success, so a test that may succeed either way says which way it did. */
function directionClause(entry: RateEntry): string {
  const sides = directionsOf(entry);
  if (!sides || entry.row.successes === 0) {
    return '';
  }
  if (sides.lower === 0 || sides.higher === 0) {
    return `all ${sides.lower === 0 ? 'higher' : 'lower'}`;
  }
  return `${formatPercent(sides.lower)} lower and ${formatPercent(sides.higher)} higher`;
}

function bracket(...parts: string[]): string {
  return parts.some(Boolean) ? ` (${parts.filter(Boolean).join('; ')})` : '';
}

function monteCarloInterval({ lower, upper }: Rate): string {
  return `95% Monte Carlo interval ${formatInterval(lower, upper, formatPercent)}`;
}

function directSentence(entries: readonly RateEntry[], trials: string): string | undefined {
  const { row } = entries[0];
  if (!asksOfReference(entries)) {
    return undefined;
  }
  const parts = entries.map((entry) => `than ${entry.row.group} in ${formatPercent(entry.row.rate)}`);
  return `${row.reference} has a higher ${row.of[0]} ${listOf(parts)} of ${trials}.`;
}

function onePointSentence(entries: readonly RateEntry[]): string {
  const [first] = entries;
  const { name, test, of, group, rate } = first.row;
  const { source, replicates } = first.point;
  const trial = source === 'dealt' ? 're-randomisation' : hasNoTest(first.row) ? 'replicate' : 'simulated trial';
  const trials = counted(replicates, trial);
  const verb = test === 'agree' ? `${listOf(of)} agree` : `${name} succeeds`;
  if (first.row.expectedPower !== undefined) {
    const details = bracket(first.row.lower < first.row.upper ? monteCarloInterval(first.row) : '');
    return `${name} has an expected power of ${formatPercent(rate)}${details}.`;
  }
  if (entries.length === 1) {
    const details = bracket(monteCarloInterval(first.row), directionClause(first));
    return `${verb}${group === null ? '' : ` for ${group}`} in ${formatPercent(rate)} of ${trials}${details}.`;
  }
  const part = (entry: RateEntry): string =>
    `${formatPercent(entry.row.rate)} for ${entry.row.group}${bracket(directionClause(entry))}`;
  if (entries.length > MOST_LISTED) {
    return `Of ${trials}, ${verb} in between ${extremes(entries, rateOf).map(part).join(' and ')}.`;
  }
  return directSentence(entries, trials) ?? `Of ${trials}, ${verb} in ${listOf(entries.map(part))}.`;
}

function sweepSentence(entries: readonly RateEntry[], sweep: Sweep): string {
  const { name, test, of } = entries[0].row;
  const groups = groupBy(entries, ({ item }) => item).size > 1;
  const part = (entry: RateEntry): string =>
    `${formatPercent(entry.row.rate)}${groups ? ` for ${entry.row.group}` : ''}${bracket(labelOf(entry.point, sweep.axes), directionClause(entry))}`;
  const subject = test === 'agree' ? `that ${listOf(of)} agree` : `that ${name} succeeds`;
  const chance = entries[0].row.expectedPower === undefined ? `The chance ${subject}` : `The expected power of ${name}`;
  if (entries.length <= MOST_PARTS) {
    return `${chance} is ${listOf(entries.map(part))}.`;
  }
  const [least, most] = extremes(entries, rateOf);
  if (least === most) {
    return `${chance} is ${formatPercent(least.row.rate)} at every design point.`;
  }
  return `${chance} ranges from ${part(least)} to ${part(most)}.`;
}

/** The smallest of the swept sizes, or else doses or effects, that has the usual power, for each curve. */
function sizeSentences(entries: readonly RateEntry[], { axes }: Sweep): string[] {
  const size = axes.find(({ sizes, numeric }) => sizes && numeric) ?? axes.find(({ curve }) => curve);
  if (!size || entries[0].row.test === 'agree') {
    return [];
  }
  const others = axes.filter((axis) => axis !== size);
  const sizeOf = ({ point }: RateEntry): number => Number(size.valueAt(point));
  // A variable such as the number of controls removed makes the trial smaller.
  const [lowest, highest] = extremes(entries, sizeOf);
  const rising = size.sizes
    ? subjectsOf(highest.point) > subjectsOf(lowest.point)
    : sizeOf(lowest) >= 0 && entries.every((entry) => sizeOf(entry) > sizeOf(lowest) || entry.row.rate < 0.5);
  if (!rising) {
    return [];
  }
  const curves = [...groupBy(entries, ({ item, point }) => `${item}\n${labelOf(point, others)}`).values()];
  const firsts = curves.flatMap((curve) =>
    extremes(
      curve.filter(({ row }) => row.rate >= USUAL_POWER),
      sizeOf,
    ).slice(0, 1),
  );
  if (firsts.length === 0) {
    return [];
  }
  const groups = entries.some(({ item }) => item !== entries[0].item);
  const part = (entry: RateEntry): string =>
    `${formatValue(sizeOf(entry))}${groups ? ` for ${entry.row.group}` : ''}${bracket(labelOf(entry.point, others), directionClause(entry))}`;
  const [least, most] = extremes(firsts, sizeOf);
  const lead = `Of the values tried, the smallest ${size.title} that gives ${least.row.name} a power of ${givenPercent(USUAL_POWER)}`;
  const rest = firsts.length < curves.length ? '; elsewhere none does' : '';
  if (firsts.length <= MOST_PARTS) {
    return [`${lead} is ${listOf(firsts.map(part))}${rest}.`];
  }
  if (least !== most) {
    return [`${lead} ranges from ${part(least)} to ${part(most)}${rest}.`];
  }
  return [
    `${lead} is ${formatValue(sizeOf(least))} in ${rest ? `${firsts.length} of the` : 'all'} ${curves.length} cases${rest}.`,
  ];
}

export function rangeOf(rates: readonly number[]): string {
  return formatRange(rates, formatPercent);
}

function withUndecided(rows: readonly { undecided: number; rateWithUndecided: number }[]): string {
  const any = rows.some(({ undecided }) => undecided > 0);
  return any ? ` (${rangeOf(rows.map((row) => row.rateWithUndecided))} with the undecided)` : '';
}

function nullSentences(ofGroups: readonly RateEntry[], sweep: Sweep): string[] {
  const entries = withFamilywise(ofGroups);
  const rows = entries.flatMap(({ falsePositives }) => falsePositives ?? []);
  if (rows.length === 0) {
    const rates = entries.flatMap(({ withoutEffect }) => withoutEffect ?? []);
    return rates.length > 0 ? [`With ${sweep.nullLabel}, it succeeds in ${rangeOf(rates)}.`] : [];
  }
  const [least, most] = extremes(entries, falseRateOf).map(
    (entry) => `${formatPercent(falseRateOf(entry))}${where(entry.point, sweep)}`,
  );
  const rates = falseRatesVary(entries)
    ? `ranges from ${least} to ${most}`
    : `is ${rangeOf(rows.map(({ rate }) => rate))}`;
  const what = entries[0].familywise ? 'the chance of a false positive in any group' : 'its false-positive rate';
  const { familywise } = entries[0];
  const isOneRate = familywise && sweep.axes.length === 0;
  const interval = isOneRate ? bracket(monteCarloInterval(familywise)) : '';
  const obeyed = rows.flatMap((row) => row.obeyed ?? []);
  const overruled = ofGroups[0].falsePositives?.obeyed === undefined ? '' : ' if futility is ignored';
  const otherwise =
    obeyed.length > 0 ? `, and ${rangeOf(obeyed.map(({ rate }) => rate))}${withUndecided(obeyed)} if it is obeyed` : '';
  return [`With ${sweep.nullLabel}, ${what} ${rates}${interval}${withUndecided(rows)}${overruled}${otherwise}.`];
}

/** At one design point, how often any and all of a test's groups succeed. */
function familySentences([{ point, row }]: readonly RateEntry[], { axes }: Sweep): string[] {
  const family = axes.length === 0 && row.group !== null && row.alpha !== null && familyOf(point, row.name);
  return family
    ? [`At least one group succeeds in ${formatPercent(family.any)}, and all in ${formatPercent(family.all)}.`]
    : [];
}

function rerandomisedSentence(entries: readonly RateEntry[]): string {
  const { row, point } = entries[0];
  const rows = entries.map((entry) => entry.row);
  const median =
    entries.length > MOST_PARTS ? `, with a median of ${formatPercent(quantile(entries.map(rateOf), 0.5))}` : '';
  const rates = `the false-positive rate of ${row.name} is ${rangeOf(entries.map(rateOf))}${median}${withUndecided(rows)}`;
  if (row.alpha === null) {
    return `With the file's subjects re-randomised, ${rates}.`;
  }
  const high = entries.filter(
    (entry) => entry.row.rate > binomialBand(entry.row.alpha ?? 0, entry.point.replicates)[1],
  ).length;
  const conclusion =
    entries.length === 1 ? (high > 0 ? 'too high' : 'not too high') : `too high in ${high} of ${entries.length} cases`;
  return `In ${formatCount(point.replicates)} re-randomisations of the file's subjects, ${rates}: ${conclusion} for alpha ${givenPercent(row.alpha)}.`;
}

/** The first comparison leads, or else the one named, and the next ones get a line each. */
export function rateSentences(sweep: Sweep, only?: string): string[] {
  const wanted = rateEntries(sweep).filter(({ row }) => only === undefined || row.name === only);
  const comparisons = [...groupBy(wanted, ({ row }) => row.name).values()].flatMap(byKindOfSuccess);
  return comparisons.slice(0, MOST_COMPARISONS).flatMap((entries, index) => {
    if (entries[0].row.spurious) {
      return [rerandomisedSentence(entries)];
    }
    const rates = sweep.axes.length === 0 ? onePointSentence(entries) : sweepSentence(entries, sweep);
    const sentences = [rates, ...familySentences(entries, sweep), ...nullSentences(entries, sweep)];
    const all = [...sizeSentences(entries, sweep), ...sentences];
    if (index === 0) {
      return all;
    }
    return [(sweep.axes.length === 1 ? all : sentences).join(' ')];
  });
}
