import { copy } from './buffers.ts';
import type { Cluster } from './cluster.ts';

/** Where each cluster's entries start in the arrays of an evaluation. A last entry gives each array's length. */
export interface ClusterOffsets {
  readonly rowCount: number;
  readonly classCount: number;
  readonly scores: Int32Array;
  readonly modes: Int32Array;
  readonly sensitivities: Int32Array;
}

export function clusterOffsets(clusters: readonly Cluster[], rowCount: number, classCount: number): ClusterOffsets {
  const [scores, modes, sensitivities] = [0, 1, 2].map(() => new Int32Array(clusters.length + 1));
  for (const [index, { effectCount: q, parameters }] of clusters.entries()) {
    scores[index + 1] = scores[index] + parameters.length;
    modes[index + 1] = modes[index] + classCount * q;
    sensitivities[index + 1] = sensitivities[index] + classCount * q * parameters.length;
  }
  return { rowCount, classCount, scores, modes, sensitivities };
}

/**
 * All that one evaluation of a marginal likelihood found. A later evaluation may start its modes from it. The arrays are
 * views of one buffer, so that the whole is copied at once, and threads can share it.
 */
export class MarginalEvaluation {
  /** The weighted sum of `nlls`. */
  nll = Number.NaN;
  /** One value for each row of the parameter table. */
  readonly values: Float64Array;
  /** Each cluster's NLL, without its weight. */
  readonly nlls: Float64Array;
  /** Each cluster's gradient by its own parameters. */
  readonly scores: Float64Array;
  /** For each cluster, the posterior probability of each latent class. */
  readonly classShares: Float64Array;
  /** For each cluster and class, the mode of the standardised effects. */
  readonly modes: Float64Array;
  /** For each cluster, class and parameter, the mode's derivative by that parameter. */
  readonly sensitivities: Float64Array;
  /** How much further each cluster's NLL may drift before its modes are due to be searched again. */
  readonly leeways: Float64Array;
  /** 1 for a cluster whose last search found several modes. */
  readonly multimodal: Float64Array;
  /** The whole buffer. */
  readonly whole: Float64Array;
  /** Each holds one number, in the buffer: the modes' tolerance in posterior SDs, and 1 if the best modes were sought. */
  readonly tolerance: Float64Array;
  readonly seeksBestModes: Float64Array;
  /** One number too: the rise in a cluster's NLL at which the evaluation is given up. */
  readonly hopelessRise: Float64Array;

  /** With a new buffer it is empty: every mode is zero. */
  constructor(
    private readonly offsets: ClusterOffsets,
    bufferOf: (bytes: number) => ArrayBufferLike = (bytes) => new ArrayBuffer(bytes),
  ) {
    const { rowCount, classCount, scores, modes, sensitivities } = offsets;
    const count = scores.length - 1;
    const length = 3 + rowCount + count * (3 + classCount) + scores[count] + modes[count] + sensitivities[count];
    this.whole = new Float64Array(bufferOf(length * Float64Array.BYTES_PER_ELEMENT));
    let end = 0;
    const next = (size: number): Float64Array => {
      end += size;
      return this.whole.subarray(end - size, end);
    };
    [this.tolerance, this.seeksBestModes, this.hopelessRise, this.values] = [1, 1, 1, rowCount].map(next);
    [this.nlls, this.leeways, this.multimodal, this.classShares] = [count, count, count, count * classCount].map(next);
    [this.scores, this.modes, this.sensitivities] = [scores[count], modes[count], sensitivities[count]].map(next);
  }

  /** Whether nothing has been evaluated into it. */
  get isEmpty(): boolean {
    return this.tolerance[0] === 0;
  }

  copy(other: MarginalEvaluation): void {
    this.whole.set(other.whole);
    this.nll = other.nll;
  }

  copyCluster(other: MarginalEvaluation, index: number): void {
    const { classCount, scores, modes, sensitivities } = this.offsets;
    this.nlls[index] = other.nlls[index];
    this.leeways[index] = other.leeways[index];
    this.multimodal[index] = other.multimodal[index];
    copy(other.classShares, this.classShares, classCount, index * classCount);
    copy(other.scores, this.scores, scores[index + 1] - scores[index], scores[index]);
    copy(other.modes, this.modes, modes[index + 1] - modes[index], modes[index]);
    copy(
      other.sensitivities,
      this.sensitivities,
      sensitivities[index + 1] - sensitivities[index],
      sensitivities[index],
    );
  }

  /** A cluster's derivative by one of its `parameters`, without its weight. */
  scoreOf(cluster: number, parameter: number): number {
    return this.scores[this.offsets.scores[cluster] + parameter];
  }

  /** The posterior probability of a cluster's latent class, and a copy of the standardised effects' mode in it. */
  modeOf(cluster: number, latentClass: number): { probability: number; effects: Float64Array } {
    const { classCount, modes } = this.offsets;
    const q = (modes[cluster + 1] - modes[cluster]) / classCount;
    const at = modes[cluster] + latentClass * q;
    return { probability: this.classShares[cluster * classCount + latentClass], effects: this.modes.slice(at, at + q) };
  }
}
