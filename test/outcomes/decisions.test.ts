import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { library, scratch } from '../run/harness.ts';
import { planOf } from './support.ts';

function fileOf(yaml, csv = '') {
  const folder = scratch();
  writeFileSync(join(folder, 'data.csv'), csv);
  writeFileSync(join(folder, 'trial.yaml'), yaml);
  return join(folder, 'trial.yaml');
}

const TRIAL = `variables: {chance: 0.5}
size: 2
groups: {a: {}, b: {}}
responses: {y: {type: binary, probability: {a: 0.5, b: $chance}}}
outcomes: {responder: {output: y, at: 0}}
endpoints: {response: {outcome: responder, statistic: proportion}}
comparisons:
  some: {endpoint: response, test: direct, alternative: greater, margin: 0.25}
  both: {endpoint: response, groups: [b], test: direct, alternative: greater, margin: 0.75}
  anyGroup: {any: [some], overGroups: any}
`;

describe('decisions', () => {
  it('have the shares that counting the outcomes of four subjects gives', async () => {
    const decisions = `replicates: 3000
nullCheck: {chance: 0}
decisions:
  next: {cases: {2: both, 1: some.b}, otherwise: 0}
  most: {choose: response, best: highest, among: some}
  least: {choose: response, best: lowest}`;
    const result = await library.run(fileOf(TRIAL + decisions), { threads: 1 });
    const expected = [
      ['next', '2', 1 / 4, 0],
      ['next', '1', 1 / 2, 0],
      ['next', '0', 1 / 4, 1],
      ['most', 'a', 10 / 16, 3 / 4],
      ['most', 'b', 5 / 16, 0],
      ['most', 'none', 1 / 16, 1 / 4],
      ['least', 'a', 11 / 16, 1 / 4],
      ['least', 'b', 5 / 16, 3 / 4],
      ['least', 'none', 0, 0],
    ];
    const rows = result.points[0].decisions;
    expect(rows.map(({ name, choice }) => [name, choice])).toEqual(expected.map((row) => row.slice(0, 2)));
    expected.forEach(([, , ...shares], at) => {
      [rows[at].share, rows[at].nullShare].forEach((found, which) => {
        const share = shares[which];
        expect(Math.abs(found - share)).toBeLessThanOrEqual(4 * Math.sqrt((share * (1 - share)) / 3000));
      });
    });
    expect(await library.renderReport(result)).toMatch(/class="answer"><p>The decision on next is 2 in 2\d\.\d%/);
  });

  it('are made once in a fit, where means that differ by rounding are a tie', async () => {
    const csv = 'ID,GROUP,TIME,Y\n1,a,0,0.3\n2,a,0,0.3\n3,b,0,0.2\n4,b,0,0.4\n';
    const yaml = `data: {file: data.csv}
outcomes: {y: {output: Y, at: 0}}
endpoints: {utility: {outcome: y, statistic: mean}}
decisions: {dose: {choose: utility, best: highest}}`;
    const result = await library.fit(fileOf(yaml, csv), { threads: 1 });
    expect(result.decisions.map(({ choice, share }) => [choice, share])).toEqual([
      ['a', 1],
      ['b', 0],
      ['none', 0],
    ]);
    expect(await library.renderReport(result)).toContain('The decision on dose is a: its utility is the highest.');
  });

  it.each([
    ['highest', 'c'],
    ['lowest', 'a'],
  ])('rank medians that are not reached: the %s is that of %s', async (best, chosen) => {
    // Of four subjects followed to time 10, a loses three, b one and c none.
    const rows = Object.entries({ a: 3, b: 1, c: 0 }).flatMap(([group, deaths]) =>
      [0, 1, 2, 3].map((at) => `${group}${at},${group},${at < deaths ? `${at + 1},1` : '10,0'}`),
    );
    const yaml = `data: {file: data.csv}
outcomes: {os: {output: DEAD, take: timeToEvent}}
endpoints: {median: {outcome: os, statistic: medianSurvival}}
decisions: {dose: {choose: median, best: ${best}}}`;
    const result = await library.fit(fileOf(yaml, `ID,GROUP,TIME,DEAD\n${rows.join('\n')}\n`), { threads: 1 });
    expect(result.decisions.find(({ share }) => share === 1).choice).toBe(chosen);
  });

  it("do not have a no-go's successes without an effect called false", async () => {
    const yaml = `${TRIAL.replace(/comparisons:.*/s, '').replace('0.5}\nsize: 2', '0.8}\nsize: 30')}replicates: 100
nullCheck: {chance: 0.5}
comparisons:
  go: {endpoint: response, reference: a, test: posterior, alternative: greater}
  noGo: {endpoint: response, reference: a, test: score, alternative: less, margin: 0.3, alpha: 0.1}`;
    const report = await library.renderReport(await library.run(fileOf(yaml), { threads: 1 }));
    expect(report.match(/its false-positive rate is/g)).toHaveLength(1);
    expect(report).toMatch(/With chance = 0\.5, it succeeds in \d/);
    expect(report).not.toContain('Too many false positives');
  });

  it.each([
    ['{}', /needs 'cases'/],
    ['{cases: {go: some}}', /write 'some\.a'/],
    ['{cases: {go: some.c}}', /unknown comparison 'some\.c'/],
    ['{cases: {go: both, stop: both.b}}', /'stop' could never be decided/],
    ['{cases: {go: both}, among: some}', /'among' has no effect/],
    ['{choose: response}', /'best: highest' or/],
    ['{choose: response, best: lowest, otherwise: stop}', /'otherwise' has no effect/],
    ['{choose: response, best: lowest, among: anyGroup}', /has no row for each group/],
  ])('refuse %s', async (decision, message) => {
    await expect(planOf(`${TRIAL}decisions: {next: ${decision}}`)).rejects.toThrow(message);
  });
});
