import { InputError } from '../../../errors/input-error.ts';
import { PROBABILITY_SCALE } from '../../../model/build/model-builder.ts';
import { refuseImpossible } from '../../../model/build/probabilities.ts';
import type { ExpressionOf } from '../../../model/expression/expression.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Draft } from './draft.ts';
import type { Environment } from './environment.ts';
import type { Kinetics } from './kinetics.ts';

type Call = ExpressionOf<'call'>;

/** The functions that only [LONGITUDINAL] has: `delay`, `bsmm` and `wsmm`. */
export class SpecialFunctions {
  /** Calls of `bsmm` with the same probabilities make the same choice. */
  private readonly choices = new Map<string, NodeId>();

  constructor(private readonly kinetics: Kinetics) {}

  lower(call: Call, environment: Environment): NodeId | undefined {
    if (call.name === 'delay') {
      return this.delay(call, environment);
    }
    if (call.name === 'pkmodel') {
      throw new InputError('pkmodel stands alone in its equation, as in Cc = pkmodel(V, Cl)', call.place);
    }
    if (call.name !== 'bsmm' && call.name !== 'wsmm') {
      return undefined;
    }
    const { draft } = environment;
    const { models, weights } = readMixture(call, environment);
    if (call.name === 'bsmm') {
      return draft.g.choose(this.choice(call, weights, draft), models);
    }
    return draft.g.sum(models.map((model, position) => draft.g.multiply(weights[position], model)));
  }

  private delay({ operands, place }: Call, { draft, lower }: Environment): NodeId {
    const [target, written] = operands;
    const state = target.kind === 'name' ? this.kinetics.indexByName.get(target.name) : undefined;
    if (operands.length !== 2 || state === undefined) {
      throw new InputError('delay takes a state and a time, as in delay(X, tau) where ddt_X is defined', place);
    }
    return draft.compartments.delayed(state, lower(written), written.place);
  }

  /** The input that holds the index of the subject's model: a latent covariate. */
  private choice({ place }: Call, weights: readonly NodeId[], draft: Draft): NodeId {
    const known = this.choices.get(`${weights}`);
    if (known !== undefined) {
      return known;
    }
    const named = { name: this.choices.size === 0 ? 'bsmm' : `bsmm${this.choices.size + 1}`, place };
    const categories = weights.map((_, position) => `${position + 1}`);
    const node = draft.addCovariate({ ...named, categories, probabilities: weights });
    const choice = draft.addInput({ ...named, node, categories }).node;
    this.choices.set(`${weights}`, choice);
    return choice;
  }
}

/** `(f1, p1, f2, p2, …)`, where the last probability may be left out. */
function readMixture(
  { name, operands, place }: Call,
  { draft, lower }: Environment,
): { models: NodeId[]; weights: NodeId[] } {
  const { g } = draft;
  if (operands.length < 3) {
    throw new InputError(`${name} takes models and their probabilities, as in ${name}(f1, p, f2, 1 - p)`, place);
  }
  const nodes = operands.map(lower);
  const [models, weights] = [0, 1].map((parity) => nodes.filter((_, position) => position % 2 === parity));
  if (weights.length < models.length) {
    weights.push(g.subtract(g.one, g.sum(weights)));
  }
  for (const weight of weights) {
    draft.noteRole(weight, 'probability', PROBABILITY_SCALE);
  }
  refuseImpossible(g, weights, place);
  return { models, weights };
}
