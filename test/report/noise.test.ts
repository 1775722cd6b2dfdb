import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { normalCdf, normalQuantile } from '../../src/numerics/distributions.ts';
import { wilsonInterval } from '../../src/numerics/summaries.ts';
import { runAnswer } from '../../src/report/run/answer.ts';
import { binomialBand } from '../../src/report/run/band.ts';
import { chosenReport } from '../../src/report/run/choice.ts';
import { areApart, simulatedShare } from '../../src/report/run/monte-carlo.ts';
import { sizeNeeded } from '../../src/report/run/size-needed.ts';
import { sweepOf } from '../../src/report/run/sweep.ts';
import { terminalSummary } from '../../src/report/terminal.ts';

// The results here are made by hand, and have only the tables of format 1 unless a test adds one.
const TABLES =
  `comparisons falsePositives endpoints estimates analyses reasons outputs categories survival forecastErrors
  dropout retention looks durations durationShares search searchCurve`.split(/\s+/);

function rateOf(rate, replicates) {
  const successes = Math.round(rate * replicates);
  return { successes, undecided: 0, rate, ...wilsonInterval(successes, replicates), rateWithUndecided: rate };
}

const comparison = (name, rate, replicates = 1000, more = {}) => ({
  ...{ name, group: null, test: 't', of: ['mean'], term: null, reference: 'placebo', measure: 'difference' },
  ...{ alternative: 'greater', benefit: null, alpha: 0.05, margins: [0], strata: [], adjust: null, overGroups: null },
  ...{ spending: null, forecast: false, spurious: false, meanEstimate: 1, successesLower: 0, successesHigher: 0 },
  ...rateOf(rate, replicates),
  ...more,
});

function point({ sizes = { placebo: 50, active: 50 }, power = 0.8, falseRate, replicates = 1000, ...more } = {}) {
  return {
    ...Object.fromEntries(TABLES.map((table) => [table, []])),
    ...{ variables: {}, replicates, source: 'simulated', redraws: 0 },
    groups: Object.entries(sizes).map(([group, size]) => ({ group, size, dosed: true })),
    comparisons: [comparison('primary', power, replicates)],
    falsePositives: falseRate ? [{ name: 'primary', group: null, replicates, ...rateOf(falseRate, replicates) }] : [],
    ...more,
  };
}

function resultOf(points, scenario = {}) {
  return {
    ...{ command: 'run', title: 'Trial', timeUnit: null, partial: null, points, inputs: { scenario } },
    axes: Object.keys(points[0].variables).map((name) => ({ name, variables: [name] })),
    nullCheck: points[0].falsePositives.length > 0 ? { effect: 0 } : null,
    labels: scenario.labels,
  };
}

const answer = (points, scenario) => runAnswer(resultOf(points, scenario));
const said = (points, scenario) => answer(points, scenario).sentences.join('\n');
const warned = (points) => answer(points).cautions.join('\n');

/** The power of a two-sample z test at one-sided 2.5%. At an effect of 0.5 SDs, it is 80% with 62.8 in each group. */
const powerAt = (n, effect = 0.5) => normalCdf(effect * Math.sqrt(n / 2) - normalQuantile(0.975));
const sized = (n, power, { variables, ...more } = {}) =>
  point({ variables: { n, ...variables }, sizes: { placebo: n, active: n }, power, ...more });

describe('sizes', () => {
  const search = { variable: 'n', value: 54, lower: 50, upper: 59, comparison: 'primary', group: null, power: 0.8 };

  it.each([
    [{ a: 54, b: 54, c: 54, d: 54 }, {}, '54 subjects in each group, 216 in all'],
    [{ a: 20, b: 40, gone: 0 }, {}, '20 subjects in a and 40 in b, 60 in all'],
    [{ a: 60, b: 30, c: 30 }, {}, '60 subjects in a, 30 in each of b and c, 120 in all'],
    [{ a: 12 }, {}, '12 subjects'],
    [{ a: 12, b: 12 }, { sameSubjects: true }, '12 subjects in all, the same in each group'],
    [{ RT: 12, TR: 12 }, { regimens: { R: {}, T: {} } }, '12 subjects in each sequence, 24 in all'],
    [
      { a: 90, b: 90 },
      { looks: { by: 'events', at: [60, 120] } },
      '90 subjects in each group, 180 in all, followed until 120 events',
    ],
  ])('says what %j means', (sizes, scenario, words) => {
    expect(said([point({ sizes })], scenario)).toContain(`The trial has ${words}.`);
    expect(said([point({ sizes, search: [search] })], scenario)).toContain(
      `is 54 (95% Monte Carlo interval 50 to 59), with ${words}.`,
    );
  });

  it('tells the plan of an adaptive trial from what it enrols', () => {
    const groups = [70, 35].map((meanSize, index) => ({ group: `g${index}`, size: 70, meanSize }));
    expect(said([point({ groups })])).toContain('140 in all, as planned (105 enrol on average).');
  });

  it('counts the same subjects once among those who enrol', () => {
    const durations = [{ name: null, group: null, mean: 10, meanSubjects: 80 }];
    expect(said([point({ durations })], { sameSubjects: true })).toContain('at time 10, with 40 subjects in all.');
  });

  it('interpolates the size, in each group and in all', () => {
    const points = [20, 40, 80, 100].map((n) => ({
      ...sized(n, powerAt(n)),
      groups: point({ sizes: { a: n, b: 2 * n } }).groups,
    }));
    expect(said(points, { labels: { n: 'Controls' } })).toMatch(
      /^For a power of 80%, primary needs about 63 subjects in a and 126 in b, 189 in all \(Controls = 63, interpolated; 95% Monte Carlo interval 5\d to 6\d\)\./,
    );
  });

  it('interpolates events, where the last look waits for them', () => {
    const points = [160, 320].map((d) => point({ variables: { d }, power: powerAt(d / 4) }));
    expect(said(points, { looks: { by: 'events', at: [100, '$d'] } })).toContain(
      'followed until 252 events (d = 252, interpolated;',
    );
  });

  it('has the events that the run planned, however they were written', () => {
    const points = [80, 160].map((d) => point({ variables: { d }, finalEvents: 2 * d, power: powerAt(d / 2) }));
    expect(said(points, { looks: { by: 'events', at: ['2 * $d'] }, labels: { d: 'Half' } })).toContain(
      'followed until 252 events (Half = 126, interpolated;',
    );
  });

  it('knows a no-go comparison at a chosen point, as the whole sweep shows it', () => {
    const noGo = (effect, rate) =>
      point({
        variables: { effect },
        falseRate: 0.9,
        comparisons: [comparison('primary', rate, 1000, { alternative: 'less', margins: [2] })],
      });
    const result = resultOf([noGo(0, 0.9), noGo(2, 0.05)]);
    const { sentences, cautions } = chosenReport(result, sweepOf(result), { levels: [0] }).answer;
    expect(sentences.join()).toContain('With effect = 0, it succeeds in 90.0%');
    expect(cautions).toEqual([]);
  });

  it('goes no further than the sizes tried', () => {
    expect(said([sized(20, 0.3), sized(40, 0.6)])).toMatch(/^No size tried gives primary .* 80 in all, it is 60.0% \(/);
    expect(said([sized(20, 0.3), sized(40, 0.79)])).toMatch(/^No size tried clearly gives/);
    expect(said([sized(20, 0.9), sized(40, 1)])).toContain(
      'at most 20 subjects in each group, 40 in all (n = 20, the least',
    );
    expect(said([sized(20, 0.3), sized(40, 0.81)])).toContain('to more than was tried');
  });
});

describe('noise', () => {
  const curves = (powers, replicates) =>
    Object.entries(powers).flatMap(([weeks, own]) =>
      own.map((power, at) => sized(40 + 20 * at, power, { variables: { weeks: Number(weeks) }, replicates })),
    );

  it('makes no range of sizes from 80% against 79%', () => {
    for (const last of [[0.91, 0.9], []]) {
      const text = said(
        curves({ 12: [0.6, 0.8, last[0]].filter(Boolean), 24: [0.6, 0.79, last[1]].filter(Boolean) }, 200),
      );
      expect(text).toMatch(/^For a power of 80%, primary needs about 6[01] subjects in each group/);
      expect(text).toContain('Monte Carlo error hides any difference between (weeks = 12) and (weeks = 24).');
      expect(text).not.toContain('No size');
    }
  });

  it('gives each size where they do differ', () => {
    expect(said(curves({ 12: [0.5, 0.7, 0.85], 24: [0.75, 0.9, 0.97] }, 5000))).toMatch(
      /needs: for weeks = 12, about 73 subjects .*; for weeks = 24, about 46 subjects/,
    );
  });

  it('gives no range of rates, searches or false positives that are within their error', () => {
    const search = (value) => [
      { variable: 'n', value, lower: value - 6, upper: value + 6, comparison: 'primary', group: null, power: 0.8 },
    ];
    const points = (more) =>
      [0, 1, 2, 3, 4].map((k) =>
        point({ variables: { k }, power: 0.7 + k / 200, falseRate: 0.046 + k / 500, ...more(k) }),
      );
    expect(said(points(() => ({})))).toMatch(/succeeds is about 71.0% on average.*\n.*rate is about 5.0% on average/);
    expect(said(points((k) => ({ search: search(50 + k) })))).toContain(
      'is about 54 at 5 design points (no difference',
    );
    expect(said(points((k) => ({ search: search(50 + 9 * k) })))).toMatch(/ranges from 50 .* to 86 /);
  });

  it('names no favourite dose among equals', () => {
    const escalation = (...shares) =>
      shares.map((selected, at) => ({
        ...{ group: ['low', 'high', null][at], selected, ...wilsonInterval(1000 * selected, 1000), design: 'boin' },
        ...{ meanSubjects: 10, meanToxicities: 2, toxicityRate: 0.2 },
      }));
    expect(said([point({ escalation: escalation(0.46, 0.44, 0.1) })])).toMatch(
      /one of low \(46.0% of trials\) and high/,
    );
    expect(said([point({ escalation: escalation(0.6, 0.3, 0.1) })])).toContain('selects low, in 60.0% of trials (95%');
  });

  it('judges false positives by the interval in the table', () => {
    // R: prop.test(64, 1000, correct = FALSE) gives 0.0504 to 0.0809, and 63 gives 0.0496 to 0.0798.
    expect(warned([point({ falseRate: 0.063 })])).toBe('');
    const summary = terminalSummary(resultOf([point({ falseRate: 0.064 })]));
    expect(summary).toContain(
      'flatter the power: primary has 6.4% (95% Monte Carlo interval 5.0% to 8.1%) at alpha 5%.',
    );
    expect(summary).toMatch(/ 6\.4% +5\.0% to 8\.1%/);
    expect(binomialBand(0.05, 1000)[1]).toBeCloseTo(0.0635, 4);
    const dealt = (rate) => said([point({ comparisons: [comparison('primary', rate, 1000, { spurious: true })] })]);
    expect(dealt(0.064)).toContain(': too high for alpha 5%.');
    expect(dealt(0.063)).toContain(': not clearly above alpha 5%.');
  });

  it('says that one high rate among many may be chance', () => {
    const points = Array.from({ length: 20 }, (_, k) => point({ variables: { k }, falseRate: k ? 0.05 : 0.065 }));
    expect(warned(points)).toContain('above alpha in 1 of 20 checks, which may be chance');
  });

  it('leads with a joint criterion', () => {
    const both = comparison('both', 0.6, 1000, { test: 'all', of: ['auc', 'peak'] });
    const comparisons = [comparison('auc', 0.9), comparison('peak', 0.7), comparison('other', 0.5), both];
    expect(said([point({ comparisons })])).toMatch(/^both succeeds in 60.0%.*\nauc .*\npeak /);
    expect(terminalSummary(resultOf([point({ comparisons })]))).toMatch(/\nboth +60\.0%.*\nauc +90\.0%/);
  });

  it('says at the top that many fits are on a boundary', () => {
    const fits = (boundary) => point({ analyses: [{ analysis: 'pk', converged: 1000, boundary, failed: 0 }] });
    expect(warned([fits(300)])).toMatch(/^Many fits end on a boundary.*: 30.0% in pk\./);
    expect(warned([fits(20)])).toBe('');
  });

  it('says at the top that a bias is clear, and not that a small or doubtful one is', () => {
    const fits = (bias, fits) => {
      const rmse = Math.sqrt(bias ** 2 + (fits - 1) / fits);
      const row = { analysis: 'locf', term: 'slope', fits, mean: 2 + bias, sd: 1, truth: 2, bias, rmse, chosen: true };
      return point({ comparisons: [], estimates: [row] });
    };
    // R: 0.5 + qt(c(0.025, 0.975), 99) / 10
    expect(warned([fits(0.5, 100)])).toBe(
      'Estimates are clearly biased: slope in locf by 0.50 from a truth of 2 (95% Monte Carlo interval 0.30 to 0.70).',
    );
    expect(terminalSummary(resultOf([fits(0.5, 100)]))).toMatch(/ 0\.50 +0\.30 to 0\.70/);
    expect(warned([fits(0.5, 10)]) + warned([fits(0.05, 10000)])).toBe('');
  });
});

describe('against simulated binomial rates', () => {
  const random = seedrandom('1');
  const draws = (count) => Float64Array.from({ length: count }, random);
  const shareBelow = (values, chance) => values.reduce((sum, value) => sum + Number(value < chance), 0) / values.length;

  it.each([
    ['shared', [20, 40, 60, 80, 100], 200],
    ['independent', [20, 40, 60, 80, 100], 200],
    ['shared', [10, 250], 1000],
    ['shared', [50, 55, 60, 65, 70, 75], 1000],
  ])("the size's interval covers, with %s draws at %j", (kind, sizes, replicates) => {
    const truth = 2 * ((normalQuantile(0.975) + normalQuantile(0.8)) / 0.5) ** 2;
    const runs = Array.from({ length: 1000 }, () => {
      const shared = draws(replicates);
      const steps = sizes.map((size) => {
        const rate = shareBelow(kind === 'shared' ? shared : draws(replicates), powerAt(size));
        return { size, replicates, ...rateOf(rate, replicates) };
      });
      return sizeNeeded(steps, 0.8);
    });
    const coverage = runs.filter(({ lower, upper }) => lower <= truth && truth <= upper).length / runs.length;
    // Three standard errors below 95%.
    expect(coverage).toBeGreaterThan(0.929);
    // An interval without limits would cover too.
    expect(runs.filter(({ lower, upper }) => upper - lower < Infinity).length).toBeGreaterThan(900);
  });

  it.each([2, 6, 50])('%i equal rates are seldom called apart', (count) => {
    const apart = Array.from({ length: 400 }, () =>
      areApart(Array.from({ length: count }, () => simulatedShare(shareBelow(draws(200), 0.7), 200))),
    );
    // Three standard errors above 5%.
    expect(apart.filter(Boolean).length / 400).toBeLessThan(0.083);
  });
});

it('does not blame a test at the edge of chance for the clear excess of another', () => {
  const rates = { liberal: 0.12, doubtful: 0.065, first: 0.05, second: 0.05, third: 0.05 };
  const comparisons = Object.keys(rates).map((name) => comparison(name, 0.8));
  const falsePositives = Object.entries(rates).map(([name, rate]) => ({
    name,
    group: null,
    replicates: 1000,
    ...rateOf(rate, 1000),
  }));
  const [clear, chance] = runAnswer(resultOf([point({ comparisons, falsePositives })])).cautions;
  expect(clear).toMatch(/^Too many false positives.*: liberal has 12.0% [^:]* at alpha 5%\.$/);
  expect(clear).not.toContain('doubtful');
  expect(chance).toContain('in 1 of 5 checks, which may be chance: doubtful has 6.5%');
});

it('says what each of two sizes can detect, where the effect is swept too', () => {
  const powers = { 40: [0.03, 0.3, 0.6, 0.9], 80: [0.03, 0.5, 0.9, 0.99] };
  const points = [40, 80].flatMap((n) =>
    powers[n].map((power, effect) => point({ variables: { n, effect }, sizes: { placebo: n, active: n }, power })),
  );
  expect(runAnswer(resultOf(points)).sentences.slice(0, 2)).toEqual([
    'The least value of effect that gives primary a power of 80% lies between 2 and 3 for n = 40.',
    'It lies between 1 and 2 for n = 80.',
  ]);
});
