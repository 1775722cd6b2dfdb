/**
 * A simulated subject has no table, but a model that is written for one may read a row's items, keep variables from row
 * to row, or draw on each. This gives such a subject rows, alike for the simulator and for a refit of its trial.
 */
import { firstWhere } from '../numerics/binary-search.ts';
import { isBefore, sameTime } from '../numerics/same-time.ts';
import type { Model, RowField } from './ir/model.ts';
import type { Dose, RecordRequest, RegressorCourse, Schedule } from './kernel/kernel.ts';
import { buildSchedule, type SubjectHistory } from './schedule.ts';

type Fields = Partial<Record<RowField, number>>;

/** What an observation holds. These hold between the rows too, so that most records need no regressors of their own. */
const OBSERVATION: Fields = { amount: 0, rate: 0, event: 0, unobserved: 0 };

/** What a row holds that is neither a dose nor an observation. */
const OTHER_ROW: Fields = { event: 2, unobserved: 1, observed: 0 };

/** The RATE by which a row asks for the model's own rate or duration. */
export const MODELLED_RATES: Partial<Record<string, number>> = { modelRate: -1, modelDuration: -2 };

/**
 * The rows are the doses, the records that say `closesRow`, the steps of the regressors, and the start of the
 * states. A model with no data items, kept variables or draws gets the plain schedule.
 */
export function buildSimulatedSchedule(
  model: Model,
  history: SubjectHistory,
  records: readonly RecordRequest[],
): Schedule {
  if (model.kept.length + model.draws.length === 0 && !model.regressors.some(({ item }) => item)) {
    return buildSchedule(history, records);
  }
  const fields = model.regressors.map(({ item }) => item?.field);
  const fieldIn = (row: Fields, index: number): number | undefined => fields[index] && row[fields[index]];
  const regressors = fields.map((_, index): RegressorCourse => {
    const value = fieldIn(OBSERVATION, index);
    return value === undefined ? history.regressors[index] : { times: [0], values: [value], linear: false };
  });
  const asRow = (dose: Dose): Dose => {
    const row = fieldsOf(dose);
    const own = fields.map((_, index) => fieldIn(row, index) ?? dose.regressors?.[index] ?? Number.NaN);
    return { ...dose, isRow: true, regressors: own.every(Number.isNaN) ? undefined : own };
  };
  const schedule = buildSchedule({ ...history, regressors, doses: history.doses.map(asRow) }, records);
  if (model.kept.length === 0) {
    return schedule;
  }
  // The row at a step has the old values, so that code which sums over intervals gets the one that ends there right.
  const { start, doses } = history;
  const startsAtRow = [...doses, ...records.filter(({ closesRow }) => closesRow)].some(
    ({ time }) => !isBefore(start, time),
  );
  const steps = stepTimes(regressors.filter((_, index) => !fields[index]))
    .filter((time) => isBefore(start, time))
    .concat(model.states.length > 0 && !startsAtRow ? start : [])
    .map((time) => {
      const own = regressors.map((course, index) => fieldIn(OTHER_ROW, index) ?? valueBefore(course, time));
      return { time, channel: -1, closesRow: true, dosesBefore: 0, beforeBreak: true, regressors: own };
    });
  const byTime = (a: RecordRequest, b: RecordRequest): number => (sameTime(a.time, b.time) ? 0 : a.time - b.time);
  return steps.length === 0 ? schedule : { ...schedule, records: [...steps, ...schedule.records].sort(byTime) };
}

function fieldsOf({ amount, adm, duration, timing = 'duration', steadyState: interval }: Dose): Fields {
  const rate = MODELLED_RATES[timing] ?? (duration > 0 ? amount / duration : 0);
  return { ...OTHER_ROW, event: 1, amount, rate, adm, ...(interval ? { steadyState: 1, interval } : {}) };
}

function stepTimes(courses: readonly RegressorCourse[]): number[] {
  const steps = courses.flatMap(({ times, values, linear }) =>
    linear ? [] : Array.from(times).filter((_, knot) => knot > 0 && values[knot] !== values[knot - 1]),
  );
  return [...new Set(steps)];
}

/** NaN, which stands for the course's own value, where the course is interpolated and so has no step. */
function valueBefore({ times, values, linear }: RegressorCourse, time: number): number {
  const next = firstWhere(1, times.length, (knot) => !isBefore(times[knot], time));
  return linear ? Number.NaN : values[next - 1];
}
