import { times } from '../code/formulas.ts';
import { combination, type Method, type Vector } from './method.ts';
import { factorise } from './sparse-lu.ts';

const GAMMA = 0.21193756319429014;
const FRACTIONS = [0, 0.6358126895828704, 0.4095798393397535, 0.9769306725060716, 0.4288403609558664, 1, 1, 1];
const TIME_WEIGHTS = [GAMMA, -0.42387512638858027, -0.3384627126235924, 1.8046452872882734, 2.325825639765069, 0, 0, 0];

/** The a and c of Hairer and Wanner's form (IV.7.25), from the second stage on. Each later stage adds to the last. */
const STAGE_WEIGHTS = [
  [3],
  [2.849394379747939, 0.45842242204463923],
  [-6.954028509809101, 2.489845061869568, -10.358996098473584],
  [2.8029986275628964, 0.5072464736228206, -0.3988312541770524, -0.04721187230404641],
  [-7.502846399306121, 2.561846144803919, -11.627539656261098, -0.18268767659942256, 0.030198172008377946],
];
const CORRECTION_WEIGHTS = [
  [-14.155112264123755],
  [-17.97296035885952, -2.859693295451294],
  [147.12150275711716, -1.41221402718213, 71.68940251302358],
  [165.43517024871676, -0.4592823456491126, 42.90938336958603, -5.961986721573306],
  [24.854864614690072, -3.0009227002832186, 47.4931110020768, 5.5814197821558125, -0.6610691825249471],
  [
    30.91273214028599, -3.1208243349937974, 77.79954646070892, 34.28646028294783, -19.097331116725623,
    -28.087943162872662,
  ],
  [
    37.80277123390563, -3.2571969029072276, 112.26918849496327, 66.9347231244047, -40.06618937091002,
    -54.66780262877968, -9.48861652309627,
  ],
];

/**
 * Rodas5P, the L-stable Rosenbrock pair of orders 5 and 4 of Steinebach (2023). With the exact Jacobian it needs no
 * Newton iteration, so a step is one formula; and it needs no past steps, so a restart at a dose costs nothing.
 */
export const RODAS: Method = {
  fractions: [...new Set(FRACTIONS)],
  step({ g, size, values, rhs, rhsAt, jacobian, dfdt }) {
    const inverseSize = g.divide(g.one, size);
    const diagonal = times(g, 1 / GAMMA, inverseSize);
    const rates = jacobian();
    const matrix = rates.map((row, i) => row.map((entry, j) => g.subtract(i === j ? diagonal : g.zero, entry)));
    const solve = factorise(g, matrix);
    const timePartials = dfdt();
    const stages: Vector[] = [];
    let reached = values;
    for (const [stage, fraction] of FRACTIONS.entries()) {
      const dxdt = stage === 0 ? rhs : rhsAt(fraction, reached);
      const earlier = stage === 0 ? values.map(() => g.zero) : combination(g, CORRECTION_WEIGHTS[stage - 1], stages);
      const timeWeight = times(g, TIME_WEIGHTS[stage], size);
      stages.push(
        solve(
          dxdt.map((f, i) => g.sum([g.multiply(inverseSize, earlier[i]), g.multiply(timeWeight, timePartials[i]), f])),
        ),
      );
      reached =
        stage < STAGE_WEIGHTS.length
          ? combination(g, [1, ...STAGE_WEIGHTS[stage]], [values, ...stages])
          : combination(g, [1, 1], [reached, stages[stage]]);
    }
    const damping = rates.map((row, i) => g.divide(diagonal, g.add(diagonal, g.apply('abs', row[i]))));
    return { values: reached, errors: stages[stages.length - 1], damping, errorsAddUp: false };
  },
};
