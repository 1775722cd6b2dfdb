import { wilsonInterval } from '../../numerics/summaries.ts';
import { TESTING_FAMILY } from '../../outcomes/comparisons/testing.ts';
import type { PointResult, ResultRow } from '../../result/result.ts';
import type { ReportTable, Section } from '../document.ts';
import { counted, distinct, formatInterval, formatPercent, givenPercent } from '../format.ts';
import { graphBlocks, unreachableCautions } from '../graph.ts';
import { type Column, numberColumn, tableOf } from '../table.ts';
import { formatRange, greatest, where } from './phrases.ts';
import { familyOf } from './rates.ts';
import { labelOf, type Sweep } from './sweep.ts';
import { axisColumns } from './tables.ts';

/** The graph's nodes together, at one design point. */
interface GraphResult extends ResultRow<Required<PointResult>, 'families'> {
  readonly point: PointResult;
  readonly alpha: number;
  /** The replicates without an effect. */
  readonly nulls: number;
}

function graphResults({ points }: Sweep): GraphResult[] {
  return points.flatMap((point) => {
    const [node] = point.graph ?? [];
    const family = node && familyOf(point, TESTING_FAMILY);
    return family ? { ...family, point, alpha: node.alpha, nulls: point.falsePositives[0]?.replicates ?? 0 } : [];
  });
}

function intervalOf(share: number | null, replicates: number, level?: number): { lower: number; upper: number } | null {
  return share === null ? null : wilsonInterval(Math.round(share * replicates), replicates, level);
}

function intervalText(share: number | null, replicates: number): string {
  const interval = intervalOf(share, replicates);
  return formatInterval(interval?.lower, interval?.upper, formatPercent);
}

function falseSentences(results: readonly GraphResult[], sweep: Sweep): string[] {
  const rates = results.flatMap(({ anyFalse }) => anyFalse ?? []);
  if (rates.length === 0) {
    return [];
  }
  const [{ anyFalse, nulls, point }] = results;
  const interval = results.length === 1 ? ` (95% Monte Carlo interval ${intervalText(anyFalse, nulls)})` : '';
  const overruled = point.looks.some(({ futilityBound }) => futilityBound !== null) ? ', if futility is ignored' : '';
  const alpha = formatRange(
    results.map((result) => result.alpha),
    givenPercent,
  );
  return [
    `With ${sweep.nullLabel}, the chance of any false positive in the graph is ${formatRange(rates, formatPercent)}${interval}${overruled}, at a familywise alpha of ${alpha}.`,
  ];
}

/** The familywise result, which leads the answer. */
export function testingSentences(sweep: Sweep): string[] {
  const results = graphResults(sweep);
  if (results.length === 0) {
    return [];
  }
  const [any, all] = (['any', 'all'] as const).map((key) =>
    formatRange(
      results.map((result) => result[key]),
      formatPercent,
    ),
  );
  const trial = sweep.rerandomised ? 're-randomisation' : 'simulated trial';
  const trials =
    results.length === 1
      ? counted(results[0].point.replicates, trial)
      : `${trial}s, over ${counted(results.length, 'design point')}`;
  return [
    `Under the graph, at least one hypothesis succeeds in ${any} of ${trials}, and all do in ${all}.`,
    ...falseSentences(results, sweep),
  ];
}

/** The level of the check is shared out over the design points, so that chance alone seldom raises the alarm. */
export function testingCautions(sweep: Sweep): string[] {
  const results = graphResults(sweep);
  const liberal = results.filter(
    ({ anyFalse, nulls, alpha }) => (intervalOf(anyFalse, nulls, 1 - 0.05 / results.length)?.lower ?? 0) > alpha,
  );
  const unreachable = distinct(sweep.points.flatMap(({ graph }) => unreachableCautions(graph))).slice(0, 1);
  if (liberal.length === 0) {
    return unreachable;
  }
  const { anyFalse, alpha, point } = greatest(liberal, (result) => result.anyFalse ?? 0);
  return [
    `The graph has a false positive in ${formatPercent(anyFalse)} of trials${where(point, sweep)}, at alpha ${givenPercent(alpha)}. Either the nullCheck leaves some effect in place, or a test does not keep to its level.`,
    ...unreachable,
  ];
}

function familywiseTable(sweep: Sweep): ReportTable[] {
  const columns: Column<GraphResult>[] = [
    ...axisColumns(sweep),
    numberColumn('Any node succeeds', ({ any }) => formatPercent(any)),
    numberColumn('95% interval', ({ any, point }) => intervalText(any, point.replicates)),
    numberColumn('All nodes succeed', ({ all }) => formatPercent(all)),
    numberColumn('95% interval', ({ all, point }) => intervalText(all, point.replicates)),
    numberColumn('Any false positive', ({ anyFalse }) => formatPercent(anyFalse)),
    numberColumn('95% interval', ({ anyFalse, nulls }) => intervalText(anyFalse, nulls)),
  ];
  return tableOf(graphResults(sweep), columns, { file: 'families.csv', keyOf: ({ point }) => point });
}

export function testingSection(sweep: Sweep): Section {
  const graphs = distinct(sweep.points.map(({ graph }) => JSON.stringify(graph)));
  const drawn = graphResults(sweep)
    .slice(0, 1)
    .flatMap(({ point }) => {
      const note = graphs.length > 1 && `It changes along the sweep, and is shown for ${labelOf(point, sweep.axes)}.`;
      return graphBlocks({ graph: point.graph ?? [], comparisons: point.comparisons, note });
    });
  return { heading: 'Multiplicity', blocks: [...familywiseTable(sweep), ...drawn] };
}
