import type { Objective } from './minimize.ts';

export interface Differencing {
  readonly step?: number;
  readonly gradient?: Float64Array;
  /** Called after each evaluation with its weight in the variable's difference, to differentiate other things too. */
  readonly visit?: (variable: number, weight: number) => void;
}

/**
 * Writes the Hessian at `point` by central differences of the exact gradient, with steps of `step` times each
 * variable's size, or of `step` for one below 1. Given the `gradient` at the point, forward differences halve the cost.
 * The objective is left evaluated elsewhere. Where it is not finite, neither is the Hessian.
 */
export function differenceHessian(
  objective: Objective,
  point: Float64Array,
  hessian: Float64Array,
  { step = 1e-4, gradient, visit }: Differencing = {},
): void {
  const n = point.length;
  const moved = point.slice();
  const above = new Float64Array(n);
  const below = gradient ?? new Float64Array(n);
  for (let i = 0; i < n; i++) {
    const move = step * Math.max(1, Math.abs(point[i]));
    const weight = gradient ? 1 / move : 0.5 / move;
    moved[i] = point[i] + move;
    let finite = Number.isFinite(objective(moved, above));
    visit?.(i, weight);
    if (!gradient) {
      moved[i] = point[i] - move;
      finite &&= Number.isFinite(objective(moved, below));
      visit?.(i, -weight);
    }
    moved[i] = point[i];
    for (let j = 0; j < n; j++) {
      hessian[i * n + j] = finite ? (above[j] - below[j]) * weight : Number.NaN;
    }
    for (let j = 0; j < i; j++) {
      hessian[i * n + j] = hessian[j * n + i] = (hessian[i * n + j] + hessian[j * n + i]) / 2;
    }
  }
}
