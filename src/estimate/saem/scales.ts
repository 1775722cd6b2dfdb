import type { Scale } from '../../numerics/scale.ts';
import type { Estimates } from '../nonlinear/estimates.ts';
import { locationScales } from '../nonlinear/location-scales.ts';
import { marginalOf, type Problem } from '../nonlinear/problem.ts';
import { roleOf } from '../nonlinear/search/roles.ts';
import { metricOf } from './metric.ts';

const LOG: Scale = { kind: 'log' };
/** A value whose standard error is under this share of it needs no trial: its logarithm is all but linear there. */
const WELL_KNOWN = 0.1;
/** The length of a trial step, in standard errors. */
const TRIAL = 0.5;
/** The log scale is taken if a trial step on it ends this much lower in NLL. */
const STRAIGHTER = 0.01;

/**
 * The scales on which SAEM steps. Where a ridge of the likelihood curves, Monte Carlo error across it spoils the
 * curvature along it. A parameter of the equations may be a term or a factor, so a step is tried on either scale.
 */
export function steppingScales(problem: Problem, start: Estimates): Scale[] {
  const { plan } = problem.analysis;
  const { values, covariance: { rows = [], matrix = [] } = {} } = start;
  const scales = locationScales(plan);
  const doubtful = rows.filter((row, at) => {
    const isOpen = roleOf(plan, row) === 'direct' && scales[row].kind === 'identity' && values[row] > 0;
    return isOpen && Math.sqrt(matrix[at * (rows.length + 1)]) > WELL_KNOWN * values[row];
  });
  if (doubtful.length === 0) {
    return scales;
  }
  const likelihood = marginalOf(problem);
  const atStart = likelihood.createEvaluation();
  const from = Number.isFinite(likelihood.evaluate(values, values.slice(), { into: atStart })) ? atStart : undefined;
  const nllAlong = (row: number, tried: readonly Scale[]): number => {
    const metric = metricOf(plan, tried, start);
    if (!metric) {
      return Number.NaN;
    }
    const direction = metric.whiten(values, new Float64Array(values.length).with(row, 1));
    const error = Math.hypot(...direction);
    // The step changes the value by no more than its own size, to first order.
    const step = direction.map((entry) => (entry / error) * Math.min(TRIAL, values[row] / error));
    return likelihood.evaluate(metric.move(values, step), values.slice(), { from });
  };
  for (const row of doubtful) {
    if (nllAlong(row, scales.with(row, LOG)) < nllAlong(row, scales) - STRAIGHTER) {
      scales[row] = LOG;
    }
  }
  return scales;
}
