import { normalCdf, normalDensity } from './distributions.ts';
import { type Curve, chancesOfHighest } from './panels.ts';
import { reweighted } from './weights.ts';

export type NormalMixture = readonly NormalPart[];

export interface NormalPart {
  readonly weight: number;
  readonly mean: number;
  readonly sd: number;
}

/** In SDs from a part's mean. */
const KNOTS = [-8, -4, 0, 4, 8];

export function normalKnots(mixture: NormalMixture): number[] {
  return mixture.flatMap(({ mean, sd }) => KNOTS.map((z) => mean + z * sd));
}

export function normalMixtureDensity(mixture: NormalMixture): Curve {
  return (x) => mixture.reduce((sum, { weight, mean, sd }) => sum + (weight * normalDensity((x - mean) / sd)) / sd, 0);
}

/** The distribution of −X. */
export function mirroredNormal(mixture: NormalMixture): NormalMixture {
  return mixture.map(({ weight, mean, sd }) => ({ weight, mean: -mean, sd }));
}

/** The posterior after an estimate with this standard error. Without a prior, it is that under a flat one. */
export function updatedNormal(prior: NormalMixture | undefined, estimate: number, error: number): NormalMixture {
  if (!prior) {
    return [{ weight: 1, mean: estimate, sd: error }];
  }
  const spreads = prior.map(({ sd }) => Math.hypot(sd, error));
  const parts = prior.map(({ weight, mean, sd }, part) => {
    const share = sd / spreads[part];
    return { weight, mean: mean * (error / spreads[part]) ** 2 + estimate * share ** 2, sd: error * share };
  });
  return reweighted(
    parts,
    (part) => -Math.log(spreads[part]) - ((estimate - prior[part].mean) / spreads[part]) ** 2 / 2,
  );
}

/** The distribution of X − Y. */
export function normalDifference(own: NormalMixture, other: NormalMixture): NormalMixture {
  return own.flatMap((x) =>
    other.map((y) => ({ weight: x.weight * y.weight, mean: x.mean - y.mean, sd: Math.hypot(x.sd, y.sd) })),
  );
}

/** P(X > x). */
export function normalAbove(mixture: NormalMixture, x: number): number {
  return mixture.reduce((sum, { weight, mean, sd }) => sum + weight * normalCdf((mean - x) / sd), 0);
}

/** Each variable's chance of being the highest. */
export function highestNormal(mixtures: readonly NormalMixture[]): number[] {
  // Measured from the narrowest part, the nodes can resolve it however small its SD is beside its mean.
  const origin = mixtures.flat().reduce((a, b) => (b.sd < a.sd ? b : a)).mean;
  const moved = mixtures.map((parts) => parts.map(({ weight, mean, sd }) => ({ weight, mean: mean - origin, sd })));
  return chancesOfHighest(moved.map(normalMixtureDensity), moved.flatMap(normalKnots));
}
