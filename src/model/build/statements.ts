import type { NodeId } from '../ir/graph.ts';
import type { Named, Variable } from '../ir/model.ts';
import { withoutUnreachable } from './cases.ts';
import type { ModelBuilder } from './model-builder.ts';

/**
 * Runs statements in order, once, on formulas in place of numbers. The code is that of one row of data, so a name that
 * has no value yet holds what the previous row left in it. The language refuses names that no statement sets.
 */
export class Statements {
  private readonly values = new Map<string, NodeId>();
  private readonly names = new Map<string, Named>();
  private readonly kept = new Map<string, NodeId>();
  private readonly model: ModelBuilder;
  private readonly isCleared: (name: string) => boolean;
  /** What each name that the side of a branch now being run has set held before that side. */
  private replaced?: Map<string, NodeId | undefined>;

  /** A name that `isCleared` is 0 where no branch sets it, and does not keep its value. */
  constructor(model: ModelBuilder, isCleared: (name: string) => boolean = () => false) {
    this.model = model;
    this.isCleared = isCleared;
  }

  /** The name's value, if a statement has set it on this row. */
  current(name: string): NodeId | undefined {
    return this.values.get(name);
  }

  /** The name's value as the previous row left it. */
  previous(named: Named): NodeId {
    const leaf = this.kept.get(named.name) ?? this.model.addKept(named);
    this.kept.set(named.name, leaf);
    return leaf;
  }

  read(named: Named): NodeId {
    return this.current(named.name) ?? this.previous(named);
  }

  set({ name, place }: Named, node: NodeId): void {
    if (this.replaced && !this.replaced.has(name)) {
      this.replaced.set(name, this.values.get(name));
    }
    this.names.set(name, this.names.get(name) ?? { name, place });
    this.values.set(name, node);
  }

  /** Runs both sides, and selects between their values. Of a constant condition only the live side is run. */
  branch(condition: NodeId, whenTrue: () => void, whenFalse: () => void = () => {}): void {
    this.fork(condition, [whenTrue, whenFalse], this.isCleared);
  }

  /** For code that some rows do not run at all. On those, even the names that are cleared keep their values. */
  keepingUnless(condition: NodeId, run: () => void): void {
    this.fork(condition, [run, () => {}], () => false);
  }

  /** Each name that has been set, with its value now. */
  all(): Variable[] {
    return Array.from(this.values, ([name, node]) => ({ ...(this.names.get(name) as Named), node }));
  }

  /** The values that the next row would find in the kept variables. */
  updates(): NodeId[] {
    return Array.from(this.kept, ([name, leaf]) => this.values.get(name) ?? leaf);
  }

  /** Gives each name's last value. The next row finds that in it too, after `asKept` has rewritten it. */
  finish(asKept: (id: NodeId) => NodeId = (id) => id): Variable[] {
    for (const [name, leaf] of this.kept) {
      this.model.updateKept(leaf, asKept(this.values.get(name) ?? leaf));
    }
    return this.all();
  }

  private fork(condition: NodeId, sides: readonly (() => void)[], isCleared: (name: string) => boolean): void {
    const { g } = this.model;
    if (g.constantOf(condition) !== undefined) {
      sides[condition === g.zero ? 1 : 0]();
      return;
    }
    const [ifTrue, ifFalse] = sides.map((run) => this.changesBy(run));
    for (const name of new Set([...ifTrue.keys(), ...ifFalse.keys()])) {
      const named = this.names.get(name) as Named;
      const unchanged = (): NodeId => this.current(name) ?? (isCleared(name) ? g.zero : this.previous(named));
      const selected = g.select(condition, ifTrue.get(name) ?? unchanged(), ifFalse.get(name) ?? unchanged());
      // Where a series of conditions covers every case, the previous row's value is never needed.
      this.set(named, withoutUnreachable(g, selected));
    }
  }

  /** Runs statements, takes back what they set, and gives it. */
  private changesBy(run: () => void): Map<string, NodeId> {
    const [outer, replaced] = [this.replaced, new Map<string, NodeId | undefined>()];
    this.replaced = replaced;
    run();
    this.replaced = outer;
    const changes = new Map<string, NodeId>();
    for (const [name, before] of replaced) {
      changes.set(name, this.values.get(name) as NodeId);
      if (before === undefined) {
        this.values.delete(name);
      } else {
        this.values.set(name, before);
      }
    }
    return changes;
  }
}
