import { normalQuantile } from '../../numerics/distributions.ts';
import { quantileOfSorted } from '../../numerics/summaries.ts';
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
import { addValue, countOf, type Moments, meanOf, mergeMoments, noMoments, sdOf } from '../moments.ts';
import { type Counts, rateOf } from '../rate.ts';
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
  /** How many estimates are infinite, which `estimates` leaves out. Journals of earlier versions have no count. */
  infinite: number;
  /** The replicates' expected powers, by which each counts as part of a success. Journals of earlier versions have none. */
  readonly powers: Moments;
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
    infinite: 0,
    powers: noMoments(),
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
  const ignoring = ignoringFutility[row];
  tally.successesIgnoringFutility += ignoring.expectedPower ?? Number(ignoring.decision === 'success');
  if (decided.decision === 'undecided') {
    countReason(tally.undecided, decided.reason);
  }
  if (decided.expectedPower !== undefined) {
    tally.successes += decided.expectedPower;
    addValue(tally.powers, decided.expectedPower);
  } else if (decided.decision === 'success') {
    tally.successes++;
    if (decided.side < 0) {
      tally.successesLower++;
    }
    if (decided.side > 0) {
      tally.successesHigher++;
    }
  }
  addRanked(tally.estimates, decided.estimate, ranks);
  tally.infinite += Number(decided.estimate === Infinity);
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
  tally.infinite += later.infinite ?? 0;
  mergeMoments(tally.powers, later.powers ?? noMoments());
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

/** The mean of the expected powers. Its interval has no width where all trials have one design, or there is one trial. */
function expectedRate({ successes, powers }: ComparisonTally, replicates: number): Counts['expected'] {
  if (countOf(powers) === 0) {
    return undefined;
  }
  const rate = successes / replicates;
  const reach = (normalQuantile(0.975) * (sdOf(powers) || 0)) / Math.sqrt(replicates);
  return { rate, lower: Math.max(0, rate - reach), upper: Math.min(1, rate + reach) };
}

/** A ratio is infinite where its reference has no events. Without those replicates, the median would be too low. */
function medianEstimate({ estimates, infinite }: ComparisonTally): number | null {
  const place = (1 + infinite / countOf(estimates.moments)) / 2;
  return place < 1 ? finite(quantileOfSorted(sampleOf(estimates).sort(), place)) : null;
}

export function comparisonTable(
  layout: TallyLayout,
  tallies: ComparisonTally[],
  replicates: number,
): PointResult['comparisons'] {
  return layout.comparisons.map(({ name, group, definition, spurious }, row) => {
    const { successes, successesLower, successesHigher, undecided, estimates, infinite } = tallies[row];
    const { mean, p5, p50, p95 } = spreadOf(estimates);
    const expected = expectedRate(tallies[row], replicates);
    return {
      name,
      group,
      ...rateOf({ successes: Math.round(successes), undecided: totalOf(undecided), replicates, expected }),
      ...(expected && { expectedPower: expected.rate }),
      successesLower,
      successesHigher,
      meanEstimate: mean,
      estimateP5: p5,
      estimateP50: infinite > 0 ? medianEstimate(tallies[row]) : p50,
      estimateP95: p95,
      ...(infinite > 0 && { infiniteEstimates: infinite }),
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
