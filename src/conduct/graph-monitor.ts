import { type Graph, reachable, weightsAfter } from '../outcomes/comparisons/graph.ts';
import type { Member } from './comparison-monitor.ts';
import type { SpendingMember } from './spending-member.ts';

export interface PassingRules {
  readonly graph: Graph;
  readonly alpha: number;
  /** Whether a two-sided test that is significant on the side of harm passes its alpha on, as under `adjust`. */
  readonly harmPasses: boolean;
}

/** Passes alpha among members from look to look, by Maurer and Bretz's procedure. */
export class GraphMonitor {
  /** A node is rejected once all of its members are. One without members never is. */
  constructor(
    private readonly rules: PassingRules,
    private readonly nodes: readonly (readonly SpendingMember[])[],
  ) {}

  /** Decides the members that have a new test, and those past their last look, which may have gained alpha. */
  decide(): void {
    const { nodes, rules } = this;
    const before = this.rejectedSoFar();
    const rejected = this.rejections(before);
    // The level that decides a node is the one that it has while the others cross without its help.
    const levels = nodes.map((_, node) => {
      const others = rejected[node] && !before[node] ? this.rejections(before, node) : rejected;
      return rules.alpha * weightsAfter(rules.graph, others)[node];
    });
    for (const [node, members] of nodes.entries()) {
      for (const member of members) {
        if (isTested(member)) {
          member.decide(levels[node]);
        }
      }
    }
    this.stopUnreachable();
  }

  /** The level that a member has now, or undefined if it is in no node. */
  levelOf(member: Member): number | undefined {
    const node = this.nodes.findIndex((members) => members.some((other) => other === member));
    return node < 0 ? undefined : this.rules.alpha * weightsAfter(this.rules.graph, this.rejectedSoFar())[node];
  }

  private rejectedSoFar(): boolean[] {
    return this.nodes.map((members) => members.length > 0 && members.every((member) => this.hasPassed(member)));
  }

  private hasPassed({ stopped, crossed }: SpendingMember): boolean {
    return stopped === 'efficacy' || (crossed && this.rules.harmPasses);
  }

  /** The nodes that were rejected before, and all that follow from them at this look if one node is held back. */
  private rejections(before: readonly boolean[], heldBack?: number): boolean[] {
    const { graph, alpha, harmPasses } = this.rules;
    const rejected = [...before];
    for (let isGrowing = true; isGrowing; ) {
      isGrowing = false;
      const weights = weightsAfter(graph, rejected);
      for (const [node, members] of this.nodes.entries()) {
        const passes = (member: SpendingMember): boolean =>
          this.hasPassed(member) ||
          (isTested(member) && (harmPasses || member.isBeneficial) && member.crossesAt(alpha * weights[node]));
        if (!rejected[node] && node !== heldBack && members.length > 0 && members.every(passes)) {
          rejected[node] = true;
          isGrowing = true;
        }
      }
    }
    return rejected;
  }

  /** A member is futile if alpha could reach it only through members that are. */
  private stopUnreachable(): void {
    const { nodes, rules } = this;
    const mayPass = nodes.map((members) => members.every((one) => one.stopped !== 'futility' || this.hasPassed(one)));
    if (!mayPass.includes(false)) {
      return;
    }
    const reached = reachable(rules.graph, mayPass);
    for (const member of nodes.flatMap((members, node) => (reached[node] ? [] : members))) {
      member.stopped ??= 'futility';
    }
  }
}

function isTested({ isDue, stopped, crossed }: SpendingMember): boolean {
  return isDue || (stopped === 'end' && !crossed);
}
