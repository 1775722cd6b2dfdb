import { chiSquareTail } from '../../numerics/distributions.ts';
import type { Random } from '../../numerics/random.ts';
import { normalisedWeights } from '../../numerics/weights.ts';
import { type CompleteDensity, pickByShare } from '../nonlinear/complete-density.ts';
import type { Cluster, ClusterSite } from '../nonlinear/likelihood/cluster.ts';
import { JointEvaluation, pointOf } from '../nonlinear/likelihood/joint.ts';
import { squaredResiduals } from '../nonlinear/likelihood/residuals.ts';

/** Draws the class and the effects of a cluster that was integrated out. Their distribution within a class is exactly normal. */
export function drawEffects(
  density: CompleteDensity,
  cluster: Cluster,
  values: Float64Array,
  random: Random,
): ClusterSite {
  const isMixture = density.joint.parameterModel.classes.length > 1;
  const latentClass = isMixture ? pickByShare(density.conditionals(cluster, values), random.uniform()).latentClass : 0;
  const point = pointOf(cluster, values);
  density.drawNormal(cluster, latentClass, point, random);
  return { cluster, latentClass, point };
}

/** Draws the class of a cluster whose effects were sampled with the classes summed out. */
export function drawClass(
  density: CompleteDensity,
  cluster: Cluster,
  point: Float64Array,
  random: Random,
): ClusterSite {
  const evaluation = new JointEvaluation();
  const nlls = density.joint.parameterModel.classes.map((_, latentClass) =>
    density.nll(cluster, latentClass, point, 0, evaluation),
  );
  const shares = Array.from(normalisedWeights(nlls.map((nll) => -nll)), (share, latentClass) => ({
    latentClass,
    share,
  }));
  return { cluster, latentClass: pickByShare(shares, random.uniform()).latentClass, point };
}

/**
 * The chance that a replicate of the data would have a larger sum of squared standardised residuals than the data have,
 * given one draw. That sum is chi-squared for a replicate, so none need be simulated. It is NaN if no value was measured.
 */
export function chanceOfLargerResiduals({ joint }: CompleteDensity, draws: readonly ClusterSite[]): number {
  const evaluation = new JointEvaluation();
  let squares = 0;
  let count = 0;
  for (const { cluster, latentClass, point } of draws) {
    const own = squaredResiduals(joint, cluster, latentClass, point, evaluation);
    squares += own.squares;
    count += own.count;
  }
  return count > 0 ? chiSquareTail(squares, count) : Number.NaN;
}
