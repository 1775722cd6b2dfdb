import { UNIDENTIFIED } from '../../failures.ts';
import type { Estimates } from '../estimates.ts';
import type { Curvature } from './curvature.ts';
import type { Surface } from './surface.ts';

/** The estimates at a maximum where the surface is anchored: their marks, and the covariance of the unmarked ones. */
export function summarise(
  surface: Surface,
  point: Float64Array,
  nll: number,
  curvature: Curvature,
  unidentified: readonly number[],
): Estimates {
  const { active } = surface.coordinates;
  const { parameters } = surface.likelihood.joint.plan;
  const { pinned, unknown } = markedRows(surface, unidentified);
  const marks: Estimates['marks'] = new Map([
    ...pinned.map((row) => [row, 'boundary'] as const),
    ...unknown.map((row) => [row, 'unidentified'] as const),
  ]);
  const names = (rows: readonly number[]): string => rows.map((row) => parameters[row].name).join(', ');
  const reasons = [
    pinned.length > 0 && `${names(pinned)} ${pinned.length > 1 ? 'are' : 'is'} on a boundary`,
    unknown.length > 0 && `${UNIDENTIFIED} ${names(unknown)}`,
  ];
  const values = surface.values(point);
  // A correlation on its boundary was kept a hair inside it.
  for (const row of pinned) {
    const { low, high } = parameters[row];
    if (high - low <= 2) {
      values[row] = [low, high].find((end) => Math.abs(end) === 1 && Math.abs(values[row] - end) < 1e-8) ?? values[row];
    }
  }
  return {
    status: marks.size > 0 ? 'boundary' : 'converged',
    reason: reasons.filter(Boolean).join(', and ') || undefined,
    values,
    nll,
    estimated: active,
    marks,
    covariance: covarianceOf(
      surface,
      point,
      curvature,
      active.filter((row) => !marks.has(row)),
    ),
  };
}

/**
 * A singular correlation matrix is a boundary of all its correlations, whichever of its angles has come to a fold or has
 * lost its meaning there. That is unless an SD is at fault.
 */
function markedRows(surface: Surface, unidentified: readonly number[]): { pinned: number[]; unknown: number[] } {
  const { active, blocks } = surface.coordinates;
  const flat = unidentified.map((k) => surface.moving[k]);
  const isMarked = (k: number): boolean => flat.includes(k) || (k >= 0 && !surface.moving.includes(k));
  const singular = blocks.flatMap(({ block, angles, spreads, signs }) => {
    // A variance of zero leaves its covariances no other value.
    if (block.ofVariances && spreads.some((k) => isMarked(k) && !flat.includes(k))) {
      return angles.filter(isMarked);
    }
    return angles.length > 1 && angles.some(isMarked) && !signs.some(isMarked) ? angles : [];
  });
  return {
    pinned: active.filter((_, k) => singular.includes(k) || !surface.moving.includes(k)),
    unknown: active.filter((_, k) => flat.includes(k) && !singular.includes(k)),
  };
}

/** J H⁻¹ J', which at a maximum is the inverse of the observed information on the parameters' own scales. */
function covarianceOf(
  surface: Surface,
  point: Float64Array,
  { curved }: Curvature,
  rows: readonly number[],
): Estimates['covariance'] {
  const m = rows.length;
  const jacobian = surface.jacobianByRow(point);
  const matrix = new Float64Array(m * m);
  for (const direction of curved) {
    const moves = rows.map((row) => jacobian[row].reduce((sum, { entry, slope }) => sum + slope * direction[entry], 0));
    for (let i = 0; i < m; i++) {
      for (let j = 0; j < m; j++) {
        matrix[i * m + j] += moves[i] * moves[j];
      }
    }
  }
  return { rows, matrix };
}
