import { cross } from '../../../numerics/partition.ts';
import type { ModelTerm } from '../plan.ts';
import { type ColumnSet, columnOf } from './frame.ts';
import { partitionBy } from './levels.ts';

/** Each factor that is nested, with those in which it is. */
export type Nests = ReadonlyMap<string, readonly string[]>;

/**
 * Finds nested factors as emmeans does: one is nested in another if each of its levels occurs with just one of the
 * other's, or if the formula has it only within the other, as in `arm / ward`. The compared factor is nested by the
 * data alone, since its two means must be averaged over the same levels wherever both can be.
 */
export function findNests(
  factors: readonly string[],
  compared: string,
  frame: ColumnSet,
  terms: readonly ModelTerm[],
): Nests {
  if (factors.length < 2) {
    return new Map();
  }
  const partitions = factors.map((name) => partitionBy(columnOf(frame, name)));
  const byFormula = factors.map((name) => enclosingInFormula(name, terms));
  const isNested = (inner: number, outer: number): boolean => {
    if (inner === outer || partitions[outer].count < 2) {
      return false;
    }
    if (cross(partitions[inner], partitions[outer]).count === partitions[inner].count) {
      return true;
    }
    const isMutual = byFormula[outer].includes(factors[inner]);
    return factors[inner] !== compared && byFormula[inner].includes(factors[outer]) && !isMutual;
  };
  const nests = factors.map((name, inner) => [name, factors.filter((_, outer) => isNested(inner, outer))] as const);
  return new Map(nests.filter(([, outers]) => outers.length > 0));
}

/** The columns that keep all their levels in the smallest terms that have this one. */
function enclosingInFormula(name: string, terms: readonly ModelTerm[]): string[] {
  const isOwn = ({ variable }: ModelTerm[number]): boolean => variable.columns.includes(name);
  const own = terms.filter((term) => term.some(isOwn));
  const contrasted = own.filter((term) => term.some((part) => isOwn(part) && !part.full));
  const sets = (contrasted.length > 0 ? contrasted : own).map((term) =>
    term.flatMap((part) => (part.full && !isOwn(part) ? part.variable.columns : [])),
  );
  const isLeast = (set: string[]): boolean =>
    !sets.some((other) => other.length < set.length && other.every((column) => set.includes(column)));
  return sets.filter(isLeast).flat();
}

/** The factors that take part in a nest, each after those in which it is nested, as far as there is such an order. */
export function outermostFirst(nests: Nests): string[] {
  const waiting = new Set([...nests.values(), [...nests.keys()]].flat());
  const ordered: string[] = [];
  while (waiting.size > 0) {
    const free = [...waiting].find((name) => !nests.get(name)?.some((outer) => waiting.has(outer)));
    const [next] = free === undefined ? waiting : [free];
    ordered.push(next);
    waiting.delete(next);
  }
  return ordered;
}
