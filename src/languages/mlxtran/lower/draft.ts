import { InputError } from '../../../errors/input-error.ts';
import { GraphBuilder } from '../../../model/ir/builder.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type {
  Correlation,
  Covariate,
  Named,
  PopulationParameter,
  RandomEffect,
  Variable,
} from '../../../model/ir/model.ts';
import type { Scale } from '../../../numerics/scale.ts';

/** The lists of a model that fill up as its sections are lowered. */
export interface Draft {
  readonly builder: GraphBuilder;
  readonly parameters: PopulationParameter[];
  readonly covariates: Covariate[];
  readonly effects: RandomEffect[];
  readonly correlations: Correlation[];
  readonly inputs: Variable[];
  /** Of every categorical covariate. They are known before any equation is read, to tell a category from a name. */
  readonly categories: Map<string, readonly string[]>;
}

export function createDraft(): Draft {
  const builder = new GraphBuilder();
  return { builder, parameters: [], covariates: [], effects: [], correlations: [], inputs: [], categories: new Map() };
}

export const LOG_SCALE: Scale = { kind: 'log' };
export const PROBABILITY_SCALE: Scale = { kind: 'logit', min: 0, max: 1 };

/** If the node is just a population parameter, records what it is for. The first use decides. */
export function noteRole(draft: Draft, id: NodeId, role: PopulationParameter['role'], scale: Scale): void {
  const node = draft.builder.graph[id];
  if (node.op !== 'leaf') {
    return;
  }
  if (node.kind === 'input') {
    noteRole(draft, draft.inputs[node.index].node, role, scale);
  } else if (node.kind === 'parameter' && draft.parameters[node.index].role === 'direct') {
    draft.parameters[node.index] = { ...draft.parameters[node.index], role, scale };
  }
}

/** Adds a name to those that may be defined only once. */
export function claimName(taken: Map<string, Named>, named: Named): void {
  const earlier = taken.get(named.name);
  if (earlier) {
    throw new InputError(`'${named.name}' is already defined, at line ${earlier.place.line}`, named.place);
  }
  taken.set(named.name, named);
}
