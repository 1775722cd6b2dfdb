import type { TestPlan } from '../../outcomes/comparisons/decide.ts';
import type { HypothesisResult } from '../../outcomes/comparisons/hypothesis-test.ts';
import { sidesOf, zOf } from '../boundary.ts';
import { growthUntil, type Information, sharesOf } from './information.ts';
import type { Interim, Rows } from './interim.ts';

/** A row's own z, positive for benefit. NaN if it has no test. */
export function benefitZ({ p, unadjusted = p, side }: HypothesisResult, { hypothesis, kind }: TestPlan): number {
  const sides = kind === 'likelihood' ? 1 : sidesOf(hypothesis);
  return zOf(unadjusted, sides) * (sides === 2 ? side * hypothesis.benefit : 1);
}

/**
 * The normal quantile of a row's conditional power at the effect seen, as a function of the factor by which its size is
 * raised. Data to come have a z of their own, whose mean is the drift times the root of their information.
 */
export function conditionalPowerZ(
  information: Information,
  rows: Rows,
  member: number,
  interim: Interim,
): (factor: number) => number {
  const { monitor, look } = interim;
  const comparison = interim.comparisonOf(rows);
  const z = benefitZ(interim.resultOf(rows, member), comparison);
  if (!Number.isFinite(z)) {
    return () => z;
  }
  const { seen, staged, final } = sharesOf(information, rows, member, interim);
  const drift = z / Math.sqrt(seen);
  const bound = monitor.lastBound(rows.index, member);
  // The last look of an enlarged trial waits for all its subjects.
  const wholeAt = (factor: number): number => Math.max(factor > 1 ? factor : final, staged);
  const { result } = monitor.memberOf(rows.index, member);
  const fractions = comparison.combination && comparison.sequential?.fractions;
  if (!fractions || !result) {
    return (factor) => (drift * Math.sqrt(wholeAt(factor)) - bound) / Math.sqrt(1 - seen / wholeAt(factor));
  }
  // The stages keep their planned weights. Those before the last keep their sizes too, and are taken as one.
  const lastInterim = information.lastLook - 1;
  const [now, then] = [fractions[look], fractions[lastInterim]];
  const between = Math.min(seen * (growthUntil(lastInterim, information, rows, interim) - 1), final - staged);
  const known = seen / staged;
  const soFar = Math.sqrt(known) * benefitZ(result, comparison) + (1 - known) * drift * Math.sqrt(staged);
  const beforeLast = Math.sqrt(now) * soFar + drift * Math.sqrt((then - now) * Math.max(0, between));
  return (factor) => {
    const lastStage = Math.max(0, wholeAt(factor) - staged - Math.max(0, between));
    return (beforeLast + drift * Math.sqrt((1 - then) * lastStage) - bound) / Math.sqrt(1 - now * known);
  };
}
