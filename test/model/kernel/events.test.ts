import { describe, expect, it } from 'vitest';
import { DEFAULT_TOLERANCES } from '../../../src/model/kernel/kernel.ts';
import { type Case, eventTimes, expectClose, failure, PATHS, setUp, solve } from './helpers.ts';

const hazard = (text: string, given: Partial<Case> = {}): Case => ({
  model: `PK: depot(target=A) EQUATION: ddt_A = -0.1*A ${text}\nDEFINITION:\nE = {type=event, hazard=h}`,
  values: { p: 0.6 },
  outputs: ['H(E)'],
  tolerances: DEFAULT_TOLERANCES,
  ...given,
});

describe.each(PATHS)('hazards, by the %s path', (path) => {
  it.each<[string, (t: number) => number]>([
    ['h = 0.1', (t) => 0.1 * t],
    ['h = p/30*(t/30)^(p - 1)', (t) => (t / 30) ** 0.6],
    ['h = 0.1/sqrt(t)', (t) => 0.2 * Math.sqrt(t)],
    ['h = p*t^2/1000', (t) => (0.2 * t ** 3) / 1000],
    ['h = exp(-p - t/20)', (t) => 20 * Math.exp(-0.6) * (1 - Math.exp(-t / 20))],
    ['if t < 5 h = 0.1 else h = 0.02*t end', (t) => (t < 5 ? 0.1 * t : 0.25 + 0.01 * t * t)],
    // These have no closed form in the kernel.
    ['h = p*t^(p - 1)/(1 + t^p)', (t) => Math.log(1 + t ** 0.6)],
    ['h = 0.1*t^(-0.9) + 0.01', (t) => t ** 0.1 + 0.01 * t],
    ['h = A/200', (t) => (t < 1 ? 0 : 5 * (1 - Math.exp(-0.1 * (t - 1))))],
  ])('accumulate %s, and find its events', (text, cumulative) => {
    const times = [1.5, 4, 7, 30];
    const given = hazard(text, { doses: [{ time: 1 }], path });
    expectClose(solve({ ...given, times }), times.map(cumulative), 2e-6);
    const gaps = times.map((time, i) => cumulative(time) - (i > 0 ? cumulative(times[i - 1]) : 0));
    expectClose(eventTimes({ ...given, outputs: [], gaps: [gaps], followUp: [40] })[0], times, 3e-5);
  });

  it('fade after a dose late in a trial', () => {
    expectClose(solve(hazard('h = amtDose*exp(tDose - t)', { doses: [{ time: 1000 }], times: [1002], path })), [
      100 * (1 - Math.exp(-2)),
    ]);
  });

  it('find an event just before a stop', () => {
    const given = hazard('h = exp(-A/20)', { doses: [{}], times: [30], path });
    const [total] = solve(given);
    for (const share of [0.99, 0.999, 0.99999]) {
      const [[time]] = eventTimes({ ...given, outputs: [], times: [], gaps: [[share * total]], followUp: [30] });
      expectClose(solve({ ...given, times: [time] }), [share * total], 1e-5);
    }
  });

  it('give no event after the hazard has ended', () => {
    const given = hazard('if t < 5 h = 0.1 else h = 0 end', { path });
    expectClose(
      solve({ ...given, times: [100] }).map((cumulative) => Math.exp(-cumulative)),
      [0.606531],
    );
    expect(eventTimes({ ...given, outputs: [], gaps: [[0.51]], followUp: [100] })).toEqual([[]]);
  });

  it('give no event after follow-up', () => {
    const given = hazard('h = 0.1', { outputs: ['A'], times: [50], followUp: [10], path });
    expect(eventTimes({ ...given, gaps: [[1.001]] })).toEqual([[]]);
    expectClose(eventTimes({ ...given, gaps: [[0.999]] })[0], [9.99]);
  });

  it.each([-5, 5])('run from time 0 when t_0 is %d', (start) => {
    const given = hazard('t_0 = p A_0 = 1 h = A', { values: { p: start }, times: [-1, 10], path });
    const expected = start < 0 ? 10 * (Math.exp(-0.5) - Math.exp(-1.5)) : 5 + 10 * (1 - Math.exp(-0.5));
    expectClose(solve(given), [0, expected]);
  });

  it.each([
    ['h = -p', 'negative'],
    ['h = 0.1 - 0.01*t', 'negative'],
    ['h = A - 50', 'negative'],
    ['h = log(-p)', 'not finite'],
    ['h = 1/t', 'not finite'],
    ['h = 1/t + 1', 'not finite'],
  ])('refuse %s', (text, fault) => {
    const given = hazard(text, { outputs: [], doses: [{}], gaps: [[1e6]], followUp: [30], path });
    expect(failure(given)).toMatchObject({ reason: `the hazard of 'E' is ${fault}`, place: { line: 5 } });
  });
});

describe('events', () => {
  it('of two kinds come in order of time, and a terminal one blanks the later records', () => {
    const model = `PK: depot(target=A) EQUATION: ddt_A = 0 h = A/100
      DEFINITION: E = {type=event, hazard=p} F = {type=event, hazard=h}`;
    const given = hazard('', { model, outputs: ['A'], doses: [{}], times: [1, 9], followUp: [10, 10], terminal: true });
    const { kernel, job, events } = setUp({ ...given, gaps: [[3], [2]] });
    kernel.solve(job);
    expectClose(events.flat(), [2]);
    expect([...job.out]).toEqual([100, Number.NaN]);
    expectClose(eventTimes({ ...given, gaps: [[0.9], [2]] }).flat(), [1.5]);
  });

  it('that never cease are a failure', () => {
    const { kernel, job } = setUp(hazard('h = 1e12', { outputs: [], gaps: [[]], followUp: [1] }));
    const endless = { nextGap: () => 1, happened: () => true };
    expect(kernel.solve({ ...job, events: endless })?.reason).toBe(
      "'E' has happened more than a million times in one subject",
    );
  });
});
