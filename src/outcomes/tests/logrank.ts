import type { Written } from '../../keys/variants.ts';
import { normalQuantile } from '../../numerics/distributions.ts';
import { NewtonBracket } from '../../numerics/newton.ts';
import { type IsLater, laterAmong } from '../../numerics/rounding.ts';
import { allocate } from '../../numerics/slab.ts';
import { subjectColumn } from '../../trial/columns.ts';
import { stratify } from '../samples.ts';
import {
  describeWeights,
  planWeight,
  refuseSpending,
  WEIGHTS,
  type Weight,
  WeightedScores,
} from './fleming-harrington.ts';
import type { Compare, GroupTest } from './group-test.ts';
import { type Test, tResult, type Untestable, untestable } from './test.ts';

export const logrank: GroupTest<Weight | undefined, typeof WEIGHTS> = {
  label: 'the log-rank test',
  keys: WEIGHTS,
  takesStrata: true,
  poolsUnderNull: true,
  suits: ({ ofTimeToEvent }) => ofTimeToEvent === true,
  measure: () => 'hazard ratio',
  plan(written: Written<typeof WEIGHTS>, site) {
    if (!written.weights) {
      return undefined;
    }
    if (written.weights.some(Array.isArray)) {
      site.at('weights').fail("the log-rank test takes one pair, as in [0, 1]; for several, write 'test: maxcombo'");
    }
    refuseSpending(written, site, "a log-rank test with 'weights'");
    return planWeight(written.weights, site.at('weights'));
  },
  describe: (weight) => weight && describeWeights([weight]),
  compare: byLifetimes((lifetimes, strata, weight) =>
    weight ? weightedTest(lifetimes, strata, [weight]) : logRankTest(lifetimes, strata),
  ),
};

/** Makes `compare` of a test that reads the whole trial in one order of time, which spares splitting it into samples. */
export function byLifetimes<Options>(
  test: (lifetimes: Lifetimes, strata: readonly Int32Array[], options: Options) => Test | Untestable,
): Compare<Options> {
  return ({ comparison: { family, strata }, endpoint, options, cut }, reference) => {
    const { values: time, seen } = subjectColumn(cut.whole, endpoint.outcome);
    if (!seen) {
      throw new Error('a log-rank test needs a time to event');
    }
    const groups = subjectColumn(cut.whole, 'group').values;
    const order = cut.orderOf(endpoint.outcome);
    const subjects = stratify(cut.whole, strata, order);
    const isLater = laterAmong(time, order);
    return family.map((group) => test({ time, seen, isLater, groups, group, reference }, subjects, options));
  };
}

/** Each subject's time to event and group, and the two groups to compare. */
export interface Lifetimes {
  readonly time: Float64Array;
  /** 1 for an event, 0 for a censored time. */
  readonly seen: Uint8Array;
  readonly isLater: IsLater;
  readonly groups: Float64Array;
  readonly group: number;
  readonly reference: number;
}

interface RiskSums {
  events: number;
  /** While both groups were at risk: the group's events, those expected, and the variance of their difference. */
  observed: number;
  expected: number;
  variance: number;
  /** For each event of that time, the group's odds among those at risk, with tied events leaving by degrees (Efron). */
  readonly odds: Float64Array;
  informative: number;
}

/** The log-rank test, with Cox's hazard ratio and its Wald interval. A stratum is subjects in order of time. */
export function logRankTest(
  lifetimes: Lifetimes,
  strata: readonly Int32Array[],
  weighted?: WeightedScores,
): Test | Untestable {
  const odds = allocate(Float64Array, lifetimes.time.length);
  const sums: RiskSums = { events: 0, observed: 0, expected: 0, variance: 0, odds, informative: 0 };
  for (const stratum of strata) {
    addStratum(sums, lifetimes, stratum, weighted);
    weighted?.endStratum();
  }
  if (!(sums.variance > 0)) {
    return untestable('no event was seen while both groups were followed');
  }
  const z = (sums.observed - sums.expected) / Math.sqrt(sums.variance);
  const { logRatio, standardError } = fitHazardRatio(sums);
  return {
    estimate: Math.exp(logRatio),
    standardError,
    onLogs: true,
    df: Number.NaN,
    information: sums.events,
    score: { value: sums.observed - sums.expected, variance: sums.variance },
    against: (_margin, alternative) => tResult(z, Infinity, alternative),
    limit: (share) => Math.exp(logRatio + normalQuantile(share) * standardError),
  };
}

/** The test of the strongest of one or more weighted statistics. Its estimate and interval are still Cox's. */
export function weightedTest(
  lifetimes: Lifetimes,
  strata: readonly Int32Array[],
  weights: readonly Weight[],
): Test | Untestable {
  const scores = new WeightedScores(weights, lifetimes.time.length);
  const plain = logRankTest(lifetimes, strata, scores);
  if ('reason' in plain) {
    return plain;
  }
  if (scores.informative().length === 0) {
    return untestable('no event has any weight', plain.estimate);
  }
  return { ...plain, against: (_margin, alternative) => scores.strongest(alternative) };
}

/** Goes from the latest time back, so that the subjects at risk are those passed so far. */
function addStratum(
  sums: RiskSums,
  { time, seen, isLater, groups, group, reference }: Lifetimes,
  order: Int32Array,
  weighted?: WeightedScores,
): void {
  let ownAtRisk = 0;
  let otherAtRisk = 0;
  let ownEvents = 0;
  let otherEvents = 0;
  for (let rank = order.length - 1; rank >= 0; rank--) {
    const subject = order[rank];
    // Counted by arithmetic, since a branch on the group would be mispredicted half of the time.
    const isOwn = +(groups[subject] === group);
    const isOther = +(groups[subject] === reference);
    ownAtRisk += isOwn;
    otherAtRisk += isOther;
    ownEvents += isOwn * seen[subject];
    otherEvents += isOther * seen[subject];
    const events = ownEvents + otherEvents;
    if (events === 0 || (rank > 0 && !isLater(time[subject], time[order[rank - 1]]))) {
      continue;
    }
    sums.events += events;
    if (ownAtRisk > 0 && otherAtRisk > 0) {
      const atRisk = ownAtRisk + otherAtRisk;
      const share = ownAtRisk / atRisk;
      sums.observed += ownEvents;
      sums.expected += events * share;
      const variance = share * (1 - share) * (events === 1 ? 1 : (events * (atRisk - events)) / (atRisk - 1));
      sums.variance += variance;
      weighted?.addTime(events / atRisk, ownEvents - events * share, variance);
      for (let gone = 0; gone < events; gone++) {
        sums.odds[sums.informative++] =
          (events * ownAtRisk - gone * ownEvents) / (events * otherAtRisk - gone * otherEvents);
      }
    }
    ownEvents = 0;
    otherEvents = 0;
  }
}

/** In the logarithm of the hazard ratio. */
const LONGEST_FIRST_STEP = 2;

/** With one 0/1 covariate, the partial likelihood needs only the odds, and no exponential for each subject. */
function fitHazardRatio(sums: RiskSums): { logRatio: number; standardError: number } {
  const { observed, expected, variance, odds, informative } = sums;
  if (observed === 0 || observed === informative) {
    return { logRatio: observed === 0 ? -Infinity : Infinity, standardError: Number.NaN };
  }
  const bracket = new NewtonBracket(LONGEST_FIRST_STEP);
  const petoEstimate = (observed - expected) / variance;
  for (let logRatio = Math.max(-LONGEST_FIRST_STEP, Math.min(LONGEST_FIRST_STEP, petoEstimate)); ; ) {
    const ratio = Math.exp(logRatio);
    let score = observed;
    let information = 0;
    for (let event = 0; event < informative; event++) {
      const share = (odds[event] * ratio) / (1 + odds[event] * ratio);
      score -= share;
      information += share * (1 - share);
    }
    const step = score / information;
    if (!(Math.abs(step) > 1e-7)) {
      return { logRatio: logRatio + step, standardError: 1 / Math.sqrt(information) };
    }
    logRatio = bracket.next(logRatio, step);
  }
}
