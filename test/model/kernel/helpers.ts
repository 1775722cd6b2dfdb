import { expect } from 'vitest';
import { fileSource } from '../../../src/errors/source.ts';
import { compileModel } from '../../../src/languages/languages.ts';
import { GraphBuilder } from '../../../src/model/ir/builder.ts';
import type { Model } from '../../../src/model/ir/model.ts';
import { compileKernel } from '../../../src/model/kernel/compile.ts';
import type { Dose, Failure, KernelRequest, Schedule } from '../../../src/model/kernel/kernel.ts';
import { countOccasions } from '../../../src/model/schedule.ts';

export const TIGHT = { relative: 1e-9, absolute: 1e-11 };
export const PATHS = ['closed-form', 'explicit', 'stiff', 'vector'] as const;

export interface Case extends Partial<Omit<Schedule, 'doses'>> {
  /** What follows `input = {…}` in [LONGITUDINAL]. */
  model: string;
  /** A list gives one value for each occasion. */
  values: Record<string, number | number[]>;
  regressorNames?: string[];
  /** Variables, or `H(event)` for a cumulative hazard. */
  outputs?: string[];
  times?: number[];
  doses?: Partial<Dose>[];
  doseFactors?: number[];
  directions?: (string | [name: string, occasion: number])[];
  order?: 0 | 1 | 2;
  path?: KernelRequest['path'];
  tolerances?: KernelRequest['tolerances'];
  /** For each event observation, the cumulative hazard between its events. */
  gaps?: number[][];
  terminal?: boolean;
  /** Gives the model what Mlxtran cannot say. */
  adapt?: (model: Model) => Model;
  /** Makes the schedule, in place of the lists above. */
  schedule?: (model: Model) => Schedule;
  draws?: number[];
}

export function held(times: number[], values: number[], linear = false) {
  return { times, values, linear };
}

const countRecords = ({ records, next }: Schedule): number =>
  records.filter(({ channel }) => channel >= 0).length + (next ? countRecords(next) : 0);

/** The kernel of a case, a job for it, and the list to which that job adds its events. */
export function setUp(given: Case) {
  const { values, regressorNames = [], outputs = ['Cc'], times = [], directions = [], gaps = [] } = given;
  const uses = regressorNames.map((name) => `${name} = {use=regressor}`).join(' ');
  const text = `[LONGITUDINAL]\ninput = {${[...Object.keys(values), ...regressorNames]}} ${uses}\n${given.model}`;
  const stated = compileModel(fileSource('model.txt', text));
  const model = given.adapt?.(stated) ?? stated;
  const g = new GraphBuilder(model.graph);
  const position = (list: readonly { name: string }[], name: string) => list.findIndex((item) => item.name === name);
  const nodes = outputs.map((name) =>
    name.startsWith('H(')
      ? g.leaf('cumulativeHazard', position(model.observations, name.slice(2, -1)))
      : model.variables[position(model.variables, name)].node,
  );
  const kernel = compileKernel(
    { ...model, graph: g.graph },
    {
      channels: [nodes],
      directions: directions
        .map((direction) => (typeof direction === 'string' ? ([direction, undefined] as const) : direction))
        .map(([name, occasion]) => ({ input: position(model.inputs, name), occasion })),
      order: given.order ?? 0,
      events: gaps.map((_, index) => index),
      tolerances: given.tolerances ?? TIGHT,
      path: given.path,
    },
  );
  const { start = 0, regressors = [], occasionStarts = [], resets = [], followUp } = given;
  const records = given.records ?? times.map((time) => ({ time, channel: 0 }));
  const doses = (given.doses ?? []).map((dose) => ({
    time: 0,
    amount: 100,
    adm: 1,
    duration: 0,
    steadyState: 0,
    ...dose,
  }));
  const schedule = given.schedule?.(model) ?? { start, records, doses, regressors, occasionStarts, resets, followUp };
  const inputs = Array.from({ length: countOccasions(schedule) }).flatMap((_, occasion) =>
    model.inputs.map(({ name }) => [values[name]].flat()[occasion] ?? values[name]),
  );
  const events: number[][] = gaps.map(() => []);
  const job = {
    timeline: kernel.prepare(schedule),
    draws: given.draws && Float64Array.from(given.draws),
    inputs: Float64Array.from(inputs),
    inputsAt: 0,
    doseFactors: given.doseFactors && Float64Array.from(given.doseFactors),
    out: new Float64Array(countRecords(schedule) * nodes.length * kernel.width),
    outAt: 0,
    events: {
      nextGap: (index: number) => gaps[index][events[index].length] ?? Infinity,
      happened: (index: number, time: number) => events[index].push(time) > 0 && !given.terminal,
    },
  };
  return { kernel, job, events };
}

export function solve(given: Case): number[] {
  const { kernel, job } = setUp(given);
  expect(kernel.solve(job)).toBeUndefined();
  return [...job.out];
}

export function eventTimes(given: Case): number[][] {
  const { kernel, job, events } = setUp({ outputs: [], ...given });
  expect(kernel.solve(job)).toBeUndefined();
  return events;
}

export function failure(given: Case): Failure | undefined {
  const { kernel, job } = setUp(given);
  return kernel.solve(job);
}

export function expectClose(actual: number[], expected: number[], relative = 1e-6, absolute = 1e-9): void {
  expect(actual).toHaveLength(expected.length);
  const close = (value: number, i: number) =>
    Math.abs(value - expected[i]) <= absolute + relative * Math.abs(expected[i]);
  expect(actual.map((value, i) => (close(value, i) ? expected[i] : value))).toEqual(expected);
}

/** Sets the gradient against central differences of values, and the Hessian against those of the gradient. */
export function checkDerivatives(given: Case): void {
  const directions = given.directions ?? Object.keys(given.values);
  const m = directions.length;
  const base = { times: [0.7, 3.1, 9.3, 20], tolerances: { relative: 1e-11, absolute: 1e-12 }, ...given, directions };
  const [low, high] = [-1, 1].map((sign) =>
    directions.map((direction) => {
      const [name, occasion] = typeof direction === 'string' ? [direction] : direction;
      const moved = [given.values[name]].flat().map((value, i) => value + ((occasion ?? i) === i ? sign * 1e-5 : 0));
      return solve({ ...base, order: 1, values: { ...given.values, [name]: moved.length > 1 ? moved : moved[0] } });
    }),
  );
  const difference = (direction: number, at: number) => (high[direction][at] - low[direction][at]) / 2e-5;
  const expected = solve(base).flatMap((value, node) => [
    value,
    ...directions.map((_, i) => difference(i, node * (1 + m))),
    ...directions.flatMap((_, i) => directions.slice(0, i + 1).map((_, j) => difference(j, node * (1 + m) + 1 + i))),
  ]);
  expectClose(solve({ ...base, order: 2 }), expected, 1e-4, 2e-5);
}
