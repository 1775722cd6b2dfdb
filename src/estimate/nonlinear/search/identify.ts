import { type Basis, combine, profileOf, standardErrors } from './basis.ts';
import { type Curvature, UNEXPLAINED } from './curvature.ts';
import { estimateInformation } from './information.ts';
import type { Surface } from './surface.ts';

/** A parameter takes part in a flat direction that moves it by this share of its standard error. */
const LEAST_PART = 0.02;
/** A standard error of this many spans, such as 20 in a logarithm, is looked at more closely. */
const HOPELESS_ERROR = 20;
/** How far from the maximum a doubtful profile is probed, in standard errors. */
const PROBE = 0.1;

/** What the data leave open at a maximum. */
export interface Unidentified {
  /** The entries of the search's point that the data do not identify. */
  readonly entries: readonly number[];
  /** The directions in which the likelihood hardly falls. */
  readonly directions: Basis;
}

/**
 * The entries of the point along which the likelihood has a ridge, and those that are on a plateau which stretches to
 * infinity, as with a group that has no events.
 */
export function findUnidentified(
  surface: Surface,
  point: Float64Array,
  nll: number,
  { curved, flat, downward }: Curvature,
): Unidentified {
  const n = point.length;
  const errors = standardErrors(curved, n);
  const directions = [...flat, ...downward.map(({ direction }) => direction)];
  const alongRidges = standardErrors(directions, n);
  const linear = estimateInformation(surface, point);
  const spans = surface.spans(point);
  const entries: number[] = [];
  for (let k = 0; k < n; k++) {
    if (alongRidges[k] > LEAST_PART * errors[k]) {
      entries.push(k);
      continue;
    }
    const profile = profileOf(curved, k);
    const isSuspect =
      errors[k] > HOPELESS_ERROR * spans[k] || !linear || linear.lengthOf(profile) ** 2 < 1 / UNEXPLAINED;
    if (!isSuspect || isParabolic(surface, point, nll, profile)) {
      continue;
    }
    entries.push(k);
    directions.push(profile);
  }
  return { entries, directions };
}

function isParabolic(surface: Surface, point: Float64Array, nll: number, profile: Float64Array): boolean {
  const gradient = new Float64Array(point.length);
  const expected = (PROBE * PROBE) / 2;
  return [PROBE, -PROBE].every((length) => {
    const rise = surface.probe(combine([profile], [length], point), gradient) - nll;
    return rise > expected / 10 && rise < expected * 10;
  });
}
