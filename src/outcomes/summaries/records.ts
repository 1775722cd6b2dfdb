import type { Curve } from './curve.ts';
import type { Summary } from './summary.ts';

export const first: Summary = {
  label: 'first value',
  needs: 'firstRecord',
  ignoresTimes: true,
  value: ({ values }) => values[0],
};

export const last: Summary = {
  label: 'last value',
  needs: 'lastRecord',
  ignoresTimes: true,
  readsEnd: true,
  value: ({ values, length }) => values[length - 1],
};

const OF_RECORDS = { ignoresTimes: true, asRecorded: true, dropsBaseline: true };

export const mean: Summary = {
  ...OF_RECORDS,
  label: 'mean',
  needs: 'stay',
  value: (curve) => total(curve) / curve.length,
};

export const sum: Summary = {
  ...OF_RECORDS,
  label: 'sum',
  needs: 'everyVisit',
  value: total,
  magnification: ({ length }) => length,
};

/** The value `at` one time. Repeated observations at that time count as their mean. */
export const valueAt: Summary = {
  label: 'value',
  describe: (output) => output,
  needs: 'lastRecord',
  asRecorded: true,
  value: mean.value,
};

function total({ values, length }: Curve): number {
  let result = 0;
  for (let point = 0; point < length; point++) {
    result += values[point];
  }
  return result;
}
