import { normalQuantile } from '../../numerics/distributions.ts';
import type { Sample } from '../samples.ts';
import { type Test, tResult, type Untestable, untestable } from './test.ts';

/** Sums over the event times at which both groups have subjects at risk. */
interface Tally {
  /** The group's events, those expected with no effect, and the variance of their difference. */
  observed: number;
  expected: number;
  variance: number;
  /** For each event, the group's share of those at risk as odds, with tied events leaving by degrees (Efron). */
  readonly odds: number[];
}

/** The log-rank test over strata of a group and its reference, with Cox's hazard ratio and its Wald interval. */
export function logRankTest(strata: readonly (readonly [Sample, Sample])[]): Test | Untestable {
  const tally: Tally = { observed: 0, expected: 0, variance: 0, odds: [] };
  let events = 0;
  for (const [group, reference] of strata) events += addStratum(tally, group, reference);
  if (!(tally.variance > 0)) return untestable('no event was seen while both groups were followed');
  const z = (tally.observed - tally.expected) / Math.sqrt(tally.variance);
  const { logRatio, standardError } = fitHazardRatio(tally);
  return {
    estimate: Math.exp(logRatio),
    df: Number.NaN,
    information: events,
    against: (_margin, alternative) => tResult(z, Infinity, alternative),
    limit: (share) => Math.exp(logRatio + normalQuantile(share) * standardError),
  };
}

/** Gives the stratum's number of events. */
function addStratum(tally: Tally, group: Sample, reference: Sample): number {
  const [ownTimes, otherTimes] = [group.values, reference.values];
  let own = 0;
  let other = 0;
  let total = 0;
  while (own < ownTimes.length && other < otherTimes.length) {
    const time = Math.min(ownTimes[own], otherTimes[other]);
    const ownAtRisk = ownTimes.length - own;
    const otherAtRisk = otherTimes.length - other;
    let ownEvents = 0;
    let otherEvents = 0;
    for (; own < ownTimes.length && ownTimes[own] === time; own++) ownEvents += group.seen[own];
    for (; other < otherTimes.length && otherTimes[other] === time; other++) otherEvents += reference.seen[other];
    const events = ownEvents + otherEvents;
    if (events === 0) continue;
    const atRisk = ownAtRisk + otherAtRisk;
    const share = ownAtRisk / atRisk;
    tally.observed += ownEvents;
    tally.expected += events * share;
    tally.variance += (events * share * (1 - share) * (atRisk - events)) / (atRisk - 1);
    for (let gone = 0; gone < events; gone++) {
      tally.odds.push((events * ownAtRisk - gone * ownEvents) / (events * otherAtRisk - gone * otherEvents));
    }
    total += events;
  }
  for (; own < ownTimes.length; own++) total += group.seen[own];
  for (; other < otherTimes.length; other++) total += reference.seen[other];
  return total;
}

/** With one 0/1 covariate, the partial likelihood needs only the odds, and no exponential for each subject. */
function fitHazardRatio({ observed, expected, variance, odds }: Tally): { logRatio: number; standardError: number } {
  if (observed === 0 || observed === odds.length) {
    return { logRatio: observed === 0 ? -Infinity : Infinity, standardError: Number.NaN };
  }
  let logRatio = 0;
  let step = (observed - expected) / variance;
  let information = variance;
  for (let reach = 2; ; reach *= 0.95) {
    // Newton's steps overshoot where the likelihood is flat, so each must be shorter than the last could be.
    logRatio += Math.max(-reach, Math.min(reach, step));
    const ratio = Math.exp(logRatio);
    let score = observed;
    information = 0;
    for (const value of odds) {
      const share = (value * ratio) / (1 + value * ratio);
      score -= share;
      information += share * (1 - share);
    }
    step = score / information;
    if (!(Math.abs(step) > 1e-7 && reach > 1e-7)) break;
  }
  return { logRatio: logRatio + step, standardError: 1 / Math.sqrt(information) };
}
