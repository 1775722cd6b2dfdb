import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadScenario, scenarioFromObject } from '../../src/node/load.ts';
import { threadsThatFit } from '../../src/run/cost.ts';
import { scratch } from '../run/harness.ts';

const MODEL = `model: |
  [LONGITUDINAL]
  input = {mu, a}
  DEFINITION:
  y = {distribution=normal, prediction=mu, errorModel=constant(a)}
parameters: {values: {mu: 1, a: 2}}
`;
const SMALL = 'size: 2\noutputs: {y: {times: 1}}\n';

function load(text: string) {
  const file = join(scratch(), 'trial.yaml');
  writeFileSync(file, MODEL + text);
  return loadScenario(file, { command: 'run' });
}

const repeated = (count: number, item: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => item(at)).join(', ');
const nested = (text: string) => `${'['.repeat(150)}${text}${']'.repeat(150)}`;

test.each([
  [
    'lists of variables',
    `size: $v12\nvariables: {v0: [1], ${repeated(12, (at) => `v${at + 1}: [${repeated(9, () => `$v${at}`)}]`)}}`,
    /\$v\d takes the scenario past the limit of 10 MB/,
  ],
  [
    'many uses of one variable',
    `variables: {long: [${repeated(3000, () => '1.25')}]}\nsize: [${repeated(1000, () => '$long')}]`,
    /\$long takes the scenario past/,
  ],
  [
    'variables nested through each other',
    `size: $b\nvariables: {a: ${nested('1')}, b: ${nested('$a')}}`,
    /nesting 200/,
  ],
  ['aliases nested through each other', `${SMALL}variables: {a: &a ${nested('1')}, b: ${nested('*a')}}`, /nesting 200/],
  [
    'a sweep with many variables',
    `${SMALL}variables: {${repeated(2000, (at) => `v${at}: 1`)}}\nsweep: {a: {from: 1, to: 300, by: 1}, b: {from: 1, to: 300, by: 1}}`,
    /variables of all these design points/,
  ],
  [
    'times that many occasions repeat',
    `size: 1\noccasions: {times: {from: 0, to: 1e7, by: 1e4}}\noutputs: {y: {eachOccasion: true, times: {from: 1, to: 9000, by: 1}}}`,
    /3,000,000 planned times/,
  ],
  ['a list of a million values', `size: [${'1,'.repeat(1e6)}1]`, /a million values/],
  ['too many subjects', 'size: 10000001\noutputs: {y: {times: 1}}', /10,000,000 subjects/],
  [
    'too many records for a model fit',
    'size: 3000000\noutputs: {y: {times: [1, 2]}}\nanalyses: {fit: {method: focei}}',
    /6,000,000 records, which is past the limit of 5,000,000/,
  ],
])('what %s would expand to is refused, with its place', async (_, text, reason) => {
  await expect(load(text)).rejects.toMatchObject({
    reason: expect.stringMatching(reason),
    place: { line: expect.any(Number) },
  });
});

test.each(['{formula: peak ~ 1}', '{formula: y ~ 1}', '{method: focei}'])(
  'a dense curve that %s does not read is not counted against it',
  async (analysis) => {
    const trial = `size: 30000
outputs: {y: {times: [1, 2]}, mu: {times: {from: 1, to: 1000, by: 1}}}
outcomes: {peak: {output: mu, take: max}}
analyses: {fit: ${analysis}}`;
    const { plan, points } = await load(trial);
    expect(plan(points[0]).analyses).toHaveLength(1);
  },
);

test('an object that holds one list many times over is refused', async () => {
  let times: unknown = ['x'.repeat(1000)];
  for (let level = 0; level < 12; level++) {
    times = Array(9).fill(times);
  }
  await expect(scenarioFromObject({ times }, '.', { command: 'run' })).rejects.toThrow('past the limit of 10 MB');
});

test('a large trial gets no more threads than memory holds', async () => {
  const threadsFor = async (size: number) => {
    const { plan, points } = await load(`size: ${size}\noutputs: {y: {times: {from: 1, to: 100, by: 1}}}`);
    return threadsThatFit(plan(points[0]), 16, 4e9);
  };
  expect([await threadsFor(100), await threadsFor(1e6)]).toEqual([16, 1]);
});
