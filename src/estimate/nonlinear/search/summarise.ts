import { multiply } from '../../../numerics/dense.ts';
import type { Estimates } from '../estimates.ts';
import type { Curvature } from './curvature.ts';
import { unidentifiedEntries } from './identify.ts';
import type { Surface } from './surface.ts';

/** The estimates at a maximum where the surface is anchored: their marks, and the covariance of the unmarked ones. */
export function summarise(surface: Surface, point: Float64Array, cost: number, curvature: Curvature): Estimates {
  const { active } = surface.coordinates;
  const { parameters } = surface.likelihood.joint.plan;
  const pinned = active.filter((_, k) => !surface.moving.includes(k));
  const unknown = unidentifiedEntries(surface, point, cost, curvature).map((k) => surface.row(k));
  const marks: Estimates['marks'] = new Map([
    ...pinned.map((row) => [row, 'boundary'] as const),
    ...unknown.map((row) => [row, 'unidentified'] as const),
  ]);
  const names = (rows: readonly number[]): string => rows.map((row) => parameters[row].name).join(', ');
  const reasons = [
    pinned.length > 0 && `${names(pinned)} ${pinned.length > 1 ? 'are' : 'is'} on a boundary`,
    unknown.length > 0 && `the data cannot identify ${names(unknown)}`,
  ];
  const values = surface.values(point);
  // A correlation on its boundary was kept a hair inside it.
  for (const row of pinned) {
    const { low, high } = parameters[row];
    if (high - low <= 2)
      values[row] = [low, high].find((end) => Math.abs(end) === 1 && Math.abs(values[row] - end) < 1e-8) ?? values[row];
  }
  return {
    status: marks.size > 0 ? 'boundary' : 'converged',
    reason: reasons.filter(Boolean).join(', and ') || undefined,
    values,
    cost: cost + surface.jumps,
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

/** J H⁻¹ J', which at a maximum is the inverse of the observed information on the parameters' own scales. */
function covarianceOf(
  surface: Surface,
  point: Float64Array,
  { inverse }: Curvature,
  rows: readonly number[],
): Estimates['covariance'] {
  const [n, m] = [point.length, rows.length];
  const jacobian = surface.jacobian(point, rows);
  const left = new Float64Array(m * n);
  multiply(jacobian, inverse, m, n, n, left);
  const matrix = new Float64Array(m * m);
  for (let i = 0; i < m; i++) {
    for (let j = 0; j <= i; j++) {
      for (let k = 0; k < n; k++) matrix[i * m + j] += left[i * n + k] * jacobian[j * n + k];
      matrix[j * m + i] = matrix[i * m + j];
    }
  }
  return { rows, matrix };
}
