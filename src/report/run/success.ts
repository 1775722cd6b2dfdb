import { groupBy } from '../../numerics/group-by.ts';
import { quantile } from '../../numerics/summaries.ts';
import { type Axis, RATE_DOMAIN } from '../chart/plot.ts';
import { criterion } from '../criterion.ts';
import { type Figure, figure, paragraph, type ReportTable, type Section, type SectionPart } from '../document.ts';
import { distinct, formatPercent, givenPercent } from '../format.ts';
import { numberColumn, tableOf, textColumn } from '../table.ts';
import { type Arrangement, arrange, axesToDraw, painter } from './arrange.ts';
import { binomialBand } from './band.ts';
import { familyTable, rateTable } from './rate-tables.ts';
import {
  asksOfReference,
  byKindOfSuccess,
  directionsOf,
  falseRatesVary,
  type RateEntry,
  rateEntries,
  undecidedShare,
} from './rates.ts';
import { USUAL_POWER } from './size-needed.ts';
import type { Sweep } from './sweep.ts';

const MOST_AXES = 4;
const MOST_TOGETHER = 4;
const MOST_ROWS = 60;
/** Successes on the rarer side are drawn apart once they are this share of the replicates. */
const NOTABLE = 0.01;

function rateFigure(title: string, arrangement: Arrangement<RateEntry>): Figure[] {
  const { placed, axis, note } = arrangement;
  const paint = painter(arrangement);
  const bothWays = (entry: RateEntry): boolean => Math.min(...Object.values(directionsOf(entry) ?? [0])) >= NOTABLE;
  const side = (entry: RateEntry, which: 'lower' | 'higher'): number | null =>
    bothWays(entry) ? (directionsOf(entry)?.[which] ?? null) : null;
  const [{ row, point }] = placed;
  const { spurious } = row;
  const band = spurious && row.alpha !== null ? binomialBand(row.alpha, point.replicates) : undefined;
  const falseRates = paint.marks(({ falsePositives }) => falsePositives?.rate ?? null);
  const value: Axis = spurious
    ? { title: 'False-positive rate', format: 'percent', zero: true }
    : { title: 'Chance of success', format: 'percent', domain: RATE_DOMAIN };
  return figure(title, [`${axis ? 'Bands' : 'Lines'} are 95% Monte Carlo intervals.`, note], {
    ...paint.axes(value),
    layers: [
      {
        mark: 'shade',
        data: band ? [paint.guide(...band)] : [],
        label: `in keeping with alpha ${givenPercent(row.alpha ?? 0)}: ${band?.map(formatPercent).join(' to ')}`,
      },
      {
        mark: 'dashedRule',
        data: axis && !spurious ? [paint.guide(USUAL_POWER)] : [],
        label: `a power of ${givenPercent(USUAL_POWER)}`,
      },
      paint.ranges(({ row }) => [row.lower, row.upper]),
      ...paint.values(({ row }) => row.rate),
      { mark: 'down', data: paint.marks((entry) => side(entry, 'lower')), label: 'successes with a lower estimate' },
      { mark: 'up', data: paint.marks((entry) => side(entry, 'higher')), label: 'successes with a higher estimate' },
      { mark: 'dashedLine', data: axis && falseRatesVary(placed) ? falseRates : [] },
      { mark: 'ring', data: falseRates, label: 'false positives' },
      { mark: 'cross', data: paint.marks((entry) => undecidedShare(entry) || null), label: 'undecided' },
    ],
  });
}

function onePointFigure(what: string, entries: readonly RateEntry[]): Figure[] {
  const { name } = entries[0].row;
  const alone = entries.every(({ row }) => row.name === name);
  const lead = alone && asksOfReference(entries) ? `${entries[0].row.reference} above ` : '';
  const placed = entries
    .slice(0, MOST_ROWS)
    .map((entry) => ({ ...entry, along: lead + ((alone && entry.row.group) || entry.item), panel: '', series: '' }));
  return rateFigure(`${what} of ${alone ? name : 'each comparison'}`, { placed, note: false });
}

function rateFigures(sweep: Sweep, entries: readonly RateEntry[]): Figure[] {
  const { spurious } = entries[0].row;
  const what = spurious ? 'False-positive rate' : 'Chance of success';
  // The band holds for one alpha only, and several comparisons of several groups crowd a chart that has panels too.
  const names = distinct(entries.map(({ row }) => row.name)).length;
  const items = distinct(entries.map(({ item }) => item)).length;
  const panelled = sweep.axes.length > 1 && sweep.axes.some(({ curve }) => curve);
  const apart = !spurious && panelled && items > Math.max(MOST_TOGETHER, names) && names > 1;
  const sets = [...groupBy(entries, ({ row }) => (apart ? row.name : spurious && row.alpha)).values()].slice(
    0,
    MOST_AXES,
  );
  if (sweep.axes.length === 0) {
    return sets.flatMap((set) => onePointFigure(what, set));
  }
  return sets.flatMap((set, index) =>
    axesToDraw(sweep, index === 0 ? MOST_AXES : 1).flatMap((axis) => {
      const title = `${what}${apart ? ` of ${set[0].row.name}` : ''} ${axis ? `against ${axis.title}` : 'at each design point'}`;
      return rateFigure(title, arrange(set, sweep, axis));
    }),
  );
}

/** The five-number summary of each comparison's rate over the design points. */
function spreadTable(entries: readonly RateEntry[]): ReportTable[] {
  const levels = { Least: 0, 'Lower quartile': 0.25, Median: 0.5, 'Upper quartile': 0.75, Greatest: 1 };
  const rows = Array.from(
    groupBy(entries, ({ item }) => item),
    ([item, own]) => ({ item, rates: own.flatMap(({ row }) => row.rate ?? []) }),
  );
  const columns = Object.entries(levels).map(([name, level]) =>
    numberColumn<(typeof rows)[number]>(name, ({ rates }) =>
      formatPercent(rates.length > 0 ? quantile(rates, level) : null),
    ),
  );
  return tableOf(rows, [textColumn('Comparison', ({ item }) => item), ...columns], {
    title: 'The spread of these rates over the design points',
  });
}

function criteria(entries: readonly RateEntry[]): SectionPart[] {
  return [...groupBy(entries, ({ row }) => row.name)].map(([name, own]) => {
    const [first, ...others] = distinct(own.map(({ row }) => criterion(row)));
    const changing = others.length > 0 ? ' at the first design point; this changes along the sweep' : '';
    return paragraph(`${name} succeeds when ${first}${changing}.`);
  });
}

function rateSection(entries: readonly RateEntry[], sweep: Sweep): Section {
  const { spurious } = entries[0].row;
  const searched = sweep.points.some(({ search }) => search.length > 0);
  const heading = searched ? 'Success at the value found' : spurious ? 'False positives' : 'Success';
  const summarised = sweep.points.length > (spurious ? 4 : MOST_ROWS);
  const overruled = entries.some(({ falsePositives }) => falsePositives?.obeyed !== undefined)
    ? ', in trials that go on past any futility bound, since those bounds are not binding'
    : '';
  const definitions = criteria(entries);
  // A few definitions help to read the charts, and many would push them off the page.
  const [before, after] = definitions.length <= MOST_TOGETHER ? [definitions, []] : [[], definitions];
  return {
    heading,
    blocks: [
      ...before,
      ...(searched ? [] : rateFigures(sweep, entries)),
      ...(summarised ? spreadTable(entries) : []),
      ...rateTable(entries, sweep),
      ...familyTable(entries, sweep),
      ...after,
      ...(sweep.nullLabel ? [paragraph(`False positives are the successes with ${sweep.nullLabel}${overruled}.`)] : []),
    ],
  };
}

export function successSections(sweep: Sweep): Section[] {
  return byKindOfSuccess(rateEntries(sweep)).map((entries) => rateSection(entries, sweep));
}
