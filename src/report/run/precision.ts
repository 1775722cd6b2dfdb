import { groupBy } from '../../numerics/group-by.ts';
import { formatCount, formatNumber, listOf } from '../format.ts';
import { type EstimateEntry, errorSd } from './key-terms.ts';
import { where } from './phrases.ts';
import { formatValue, labelOf, type Sweep, type SweepAxis, subjectsOf } from './sweep.ts';

const MOST_CASES = 3;

/** How far along the axis one analysis stays as precise as `standard`. */
function reachClause(entries: readonly EstimateEntry[], standard: EstimateEntry, axis: SweepAxis): string {
  const worse = entries.findIndex(({ row }) => (errorSd(row) ?? Infinity) > (errorSd(standard.row) ?? 0));
  const { item } = entries[0];
  if (worse === 0) {
    return `${item} does not match it`;
  }
  const { point } = entries[(worse < 0 ? entries.length : worse) - 1];
  const fewer = subjectsOf(standard.point) - subjectsOf(point);
  if (fewer === 0) {
    return `${item} matches it only with every subject`;
  }
  return `${item} matches it up to ${axis.title} = ${formatValue(axis.valueAt(point))} (${formatCount(fewer)} fewer subjects)`;
}

/** Where a sweep takes subjects away: how many the other analyses can spare, at the precision of the first with all. */
export function sparedSentences(term: string, entries: readonly EstimateEntry[], { axes }: Sweep): string[] {
  const axis = axes.find(({ sizes, curve }) => sizes && curve);
  if (!axis) {
    return [];
  }
  const others = axes.filter((other) => other !== axis);
  const cases = [...groupBy(entries, ({ point }) => labelOf(point, others)).values()];
  return cases.slice(0, MOST_CASES).flatMap((own) => {
    const [[standard], ...rivals] = groupBy(own, ({ item }) => item).values();
    const shrinking = subjectsOf(own[own.length - 1].point) < subjectsOf(standard.point);
    if (!shrinking || rivals.length === 0) {
      return [];
    }
    const start = `${axis.title} = ${formatValue(axis.valueAt(standard.point))}${where(standard.point, { axes: others })}`;
    const clauses = rivals.map((rival) => reachClause(rival, standard, axis));
    return `At ${start}, ${standard.item} estimates ${term} with an SD of ${formatNumber(errorSd(standard.row))}; ${listOf(clauses)}.`;
  });
}
