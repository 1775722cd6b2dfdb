/**
 * An approximate likelihood can have several maxima within a standard error or two, since it changes abruptly where a
 * cluster's mode does. These are the points near a maximum from which a search may find another.
 */

import { dot } from '../../../numerics/dense.ts';
import { covarianceOf, standardErrorOf } from '../covariance.ts';
import type { Estimates } from '../estimates.ts';
import { combine } from './basis.ts';
import { type Curvature, newtonStep } from './curvature.ts';
import { roleOf, SPREADS } from './roles.ts';
import type { Surface } from './surface.ts';

/**
 * At `most` so many rival modes are tried, of those that would raise the NLL by less than the `margin`. The step to each is
 * lengthened, so that it lands where that mode has become the best.
 */
const RIVALS = { most: 4, margin: 0.3, overshoot: 1.5 } as const;
/** Data are sparse with fewer records than this for each effect. */
const SPARSE = 2;
/** So many of the least known SDs are moved by this `distance` in standard errors, but to no less than a `share` of themselves. */
const WEAK_SDS = { most: 2, distance: 2, share: 0.25 } as const;

export interface Neighbour {
  readonly values: Float64Array;
  /** Whether it is of interest only if some cluster's best mode there is another. */
  readonly changesMode: boolean;
}

/** From a maximum where the surface is anchored. */
export function neighbouringStarts(
  surface: Surface,
  point: Float64Array,
  curvature: Curvature,
  found: Estimates,
): Neighbour[] {
  if (!surface.likelihood.dependsOnModes) {
    return [];
  }
  return [
    ...beyondRivalModes(surface, point, curvature).map((values) => ({ values, changesMode: true })),
    ...(isSparse(surface) ? alongWeakSds(surface, found) : []).map((values) => ({ values, changesMode: false })),
  ];
}

/** Where Newton's step would lead were a cluster at another of its modes, the most promising first. */
function beyondRivalModes(surface: Surface, point: Float64Array, curvature: Curvature): Float64Array[] {
  return surface.likelihood
    .rivalModes(surface.anchor)
    .map(({ nll, gradient: byRow }) => {
      const gradient = new Float64Array(point.length);
      surface.toCoordinates(point, byRow, gradient);
      const step = newtonStep(curvature, gradient);
      return { step, change: nll + dot(step, gradient) / 2 };
    })
    .filter(({ change }) => change < RIVALS.margin)
    .sort((a, b) => a.change - b.change)
    .slice(0, RIVALS.most)
    .map(({ step }) => {
      const length = Math.min(RIVALS.overshoot, 2 / surface.lengthOf(step, point));
      return surface.values(combine([step], [length], point));
    });
}

function isSparse({ likelihood: { clusters } }: Surface): boolean {
  let spare = 0;
  for (const { gaussian, timeCourses, effectCount } of clusters) {
    if (gaussian) {
      spare += timeCourses.reduce((sum, { records }) => sum + records.length, 0) - SPARSE * effectCount;
    }
  }
  return spare < 0;
}

/** Sparse data let the variation be shared among the SDs in several ways. The other SDs follow as their covariances say. */
function alongWeakSds({ likelihood }: Surface, found: Estimates): Float64Array[] {
  const { plan } = likelihood.joint;
  const { values, covariance: { rows = [] } = {} } = found;
  const errorOf = (row: number): number => standardErrorOf(found, row);
  const sds = rows.filter((row) => SPREADS.has(roleOf(plan, row)));
  const moved = (by: number, distance: number): Float64Array =>
    values.map((value, row) => {
      if (!sds.includes(row)) {
        return value;
      }
      const { low, high } = plan.parameters[row];
      const wanted = value + (distance * covarianceOf(found, row, by)) / errorOf(by);
      return Math.min(Math.max(wanted, low + WEAK_SDS.share * (value - low)), high);
    });
  return sds
    .toSorted((a, b) => errorOf(b) / values[b] - errorOf(a) / values[a])
    .slice(0, WEAK_SDS.most)
    .flatMap((row) => [moved(row, WEAK_SDS.distance), moved(row, -WEAK_SDS.distance)]);
}
