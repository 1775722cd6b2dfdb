import type { Sample } from '../../samples.ts';
import type { TestInput } from '../group-test.ts';
import type { Untestable } from '../test.ts';
import type { Priors } from './priors.ts';

export type Side = 'less' | 'greater';

/** One of the probabilities that must exceed `probability`. Equivalence has two. */
export interface Claim {
  readonly margin: number;
  readonly side: Side;
}

/** What the data leave of a group's value, or of its difference from the reference's. */
export interface Posterior {
  readonly mean: number;
  readonly variance: number;
  /** The ends of the quantity's range, and limits that hold all but a negligible part of the posterior. */
  readonly range: readonly [number, number];
  readonly bracket: readonly [number, number];
  probability(claim: Claim): number;
  /** The chance that every claim's probability will exceed `needed`, once the group and the reference have these sizes. */
  predictive(claims: readonly Claim[], needed: number, sizes: readonly [own: number, reference: number]): number;
}

/** A kind of endpoint with its conjugate priors. `Evidence` is one group's prior and data. */
export interface Conjugate<Evidence extends object = object> {
  evidenceOf(sample: Sample, group: number, input: TestInput<Priors>): Evidence | Untestable;
  posteriorOf(own: Evidence, reference?: Evidence): Posterior;
  /** Each group's chance of having the value that is furthest to this side. */
  chancesOfBest(groups: readonly Evidence[], side: Side): readonly number[];
}

/**
 * Small trials give probabilities such as 0.95 exactly, which must not exceed a threshold of 0.95 by the error of an
 * integral. So one that is within that error of a short decimal is taken to be it.
 */
export function tidied(probability: number): number {
  const short = Math.round(probability * 1e4) / 1e4;
  return short > 0 && short < 1 && Math.abs(probability - short) < 1e-10
    ? short
    : Math.min(1, Math.max(0, probability));
}

/** The chance that all claims hold, from each one's. Those of equivalence hold above one value and below another. */
export function chanceOfAll(chances: readonly number[]): number {
  return chances.reduce((all, chance) => Math.max(0, all + chance - 1));
}

export function momentsOfMixture(parts: readonly { weight: number; mean: number; sd: number }[]): {
  mean: number;
  variance: number;
} {
  const mean = parts.reduce((sum, part) => sum + part.weight * part.mean, 0);
  return {
    mean,
    variance: parts.reduce((sum, part) => sum + part.weight * (part.sd ** 2 + (part.mean - mean) ** 2), 0),
  };
}
