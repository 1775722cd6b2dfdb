import type { NodeId } from '../ir/graph.ts';
import { choleskyNodes, ratioOrZero } from '../ir/matrix.ts';
import type { Named, RandomEffect, StatedValue, VarianceBlock } from '../ir/model.ts';
import { LOG_SCALE, type ModelBuilder } from './model-builder.ts';

/** A covariance matrix's lower triangle, by rows. */
type Triangle<Element> = readonly (readonly Element[])[];

/** How a block's numbers are written: as a Cholesky factor, or with SDs on the diagonal and correlations off it. */
interface BlockForm {
  readonly cholesky: boolean;
  readonly sds: boolean;
  readonly correlations: boolean;
}

export function covariancesOf(numbers: Triangle<number>, { cholesky, sds, correlations }: BlockForm): number[][] {
  if (cholesky) {
    return numbers.map((row) => row.map((_, j) => numbers[j].reduce((sum, value, k) => sum + value * row[k], 0)));
  }
  const variances = numbers.map((row, i) => (sds ? row[i] ** 2 : row[i]));
  const scale = (i: number, j: number): number => (correlations ? Math.sqrt(Math.abs(variances[i] * variances[j])) : 1);
  return numbers.map((row, i) => row.map((value, j) => (i === j ? variances[i] : value * scale(i, j))));
}

/** Adds a population parameter for each variance and covariance, and gives their leaves. */
export function addVarianceBlock(
  model: ModelBuilder,
  of: VarianceBlock['of'],
  rows: Triangle<Named & StatedValue>,
): Triangle<NodeId> {
  const block = rows.map((row, i) =>
    row.map(({ name, place, ...stated }, j) => {
      const node = model.addParameter({ name, place }, stated);
      model.noteRole(node, i === j ? 'variance' : 'covariance', i === j ? LOG_SCALE : { kind: 'identity' });
      return node;
    }),
  );
  const indexOf = (node: NodeId): number => (model.g.graph[node] as { index: number }).index;
  model.varianceBlocks.push({ of, parameters: block.map((row) => row.map(indexOf)) });
  return block;
}

/** New random effects with the block's covariance. One block may serve several sets of effects. */
export function addEffects(
  model: ModelBuilder,
  block: Triangle<NodeId>,
  names: readonly Named[],
  level: RandomEffect['level'],
): NodeId[] {
  const { g } = model;
  const first = model.effects.length;
  const sds = block.map((row, i) => g.apply('sqrt', row[i]));
  return names.map(({ name, place }, i) => {
    const effect = model.addEffect({ name, place, level, sd: sds[i] });
    for (let j = 0; j < i; j++) {
      const value = ratioOrZero(g, block[i][j], g.multiply(sds[i], sds[j]));
      model.addCorrelation({ effects: [first + i, first + j], value, place });
    }
    return effect;
  });
}

/** Residual errors with the block's covariance, as formulas of standard normal draws. */
export function addErrors(model: ModelBuilder, block: Triangle<NodeId>, names: readonly Named[]): NodeId[] {
  const { g } = model;
  const draws = names.map((named) => model.addDraw(named, 'normal'));
  return choleskyNodes(g, block).map((row) => g.sum(row.map((entry, k) => g.multiply(entry, draws[k]))));
}
