import { fileSource } from '../../src/errors/source.ts';
import { compileModel } from '../../src/languages/languages.ts';
import { compileNodes } from '../../src/model/ir/emit.ts';
import type { Model } from '../../src/model/ir/model.ts';

export const compile = (text: string) => compileModel(fileSource('model.txt', text));

export const longitudinal = (inputs: string, body: string) => compile(`[LONGITUDINAL]\ninput = {${inputs}}\n${body}`);

/**
 * Evaluates nodes of either stage. `given` names parameters, covariates, regressors and states; `eta_V` and `kappa_V`
 * are V's random effects, and other leaves go by their kind. Whatever is not given is 0.
 */
export function evaluate(model: Model, nodes: readonly number[], given: Record<string, number> = {}): number[] {
  const lists = {
    parameter: model.parameters,
    covariate: model.covariates,
    regressor: model.regressors,
    state: model.states,
  };
  const values: number[] = [];
  const read = ({ kind, index }) => {
    if (kind === 'input') {
      return evaluate(model, [model.inputs[index].node], given)[0];
    }
    if (kind !== 'effect') {
      return given[lists[kind]?.[index].name ?? kind] ?? 0;
    }
    const { name, level } = model.effects[index];
    return given[`${level === 'id' ? 'eta' : 'kappa'}_${name}`] ?? 0;
  };
  const out = new Float64Array(nodes.length);
  compileNodes(model.graph, nodes, (leaf) => values.push(read(leaf)) - 1)(values, out);
  return [...out];
}

export function valueIn(model: Model, name: string, given: Record<string, number> = {}): number {
  const variable = [...model.variables, ...model.subjectVariables].find((candidate) => candidate.name === name);
  if (!variable) {
    throw new Error(`no variable ${name}`);
  }
  return evaluate(model, [variable.node], given)[0];
}

/** Each state's derivative, by the state's name. */
export function slopes(model: Model, given: Record<string, number>): Record<string, number> {
  return Object.fromEntries(
    model.states.map(({ name, derivative }) => [name, evaluate(model, [derivative], given)[0]]),
  );
}
