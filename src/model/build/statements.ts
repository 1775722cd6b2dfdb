import type { NodeId } from '../ir/graph.ts';
import type { Named, Variable } from '../ir/model.ts';
import type { ModelBuilder } from './model-builder.ts';

/**
 * Runs statements in order, once, on formulas in place of numbers. The code is that of one row of data, so a name that
 * has no value yet holds what the previous row left in it. The language refuses names that no statement sets.
 */
export class Statements {
  private values = new Map<string, NodeId>();
  private readonly names = new Map<string, Named>();
  private readonly kept = new Map<string, NodeId>();
  private readonly model: ModelBuilder;
  private readonly isCleared: (name: string) => boolean;

  /** A name that `isCleared` is 0 where no branch sets it, and does not keep its value. */
  constructor(model: ModelBuilder, isCleared: (name: string) => boolean = () => false) {
    this.model = model;
    this.isCleared = isCleared;
  }

  read(named: Named): NodeId {
    return this.values.get(named.name) ?? this.previous(named);
  }

  set({ name, place }: Named, node: NodeId): void {
    this.names.set(name, this.names.get(name) ?? { name, place });
    this.values.set(name, node);
  }

  /** Runs both sides, and selects between their values. Of a constant condition only the live side is run. */
  branch(condition: NodeId, whenTrue: () => void, whenFalse: () => void = () => {}): void {
    const { g } = this.model;
    if (g.constantOf(condition) !== undefined) {
      (condition === g.zero ? whenFalse : whenTrue)();
      return;
    }
    const before = this.values;
    const [ifTrue, ifFalse] = [whenTrue, whenFalse].map((run) => {
      this.values = new Map(before);
      run();
      return this.values;
    });
    for (const name of new Set([...ifTrue.keys(), ...ifFalse.keys()])) {
      const unset = (): NodeId => (this.isCleared(name) ? g.zero : this.previous(this.names.get(name) as Named));
      this.values.set(name, g.select(condition, ifTrue.get(name) ?? unset(), ifFalse.get(name) ?? unset()));
    }
  }

  /** Gives each name's last value, which is also what the next row finds in it. */
  finish(): Variable[] {
    for (const [name, leaf] of this.kept) {
      this.model.updateKept(leaf, this.values.get(name) ?? leaf);
    }
    return Array.from(this.names.values(), (named) => ({ ...named, node: this.read(named) }));
  }

  private previous(named: Named): NodeId {
    const leaf = this.kept.get(named.name) ?? this.model.addKept(named);
    this.kept.set(named.name, leaf);
    return leaf;
  }
}
