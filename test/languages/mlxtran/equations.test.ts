import { expect, test } from 'vitest';
import { fileSource } from '../../../src/errors/source.ts';
import { compileModel } from '../../../src/languages/languages.ts';
import { compile, evaluate, longitudinal, slopes, valueIn } from '../../model/evaluate.ts';

test('comments, CRLF, a byte-order mark, free text and missing commas change nothing', () => {
  const text = `\uFEFFDESCRIPTION: it's {odd} # text\nf = [1]: 50%\nPK: one compartment\ninput = {z}\n[LONGITUDINAL] ; one\ninput = {a b}\nEQUATION:\nf = a ; two\n  * b\n`;
  expect(valueIn(compile(text.replaceAll('\n', '\r\n')), 'f', { a: 2, b: 3 })).toBe(6);
});

test('older models list their inputs in other ways', () => {
  for (const header of [
    'INPUT:\nparameter = a\nregressor = {x}',
    '[LONGITUDINAL]\ninput = {parameter = {a}, regressor = {x}}',
  ]) {
    const { parameters, regressors } = compile(`${header}\nEQUATION:\nf = a*x`);
    expect([parameters, regressors]).toMatchObject([[{ name: 'a' }], [{ name: 'x' }]]);
  }
});

test('conditions nest, follow one another, and leave 0 where none applies', () => {
  const model = longitudinal(
    'a',
    `EQUATION:
    if (t > 0) & (t < 1)
      f = 1
    elseif t < 3
      if a > 0  f = 2  else  f = 3  end
      g = 10*f
    elseif t < 5
      h = 7
    else
      g = 1
    end
    before = f
    if t == 2.5  f = f + 100  end`,
  );
  const at = (time: number, a = 1) => ['f', 'g', 'h', 'before'].map((name) => valueIn(model, name, { time, a }));
  expect([at(0.5), at(2), at(2.5, -1), at(4), at(6)]).toEqual([
    [1, 0, 0, 1],
    [2, 20, 0, 2],
    [103, 30, 0, 3],
    [0, 0, 7, 0],
    [0, 1, 0, 0],
  ]);
});

test('states and variables can be read above their equations', () => {
  const model = longitudinal(
    'k, B_0',
    'EQUATION:\nt0 = -2\nddt_A = -rate\nrate = k*A + E_0\nE_0 = A_0 + C_0\nA_0 = 5\nddt_B = 0\nddt_C = ddt_A',
  );
  expect(slopes(model, { k: 2, A: 3 })).toEqual({ A: -11, B: 0, C: -11 });
  expect(evaluate(model, [...model.states.map(({ initial }) => initial), model.startTime], { B_0: 4 })).toEqual([
    5, 4, 0, -2,
  ]);
});

test('a bare category is no variable, even one of the same name', () => {
  const model = longitudinal(
    'SEX',
    'SEX = {type=categorical, categories={M, F}}\nEQUATION:\nif SEX == F  F = 0.8  else  F = 1  end',
  );
  expect([0, 1].map((SEX) => valueIn(model, 'F', { SEX }))).toEqual([1, 0.8]);
});

test('categories that are numbers compare and count by their labels', () => {
  const model = longitudinal(
    'ARM',
    "ARM = {type=categorical, categories={'40', 0}}\nEQUATION:\nf = 2*ARM + (ARM == 0)",
  );
  expect([0, 1].map((ARM) => valueIn(model, 'f', { ARM }))).toEqual([80, 1]);
});

test('equal delays are one, and the last dose and the stiff hint are read', () => {
  const model = longitudinal(
    'tau',
    'EQUATION:\nodeType = Stiff\nddt_X = delay(X, tau) + delay(X, tau) + delay(X, 0) + amtDose*(t - tDose)',
  );
  expect(model).toMatchObject({ stiffHint: true, delays: [{ state: 0 }] });
  expect(slopes(model, { delayed: 10, X: 1, doseAmount: 100, time: 3, doseTime: 1 })).toEqual({ X: 221 });
});

test('a file merges into its section', () => {
  const main =
    "[LONGITUDINAL]\ninput = {a}\nfile = 'pk.txt'\nDEFINITION:\ny = {distribution=normal, prediction=f, errorModel=constant(a)}";
  const included = '[LONGITUDINAL]\ninput = {b}\nEQUATION:\nf = b*t\nOUTPUT:\noutput = f';
  const model = compileModel(fileSource('main.txt', main), { include: (name) => fileSource(name, included) });
  expect(model.parameters.map(({ name, place }) => `${name} ${place.file}`)).toEqual(['b pk.txt', 'a main.txt']);
});

test('names that JavaScript knows are ordinary, and a model is plain data', () => {
  const model = longitudinal('constructor, __proto__', 'EQUATION:\nprocess = constructor + __proto__');
  expect(structuredClone(model)).toEqual(model);
  expect(model.variables.map(({ name }) => name)).toEqual(['constructor', '__proto__', 'process']);
});

test('long chains of equations and of branches need no deep stack', () => {
  const lines = Array.from({ length: 15_000 }, (_, index) => `x${index} = x${index + 1} + a`);
  expect(valueIn(longitudinal('a', `EQUATION:\n${lines.join('\n')}\nx15000 = 0`), 'x0', { a: 1 })).toBe(15_000);
  const branches = Array.from({ length: 5000 }, (_, index) => `t < ${index}  f = ${index}`);
  expect(valueIn(longitudinal('', `EQUATION:\nif ${branches.join('\nelseif ')} end`), 'f', { time: 4000.5 })).toBe(
    4001,
  );
});
