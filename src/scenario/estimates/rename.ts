import type { Site } from '../../errors/site.ts';
import type { Covariance, Draws, Estimates, StoredScale } from '../../formats/estimates/estimates.ts';
import type { Expression } from '../../model/expression/expression.ts';
import { lowerExpression } from '../../model/expression/lower.ts';
import { parseExpression } from '../../model/expression/parse.ts';
import { GraphBuilder } from '../../model/ir/builder.ts';
import { leavesOf } from '../../model/ir/dependence.ts';
import { differentiate } from '../../model/ir/differentiate.ts';
import { compileNodes } from '../../model/ir/emit.ts';
import type { NodeId } from '../../model/ir/graph.ts';

/** NONMEM's control streams write THETA(1) and either triangle of OMEGA; its output has THETA1 and the lower one. */
function spellingsOf(name: string): string[] {
  return [name, name.replace(/^THETA\((\d+)\)$/, 'THETA$1'), name.replace(/\((\d+),(\d+)\)$/, '($2,$1)')];
}

/** Estimates under the model's names, each an expression of the file's. The delta method carries the covariance. */
export function renameEstimates(
  estimates: Estimates,
  written: Readonly<Record<string, unknown>>,
  site: Site,
): Estimates {
  const sources = [...estimates.values.keys()];
  const builder = new GraphBuilder();
  const leafOf = (name: string): NodeId => builder.leaf('argument', sources.indexOf(name));
  const lower = (expression: Expression): NodeId =>
    lowerExpression(expression, builder, {
      names: () => sources,
      lookup(name) {
        const source = spellingsOf(name).find((spelling) => estimates.values.has(spelling));
        return source === undefined ? undefined : { node: leafOf(source) };
      },
    });
  const entries = site.entries(written);
  const names = entries.map(([name]) => name);
  const roots = entries.map(([, , at]) => lower(parseExpression(at.source())));
  const point = Float64Array.from(estimates.values.values());
  const evaluate = (nodes: readonly NodeId[]): Float64Array => {
    const out = new Float64Array(nodes.length);
    compileNodes(builder.graph, nodes)(point, out);
    return out;
  };
  const values = evaluate(roots);
  const undefinedAt = values.findIndex((value) => !Number.isFinite(value));
  if (undefinedAt >= 0) {
    entries[undefinedAt][2].fail(`this is ${values[undefinedAt]} at the file's estimates`);
  }
  const readsAny = (root: NodeId, among: readonly string[]): boolean =>
    leavesOf(builder.graph, [root]).some(({ index }) => among.includes(sources[index]));
  const { covariance, readDraws, withoutError, scales } = estimates;
  // Only a name that stands for one of the file's, unchanged, has its scale.
  const scaleOf = (root: NodeId): StoredScale | undefined =>
    scales?.get(sources.find((source) => leafOf(source) === root) ?? '');
  const slopes = covariance?.names.map((source) => evaluate(differentiate(builder, roots, leafOf(source))));
  return {
    values: new Map(names.map((name, position) => [name, values[position]])),
    covariance: covariance && slopes && carryCovariance(covariance, names, slopes),
    withoutError: names.filter((_, position) => readsAny(roots[position], withoutError)),
    scales: new Map(
      names.flatMap((name, position) => {
        const scale = scaleOf(roots[position]);
        return scale ? [[name, scale]] : [];
      }),
    ),
    readDraws: readDraws && (() => ({ names, ...carryDraws(readDraws(), sources, point, roots, builder) })),
  };
}

/** J·C·Jᵀ, for the names that vary at all. `slopes[k][i]` is the derivative of name i by source k. */
function carryCovariance(
  { matrix }: Covariance,
  names: readonly string[],
  slopes: readonly Float64Array[],
): Covariance | undefined {
  const n = slopes.length;
  const varying = names
    .map((name, position) => ({ name, gradient: Float64Array.from(slopes, (slope) => slope[position]) }))
    .filter(({ gradient }) => gradient.some((slope) => slope !== 0));
  if (varying.length === 0) {
    return undefined;
  }
  // A covariance that is not known spoils only the cells that depend on it.
  const along = (gradient: Float64Array, term: (k: number) => number): number =>
    gradient.reduce((sum, slope, k) => (slope === 0 ? sum : sum + slope * term(k)), 0);
  const cell = (i: number, j: number): number =>
    along(varying[Math.max(i, j)].gradient, (k) => along(varying[Math.min(i, j)].gradient, (l) => matrix[k * n + l]));
  return {
    names: varying.map(({ name }) => name),
    matrix: Float64Array.from(varying.flatMap((_, i) => varying.map((_, j) => cell(i, j)))),
  };
}

function carryDraws(
  draws: Draws,
  sources: readonly string[],
  point: Float64Array,
  roots: readonly NodeId[],
  { graph }: GraphBuilder,
): Omit<Draws, 'names'> {
  const evaluate = compileNodes(graph, roots);
  const slots = draws.names.map((name) => sources.indexOf(name));
  const row = point.slice();
  const values = new Float64Array(draws.count * roots.length);
  for (let draw = 0; draw < draws.count; draw++) {
    for (const [column, slot] of slots.entries()) {
      if (slot >= 0) {
        row[slot] = draws.values[draw * slots.length + column];
      }
    }
    evaluate(row, values, draw * roots.length);
  }
  return { count: draws.count, values };
}
