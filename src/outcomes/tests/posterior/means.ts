import { normalCdf, normalQuantile } from '../../../numerics/distributions.ts';
import {
  highestNormal,
  mirroredNormal,
  type NormalMixture,
  normalAbove,
  normalDifference,
  normalKnots,
  normalMixtureDensity,
  updatedNormal,
} from '../../../numerics/normal-mixture.ts';
import { integrate } from '../../../numerics/panels.ts';
import { findRoot } from '../../../numerics/root.ts';
import { oneSampleTest, testedMoments } from '../means.ts';
import { untestable } from '../test.ts';
import { type Claim, type Conjugate, chanceOfAll, momentsOfMixture } from './conjugate.ts';

/** A group's mean, whose observed SD is taken as known. Without a prior, it has a flat one. */
interface Observed {
  readonly prior: NormalMixture | undefined;
  readonly n: number;
  readonly mean: number;
  readonly sd: number;
}

const updated = ({ prior, n, mean, sd }: Observed): NormalMixture =>
  n === 0 && prior ? prior : updatedNormal(prior, mean, sd / Math.sqrt(n));

const contrastOf = (own: Observed, reference?: Observed): NormalMixture =>
  reference ? normalDifference(updated(own), updated(reference)) : updated(own);

const probabilityOf = (law: NormalMixture, { margin, side }: Claim): number =>
  Math.min(1, side === 'greater' ? normalAbove(law, margin) : normalAbove(mirroredNormal(law), -margin));

function extentOf(law: NormalMixture): [number, number] {
  const knots = normalKnots(law);
  return [Math.min(...knots), Math.max(...knots)];
}

export const MEANS: Conjugate<Observed> = {
  evidenceOf(sample, group, { statistic, options }) {
    const prior = options[group]?.parts as NormalMixture | undefined;
    const n = sample.values.length;
    if (n === 0 && prior) {
      return { prior, n, mean: Number.NaN, sd: Number.NaN };
    }
    const test = oneSampleTest(testedMoments(sample, statistic));
    return 'reason' in test
      ? untestable(test.reason)
      : { prior, n, mean: test.estimate, sd: test.standardError * Math.sqrt(n) };
  },
  posteriorOf(own, reference) {
    const law = contrastOf(own, reference);
    const { mean, variance } = momentsOfMixture(law);
    return {
      mean,
      variance,
      range: [-Infinity, Infinity],
      bracket: extentOf(law),
      probability: (claim) => probabilityOf(law, claim),
      predictive(claims, needed, sizes) {
        const [first, second] = [futureOf(own, sizes[0]), reference && futureOf(reference, sizes[1])];
        if (second?.law && reference?.n === 0) {
          // Subjects are still to come to a group that has shown no SD yet.
          return Number.NaN;
        }
        if (law.length > 1 || !(first.law || second?.law)) {
          return predictiveByBoundary(claims, needed, first, second);
        }
        // The last posterior mean is normal about the present one, with the variance that the posterior is to lose.
        const [{ sd }] = contrastOf(first.at(own.mean), reference && second?.at(reference.mean));
        const spread = Math.sqrt(Math.max(variance - sd * sd, 0));
        const beyond = ({ margin, side }: Claim): number => (side === 'greater' ? mean - margin : margin - mean);
        return chanceOfAll(claims.map((claim) => normalCdf((beyond(claim) - normalQuantile(needed) * sd) / spread)));
      },
    };
  },
  chancesOfBest: (groups, side) =>
    highestNormal(groups.map((group) => (side === 'less' ? mirroredNormal(updated(group)) : updated(group)))),
};

/** A group as it will be at its full size. */
interface Future {
  /** The distribution of the mean of all its subjects. A group that is complete has none. */
  readonly law?: NormalMixture;
  readonly present: number;
  at(mean: number): Observed;
}

function futureOf(observed: Observed, size: number): Future {
  const { prior, n, mean, sd } = observed;
  const more = size - n;
  if (more <= 0) {
    return { present: mean, at: () => observed };
  }
  const law = updated(observed).map((part) => ({
    weight: part.weight,
    mean: (n * mean + more * part.mean) / size,
    sd: (more / size) * Math.hypot(part.sd, sd / Math.sqrt(more)),
  }));
  return { law, present: mean, at: (final) => ({ prior, n: size, mean: final, sd }) };
}

/** For each mean that the reference may end with, a claim holds on one side of some mean of the group's. */
function predictiveByBoundary(claims: readonly Claim[], needed: number, own: Future, reference?: Future): number {
  const given = (other: Observed | undefined): number => {
    const chances = claims.map((claim) => {
      const excess = (mean: number): number => probabilityOf(contrastOf(own.at(mean), other), claim) - needed;
      const [low, high] = own.law ? extentOf(own.law) : [own.present, own.present];
      const holdsAbove = excess(high) > 0;
      if (!own.law || excess(low) > 0 === holdsAbove) {
        return Number(holdsAbove);
      }
      const above = normalAbove(own.law, findRoot(excess, low, high, 1e-11 * (high - low)));
      return holdsAbove ? above : 1 - above;
    });
    return chanceOfAll(chances);
  };
  if (!reference?.law) {
    return given(reference?.at(reference.present));
  }
  const density = normalMixtureDensity(reference.law);
  const chance = integrate((mean) => density(mean) * given(reference.at(mean)), normalKnots(reference.law));
  return Math.min(1, Math.max(0, chance));
}
