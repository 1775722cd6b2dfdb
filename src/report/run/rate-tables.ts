import { groupBy } from '../../numerics/group-by.ts';
import type { Rate } from '../../result/rate.ts';
import type { PointResult, ResultRow } from '../../result/result.ts';
import { evenlySpaced } from '../../result/thin.ts';
import { claim, ESTIMATE_KINDS, groupsCompared, kindOfEstimate, middleEstimate } from '../criterion.ts';
import type { ReportTable } from '../document.ts';
import { distinct, formatCount, formatInterval, formatNumber, formatPercent } from '../format.ts';
import { type Column, numberColumn, tableOf, textColumn } from '../table.ts';
import { axesToDraw } from './arrange.ts';
import { reachOf, simulatedRate } from './monte-carlo.ts';
import { greatest } from './phrases.ts';
import { byKindOfSuccess, directionsOf, type RateEntry, rateAt, rateEntries, undecidedShare } from './rates.ts';
import { formatValue, labelOf, type Sweep, type SweepAxis } from './sweep.ts';
import { axisColumns, sweptTable } from './tables.ts';

/** A longer list of a sweep's rates is laid out as a grid. */
const LONGEST_LIST = 18;
const MOST_LEVELS = 8;

/** The undecided replicates are counted in the null check that obeys futility. */
const asRun = ({ falsePositives }: RateEntry): Rate | undefined => falsePositives?.obeyed ?? falsePositives;

const rateInterval = (rate?: Rate): string => formatInterval(rate?.lower, rate?.upper, formatPercent);

/** All that a row needs to be read alone. A terminal, which sets `most`, has no room for the claim. */
function nameColumns(entries: readonly RateEntry[], most?: number): Column<RateEntry>[] {
  const isNamed = !most || entries.length === 1 || entries.some(({ item }) => item !== entries[0].item);
  const columns: Column<RateEntry>[] = [
    textColumn('Comparison', ({ row }) => row.name),
    textColumn('Groups', ({ row }) => groupsCompared(row)),
    textColumn('Success means', ({ row }) => (most ? '' : claim(row))),
  ];
  return isNamed ? columns : [];
}

const ESTIMATE_TITLES = {
  difference: 'Mean difference',
  ratio: 'Median ratio',
  value: 'Mean value',
  term: 'Mean of the term',
};

const ESTIMATE_COLUMNS = ESTIMATE_KINDS.map((kind) =>
  numberColumn<RateEntry>(ESTIMATE_TITLES[kind], ({ row }) =>
    kindOfEstimate(row) === kind ? formatNumber(middleEstimate(row)) : '',
  ),
);

function titleOf([{ row }]: readonly RateEntry[]): string {
  return row.spurious ? 'False positives, as a share of the trials' : 'Chance of success, as a share of the trials';
}

function rateList(entries: readonly RateEntry[], sweep: Sweep, most?: number): ReportTable[] {
  const undecided = entries.some(({ row }) => row.undecided > 0);
  const nullUndecided = entries.some((entry) => asRun(entry)?.undecided);
  const uneven = sweep.points.some(({ replicates }) => replicates !== sweep.points[0].replicates);
  const columns: Column<RateEntry>[] = [
    ...axisColumns(sweep),
    ...nameColumns(entries, most),
    numberColumn(entries[0].row.spurious ? 'False positives' : 'Success', ({ row }) => formatPercent(row.rate)),
    numberColumn('95% interval', ({ row }) =>
      row.lower < row.upper ? formatInterval(row.lower, row.upper, formatPercent) : '',
    ),
    numberColumn('Lower', (entry) => formatPercent(directionsOf(entry)?.lower)),
    numberColumn('Higher', (entry) => formatPercent(directionsOf(entry)?.higher)),
    numberColumn('Undecided', (entry) => (undecided ? formatPercent(undecidedShare(entry)) : '')),
    numberColumn('If the undecided succeed', ({ row }) => (undecided ? formatPercent(row.rateWithUndecided) : '')),
    numberColumn('False positives', ({ falsePositives }) => formatPercent(falsePositives?.rate)),
    numberColumn('Their 95% interval', ({ falsePositives }) => rateInterval(falsePositives)),
    numberColumn('False, if futility is obeyed', ({ falsePositives }) => formatPercent(falsePositives?.obeyed?.rate)),
    numberColumn('False, with the undecided', (entry) =>
      nullUndecided ? formatPercent(asRun(entry)?.rateWithUndecided) : '',
    ),
    ...ESTIMATE_COLUMNS,
    numberColumn('Replicates', ({ point }) => (uneven ? formatCount(point.replicates) : '')),
  ];
  const note = entries.some(directionsOf)
    ? 'Lower and Higher split the successes by the side of the margin on which the estimate lies.'
    : '';
  return tableOf(entries, columns, { title: titleOf(entries), most, note, keyOf: ({ point }) => point });
}

/** A column for each level of one axis. What qualifies the rates is given at its worst along the row. */
function rateGrid(entries: readonly RateEntry[], sweep: Sweep, axis: SweepAxis, most?: number): ReportTable[] {
  const others = sweep.axes.filter((other) => other !== axis);
  const byItem = [...groupBy(entries, ({ item }) => item).values()].flat();
  const rows = [...groupBy(byItem, ({ item, point }) => `${item}\n${labelOf(point, others)}`).values()];
  const levels = evenlySpaced(distinct(entries.map(({ point }) => axis.valueAt(point))), MOST_LEVELS);
  const highest = (title: string, shareOf: (entry: RateEntry) => number | undefined): Column<RateEntry[]> =>
    numberColumn(`${title}, at most`, (own) => formatPercent(shareOf(greatest(own, (entry) => shareOf(entry) ?? 0))));
  const columns: Column<RateEntry[]>[] = [
    ...[...nameColumns(entries, most), ...axisColumns<RateEntry>({ axes: others })].map((column) => ({
      ...column,
      cell: ([first]: RateEntry[]) => column.cell(first),
    })),
    ...levels.map((level) =>
      numberColumn<RateEntry[]>(`${axis.title} = ${formatValue(level)}`, (own) =>
        formatPercent(own.find(({ point }) => axis.valueAt(point) === level)?.row.rate),
      ),
    ),
    highest('Lower', (entry) => directionsOf(entry)?.lower),
    highest('Higher', (entry) => directionsOf(entry)?.higher),
    ...(entries.some(({ row }) => row.undecided > 0) ? [highest('Undecided', undecidedShare)] : []),
    highest(
      'False positives',
      (entry) => entry.falsePositives && Math.max(entry.falsePositives.rate, asRun(entry)?.rateWithUndecided ?? 0),
    ),
    numberColumn('95% interval of the most false positives', (own) =>
      rateInterval(greatest(own, ({ falsePositives }) => falsePositives?.rate ?? 0).falsePositives),
    ),
  ];
  const points = reachOf(entries.map(({ row }) => simulatedRate(row)));
  const thinned =
    levels.length < axis.levels ? ` ${levels.length} of the ${axis.levels} values of ${axis.title} are shown.` : '';
  const note = `Each chance of success is good to ${points} points or better (95% Monte Carlo interval).${thinned}`;
  return tableOf(rows, columns, { title: titleOf(entries), most, note, keyOf: (own) => own });
}

export function rateTable(entries: readonly RateEntry[], sweep: Sweep, most?: number): ReportTable[] {
  const [axis] = axesToDraw(sweep, 1);
  const grid = axis && entries.length > LONGEST_LIST && entries.length >= 2 * axis.levels && !entries[0].row.spurious;
  // Only the terminal, which sets `most`, may leave some of the levels out.
  return grid && (most || axis.levels <= MOST_LEVELS)
    ? rateGrid(entries, sweep, axis, most)
    : rateList(entries, sweep, most);
}

type Family = ResultRow<Required<PointResult>, 'families'> & { readonly nulls: number };

/** The table of family-wise rates, for those of the entries' comparisons that have several groups. */
export function familyTable(entries: readonly RateEntry[], sweep: Sweep): ReportTable[] {
  const names = new Set(entries.map(({ row }) => row.name));
  const noGo = new Set(entries.filter(({ withoutEffect }) => withoutEffect !== undefined).map(({ row }) => row.name));
  const columns: Column<Family>[] = [
    textColumn('Comparison', ({ name }) => name),
    numberColumn('Any group succeeds', ({ any }) => formatPercent(any)),
    numberColumn('All groups succeed', ({ all }) => formatPercent(all)),
    numberColumn('False positive in any group', ({ name, anyFalse }) =>
      noGo.has(name) ? '' : formatPercent(anyFalse),
    ),
    numberColumn('Its 95% interval', ({ name, anyFalse, nulls }) =>
      noGo.has(name) || anyFalse === null ? '' : rateInterval(rateAt(anyFalse, nulls)),
    ),
  ];
  const rowsOf = ({ families = [], falsePositives }: PointResult): Family[] =>
    families
      .filter(({ name }) => names.has(name))
      .map((row) => ({ ...row, nulls: falsePositives[0]?.replicates ?? 0 }));
  return sweptTable(sweep, rowsOf, columns, {
    title: 'The groups of each comparison together, as shares of the trials',
  });
}

export function rateTables(sweep: Sweep, most?: number): ReportTable[] {
  return byKindOfSuccess(rateEntries(sweep)).flatMap((entries) => rateTable(entries, sweep, most));
}
