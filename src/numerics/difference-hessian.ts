import type { Objective } from './minimize.ts';

/**
 * Writes the Hessian at `point` by central differences of the exact gradient, with steps of `step` times each
 * variable's size, or of `step` for one below 1. Given the `gradient` at the point, forward differences halve the cost.
 * The objective is left evaluated elsewhere. Where it is not finite, neither is the Hessian.
 */
export function differenceHessian(
  objective: Objective,
  point: Float64Array,
  hessian: Float64Array,
  { step = 1e-4, gradient }: { readonly step?: number; readonly gradient?: Float64Array } = {},
): void {
  const n = point.length;
  const moved = point.slice();
  const above = new Float64Array(n);
  const below = gradient ?? new Float64Array(n);
  for (let i = 0; i < n; i++) {
    const move = step * Math.max(1, Math.abs(point[i]));
    moved[i] = point[i] + move;
    let finite = Number.isFinite(objective(moved, above));
    moved[i] = point[i] - move;
    if (!gradient) finite &&= Number.isFinite(objective(moved, below));
    moved[i] = point[i];
    const width = finite ? (gradient ? move : 2 * move) : Number.NaN;
    for (let j = 0; j < n; j++) hessian[i * n + j] = (above[j] - below[j]) / width;
    for (let j = 0; j < i; j++) hessian[i * n + j] = hessian[j * n + i] = (hessian[i * n + j] + hessian[j * n + i]) / 2;
  }
}
