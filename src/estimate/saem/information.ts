import { addMultiple, dot } from '../../numerics/dense.ts';
import { branch, createRandom, type Stream } from '../../numerics/random.ts';
import { mean } from '../../numerics/summaries.ts';
import { normalisedWeights } from '../../numerics/weights.ts';
import type { Monitor } from '../monitor.ts';
import type { Estimates } from '../nonlinear/estimates.ts';
import { type MarginalLikelihood, MODE_TOLERANCE } from '../nonlinear/likelihood/marginal.ts';
import { thinnedPairs } from './importance.ts';
import type { Metric } from './metric.ts';
import { type Draw, type Proposal, startAtPenalty, WeightedDraws } from './proposal.ts';

/** The step of the gradient's forward differences, in standard errors. */
const DIFFERENCE_STEP = 0.02;
/** The draws fall into this many batches, whose scatter gives the Monte Carlo error. */
const BATCHES = 12;
/**
 * The sample is doubled until the Monte Carlo error of every standard error, as a share of it, is under that round's
 * limit. Each round takes as long as all before it, so more error is accepted to avoid it.
 */
const ERROR_LIMITS = [0.06, 0.08, 0.1, 0.12, 0.15];
/** The clusters are split into at most this many strata, so that the memory for their sums is bounded. */
const MOST_STRATA = 64;
/** This share of further draws is spread evenly, since a stratum may only seem quiet for want of a rare heavy draw. */
const EVEN_SHARE = 0.25;

export interface Sampling {
  readonly proposals: readonly Proposal[];
  /** For each cluster, in the first round. */
  readonly draws: number;
  /** Whether the weights are uneven enough to be worth finding first, so that light draws need no derivatives. */
  readonly isThinned: boolean;
  readonly stream: Stream;
  readonly monitor: Monitor;
}

/** The derivatives of the marginal NLL by the metric's coordinates, from so many `draws` for a cluster on average. */
export interface Information {
  readonly gradient: Float64Array;
  readonly hessian: Float64Array;
  readonly draws: number;
}

/** A sampled gradient by the table's rows, and each batch's part in its Monte Carlo error. The parts add up to zero. */
interface SampledGradient {
  readonly byRow: Float64Array;
  readonly deviations: readonly Float64Array[];
}

function addCluster(into: SampledGradient, proposal: Proposal, batches: readonly Draw[][], values: Float64Array): void {
  const { weight, parameters } = proposal.cluster;
  const weighted = batches.map((draws) => new WeightedDraws(proposal, draws, values, 1));
  const shares = normalisedWeights(weighted.map(({ logTotal }) => logTotal));
  for (const [k, row] of parameters.entries()) {
    const score = weighted.reduce((sum, { meanScore }, batch) => sum + shares[batch] * meanScore[k], 0);
    into.byRow[row] += weight * score;
    for (let batch = 0; batch < BATCHES; batch++) {
      into.deviations[batch][row] += weight * shares[batch] * (weighted[batch].meanScore[k] - score);
    }
  }
}

/** Some clusters that get the same number of draws, with their part of the gradient at each point. */
interface Stratum {
  /** Indices of proposals. */
  readonly members: readonly number[];
  readonly gradients: readonly SampledGradient[];
  /** For each member, so far. */
  draws: number;
}

function zeroGradients(points: readonly Float64Array[]): SampledGradient[] {
  return points.map(({ length }) => ({
    byRow: new Float64Array(length),
    deviations: Array.from({ length: BATCHES }, () => new Float64Array(length)),
  }));
}

function addGradients(from: readonly SampledGradient[], factor: number, into: readonly SampledGradient[]): void {
  for (const [at, { byRow, deviations }] of from.entries()) {
    addMultiple(byRow, factor, into[at].byRow);
    for (let batch = 0; batch < BATCHES; batch++) {
      addMultiple(deviations[batch], factor, into[at].deviations[batch]);
    }
  }
}

/** Pools more draws into a stratum's gradients. All `points` have the same draws, and the first decides which are kept. */
function sampleStratum(
  stratum: Stratum,
  { proposals, draws, isThinned, stream, monitor }: Sampling,
  points: readonly Float64Array[],
): void {
  const latest = zeroGradients(points);
  const pairs = Math.ceil(draws / 2);
  for (const index of stratum.members) {
    monitor.announce(`sampling the standard errors with ${2 * pairs} more draws`, index, proposals.length);
    const proposal = proposals[index];
    const random = createRandom(branch(stream, index));
    const drawn = isThinned ? thinnedPairs(proposal, points[0], random, pairs) : proposal.drawPairs(random, pairs);
    const batches = Array.from({ length: BATCHES }, (_, batch) =>
      drawn.filter((_, at) => (index + (at >> 1)) % BATCHES === batch),
    );
    for (const [at, values] of points.entries()) {
      addCluster(latest[at], proposal, batches, values);
    }
  }
  stratum.draws += draws;
  addGradients(stratum.gradients, -1, latest);
  addGradients(latest, draws / stratum.draws, stratum.gradients);
}

/**
 * Each stratum's further draws for a member, as a multiple of the average. By Neyman's allocation they go with the SD of
 * one draw, which the batches' `deviations` of the stratum's Hessian give.
 */
function allocate(strata: readonly Stratum[], deviations: readonly Float64Array[][]): number[] {
  const sds = strata.map(({ draws, members }, at) => {
    const variance = deviations[at].reduce((sum, deviation) => sum + dot(deviation, deviation), 0);
    return Math.sqrt((variance * draws) / members.length);
  });
  const meanSd = mean(Float64Array.from(strata.flatMap(({ members }, at) => members.map(() => sds[at]))));
  return sds.map((sd) => EVEN_SHARE + (1 - EVEN_SHARE) * (meanSd > 0 && meanSd < Infinity ? sd / meanSd : 1));
}

/**
 * The largest Monte Carlo error of a standard error, as a share of it. Each batch's `deviation` of the Hessian gives one
 * term of that error's variance. It is not a number if the Hessian is not positive definite, with or without one of them.
 */
function errorOfStandardErrors(
  hessian: Float64Array,
  deviations: readonly Float64Array[],
  covarianceOf: (hessian: Float64Array) => Estimates['covariance'],
): number {
  const variancesOf = (matrix: Float64Array): number[] | undefined => {
    const covariance = covarianceOf(matrix);
    return covariance?.rows.map((_, at) => covariance.matrix[at * (covariance.rows.length + 1)]);
  };
  const withoutBatch = deviations.map((deviation) => {
    const rest = hessian.slice();
    addMultiple(deviation, -BATCHES / (BATCHES - 1), rest);
    return variancesOf(rest);
  });
  const errors = variancesOf(hessian)?.map((variance, at) =>
    Math.hypot(...withoutBatch.map((others) => Math.log((others?.[at] ?? Number.NaN) / variance) / 2)),
  );
  return errors ? Math.max(...errors) : Number.NaN;
}

/** The values, and then those a step along each of the metric's coordinates. */
function pointsAbout(metric: Metric, values: Float64Array): Float64Array[] {
  const n = metric.rows.length;
  return [
    values,
    ...metric.rows.map((_, axis) => metric.move(values, new Float64Array(n).with(axis, DIFFERENCE_STEP))),
  ];
}

/** The gradient and Hessian by the metric's coordinates, from the gradients by row at the `pointsAbout` some values. */
function differentiate(
  metric: Metric,
  points: readonly Float64Array[],
  byRows: readonly Float64Array[],
): Omit<Information, 'draws'> {
  const n = metric.rows.length;
  const [gradient, ...others] = byRows.map((byRow, at) => metric.whiten(points[at], byRow));
  const hessian = new Float64Array(n * n).map((_, cell) => {
    const [i, j] = [Math.floor(cell / n), cell % n];
    return (others[i][j] - gradient[j] + others[j][i] - gradient[i]) / (2 * DIFFERENCE_STEP);
  });
  return { gradient, hessian };
}

/** The information by differences of quadrature's gradient, which has no noise. Undefined if it is not positive definite. */
export function integrateInformation(
  quadrature: MarginalLikelihood,
  metric: Metric,
  values: Float64Array,
): Omit<Information, 'draws'> | undefined {
  const from = quadrature.createEvaluation();
  quadrature.evaluateAtBestModes(values, values.slice(), { into: from, tolerance: MODE_TOLERANCE.search });
  const points = pointsAbout(metric, values);
  const byRows = points.map((point) => {
    const byRow = point.slice();
    quadrature.evaluate(point, byRow, { from });
    return byRow;
  });
  const information = differentiate(metric, points, byRows);
  return metric.covarianceAt(values, information.hessian) && information;
}

/**
 * The observed information at `values`, by differences of the importance-sampled gradient. It is undefined if even the
 * last of so many `rounds` leaves it too noisy for standard errors, or not positive definite.
 */
export function sampleInformation(
  first: Sampling,
  metric: Metric,
  values: Float64Array,
  rounds: number = ERROR_LIMITS.length,
): Information | undefined {
  const points = pointsAbout(metric, values);
  const deviationsOf = (gradients: readonly SampledGradient[]): Float64Array[] =>
    Array.from(
      { length: BATCHES },
      (_, batch) =>
        differentiate(
          metric,
          points,
          gradients.map((own) => own.deviations[batch]),
        ).hessian,
    );
  const { length } = first.proposals;
  const size = Math.ceil(length / MOST_STRATA);
  const strata = Array.from({ length: Math.ceil(length / size) }, (_, at): Stratum => {
    const members = Array.from({ length: Math.min(size, length - at * size) }, (_, k) => at * size + k);
    return { members, gradients: zeroGradients(points), draws: 0 };
  });
  let draws = 0;
  for (const [round, limit] of ERROR_LIMITS.slice(0, rounds).entries()) {
    const added = draws || first.draws;
    const multiples =
      round > 0
        ? allocate(
            strata,
            strata.map(({ gradients }) => deviationsOf(gradients)),
          )
        : undefined;
    const total = zeroGradients(points);
    for (const [at, point] of points.entries()) {
      startAtPenalty(first.proposals, point, total[at].byRow);
    }
    const stream = branch(first.stream, 1 + round);
    for (const [at, stratum] of strata.entries()) {
      sampleStratum(stratum, { ...first, draws: added * (multiples?.[at] ?? 1), stream }, points);
      addGradients(stratum.gradients, 1, total);
    }
    draws += added;
    const { gradient, hessian } = differentiate(
      metric,
      points,
      total.map(({ byRow }) => byRow),
    );
    const error = errorOfStandardErrors(hessian, deviationsOf(total), (matrix) => metric.covarianceAt(values, matrix));
    if (error < limit) {
      return { gradient, hessian, draws };
    }
  }
  return undefined;
}
