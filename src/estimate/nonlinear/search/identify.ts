import { quadraticForm } from '../../../numerics/dense.ts';
import type { Curvature } from './curvature.ts';
import type { Surface } from './surface.ts';

/** A parameter takes part in a flat direction if it has this share of its length. */
const LEAST_PART = 0.02;
/** A standard error of this many units, of a logarithm or an angle, says that any value would do. */
const HOPELESS_ERROR = 20;
/** A direction is looked at more closely if the units' scores vary this much less than its curvature promises. */
const SILENT_SCORES = 1e-3;
/** In standard errors. */
const PROBE = 0.1;

/**
 * The entries of the point that the data do not identify: those along which the likelihood has a ridge, and those that
 * are on a plateau which stretches to infinity, as with a group that has no events.
 */
export function unidentifiedEntries(
  surface: Surface,
  point: Float64Array,
  cost: number,
  curvature: Curvature,
): number[] {
  const n = point.length;
  const { inverse, flat, downward } = curvature;
  const ridges = [...flat, ...downward];
  const spread = new Float64Array(n * n);
  surface.scoreProducts(point, spread);
  return Array.from(point.keys()).filter((k) => {
    if (Math.hypot(...ridges.map(({ vector }) => vector[k])) > LEAST_PART) return true;
    const error = Math.sqrt(inverse[k * n + k]);
    if (surface.axis(k).unitless && error > HOPELESS_ERROR) return true;
    // One standard error along the parameter's profile.
    const profile = inverse.subarray(k * n, (k + 1) * n).map((covariance) => covariance / error);
    return quadraticForm(spread, profile) < SILENT_SCORES && !isParabolic(surface, point, cost, profile);
  });
}

function isParabolic(surface: Surface, point: Float64Array, cost: number, profile: Float64Array): boolean {
  const gradient = new Float64Array(point.length);
  const rises = [PROBE, -PROBE].map(
    (length) =>
      surface.probe(
        point.map((x, k) => x + length * profile[k]),
        gradient,
      ) - cost,
  );
  const expected = (PROBE * PROBE) / 2;
  return rises.every((rise) => rise > expected / 10 && rise < expected * 10);
}
