import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { loadScenario, scenarioFromObject } from '../../src/node/load.ts';
import { terminalSummary } from '../../src/report/terminal.ts';
import { failuresOf } from '../../src/run/failure.ts';
import { fitHere } from '../run/fit-here.ts';
import { folderWith } from './estimates/folder.ts';

const MODEL = `[INDIVIDUAL]
input = {level_pop, omega}
DEFINITION:
level = {distribution=logNormal, typical=level_pop, sd=omega}
[LONGITUDINAL]
input = {level, a}
DEFINITION:
y = {distribution=normal, prediction=level, errorModel=constant(a)}
`;

const SUBJECTS = [
  [4.1, 5.2],
  [9.3, 8.1],
  [2.2, 3.5],
];
const DATA = `ID,TIME,y\n${SUBJECTS.flatMap((values, id) => values.map((y, time) => `${id + 1},${time},${y}\n`)).join('')}`;
const VALUES = { level_pop: 5, omega: 0.5, a: 1 };

const PROJECT = `<DATAFILE>
[FILEINFO]
file = '../levels.csv'
header = {ID, TIME, y}
[CONTENT]
ID = {use=identifier}
TIME = {use=time}
y = {use=observation, name=y, type=continuous}
<MODEL>
${MODEL}
<FIT>
data = y
model = y
<PARAMETER>
level_pop = {value=1, method=MLE}
omega = {value=1, method=MLE}
a = {value=2, method=MLE}
`;

/** By the trapezoid rule over each subject's effect. */
function integrated({ level_pop, omega, a }) {
  const normal = (z: number) => Math.exp(-(z ** 2) / 2) / Math.sqrt(2 * Math.PI);
  const grid = Array.from({ length: 1601 }, (_, at) => at / 100 - 8);
  const density = (values: number[], z: number) =>
    values.reduce((product, y) => (product * normal((y - level_pop * Math.exp(omega * z)) / a)) / a, normal(z));
  const marginals = SUBJECTS.map((values) => grid.reduce((sum, z) => sum + density(values, z) / 100, 0));
  return marginals.reduce((sum, marginal) => sum - 2 * Math.log(marginal), 0);
}

const OPTIONS = { command: 'fit', evaluate: true } as const;
const resultOf = async (scenario) => (await fitHere(await scenario)).result;
const scenarioWith = (analyses: object, more = {}, options: object = OPTIONS) =>
  scenarioFromObject(
    { model: MODEL, data: { file: 'levels.csv' }, analyses, ...more },
    folderWith({ 'levels.csv': DATA }),
    options,
  );
const projectWith = (files: Record<string, string>) =>
  join(folderWith({ 'levels.csv': DATA, 'runs/p.mlxtran': PROJECT, ...files }), 'runs/p.mlxtran');

test.each([
  ['focei', 0.1],
  ['laplace', 0.1],
  ['bayes', 0.1],
  ['agq', 0.002],
  ['saem', 0.002],
])('%s gives the likelihood at the starting values', async (method, tolerance) => {
  const prior = { distribution: 'uniform', min: 0.1, max: 10 };
  const priors = method === 'bayes' ? { level_pop: prior, omega: prior, a: prior } : undefined;
  const result = await resultOf(scenarioWith({ one: { method, initial: VALUES, priors } }));
  expect(Math.abs(result.fits[0].minus2LogLikelihood - integrated(VALUES))).toBeLessThan(tolerance);
  expect(result.fits[0]).toMatchObject({ evaluated: true, converged: false });
  expect(result.estimates.map(({ term, estimate, standardError }) => [term, estimate, standardError])).toEqual(
    Object.entries(VALUES).map((entry) => [...entry, null]),
  );
  expect(failuresOf(result)).toEqual([]);
});

test('formulas and comparisons are left out, and the answer names them', async () => {
  const analyses = { line: { formula: 'y ~ time' }, one: { method: 'agq', initial: VALUES } };
  const result = await resultOf(scenarioWith(analyses, { comparisons: { slope: { analysis: 'line', term: 'time' } } }));
  expect([result.fits.length, result.comparisons.length]).toEqual([1, 0]);
  expect(terminalSummary(result)).toMatch(/Nothing was estimated.*starting values.*leaves out line and slope/s);
});

test('there must be a method, and a value for each of its parameters', async () => {
  await expect(scenarioWith({ line: { formula: 'y ~ time' } })).rejects.toThrow("needs an analysis with a 'method'");
  await expect(scenarioWith({ one: { method: 'focei', initial: { a: 1 } } })).rejects.toThrow('level_pop, omega');
});

test("an evaluation never takes a fit's folder", async () => {
  const analyses = { one: { method: 'focei', initial: VALUES } };
  const [evaluation, fit] = [await scenarioWith(analyses), await scenarioWith(analyses, {}, { command: 'fit' })];
  expect(evaluation.digest).not.toBe(fit.digest);
});

test.each([
  'criteria,linearization,importanceSampling\nOFV,30,25.5\nAIC,36,31.5\nstandardError,,0.04\n',
  'criteria,importanceSampling\r\n-2LL,25.5\r\nstdError,0.04\r\n',
])("a project is evaluated at its stored results, beside Monolix's likelihood", async (likelihood) => {
  const project = projectWith({
    'runs/p/populationParameters.txt': 'parameter,value\nlevel_pop,5\nomega,0.5\na,1\n',
    'runs/p/LogLikelihood/logLikelihood.txt': likelihood,
  });
  const result = await resultOf(loadScenario(project, OPTIONS));
  expect(result.fits[0].minus2LogLikelihood).toBeCloseTo(integrated(VALUES), 3);
  expect(terminalSummary(result)).toContain('25.50, by importance sampling, with a Monte Carlo error of 0.04');
});

test('results that another model left are refused', async () => {
  const project = projectWith({ 'runs/p/populationParameters.txt': 'parameter,value\nlevel_pop,5\na,1\n' });
  await expect(loadScenario(project, OPTIONS)).rejects.toThrow("another model, since they have no 'omega'");
});

test("init writes a project's scenario with paths from the working folder", async () => {
  const cwd = resolve(projectWith({}), '../..');
  execFileSync('node', [resolve('dist/trialsim.js'), 'init', 'runs/p.mlxtran'], { cwd });
  expect(readFileSync(join(cwd, 'p.yaml'), 'utf8')).toMatch(/^model: runs\/p.mlxtran\ndata:\n {2}file: levels.csv\n/);
  const result = await resultOf(loadScenario(join(cwd, 'p.yaml'), OPTIONS));
  expect(result.fits[0].minus2LogLikelihood).toBeCloseTo(integrated({ level_pop: 1, omega: 1, a: 2 }), 1);
});
