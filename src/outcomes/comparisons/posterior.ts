import type { DataCut } from '../data-cut.ts';
import type { GroupComparison } from '../plan.ts';
import type { TestInput } from '../tests/group-test.ts';
import { bestAmong, predictiveOf } from '../tests/posterior/posterior.ts';
import type { Priors } from '../tests/posterior/priors.ts';
import { testInputOf } from './group-tests.ts';

const inputOf = (comparison: GroupComparison, cut: DataCut): TestInput<Priors> =>
  testInputOf(comparison, cut) as TestInput<Priors>;

/**
 * Under `test: posterior`, the chance that a group's row will succeed once all the subjects have the outcome. `planned`
 * is every group's final size. It is NaN if the row cannot be tested yet.
 */
export function predictiveProbability(
  comparison: GroupComparison,
  cut: DataCut,
  group: number,
  planned: readonly number[],
): number {
  return predictiveOf(inputOf(comparison, cut), group, comparison.reference, planned);
}

/** Under `test: posterior`, each of these groups' chance of being the best of them. There are none while a mean lacks its SD. */
export function chancesOfBest(
  comparison: GroupComparison,
  cut: DataCut,
  groups: readonly number[],
): readonly number[] | undefined {
  return bestAmong(inputOf(comparison, cut), groups);
}
