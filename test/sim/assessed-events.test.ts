import { expect, it } from 'vitest';
import { everyone, expectMean, failure, rows, trialOf } from './support.ts';

it('finds an event with `times` at the first of them after it, and only then sets off a switch', async () => {
  const scenario = (keys) => `size: 2000
responses: {p: {type: event, median: 4, terminal: false, ${keys}}}
intercurrent: {second: {when: p == 1}}`;
  const [exact, scanned] = await Promise.all(['until: 6', 'times: [2, 4, 6]'].map((keys) => trialOf(scenario(keys))));
  const firstOne = (trial, name) =>
    everyone(trial, (subject) => {
      const row = rows(trial, name, subject).indexOf(1);
      return row < 0 ? Infinity : trial.time[trial.firstRow[subject] + row];
    });
  const found = firstOne(scanned, 'p');
  expect(found).toEqual(firstOne(exact, 'p').map((time) => 2 * Math.ceil(time / 2)));
  expectMean(
    found.map((time) => Number(time <= 4)),
    0.5,
  );
  expect(firstOne(scanned, 'second').every((time, subject) => time >= found[subject])).toBe(true);
});

it("refuses an `until` beside an event's `times`", async () => {
  const text = 'size: 2\nresponses: {p: {type: event, median: 3, times: [2, 4], until: 9}}';
  expect(await failure(text)).toContain("'until' cannot stand beside 'times'");
});

it("says in words that a part of `firstOf` has no end, where the other's assessments have", async () => {
  const text = `size: 9
responses: {p: {type: event, median: 3, times: [2, 4], terminal: false}, d: {type: event, median: 9, terminal: true}}
looks: {by: events, output: d, at: [5]}
outcomes: {ttp: {output: p, take: timeToEvent}, os: {output: d, take: timeToEvent}, pfs: {firstOf: [ttp, os]}}`;
  expect(await failure(text)).toContain("'ttp' is followed until 4 and 'os' until the trial ends");
});
