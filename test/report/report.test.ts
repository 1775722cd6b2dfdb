import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, it, vi } from 'vitest';
import { fit as fitTrial, run } from '../../src/index.ts';
import { renderReport } from '../../src/report/html.ts';
import { terminalSummary } from '../../src/report/terminal.ts';
import { realTrial, scratchFolder, survival, twoArms, WITH_LOOKS } from '../result/scenarios.ts';

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

// Vega reports a chart that it cannot draw as asked on the console, and carries on.
const complaints = [vi.spyOn(console, 'warn'), vi.spyOn(console, 'error')];
afterEach(() => {
  for (const spy of complaints) {
    expect(spy).not.toHaveBeenCalled();
  }
});
afterAll(() => vi.restoreAllMocks());

const simulate = (scenario) => run(scenario, { threads: 1, base: folder });
const answerOf = (result) => terminalSummary(result).split('\n\n')[1];
const percent = (share) => `${(100 * share).toFixed(1)}%`;

async function figuresOf(result) {
  const html = await renderReport(result);
  // The packed scripts are Base64, in which any letters may occur.
  expect(html.replace(/<script.*?<\/script>/gs, '')).not.toMatch(/NaN|undefined|Infinity/);
  return [...html.matchAll(/<svg [^>]*aria-label="(.*?)"/g)].map((match) => match[1]);
}

describe('one design point', async () => {
  const result = await simulate(
    twoArms({ nullCheck: { effect: 0 }, dropout: { mechanism: 'MCAR', output: 'y', rate: 0.2 } }),
  );
  const [{ rate, lower, upper }] = result.points[0].comparisons;
  const [none] = result.points[0].falsePositives;

  it('leads with the rate, its interval and its direction, and then the false positives', () => {
    expect(answerOf(result)).toBe(
      `primary succeeds for active in ${percent(rate)} of 100 simulated trials ` +
        `(95% Monte Carlo interval ${percent(lower)} to ${percent(upper)}; all higher).\n` +
        `With effect = 0, its false-positive rate is ${percent(none.rate)} ` +
        `(95% Monte Carlo interval ${percent(none.lower)} to ${percent(none.upper)}).\n` +
        'The trial has 20 subjects in each group, 40 in all.',
    );
  });

  it('draws the rates, the bands, the endpoints and retention', async () => {
    expect(await figuresOf(result)).toEqual([
      'Chance of success of primary',
      'Estimated effects',
      'y over time',
      "Subjects' own values of change, by group",
      'Endpoints over the replicates',
      'Retention by visit',
    ]);
  });

  it('is the same page from the stored result, and holds the inputs', async () => {
    const html = await renderReport(result);
    expect(await renderReport(JSON.parse(JSON.stringify(result)))).toBe(html);
    expect(html).toContain('--seed 1 --replicates 100');
    expect(html).toContain('f = base + slope*dose*t');
  });

  it('marks a partial run, even one with nothing done', async () => {
    const partial = { ...result, partial: { done: 100, wanted: 4000 } };
    expect(terminalSummary(partial)).toMatch(/Partial run\. primary succeeds[\s\S]*100 of 4,000 replicates are done/);
    expect(await renderReport({ ...partial, points: [] })).toContain('No replicate has finished yet.');
  });

  it('lets no name steer the terminal', () => {
    expect(terminalSummary({ ...result, title: 'a\u001b[2Jb' })).toMatch(/^a \[2Jb\n/);
  });
});

it('says who comes out higher in a direct comparison', async () => {
  const groups = {
    drug: { covariates: { dose: 10 } },
    weak: { covariates: { dose: 0 } },
    strong: { covariates: { dose: 20 } },
  };
  const comparisons = { wins: { endpoint: 'meanChange', reference: 'drug', test: 'direct', alternative: 'less' } };
  const result = await simulate(twoArms({ groups, comparisons }));
  expect(answerOf(result)).toBe(
    'drug has a higher meanChange than weak in 100% and than strong in 0% of 100 replicates (each good to 3.7 points).\nThe trial has 20 subjects in each group, 60 in all.',
  );
  expect(await renderReport(result)).toContain('>drug above weak<');
});

it('warns of undecided replicates, with the reason', async () => {
  const result = await simulate(
    twoArms({ variables: { n: 3, effect: 1 }, dropout: { mechanism: 'MCAR', output: 'y', rate: 0.3 } }),
  );
  const [{ count, reason }] = result.points[0].reasons;
  const share = percent(result.points[0].comparisons[0].undecided / 100);
  expect(count).toBeGreaterThan(0);
  expect(terminalSummary(result)).toContain(`was undecided in ${share} of replicates, most often because: ${reason}.`);
  expect(await renderReport(result)).toContain('>undecided</text>');
});

it('warns of a test with too many false positives, and counts no agreement among them', async () => {
  const test = { endpoint: 'meanChange', reference: 'placebo', alternative: 'greater' };
  const comparisons = { fair: test, lax: { ...test, margin: -2 }, same: { agree: ['fair', 'lax'] } };
  const result = await simulate(twoArms({ comparisons, nullCheck: { effect: 0 } }));
  expect(result.points[0].falsePositives.map(({ name }) => name)).toEqual(['fair', 'lax']);
  expect(terminalSummary(result)).toMatch(
    /flatter the power: lax: active has [\d.]+% \(95% Monte Carlo interval .*\) at alpha 5%\.\n/,
  );
});

it('says how many subjects a better analysis can spare', async () => {
  const { outcomes } = twoArms();
  const truth = { groupactive: '8 * slope' };
  const result = await simulate(
    twoArms({
      variables: { effect: 0.25 },
      sweep: { removed: [0, 10, 37] },
      size: '40 - $removed',
      parameters: { values: { base_pop: 20, omega_base: 6, slope: '$effect', a: 2 } },
      outcomes: { ...outcomes, final: { output: 'y', at: 8 } },
      analyses: { plain: { formula: 'final ~ group', truth }, paired: { formula: 'change ~ group', truth } },
      comparisons: undefined,
    }),
  );
  // The SDs are √(80/n) and √(16/n): 1.41 to beat, with 0.73 at n = 30 and 2.31 at n = 3.
  expect(answerOf(result)).toContain('paired matches it up to removed = 10 (20 fewer subjects');
  expect(await figuresOf(result)).toContain('SD of groupactive against removed');
});

it("leaves the truth's own spread out of an estimate's SD", async () => {
  const result = await simulate(
    twoArms({
      parameters: {
        ...twoArms().parameters,
        source: 'population-uncertain',
        standardErrors: { slope: 1 },
        scales: { slope: 'identity' },
      },
      analyses: { paired: { formula: 'change ~ group', truth: { groupactive: '8 * slope' } } },
      comparisons: undefined,
    }),
  );
  // The errors have an SD of √(16/20) = 0.894, good to 0.064 from 100 replicates; the estimates have one of 8.
  expect(Math.abs(Number(answerOf(result).match(/an SD of ([\d.]+) /)[1]) - 0.894)).toBeLessThan(0.2);
  expect(terminalSummary(result)).toContain('The truth differs between replicates');
});

it('names the smallest effect that is enough, for each comparison', async () => {
  const { primary } = twoArms().comparisons;
  const result = await simulate(
    twoArms({ variables: { n: 20 }, sweep: { effect: [0, 0.1, 1] }, comparisons: { primary, rival: primary } }),
  );
  // The differences are 0, 0.9 and 9 standard errors.
  for (const name of ['primary', 'rival']) {
    expect(answerOf(result)).toContain(
      `The least value of effect that gives ${name} a power of 80% lies between 0.1 and 1 `,
    );
  }
});

it('says where false positives rise, and draws records that no point changes once', async () => {
  const primary = { ...twoArms().comparisons.primary, alternative: 'greater', margin: '$margin' };
  const result = await simulate(
    twoArms({ sweep: { margin: [-9, -1, 9] }, comparisons: { primary }, nullCheck: { effect: 0 } }),
  );
  expect(answerOf(result)).toMatch(/its false-positive rate ranges from 0% \(margin = 9; .*\) to 100% \(margin = -9; /);
  expect(await renderReport(result)).toContain('The same at every design point.');
});

it('says what a covariate search did, and a shared boundary once', async () => {
  const fitted = await fitTrial(realTrial(folder), { base: folder, threads: 1 });
  const bounded = { ...fitted.fits[0], boundary: true, reason: 'omega is on a boundary' };
  const step = { analysis: 'one', step: 1, direction: 'forward', change: -9, p: 0.003 };
  const result = {
    ...fitted,
    fits: ['one', 'two'].map((analysis) => ({ ...bounded, analysis })),
    covariateSteps: [
      { ...step, term: 'beta_age', taken: true },
      { ...step, term: 'beta_sex', taken: false },
    ],
  };
  expect(answerOf(result)).toContain('The covariate search of one added beta_age.');
  expect(terminalSummary(result)).toContain('\nIn one and two, omega is on a boundary.\n');
  expect(await renderReport(result)).toMatch(/beta_age.*<td>added<[\s\S]*beta_sex.*<td>left out</);
});

describe('a sweep', async () => {
  const sweep = { n: [4, 12, 60], effect: [0.3, 0.4, 0.5] };
  const result = await simulate(twoArms({ variables: undefined, sweep, replicates: 40 }));

  it('has a power curve against each variable, and names the size that is enough', async () => {
    expect((await figuresOf(result)).slice(0, 2)).toEqual([
      'Chance of success against n',
      'Chance of success against effect',
    ]);
    expect(answerOf(result)).toMatch(
      /^For a power of 80%, primary needs.* about \d+ subjects in each group, \d+ in all \(n = \d+, interpolated/,
    );
  });

  it('can be mailed with 1,000 points, and sums them up', async () => {
    const points = Array.from({ length: 1000 }, (_, index) => {
      const point = result.points[index % 9];
      const variables = { n: 1 + Math.floor(index / 25), effect: index % 25 };
      return { ...point, point: index + 1, variables, comparisons: [{ ...point.comparisons[0], rate: index / 999 }] };
    });
    const html = await renderReport({ ...result, points });
    expect(html.length).toBeLessThan(2_500_000);
    expect(html.replace(/<\/?t[dh][^>]*>/g, ' ')).toMatch(/primary: active +0% +25\.0% +50\.0% +75\.0% +100%/);
    expect(terminalSummary({ ...result, points }).split('\n').length).toBeLessThan(40);
  });
});

it("gives a search's answer, or the best power where there is none", async () => {
  const search = { variable: 'n', between: [4, 80], comparison: 'primary', group: 'active', power: 0.8 };
  const found = await simulate(twoArms({ search }));
  const { value, lower, upper } = found.points[0].search[0];
  expect(answerOf(found)).toContain(
    `a power of 80% for active is ${value} (95% Monte Carlo interval ${lower} to ${upper}), with ${value} subjects in each group, ${2 * value} in all.`,
  );
  expect((await figuresOf(found))[0]).toBe('Power against n');
  const missed = await simulate(twoArms({ search: { ...search, between: [4, 8] } }));
  expect(answerOf(missed)).toMatch(/^No value of n .* the best found is [\d.]+% \(95% .*\), at n = \d, with /);
});

it('draws the looks, the duration and Kaplan-Meier curves', async () => {
  expect(await figuresOf(await simulate(survival(WITH_LOOKS)))).toEqual(
    expect.arrayContaining([
      'Stopping boundaries',
      'Where each comparison stops',
      'Duration of the trial',
      'Kaplan-Meier curves of death',
    ]),
  );
});

it('draws names that are also words of JavaScript', async () => {
  const result = await simulate(twoArms({ replicates: 5, timeUnit: undefined }));
  const renamed = JSON.stringify(result).replaceAll('"y"', '"constructor"').replaceAll('"active"', '"__proto__"');
  expect(await renderReport(JSON.parse(renamed))).toMatch(/<text[^>]*>constructor<[\s\S]*<text[^>]*>__proto__</);
});

it('draws a concentration on a log scale too', async () => {
  const scenario = {
    model: '[LONGITUDINAL]\ninput = {V, k}\nEQUATION:\nCc = pkmodel(V, k)\nOUTPUT:\noutput = Cc',
    parameters: { values: { V: 10, k: 0.2 } },
    size: 1,
    treatments: [{ amount: 100, times: 1 }],
    outputs: { Cc: { times: [0, 2, 12, 24] } },
  };
  expect(await figuresOf(await simulate(scenario))).toEqual(['Cc over time', 'Cc over time, on a log scale']);
});

it('keeps the troughs that lie below a log axis', async () => {
  const result = await simulate({
    model: '[LONGITUDINAL]\ninput = {V, k}\nEQUATION:\nCc = pkmodel(V, k)\nOUTPUT:\noutput = Cc',
    parameters: { values: { V: 10, k: 0.2 } },
    size: 1,
    treatments: [{ amount: 100, times: [0, 100] }],
    outputs: { Cc: { times: [1, 24, 99, 101, 124] } },
  });
  expect(await renderReport(result)).toContain('Troughs below the axis are drawn at its foot.');
});

it('gives the drug effect with the verdict of model averaging, and says why a late comparison is undecided', async () => {
  const { comparisons, ...trial } = realTrial(folder);
  const ima = { analysis: 'averaged', test: 'ima' };
  const result = await fitTrial(
    {
      ...trial,
      data: { ...trial.data, define: { ARM: "group == 'active'" } },
      model: readFileSync('test/acceptance/cases/averaging/models/linear.txt', 'utf8'),
      analyses: { averaged: { method: 'focei', averageOver: 'ARM' } },
      outcomes: { ...trial.outcomes, final: { output: 'y', at: 26 } },
      endpoints: { ...trial.endpoints, meanFinal: { outcome: 'final', statistic: 'mean' } },
      comparisons: { ima, ...comparisons, b: ima, c: ima, late: { endpoint: 'meanFinal', reference: 'placebo' } },
    },
    { base: folder, threads: 1 },
  );
  expect(answerOf(result)).toMatch(/^ima succeeds \(p .*\): with 95% intervals, averaged gives drugEffect 0\.\d+ \(0/);
  expect(terminalSummary(result)).toContain('late: active cannot be decided: no subject of a group has the outcome.');
});

it('reports a fit with its verdict, its data, its estimates and its residuals', async () => {
  const result = await fitTrial(realTrial(folder), { base: folder, threads: 1 });
  expect(answerOf(result)).toMatch(
    /^primary succeeds for active: the difference in meanChange against placebo is [\d.]+ \(95% interval [\d.]+ to [\d.]+; p < 0\.0001\)\.$/,
  );
  expect(terminalSummary(result)).toContain('mixed leaves out 1 row with a missing value.');
  expect(await figuresOf(result)).toEqual(
    expect.arrayContaining([
      'Estimated effects',
      'y over time',
      'Estimates with 95% intervals',
      'Observed against predicted y',
      'Weighted residuals of y',
    ]),
  );
});

it('reports Bayesian fits with their traces and posteriors, and writes their draws', async () => {
  const { data } = realTrial(folder);
  const model =
    '[LONGITUDINAL]\ninput = {mu, a}\nDEFINITION:\ny = {distribution=normal, prediction=mu, errorModel=constant(a)}\nOUTPUT:\noutput = y';
  const withPrior = (sd) => ({
    method: 'bayes',
    chains: 2,
    draws: 400,
    warmup: 200,
    fixed: { a: 3 },
    priors: { mu: { distribution: 'normal', mean: 20, sd } },
  });
  const out = join(folder, 'bayes');
  const result = await fitTrial(
    { data, model, analyses: { vague: withPrior(10), firm: withPrior(0.3) } },
    { base: folder, threads: 1, out },
  );
  expect(await figuresOf(result)).toEqual(
    expect.arrayContaining(['Posteriors of the analyses', 'vague: Prior and posterior', 'firm: Traces']),
  );
  const [header, ...draws] = readFileSync(join(out, result.fits[1].draws), 'utf8').trimEnd().split('\n');
  expect([header, draws.length]).toEqual(['.chain,.iteration,mu', 800]);
  const { values, densities } = result.plots.densities[0];
  expect(densities.reduce((area, density) => area + density * (values[1] - values[0]), 0)).toBeCloseTo(1, 1);
});

describe('intercurrent events', () => {
  it('are shown by group, with the estimands side by side', async () => {
    const analysis = { formula: 'final ~ group', truth: { groupactive: '1' } };
    const result = await simulate({
      ...twoArms(),
      intercurrent: { rescue: { rate: { placebo: 0.4, active: 0 }, shift: { y: 1 }, withdraw: 0.5 } },
      outcomes: { final: { output: 'y', take: 'last' } },
      endpoints: {},
      analyses: { policy: analysis, hypothetical: { ...analysis, ignoreAfter: ['rescue'] } },
      comparisons: {},
    });
    const [{ intercurrent, dropout, analyses }] = result.points;
    expect(intercurrent.map(({ share, withdrawn }) => [share, withdrawn])).toEqual([
      [expect.closeTo(0.4, 1), dropout[0].rate],
      [0, 0],
    ]);
    expect(analyses.map(({ ignoreAfter }) => ignoreAfter)).toEqual([[], ['rescue']]);
    expect((await figuresOf(result)).slice(0, 2)).toEqual([
      'The estimands side by side',
      'Intercurrent events by group',
    ]);
  });
});
