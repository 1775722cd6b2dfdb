/**
 * Covariance matrices among the population parameters. An uncertain covariance is drawn as a partial correlation: with
 * LL′ the matrix, Lᵢⱼ over the root of what the row's earlier elements leave of its variance. Any values between −1 and 1
 * give a valid matrix.
 */
import type { Model, VarianceBlock } from '../model/ir/model.ts';
import { choleskySemidefinite, dot } from '../numerics/dense.ts';

export function isValidBlock({ parameters }: VarianceBlock, values: ArrayLike<number>): boolean {
  const n = parameters.length;
  const matrix = new Float64Array(n * n);
  for (const [i, row] of parameters.entries()) {
    matrix.set(
      row.map((parameter) => values[parameter]),
      i * n,
    );
  }
  return choleskySemidefinite(matrix, n) >= 0;
}

/** Whether a parameter describes the spread of the random effects, and not that of the residual errors. */
export function describesEffects({ parameters, varianceBlocks }: Model, parameter: number): boolean {
  const block = varianceBlocks.find((one) => one.parameters.some((row) => row.includes(parameter)));
  return block ? block.of === 'effects' : ['sd', 'variance', 'correlation'].includes(parameters[parameter].role);
}

/** Turns the listed covariances into partial correlations, in place, or turns them back. */
export function convertCovariances(
  { varianceBlocks }: Model,
  listed: readonly number[],
  values: Float64Array,
  to: 'partial' | 'covariance',
): void {
  for (const { parameters } of listed.length > 0 ? varianceBlocks : []) {
    const factor = parameters.map((row) => new Float64Array(row.length));
    for (const [i, row] of parameters.entries()) {
      let left = values[row[i]];
      for (let j = 0; j < i; j++) {
        const [isListed, shared, pivot] = [listed.includes(row[j]), dot(factor[i], factor[j], j), factor[j][j]];
        if (isListed && to === 'covariance') {
          values[row[j]] = shared + values[row[j]] * Math.sqrt(left) * pivot;
        }
        factor[i][j] = pivot > 0 ? (values[row[j]] - shared) / pivot : 0;
        if (isListed && to === 'partial') {
          values[row[j]] = factor[i][j] / Math.sqrt(left);
        }
        left -= factor[i][j] ** 2;
      }
      factor[i][i] = Math.sqrt(left);
    }
  }
}
