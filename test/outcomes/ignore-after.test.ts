import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { library } from '../run/harness.ts';
import { model, scenarioFile } from '../sim/support.ts';

const FILE = `id,time,y,final,death,rescue,ever,code
1,0,10,,,0,1,0
1,4,12,,,0,1,0
1,8,20,20,,1,1,2
1,9,,,1,,1,2
2,0,11,,,0,0,0
2,4,13,,,0,0,0
2,8,14,14,0,0,0,0
3,0,9,,,0,0,0
3,4,8,,,0,0,0
3,8,10,10,,0,0,0
3,10,,,1,0,0,0
`;

const fit = (text) => library.fit(scenarioFile(`data: {file: d.csv}\n${text}`, { 'd.csv': FILE }), { threads: 1 });

describe('on real data', () => {
  it('takes the marked rows as missing, and censors at the last row before them', async () => {
    const { endpoints } = await fit(`outcomes:
  seen: {output: y, at: 8}
  carried: {output: y, at: 8, missing: last, ignoreAfter: [rescue]}
  high: {expression: seen > 12, missing: 0, ignoreAfter: [rescue]}
  followed: {output: death, take: followUp, ignoreAfter: [rescue]}
  deaths: {output: death, take: eventCount, ignoreAfter: [rescue]}
endpoints:
  seen: {outcome: seen, statistic: mean}
  carried: {outcome: carried, statistic: mean}
  high: {outcome: high, statistic: mean}
  followed: {outcome: followed, statistic: mean}
  deaths: {outcome: deaths, statistic: mean}`);
    const sums = [20 + 14 + 10, 12 + 14 + 10, 1, 4 + 8 + 10, 1];
    expect(endpoints.map(({ value }) => value)).toEqual(sums.map((sum) => expect.closeTo(sum / 3, 12)));
  });

  it('works out again the outcomes that an analysis reads, and drops a value of one visit alone', async () => {
    const { estimates } = await fit(`outcomes: {change: {output: y, at: 8, change: difference}}
analyses:
  ignoring: {formula: change ~ 1, ignoreAfter: [rescue]}
  all: {formula: change ~ 1}
  column: {formula: final ~ 1, ignoreAfter: [rescue]}`);
    const means = estimates.filter(({ term }) => term === '(Intercept)').map(({ estimate }) => estimate);
    expect(means).toEqual([2, 14 / 3, 12].map((mean) => expect.closeTo(mean, 10)));
  });

  it('leaves nothing of a subject whose rows are all marked', async () => {
    const { estimates } = await fit('analyses: {a: {formula: y ~ 1, ignoreAfter: [ever]}}');
    expect(estimates[0].estimate).toBeCloseTo((11 + 13 + 14 + 9 + 8 + 10) / 6, 10);
  });

  it.each([
    ['rescu', "'rescu' is not among the data's columns"],
    ['code', 'but it has 2'],
  ])('refuses the column %s', (name, reason) =>
    expect(fit(`analyses: {a: {formula: y ~ time, ignoreAfter: [${name}]}}`)).rejects.toThrow(reason),
  );
});

const MODEL = model(`
  [INDIVIDUAL]
  input = {base_pop, omega_base}
  DEFINITION:
  base = {distribution=normal, typical=base_pop, sd=omega_base}
  [LONGITUDINAL]
  input = {base, slope, a, dose, h}
  dose = {use=regressor}
  EQUATION:
  t_0 = 0
  f_0 = base
  ddt_f = -slope*dose
  hazard = h
  DEFINITION:
  y = {distribution=normal, prediction=f, errorModel=constant(a)}
  death = {type=event, maxEventNumber=1, hazard=hazard}`);

const VALUES = '{base_pop: 20, omega_base: 2, slope: 0.5, a: 0.5, h: 0.05}';

const SIMULATION = `parameters: {values: ${VALUES}}
regressors: {dose: 1}
outputs: {y: {times: [0, 2, 4, 8]}, death: {until: 8, terminal: true}}
`;

describe('in a simulation', () => {
  it('gives the same from its records', async () => {
    const shared = `${MODEL}outcomes:
  followed: {output: death, take: followUp, ignoreAfter: [stopped, rescue]}
  os: {output: death, take: timeToEvent, ignoreAfter: [stopped]}
  area: {output: y, take: auc, ignoreAfter: [rescue]}
  untilRescue: {output: rescue, take: timeToEvent}
endpoints:
  followed: {outcome: followed, statistic: mean}
  os: {outcome: os, statistic: survival, at: 6}
  area: {outcome: area, statistic: mean}
  untilRescue: {outcome: untilRescue, statistic: survival, at: 6}
analyses:
  visits: {formula: y ~ us(time | id) + time, ignoreAfter: [stopped, rescue]}
  after: {formula: y ~ rescue + stopped, where: time == 4}
  model: {method: focei, ignoreAfter: [rescue], initial: ${VALUES}}
`;
    const file = scenarioFile(`${shared}${SIMULATION}size: 60
intercurrent:
  stopped: {rate: 0.3, regressors: {dose: 0}, withdraw: 0.5}
  lapse: {probability: 0.2, regressors: {dose: 0.5}}
  rescue: {when: y > 21, shift: {y: -3}}`);
    const { points } = await library.run(file, { threads: 1, out: join(dirname(file), 'out'), records: true });
    writeFileSync(file, `${shared}data: {file: out/records.csv, where: replicate == 1}`);
    const fitted = await library.fit(file, { threads: 1 });
    expect([...points[0].estimates, ...points[0].endpoints].map(({ mean }) => mean)).toEqual([
      ...fitted.estimates.map(({ estimate }) => expect.closeTo(estimate, 3)),
      ...fitted.endpoints.map(({ value }) => expect.closeTo(value, 9)),
    ]);
    // The refit knows when the dose changed, so it finds the slope and the residual SD.
    for (const { term, estimate, standardError } of fitted.estimates.filter(({ term }) => /^(slope|a)$/.test(term))) {
      expect(Math.abs(estimate - 0.5), term).toBeLessThan(4 * standardError);
    }
  });

  it('censors at the event or at the look, whichever is first', async () => {
    const { points } = await library.run(
      scenarioFile(`${MODEL}${SIMULATION}size: 8000
intercurrent: {switch: {rate: 0.5, per: 4}}
accrual: {duration: 0.000001}
looks: {by: time, at: [5]}
outcomes:
  followed: {output: death, take: followUp, ignoreAfter: [switch]}
  os: {output: death, take: timeToEvent}
  untilSwitch: {output: switch, take: timeToEvent}
  failure: {firstOf: [os, untilSwitch]}
  switched: {output: switch, at: 4}
endpoints:
  followed: {outcome: followed, statistic: mean}
  failure: {outcome: failure, statistic: survival, at: 4}
  switched: {outcome: switched, statistic: mean}`),
      { threads: 1 },
    );
    const hazard = Math.LN2 / 4 + 0.05;
    const [followed, failure, switched] = points[0].endpoints.map(({ mean }) => mean);
    // Each bound is four standard errors.
    expect(Math.abs(followed - (1 - Math.exp(-5 * hazard)) / hazard)).toBeLessThan(0.081);
    expect(Math.abs(failure - Math.exp(-4 * hazard))).toBeLessThan(0.022);
    expect(Math.abs(switched - 0.5)).toBeLessThan(0.025);
  });
});

describe('the time to an intercurrent event', () => {
  it('is followed between visits, until the subject leaves', async () => {
    const file = scenarioFile(`replicates: 1
size: 20000
responses: {y: {type: continuous, times: [4, 12], mean: 0, sd: 1, correlation: 0}}
dropout: {mechanism: MCAR, rate: 0.4}
visits: [{times: 12, skip: 0.3}]
intercurrent: {stopped: {rate: 0.3}}
outcomes: {untilStopped: {output: stopped, take: timeToEvent}}
endpoints: {staying: {outcome: untilStopped, statistic: survival, at: 12}}`);
    const { points } = await library.run(file, { threads: 1 });
    // The standard error is 0.004.
    expect(Math.abs(points[0].endpoints[0].mean - 0.7)).toBeLessThan(0.012);
  });
});

it('refuses a condition that would keep the subjects who had an event', async () => {
  const fitted = async (where) => {
    const file = scenarioFile(`replicates: 1
size: 40
responses: {y: {type: continuous, times: [0, 12], mean: time, sd: 1, correlation: 0}}
intercurrent: {rescue: {rate: 0.5, shift: {y: 100}}}
outcomes: {final: {output: y, at: 12}}
analyses: {only: {formula: final ~ 1, where: ${where}}}`);
    return (await library.run(file, { threads: 1 })).points[0].estimates[0].mean;
  };
  await expect(fitted('rescue == 0')).rejects.toThrow('leaves out no subject');
  expect(Math.abs((await fitted('rescue == 0 && time == 12')) - 12)).toBeLessThan(1);
  expect(Math.abs((await fitted('rescue == 1')) - 112)).toBeLessThan(1);
});
