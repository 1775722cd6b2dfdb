import { groupBy } from '../../numerics/group-by.ts';
import type { PointResult, ResultRow } from '../../result/result.ts';
import { RATE_DOMAIN } from '../chart/plot.ts';
import { type Figure, figure, paragraph, type ReportTable, type Section } from '../document.ts';
import { distinct, formatInterval, formatPercent, listOf } from '../format.ts';
import { type Column, numberColumn, tableOf, textColumn } from '../table.ts';
import { type Arrangement, arrange, axesToDraw, painter, type SweepEntry } from './arrange.ts';
import { areApart, intervalOf, reachOf, type Simulated, simulatedShare, spanOf } from './monte-carlo.ts';
import { greatest } from './phrases.ts';
import { labelOf, type Sweep } from './sweep.ts';
import { axisColumns } from './tables.ts';

type DecisionRow = ResultRow<Required<PointResult>, 'decisions'>;
type Share = DecisionRow & SweepEntry;

const MOST_SENTENCES = 3;
const MOST_POINTS_IN_WORDS = 3;
const MOST_CHOICES_IN_WORDS = 8;
const MOST_AXES = 2;

/** The shares of each decision over the sweep, without the groups that cannot be chosen. */
function sharesOf({ points }: Sweep): Share[][] {
  const shares = points.flatMap((point) =>
    (point.decisions ?? []).filter(({ when }) => when !== null).map((row) => ({ ...row, point, item: row.choice })),
  );
  return [...groupBy(shares, ({ name }) => name).values()];
}

function figureOf(row: Share, field: 'share' | 'nullShare'): Simulated {
  const { replicates, falsePositives } = row.point;
  return simulatedShare(
    row[field] ?? 0,
    field === 'share' ? replicates : (falsePositives[0]?.replicates ?? replicates),
  );
}

/** As in "go in 80.5%, noGo in 2.1% and consider in 17.4% of trials". */
function inWords(shares: readonly Share[], field: 'share' | 'nullShare'): string {
  const choices = [...groupBy(shares, ({ choice }) => choice)].map(([choice, own]) => ({
    choice,
    figures: own.map((row) => figureOf(row, field)),
  }));
  const most = ({ figures }: (typeof choices)[number]): number => greatest(figures, ({ value }) => value).value;
  const said = choices.toSorted((a, b) => most(b) - most(a)).slice(0, MOST_CHOICES_IN_WORDS);
  const parts = choices
    .filter((choice) => said.includes(choice))
    .map(({ choice, figures }) => `${choice} in ${spanOf(figures, formatPercent)}`);
  return `${listOf(parts, MOST_CHOICES_IN_WORDS)} of trials (each good to ${reachOf(choices.flatMap(({ figures }) => figures))} points)`;
}

export function decisionSentences(sweep: Sweep): string[] {
  return sharesOf(sweep)
    .slice(0, MOST_SENTENCES)
    .flatMap((shares) => {
      const [{ name }] = shares;
      const byPoint = [...groupBy(shares, ({ point }) => labelOf(point, sweep.axes))];
      const differ = [...groupBy(shares, ({ choice }) => choice).values()].some((own) =>
        areApart(own.map((row) => figureOf(row, 'share'))),
      );
      const sentences =
        byPoint.length === 1 || (differ && byPoint.length <= MOST_POINTS_IN_WORDS)
          ? byPoint.map(
              ([label, own]) =>
                `${label ? `With ${label}, the` : 'The'} decision on ${name} is ${inWords(own, 'share')}.`,
            )
          : [`Over the ${byPoint.length} design points, the decision on ${name} is ${inWords(shares, 'share')}.`];
      const atNull = shares.filter(({ nullShare }) => nullShare !== null);
      return atNull.length > 0
        ? [...sentences, `With no effect (${sweep.nullLabel}), it is ${inWords(atNull, 'nullShare')}.`]
        : sentences;
    });
}

function listTable(shares: readonly Share[], most?: number): ReportTable[] {
  const columns: Column<Share>[] = [
    textColumn(`Decision on ${shares[0].name}`, ({ choice }) => choice),
    numberColumn('Share of trials', ({ share }) => formatPercent(share)),
    numberColumn('95% interval', ({ lower, upper }) => formatInterval(lower, upper, formatPercent)),
    numberColumn('With no effect', ({ nullShare }) => formatPercent(nullShare)),
    numberColumn('95% interval with no effect', (row) =>
      row.nullShare === null ? '' : intervalOf(figureOf(row, 'nullShare'), formatPercent),
    ),
  ];
  return tableOf(shares, columns, { title: `The decision on ${shares[0].name}`, most });
}

/** A row for each design point, and a column for each choice. */
function gridTable(shares: readonly Share[], sweep: Sweep, most?: number): ReportTable[] {
  const rows = Array.from(
    groupBy(shares, ({ point }) => point),
    ([point, own]) => ({ point, own }),
  );
  const columns = distinct(shares.map(({ choice }) => choice)).map((choice) =>
    numberColumn<(typeof rows)[number]>(choice, ({ own }) =>
      formatPercent(own.find((row) => row.choice === choice)?.share),
    ),
  );
  const points = reachOf(shares.map((row) => figureOf(row, 'share')));
  const note = `Each share is good to ${points} points (95% Monte Carlo interval).`;
  return tableOf(rows, [...axisColumns(sweep), ...columns], {
    title: `Share of trials with each decision on ${shares[0].name}`,
    most,
    note,
    keyOf: (row) => row,
  });
}

function shareTable(shares: readonly Share[], sweep: Sweep, most?: number): ReportTable[] {
  return sweep.axes.length > 0 ? gridTable(shares, sweep, most) : listTable(shares, most);
}

export function decisionTables(sweep: Sweep, most?: number): ReportTable[] {
  return sharesOf(sweep).flatMap((shares) => shareTable(shares, sweep, most));
}

function shareFigure(title: string, arrangement: Arrangement<Share>): Figure[] {
  const { axis, placed, note } = arrangement;
  // A bar would hide the ring of the null check.
  const hasBars = !axis && placed.every(({ nullShare }) => nullShare === null);
  const paint = painter(arrangement);
  const intervals = paint.ranges(({ lower, upper }) => [lower, upper]);
  const bars = { ...paint.ranges(({ share }) => [0, share]), mark: 'box' } as const;
  return figure(title, [!hasBars && `${axis ? 'Bands' : 'Lines'} are 95% Monte Carlo intervals.`, note], {
    ...paint.axes({ title: 'Share of trials', format: 'percent', domain: RATE_DOMAIN }),
    layers: [
      ...(hasBars ? [bars] : [intervals, ...paint.values(({ share }) => share)]),
      { mark: 'ring', data: paint.marks(({ nullShare }) => nullShare), label: 'with no effect' },
    ],
  });
}

function shareFigures(shares: readonly Share[], sweep: Sweep): Figure[] {
  const title = `The decision on ${shares[0].name}`;
  if (sweep.axes.length === 0) {
    const placed = shares.map((share) => ({ ...share, along: share.choice, panel: '', series: '' }));
    return shareFigure(title, { placed, note: false });
  }
  return axesToDraw(sweep, MOST_AXES).flatMap((axis) =>
    shareFigure(`${title} ${axis ? `against ${axis.title}` : 'at each design point'}`, arrange(shares, sweep, axis)),
  );
}

/** A decision's rule. The groups that can be chosen share theirs. */
export function ruleSentence(rows: readonly DecisionRow[]): string {
  const possible = rows.filter(({ when }) => when !== null);
  const clauses = [...groupBy(possible, ({ when }) => when)].map(([when, own]) => {
    const choices = distinct(own.map(({ choice }) => choice));
    return `${choices.length > 1 ? 'a group' : choices[0]} when ${when}`;
  });
  return `The decision on ${rows[0].name} is ${clauses.join('; ')}.`;
}

export function decisionSection(sweep: Sweep): Section {
  const blocks = sharesOf(sweep).flatMap((shares) => [
    paragraph(ruleSentence(shares.filter(({ point }) => point === shares[0].point))),
    ...shareFigures(shares, sweep),
    ...shareTable(shares, sweep),
  ]);
  return { heading: 'Decisions', blocks };
}
