import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../src/errors/input-error.ts';
import { loadScenario, scenarioFromObject } from '../../src/node/load.ts';
import { scratch } from '../run/harness.ts';

const BASE = `model: |
  [LONGITUDINAL]
  input = {mu, a}
  EQUATION:
  f = mu
  DEFINITION:
  y = {distribution=normal, prediction=f, errorModel=constant(a)}
parameters:
  values: {mu: 1, a: 2}
outputs:
  y: {times: [0, 1]}
size: 4
`;

function load(text, options = {}, folder = scratch()) {
  writeFileSync(join(folder, 'trial.yaml'), text);
  return loadScenario(join(folder, 'trial.yaml'), { command: 'run', ...options });
}

const refusal = (text, options = {}) =>
  load(text, options).then(
    () => 'accepted',
    (error) => (error instanceof InputError ? error.message.replace(/^.*trial\.yaml:/, '') : Promise.reject(error)),
  );

const sized = (size) => BASE.replace('size: 4', `size: ${size}`);
const sizeAt = (scenario, variables = scenario.points[0]) => scenario.plan(variables).shape.groups[0].size;

describe('variables and sweeps', () => {
  const together = `${sized('$n')}sweep:\n  plan:\n    - {n: 2, label: small}\n    - {n: 8, label: large}\n`;

  it('combines axes, the first slowest, and lands on the end of a range', async () => {
    const { points } = await load(`${sized('$n')}sweep:\n  x: {from: 0.1, to: 0.3, by: 0.1}\n  n: [2, 3]\n`);
    expect(points.map(({ x, n }) => `${x}/${n}`)).toEqual(['0.1/2', '0.1/3', '0.2/2', '0.2/3', '0.3/2', '0.3/3']);
  });

  it('works out a variable made of others wherever they go', async () => {
    const scenario = await load(`${sized('24 / $third')}variables: {n: 9, third: $n / 3}\n`);
    expect([sizeAt(scenario), sizeAt(scenario, { n: 36 })]).toEqual([8, 2]);
  });

  it('keeps the sign of a negative value under a power, and rounds 1.1 * 50 to a whole number', async () => {
    expect(sizeAt(await load(`${sized('$x^2')}variables: {x: -3}\n`))).toBe(9);
    expect(sizeAt(await load(sized('1.1 * 50')))).toBe(55);
  });

  it('lets a variable be a list', async () => {
    const scenario = await load(`${BASE.replace('[0, 1]', '$visits')}sweep:\n  visits: [[0, 4], [0, 2, 4]]\n`);
    const times = scenario.points.map(
      (point) => scenario.plan(point).shape.columns.find(({ name }) => name === 'y').times[0],
    );
    expect(times).toEqual([
      [0, 4],
      [0, 2, 4],
    ]);
  });

  it('pins a variable with those that go with it, or replaces it in every step', async () => {
    expect((await load(together, { set: { n: '8' } })).points).toEqual([{ n: 8, label: 'large' }]);
    expect((await load(together, { set: { n: 5 } })).points.map(({ n, label }) => `${n} ${label}`)).toEqual([
      '5 small',
      '5 large',
    ]);
  });

  it('reads $$ as a dollar sign, and remarks on a variable that nothing uses', async () => {
    const { title, notes } = await load(`${BASE}title: $$5 a $what\nvariables: {what: dose, spare: 1}\n`);
    expect(title).toBe('$5 a dose');
    expect(notes).toEqual(["nothing uses the variable 'spare'; write $spare where it belongs"]);
  });
});

describe('a scenario as people type it', () => {
  it('keeps groups in the order and spelling written', async () => {
    const scenario = await load(`${BASE}groups:\n  placebo:\n  40: {}\n  010: {}\n  constructor: {}\n`);
    expect(scenario.plan({}).shape.groups.map(({ name }) => name)).toEqual(['placebo', '40', '010', 'constructor']);
  });

  it('has one hash whatever its folder, line ends, comments and replicates, and another for other contents', async () => {
    const { digest } = await load(BASE);
    expect((await load(`\uFEFF# note\n${BASE}replicates: 7\n`.replaceAll('\n', '\r\n'))).digest).toBe(digest);
    expect((await load(sized(5))).digest).not.toBe(digest);
  });

  it("hashes a model file's contents", async () => {
    const folder = scratch();
    mkdirSync(join(folder, 'models'));
    const digests = [];
    for (const equation of ['f = mu', 'f = 2*mu']) {
      writeFileSync(join(folder, 'models/m.txt'), `[LONGITUDINAL]\ninput = mu\nEQUATION:\n${equation}\n`);
      digests.push(
        (
          await load(
            'model: models/m.txt\nparameters: {values: {mu: 1}}\noutputs: {f: {times: 0}}\nsize: 1',
            {},
            folder,
          )
        ).digest,
      );
    }
    expect(digests[0]).not.toBe(digests[1]);
  });

  it('takes a choice in any letter case, and anchors', async () => {
    const scenario = await load(
      `${BASE}dropout: {mechanism: mcar, rate: 0.1}\ngroups:\n  a: &arm {size: 7}\n  b: {<<: *arm}\n`,
    );
    expect(scenario.plan({}).shape.groups.map(({ size }) => size)).toEqual([7, 7]);
  });
});

describe('bad input', () => {
  it.each([
    [`${BASE}replicats: 3`, "13:1: unknown key 'replicats' in the scenario; did you mean 'replicates'?"],
    [sized(-4), "12:7: 'size' must be at least 0, but is -4"],
    [sized('many'), "12:7: 'size' must be a whole number, but is 'many'"],
    [`${sized('2 * $m')}variables: {mm: 1}`, "12:11: unknown variable $m; did you mean 'mm'?"],
    [`${BASE}size: 5`, "13:1: 'size' is given twice"],
    [`${sized('$a')}variables: {a: $b, b: $a + 1}`, '13:23: $a is defined by itself: a → b → a'],
    [`${sized('$n')}sweep: {n: [2, 2.5]}`, "12:7: 'size' must be a whole number, but is 2.5 (with n = 2.5)"],
    [`${sized('$n')}sweep: {n: [2, 3]}\nseed: $n`, '14:7: $n is swept, and this has one value for the whole run'],
    [`${BASE}sweep:\n  p: [{a: 1, b: 2}, {a: 2}]`, "14:21: every step of 'p' must set the same variables: a, b"],
    [
      `${BASE}outcomes: {top: {expression: max(mu, a)}}`,
      "13:38: 'a)' has no value. Inside { } a comma starts a new entry",
    ],
    [`${BASE.replace('f = mu', 'f = $long + * mu')}variables: {long: 123456789}`, '5:15: '],
    [`${BASE}groups:\n\ta: {}`, '14:1: not valid YAML'],
    [
      `${BASE}analyses:\n  a: {formula: y ~ time, method: focei}`,
      "14:3: the analysis 'a' needs either a 'formula' or a 'method'",
    ],
    [
      `${BASE}analyses:\n  a: {formula: y ~ time, truth: {tiem: 0}}`,
      "14:34: the analysis 'a' has no term 'tiem'; did you mean 'time'?",
    ],
    ['', '1:1: there is nothing here'],
  ])('is refused with its place and cause: %#', async (text, message) => {
    expect((await refusal(text)).slice(0, message.length)).toBe(message);
  });

  it.each([
    [`${BASE}# ${'x'.repeat(10_000_000)}`, '10 MB'],
    [`a: ${'['.repeat(100_000)}`, 'nesting 200 deep'],
    [Array.from({ length: 300 }, (_, depth) => `${' '.repeat(depth)}a:`).join('\n'), 'nesting 200 deep'],
    [`${BASE}sweep: {a: {from: 1, to: 1e15, by: 1}}`, '100,000 design points'],
    [`${BASE}sweep: {a: {from: 1, to: 400, by: 1}, b: {from: 1, to: 400, by: 1}}`, '100,000 design points'],
    [`${BASE.replace('[0, 1]', '{from: 1, to: 60000, by: 1}')}sweep: {a: {from: 1, to: 20, by: 1}}`, 'a million rows'],
    [
      `a0: &a0 [x, x]\n${Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n')}`,
      '10 MB',
    ],
  ])('names the limit that it passes: %#', async (text, limit) => {
    expect(await refusal(text)).toContain(limit);
  });

  it('names the keys of an object, which has no lines', async () => {
    await expect(scenarioFromObject({ groups: { a: { size: -1 } } }, '.', { command: 'run' })).rejects.toThrow(
      /^scenario\.groups\.a\.size/,
    );
  });

  it('never crashes on damaged text', async () => {
    const whole = `${sized('$n')}sweep: {n: [2, 3]}\noutcomes: {last: {output: y, at: 1}}\nendpoints: {m: {outcome: last, statistic: mean}}\n`;
    const damage = fc.tuple(fc.nat(whole.length), fc.nat(6), fc.constantFrom('', ...'{}[]:,$*&-#"\n 0x|'));
    const property = fc.asyncProperty(damage, async ([at, cut, put]) => {
      expect(await refusal(whole.slice(0, at) + put + whole.slice(at + cut))).toMatch(/^accepted$|^\d+:\d+: /);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
