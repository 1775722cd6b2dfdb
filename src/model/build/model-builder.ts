import { InputError, type Place } from '../../errors/input-error.ts';
import type { Scale } from '../../numerics/scale.ts';
import { GraphBuilder } from '../ir/builder.ts';
import { type Leaf, readsOnly } from '../ir/dependence.ts';
import type { NodeId } from '../ir/graph.ts';
import type {
  Correlation,
  Covariate,
  Draw,
  KeptVariable,
  Model,
  Named,
  PopulationParameter,
  RandomEffect,
  StatedValue,
  Variable,
  VarianceBlock,
} from '../ir/model.ts';
import { rebuildModel } from '../ir/rebuild.ts';
import { createSubstituter } from '../ir/substitute.ts';
import { Compartments } from './compartments.ts';

export const LOG_SCALE: Scale = { kind: 'log' };
export const PROBABILITY_SCALE: Scale = { kind: 'logit', min: 0, max: 1 };

/** The scale that keeps a parameter within its bounds, as far as there is one. */
function scaleWithin({ bounds: [min, max] = [-Infinity, Infinity], fixed }: StatedValue): Scale {
  if (!fixed && Number.isFinite(min) && Number.isFinite(max)) {
    return { kind: 'logit', min, max };
  }
  return !fixed && min >= 0 ? LOG_SCALE : { kind: 'identity' };
}

/** The parts of a model that the builder collects. A language gives the rest when it finishes. */
type Collected =
  | 'graph'
  | 'parameters'
  | 'covariates'
  | 'regressors'
  | 'effects'
  | 'correlations'
  | 'inputs'
  | 'states'
  | 'delays'
  | 'routes'
  | 'varianceBlocks'
  | 'kept'
  | 'draws';

/**
 * What every language lowers its text through. Each method that adds a part of the model returns the node by which
 * formulas read it, and refuses what would be wrong in any language.
 */
export class ModelBuilder {
  readonly g = new GraphBuilder();
  readonly compartments = new Compartments(this.g);
  readonly covariates: Covariate[] = [];
  readonly effects: RandomEffect[] = [];
  readonly varianceBlocks: VarianceBlock[] = [];
  readonly draws: Draw[] = [];
  private readonly kept: KeptVariable[] = [];
  private readonly parameters: PopulationParameter[] = [];
  private readonly regressors: Named[] = [];
  private readonly correlations: Correlation[] = [];
  private readonly inputs: Variable[] = [];

  addParameter({ name, place }: Named, stated: StatedValue = {}): NodeId {
    const parameter = { ...stated, name, place, role: 'direct', scale: scaleWithin(stated) } as const;
    return this.g.leaf('parameter', this.parameters.push(parameter) - 1);
  }

  /** If the node is just a population parameter, records what it is for. The first use decides. */
  noteRole(id: NodeId, role: PopulationParameter['role'], scale: Scale): void {
    const node = this.g.graph[id];
    if (node.op !== 'leaf') {
      return;
    }
    if (node.kind === 'input') {
      this.noteRole(this.inputs[node.index].node, role, scale);
    } else if (node.kind === 'parameter' && this.parameters[node.index].role === 'direct') {
      this.parameters[node.index] = { ...this.parameters[node.index], role, scale };
    }
  }

  /** With `probabilities`, which may be of either stage, it is a latent class. */
  addCovariate(covariate: Covariate): NodeId {
    const inFirstStage = createSubstituter(this.g, ({ kind, index }) =>
      kind === 'input' ? this.inputs[index].node : undefined,
    );
    const probabilities = covariate.probabilities?.map(inFirstStage);
    if (probabilities && !readsOnly(this.g.graph, probabilities, ['parameter', 'covariate'])) {
      const reason = `the probabilities of ${covariate.name} can depend on population parameters and covariates only`;
      throw new InputError(reason, covariate.place);
    }
    return this.g.leaf(
      'covariate',
      this.covariates.push(probabilities ? { ...covariate, probabilities } : covariate) - 1,
    );
  }

  addRegressor({ name, place }: Named): NodeId {
    return this.g.leaf('regressor', this.regressors.push({ name, place }) - 1);
  }

  addDraw({ name, place }: Named, distribution: Draw['distribution']): NodeId {
    return this.g.leaf('draw', this.draws.push({ name, place, distribution }) - 1);
  }

  /** The variable stays 0 until `updateKept` gives it a formula. */
  addKept({ name, place }: Named): NodeId {
    return this.g.leaf('kept', this.kept.push({ name, place, update: this.g.zero }) - 1);
  }

  updateKept(leaf: NodeId, update: NodeId): void {
    const { index } = this.g.graph[leaf] as Leaf;
    this.kept[index] = { ...this.kept[index], update };
  }

  /** An SD that differs between subjects multiplies an effect whose own SD is 1. */
  addEffect(effect: RandomEffect): NodeId {
    const { g } = this;
    const [sd, factor] = readsOnly(g.graph, [effect.sd], ['parameter']) ? [effect.sd, g.one] : [g.one, effect.sd];
    return g.multiply(factor, g.leaf('effect', this.effects.push({ ...effect, sd }) - 1));
  }

  /** `valuePlace` is where the value is written, for the messages that are about it. */
  addCorrelation(correlation: Correlation, valuePlace: Place = correlation.place): void {
    const { effects, value, place } = correlation;
    if (effects[0] === effects[1]) {
      throw new InputError('a correlation needs two different parameters', place);
    }
    if (this.correlations.some((other) => effects.every((effect) => other.effects.includes(effect)))) {
      const names = effects.map((effect) => this.effects[effect].name);
      throw new InputError(`the correlation of ${names.join(' and ')} is given twice`, place);
    }
    if (!readsOnly(this.g.graph, [value], ['parameter'])) {
      throw new InputError('a correlation can depend on population parameters only', valuePlace);
    }
    if (Math.abs(this.g.constantOf(value) ?? 0) > 1) {
      throw new InputError('a correlation lies between -1 and 1', valuePlace);
    }
    this.noteRole(value, 'correlation', { kind: 'fisher' });
    this.correlations.push(correlation);
  }

  /** Hands a variable of the first stage to the second, and gives it as the second stage reads it. */
  addInput(variable: Variable): Variable {
    return { ...variable, node: this.g.leaf('input', this.inputs.push(variable) - 1) };
  }

  /** The model, on a graph that holds only what it uses. */
  finish(rest: Omit<Model, Collected>): Model {
    const { g, parameters, covariates, regressors, effects, correlations, inputs, varianceBlocks, kept, draws } = this;
    const { states, delays, routes } = this.compartments;
    const collected = { parameters, covariates, regressors, effects, correlations, inputs, states, delays, routes };
    return rebuildModel({ graph: g.graph, ...collected, varianceBlocks, kept, draws, ...rest });
  }
}
