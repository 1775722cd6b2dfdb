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
  /** The whole table, at the last point. */
  private readonly values: Float64Array;

  constructor(plan: BayesPlan, parameters: readonly PlannedParameter[], rows: readonly number[], known: Float64Array) {
    this.rows = rows;
    this.prior = new PriorNll(plan, parameters, rows);
    this.coordinates = this.prior.margins.map(({ low, high }, at) => {
      const parameter = parameters[rows[at]];
      return new Coordinate(Math.max(low, parameter.low), Math.min(high, parameter.high));
    });
    this.values = known.slice();
  }

  /** A value that is missing, or that its prior rules out, gives way to the prior's centre. */
  pointAt(values: Float64Array): Float64Array {
    return Float64Array.from(this.coordinates, (coordinate, at) => {
      const value = [values[this.rows[at]], this.prior.margins[at].centre].find((one) => coordinate.holds(one));
      return value === undefined ? 0 : coordinate.of(value);
    });
  }

  /** The array is reused by the next call. */
  valuesAt(point: Float64Array): Float64Array {
    const { rows, coordinates, values } = this;
    for (let at = 0; at < rows.length; at++) {
      values[rows[at]] = coordinates[at].move(point[at]);
    }
    return values;
  }

  /** Minus the log posterior density of a point. */
  posterior(likelihood: LikelihoodNll): Objective {
    const { rows, coordinates, prior } = this;
    const byRow = new Float64Array(this.values.length);
    return (point, gradient) => {
      const values = this.valuesAt(point);
      let nll = likelihood(values, byRow, point, gradient.fill(0)) + prior.add(values, byRow);
      for (let at = 0; at < rows.length; at++) {
        const { slope, bend } = coordinates[at];
        nll -= Math.log(slope);
        gradient[at] += byRow[rows[at]] * slope - bend;
      }
      return nll;
    };
  }
}
