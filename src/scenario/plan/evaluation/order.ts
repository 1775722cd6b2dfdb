import { LIMITS } from '../../../errors/limits.ts';
import type { Site } from '../../../errors/site.ts';

export interface Dependent {
  readonly name: string;
  readonly site: Site;
  /** The indices of those that it needs. */
  readonly needs: readonly number[];
}

/** The `wanted` and all that they need, each after its needs. A circle is an error. */
export function dependencyOrder(nodes: readonly Dependent[], wanted: Iterable<number> = nodes.keys()): number[] {
  const order = new Set<number>();
  const path: number[] = [];
  const visit = (index: number): void => {
    if (order.has(index)) {
      return;
    }
    const site: Site = nodes[index].site;
    if (path.includes(index)) {
      const circle = [...path.slice(path.indexOf(index)), index].map((step) => nodes[step].name);
      site.fail(`'${nodes[index].name}' depends on itself: ${circle.join(' → ')}`);
    }
    if (path.push(index) > LIMITS.nesting) {
      site.fail(`these depend on each other past the limit of ${LIMITS.nesting} deep`);
    }
    nodes[index].needs.forEach(visit);
    path.pop();
    order.add(index);
  };
  for (const index of wanted) {
    visit(index);
  }
  return [...order];
}
