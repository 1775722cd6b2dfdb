import { describe, expect, test } from 'vitest';
import { errorsFrom, findingsOn, rowOf, simulation, valuesOf } from './support.ts';

const NONE = Number.NaN;

/** Death at 5; censored at 8; censored at 12; progression at 3 and death at 12; progression at 14 and censored at 20. */
const COURSES = `id,time,worse,died
  1,5,0,1  2,8,0,0  3,12,0,0  4,3,1,0 4,12,,1  5,14,1,0 5,20,,0`;
const TIMES = `outcomes:
  ttp: {output: worse, take: timeToEvent}
  os: {output: died, take: timeToEvent}
`;

describe('a condition on a time to event', () => {
  test.each([
    ['os > 12', [0, NONE, 1, 0, 1]],
    ['12 <= os', [0, NONE, 1, 1, 1]],
    ['os <= 12', [1, NONE, 0, 1, 0]],
    ['os == 12', [0, NONE, 0, 1, 0]],
    ['ttp < os', [0, NONE, NONE, 1, 1]],
    ['ttp > 12 && os > 12', [0, NONE, 1, 0, 1]],
    ['free && os > 12', [0, NONE, 1, 0, 1]],
    ['os / 30.4 > 12 / 30.4', [0, NONE, 1, 0, 1]],
    ['1 <= (3 + os - 1) * (1 / 14)', [0, NONE, 1, 1, 1]],
    ['years > 1', [0, NONE, 1, 0, 1]],
    ['12 * years < 10', [1, NONE, 0, 0, 0]],
    ['100 * (os > 2 * 6)', [0, NONE, 100, 0, 100]],
  ])('%s is missing only for those censored too early to tell', async (expression, expected) => {
    const findings = await findingsOn(
      COURSES,
      `${TIMES}  free: {expression: ttp > 12}\n  years: {expression: os / 12}\n  it: {expression: ${expression}}`,
    );
    expect(valuesOf(findings, 'it')).toEqual(expected);
  });

  test.each(['os < 13', 'os < 13 && time > 0', 'os / 13 < 1'])('in where: %s leaves those out', async (where) => {
    const { fits } = await findingsOn(COURSES, `${TIMES}analyses: {a: {formula: time ~ 1, where: ${where}}}`);
    expect([fits[0].subjects, fits[0].observations]).toEqual([2, 3]);
  });

  test('is not given its missing value at a look, while the subject is still followed', async () => {
    const { replicates } = await simulation(`size: 50
outputs: {death: {until: 20}}
looks: {by: time, at: [5]}
outcomes: {alive: {expression: os > 12, missing: 7}, os: {output: death, take: timeToEvent}}`);
    expect(new Set(valuesOf(replicates(1)[0], 'alive'))).toEqual(new Set([0, NONE]));
  });
});

describe('arithmetic on a time to event', () => {
  const computed = `${TIMES}  first: {expression: "min(ttp, os)"}\n  late: {expression: first / 12 > 1}\n  years: {expression: os / 12}\n`;

  test.each([
    'endpoints: {e: {outcome: first, statistic: median}}',
    'endpoints: {e: {outcome: late, statistic: proportion}}',
    'analyses: {a: {formula: first ~ 1}}',
    'analyses: {a: {formula: Surv(os) ~ late}}',
    'analyses: {a: {formula: time ~ 1, where: os - ttp > 1}}',
    'analyses: {a: {formula: time ~ 1, where: 12 - os > 1}}',
    'analyses: {a: {formula: time ~ 1, where: 12 / os > 1}}',
    'analyses: {a: {formula: time ~ 1, where: os * -1 > 1}}',
    'analyses: {a: {formula: time ~ 1, where: os / 12}}',
    'endpoints: {e: {outcome: years, statistic: mean}}',
    'analyses: {a: {formula: time ~ 1, where: late}}',
  ])('is refused in %s', (use) =>
    expect(findingsOn(COURSES, computed + use)).rejects.toThrow(/censored times.*firstOf/),
  );

  test('has an endpoint as a condition on one time in another unit', async () => {
    const { endpoints } = await findingsOn(
      COURSES,
      `${computed}  alive: {expression: years > 1}\nendpoints: {e: {outcome: alive, statistic: proportion}}`,
    );
    expect(endpoints[0].value).toBe(2 / 4);
  });

  test('may be the time of a Cox model that has a status', async () => {
    const { fits } = await findingsOn(
      COURSES,
      `${computed}  deaths: {output: died, take: eventCount}\n  long: {output: died, take: followUp}\nanalyses: {a: {formula: "Surv(first, deaths) ~ long"}}`,
    );
    expect(fits[0].observations).toBe(5);
  });
});

describe('firstOf', () => {
  test('is the earliest event, or else the earliest censoring', async () => {
    const { outcomes } = await findingsOn(`${COURSES} 6,2,0,0 6,9,,0`, `${TIMES}  pfs: {firstOf: [ttp, os]}`);
    expect([...outcomes.get('pfs').values]).toEqual([5, 8, 12, 3, 14, 2]);
    expect([...outcomes.get('pfs').seen]).toEqual([1, 0, 0, 1, 1, 0]);
  });

  const trial = (until) => `size: 150
groups: {a: {}, b: {}}
outputs: {death: {until: 20, terminal: true}, bleed: {until: ${until}}}
outcomes:
  again: {firstOf: [either, os]}
  either: {firstOf: [bleeding, os]}
  os: {output: death, take: timeToEvent}
  bleeding: {output: bleed, take: timeToEvent}
endpoints: {free: {outcome: again, statistic: survival, at: 2}}
`;

  test('has the sum of the hazards, times looks, and keeps the level of a sequential milestone test', async () => {
    const { replicates } = await simulation(`${trial(20)}accrual: {duration: 12}
looks: {by: events, outcome: again, at: [80, 200]}
comparisons: {c: {endpoint: free, reference: a, test: milestone, alpha: 0.2, spending: pocock}}`);
    const all = replicates(600);
    for (const { outcomes, looks, end } of all) {
      const { values, seen } = outcomes.get('again');
      expect(values.filter((time, subject) => time >= 0 && seen[subject])).toHaveLength(
        end.time === looks[0].time ? 80 : 200,
      );
    }
    expect(all.reduce((sum, { endpoints }) => sum + endpoints[0].value, 0) / 600).toBeCloseTo(Math.exp(-0.4), 1.7);
    expect(errorsFrom(0.2, all, 'c')).toBeLessThan(4);
  });

  test('refuses parts that are followed for different times, or are no times to event', async () => {
    await expect(simulation(trial(12))).rejects.toThrow(/until 12 .* until 20/);
    await expect(findingsOn(COURSES, `${TIMES}  pfs: {firstOf: [ttp, died]}`)).rejects.toThrow(/'died' is not one/);
  });
});

describe('the milestone test', () => {
  const lives = 'id,group,time,died 1,a,1,1 2,a,2,0 3,a,3,1 4,a,6,0 5,b,2,1 6,b,5,0 7,b,6,1 8,b,7,0';
  const compared = (at, keys) =>
    findingsOn(
      lives,
      `outcomes: {os: {output: died, take: timeToEvent}}
endpoints: {alive: {outcome: os, statistic: survival, at: ${at}}}
comparisons: {c: {endpoint: alive, reference: a, ${keys}}}`,
    );

  test("is the difference less the margin, over Greenwood's standard error", async () => {
    const variance = 0.375 ** 2 * (1 / 12 + 1 / 2) + 0.75 ** 2 / 12;
    const { estimate, statistic } = rowOf(
      await compared(4, 'test: milestone, margin: -0.1, alternative: greater'),
      'c',
    );
    expect(estimate).toBeCloseTo(0.375, 12);
    expect(statistic).toBeCloseTo(0.475 / Math.sqrt(variance), 12);
  });

  test('is undecided before any event, and beyond a group’s follow-up', async () => {
    for (const at of [0.5, 6.5]) {
      expect(rowOf(await compared(at, 'test: milestone'), 'c').decision).toBe('undecided');
    }
  });

  test('must be chosen', () => expect(compared(4, 'alpha: 0.05')).rejects.toThrow(/logrank.*milestone/));
});

test('a look cannot count times that do not run from entry', () =>
  expect(
    simulation(`size: 9
occasions: {times: [0, 5]}
outputs: {y: {times: [0, 5, 9]}}
outcomes: {high: {output: y, take: timeToAbove, threshold: 15, occasion: 2}}
looks: {by: events, outcome: high, at: [3]}`),
  ).rejects.toThrow(/later occasion/));

test('strata that several interactions name are the same strata to a likelihood ratio', async () => {
  const rows = Array.from({ length: 40 }, (_, i) => [i, 1 + ((i * 37) % 53), 1, i % 5, i % 7, i % 2].join());
  const findings = await findingsOn(
    `id,time,died,x,z,site ${rows.join(' ')}`,
    `analyses:
  full: {formula: "Surv(time, died) ~ x * strata(site) + z * strata(site)"}
  common: {formula: "Surv(time, died) ~ x + z + strata(site)"}
comparisons: {c: {analysis: full, against: common}}`,
  );
  expect(rowOf(findings, 'c').df).toBe(2);
});
