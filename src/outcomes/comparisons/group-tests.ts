import type { DataCut } from '../data-cut.ts';
import type { ContrastComparison, GroupComparison } from '../plan.ts';
import { testedStatistic } from '../statistics/table.ts';
import { contrastsTest } from '../tests/contrasts.ts';
import { type GroupTest, lacking, type TestInput, testFamily } from '../tests/group-test.ts';
import { oneSampleTest, onOwnScale, testedMoments } from '../tests/means.ts';
import { GROUP_TESTS } from '../tests/table.ts';
import type { Test, Untestable } from '../tests/test.ts';

export function testInputOf(comparison: GroupComparison, cut: DataCut): TestInput {
  const endpoint = cut.plan.endpoints[comparison.endpoint];
  return { comparison, endpoint, statistic: testedStatistic(endpoint), options: comparison.options, cut };
}

/** A test for each group of the comparison's family. Under Dunnett's adjustment, their p-values are adjusted. */
export function groupTests(comparison: GroupComparison, cut: DataCut): (Test | Untestable)[] {
  const { reference } = comparison;
  const input = testInputOf(comparison, cut);
  const { statistic } = input;
  const { compare, alone }: GroupTest = GROUP_TESTS[comparison.test];
  if (compare && reference !== undefined) {
    return compare(input, reference);
  }
  // Only the `precision` of a group's mean has neither a reference nor a test of one group.
  return testFamily(input, (group) =>
    alone && !comparison.hypothesis.precision
      ? alone(group, input)
      : onOwnScale(oneSampleTest(testedMoments(group, statistic)), statistic),
  );
}

export function doseResponseTest(comparison: ContrastComparison, cut: DataCut): Test | Untestable {
  const endpoint = cut.plan.endpoints[comparison.endpoint];
  const samples = cut.samplesOf(endpoint.outcome);
  const groups = comparison.groups.map((group) => testedMoments(samples[group], testedStatistic(endpoint)));
  return groups.some(({ n }) => n === 0) ? lacking(cut, endpoint) : contrastsTest(groups, comparison.shapes);
}
