import type { ComparisonDefinition, PointResult } from '../../result/result.ts';
import { directionOf, nullValue } from '../criterion.ts';

/**
 * Whether a comparison claims what is false of groups that were dealt at random. Non-inferiority and equivalence are
 * true of them, and a claim about one group alone may be.
 */
export function isFalseOfDealtGroups(row: ComparisonDefinition, point: PointResult): boolean {
  const { test, of, alternative, margins, measure, addedEffect } = row;
  if (test === 'all' || test === 'any') {
    const isFalse = (name: string): boolean =>
      point.comparisons.some((member) => member.name === name && isFalseOfDealtGroups(member, point));
    return test === 'all' ? of.some(isFalse) : of.every(isFalse);
  }
  if (test === 'agree' || addedEffect || measure === 'value' || alternative === 'precision') return false;
  const none = nullValue(row);
  const [margin = none, upper = none] = margins;
  if (alternative === 'equivalence') return none <= margin || none >= upper;
  const side = directionOf(row);
  return side === 0 ? margin === none : side * (none - margin) <= 0;
}
