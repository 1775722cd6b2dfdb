import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { listed } from '../../../keys/variants.ts';
import type { GraphNode, NodeTest } from '../../../outcomes/comparisons/graph.ts';
import type { EvaluationContext } from '../../../outcomes/context.ts';
import type { ComparisonPlan } from '../../../outcomes/plan.ts';
import type { GroupTest } from '../../../outcomes/tests/group-test.ts';
import { GROUP_TESTS } from '../../../outcomes/tests/table.ts';

const MOST_NODES = 100;

interface ComparisonRow {
  readonly comparison: number;
  readonly group: string | null;
}

/** Collects a graph's nodes as they are named, and refuses what cannot be one. */
export class GraphNodes {
  readonly nodes: GraphNode[] = [];
  /** The comparisons whose tests the nodes decide, by their index. */
  readonly tested = new Set<number>();

  constructor(
    private readonly comparisons: readonly ComparisonPlan[],
    private readonly context: EvaluationContext,
  ) {}

  /** The index of the node with this name. `fail` throws an error where the name stands. */
  indexOf(name: string, fail: Site['fail']): number {
    const row = this.rowNamed(name, fail);
    const known = this.find(row);
    return known >= 0 ? known : this.add(row, fail);
  }

  /** The other rows of the nodes' comparisons have no alpha of their own, so they are nodes too, unless they are empty. */
  addOtherRows(fail: Site['fail']): void {
    for (const comparison of this.tested) {
      for (const group of this.comparisons[comparison].rows) {
        const row = { comparison, group };
        const tests = this.testsOf(row, fail);
        if (tests.length > 0 && !this.holderOf(tests)) {
          this.add(row, fail);
        }
      }
    }
  }

  private find({ comparison, group }: ComparisonRow): number {
    return this.nodes.findIndex((node) => node.name === this.comparisons[comparison].name && node.group === group);
  }

  private add(row: ComparisonRow, fail: Site['fail']): number {
    const node = { name: this.comparisons[row.comparison].name, group: row.group, tests: this.testsOf(row, fail) };
    const holder = this.holderOf(node.tests);
    if (holder) {
      fail(`'${labelOf(node)}' and '${labelOf(holder)}' share a test, which can belong to only one node`);
    }
    if (this.nodes.length === MOST_NODES) {
      fail(`a graph can have at most ${MOST_NODES} nodes`);
    }
    return this.nodes.push(node) - 1;
  }

  private holderOf(tests: readonly NodeTest[]): GraphNode | undefined {
    return this.nodes.find((node) => node.tests.some((one) => tests.some((other) => isSame(one, other))));
  }

  private rowNamed(name: string, fail: Site['fail']): ComparisonRow {
    const { comparisons } = this;
    const labelled = comparisons.flatMap(({ name, rows }, comparison) =>
      rows.map((group) => ({ comparison, group, label: labelOf({ name, group }) })),
    );
    const whole = labelled.filter(({ comparison }) => comparisons[comparison].name === name);
    if (whole.length > 1) {
      const labels = whole.map(({ label }) => `'${label}'`);
      fail(`'${name}' has a row for each group, and each row is a node: name ${listed(labels, 'or')}`);
    }
    const row = whole[0] ?? labelled.find(({ label }) => label === name);
    if (row) {
      return row;
    }
    const names = labelled.map(({ comparison, label }) =>
      comparisons[comparison].rows.length > 1 ? label : comparisons[comparison].name,
    );
    return fail(`unknown node '${name}'${suggest(name, names) || '; this scenario has no comparison'}`);
  }

  /** Tests that must all succeed may each have the whole of a level. Where any one is enough, they may not. */
  private testsOf({ comparison, group }: ComparisonRow, fail: Site['fail']): NodeTest[] {
    const plan = this.comparisons[comparison];
    if ((plan.kind === 'joint' && plan.rule !== 'all') || ('overGroups' in plan && plan.overGroups === 'any')) {
      fail(
        `'${plan.name}' can succeed in several ways, and so would not keep to a node's level: make its parts the nodes`,
      );
    }
    if (plan.kind === 'joint') {
      const groups = plan.overGroups ? plan.groups : [group];
      const parts = plan.members.flatMap((member) =>
        this.comparisons[member].rows
          .filter((own) => own === null || groups.includes(own))
          .map((own) => this.testsOf({ comparison: member, group: own }, fail)),
      );
      const tests = parts.some(({ length }) => length === 0) ? [] : parts.flat();
      return tests.filter((test, place) => tests.findIndex((other) => isSame(test, other)) === place);
    }
    if (!this.hasP(plan)) {
      fail(`'${plan.name}' has no p-value, which a graph needs`);
    }
    this.tested.add(comparison);
    if (plan.kind !== 'groups') {
      return [{ comparison, member: 0 }];
    }
    const { groups } = this.context.shape;
    return plan.family.flatMap((own, member) =>
      group === null || groups[own].name === group ? { comparison, member } : [],
    );
  }

  private hasP(plan: Exclude<ComparisonPlan, { kind: 'joint' }>): boolean {
    if (plan.hypothesis.precision) {
      return false;
    }
    if (plan.kind === 'groups') {
      const test: GroupTest = GROUP_TESTS[plan.test];
      return !test.decidesBy;
    }
    return plan.kind !== 'term' || !this.context.analyses[plan.analysis].bayesian;
  }
}

function isSame(one: NodeTest, other: NodeTest): boolean {
  return one.comparison === other.comparison && one.member === other.member;
}

function labelOf({ name, group }: Pick<GraphNode, 'name' | 'group'>): string {
  return group === null ? name : `${name}.${group}`;
}
