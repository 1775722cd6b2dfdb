import { GraphBuilder } from './ir/builder.ts';
import { dependsOn, isLeaf, leavesOf } from './ir/dependence.ts';
import type { Covariate, Model, Variable } from './ir/model.ts';
import { mapFormulas, rebuildModel } from './ir/rebuild.ts';
import { createSubstituter, createSwapper } from './ir/substitute.ts';
import { splitStages } from './stages.ts';

/** Hands covariates and individual parameters of these names on to the second stage, where outputs are recorded. */
export function withRecordable(model: Model, names: ReadonlySet<string>): Model {
  const isWanted = ({ name }: { name: string }): boolean =>
    names.has(name) && !model.variables.some((variable) => variable.name === name);
  if (![...model.subjectVariables, ...model.covariates].some(isWanted)) {
    return model;
  }
  const builder = new GraphBuilder(model.graph);
  const covariates = model.covariates.map(
    ({ name, place, categories }, index): Variable => ({
      name,
      place,
      categories,
      node: builder.leaf('covariate', index),
    }),
  );
  // A latent class is in both lists.
  const added = [...new Map([...covariates, ...model.subjectVariables].map((one) => [one.name, one])).values()].filter(
    isWanted,
  );
  const variables = added.map((one, index) => ({ ...one, node: builder.leaf('input', model.inputs.length + index) }));
  return {
    ...model,
    graph: builder.graph,
    inputs: [...model.inputs, ...added],
    subjectVariables: model.subjectVariables.filter((variable) => !isWanted(variable)),
    variables: [...model.variables, ...variables],
  };
}

/**
 * Leaves out the covariates that are not given and on which nothing depends but their own transforms. A model may
 * declare every covariate of its data, whether or not it came to use it.
 */
export function withoutIdleCovariates(model: Model, isGiven: (name: string) => boolean): Model {
  const { graph } = model;
  if (model.covariates.every(({ name, probabilities }) => probabilities || isGiven(name))) {
    return model;
  }
  const isIndividual = dependsOn(graph, ['parameter', 'effect']);
  const read = leavesOf(graph, [
    ...model.inputs.map(({ node }) => node),
    ...model.subjectVariables.map(({ node }) => node).filter(isIndividual),
    ...model.covariates.flatMap(({ probabilities }) => probabilities ?? []),
  ]);
  const idle = model.covariates.filter(
    ({ name, probabilities }, position) =>
      !probabilities && !isGiven(name) && !read.some(isLeaf('covariate', position)),
  );
  const isIdle = dependsOn(graph, ({ kind, index }) => kind === 'covariate' && idle.includes(model.covariates[index]));
  const subjectVariables = model.subjectVariables.filter(({ node }) => !isIdle(node));
  return idle.length === 0 ? model : takeCovariates({ ...model, subjectVariables }, idle);
}

/**
 * Leaves out the variables that read a data item with no value, but for those that are named. A model that was written
 * for a data file works out much for its tables alone.
 */
export function withoutIdleVariables(
  model: Model,
  isGiven: (name: string) => boolean,
  named: ReadonlySet<string> = new Set(),
): Model {
  const lacksValue = model.covariates.map(({ name, item }) => item && !item.field && !isGiven(name));
  if (!lacksValue.some(Boolean)) {
    return model;
  }
  const stays = ({ name, node }: Variable): boolean => {
    const reached = new Set(leavesOf(model.graph, [node]));
    for (const { kind, index } of reached) {
      const inner = kind === 'input' ? [model.inputs[index].node] : kind === 'kept' ? [model.kept[index].update] : [];
      for (const leaf of leavesOf(model.graph, inner)) {
        reached.add(leaf);
      }
    }
    return named.has(name) || ![...reached].some(({ kind, index }) => kind === 'covariate' && lacksValue[index]);
  };
  const [variables, subjectVariables] = [model.variables.filter(stays), model.subjectVariables.filter(stays)];
  return splitStages({ ...model, variables, subjectVariables });
}

/** Leaves out what a data item would choose by other values than these, so that states read only there are not solved. */
export function withoutIdleChoices(model: Model, item: string, values: readonly number[]): Model {
  const index = model.covariates.findIndex(({ name }) => name === item);
  if (index < 0) {
    return model;
  }
  const g = new GraphBuilder(model.graph);
  const chooser = g.leaf('covariate', index);
  const prune = createSwapper(g, (id) => {
    const sides = g.operandsOf(id, 'equal');
    const value = sides?.includes(chooser) ? g.constantOf(sides[1 - sides.indexOf(chooser)]) : undefined;
    return value === undefined || values.includes(value) ? undefined : g.zero;
  });
  return splitStages({ ...mapFormulas(model, prune, prune), graph: g.graph });
}

/** The probabilities of classes are a subject's, so they read an item that changes as it is on the first observation. */
export function withSteadyClasses(model: Model, changes: (name: string) => boolean): Model {
  const read = leavesOf(
    model.graph,
    model.covariates.flatMap(({ probabilities = [] }) => probabilities),
  ).flatMap(({ kind, index }) => (kind === 'covariate' ? model.covariates[index] : []));
  const changing = read.filter(({ name, item }) => item && changes(name));
  if (changing.length === 0) {
    return model;
  }
  const g = new GraphBuilder(model.graph);
  const steady = createSubstituter(g, ({ kind, index }) => {
    const at = kind === 'covariate' ? changing.indexOf(model.covariates[index]) : -1;
    return at < 0 ? undefined : g.leaf('covariate', model.covariates.length + at);
  });
  const covariates = [
    ...model.covariates.map((one) =>
      one.probabilities ? { ...one, probabilities: one.probabilities.map(steady) } : one,
    ),
    ...changing.map(({ name, place }) => ({ name, place, atFirstObservation: true })),
  ];
  return { ...model, covariates, graph: g.graph };
}

/** A covariate, such as a reference weight, is a population parameter if it is given as one. */
export function withParameters(model: Model, isParameter: (name: string) => boolean): Model {
  const moved = model.covariates.filter(({ name, categories }) => !categories && isParameter(name));
  if (moved.length === 0) {
    return model;
  }
  const added = moved.map(({ name, place }) => ({ name, place, role: 'direct', scale: { kind: 'identity' } }) as const);
  return takeCovariates({ ...model, parameters: [...model.parameters, ...added] }, moved);
}

/** Removes covariates from the model. A formula that still reads one of them then reads the parameter of the same name. */
function takeCovariates(model: Model, taken: readonly Covariate[]): Model {
  const covariates = model.covariates.filter((covariate) => !taken.includes(covariate));
  return rebuildModel({ ...model, covariates }, ({ kind, index }, builder) => {
    if (kind !== 'covariate') {
      return undefined;
    }
    const covariate = model.covariates[index];
    if (!taken.includes(covariate)) {
      return builder.leaf(kind, covariates.indexOf(covariate));
    }
    return builder.leaf(
      'parameter',
      model.parameters.findIndex(({ name }) => name === covariate.name),
    );
  });
}
