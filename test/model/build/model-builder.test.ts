import { expect, test } from 'vitest';
import { CONVENTIONS, VOCABULARY } from '../../../src/languages/mlxtran/conventions.ts';
import { ModelBuilder } from '../../../src/model/build/model-builder.ts';
import { compileKernel } from '../../../src/model/kernel/compile.ts';

const place = { file: 'built', line: 1, column: 1 };
const named = (name: string) => ({ name, place });

test('a model built from no text is solved in closed form, to the Bateman function', () => {
  const builder = new ModelBuilder();
  const { g, compartments } = builder;
  const [ka, k] = ['ka', 'k'].map((name) => builder.addInput({ name, place, node: builder.addParameter(named(name)) }));
  const [depot, central] = ['depot', 'central'].map((name) => compartments.add(named(name)));
  compartments.transfer(depot, central, ka.node);
  compartments.transfer(central, undefined, k.node);
  compartments.routes.push({ action: 'dose', adm: 1, place, state: depot, fraction: g.constant(0.5), lag: g.zero });
  const model = builder.finish({
    conventions: CONVENTIONS,
    vocabulary: VOCABULARY,
    subjectVariables: [],
    variables: [{ ...named('amount'), node: compartments.amount(central) }],
    stiffHint: false,
    observations: [],
    outputs: [],
  });
  const channels = [[model.variables[0].node]];
  const kernel = compileKernel(model, { channels, directions: [], order: 0, tolerances: { relative: 1e-6 } });
  const timeline = kernel.prepare({
    start: 0,
    records: [{ time: 3, channel: 0 }],
    doses: [{ time: 0, amount: 100, adm: 1, duration: 0, steadyState: 0 }],
    regressors: [],
    occasionStarts: [],
    resets: [],
  });
  const out = new Float64Array(1);
  kernel.solve({ timeline, inputs: Float64Array.of(1.2, 0.2), inputsAt: 0, out, outAt: 0 });
  expect(kernel.isStepwise(timeline)).toBe(false);
  expect(out[0]).toBeCloseTo(50 * 1.2 * (Math.exp(-0.6) - Math.exp(-3.6)), 11);
});

test('a latent class cannot depend on a random effect, even through an input', () => {
  const builder = new ModelBuilder();
  const { g } = builder;
  const effect = builder.addEffect({ ...named('p'), level: 'id', sd: g.one });
  const p = builder.addInput({ ...named('p'), node: g.apply('invlogit', effect) }).node;
  const latent = { ...named('class'), categories: ['1', '2'], probabilities: [p, g.subtract(g.one, p)] };
  expect(() => builder.addCovariate(latent)).toThrow('population parameters and covariates only');
});
