import { expect } from 'vitest';
import { fileSource } from '../../../src/errors/source.ts';
import { compileModel } from '../../../src/languages/languages.ts';
import { GraphBuilder } from '../../../src/model/ir/builder.ts';
import { compileKernel } from '../../../src/model/kernel/compile.ts';
import type { Dose, Failure, KernelRequest, Schedule } from '../../../src/model/kernel/kernel.ts';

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
}

export function held(times: number[], values: number[], linear = false) {
  return { times, values, linear };
}

/** The kernel of a case, a job for it, and the list to which that job adds its events. */
export function setUp(given: Case) {
  const { values, regressorNames = [], outputs = ['Cc'], times = [], directions = [], gaps = [] } = given;
  const uses = regressorNames.map((name) => `${name} = {use=regressor}`).join(' ');
  const text = `[LONGITUDINAL]\ninput = {${[...Object.keys(values), ...regressorNames]}} ${uses}\n${given.model}`;
  const model = compileModel(fileSource('model.txt', text));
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
  const inputs = [0, ...occasionStarts].flatMap((_, occasion) =>
    model.inputs.map(({ name }) => [values[name]].flat()[occasion] ?? values[name]),
  );
  const events: number[][] = gaps.map(() => []);
  const job = {
    timeline: kernel.prepare({ start, records, doses, regressors, occasionStarts, resets, followUp }),
    inputs: Float64Array.from(inputs),
    inputsAt: 0,
    doseFactors: given.doseFactors && Float64Array.from(given.doseFactors),
    out: new Float64Array(records.length * nodes.length * kernel.width),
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
