import { cholesky } from '../../numerics/dense.ts';
import { fromFree, scaleSlope, toFree } from '../../numerics/scale.ts';
import type { Trial } from '../../trial/trial.ts';
import { estimatorNamed } from '../estimators/table.ts';
import type { Fit } from '../fit.ts';
import type { MethodPlan } from '../nonlinear/plan.ts';
import { compileAnalysis, marginalOf, type Problem, poseProblem } from '../nonlinear/problem.ts';

/**
 * A likelihood levels off as an SD goes to 0, so flat on the log scale it has infinite mass there. Terms on a log, logit or
 * like scale are therefore kept this near their estimates on it: within a factor of 100, for a logarithm.
 */
const REACH = Math.log(100);
/** Where the fit has no error for a term, the first proposal's SD on the term's scale, or as a share of its value. */
const GUESSED_SPREAD = 0.2;

/** All that a thread needs to evaluate a fit's likelihood at other values, as plain data. */
export interface LikelihoodPlan {
  readonly plan: MethodPlan;
  readonly trial: Trial;
  readonly seed: number;
  /** One for each row of the parameter table. */
  readonly estimates: Float64Array;
}

/** The space that SIR samples: each estimated parameter on its own scale, but for those on a boundary, which are held. */
export class SampledSpace {
  readonly likelihood: LikelihoodPlan;
  readonly centre: Float64Array;
  private readonly rows: readonly number[];

  constructor(
    private readonly fit: Fit,
    { analysis: { plan }, sample, seed }: Problem,
  ) {
    const terms = plan.parameters.map(({ name }) => fit.terms.find((term) => term.name === name));
    const estimates = Float64Array.from(plan.parameters, ({ source }, row) =>
      Number((terms[row] ?? terms[source])?.estimate),
    );
    this.likelihood = { plan, trial: sample.data.trial, seed, estimates };
    this.rows = terms.flatMap((term, row) => (term && term.mark !== 'fixed' && term.mark !== 'boundary' ? row : []));
    this.centre = Float64Array.from(this.rows, (row) => toFree(plan.parameters[row].scale, estimates[row]));
  }

  /** The fit's covariance on these scales, with a guess where it has none. */
  covariance(): Float64Array {
    const { plan, estimates } = this.likelihood;
    const { names = [], matrix = [] } = this.fit.covariance ?? {};
    const axes = this.rows.map((row) => {
      const { name, scale } = plan.parameters[row];
      const size = (scale.kind === 'identity' && estimates[row]) || 1;
      return { at: names.indexOf(name), slope: scaleSlope(scale, estimates[row]), guess: (GUESSED_SPREAD * size) ** 2 };
    });
    const guessed = Float64Array.from(axes.flatMap((a) => axes.map((b) => (a === b ? a.guess : 0))));
    const fitted = guessed.map((guess, cell) => {
      const [a, b] = [axes[Math.floor(cell / axes.length)], axes[cell % axes.length]];
      return a.at < 0 || b.at < 0 ? guess : matrix[a.at * names.length + b.at] / a.slope / b.slope;
    });
    return cholesky(fitted.slice(), axes.length) ? fitted : guessed;
  }

  /** Every parameter's value at a point, or undefined if one is out of its bounds or out of reach. */
  valuesAt(point: Float64Array): Float64Array | undefined {
    const { plan, estimates } = this.likelihood;
    const values = estimates.slice();
    const isInside = this.rows.every((row, axis) => {
      const { scale, low, high } = plan.parameters[row];
      values[row] = fromFree(scale, point[axis]);
      return values[row] >= low && values[row] <= high && !this.isBeyond(REACH, point, axis);
    });
    return isInside ? values : undefined;
  }

  /** The terms whose 95% interval goes half way to the end of the reach, which then has a say in it. */
  unbounded(points: readonly Float64Array[]): string[] {
    return this.rows
      .filter(
        (_, axis) => points.filter((point) => this.isBeyond(REACH / 2, point, axis)).length > 0.025 * points.length,
      )
      .map((row) => this.likelihood.plan.parameters[row].name);
  }

  private isBeyond(distance: number, point: Float64Array, axis: number): boolean {
    const { scale } = this.likelihood.plan.parameters[this.rows[axis]];
    return scale.kind !== 'identity' && Math.abs(point[axis] - this.centre[axis]) > distance;
  }
}

/** Gives the NLL that the fit's method would report at any values. `draw` numbers the evaluation, for one that samples. */
export function compileLikelihood({
  plan,
  trial,
  seed,
  estimates,
}: LikelihoodPlan): (values: Float64Array, draw: number) => number {
  const problem = poseProblem(compileAnalysis(plan), trial, seed);
  const likelihood = marginalOf(problem);
  const { nllAt } = estimatorNamed(plan.method);
  if (nllAt && !likelihood.exact) {
    return (values, draw) => nllAt(problem, values, { seed, replicate: draw + 1 });
  }
  const [from, gradient] = [likelihood.createEvaluation(), estimates.slice()];
  likelihood.evaluateAtBestModes(estimates, gradient, { into: from });
  return (values) => {
    const followed = likelihood.evaluate(values, gradient, { from });
    return Number.isFinite(followed) ? followed : likelihood.evaluate(values, gradient);
  };
}
