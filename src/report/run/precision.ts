import { groupBy } from '../../numerics/group-by.ts';
import type { PointResult } from '../../result/result.ts';
import { formatCount, formatNumber, listOf } from '../format.ts';
import { type EstimateEntry, errorSd } from './key-terms.ts';
import { bracket, type Simulated, simulatedSd } from './monte-carlo.ts';
import { where } from './phrases.ts';
import { formatValue, labelOf, type Sweep, type SweepAxis, subjectsOf } from './sweep.ts';

const MOST_CASES = 3;

export const sdOf = ({ row }: EstimateEntry): Simulated => simulatedSd(errorSd(row) ?? Infinity, row.fits);

/** How far along the axis one analysis stays as precise as `standard`, and how far Monte Carlo error might move that. */
function reachClause(entries: readonly EstimateEntry[], standard: EstimateEntry, axis: SweepAxis): string {
  const toBeat = sdOf(standard);
  const lastBefore = (fails: (sd: Simulated) => boolean): PointResult | undefined => {
    const index = entries.findIndex((entry) => fails(sdOf(entry)));
    return entries[(index < 0 ? entries.length : index) - 1]?.point;
  };
  const clearly = lastBefore(({ upper }) => upper >= toBeat.lower);
  const likely = lastBefore(({ value }) => value > toBeat.value);
  const possibly = lastBefore(({ lower }) => lower > toBeat.upper);
  const { item } = entries[0];
  const at = (point: PointResult): string => formatValue(axis.valueAt(point));
  if (!possibly) {
    return `${item} does not match it`;
  }
  if (!clearly || !likely) {
    return `${item} is within Monte Carlo error of it up to ${axis.title} = ${at(possibly)}`;
  }
  const fewer = subjectsOf(standard.point) - subjectsOf(likely);
  const doubt = clearly !== possibly && `Monte Carlo error allows ${at(clearly)} to ${at(possibly)}`;
  const spared = fewer === 0 ? 'every subject' : `${formatCount(fewer)} fewer subjects`;
  return `${item} matches it up to ${axis.title} = ${at(likely)}${bracket(spared, doubt)}`;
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
