import { describe, expect, it } from 'vitest';
import { buildSchedule, courseOfEnds, courseThrough, startTime } from '../../src/model/schedule.ts';

const dose = (time, rowAfter?) => ({ time, amount: 1, adm: 1, duration: 0, steadyState: 0, rowAfter });
const history = (parts) => ({ start: 0, doses: [], regressors: [], washouts: [], occasionStarts: [], ...parts });
const atRows = (...times) => times.map((time, row) => ({ time, channel: 0, row }));

describe('a schedule', () => {
  it("keeps a table's order of rows and doses at one time", () => {
    // The table reads: dose at 0, row at 0, row at 0.3, dose, row, dose, row. One dose is early by rounding alone.
    const doses = [dose(0, 0), dose(0.7 - 0.4, 2), dose(0.3, 3)];
    const { records } = buildSchedule(history({ doses }), atRows(0, 0.3, 0.3, 0.3));
    expect(records.map(({ dosesBefore }) => dosesBefore)).toEqual([undefined, 0, 1, undefined]);
  });

  it('puts every dose before the rows at its time, where the language does', () => {
    const { records } = buildSchedule(history({ doses: [dose(1, 1)], order: 'dosesFirst' }), atRows(1, 1));
    expect(records.map(({ dosesBefore }) => dosesBefore)).toEqual([undefined, undefined]);
  });

  it('puts before a washout only what the table has above it', () => {
    const doses = [dose(5, 1), dose(5, 2)];
    const washouts = [{ time: 5, before: { row: 2, dose: 1 } }];
    const schedule = buildSchedule(history({ doses, washouts }), atRows(1, 5, 5));
    expect(schedule.records.map(({ beforeBreak }) => beforeBreak)).toEqual([false, true, false]);
    expect(schedule.doses.map(({ beforeBreak }) => beforeBreak)).toEqual([true, undefined]);
    expect(schedule.resets).toEqual([5]);
  });

  it('leaves what comes from no table after the breaks of its time', () => {
    const records = [{ time: 5, channel: 0, dosesBefore: 0 }];
    const washouts = [{ time: 5, before: { row: 9, dose: 9 } }];
    const schedule = buildSchedule(history({ doses: [dose(5)], washouts }), records);
    expect(schedule.records).toEqual(records);
    expect(schedule.doses[0].beforeBreak).toBeUndefined();
  });
});

it.each([
  ['entry', true, false, 0],
  ['entry', false, false, 3],
  ['entry', false, true, 0],
  ['firstRecord', true, false, 3],
  ['firstRecord', true, true, 0],
  ['firstRecord', false, true, 3],
  ['firstRow', true, false, 0],
  ['firstRow', false, false, 3],
  ['zero', false, false, 0],
])('a start by %s, simulated: %s, with events: %s, is at %d', (start, simulated, hasEvents, expected) => {
  const model = { states: [{}], conventions: { start } };
  expect(startTime(model, 3, { simulated, hasEvents })).toBe(expected);
  expect(startTime(model, -2, { simulated, hasEvents })).toBe(-2);
});

it('a regressor has the last of its values at one time, and a knot only where its course may bend', () => {
  const times = [0, 1, 2, 2];
  expect(courseThrough(times, [5, 5, 6, 7], false)).toEqual({ times: [0, 2], values: [5, 7], linear: false });
  expect(courseThrough(times, [5, 5, 6, 7], true)).toEqual({ times: [0, 1, 2], values: [5, 5, 7], linear: true });
});

it('an interval may have the value of the first row at its end', () => {
  expect(courseOfEnds([0, 1, 1, 2, 3], [5, 6, 7, 6, 8])).toMatchObject({ times: [0, 0, 2], values: [5, 6, 8] });
});
