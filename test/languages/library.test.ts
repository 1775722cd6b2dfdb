import { expect, test } from 'vitest';
import { compileModel } from '../../src/languages/languages.ts';
import { libraryIndex, librarySource } from '../../src/languages/library/library.ts';
import { pharmacokineticModels } from '../../src/languages/library/pharmacokinetics.ts';
import { evaluate, slopes, valueIn } from '../model/evaluate.ts';

const load = (name: string) => compileModel(librarySource(name));

test('every pharmacokinetic model has the parameters and compartments that its name spells', () => {
  for (const { name } of pharmacokineticModels()) {
    const { parameters, states, outputs } = load(`lib:${name}.txt`);
    const [route, compartments, spelt] = name.split('_');
    expect(parameters.map((parameter) => parameter.name).join('')).toBe(spelt);
    expect([states.length, outputs]).toEqual([Number(compartments[0]) + Number(route === 'oral1'), ['Cc']]);
  }
});

test('every other model that is listed compiles', () => {
  const names = libraryIndex().filter(({ name }) => !name.startsWith('ROUTE'));
  expect(names.length).toBeGreaterThan(10);
  for (const { name } of names) {
    expect(load(name).outputs).not.toEqual([]);
  }
});

test('clearances between compartments balance at equal concentrations', () => {
  const volumes = { V1: 2, V2: 8, V3: 32 };
  const amounts = { 'the central compartment': 2, 'compartment 2': 8, 'compartment 3': 32 };
  const model = load('infusion_3cpt_ClV1Q2V2Q3V3');
  expect(Object.values(slopes(model, { Cl: 3, Q2: 5, Q3: 7, ...volumes, ...amounts }))).toEqual([-3, 0, 0]);
});

test('parameters may be spelt in another order, and a wrong name gets a suggestion', () => {
  expect(load('oral1_1cpt_KtrMttkaClV').routes).toMatchObject([{ transit: {} }]);
  expect(() => load('oral1_1cpt_kaVCL')).toThrow("did you mean 'lib:oral1_1cpt_kaVCl'?");
});

// The published steady states of the red-cell model, by glucose in mg/dL.
test.each([
  [100, 5.328],
  [149, 6.886],
  [240, 9.352],
])('red cells start at the steady state of glucose %d', (glucose, hba1c) => {
  const model = load('hba1c_method4');
  const given = { MPG: glucose / 18.016 };
  for (const { name, initial } of model.states) {
    given[name] = evaluate(model, [initial], given)[0];
  }
  expect(valueIn(model, 'H', given)).toBeCloseTo(hba1c, 3);
  expect(Math.max(...Object.values(slopes(model, given)).map(Math.abs))).toBeLessThan(1e-12);
});
