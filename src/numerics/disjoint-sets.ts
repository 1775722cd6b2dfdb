/** The numbers from 0 up to a count, in sets that can be joined: a union-find forest. */
export class DisjointSets {
  private readonly parent: Int32Array;

  constructor(readonly count: number) {
    this.parent = new Int32Array(count).map((_, member) => member);
  }

  /** The member that stands for this one's set. */
  rootOf(member: number): number {
    const { parent } = this;
    let at = member;
    while (parent[at] !== at) {
      parent[at] = parent[parent[at]];
      at = parent[at];
    }
    return at;
  }

  join(member: number, into: number): void {
    this.parent[this.rootOf(member)] = this.rootOf(into);
  }
}
