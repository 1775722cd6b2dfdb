import { expect, test } from 'vitest';
import { CONVENTIONS, VOCABULARY } from '../../src/languages/mlxtran/conventions.ts';
import { ModelBuilder } from '../../src/model/build/model-builder.ts';
import { asWritten, linearised } from '../../src/model/build/observations.ts';
import { Statements } from '../../src/model/build/statements.ts';
import { addEffects, addErrors, addVarianceBlock } from '../../src/model/build/variances.ts';
import { readsOnly } from '../../src/model/ir/dependence.ts';
import { bindItems, splitStages } from '../../src/model/stages.ts';
import { evaluate } from './evaluate.ts';

const place = { file: 'built', line: 1, column: 1 };
const named = (name: string) => ({ name, place });
const triangle = (rows: string[][]) => rows.map((row) => row.map(named));

function finish(builder: ModelBuilder, variables, observations = []) {
  const words = { conventions: CONVENTIONS, vocabulary: VOCABULARY };
  return splitStages(
    builder.finish({ ...words, subjectVariables: [], variables, stiffHint: false, observations, outputs: [] }),
  );
}

/** TV = θ·WT; IF (WT > 0) CL = TV·exp(η); F = CL·t + X, where X is 7 unless it is given. */
function clearanceModel() {
  const builder = new ModelBuilder();
  const { g } = builder;
  const code = new Statements(builder);
  const extra = builder.addCovariate({ ...named('X'), item: { fallback: 7 } });
  const weight = builder.addCovariate({ ...named('WT'), item: {} });
  const [eta] = addEffects(builder, addVarianceBlock(builder, 'effects', triangle([['v']])), [named('1')], 'id');
  code.set(named('TV'), g.multiply(builder.addParameter(named('theta'), { bounds: [0, Infinity] }), weight));
  code.branch(g.apply('less', g.zero, weight), () =>
    code.set(named('CL'), g.multiply(code.read(named('TV')), g.apply('exp', eta))),
  );
  code.set(named('F'), g.add(g.multiply(code.read(named('CL')), g.leaf('time')), extra));
  return finish(builder, code.finish());
}

const GIVEN = { theta: 2, WT: 3, eta_1: Math.log(5), time: 10 };
const valueIn = (model, name: string, given) =>
  evaluate(model, [model.variables.find((one) => one.name === name).node], given)[0];

test('with its items constant, an individual parameter is one input and nothing is kept', () => {
  const model = bindItems(clearanceModel(), { covariates: ['WT'], regressors: [] });
  expect(model.inputs.map(({ name }) => name)).toEqual(['CL']);
  expect(model.subjectVariables.map(({ name }) => name)).toEqual(['TV']);
  expect(model.kept).toEqual([]);
  expect(model.parameters[1].scale).toEqual({ kind: 'log' });
  expect(valueIn(model, 'F', GIVEN)).toBeCloseTo(307, 10);
  expect(valueIn(model, 'F', { ...GIVEN, WT: -1 })).toBe(7);
});

test('an item that changes moves what reads it to the second stage, where a row can leave a variable as it was', () => {
  const model = bindItems(clearanceModel(), { covariates: [], regressors: ['WT'] });
  expect(model.regressors.map(({ name }) => name)).toEqual(['WT']);
  expect(model.kept.map(({ name }) => name)).toEqual(['CL']);
  const roots = [...model.variables.map(({ node }) => node), model.kept[0].update];
  expect(readsOnly(model.graph, roots, ['input', 'regressor', 'time', 'kept'])).toBe(true);
  expect(valueIn(model, 'F', GIVEN)).toBeCloseTo(307, 10);
  expect(valueIn(model, 'F', { ...GIVEN, WT: 0, kept: 4 })).toBe(47);
});

test('a counter stays kept, although it reads nothing that changes', () => {
  const builder = new ModelBuilder();
  const code = new Statements(builder);
  code.set(named('N'), builder.g.add(code.read(named('N')), builder.g.one));
  const model = bindItems(finish(builder, code.finish()), { covariates: [], regressors: [] });
  expect(evaluate(model, [model.kept[0].update], { kept: 2 })).toEqual([3]);
});

test('correlated errors are linearised to the variance hΣhᵀ, and simulated as written unless they are normal', () => {
  const builder = new ModelBuilder();
  const { g } = builder;
  const [first, second] = addErrors(
    builder,
    addVarianceBlock(builder, 'errors', triangle([['a'], ['c', 'b']])),
    ['1', '2'].map(named),
  );
  const y = g.add(g.multiply(g.leaf('time'), g.apply('exp', first)), second);
  expect(asWritten(builder, y)).toMatchObject({ prediction: y, sd: g.zero });
  expect(asWritten(builder, g.add(g.leaf('time'), second)).prediction).toBe(g.leaf('time'));
  const model = finish(builder, [], [{ ...named('Y'), ...linearised(builder, y).observation }]);
  const [{ prediction, sd }] = model.observations;
  const values = evaluate(model, [prediction, sd], { time: 10, a: 0.04, b: 9, c: 0.3 });
  expect(model.draws).toEqual([]);
  expect(values[0]).toBe(10);
  expect(values[1] ** 2).toBeCloseTo(100 * 0.04 + 9 + 2 * 10 * 0.3, 12);
});

test('two sets of effects share one block of parameters, and are correlated only within a set', () => {
  const builder = new ModelBuilder();
  const block = addVarianceBlock(builder, 'effects', triangle([['a'], ['c', 'b']]));
  addEffects(builder, block, ['1', '2'].map(named), 'id');
  addEffects(builder, block, ['3', '4'].map(named), 'id');
  const model = finish(builder, []);
  const values = model.correlations.map(({ value }) => value);
  expect(model.varianceBlocks).toEqual([{ of: 'effects', parameters: [[0], [1, 2]] }]);
  expect(model.correlations.map(({ effects }) => effects)).toEqual([
    [1, 0],
    [3, 2],
  ]);
  expect(evaluate(model, values, { a: 4, b: 9, c: 3 })).toEqual([0.5, 0.5]);
  expect(evaluate(model, values, { a: 0, b: 9, c: 3 })).toEqual([0, 0]);
});

test('the parameters around an item that changes are gathered into one input', () => {
  const builder = new ModelBuilder();
  const { g } = builder;
  const weight = builder.addCovariate({ ...named('WT'), item: {} });
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => builder.addParameter(named(name)));
  const product = g.divide(g.multiply(g.divide(a, weight), b), g.multiply(c, g.apply('sqrt', weight)));
  const y = g.multiply(g.multiply(product, g.leaf('time')), g.apply('exp', g.subtract(g.subtract(weight, a), d)));
  const unbound = finish(builder, [], [{ ...named('Y'), ...linearised(builder, y).observation }]);
  const model = bindItems(unbound, { covariates: [], regressors: ['WT'] });
  expect(model.inputs).toHaveLength(2);
  const [value] = evaluate(model, [model.observations[0].prediction], { a: 2, b: 3, c: 5, d: 1, WT: 4, time: 10 });
  expect(value).toBeCloseTo(1.5 * Math.E, 12);
});
