import { differenceHessian } from '../../numerics/difference-hessian.ts';
import type { Objective } from '../../numerics/minimize.ts';
import { branch, createRandom, type Stream, streamAt } from '../../numerics/random.ts';
import type { FitContext } from '../fit.ts';
import { CompleteDensity } from '../nonlinear/complete-density.ts';
import { type Estimates, failure } from '../nonlinear/estimates.ts';
import type { Unit } from '../nonlinear/likelihood/unit.ts';
import { marginalOf, type Problem } from '../nonlinear/problem.ts';
import { ImportanceLikelihood } from './importance.ts';
import { iterate } from './iterations.ts';
import { invert, Metric } from './metric.ts';
import { type Proposal, proposalsAt } from './proposal.ts';

/** Quadrature nodes for the likelihood, by the number of effects in a unit. With more effects it is sampled. */
const NODES = [1, 21, 11, 7, 5];
const DRAWS = { likelihood: 4000, information: 60, fewestInAll: 3000 };
/** A fit has converged when Newton's step on the sampled likelihood is under this many standard errors on every axis. */
const SETTLED = 0.35;
const MOST_ATTEMPTS = 3;

interface Setting {
  readonly problem: Problem;
  readonly density: CompleteDensity;
  readonly units: readonly Unit[];
}

/** Where the start has no covariance, that of the units' scores stands in for the information. */
function metricFromScores(
  { problem, density, units }: Setting,
  { values, estimated }: Estimates,
  stream: Stream,
): Metric | undefined {
  const proposals = proposalsAt(density, units, values);
  if (!proposals) return undefined;
  const n = estimated.length;
  const information = new Float64Array(n * n);
  new ImportanceLikelihood(proposals, DRAWS.information, stream).evaluate(values, values.slice(), ({ unit }, score) => {
    const slopes = estimated.map((row) => score[unit.parameters.indexOf(row)] ?? 0);
    for (let at = 0; at < n * n; at++) information[at] += unit.weight * slopes[Math.floor(at / n)] * slopes[at % n];
  });
  const covariance = invert(information, n);
  return covariance && Metric.fromCovariance(problem.analysis.plan.parameters, estimated, covariance);
}

/** The observed information's inverse, and whether the gradient is zero to within Monte Carlo error. */
function judge(
  likelihood: ImportanceLikelihood,
  metric: Metric,
  values: Float64Array,
): { covariance?: Float64Array; settled: boolean } {
  const n = metric.rows.length;
  const byRow = values.slice();
  const objective: Objective = (step, slope) => {
    const cost = likelihood.evaluate(metric.move(values, step), byRow);
    slope.set(metric.whiten(byRow));
    return cost;
  };
  const [origin, gradient, hessian] = [n, n, n * n].map((size) => new Float64Array(size));
  objective(origin, gradient);
  differenceHessian(objective, origin, hessian, { step: 0.01, gradient });
  const settled = gradient.every((slope, k) => Math.abs(slope) < SETTLED * Math.sqrt(hessian[k * (n + 1)]));
  return { covariance: metric.covariance(hessian), settled };
}

function costAt(
  { problem, units }: Setting,
  proposals: readonly Proposal[],
  values: Float64Array,
  stream: Stream,
): number {
  const nodes = NODES[units.reduce((most, { effectCount }) => Math.max(most, effectCount), 0)];
  if (nodes) return marginalOf(problem, { method: 'agq', nodes }).evaluate(values, values.slice());
  return new ImportanceLikelihood(proposals, DRAWS.likelihood, stream).evaluate(values);
}

/**
 * `method: saem`: takes estimates by an approximate likelihood on to the maximum of the exact one. Those on a boundary
 * stay there, since the approximation is exact to second order in an SD of zero.
 */
export function refineBySaem(problem: Problem, first: Estimates, { seed, replicate }: FitContext): Estimates {
  const { plan, joint, history } = problem.analysis;
  if (Number.isNaN(first.cost) || first.covariance?.rows.length === 0 || marginalOf(problem).exact) return first;
  const setting = { problem, density: new CompleteDensity(joint), units: [...problem.sample.units, ...history] };
  const { density, units } = setting;
  const stream = branch(streamAt(seed, 'saem'), replicate);
  const random = createRandom(branch(stream, 0));
  let metric = first.covariance
    ? Metric.fromCovariance(plan.parameters, first.covariance.rows, first.covariance.matrix)
    : metricFromScores(setting, first, branch(stream, 1));
  let values = first.values;
  for (let attempt = 1; metric && attempt <= MOST_ATTEMPTS; attempt++) {
    const reached = iterate(density, units, values, metric, random);
    const proposals = reached && proposalsAt(density, units, reached);
    if (!reached || !proposals)
      return failure('the model has no value where SAEM led', values, Number.NaN, first.estimated);
    values = reached;
    const draws = attempt ** 2 * Math.max(DRAWS.information, DRAWS.fewestInAll / units.length);
    const { covariance, settled } = judge(
      new ImportanceLikelihood(proposals, draws, branch(stream, 1 + attempt)),
      metric,
      values,
    );
    if (covariance && settled) {
      const status = first.status === 'failed' ? { status: 'converged' as const, reason: undefined } : {};
      const cost = costAt(setting, proposals, values, branch(stream, 1));
      return { ...first, ...status, values, cost, covariance: { rows: metric.rows, matrix: covariance } };
    }
    metric = (covariance && Metric.fromCovariance(plan.parameters, metric.rows, covariance)) ?? metric;
  }
  return failure(
    metric ? 'SAEM did not settle at a maximum' : 'the data do not inform every parameter',
    values,
    Number.NaN,
    first.estimated,
  );
}
