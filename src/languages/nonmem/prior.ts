/** The penalty of $PRIOR NWPRI: minus twice the logarithm of a normal prior on THETA and inverse Wisharts, without constants. */
import { InputError, type Place } from '../../errors/input-error.ts';
import type { GraphBuilder } from '../../model/ir/builder.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import { choleskyNodes } from '../../model/ir/matrix.ts';
import type { Block, Element } from './blocks.ts';
import type { Parameters, PriorValues, WishartValues } from './parameters.ts';
import type { Matrix, Population } from './population.ts';

export function penaltyOf(g: GraphBuilder, parameters: Parameters, prior: PriorValues, population: Population): NodeId {
  return g.sum([
    ...normalTerms(g, parameters, prior, population.thetas),
    ...wishartTerms(g, parameters.omegas, population.omega, prior.omega),
    ...wishartTerms(g, parameters.sigmas, population.sigma, prior.sigma),
  ]);
}

function constantOf(g: GraphBuilder, { value, place }: Element): NodeId {
  if (value === undefined) {
    throw new InputError('a prior needs its values', place);
  }
  return g.constant(value);
}

/** The solution x of L·x = b, for a lower triangle L. */
function solved(g: GraphBuilder, factor: readonly (readonly NodeId[])[], b: readonly NodeId[]): NodeId[] {
  const x: NodeId[] = [];
  for (const [i, row] of factor.entries()) {
    x.push(g.divide(g.subtract(b[i], g.sum(x.map((known, k) => g.multiply(row[k], known)))), row[i]));
  }
  return x;
}

function definiteFactor(g: GraphBuilder, matrix: readonly (readonly NodeId[])[], place: Place): NodeId[][] {
  const factor = choleskyNodes(g, matrix);
  if (!factor.every((row, i) => (g.constantOf(row[i]) as number) > 0)) {
    throw new InputError("this block of the prior's matrix is not positive definite", place);
  }
  return factor;
}

/** The squares that add up to (θ − m)ᵀV⁻¹(θ − m). The rows of fixed THETAs are left out. */
function normalTerms(g: GraphBuilder, { thetas }: Parameters, prior: PriorValues, nodes: readonly NodeId[]): NodeId[] {
  if (prior.means.length > thetas.length) {
    throw new InputError(`the prior has more means than the ${thetas.length} THETAs`, prior.means[thetas.length].place);
  }
  let next = 0;
  return prior.covariance.flatMap(({ rows, place }) => {
    const first = next;
    next += rows.length;
    const free = [...rows.keys()].filter((i) => !thetas[first + i].fixed);
    const covariance = free.map((i, at) => free.slice(0, at + 1).map((j) => constantOf(g, rows[i][j])));
    const gaps = free.map((i) => g.subtract(nodes[first + i], constantOf(g, prior.means[first + i])));
    return solved(g, definiteFactor(g, covariance, place), gaps).map((x) => g.square(x));
  });
}

/** For each block Ω that is estimated, ν·(log det Ω + trace Ω⁻¹Ω₀). */
function wishartTerms(g: GraphBuilder, stated: readonly Block[], matrix: Matrix, prior: WishartValues): NodeId[] {
  const degrees = [...prior.degrees];
  return prior.modes.flatMap((mode, at) => {
    const size = mode.rows.length;
    if (stated[at]?.rows.length !== size || stated[at].same !== mode.same) {
      throw new InputError(
        'the blocks of a prior must have the sizes and the SAME of the blocks that they are for',
        mode.place,
      );
    }
    const freedom = mode.same ? undefined : degrees.shift();
    // With −n − 1 degrees of freedom the prior is flat.
    if (!freedom || freedom.value === -size - 1 || stated[at].rows[0][0].fixed) {
      return [];
    }
    if (!((freedom.value ?? 0) > 0)) {
      throw new InputError("a prior's degrees of freedom must be above 0", freedom.place);
    }
    const modeFactor = definiteFactor(
      g,
      mode.rows.map((row) => row.map((one) => constantOf(g, one))),
      mode.place,
    );
    const factor = choleskyNodes(g, matrix.blocks[at]);
    const logDeterminant = factor.map((row, i) => g.apply('log', g.square(row[i])));
    const trace = factor.flatMap((_, j) =>
      solved(
        g,
        factor,
        modeFactor.map((row) => row[j] ?? g.zero),
      ),
    );
    return g.multiply(constantOf(g, freedom), g.sum([...logDeterminant, ...trace.map((x) => g.square(x))]));
  });
}
