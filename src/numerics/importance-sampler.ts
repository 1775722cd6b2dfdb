import { cholesky, dot, logDeterminant, solveLower } from './dense.ts';
import { branch, gammaAt, normalAt, type Stream, uniformAt } from './random.ts';
import { logSum, normalisedWeights } from './weights.ts';

/** The proposals are Student's t with these degrees of freedom, so that their tails are wider than a normal target's. */
const DF = 6;
/** A proposal is fitted to at least this many effective points for each dimension, or it would collapse onto a few. */
const POINTS_PER_DIMENSION = 5;

interface Proposal {
  readonly centre: Float64Array;
  /** The Cholesky factor of its scale matrix. */
  readonly factor: Float64Array;
  readonly logVolume: number;
}

function proposalOf(centre: Float64Array, scale: Float64Array): Proposal | undefined {
  const factor = scale.slice();
  const n = centre.length;
  return cholesky(factor, n) ? { centre, factor, logVolume: logDeterminant(factor, n) / 2 } : undefined;
}

/** Without the constant that all proposals share. */
function logDensity({ centre, factor, logVolume }: Proposal, point: Float64Array): number {
  const distance = point.map((value, at) => value - centre[at]);
  solveLower(factor, centre.length, distance);
  return -logVolume - ((DF + centre.length) / 2) * Math.log1p(dot(distance, distance) / DF);
}

const effectiveSizeOf = (weights: Float64Array): number =>
  1 / (weights.reduce((sum, weight) => sum + weight * weight, 0) || Infinity);

/**
 * Adaptive multiple importance sampling. Each round draws from a proposal that is fitted to all the points before it, and
 * every point is weighted against the even mixture of all the proposals, so that no round is wasted.
 */
export class ImportanceSampler {
  private readonly proposals: Proposal[] = [];
  private readonly points: Float64Array[] = [];
  private readonly logTargets: number[] = [];
  private readonly logMixtures: number[] = [];
  private next: Proposal;

  /** `covariance` is a first guess, and must be positive definite. */
  constructor(
    centre: Float64Array,
    covariance: Float64Array,
    private readonly roundSize: number,
    private readonly stream: Stream,
  ) {
    this.next = proposalOf(centre, covariance) as Proposal;
  }

  get sampled(): number {
    return this.points.length;
  }

  get effectiveSize(): number {
    return effectiveSizeOf(normalisedWeights(this.logWeights()));
  }

  /** The points of the next round. They depend only on the stream and on what the earlier rounds were told. */
  propose(): Float64Array[] {
    const { centre, factor } = this.next;
    const n = centre.length;
    const [normals, gammas] = [0, 1].map((kind) => branch(this.stream, kind));
    return Array.from({ length: this.roundSize }, (_, at) => {
      const row = this.points.length + at;
      const stretch = Math.sqrt(DF / 2 / gammaAt(gammas, row, DF / 2));
      const z = centre.map((_, column) => stretch * normalAt(normals, row, column));
      return centre.map((value, i) => value + dot(factor, z, i + 1, i * n));
    });
  }

  /** Takes in the round's points with the target's log-density at each, which is -Infinity outside its support. */
  accept(points: readonly Float64Array[], logTargets: readonly number[]): void {
    const { proposals, logMixtures, next } = this;
    for (const [at, point] of this.points.entries()) {
      logMixtures[at] = logSum(logMixtures[at], logDensity(next, point));
    }
    proposals.push(next);
    for (const [at, point] of points.entries()) {
      this.points.push(point);
      this.logTargets.push(logTargets[at]);
      logMixtures.push(proposals.map((proposal) => logDensity(proposal, point)).reduce(logSum));
    }
    this.next = this.fittedProposal() ?? next;
  }

  /** Systematic resampling, which adds the least noise: each point is taken within 1 of its expected number of times. */
  resample(count: number): Float64Array[] {
    const taken: Float64Array[] = [];
    let owed = uniformAt(branch(this.stream, 2), 0, 0);
    for (const [at, weight] of normalisedWeights(this.logWeights()).entries()) {
      for (owed += count * weight; owed >= 1 && taken.length < count; owed--) {
        taken.push(this.points[at]);
      }
    }
    return taken;
  }

  private logWeights(): number[] {
    return this.logTargets.map((target, at) => target - this.logMixtures[at]);
  }

  /** The points' weighted mean and covariance. Weights that rest on too few points are flattened first. */
  private fittedProposal(): Proposal | undefined {
    const n = this.next.centre.length;
    const logWeights = this.logWeights();
    let weights = normalisedWeights(logWeights);
    for (let power = 0.7; effectiveSizeOf(weights) < POINTS_PER_DIMENSION * (n + 1) && power > 1e-6; power *= 0.7) {
      weights = normalisedWeights(logWeights.map((logWeight) => power * logWeight));
    }
    const centre = this.next.centre.map((_, i) => this.points.reduce((sum, x, at) => sum + weights[at] * x[i], 0));
    const covariance = new Float64Array(n * n);
    for (const [at, x] of this.points.entries()) {
      for (let i = 0; i < n; i++) {
        for (let j = 0; j <= i; j++) {
          covariance[i * n + j] += weights[at] * (x[i] - centre[i]) * (x[j] - centre[j]);
        }
      }
    }
    return proposalOf(centre, covariance);
  }
}
