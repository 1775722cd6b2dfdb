import type { ComparisonPlan, JointComparison } from '../plan.ts';
import type { Decision } from '../replicate-result.ts';
import { bareDecision, type ComparisonRow } from './hypothesis-test.ts';

/** A joint comparison is undecided only if its undecided parts could turn it. */
function decide(rule: JointComparison['rule'], parts: readonly Decision[]): Decision['decision'] {
  const has = (decision: Decision['decision']): boolean => parts.some((part) => part.decision === decision);
  if (rule === 'any' && has('success')) {
    return 'success';
  }
  if (rule === 'all' && has('failure')) {
    return 'failure';
  }
  if (rule === 'agree' && has('success') && has('failure')) {
    return 'failure';
  }
  if (has('undecided') || parts.length === 0) {
    return 'undecided';
  }
  return rule === 'any' ? 'failure' : 'success';
}

export const NO_SUBJECTS = 'a group has no subjects';

/** The rows of every comparison. Those of a joint one follow from its members', and `rowsOfTest` gives the others. */
export function rowsOfAll(
  comparisons: readonly ComparisonPlan[],
  rowsOfTest: (test: Exclude<ComparisonPlan, JointComparison>, index: number) => Decision[],
): Decision[][] {
  const known: Decision[][] = [];
  const rowsOf = (index: number): Decision[] => {
    const comparison = comparisons[index];
    known[index] ??=
      comparison.kind === 'joint'
        ? joinRows(comparison, comparison.members.flatMap(rowsOf))
        : rowsOfTest(comparison, index);
    return known[index];
  };
  return comparisons.map((_, index) => rowsOf(index));
}

/** The rows of `all`, `any` or `agree`, from those of its members. A row without a group goes with every group. */
function joinRows(comparison: JointComparison & { readonly name: string }, members: readonly Decision[]): Decision[] {
  const { name, rule } = comparison;
  const rows = comparison.groups.map((group) =>
    join(
      { name, group },
      rule,
      members.filter((part) => part.group === group || part.group === null),
    ),
  );
  return comparison.overGroups ? [overGroups(name, comparison.overGroups, rows)] : rows;
}

function join(
  row: Pick<ComparisonRow, 'name' | 'group'>,
  rule: JointComparison['rule'],
  parts: readonly Decision[],
): Decision {
  const joined = bareDecision(row, decide(rule, parts));
  if (joined.decision !== 'undecided') {
    return joined;
  }
  return { ...joined, reason: parts.find(({ reason }) => reason)?.reason ?? NO_SUBJECTS };
}

/** The groups of one comparison as one row, with the p-value and the side of the group that settles it. */
export function overGroups(name: string, rule: 'any' | 'all', groups: readonly Decision[]): Decision {
  const joined = { ...join({ name, group: null }, rule, groups), groups };
  const settling = groups.filter(({ decision }) => decision === joined.decision);
  if (joined.decision === 'undecided') {
    return joined;
  }
  const { p, side } = settling.reduce((a, b) => ((rule === 'any' ? b.p < a.p : b.p > a.p) ? b : a));
  return { ...joined, p, side };
}
