import { normalCdf, tQuantile } from '../../numerics/distributions.ts';
import type { Spread } from '../../outcomes/replicate-result.ts';
import { isRatio } from '../../outcomes/tests/group-test.ts';
import { addValue, type Moments, meanOf, mergeMoments, noMoments } from '../moments.ts';
import { type ComparisonDefinition, finite } from '../result.ts';

/** What turns a look's bound on z into one on the estimate. */
export interface SpreadTally {
  readonly standardErrors: Moments;
  /** The reciprocals of the degrees of freedom, which are 0 for a z test. */
  readonly perDf: Moments;
}

interface BoundForms {
  readonly nominalP: number | null;
  readonly effectBelow: number | null;
  readonly effectAbove: number | null;
}

export function noSpread(): SpreadTally {
  return { standardErrors: noMoments(), perDf: noMoments() };
}

export function addSpread(tally: SpreadTally, { standardError, df }: Spread): void {
  addValue(tally.standardErrors, standardError);
  addValue(tally.perDf, 1 / df);
}

export function mergeSpread(tally: SpreadTally, later: SpreadTally = noSpread()): void {
  mergeMoments(tally.standardErrors, later.standardErrors);
  mergeMoments(tally.perDf, later.perDf);
}

/** A bound on z as a p-value, and as the estimates that would just reach it with the mean standard error. */
export function boundForms(bound: number, tally: SpreadTally, definition: ComparisonDefinition): BoundForms {
  if (Number.isNaN(bound)) {
    return { nominalP: null, effectBelow: null, effectAbove: null };
  }
  const { alternative, benefit, margins, measure } = definition;
  const tail = normalCdf(-bound);
  const perDf = meanOf(tally.perDf);
  // A combined z depends on how the effect falls among the stages, so no one estimate reaches its bound.
  const standardError = definition.combination ? Number.NaN : meanOf(tally.standardErrors);
  const distance = (perDf > 0 ? -tQuantile(tail, 1 / perDf) : bound) * standardError;
  const moved = (margin: number, by: number): number | null =>
    finite(isRatio(measure) ? margin * Math.exp(by) : margin + by);
  // For equivalence, the estimate must be both above the first limit and below the second.
  return {
    // A likelihood ratio has no alternative, and its p-value meets the bound as a two-sided one.
    nominalP: alternative === 'two-sided' || alternative === null ? 2 * tail : tail,
    effectBelow:
      alternative === 'greater' || benefit === 'higher' ? null : moved(margins[margins.length - 1], -distance),
    effectAbove: alternative === 'less' || benefit === 'lower' ? null : moved(margins[0], distance),
  };
}
