import { cholesky, choleskySolve } from '../../numerics/dense.ts';
import type { Random } from '../../numerics/random.ts';
import type { CompleteDensity, Conditional } from '../nonlinear/complete-density.ts';
import { explainedShares } from '../nonlinear/effect-map.ts';
import type { Cluster } from '../nonlinear/likelihood/cluster.ts';
import { pointOf } from '../nonlinear/likelihood/joint.ts';
import { compileParameterFunction, type ParameterFunction } from '../nonlinear/likelihood/parameter-model.ts';
import { adapt } from './adaptation.ts';

/** An effect is centred if the data explain this `share` of its variance, or `shift` its mean by so many SDs. */
const INFORMED = { share: 0.15, shift: 0.5 };

/**
 * Conditional distributions that are far from normal about their modes, as a random lag time makes them, are
 * approximated by their means and covariances instead. The effects then hold the individual parameters still as the
 * population's change, as in the classical SAEM, so that no breakpoint in the data's density enters the score.
 */
export class MomentMatcher {
  private readonly jacobian: ParameterFunction;

  constructor(private readonly density: CompleteDensity) {
    const { parameterModel } = density.joint;
    this.jacobian = compileParameterFunction(
      parameterModel,
      parameterModel.jacobian.map(({ node }) => node),
    );
  }

  match(cluster: Cluster, values: Float64Array, first: Conditional, random: Random): Conditional {
    const q = cluster.effectCount;
    const found = adapt(this.density, cluster, values, first, random);
    const centring = explainedShares(found.factor, q).map((share, a) =>
      Number(share > INFORMED.share || Math.abs(found.mode[a]) > INFORMED.shift),
    );
    const sensitivity = this.holdingInputs(cluster, values, found).map((entry, at) => entry * centring[at % q]);
    return { ...found, centring, sensitivity };
  }

  /** The move of the effects, for each parameter, that changes the model's inputs least: by least squares. */
  private holdingInputs(cluster: Cluster, values: Float64Array, { mode, latentClass }: Conditional): Float64Array {
    const { parameterModel } = this.density.joint;
    const q = cluster.effectCount;
    const point = pointOf(cluster, values, mode);
    const normal = new Float64Array(q * q).map((_, cell) => (cell % (q + 1) === 0 ? 1e-8 : 0));
    const moves = new Float64Array(cluster.parameters.length * q);
    const jacobian = new Float64Array(parameterModel.jacobian.length);
    for (const timeCourse of cluster.timeCourses) {
      for (let occasion = 0; occasion < timeCourse.design.occasionCount; occasion++) {
        this.jacobian(point, timeCourse, occasion, parameterModel.classes[latentClass], jacobian, 0, 0);
        const rows = parameterModel.inputs.map(() => new Float64Array(point.length));
        for (const [at, { input, variable }] of parameterModel.jacobian.entries()) {
          rows[input][timeCourse.variableOf[occasion * parameterModel.variableCount + variable]] = jacobian[at];
        }
        for (const row of rows) {
          addEquation(row, q, normal, moves);
        }
      }
    }
    cholesky(normal, q);
    for (let at = 0; at < moves.length; at += q) {
      choleskySolve(normal, q, moves, at);
    }
    return moves;
  }
}

/** Adds an equation to the least-squares problem. `row` is one input's gradient by the cluster's point. It is scaled so that the input's units do not matter. */
function addEquation(row: Float64Array, q: number, normal: Float64Array, moves: Float64Array): void {
  const squares = Math.hypot(...row.subarray(0, q)) ** 2;
  for (let a = 0; a < q && squares > 0; a++) {
    for (let b = 0; b < q; b++) {
      normal[a * q + b] += (row[a] * row[b]) / squares;
    }
    for (let k = q; k < row.length; k++) {
      moves[(k - q) * q + a] -= (row[a] * row[k]) / squares;
    }
  }
}
