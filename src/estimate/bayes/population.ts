import type { Objective } from '../../numerics/minimize.ts';
import type { PlannedParameter } from '../nonlinear/plan.ts';
import { Coordinate } from './coordinates.ts';
import type { BayesPlan } from './plan.ts';
import { PriorNll } from './prior-nll.ts';

/** Minus the log likelihood at `values`. Writes its gradient by the table's rows, and by the point's later entries. */
export type LikelihoodNll = (
  values: Float64Array,
  byRow: Float64Array,
  point: Float64Array,
  gradient: Float64Array,
) => number;

/** The estimated population parameters: the first entries of a sampler's point, and their prior. */
export class Population {
  readonly rows: readonly number[];
  readonly prior: PriorNll;
  readonly coordinates: readonly Coordinate[];
  /** The whole parameter table, which supplies the rows that are not estimated. */
  private readonly known: Float64Array;

  constructor(plan: BayesPlan, parameters: readonly PlannedParameter[], rows: readonly number[], known: Float64Array) {
    this.rows = rows;
    this.prior = new PriorNll(plan, parameters, rows);
    this.coordinates = this.prior.margins.map(({ low, high }, at) => {
      const parameter = parameters[rows[at]];
      return new Coordinate(Math.max(low, parameter.low), Math.min(high, parameter.high));
    });
    this.known = known.slice();
  }

  /** The coordinates of the values. A value that is missing, or that its prior rules out, gives way to the prior's centre. */
  pointAt(values: Float64Array): Float64Array {
    return Float64Array.from(this.coordinates, (coordinate, at) => {
      const value = [values[this.rows[at]], this.prior.margins[at].centre].find((one) => coordinate.contains(one));
      return value === undefined ? 0 : coordinate.fromValue(value);
    });
  }

  /** The parameter table at a point. A caller may supply a table of its own, whose estimated rows are overwritten. */
  valuesAt(point: Float64Array, values: Float64Array = this.known.slice()): Float64Array {
    const { rows, coordinates } = this;
    for (let at = 0; at < rows.length; at++) {
      values[rows[at]] = coordinates[at].toValue(point[at]);
    }
    return values;
  }

  /** Minus the log posterior density of a point. */
  posterior(likelihood: LikelihoodNll): Objective {
    const { rows, coordinates, prior } = this;
    const values = this.known.slice();
    const byRow = new Float64Array(values.length);
    return (point, gradient) => {
      this.valuesAt(point, values);
      let nll = likelihood(values, byRow, point, gradient.fill(0)) + prior.add(values, byRow);
      for (let at = 0; at < rows.length; at++) {
        const jacobian = coordinates[at].jacobian(point[at]);
        nll -= Math.log(jacobian);
        gradient[at] += byRow[rows[at]] * jacobian - coordinates[at].logJacobianDerivative(point[at]);
      }
      return nll;
    };
  }
}
