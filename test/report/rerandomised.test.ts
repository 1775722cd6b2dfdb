import { readFileSync, rmSync } from 'node:fs';
import { afterAll, describe, expect, it } from 'vitest';
import { run } from '../../src/index.ts';
import { renderReport } from '../../src/report/html.ts';
import { terminalSummary } from '../../src/report/terminal.ts';
import { realTrial, scratchFolder } from '../result/scenarios.ts';

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

function rerandomise(changes) {
  const { data, outcomes, endpoints } = realTrial(folder);
  const scenario = {
    replicates: 200,
    data: { ...data, where: "group == 'placebo'" },
    groups: { a: { covariates: { ARM: 0 } }, b: { covariates: { ARM: 1 } } },
    ...changes,
    outcomes: { ...outcomes, ...changes.outcomes },
    endpoints: { ...endpoints, ...changes.endpoints },
  };
  return run(scenario, { threads: 1, base: folder });
}

const spuriousOf = ({ points }) => points[0].comparisons.flatMap(({ name, spurious }) => (spurious ? name : []));
const against = (keys) => ({ endpoint: 'meanChange', reference: 'a', ...keys });

it('calls the successes of re-randomised subjects false positives, and sets them against the band', async () => {
  const result = await rerandomise({ comparisons: { primary: against() } });
  expect(terminalSummary(result)).toMatch(
    /\nIn 200 re-randomisations of the file's subjects, the false-positive rate of primary is /,
  );
  // 0.05 ± 1.96 √(0.05 · 0.95 / 200)
  expect(await renderReport(result)).toContain('in keeping with alpha 5%: 2.0% to 8.0%');
});

describe('a claim that is true of re-randomised groups', async () => {
  const falseClaims = {
    lower: against({ alternative: 'less' }),
    muchHigher: against({ alternative: 'greater', margin: 1 }),
    both: { all: ['lower', 'notHigher'] },
  };
  const trueClaims = {
    notHigher: against({ alternative: 'less', margin: 1 }),
    notLower: against({ alternative: 'greater', margin: -1 }),
    equivalent: against({ equivalence: [-1, 1] }),
    alone: { endpoint: 'meanChange', test: 'direct', alternative: 'less', margin: 0 },
    added: against({ endpoint: 'meanShifted' }),
    either: { any: ['lower', 'notHigher'] },
    same: { agree: ['lower', 'muchHigher'] },
  };
  const result = await rerandomise({
    outcomes: { shifted: { expression: 'change + 2*ARM' } },
    endpoints: { meanShifted: { outcome: 'shifted', statistic: 'mean' } },
    comparisons: { notHigher: trueClaims.notHigher, ...falseClaims, ...trueClaims },
  });

  it('is told from a false one', () => {
    expect(spuriousOf(result)).toEqual(Object.keys(falseClaims));
  });

  it('has successes, in a section of their own', async () => {
    expect(terminalSummary(result)).toMatch(/\nnotHigher succeeds for b in [\d.]+% of 200 re-randomisations/);
    // The first joint criterion leads, and it is a false claim.
    expect(await renderReport(result)).toMatch(/<h2[^>]*>False positives<.*<h2[^>]*>Success</s);
  });
});

it('counts a term or a likelihood ratio as false only if it is about the groups', async () => {
  const falseClaims = {
    interaction: { analysis: 'both', term: 'time:groupb' },
    contrast: { analysis: 'both', term: 'atEnd' },
    derived: { analysis: 'both', term: 'twice' },
    addsGroups: { analysis: 'both', against: 'timeOnly' },
    parameter: { analysis: 'standard', term: 'effect' },
    addsDrug: { analysis: 'standard', against: 'placebo' },
  };
  const trueClaims = {
    trend: { analysis: 'both', term: 'time' },
    addsTime: { analysis: 'timeOnly', against: 'level' },
    shifted: { analysis: 'shifted', term: 'ARM' },
    placeboSlope: { analysis: 'standard', term: 'slope_pop' },
    addsSlope: { analysis: 'placebo', against: 'flat' },
  };
  const result = await rerandomise({
    replicates: 2,
    model: readFileSync('test/acceptance/cases/averaging/models/linear.txt', 'utf8'),
    analyses: {
      both: {
        formula: 'y ~ time * group',
        contrasts: { atEnd: { factor: 'group', level: 'b', reference: 'a', at: { time: 8 } } },
        derived: { twice: '2 * atEnd' },
      },
      timeOnly: { formula: 'y ~ time' },
      level: { formula: 'y ~ 1' },
      shifted: { formula: 'I(y - ARM) ~ ARM' },
      standard: { method: 'focei' },
      placebo: { method: 'focei', fixed: { effect: 0 } },
      flat: { method: 'focei', fixed: { effect: 0, slope_pop: 0 } },
    },
    comparisons: { ...falseClaims, ...trueClaims },
  });
  expect(spuriousOf(result)).toEqual(Object.keys(falseClaims));
});

it('gives the false-positive rate of a test on forecasts, however late it is listed', async () => {
  const model = `[LONGITUDINAL]
input = {perKilo, weight, a}
weight = {use=regressor}
EQUATION:
level = perKilo*weight
DEFINITION:
y = {distribution=normal, prediction=level, errorModel=constant(a)}`;
  const result = await rerandomise({
    analyses: { early: { method: 'focei', model, where: 'time <= 4' } },
    outcomes: { forecast: { analysis: 'early', output: 'level', at: 8 } },
    endpoints: { predicted: { outcome: 'forecast', statistic: 'mean' } },
    comparisons: { one: against(), two: against(), three: against(), early: against({ endpoint: 'predicted' }) },
  });
  const summary = terminalSummary(result);
  const rate = (100 * result.points[0].comparisons[3].rate).toFixed(1);
  expect(summary).toContain(
    `Of the other tests on forecasts, the false-positive rate is ${rate}% (95% Monte Carlo interval `,
  );
  expect(summary).not.toContain('nullCheck');
});
