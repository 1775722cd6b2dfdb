import { times } from '../code/formulas.ts';
import { combination, type Method, type Vector } from './method.ts';

const FRACTIONS = [0, 0.161, 0.327, 0.9, 0.9800255409045097, 1, 1];

/** The last row gives the solution, so that the last stage of one step is the first of the next. */
const STAGE_WEIGHTS = [
  [0.161],
  [-0.008480655492356989, 0.335480655492357],
  [2.8971530571054935, -6.359448489975075, 4.3622954328695815],
  [5.325864828439257, -11.748883564062828, 7.4955393428898365, -0.09249506636175525],
  [5.86145544294642, -12.92096931784711, 8.159367898576159, -0.071584973281401, -0.028269050394068383],
  [0.09646076681806523, 0.01, 0.4798896504144996, 1.379008574103742, -3.290069515436081, 2.324710524099774],
];

const ERROR_WEIGHTS = [
  -0.001780011052225777,
  -0.0008164344596567469,
  0.007880878010261995,
  -0.1447110071732629,
  0.5823571654525552,
  -0.45808210592918697,
  1 / 66,
];

/** The explicit Runge-Kutta pair of orders 5 and 4 of Tsitouras (2011): Dormand and Prince's cost, with less error. */
export const TSITOURAS: Method = {
  fractions: [...new Set(FRACTIONS)],
  step({ g, size, values, rhs, rhsAt }) {
    const stages: Vector[] = [rhs];
    let reached = values;
    for (const weights of STAGE_WEIGHTS) {
      // The newest stage is added last, so that the rest of the sum need not wait for it.
      const scaled = weights.map((weight) => times(g, weight, size));
      reached = values.map((value, i) =>
        g.sum([value, ...scaled.map((weight, j) => g.multiply(weight, stages[j][i]))]),
      );
      stages.push(rhsAt(FRACTIONS[stages.length], reached));
    }
    const errors = combination(g, ERROR_WEIGHTS, stages).map((error) => g.multiply(size, error));
    return { values: reached, errors, damping: values.map(() => g.one), errorsAddUp: true };
  },
};
