import type { Moment, ReplicateResult } from '../../outcomes/replicate-result.ts';
import {
  addRanked,
  type Distribution,
  mergeDistributions,
  noDistribution,
  type Ranks,
  sampleOf,
  spreadOf,
} from '../distribution.ts';
import { histogram } from '../histogram.ts';
import type { ComparisonLayout } from '../layout/comparisons.ts';
import type { TallyLayout } from '../layout.ts';
import { addValue, type Moments, meanOf, mergeMoments, noMoments } from '../moments.ts';
import { rateOf } from '../rate.ts';
import { finite, type PointResult, type ResultRow } from '../result.ts';
import { addSpread, boundForms, mergeSpread, noSpread, type SpreadTally } from './bounds.ts';
import { countReason, mergeReasons, type Reasons, totalOf } from './counts.ts';

const DURATION_BINS = 30;

interface LookTally {
  efficacy: number;
  futility: number;
  /** In how many replicates the trial ended before the look's count of events. */
  short: number;
  readonly bounds: Moments;
  /** A journal of an earlier version has none, but its tallies are only ever merged into new ones. */
  readonly spread: SpreadTally;
  readonly times: Moments;
  readonly subjects: Moments;
}

/** When trials end, and how large they are by then. */
export interface EndTally {
  readonly times: Distribution;
  readonly subjects: Moments;
}

export interface ComparisonTally {
  successes: number;
  successesLower: number;
  successesHigher: number;
  /** NaN once a journal of an earlier version, which did not count them, is merged in. */
  successesIgnoringFutility: number;
  readonly undecided: Reasons;
  readonly estimates: Distribution;
  readonly looks: LookTally[];
  readonly end: EndTally;
}

export function noEnd(): EndTally {
  return { times: noDistribution(), subjects: noMoments() };
}

export function addEnd(tally: EndTally, { time, subjects }: Moment, ranks: Ranks): void {
  addRanked(tally.times, time, ranks);
  addValue(tally.subjects, subjects);
}

export function mergeEnd(tally: EndTally, later: EndTally): void {
  mergeDistributions(tally.times, later.times);
  mergeMoments(tally.subjects, later.subjects);
}

export function noComparison({ looks }: ComparisonLayout): ComparisonTally {
  return {
    successes: 0,
    successesLower: 0,
    successesHigher: 0,
    successesIgnoringFutility: 0,
    undecided: new Map(),
    estimates: noDistribution(),
    looks: looks.map(() => ({
      efficacy: 0,
      futility: 0,
      short: 0,
      bounds: noMoments(),
      spread: noSpread(),
      times: noMoments(),
      subjects: noMoments(),
    })),
    end: noEnd(),
  };
}

export function addDecision(tally: ComparisonTally, row: number, replicateResult: ReplicateResult, ranks: Ranks): void {
  const { comparisons, ignoringFutility = comparisons, looks } = replicateResult;
  const decided = comparisons[row];
  if (ignoringFutility[row].decision === 'success') {
    tally.successesIgnoringFutility++;
  }
  if (decided.decision === 'undecided') {
    countReason(tally.undecided, decided.reason);
  }
  if (decided.decision === 'success') {
    tally.successes++;
    if (decided.side < 0) {
      tally.successesLower++;
    }
    if (decided.side > 0) {
      tally.successesHigher++;
    }
  }
  addRanked(tally.estimates, decided.estimate, ranks);
  if (!decided.sequence || !looks || tally.looks.length === 0) {
    return;
  }
  const { bounds, spreads, stopped } = decided.sequence;
  bounds.forEach((bound, look) => {
    const own = tally.looks[look];
    addValue(own.bounds, bound);
    const spread = spreads?.[look];
    if (spread && !Number.isNaN(bound)) {
      addSpread(own.spread, spread);
    }
    addValue(own.times, looks[look].time);
    addValue(own.subjects, looks[look].subjects);
    if (!looks[look].reached) {
      own.short++;
    }
    if (look < bounds.length - 1) {
      return;
    }
    if (stopped !== 'end') {
      own[stopped]++;
    }
    addEnd(tally.end, looks[look], ranks);
  });
}

export function mergeComparison(tally: ComparisonTally, later: ComparisonTally): void {
  for (const key of ['successes', 'successesLower', 'successesHigher', 'successesIgnoringFutility'] as const) {
    tally[key] += later[key];
  }
  mergeReasons(tally.undecided, later.undecided);
  mergeDistributions(tally.estimates, later.estimates);
  mergeEnd(tally.end, later.end);
  tally.looks.forEach((own, look) => {
    for (const key of ['efficacy', 'futility', 'short'] as const) {
      own[key] += later.looks[look][key];
    }
    for (const key of ['bounds', 'times', 'subjects'] as const) {
      mergeMoments(own[key], later.looks[look][key]);
    }
    mergeSpread(own.spread, later.looks[look].spread);
  });
}

export function comparisonTable(
  layout: TallyLayout,
  tallies: ComparisonTally[],
  replicates: number,
): PointResult['comparisons'] {
  return layout.comparisons.map(({ name, group, definition, spurious }, row) => {
    const { successes, successesLower, successesHigher, undecided, estimates } = tallies[row];
    const { mean, p5, p95 } = spreadOf(estimates);
    return {
      name,
      group,
      ...rateOf({ successes, undecided: totalOf(undecided), replicates }),
      successesLower,
      successesHigher,
      meanEstimate: mean,
      estimateP5: p5,
      estimateP95: p95,
      ...definition,
      spurious,
    };
  });
}

export function lookTable(layout: TallyLayout, tallies: ComparisonTally[], replicates: number): PointResult['looks'] {
  return layout.comparisons.flatMap(({ name, group, looks, definition }, row) =>
    tallies[row].looks.map(({ bounds, spread, efficacy, futility, times, subjects, short }, look) => ({
      name,
      group,
      look: look + 1,
      bound: finite(meanOf(bounds)),
      ...boundForms(meanOf(bounds), spread, definition),
      futilityBound: finite(looks[look]),
      efficacy: efficacy / replicates,
      futility: futility / replicates,
      meanTime: finite(meanOf(times)),
      meanSubjects: finite(meanOf(subjects)),
      short,
    })),
  );
}

export function durationRows(
  name: string | null,
  group: string | null,
  end: EndTally,
): ResultRow<PointResult, 'durations'>[] {
  return end.times.size === 0
    ? []
    : [{ name, group, meanSubjects: finite(meanOf(end.subjects)), ...spreadOf(end.times) }];
}

export function durationShares({ times }: EndTally): PointResult['durationShares'] {
  const values = sampleOf(times);
  const { start, width, counts } = histogram(values, DURATION_BINS);
  return counts.map((count, bin) => ({
    from: start + bin * width,
    to: start + (bin + 1) * width,
    share: count / values.length,
  }));
}
