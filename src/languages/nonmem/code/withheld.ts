import { InputError, type Place } from '../../../errors/input-error.ts';
import type { GraphBuilder } from '../../../model/ir/builder.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Model, Unavailable } from '../../../model/ir/model.ts';
import { mapFormulas } from '../../../model/ir/rebuild.ts';

interface Cause {
  readonly reason: string;
  readonly place: Place;
}

/**
 * Values that cannot be worked out, such as NONMEM's counter of replicates. Most streams use them only for tables, so
 * each stands in formulas as an `argument` leaf, and is refused only if the model's predictions turn out to need it.
 */
export class Withheld {
  private readonly causes: Cause[] = [];
  private readonly g: GraphBuilder;

  constructor(g: GraphBuilder) {
    this.g = g;
  }

  add(reason: string, place: Place): NodeId {
    return this.g.leaf('argument', this.causes.push({ reason, place }) - 1);
  }

  /** The model without the variables that read such a value. It throws if anything else reads one. */
  removeFrom(model: Model): Model {
    const causeOf = this.trace(model);
    const refuse = (id: NodeId): NodeId => {
      const cause = causeOf(id);
      if (cause) {
        throw new InputError(cause.reason, cause.place);
      }
      return id;
    };
    mapFormulas({ ...model, variables: [], kept: [], stops: [] }, refuse, refuse);
    const lost = model.variables.flatMap(({ name, node }): Unavailable[] => {
      const cause = causeOf(node);
      return cause ? [{ name, ...cause }] : [];
    });
    return {
      ...model,
      variables: model.variables.filter(({ node }) => !causeOf(node)),
      stops: model.stops?.filter(({ when }) => !causeOf(when)),
      unavailable: [...(model.unavailable ?? []), ...lost],
    };
  }

  /** Gives the cause of a withheld value that a node reads, directly or through kept variables. */
  private trace({ graph, kept }: Model): (id: NodeId) => Cause | undefined {
    const readers: NodeId[][] = graph.map(() => []);
    const causes = new Map<NodeId, Cause>();
    for (const [id, node] of graph.entries()) {
      const sources =
        'operands' in node
          ? node.operands
          : node.op === 'leaf' && node.kind === 'kept'
            ? [kept[node.index].update]
            : [];
      for (const source of sources) {
        readers[source].push(id);
      }
      if (node.op === 'leaf' && node.kind === 'argument') {
        causes.set(id, this.causes[node.index]);
      }
    }
    for (const [id, cause] of causes) {
      for (const reader of readers[id].filter((one) => !causes.has(one))) {
        causes.set(reader, cause);
      }
    }
    return (id) => causes.get(id);
  }
}
