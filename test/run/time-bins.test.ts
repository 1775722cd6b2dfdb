import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRandom, streamAt } from '../../src/numerics/random.ts';
import { timeBins } from '../../src/run/checks/time-bins.ts';

type Sample = { time: number; subject: number; visit?: number };

function binned(samples: Sample[]): Sample[][] {
  const bins = timeBins(
    samples.map(({ time }) => time),
    samples.map(({ subject }) => subject),
  );
  return bins.map((bin) => bin.map((at) => samples[at]));
}

const visitsIn = (samples: Sample[]) => binned(samples).map((bin) => [...new Set(bin.map(({ visit }) => visit))]);
const subjects = (count: number) => Array.from({ length: count }, (_, subject) => subject);
const sampled = (counts: number[], planned: number[], offset = (_visit: number) => 0) =>
  planned.flatMap((time, visit) =>
    subjects(counts[visit]).map((subject) => ({ time: time + offset(visit), subject, visit })),
  );

test("each of theophylline's eleven planned times is a bin", () => {
  const [header, ...rows] = readFileSync('scenarios/data/theophylline.csv', 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  const [id, time, amount] = [/id/i, /time/i, /amt/i].map((name) => header.findIndex((title) => name.test(title)));
  const seen = new Map<string, number>();
  const samples = rows
    .filter((row) => !(Number(row[amount]) > 0))
    .map((row) => {
      seen.set(row[id], (seen.get(row[id]) ?? 0) + 1);
      return { subject: Number(row[id]), time: Number(row[time]), visit: seen.get(row[id]) };
    });
  expect(visitsIn(samples)).toEqual(subjects(11).map((visit) => [visit + 1]));
});

test('each visit is a bin, whatever the schedule, the numbers, the scatter and its rounding', () => {
  const schedules = [
    [0.5, 1, 2, 4, 8, 12, 24, 168],
    [0, 7, 14, 21, 28],
    [1000, 1001, 1004, 1024],
    subjects(50).map((day) => day + 1),
  ];
  const property = fc.property(
    fc.constantFrom(...schedules),
    fc.constantFrom(15, 30, 100, 400),
    fc.constantFrom('uniform', 'normal', 'rounded'),
    fc.nat(),
    (planned, most, scatter, seed) => {
      const random = createRandom(streamAt(seed, 'bins'));
      const room = (planned[1] - planned[0]) / 10;
      const offset = (visit: number) => {
        if (scatter === 'normal') {
          return 0.4 * room * random.normal();
        }
        if (scatter === 'uniform') {
          return room * (2 * random.uniform() - 1);
        }
        return planned[visit] === 0 ? 0 : (room / 2) * Math.round(4 * random.uniform() - 2);
      };
      const counts = planned.map(() => Math.ceil((most * (2 + random.uniform())) / 3));
      expect(visitsIn(sampled(counts, planned, offset))).toEqual(planned.map((_, visit) => [visit]));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a few late samples stay out of the last cluster, and small clusters are pooled whole', () => {
  expect(visitsIn(sampled([30, 30, 3], [1, 24, 72]))).toEqual([[0], [1], [2]]);
  const random = createRandom(streamAt(1, 'small'));
  const planned = [1, 2, 4, 6, 8, 12, 24];
  const bins = visitsIn(sampled(Array(7).fill(9), planned, () => 0.1 * random.uniform()));
  expect(bins.length).toBeGreaterThan(2);
  expect(bins.flat()).toEqual(subjects(7));
});

test('times that are sampled once in each animal stay apart', () => {
  const samples = sampled([10, 10, 10, 10], [0.5, 1, 2, 24]).map((sample, subject) => ({ ...sample, subject }));
  expect(visitsIn(samples)).toEqual([[0], [1], [2], [3]]);
});

test.each([
  [300, 1, 1e9],
  [200, 5, 1e9],
  [500, 10, 10],
])('scattered times of %i subjects with %i samples each are divided by size', (count, each, perUnit) => {
  const random = createRandom(streamAt(2, 'scattered'));
  const samples = subjects(count * each).map((at) => ({
    subject: at % count,
    time: Math.round(24 * random.uniform() * perUnit) / perUnit,
  }));
  const bins = binned(samples);
  expect(bins.length).toBeGreaterThanOrEqual(8);
  expect(bins.length).toBeLessThanOrEqual(20);
  expect(bins.flat()).toHaveLength(samples.length);
  for (const [at, bin] of bins.slice(1).entries()) {
    expect(bin[0].time).toBeGreaterThan(bins[at].at(-1).time);
  }
});

test('thousands of times whose gaps keep widening are binned in order, each once', () => {
  const times = Array.from({ length: 20_000 }, (_, at) => 10 ** (at / 4000));
  const bins = timeBins(times, Array(times.length).fill(0));
  expect(bins.flat()).toEqual([...times.keys()]);
  expect(bins.length).toBeGreaterThan(5);
  expect(bins.length).toBeLessThan(25);
});
