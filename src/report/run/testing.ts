import { TESTING_FAMILY } from '../../outcomes/comparisons/testing.ts';
import type { PointResult, ResultRow } from '../../result/result.ts';
import type { ReportTable, Section } from '../document.ts';
import { counted, distinct, formatPercent, givenPercent } from '../format.ts';
import { graphBlocks, unreachableCautions } from '../graph.ts';
import { type Column, numberColumn, tableOf } from '../table.ts';
import { aboveAlpha, type LevelCheck, rateSpan, rateWithInterval } from './false-positives.ts';
import { bracket, errorOf, intervalOf, simulatedShare, spanOf } from './monte-carlo.ts';
import { formatRange, greatest } from './phrases.ts';
import { familyOf, rateAt } from './rates.ts';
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

function intervalText(share: number | null, replicates: number): string {
  return share === null ? '' : intervalOf(simulatedShare(share, replicates), formatPercent);
}

/** The chance of any false positive, at the design points that have a null check. */
function levelChecks(results: readonly GraphResult[]): (LevelCheck & { readonly point: PointResult })[] {
  return results.flatMap(({ anyFalse, nulls, alpha, point }) =>
    anyFalse === null ? [] : { ...rateAt(anyFalse, nulls), alpha, point },
  );
}

function falseSentences(results: readonly GraphResult[], sweep: Sweep): string[] {
  const checks = levelChecks(results);
  if (checks.length === 0) {
    return [];
  }
  const [{ point }] = checks;
  const overruled = point.looks.some(({ futilityBound }) => futilityBound !== null) ? ', if futility is ignored' : '';
  const alpha = formatRange(
    checks.map((check) => check.alpha),
    givenPercent,
  );
  return [
    `With ${sweep.nullLabel}, the chance of any false positive in the graph is ${rateSpan(checks)}${overruled}, at a familywise alpha of ${alpha}.`,
  ];
}

/** The familywise result, which leads the answer. */
export function testingSentences(sweep: Sweep): string[] {
  const results = graphResults(sweep);
  if (results.length === 0) {
    return [];
  }
  const [any, all] = (['any', 'all'] as const).map((key) =>
    results.map((result) => simulatedShare(result[key], result.point.replicates)),
  );
  const trial = sweep.rerandomised ? 're-randomisation' : 'simulated trial';
  const trials =
    results.length === 1
      ? counted(results[0].point.replicates, trial)
      : `${trial}s, over ${counted(results.length, 'design point')}`;
  return [
    `Under the graph, at least one hypothesis succeeds in ${spanOf(any, formatPercent)} of ${trials}${bracket(errorOf(any, formatPercent))}.`,
    `All succeed in ${spanOf(all, formatPercent)}${bracket(errorOf(all, formatPercent))}.`,
    ...falseSentences(results, sweep),
  ];
}

export function testingCautions(sweep: Sweep): string[] {
  const { high, isClear } = aboveAlpha(levelChecks(graphResults(sweep)));
  const unreachable = distinct(sweep.points.flatMap(({ graph }) => unreachableCautions(graph))).slice(0, 1);
  if (high.length === 0) {
    return unreachable;
  }
  const worst = greatest(high, ({ rate }) => rate);
  const cause = isClear
    ? 'Either the nullCheck leaves some effect in place, or a test does not keep to its level.'
    : 'Among so many design points, that may be chance.';
  return [
    `The graph has a false positive in ${rateWithInterval(worst, labelOf(worst.point, sweep.axes))} of trials, at alpha ${givenPercent(worst.alpha)}. ${cause}`,
    ...unreachable,
  ];
}

function familywiseTable(sweep: Sweep): ReportTable[] {
  const columns: Column<GraphResult>[] = [
    ...axisColumns(sweep),
    numberColumn('Any succeeds', ({ any }) => formatPercent(any)),
    numberColumn('95% interval', ({ any, point }) => intervalText(any, point.replicates)),
    numberColumn('All succeed', ({ all }) => formatPercent(all)),
    numberColumn('95% interval', ({ all, point }) => intervalText(all, point.replicates)),
    numberColumn('Any false positive', ({ anyFalse }) => formatPercent(anyFalse)),
    numberColumn('95% interval', ({ anyFalse, nulls }) => intervalText(anyFalse, nulls)),
  ];
  return tableOf(graphResults(sweep), columns, {
    title: "The graph's hypotheses together, as shares of the trials",
    keyOf: ({ point }) => point,
  });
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
