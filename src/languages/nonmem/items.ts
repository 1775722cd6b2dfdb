import type { Place } from '../../errors/input-error.ts';
import type { ModelBuilder } from '../../model/build/model-builder.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { DataItem, Variable } from '../../model/ir/model.ts';
import type { InputItem } from './input.ts';

/** What a simulated trial gives the reserved items. There, records at one time share their L2. */
const IN_ANY_MODEL: Readonly<Record<string, DataItem>> = {
  ID: { field: 'subject' },
  L1: { field: 'subject' },
  L2: { field: 'time' },
  TIME: { field: 'time' },
  DV: { field: 'observed' },
  MDV: { field: 'unobserved' },
  EVID: { field: 'event' },
};

/** Under $PRED these are items like any other. */
const IN_PREDPP: Readonly<Record<string, DataItem>> = {
  AMT: { field: 'amount' },
  RATE: { field: 'rate' },
  CMT: { field: 'adm' },
  SS: { field: 'steadyState' },
  II: { field: 'interval' },
  ADDL: { fallback: 0 },
  PCMT: { fallback: 0 },
};

/** The data items, each of which joins the model when it is first read. */
export class Items {
  private readonly model: ModelBuilder;
  private readonly input: readonly InputItem[];
  private readonly reserved: Readonly<Record<string, DataItem>>;
  private readonly primary = new Map<string, string>();
  private readonly leaves = new Map<string, NodeId>();

  constructor(model: ModelBuilder, input: readonly InputItem[], hasPredpp: boolean) {
    this.model = model;
    this.input = input;
    this.reserved = { ...IN_ANY_MODEL, ...(hasPredpp && IN_PREDPP) };
    for (const { names } of input.filter(({ dropped }) => !dropped)) {
      for (const name of names) {
        this.primary.set(name, names[0]);
      }
    }
  }

  get names(): Iterable<string> {
    return this.primary.keys();
  }

  /** The name by which the model knows an item of $INPUT: of two synonyms, the reserved one. */
  nameOf(written: string): string | undefined {
    return this.primary.get(written);
  }

  has(name: string): boolean {
    return this.primary.has(name);
  }

  isDropped(name: string): boolean {
    return this.input.some(({ names, dropped }) => dropped && names.includes(name));
  }

  /** `item` describes one that the reader of the data makes up, and that $INPUT does not name. */
  read(name: string, place: Place, item: DataItem = this.reserved[name] ?? {}): NodeId {
    const leaf = this.leaves.get(name) ?? this.model.addCovariate({ name, place, item });
    this.leaves.set(name, leaf);
    return leaf;
  }

  /** Whether a variable is just the item of its name, which code that is not run would have set. */
  isItself({ name, node }: Variable): boolean {
    return this.leaves.get(name) === node;
  }

  /** 0 on a subject's first record, and then 1. */
  later(place: Place): NodeId {
    return this.read('NEWIND2', place, { field: 'later' });
  }
}
