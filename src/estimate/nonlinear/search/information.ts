/** Estimates of the information from first derivatives alone. They guide the search, and are a yardstick for the Hessian. */

import { choleskyUpdate } from '../../../numerics/dense.ts';
import { JointEvaluation, pointOf } from '../likelihood/joint.ts';
import { type Basis, distanceToGo } from './basis.ts';
import { addByCoordinates } from './coordinates.ts';
import { visitJacobian } from './jacobian.ts';
import { InformationRoot } from './root.ts';
import type { Surface } from './surface.ts';

/** The scores' spread stands in for the information only where each parameter has this many clusters to inform it. */
const FEWEST_INFORMING_CLUSTERS = 5;
/** Scores are only as exact as the modes, so a search takes no direction to have less than this share of a column's length. */
const LEAST_SHARE = 1e-7;
/**
 * By the scores, the squared distance to the maximum is at most the number of clusters, which it is when all pull alike.
 * Beyond this share of that, the scores measure the misfit and not the information.
 */
const ONE_SIDED = 0.9;

/** At the anchor, which must be at the point: from the clusters' scores if there are enough, or else from the records. */
export function estimateInformation(surface: Surface, point: Float64Array): InformationRoot | undefined {
  const root = informationInScores(surface, point) ?? informationInRecords(surface, point);
  return root && noted(root, surface);
}

/** Directions for a step from the anchor, each a standard error long. The records give them where the scores are one-sided. */
export function estimateBasis(surface: Surface, point: Float64Array, gradient: Float64Array): Basis | undefined {
  const basisOf = (root: InformationRoot | undefined): Basis | undefined =>
    root && restrain(noted(root, surface), surface, point, gradient).basis();
  const byScores = basisOf(informationInScores(surface, point));
  const count = surface.likelihood.clusters.reduce((sum, { weight }) => sum + weight, 0);
  if (byScores && distanceToGo(byScores, gradient) ** 2 < ONE_SIDED * count) {
    return byScores;
  }
  return basisOf(informationInRecords(surface, point)) ?? byScores;
}

function noted(root: InformationRoot, surface: Surface): InformationRoot {
  surface.noteScales(root.norms().map((norm) => 1 / norm));
  return root;
}

/** The sum of the outer products of the clusters' scores (Berndt, Hall, Hall and Hausman, 1974). */
function informationInScores(surface: Surface, point: Float64Array): InformationRoot | undefined {
  const { likelihood } = surface;
  const n = point.length;
  if (likelihood.clusters.length < 2 * n + 5) {
    return undefined;
  }
  const jacobian = surface.jacobianByRow(point);
  const root = new InformationRoot(n);
  const [score, informing] = [new Float64Array(n), new Float64Array(n)];
  let from = 0;
  for (const { weight, parameters } of likelihood.clusters) {
    score.fill(0);
    addByCoordinates(jacobian, parameters, Math.sqrt(weight), surface.anchor.scores, from, score);
    from += parameters.length;
    for (let k = 0; k < n; k++) {
      if (score[k] !== 0) {
        informing[k]++;
      }
    }
    root.add(score);
  }
  return root.isFinite && informing.every((count) => count >= FEWEST_INFORMING_CLUSTERS) ? root : undefined;
}

/**
 * The Gauss-Newton information of the model linearised at the anchor's modes, with the effects eliminated. They come
 * first in the factor, each with its prior's row, so that what is left below them is the parameters' own.
 */
export function informationInRecords(surface: Surface, point: Float64Array): InformationRoot | undefined {
  const { likelihood } = surface;
  const { joint, clusters } = likelihood;
  const n = point.length;
  const values = surface.values(point);
  const jacobian = surface.jacobianByRow(point);
  const q = clusters.reduce((most, { effectCount }) => Math.max(most, effectCount), 0);
  const density = new JointEvaluation();
  const size = q + n;
  const [factor, row] = [new Float64Array(size * size), new Float64Array(size)];
  const byCoordinates = row.subarray(q);
  for (const [index, cluster] of clusters.entries()) {
    const { effectCount, parameters } = cluster;
    const clusterPoint = pointOf(cluster, values);
    for (const latentClass of joint.parameterModel.classes.keys()) {
      const { probability, effects } = surface.anchor.modeOf(index, latentClass);
      const weight = Math.sqrt(cluster.weight * probability);
      if (!(weight > 0)) {
        continue;
      }
      clusterPoint.set(effects);
      for (let i = 0; i < size; i++) {
        for (let a = 0; a < q; a++) {
          factor[i * size + a] = i === a ? weight : 0;
        }
      }
      const computed = visitJacobian(joint, { cluster, latentClass, point: clusterPoint }, density, (byCluster) => {
        row.fill(0);
        for (let a = 0; a < effectCount; a++) {
          row[a] = weight * byCluster[a];
        }
        addByCoordinates(jacobian, parameters, weight, byCluster, effectCount, byCoordinates);
        choleskyUpdate(factor, size, row);
      });
      if (!computed) {
        return undefined;
      }
    }
  }
  // The modes account for half of the information on an effect's SD, and the determinant for the rest.
  const gains = point.map((_, k) => (['sd', 'variance'].includes(surface.role(k)) ? Math.SQRT2 : 1));
  const own = Float64Array.from({ length: n * n }, (_, at) => {
    const k = Math.floor(at / n);
    return gains[k] * factor[(q + k) * size + q + (at % n)];
  });
  const root = new InformationRoot(n, own);
  return root.isFinite ? root : undefined;
}

/**
 * First derivatives vanish at a fold, and on a plateau. This raises the information so that a step goes neither past the
 * one nor far across the other.
 */
export function restrain(
  root: InformationRoot,
  surface: Surface,
  point: Float64Array,
  gradient: Float64Array,
  leastShare: number = LEAST_SHARE,
): InformationRoot {
  const spans = surface.spans(point);
  return root.withRidge(
    root.norms().map((norm, k) => {
      const toFold = Math.abs(point[k] - surface.axis(k).foldNear(point[k]));
      const room = toFold < 2 ? toFold + 1e-100 : 2 * spans[k];
      const lacking = Math.abs(gradient[k]) / room - norm * norm;
      return Math.max(lacking > 0 ? Math.sqrt(lacking) : 0, leastShare * norm) || 1 / spans[k];
    }),
  );
}
