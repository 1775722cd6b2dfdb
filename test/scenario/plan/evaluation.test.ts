import { describe, expect, test } from 'vitest';
import { findingsOn, MODEL, planOf } from '../../outcomes/support.ts';

const TRIAL = `${MODEL}size: 10
groups: {placebo: {}, active: {}}
covariates: {WT: 70}
outputs: {y: {times: [0, 4, 8]}, f: {times: [4, 8]}, death: {until: 20, terminal: false}}
`;
const ENDPOINTS = `outcomes: {final: {output: y, at: 8}, high: {expression: final > 1}, life: {output: death, take: timeToEvent}}
endpoints:
  mean: {outcome: final, statistic: mean}
  typical: {outcome: final, statistic: geometricMean}
  spread: {outcome: final, statistic: sd}
  share: {outcome: high, statistic: proportion}
  os: {outcome: life, statistic: medianSurvival}
analyses:
  full: {formula: y ~ time + (1 | id)}
  flat: {formula: y ~ 1 + (1 | id)}
  line: {formula: y ~ time}
  level: {formula: y ~ 1}
`;

/** The text has a § where the error is to point. For a whole map, that is its key. */
async function expectRefusal(marked, message, load = planOf, linesBefore = 0) {
  const before = marked.slice(0, marked.search(/\w+: §\{|§/)).split('\n');
  await expect(load(marked.replace('§', ''))).rejects.toMatchObject({
    name: 'InputError',
    reason: expect.stringContaining(message),
    place: { line: linesBefore + before.length, column: before.at(-1).length + 1 },
  });
}

test.each([
  ['it: {output: §yy, at: 4}', "'yy' is not among the 'outputs'; did you mean 'y'?"],
  ['it: {output: §WT, at: 4}', 'write {expression: WT}'],
  ['it: {output: y, at: §5}', "'y' is not recorded at time 5; its nearest times are 4 and 8"],
  ['it: §{output: f, at: 8, change: ratio}', "'f' is not recorded at time 0, which 'change' takes as its 'baseline'"],
  ['it: {output: y, at: 8, §baseline: 4}', "'baseline' has no effect without 'change'"],
  ['it: {output: y, take: max, §at: 8}', "'at' has no effect on 'take: max'"],
  ['it: {output: y, take: last, §partial: false}', "'partial' has no effect on 'take: last'"],
  ['it: {output: y, take: max, between: §[5, 7]}', "'y' is not recorded between 5 and 7"],
  ['it: {output: y, take: max, between: §[8, 0]}', "'between' runs backwards"],
  ['it: §{output: y, take: timeAbove}', "needs a 'threshold'"],
  ['it: §{output: y}', "say which value of 'y' this is"],
  ['it: §{output: death, at: 4}', "'death' is an event"],
  ['it: {output: y, take: §timeToEvent}', "'y' is not an event"],
  ['it: {output: y, at: 4, §belowLimit: half}', 'no limit of quantification'],
  ['it: {output: y, at: 4, missing: §locf}', "'missing' is exclude, last or a number, not 'locf'"],
  ['it: {output: death, take: timeToEvent, §missing: 0}', 'censored instead'],
  ['it: {expression: WT, missing: §last}', 'put it on the outcomes that the expression reads'],
  ['it: {expression: 2 * §y}', "'y' has several values per subject"],
  ['it: {expression: 2 * §wt}', "did you mean 'WT'?"],
  ['it: §{expression: other}, other: {expression: it}', "'it' depends on itself: it → other → it"],
  ['it: {§doses: sum}', 'this trial has no doses'],
  ['it: {output: y, take: max, §occasion: 2}', 'this trial has no occasions'],
  ['it: {analysis: §early, output: f, at: 9}', "unknown analysis 'early'"],
  ['§group: {expression: 1}', "the trial already has a column 'group'"],
])('outcome %s', (outcome, message) => expectRefusal(`${TRIAL}outcomes: {${outcome}}`, message));

test('an outcome of an output with a limit must say what is below it', () =>
  expectRefusal(
    `${TRIAL.replace('y: {times', 'y: {lloq: 1, times')}outcomes: {it: §{output: y, at: 4}}`,
    'belowLimit: half',
  ));

test('a time must be one of every group that records the output', () =>
  expectRefusal(
    `${TRIAL.replace('active: {}', 'active: {outputs: {y: {times: 8}}}')}outcomes: {it: {output: y, at: §4}}`,
    "'y' in group 'active' is not recorded at time 4",
  ));

test.each([
  ['{outcome: §finl, statistic: mean}', "did you mean 'final'?"],
  ['{outcome: §y, statistic: mean}', "'y' is not an outcome"],
  ['§{outcome: final, statistic: quantile}', "needs 'p'"],
  ['{outcome: final, statistic: mean, §at: 4}', "'at' has no effect"],
  ['{outcome: life, statistic: §median}', 'would count censored times as events'],
  ['{outcome: final, statistic: §medianSurvival}', 'is for a time to event'],
  ['{outcome: life, statistic: survival, at: §24}', "'death' is followed only until 20"],
])('endpoint %s', (endpoint, message) =>
  expectRefusal(`${TRIAL}${ENDPOINTS.split('\n')[0]}\nendpoints: {it: ${endpoint}}`, message),
);

const MEAN = 'endpoint: mean, reference: placebo';
const CONTRASTS = 'endpoint: mean, test: contrasts, doses: {placebo: 0, active: 5}';

test.each([
  ['§{alpha: 0.1}', "a comparison needs an 'endpoint'"],
  ['{endpoint: mean, reference: §Placebo}', "did you mean 'placebo'?"],
  ['§{endpoint: mean}', "name the 'reference' group"],
  [`{${MEAN}, groups: [§placebo]}`, "'placebo' is the reference"],
  [`{${MEAN}, groups: [active, §active]}`, 'listed twice'],
  [`{${MEAN}, test: §fisher}`, "'fisher' is no test of a mean"],
  [`{${MEAN}, test: §paired-t}`, "needs 'sameSubjects: true'"],
  [`{${MEAN}, test: wilcoxon, §margin: 1}`, "'margin' has no effect on the wilcoxon test"],
  [`§{${MEAN}, test: direct}`, 'a direct comparison needs a direction'],
  [`{${MEAN}, alternative: less, benefit: §higher}`, 'contradicts'],
  [`{${MEAN}, test: welch, adjust: §dunnett}`, "needs 'test: t'"],
  [`{${MEAN}, equivalence: §[1, -1]}`, 'the lower limit'],
  [`{${MEAN}, equivalence: [-1, 1], §alternative: less}`, "no effect beside 'equivalence'"],
  [`{${MEAN}, §spending: pocock}`, "'spending' needs 'looks'"],
  ['{endpoint: mean, precision: §[-0.2, 0.2]}', 'multiples of the estimate'],
  ['{endpoint: typical, reference: placebo, margin: §0}', 'a ratio is above 0'],
  ['{endpoint: share, reference: placebo, test: score, margin: §-10}', 'between -1 and 1'],
  ['§{endpoint: share, reference: placebo, margin: -0.1}', "use 'test: score'"],
  ['{endpoint: share, reference: placebo, §strata: [SEX]}', "no effect on the fisher test: write 'test: cmh'"],
  [`{${MEAN}, §strata: [SEX]}`, "adjust for them in an analysis's formula"],
  ['§{endpoint: spread, reference: placebo}', 'no usual test of a sd'],
  ['{endpoint: os, reference: placebo, strata: [§SEX]}', "unknown covariate 'SEX'"],
  [`{${CONTRASTS}, shapes: [§log(dose)]}`, 'no finite value at dose 0'],
  [`{${CONTRASTS}, shapes: [dose, §dose * 0]}`, 'the same at every dose'],
  ['§{analysis: full}', 'say what is tested'],
  ['{analysis: full, term: §tim}', "did you mean 'time'?"],
  ['{analysis: full, term: time, §probability: 0.9}', "'probability' has no effect"],
  ['{analysis: §full, against: flat}', 'REML'],
  ['{analysis: level, against: §line}', "'line' is the larger model"],
  ['{analysis: line, against: level, §alternative: less}', 'no effect on a likelihood ratio'],
  ['{analysis: §line, test: ima}', "needs an analysis with 'averageOver'"],
  ['{all: [§other]}', "unknown comparison 'other'"],
  ['§{any: [it]}', 'depends on itself'],
])('comparison %s', (comparison, message) =>
  expectRefusal(`${TRIAL}${ENDPOINTS}comparisons: {it: ${comparison}}`, message),
);

test('with uncertain parameters, a two-sided test must state its benefit', () => {
  const uncertain = TRIAL.replace(
    'parameters:',
    'parameters:\n  source: population-uncertain\n  standardErrors: {base: 1}',
  );
  return expectRefusal(`${uncertain}${ENDPOINTS}comparisons: {it: §{${MEAN}}}`, "state 'benefit: lower'");
});

test.each([
  ['{by: time, at: [10, §10]}', 'looks must increase, but 10 follows 10'],
  ['{by: events, output: death, at: [10, §21]}', "needs 21 events, but the trial's 20 subjects can have at most 20"],
  ['{by: events, output: death, at: [§0.5, 1]}', 'a whole number of events'],
  ['{by: events, output: §y, at: [5]}', "'y' is not an event"],
  ['§{by: events, at: [5]}', "need the 'output'"],
  ['{by: subjects, at: [§21]}', 'the trial has only 20'],
  ['{by: §subjects, at: [10, 20]}', "need 'accrual'"],
])('looks %s', (looks, message) => expectRefusal(`${TRIAL}looks: ${looks}`, message));

test.each([
  ['spending: pocock, §futility: [0]', "'futility' needs a direction"],
  ['alternative: less, §futility: [0]', "'futility' needs 'spending'"],
  ['alternative: less, spending: pocock, futility: §[0, 1]', 'each look but the last: 1, not 2'],
])('at looks, %s', (keys, message) =>
  expectRefusal(`${TRIAL}${ENDPOINTS}looks: {by: time, at: [5, 9]}\ncomparisons: {it: {${MEAN}, ${keys}}}`, message),
);

describe('on a data file', () => {
  const CSV = 'id,time,score,status,age 1,0,3,0,50 1,4,5,2,50 2,0,4,0,. 2,4,1,1,. 3,0,2,0,60 3,4,9,0,60';
  test.each([
    ['outcomes: {it: {output: score, at: §3}}', 'its nearest times are 0 and 4'],
    ['outcomes: {it: {output: §status, take: timeToEvent}}', "but 'status' has 2"],
    ['outcomes: {it: {output: score, at: 4}}\nendpoints: {e: {outcome: it, statistic: §proportion}}', "'it' has 5"],
    ['§looks: {by: time, at: [1]}', 'real data has no calendar times'],
    [
      'analyses: {a: {formula: score ~ age}, b: {formula: score ~ 1}}\ncomparisons: {c: {analysis: a, against: §b}}',
      'one has 4 and the other 6',
    ],
  ])('%s', (yaml, message) => expectRefusal(yaml, message, (text) => findingsOn(CSV, text), 1));

  test('where time restarts, an outcome must name its occasion', () =>
    expectRefusal(
      'outcomes: {it: §{output: c, take: auc}}',
      "'occasion: each'",
      (text) => findingsOn('id,occ,time,c 1,1,1,0 1,1,2,4 1,2,1,0', text),
      1,
    ));
});
