import fc from 'fast-check';
import { expect, it } from 'vitest';
import { designs, draws, PLAIN, scenarioOf, type Units } from './designs.ts';
import { planOf, replicator } from './support.ts';

/** From femtomoles to moles and back, and from seconds to years. */
const units = fc.record({
  amount: fc.constantFrom(1e-15, 1e-9, 1 / 283.7, 1, 1e6, 1e12),
  time: fc.constantFrom(3600, 60, 1, 1 / 24, 1 / 168, 1 / 8766),
});

/** The powers of amount and of time in each quantity that has any. */
const DIMENSIONS = {
  ...Object.fromEntries(['y', 'r', 'Cc', 'R0', 'base', 'final', 'received', 'forecast'].map((name) => [name, [1, 0]])),
  ...Object.fromEntries(['time', 'nominalTime', 'firstEvent'].map((name) => [name, [0, 1]])),
  k0: [0, -1],
  exposure: [1, 1],
};

/** What a replicate gives, in milligrams and hours, in three sets by how nearly the numbers must agree. */
function inPlainUnits({ trial, outcomes, fits, comparisons }, { amount, time }: Units) {
  const convert = (name: string, values: Float64Array) => {
    const [ofAmount, ofTime] = DIMENSIONS[name] ?? [0, 0];
    return Array.from(values, (value) => value / (amount ** ofAmount * time ** ofTime));
  };
  const columns = (map) => Object.fromEntries([...map].map(([name, { values }]) => [name, convert(name, values)]));
  const { forecast = [], ...observed } = columns(outcomes);
  return {
    exact: {
      droppedOut: trial.droppedOut,
      rows: trial.firstRow,
      doses: trial.doses.first,
      statuses: fits.map(({ status, reason, terms }) => [status, reason, terms.map(({ mark }) => mark)]),
      decisions: comparisons.map(({ decision, reason }) => [decision, reason]),
    },
    simulated: {
      ...columns(trial.rows),
      ...observed,
      time: convert('time', trial.time),
      amount: convert('received', trial.doses.amount),
    },
    fitted: {
      forecast,
      p: comparisons.map(({ p }) => p),
      // An estimate over its standard error has no units.
      z: fits.flatMap(({ terms }) => terms.map(({ estimate, standardError }) => estimate / standardError)),
    },
  };
}

function expectClose(actual, expected, relative: number, absolute: number): void {
  const snapped = Object.entries<number[]>(actual).map(([name, values]) => [
    name,
    values.map((value, i) => {
      const other = expected[name][i];
      return Math.abs(value - other) <= absolute + relative * Math.abs(other) ? other : value;
    }),
  ]);
  expect(Object.fromEntries(snapped)).toEqual(expected);
}

it('gives the same trial, comparisons and fits in any units of amount and time', async () => {
  const same = async (design, other: Units) => {
    const run = async (own: Units) =>
      inPlainUnits(replicator(await planOf(scenarioOf(design, own)), design.seed)(0), own);
    const [plain, converted] = [await run(PLAIN), await run(other)];
    expect(converted.exact).toEqual(plain.exact);
    expectClose(converted.simulated, plain.simulated, 1e-5, 0);
    // Fits stop within a hundredth of a standard error of their optimum.
    expectClose(converted.fitted, plain.fitted, 0.01, 0.01);
  };
  await fc.assert(fc.asyncProperty(designs, units, same), draws(4));
}, 0);
