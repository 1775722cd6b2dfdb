import { cholesky, choleskySolve, dot } from '../../numerics/dense.ts';
import { normalDensity } from '../../numerics/distributions.ts';
import { fromFree, type Scale, scaleRange, scaleSlope, toFree } from '../../numerics/scale.ts';
import type { PlannedParameter } from '../nonlinear/plan.ts';
import type { BayesPlan, JointPrior } from './plan.ts';
import { type Density, mixtureDensity } from './priors.ts';

/** The derivative of log(d value / d free) by the value. */
function logJacobianDerivative(scale: Scale, value: number): number {
  switch (scale.kind) {
    case 'identity':
      return 0;
    case 'log':
      return 1 / value;
    case 'fisher':
      return (-2 * value) / (1 - value * value);
    case 'logit':
      return 1 / (value - scale.min) - 1 / (scale.max - value);
    case 'probit':
      return -toFree(scale, value) / scaleSlope(scale, value);
  }
}

/** The marginal distribution of one parameter of a joint prior. */
function marginOf({ sources, mean, covariance }: JointPrior, { source, scale }: PlannedParameter): Density {
  const at = sources.indexOf(source);
  const sd = Math.sqrt(covariance[at * (sources.length + 1)]);
  const standardised = (x: number): number => (toFree(scale, x) - mean[at]) / sd;
  const [low, high] = scaleRange(scale);
  return {
    low,
    high,
    centre: fromFree(scale, mean[at]),
    logDensity: (x) => Math.log(normalDensity(0) / (sd * scaleSlope(scale, x))) - standardised(x) ** 2 / 2,
    score: (x) => -standardised(x) / (sd * scaleSlope(scale, x)) - logJacobianDerivative(scale, x),
  };
}

/** The prior of the rows of the parameter table that are estimated. */
export class PriorNll {
  /** For each of those rows, its prior by itself. A history's own copy of a parameter has that parameter's. */
  readonly margins: readonly Density[];
  /** The positions in `rows` of the parameters that are outside the joint prior. */
  private readonly independent: readonly number[];
  /** With the Cholesky factor of its covariance Σ, and room for the offsets d from its mean and for Σ⁻¹ d. */
  private readonly joint?: JointPrior & { factor: Float64Array; offsets: Float64Array; scaledOffsets: Float64Array };

  constructor(
    { priors, joint }: BayesPlan,
    private readonly parameters: readonly PlannedParameter[],
    private readonly rows: readonly number[],
  ) {
    this.margins = rows.map((row) => {
      const prior = priors[parameters[row].source];
      return prior ? mixtureDensity(prior) : marginOf(joint as JointPrior, parameters[row]);
    });
    this.independent = rows.flatMap((row, at) => (joint?.sources.includes(row) ? [] : at));
    if (joint) {
      const factor = joint.covariance.slice();
      cholesky(factor, joint.sources.length);
      this.joint = { ...joint, factor, offsets: joint.mean.slice(), scaledOffsets: joint.mean.slice() };
    }
  }

  /** Minus the log density, up to a constant. Its gradient is added to `byRow`. */
  add(values: Float64Array, byRow: Float64Array): number {
    let nll = 0;
    for (const at of this.independent) {
      const row = this.rows[at];
      nll -= this.margins[at].logDensity(values[row]);
      byRow[row] -= this.margins[at].score(values[row]);
    }
    if (!this.joint) {
      return nll;
    }
    const { sources, mean, factor, offsets, scaledOffsets } = this.joint;
    for (const [at, row] of sources.entries()) {
      scaledOffsets[at] = offsets[at] = toFree(this.parameters[row].scale, values[row]) - mean[at];
    }
    choleskySolve(factor, sources.length, scaledOffsets);
    for (const [at, row] of sources.entries()) {
      const { scale } = this.parameters[row];
      const slope = scaleSlope(scale, values[row]);
      nll += Math.log(slope);
      byRow[row] += scaledOffsets[at] / slope + logJacobianDerivative(scale, values[row]);
    }
    return nll + dot(offsets, scaledOffsets) / 2;
  }
}
