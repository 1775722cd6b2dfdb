import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Document, parse, visit } from 'yaml';
import { memoryFileSystem } from '../../src/browser/memory-files.ts';
import { packScenario } from '../../src/node/explorer/pack.ts';
import { startingValues } from '../../src/scenario/explore/control.ts';
import { scenarioAt, withValue } from '../../src/scenario/explore/edit.ts';
import { readScenario } from '../../src/scenario/load.ts';

const TRIAL = `# The author's heading.
groups: {placebo: {}, active: {}}
size: $n   # in each group
responses:
  cured: {type: binary, probability: {placebo: 0.3, active: $chance}}
outcomes: {cure: {output: cured, at: 0}}
endpoints: {share: {outcome: cure, statistic: proportion}}
comparisons: {primary: {endpoint: share, reference: placebo}}
`;
const VARIABLES = 'variables: {n: 7, chance: 0.7}\n';

const controlsOf = (text: string) => packScenario('trial.yaml', text, false).parcel.controls;
const inputsOf = (text: string) => Object.fromEntries(controlsOf(text).map(({ name, input }) => [name, input]));
const load = (text: string) => readScenario(memoryFileSystem({ 'trial.yaml': text }), 'trial.yaml', { command: 'run' });

function moved(text: string, changes: Record<string, string>) {
  const controls = controlsOf(text);
  const values = startingValues(controls).map((start, at) => changes[controls[at].name] ?? start);
  return scenarioAt(text, controls, values);
}

describe("a change to a scenario's text", () => {
  it('sets that value alone and keeps every comment, in any layout', () => {
    const key = fc.constantFrom('a', 'b', 'c', 'OMEGA(1,1)');
    const { map } = fc.letrec((tie) => ({
      map: fc.dictionary(key, tie('value'), { minKeys: 1, noNullPrototype: true }),
      value: fc.oneof({ maxDepth: 2 }, fc.constantFrom(1, null, 'x y', 'two\nlines\n', [1, [2]], {}), tie('map')),
    }));
    const property = fc.property(
      map,
      fc.array(key, { minLength: 1, maxLength: 3 }),
      fc.nat(4),
      (plain, path, flowFrom) => {
        const document = new Document(plain, { aliasDuplicateObjects: false });
        visit(document, {
          Collection: (_, node, above) => void Object.assign(node, { flow: above.length > 2 * flowFrom }),
        });
        const text = `# first\n${document.toString()}# last\n`;
        const expected = JSON.parse(JSON.stringify(plain));
        const parent = path.slice(0, -1).reduce((part, step) => {
          fc.pre(typeof (part[step] ?? {}) === 'object' && !Array.isArray(part[step]));
          part[step] ??= {};
          return part[step];
        }, expected);
        parent[path.at(-1)] = 42;
        const edited = withValue(text, path, '42');
        expect(parse(edited)).toEqual(expected);
        expect(edited).toMatch(/^# first\n.*\n# last\n$/s);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it('changes only this use of an alias or a merge key', () => {
    const text = 'a: &a {v: {x: 1, y: 2}}\nb: *a\nc: {<<: *a}\n';
    const edited = withValue(withValue(text, ['b', 'v', 'x'], '5'), ['c', 'v', 'y'], '6');
    expect(parse(edited, { merge: true })).toEqual({
      a: { v: { x: 1, y: 2 } },
      b: { v: { x: 5, y: 2 } },
      c: { v: { x: 1, y: 6 } },
    });
  });

  it('leaves one design point of a sweep and a search', () => {
    const search = 'search:\n  variable: n   # the size\n  between: [10, 90]\n  comparison: primary\n  power: 0.8\n';
    const text = `${TRIAL}variables: {n: 40}\n${search}sweep:\n  chance:\n  - 0.5\n  - 0.6\n`;
    const edited = moved(text, { n: '33', chance: '0.55' });
    expect(load(edited)).toMatchObject({ points: [{ n: 33, chance: 0.55 }], search: undefined });
    expect(edited).toContain(TRIAL);
    expect(edited).toContain('# the size');
  });

  it('does not take a decimal comma for two steps of a sweep', () => {
    const text = `${TRIAL}variables: {n: 40}\nsweep: {chance: [0.5, 0.6]}\n`;
    expect(() => load(moved(text, { chance: '0,1' }))).toThrow(/^trial.yaml:\d+:\d+: /);
  });
});

describe('the controls', () => {
  it('keep by default to what the scenario accepts: whole sizes, and probabilities up to 1', () => {
    expect(inputsOf(TRIAL + VARIABLES)).toMatchObject({
      n: { max: 14, by: 1 },
      chance: { min: 0, max: 1, by: 0.02 },
      'responses.cured.probability.placebo': { min: 0, max: 1 },
    });
  });

  const modelled = (lcl: string) => `model: |
  ini({ lcl <- ${lcl}; slope <- 2; eta.cl ~ 0.1; s <- 1 })
  model({ y <- exp(lcl + eta.cl - slope * time); y ~ add(s) })
size: 2
outputs: {y: {times: [1]}}
`;

  it('move a logarithm as far as the value that it stands for', () => {
    const { lcl, slope } = inputsOf(modelled('log(240)'));
    expect([lcl.min, lcl.max]).toEqual([3.85, 6.6]);
    expect(slope).toMatchObject({ min: 0, max: 4 });
  });

  it('leave out the parameters that a variable or a swept model sets', () => {
    expect(inputsOf(`${modelled('1')}variables: {set: {lcl: 3}}\nparameters: {values: $set}`).lcl).toBeUndefined();
    expect(inputsOf(`${modelled('log($cl)')}sweep: {cl: [1, 2, 3]}`).lcl).toBeUndefined();
  });

  it("are those that 'explore' names, and those of the sweep", () => {
    const text = `${TRIAL}variables: {n: 20}\nsweep: {chance: [0.5, 0.75]}\nexplore: {n: [10, 40]}\n`;
    const { n, chance, ...others } = inputsOf(text);
    expect(n.choices.map(({ value }) => value)).toEqual(['20', '10', '40']);
    expect(chance).toMatchObject({ min: 0.5, max: 0.75 });
    expect(Object.keys(others)).toEqual(['replicates', 'seed']);
  });

  it("change no result: 'explore' is no part of a run's hash", () => {
    expect(load(`${TRIAL + VARIABLES}explore: {n: {min: 5, max: 9}}`).digest).toBe(load(TRIAL + VARIABLES).digest);
  });

  it.each([
    ['{chanse: {min: 0, max: 1}}', /:10:11: 'chanse' is no variable, parameter or path.*'chance'/],
    ['{n: {min: 9, max: 5}}', /:10:28: 'max' must be above 'min'/],
    ['{n: {min: 5, max: 9, by: 10}}', /'by' is longer than the range/],
    ['{n: [5, 5]}', /needs at least two, and none twice/],
    ['{n: {min: 5}}', /max/],
  ])('refuse %s, in a run too', (explore, message) => {
    expect(() => load(`${TRIAL + VARIABLES}explore: ${explore}`)).toThrow(message);
  });
});
