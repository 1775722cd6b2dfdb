import { isRatio } from '../../outcomes/tests/group-test.ts';
import type { PointResult, ResultRow } from '../../result/result.ts';
import { estimand, middleEstimate, rowLabel } from '../criterion.ts';
import { type Figure, figure, type Section } from '../document.ts';
import { distinct, formatNumber, formatPercent } from '../format.ts';
import { type Column, numberColumn, textColumn } from '../table.ts';
import { spreadAbout } from './estimates.ts';
import { biasInterval, errorSd, formatBias, singledOut } from './key-terms.ts';
import { groupsOf } from './subjects.ts';
import { courseExamples, type Sweep } from './sweep.ts';
import { sweptTable } from './tables.ts';

const MOST_DRAWN = 12;
/** Terms whose errors differ by more than this factor are in other units, or could not be read on one axis. */
const MOST_UNLIKE = 4;

type EventRow = ResultRow<Required<PointResult>, 'intercurrent'>;

/** One way of estimating the effect: a comparison, or a term that is singled out and not tested. */
interface EstimandRow {
  readonly name: string;
  readonly measure: string;
  readonly ignoreAfter: readonly string[];
  /** The mean estimate, or the median of a ratio. */
  readonly middle: number | null;
  readonly isRatio?: boolean;
  readonly estimate?: ResultRow<PointResult, 'estimates'>;
  readonly rate: number | null;
}

function eventSection(sweep: Sweep): Section {
  const { views, note } = courseExamples(sweep);
  const data = views.flatMap(({ label, point }) =>
    (point.intercurrent ?? []).map(({ name, group, share }) => ({ panel: label, y: name, series: group, x: share })),
  );
  const columns: Column<EventRow>[] = [
    textColumn('Event', ({ name }) => name),
    textColumn('Group', ({ group }) => group),
    numberColumn('Share who have it', ({ share }) => formatPercent(share)),
    numberColumn('Share who leave because of it', ({ withdrawn }) => (withdrawn ? formatPercent(withdrawn) : '')),
  ];
  return {
    heading: 'Intercurrent events',
    blocks: [
      ...figure('Intercurrent events by group', [note], {
        x: { title: 'Share of subjects', format: 'percent', zero: true },
        y: { title: '' },
        series: groupsOf(sweep),
        layers: [{ mark: 'dot', data }],
      }),
      ...sweptTable(sweep, ({ intercurrent = [] }) => intercurrent, columns, {
        title: 'Intercurrent events in each group',
      }),
    ],
  };
}

function estimandRows(point: PointResult): EstimandRow[] {
  const { comparisons, estimates, analyses, endpoints } = point;
  const ofAnalysis = (name: string): readonly string[] =>
    analyses.find(({ analysis }) => analysis === name)?.ignoreAfter ?? [];
  const tested = comparisons
    .filter(({ measure, meanEstimate }) => measure !== null && meanEstimate !== null)
    .map((row): EstimandRow => {
      const { of, term, meanEstimate, rate } = row;
      const shared = { name: rowLabel(row), middle: middleEstimate(row), isRatio: isRatio(row.measure), rate };
      if (term === null) {
        const ignoreAfter = endpoints.find(({ name }) => name === of[0])?.ignoreAfter ?? [];
        return { ...shared, measure: estimand(row), ignoreAfter };
      }
      const estimate = estimates.find((one) => one.analysis === of[0] && one.term === term);
      return {
        ...shared,
        middle: estimate?.mean ?? meanEstimate,
        measure: term,
        ignoreAfter: ofAnalysis(of[0]),
        estimate,
      };
    });
  const untested = singledOut(point)
    .filter((estimate) => !tested.some((row) => row.estimate === estimate))
    .map((estimate): EstimandRow => {
      const { analysis, term, mean } = estimate;
      return { name: analysis, measure: term, ignoreAfter: ofAnalysis(analysis), middle: mean, estimate, rate: null };
    });
  return [...tested, ...untested];
}

/** Estimands have truths of their own, so each row has its own mark where other charts have one line. */
function estimandFigure({ points }: Sweep): Figure[] {
  const rows = points.length > 1 ? [] : estimandRows(points[0]).slice(0, MOST_DRAWN);
  // One effect has a different name in each analysis, as an MMRM's contrast and an ANCOVA's coefficient have.
  const errors = rows.flatMap(({ estimate }) => (estimate && errorSd(estimate)) ?? []);
  const sharesAxis = Math.max(...errors) <= MOST_UNLIKE * Math.min(...errors);
  const placed = rows.flatMap(({ name, measure, estimate }) =>
    estimate ? { estimate, panel: sharesAxis ? '' : measure, y: name, series: '' } : [],
  );
  if (distinct(placed.map(({ y }) => y)).length < 2) {
    return [];
  }
  const hasTruth = placed.some(({ estimate }) => estimate.truth !== null);
  return figure(
    'The estimands side by side',
    ['The mean estimate, and one SD of its errors on each side.', hasTruth && 'The gap to the truth is the bias.'],
    {
      x: { title: 'Estimate', free: true },
      y: { title: '', free: true },
      columns: 1,
      layers: [
        {
          mark: 'whisker',
          data: placed.map(({ estimate, ...at }) => {
            const [x, x2] = spreadAbout(estimate.mean, errorSd(estimate));
            return { ...at, x, x2 };
          }),
        },
        { mark: 'dot', data: placed.map(({ estimate, ...at }) => ({ ...at, x: estimate.mean })) },
        { mark: 'ring', data: placed.map(({ estimate, ...at }) => ({ ...at, x: estimate.truth })), label: 'truth' },
      ],
    },
  );
}

function estimandSection(sweep: Sweep): Section {
  const columns: Column<EstimandRow>[] = [
    textColumn('Estimand', ({ name }) => name),
    textColumn('Measure', ({ measure }) => measure),
    textColumn('Records ignored after', ({ ignoreAfter }) => ignoreAfter.join(', ') || 'none ignored'),
    numberColumn('Truth', ({ estimate }) => formatNumber(estimate?.truth ?? null)),
    numberColumn('Mean estimate', ({ middle, isRatio }) => (isRatio ? '' : formatNumber(middle))),
    numberColumn('Median ratio', ({ middle, isRatio }) => (isRatio ? formatNumber(middle) : '')),
    numberColumn('Bias', ({ estimate }) => formatBias(estimate?.bias)),
    numberColumn('95% interval of the bias', ({ estimate }) => biasInterval(estimate)),
    numberColumn('95% coverage', ({ estimate }) => formatPercent(estimate?.coverage ?? null)),
    numberColumn('Chance of success', ({ rate }) => formatPercent(rate)),
  ];
  const lacksTruth = sweep.points.some((point) => estimandRows(point).some(({ estimate }) => estimate?.truth === null));
  const note = [lacksTruth && 'For the bias of a term, state its truth in its analysis.'];
  return {
    heading: 'Estimands',
    blocks: [
      ...estimandFigure(sweep),
      ...sweptTable(sweep, estimandRows, columns, { title: 'The estimands and their estimates', note }),
    ],
  };
}

export function estimandSections(sweep: Sweep): Section[] {
  return sweep.points.some(({ intercurrent }) => intercurrent?.length)
    ? [estimandSection(sweep), eventSection(sweep)]
    : [];
}
