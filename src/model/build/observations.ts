import type { GraphBuilder } from '../ir/builder.ts';
import { isAffine } from '../ir/degree.ts';
import { dependsOn, leavesOf } from '../ir/dependence.ts';
import { differentiate } from '../ir/differentiate.ts';
import type { NodeId } from '../ir/graph.ts';
import type { Continuous } from '../ir/model.ts';
import { createSubstituter } from '../ir/substitute.ts';
import type { ModelBuilder } from './model-builder.ts';

/** How far into a mass function to look for products. Real ones are far shallower. */
const DEEPEST_REWRITE = 12;

/** The SD of a residual error with a constant and a proportional part: as their sum, or from the sum of their variances. */
export function combinedSd(
  g: GraphBuilder,
  adding: 'sds' | 'variances',
  constant: NodeId,
  proportional: NodeId,
): NodeId {
  return adding === 'sds'
    ? g.add(constant, proportional)
    : g.apply('sqrt', g.add(g.square(constant), g.square(proportional)));
}

/** An observation `y` that reads standard normal draws, to first order in them. The `loadings` are its derivatives. */
export function linearised({ g, draws }: ModelBuilder, y: NodeId): { observation: Continuous; loadings: NodeId[] } {
  const atZero = createSubstituter(g, ({ kind }) => (kind === 'draw' ? g.zero : undefined));
  const loadings = draws.map((_, index) => atZero(differentiate(g, [y], g.leaf('draw', index))[0]));
  const parts = loadings.filter((loading) => loading !== g.zero);
  // The sign of an SD has no meaning, so a single part needs no root.
  const sd = parts.length === 1 ? parts[0] : g.apply('sqrt', g.sum(parts.map((part) => g.square(part))));
  return { observation: { type: 'continuous', scale: { kind: 'identity' }, prediction: atZero(y), sd }, loadings };
}

/** The observation `y` for a simulation. If it is normal, the usual sampler draws it, and the kernel reads no draws. */
export function asWritten(model: ModelBuilder, y: NodeId): Continuous {
  const { g, draws } = model;
  const readsUniform = leavesOf(g.graph, [y]).some(
    ({ kind, index }) => kind === 'draw' && draws[index].distribution === 'uniform',
  );
  if (!readsUniform && isAffine(g.graph, [y], dependsOn(g.graph, ['draw']))) {
    return linearised(model, y).observation;
  }
  return { type: 'continuous', scale: { kind: 'identity' }, prediction: y, sd: g.zero };
}

/** The log of exp(−λ)·λ^k/k!, factor by factor, so that a large count does not overflow on the way. */
export function logOfProduct(g: GraphBuilder, product: NodeId): NodeId {
  const split = (id: NodeId, depth: number): { log: NodeId; rest: NodeId } => {
    const node = g.graph[id];
    if (node.op === 'exp') {
      return { log: node.operands[0], rest: g.one };
    }
    if (node.op === 'normalCdf') {
      return { log: g.apply('logNormalCdf', node.operands[0]), rest: g.one };
    }
    const upperTail =
      node.op === 'subtract' && node.operands[0] === g.one && g.operandsOf(node.operands[1], 'normalCdf');
    if (upperTail) {
      return { log: g.apply('logNormalCdf', g.negate(upperTail[0])), rest: g.one };
    }
    if (node.op === 'power') {
      return { log: g.multiply(node.operands[1], g.apply('log', node.operands[0])), rest: g.one };
    }
    if ((node.op !== 'multiply' && node.op !== 'divide') || depth === DEEPEST_REWRITE) {
      return { log: g.zero, rest: id };
    }
    const [a, b] = node.operands.map((operand) => split(operand, depth + 1));
    return {
      log: g.apply(node.op === 'multiply' ? 'add' : 'subtract', a.log, b.log),
      rest: g.apply(node.op, a.rest, b.rest),
    };
  };
  const { log, rest } = split(product, 0);
  return g.add(log, g.apply('log', rest));
}

/** The log of a likelihood that code chooses by conditions, and in which any exponent may be a count. */
export function logOfLikelihood(g: GraphBuilder, likelihood: NodeId): NodeId {
  const logs = new Map<NodeId, NodeId>();
  const reached = new Set([likelihood]);
  for (const id of reached) {
    for (const side of g.operandsOf(id, 'select')?.slice(1) ?? []) {
      reached.add(side);
    }
  }
  for (const id of [...reached].sort((a, b) => a - b)) {
    const [condition, whenTrue, whenFalse] = g.operandsOf(id, 'select') ?? [];
    logs.set(
      id,
      condition === undefined
        ? guardZeroCounts(g, logOfProduct(g, id), () => true)
        : g.select(condition, logs.get(whenTrue) as NodeId, logs.get(whenFalse) as NodeId),
    );
  }
  return logs.get(likelihood) as NodeId;
}

/** Makes k·log(λ) zero at k = 0 even where λ is 0, as it is for a rate times t at the start. */
export function guardZeroCounts(
  g: GraphBuilder,
  logMass: NodeId,
  readsCount = dependsOn(g.graph, ['observed']),
): NodeId {
  const guard = (id: NodeId, depth: number): NodeId => {
    const node = g.graph[id];
    if (node.op === 'multiply' && node.operands.some((operand) => g.operandsOf(operand, 'log'))) {
      const weight = node.operands.find((operand) => readsCount(operand) && !g.operandsOf(operand, 'log'));
      return weight === undefined ? id : g.select(g.apply('equal', weight, g.zero), g.zero, id);
    }
    if ((node.op !== 'add' && node.op !== 'subtract') || depth === DEEPEST_REWRITE) {
      return id;
    }
    return g.apply(node.op, ...node.operands.map((operand) => guard(operand, depth + 1)));
  };
  return guard(logMass, 0);
}
