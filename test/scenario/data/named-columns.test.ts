import { expect, test } from 'vitest';
import { fileSource } from '../../../src/errors/source.ts';
import { columnsNamedIn } from '../../../src/scenario/data/named-columns.ts';
import { validate } from '../../../src/scenario/document/validate.ts';
import { parseYaml } from '../../../src/scenario/document/yaml.ts';
import { SCENARIO } from '../../../src/scenario/schema/scenario.ts';

function named(yaml) {
  const { value, site } = validate(parseYaml(fileSource('trial.yaml', yaml)), SCENARIO, undefined);
  return Object.fromEntries(
    Object.entries(columnsNamedIn(value, site)).map(([key, names]) => [key, [...names].sort()]),
  );
}

test('functions, quoted labels and the names of groups are no columns', () => {
  const { mentioned, factors } = named(`
analyses:
  main: {formula: "log(y) ~ factor(dose) + \`body weight\` + us(visit | id)", where: "site != 'north' && abs(age) > 1"}
comparisons:
  it: {endpoint: e, groups: [low, high], strata: [region]}`);
  expect(mentioned).toEqual(['age', 'body weight', 'dose', 'id', 'region', 'site', 'visit', 'y']);
  expect(factors).toEqual(['dose']);
});

test("an expression is read wherever it stands, also under a category's label", () => {
  const { mentioned, defined } = named(`
covariates: {smoker: {categories: {yes: age / 200, no: 1 - age / 200}}, wt: 70}
treatments: [{amount: 2 * bsa, per: wt, times: 0}]`);
  expect(mentioned).toEqual(['age', 'bsa', 'wt']);
  expect(defined).toEqual(['smoker', 'wt']);
});

test("an analysis's regressors are columns", () =>
  expect(named('analyses: {pk: {method: focei, regressors: {c: conc}}}').regressors).toEqual(['conc']));
