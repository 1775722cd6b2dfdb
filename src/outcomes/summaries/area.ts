import type { Summary } from './summary.ts';

/** The area under the curve, by linear trapezoids. */
export const auc: Summary = {
  label: 'area',
  needs: 'bothEnds',
  readsEnd: true,
  value({ times, values, length }) {
    let total = 0;
    for (let point = 1; point < length; point++) {
      total += ((times[point] - times[point - 1]) * (values[point] + values[point - 1])) / 2;
    }
    return total;
  },
  magnification: ({ times, length }) => times[length - 1] - times[0],
};
