import { InputError } from '../errors/input-error.ts';
import { remembered } from '../numerics/cache.ts';
import { type Leaf, leavesOf } from './ir/dependence.ts';
import type { NodeId } from './ir/graph.ts';
import type { Model, Named } from './ir/model.ts';
import { rebuildModel } from './ir/rebuild.ts';

/** The names that a scenario or a data file supplies. */
export interface Supplied {
  readonly covariates?: Iterable<string>;
  readonly regressors?: Iterable<string>;
}

/** Design points bind one model to the same names, and must then share one model, and so its kernels. */
const bound = new WeakMap<Model, Map<string, Model>>();

/**
 * An input of which the model says nothing is a population parameter, until a covariate or a regressor of that name is
 * supplied. Names that are no parameter of the model change nothing.
 */
export function bindInputs(model: Model, supplied: Supplied): Model {
  const [covariateNames, regressorNames] = [new Set(supplied.covariates), new Set(supplied.regressors)];
  const regressors = model.parameters.filter(({ name }) => regressorNames.has(name));
  const covariates = model.parameters.filter(({ name }) => covariateNames.has(name) && !regressorNames.has(name));
  if (covariates.length + regressors.length === 0) {
    return model;
  }
  if (model.responses) {
    // Their expressions read the trial's covariates by name.
    return { ...model, parameters: model.parameters.filter((parameter) => !covariates.includes(parameter)) };
  }
  const key = [covariates, regressors].map((list) => list.map(({ name }) => name)).join(';');
  const known = remembered(bound, model, () => new Map<string, Model>());
  return remembered(known, key, () => rebind(model, covariates, regressors));
}

function nameOf(model: Model, { kind, index }: Leaf): string {
  return (kind === 'input' ? model.inputs : model.parameters)[index].name;
}

function refuseReaders(model: Model, readers: readonly NodeId[], names: readonly Named[], reason: string): void {
  const read = leavesOf(model.graph, readers)
    .filter(({ kind }) => kind === 'parameter' || kind === 'input')
    .map((leaf) => nameOf(model, leaf));
  const offender = names.find(({ name }) => read.includes(name));
  if (offender) {
    throw new InputError(`'${offender.name}' ${reason}`, offender.place);
  }
}

function rebind(model: Model, newCovariates: readonly Named[], newRegressors: readonly Named[]): Model {
  const moved = new Set([...newCovariates, ...newRegressors]);
  const plain = ({ name, place }: Named): Named => ({ name, place });
  const parameters = model.parameters.filter((parameter) => !moved.has(parameter));
  const covariates = [...model.covariates, ...newCovariates.map(plain)];
  const regressors = [...model.regressors, ...newRegressors.map(plain)];
  const inputs = model.inputs.filter(({ name }) => !newRegressors.some((regressor) => regressor.name === name));

  const spreads = [...model.effects.map(({ sd }) => sd), ...model.correlations.map(({ value }) => value)];
  refuseReaders(model, spreads, [...moved], 'describes random effects, so it must be a population parameter');
  const firstStage = [...inputs, ...model.subjectVariables].map(({ node }) => node);
  const classes = model.covariates.flatMap(({ probabilities }) => probabilities ?? []);
  const constants = [...firstStage, ...classes, ...model.delays.map(({ lag }) => lag)];
  refuseReaders(model, constants, newRegressors, 'must be constant for a subject, so it cannot be a regressor');

  const [asParameter, asCovariate, asRegressor, asInput] = [parameters, covariates, regressors, inputs].map(
    (list) => new Map(list.map(({ name }, index) => [name, index])),
  );
  return rebuildModel({ ...model, parameters, covariates, regressors, inputs }, (leaf, builder) => {
    const { kind } = leaf;
    if (kind !== 'parameter' && kind !== 'input') {
      return undefined;
    }
    const name = nameOf(model, leaf);
    const kept = (kind === 'input' ? asInput : asParameter).get(name);
    if (kept !== undefined) {
      return builder.leaf(kind, kept);
    }
    return kind === 'input'
      ? builder.leaf('regressor', asRegressor.get(name))
      : builder.leaf('covariate', asCovariate.get(name));
  });
}
