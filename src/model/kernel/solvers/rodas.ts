import { times } from '../code/formulas.ts';
import { combination, type Method, type Vector } from './method.ts';
import { factorise } from './sparse-lu.ts';

const GAMMA = 0.25;
const FRACTIONS = [0, 0.386, 0.21, 0.63, 1, 1];
const DRIFT_WEIGHTS = [0.25, -0.1043, 0.1035, -0.0362, 0, 0];
const LAST_STAGES = [1.221224509226641, 6.019134481288629, 12.53708332932087, -0.687886036105895];

/** a and c of Hairer and Wanner's form (IV.7.25), from the second stage on. The last row of a gives the solution. */
const STAGE_WEIGHTS = [
  [1.544],
  [0.9466785280815826, 0.2557011698983284],
  [3.314825187068521, 2.896124015972201, 0.9986419139977817],
  LAST_STAGES,
  [...LAST_STAGES, 1],
  [...LAST_STAGES, 1, 1],
];
const CORRECTION_WEIGHTS = [
  [-5.6688],
  [-2.430093356833875, -0.2063599157091915],
  [-0.1073529058151375, -9.594562251023355, -20.47028614809616],
  [7.496443313967647, -10.24680431464352, -33.99990352819905, 11.7089089320616],
  [8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054],
];

/**
 * RODAS, the L-stable Rosenbrock pair of orders 4 and 3 of Hairer and Wanner (1996). With the exact Jacobian it needs
 * no Newton iteration, so a step is one formula; and it needs no past steps, so a restart at a dose costs nothing.
 */
export const RODAS: Method = {
  fractions: [...new Set(FRACTIONS)],
  step({ g, size, values, slopes, slopesAt, jacobian, drift }) {
    const inverseSize = g.divide(g.one, size);
    const diagonal = times(g, 1 / GAMMA, inverseSize);
    const matrix = jacobian().map((row, i) => row.map((entry, j) => g.subtract(i === j ? diagonal : g.zero, entry)));
    const solve = factorise(g, matrix);
    const drifts = drift();
    const stages: Vector[] = [];
    let reached = values;
    for (const [stage, weights] of STAGE_WEIGHTS.entries()) {
      const slope = stage === 0 ? slopes : slopesAt(FRACTIONS[stage], reached);
      const earlier = stage === 0 ? values.map(() => g.zero) : combination(g, CORRECTION_WEIGHTS[stage - 1], stages);
      const drifted = times(g, DRIFT_WEIGHTS[stage], size);
      stages.push(
        solve(slope.map((f, i) => g.sum([g.multiply(inverseSize, earlier[i]), g.multiply(drifted, drifts[i]), f]))),
      );
      reached = combination(g, [1, ...weights], [values, ...stages]);
    }
    return { values: reached, errors: stages[stages.length - 1] };
  },
};
