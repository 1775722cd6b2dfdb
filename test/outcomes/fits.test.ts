// Comparisons and outcomes that read fits. The fits are scripted, so that each kind of trouble can be had at will.
import { describe, expect, test } from 'vitest';
import { createEvaluator } from '../../src/conduct/evaluator.ts';
import { siteAt } from '../../src/errors/site-at.ts';
import { termInterval } from '../../src/outcomes/term-inference.ts';
import { planEvaluation } from '../../src/scenario/plan/evaluation/index.ts';

const fitOf = (more = {}) => ({
  status: 'converged',
  terms: [],
  minus2LogLikelihood: 100,
  parameterCount: 3,
  observations: 9,
  subjects: 2,
  ...more,
});
const FAILED = fitOf({ status: 'failed', reason: 'no optimum' });
const TRIAL = {
  groups: ['all'],
  subjectCount: 2,
  subjects: new Map([['group', { values: new Float64Array(2) }]]),
  rows: new Map(),
};

/** `fits` has for each analysis a fit, or a function of the fit's context. */
function evaluate(written, fits, outline = {}) {
  const analyses = Object.keys(fits).map((name) => ({
    name,
    reads: [],
    terms: ['b', 'thetaMix'],
    forecasts: ['f'],
    ...outline,
  }));
  const shape = { groups: [{ name: 'all', size: 2 }], columns: [], simulated: true };
  const plan = planEvaluation(written, siteAt({ file: 'trial', line: 1, column: 1 }), { shape, analyses });
  const fitters = Object.values(fits).map((script) => ({
    fit: (_, context) => (typeof script === 'function' ? script(context) : script),
  }));
  return createEvaluator(plan, fitters, { intervals: true }).evaluate(TRIAL, { seed: 1, replicate: 0 });
}

const judge = (comparison, fits, outline?) =>
  evaluate({ comparisons: { it: { analysis: 'full', ...comparison } } }, fits, outline).comparisons[0];

describe('a term', () => {
  const withTerm = (more) => ({
    full: fitOf({ terms: [{ name: 'b', estimate: 3, standardError: 1, df: 10, ...more }] }),
  });

  test('is tested against the margin, which its estimate keeps', () => {
    // pt(-2, 10) and qt(0.95, 10) in R.
    expect(judge({ term: 'b', margin: 1, alternative: 'greater' }, withTerm({}))).toMatchObject({
      decision: 'success',
      estimate: 3,
      statistic: 2,
      p: expect.closeTo(0.03669402, 7),
      lower: expect.closeTo(3 - 1.812461, 5),
      upper: Infinity,
    });
  });

  test('has its interval on the scale that keeps it valid', () => {
    const { lower, upper } = termInterval(
      { name: 'b', estimate: 2, standardError: 2, df: Infinity, scale: { kind: 'log' } },
      0.95,
    );
    expect([lower, upper]).toEqual([
      expect.closeTo(2 * Math.exp(-1.959964), 5),
      expect.closeTo(2 * Math.exp(1.959964), 5),
    ]);
  });

  test('is precise if its interval is within multiples of it, whatever its sign', () => {
    const within = (precision) => judge({ term: 'b', precision }, withTerm({ estimate: -10, df: Infinity })).decision;
    expect([within([0.8, 1.2]), within([0.81, 1.2]), within([0.8, 1.19])]).toEqual(['success', 'failure', 'failure']);
  });

  test('is tested on a boundary', () =>
    expect(judge({ term: 'b' }, withTerm({ mark: 'boundary' })).decision).toBe('success'));

  test.each([
    ['a fit failed: no optimum', { full: FAILED }],
    ['the term is not in the fit', { full: fitOf() }],
    ['the data are separated, so the term has no finite estimate', withTerm({ mark: 'separated' })],
    ['the data do not identify the term', withTerm({ mark: 'unidentified' })],
    ['the term has no standard error', withTerm({ standardError: NaN })],
  ])('is undecided if %s', (reason, fits) =>
    expect(judge({ term: 'b' }, fits)).toMatchObject({ decision: 'undecided', reason }),
  );

  test('needs a posterior probability strictly above the bar', () => {
    const fits = withTerm({ posterior: { draws: Float64Array.from({ length: 40 }, (_, draw) => draw) } });
    const above = (margin) => judge({ term: 'b', alternative: 'greater', margin }, fits, { bayesian: true });
    expect(above(0.5)).toMatchObject({ decision: 'failure', statistic: 0.975, p: NaN });
    expect(above(-0.5).decision).toBe('success');
  });
});

describe('a likelihood ratio', () => {
  const nested = fitOf({ parameterCount: 1, minus2LogLikelihood: 108 });
  const ratio = (full) => judge({ against: 'nested' }, { full, nested });

  test('has the extra parameters as its df', () => {
    expect(ratio(fitOf())).toMatchObject({
      decision: 'success',
      statistic: 8,
      df: 2,
      p: expect.closeTo(Math.exp(-4), 12),
    });
  });

  test.each([
    ['is negative', fitOf({ minus2LogLikelihood: 120 })],
    ['has a failed fit', FAILED],
  ])('that %s starts the larger model again from the nested one', (_, stuck) => {
    const full = ({ restartFrom }) => (restartFrom === nested ? fitOf() : stuck);
    const findings = evaluate({ comparisons: { it: { analysis: 'full', against: 'nested' } } }, { full, nested });
    expect([findings.comparisons[0].statistic, findings.fits[0].minus2LogLikelihood]).toEqual([8, 100]);
  });

  test.each([
    ['the larger model fits worse than the nested one', { minus2LogLikelihood: 120 }],
    ['the two analyses do not fit the same rows', { observations: 8 }],
    ['the analysis has no more parameters than the one it is tested against', { parameterCount: 1 }],
  ])('is undecided if %s', (reason, more) =>
    expect(ratio(fitOf(more))).toMatchObject({ decision: 'undecided', reason }),
  );

  test('of model averaging is against the even mixture, on 1 df', () => {
    expect(judge({ test: 'ima' }, { full: fitOf({ base: nested }) }, { averaged: true })).toMatchObject({
      statistic: 8,
      df: 1,
    });
  });
});

describe('a forecast', () => {
  const written = {
    outcomes: { later: { analysis: 'early', output: 'f', at: 26, change: 'difference', baseline: 1, missing: 0 } },
    endpoints: { mean: { outcome: 'later', statistic: 'mean' } },
    comparisons: { it: { endpoint: 'mean', test: 'direct', alternative: 'less', margin: 99 } },
  };

  test('is an outcome like any other', () => {
    const early = fitOf({ forecast: (_, time) => Float64Array.of(time, 2 * time) });
    expect([...evaluate(written, { early }).outcomes.get('later').values]).toEqual([25, 50]);
  });

  test('from a failed fit leaves its comparisons undecided, whatever `missing` says', () => {
    expect(evaluate(written, { early: FAILED }).comparisons).toMatchObject([
      { decision: 'undecided', reason: 'a fit failed: no optimum' },
    ]);
  });
});
