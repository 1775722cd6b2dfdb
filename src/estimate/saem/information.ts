import { addMultiple } from '../../numerics/dense.ts';
import { branch, createRandom, type Stream } from '../../numerics/random.ts';
import { normalisedWeights } from '../../numerics/weights.ts';
import type { Monitor } from '../monitor.ts';
import type { Estimates } from '../nonlinear/estimates.ts';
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

export interface Sampling {
  readonly proposals: readonly Proposal[];
  /** For each cluster. */
  readonly draws: number;
  /** Whether the weights are uneven enough to be worth finding first, so that light draws need no derivatives. */
  readonly isThinned: boolean;
  readonly stream: Stream;
  readonly monitor: Monitor;
}

/** The derivatives of the marginal NLL by the metric's coordinates, from so many `draws` for each cluster. */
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
    const mean = weighted.reduce((sum, { meanScore }, batch) => sum + shares[batch] * meanScore[k], 0);
    into.byRow[row] += weight * mean;
    for (let batch = 0; batch < BATCHES; batch++) {
      into.deviations[batch][row] += weight * shares[batch] * (weighted[batch].meanScore[k] - mean);
    }
  }
}

/** The gradient at each of the `points`, all from the same draws. The first point decides which draws are kept. */
function sampleGradients(
  { proposals, draws, isThinned, stream, monitor }: Sampling,
  points: readonly Float64Array[],
): SampledGradient[] {
  const zeros = (): Float64Array => new Float64Array(points[0].length);
  const gradients = points.map(() => ({ byRow: zeros(), deviations: Array.from({ length: BATCHES }, zeros) }));
  for (const [at, values] of points.entries()) {
    startAtPenalty(proposals, values, gradients[at].byRow);
  }
  const pairs = Math.ceil(draws / 2);
  for (const [index, proposal] of proposals.entries()) {
    monitor.announce(`sampling the standard errors with ${2 * pairs} more draws each`, index, proposals.length);
    const random = createRandom(branch(stream, index));
    const drawn = isThinned ? thinnedPairs(proposal, points[0], random, pairs) : proposal.drawPairs(random, pairs);
    const batches = Array.from({ length: BATCHES }, (_, batch) =>
      drawn.filter((_, at) => (index + (at >> 1)) % BATCHES === batch),
    );
    for (const [at, values] of points.entries()) {
      addCluster(gradients[at], proposal, batches, values);
    }
  }
  return gradients;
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

/**
 * The observed information at `values`, by differences of the importance-sampled gradient. It is undefined if even the
 * largest sample leaves it too noisy for standard errors, or not positive definite.
 */
export function sampleInformation(first: Sampling, metric: Metric, values: Float64Array): Information | undefined {
  const n = metric.rows.length;
  const moved = metric.rows.map((_, axis) => metric.move(values, new Float64Array(n).with(axis, DIFFERENCE_STEP)));
  const points = [values, ...moved];
  const differentiate = (byRows: readonly Float64Array[]): Omit<Information, 'draws'> => {
    const [gradient, ...others] = byRows.map((byRow, at) => metric.whiten(points[at], byRow));
    const hessian = new Float64Array(n * n).map((_, cell) => {
      const [i, j] = [Math.floor(cell / n), cell % n];
      return (others[i][j] - gradient[j] + others[j][i] - gradient[i]) / (2 * DIFFERENCE_STEP);
    });
    return { gradient, hessian };
  };
  const [gradient, hessian] = [n, n * n].map((size) => new Float64Array(size));
  const deviations = Array.from({ length: BATCHES }, () => new Float64Array(n * n));
  let draws = 0;
  for (const [round, limit] of ERROR_LIMITS.entries()) {
    const added = draws || first.draws;
    const sampled = sampleGradients({ ...first, draws: added, stream: branch(first.stream, 1 + round) }, points);
    draws += added;
    const pool = (pooled: Float64Array, latest: Float64Array): void =>
      pooled.set(pooled.map((entry, at) => entry + (added / draws) * (latest[at] - entry)));
    const latest = differentiate(sampled.map(({ byRow }) => byRow));
    pool(gradient, latest.gradient);
    pool(hessian, latest.hessian);
    for (const [batch, deviation] of deviations.entries()) {
      pool(deviation, differentiate(sampled.map((own) => own.deviations[batch])).hessian);
    }
    if (errorOfStandardErrors(hessian, deviations, (matrix) => metric.covarianceAt(values, matrix)) < limit) {
      return { gradient, hessian, draws };
    }
  }
  return undefined;
}
