import { type Scale, scaleSlope, toFree } from '../../../numerics/scale.ts';
import { locationScales } from '../location-scales.ts';
import { type Cluster, loadParameters } from './cluster.ts';
import { type Approximation, EffectIntegrator } from './integrator.ts';
import { type JointDensity, pointOf } from './joint.ts';
import { portableClusters, type Shareable, type SharedLikelihood, type ThreadPool } from './thread-pool.ts';

/** How near its mode each cluster must get, in posterior SDs. What is left is corrected for, to first order. */
export const MODE_TOLERANCE = { search: 3e-3, tight: 1e-6 } as const;

/** In a cluster's NLL. Only over a short move can a jump be told from a bend. */
const SHORT_MOVE = 2;
const LARGEST_JUMP = 10;

/** A change in a cluster's NLL that shows it to be at another mode. */
const NOTICEABLE = 1e-3;

/** How far a cluster's NLL may drift before its modes are searched again: at most, and as a share of the best one's lead. */
const DRIFT = { most: 0.5, ofLead: 0.2 } as const;

/** Counted back from the end of a cluster's record: how much further it may drift, and 1 if it had several modes. */
const Trailer = { leeway: 2, hasRivals: 1, length: 2 } as const;

/** An evaluation starts with the tolerance of its modes, and 1 if it searches for the best ones. */
const Header = { tolerance: 0, searches: 1, length: 2 } as const;

/**
 * Where each cluster's record starts: its NLL and score; for each class its share, its mode and how that moves; and last
 * its trailer.
 */
function recordStarts(clusters: readonly Cluster[], classCount: number): Int32Array {
  const starts = new Int32Array(clusters.length + 1);
  for (const [index, { effectCount: q, parameters }] of clusters.entries()) {
    starts[index + 1] = starts[index] + (1 + parameters.length) * (1 + classCount * q) + classCount + Trailer.length;
  }
  return starts;
}

/**
 * Minus the logarithm of the weighted marginal likelihood of some clusters, with its gradient. Effects are integrated out
 * within each latent class, and the classes are then mixed.
 *
 * Each search for a mode starts from the *anchor*: an earlier evaluation's mode, moved along its derivative by the
 * parameters. A result therefore depends on the sequence of calls, and on nothing else.
 */
export class MarginalLikelihood implements Shareable {
  readonly joint: JointDensity;
  readonly clusters: readonly Cluster[];
  /** No approximation is involved: the model is linear in its effects, or has none. */
  readonly exact: boolean;
  readonly clusterCount: number;
  private readonly approximation: Approximation;
  private readonly threadPool: ThreadPool | undefined;
  private readonly integrator: EffectIntegrator;
  private readonly starts: Int32Array;
  /** The header, the parameters' values, and the clusters' records: of the last evaluation and of the anchor. */
  private readonly latest: Float64Array;
  private readonly anchored: Float64Array;
  private readonly values: Float64Array;
  private readonly scales: readonly Scale[];
  /** For each parameter, the move from the anchor that the modes are taken to follow. */
  private readonly moves: Float64Array;
  private readonly recordsAt: number;
  private readonly point: Float64Array;
  private readonly probabilities: Float64Array;
  private readonly classScores: Float64Array;
  private readonly classNlls: Float64Array;

  /** Give a `threadPool` to share the work with, or as one of a thread pool the `memory` of the likelihood that is shared. */
  constructor(
    joint: JointDensity,
    clusters: readonly Cluster[],
    approximation: Approximation,
    { threadPool, memory }: { threadPool?: ThreadPool; memory?: SharedArrayBuffer } = {},
  ) {
    const { classes, classNodes } = joint.parameterModel;
    this.joint = joint;
    this.clusters = clusters;
    this.clusterCount = clusters.length;
    this.approximation = approximation;
    this.threadPool = threadPool;
    this.integrator = new EffectIntegrator(joint, approximation);
    this.exact = clusters.every((cluster) => joint.isExact(cluster));
    this.starts = recordStarts(clusters, classes.length);
    this.recordsAt = Header.length + joint.plan.parameters.length;
    const length = this.recordsAt + this.starts[clusters.length];
    const buffer =
      memory ?? new (threadPool ? SharedArrayBuffer : ArrayBuffer)(2 * length * Float64Array.BYTES_PER_ELEMENT);
    this.latest = new Float64Array(buffer, 0, length);
    this.anchored = new Float64Array(buffer, this.latest.byteLength);
    this.values = this.latest.subarray(Header.length, this.recordsAt);
    this.scales = locationScales(joint.plan);
    this.moves = new Float64Array(this.values.length);
    const size = clusters.reduce((most, cluster) => Math.max(most, cluster.effectCount + cluster.parameters.length), 0);
    this.point = new Float64Array(size);
    this.probabilities = new Float64Array(classNodes.length);
    this.classScores = new Float64Array(classes.length * size);
    this.classNlls = new Float64Array(classes.length);
    if (!memory) {
      this.forget();
    }
  }

  /** `values` and `gradient` have an entry for each row of the parameter table. Not finite where the model is not. */
  evaluate(values: Float64Array, gradient: Float64Array, tolerance: number = MODE_TOLERANCE.search): number {
    const { clusters, latest } = this;
    this.load(values, tolerance, false);
    if (this.threadPool) {
      this.threadPool.share(this);
    } else {
      this.measureMoves();
    }
    gradient.fill(0);
    let nll = 0;
    for (let index = 0; index < clusters.length && Number.isFinite(nll); index++) {
      const { weight, parameters } = clusters[index];
      const at = this.recordsAt + this.starts[index];
      if (!this.threadPool) {
        this.evaluateCluster(index);
      }
      nll += weight * latest[at];
      for (let k = 0; k < parameters.length; k++) {
        gradient[parameters[k]] += weight * latest[at + 1 + k];
      }
    }
    return nll;
  }

  evaluateClusters(from: number, to: number): void {
    this.measureMoves();
    for (let index = from; index < to; index++) {
      this.evaluateCluster(index);
    }
  }

  describe(): SharedLikelihood {
    const memory = this.latest.buffer as SharedArrayBuffer;
    return {
      plan: this.joint.plan,
      clusters: portableClusters(this.clusters),
      approximation: this.approximation,
      memory,
    };
  }

  /** Makes the last evaluation, which must have been finite, the one that later ones start from. */
  anchor(): void {
    this.anchored.set(this.latest);
  }

  /** Drops the anchor, so that the next evaluation starts every mode from zero. */
  forget(): void {
    this.anchored.fill(0)[Header.tolerance] = Infinity;
  }

  /**
   * A cluster's NLL may have several modes, and one that was followed from afar need not be the best. This searches for
   * the best at the anchor's values, anchors there, and says whether any NLL changed. A cluster is passed over if it has
   * hardly moved since it was last searched.
   */
  improveModes(): boolean {
    const { latest, anchored } = this;
    if (this.exact || anchored[Header.tolerance] === Infinity) {
      return false;
    }
    this.searchEach(anchored.subarray(Header.length, this.recordsAt), anchored[Header.tolerance]);
    let changed = false;
    for (let index = 0; index < this.clusters.length; index++) {
      const [at, end] = [this.recordsAt + this.starts[index], this.endOf(index)];
      if (!Number.isFinite(latest[at])) {
        continue;
      }
      changed ||= Math.abs(latest[at] - anchored[at]) > NOTICEABLE;
      anchored.set(latest.subarray(at, end), at);
    }
    return changed;
  }

  /** The NLL with every cluster at its best mode, whatever was evaluated before. It becomes the anchor. */
  evaluateAtBestModes(values: Float64Array, gradient: Float64Array, tolerance: number = MODE_TOLERANCE.tight): number {
    this.forget();
    this.searchEach(values, tolerance);
    this.anchor();
    return this.evaluate(values, gradient, tolerance);
  }

  /**
   * The part of the change in NLL from the anchor to the last evaluation that is no slope but a jump. The NLL of a cluster
   * with breakpoints jumps when its mode crosses one, for the curvature differs on the two sides.
   */
  jump(): number {
    const { latest, anchored } = this;
    if (!this.joint.structure.hasBreakpoints || anchored[Header.tolerance] === Infinity) {
      return 0;
    }
    let total = 0;
    for (let index = 0; index < this.clusters.length; index++) {
      const { parameters, weight } = this.clusters[index];
      const at = this.recordsAt + this.starts[index];
      let [before, after] = [0, 0];
      for (const [k, row] of parameters.entries()) {
        const move = latest[Header.length + row] - anchored[Header.length + row];
        before += anchored[at + 1 + k] * move;
        after += latest[at + 1 + k] * move;
      }
      const unexplained = latest[at] - anchored[at] - (before + after) / 2;
      const isJump =
        Math.abs(unexplained) > Math.abs(after - before) / 2 && Math.abs(before) + Math.abs(after) < SHORT_MOVE;
      if (isJump && Math.abs(unexplained) < LARGEST_JUMP) {
        total += weight * unexplained;
      }
    }
    return total;
  }

  /**
   * At the anchor, for each lesser mode of a cluster that the last search found to have several: how the NLL and its
   * gradient would change were the cluster there. There are none for a model with latent classes.
   */
  rivalModes(): { nll: number; gradient: Float64Array }[] {
    const { anchored, integrator } = this;
    const values = anchored.subarray(Header.length, this.recordsAt);
    return this.clusters.flatMap((cluster, index) => {
      if (!anchored[this.endOf(index) - Trailer.hasRivals] || this.classNlls.length > 1) {
        return [];
      }
      const [, ...rivals] = integrator.search.findModes(
        cluster,
        0,
        pointOf(cluster, values, this.modeOf(index, 0).effects),
      );
      return rivals.flatMap(({ effects }) => {
        const nll = integrator.integrate(cluster, 0, pointOf(cluster, values, effects), MODE_TOLERANCE.search);
        const gradient = new Float64Array(values.length);
        for (const [k, row] of cluster.parameters.entries()) {
          gradient[row] = cluster.weight * (integrator.score[k] - this.scoreOf(index, k));
        }
        return Number.isFinite(nll)
          ? { nll: cluster.weight * (nll - anchored[this.recordsAt + this.starts[index]]), gradient }
          : [];
      });
    });
  }

  /** Of the anchor: the cluster's derivative by one of its `parameters`, without its weight. */
  scoreOf(cluster: number, parameter: number): number {
    return this.anchored[this.recordsAt + this.starts[cluster] + 1 + parameter];
  }

  /** Of the anchor: the posterior probability of a latent class, and the standardised effects' mode in it. */
  modeOf(cluster: number, latentClass: number): { probability: number; effects: Float64Array } {
    const at = this.classAt(cluster, latentClass);
    return {
      probability: this.anchored[at],
      effects: this.anchored.slice(at + 1, at + 1 + this.clusters[cluster].effectCount),
    };
  }

  /** Evaluates every cluster at its best mode, even after one that is not finite, and sums nothing. */
  private searchEach(values: Float64Array, tolerance: number): void {
    this.load(values, tolerance, true);
    if (this.threadPool) {
      this.threadPool.share(this);
    } else {
      this.evaluateClusters(0, this.clusterCount);
    }
  }

  private load(values: Float64Array, tolerance: number, searches: boolean): void {
    this.latest[Header.tolerance] = tolerance;
    this.latest[Header.searches] = Number(searches);
    this.values.set(values);
  }

  /** An effect makes up for a typical value on its free scale. To follow a long move on its own scale would overshoot. */
  private measureMoves(): void {
    for (const [row, scale] of this.scales.entries()) {
      const [from, to] = [this.anchored[Header.length + row], this.values[row]];
      const move = scaleSlope(scale, from) * (toFree(scale, to) - toFree(scale, from));
      this.moves[row] = Number.isFinite(move) ? move : 0;
    }
  }

  private endOf(cluster: number): number {
    return this.recordsAt + this.starts[cluster + 1];
  }

  private classAt(cluster: number, latentClass: number): number {
    const { effectCount: q, parameters } = this.clusters[cluster];
    return (
      this.recordsAt + this.starts[cluster] + 1 + parameters.length + latentClass * (1 + q * (1 + parameters.length))
    );
  }

  private evaluateCluster(index: number): void {
    const { latest, anchored, integrator } = this;
    const cluster = this.clusters[index];
    const at = this.recordsAt + this.starts[index];
    const end = this.endOf(index);
    const leeway = anchored[end - Trailer.leeway];
    const searches = latest[Header.searches] === 1 && !(leeway > 0) && !this.joint.isExact(cluster);
    if (!searches && this.isAsAnchored(cluster)) {
      latest.set(anchored.subarray(at, end), at);
      return;
    }
    loadParameters(cluster, this.values, this.point);
    latest[end - Trailer.leeway] = searches ? DRIFT.most : leeway - this.driftOf(index);
    latest[end - Trailer.hasRivals] = searches ? 0 : anchored[end - Trailer.hasRivals];
    if (this.classNlls.length > 1) {
      latest[at] = this.mixClasses(index, at + 1, searches);
    } else {
      latest[at] = this.integrateClass(index, 0, searches);
      latest[this.classAt(index, 0)] = 1;
      for (let k = 0; k < cluster.parameters.length; k++) {
        latest[at + 1 + k] = integrator.score[k];
      }
    }
  }

  /** How far the cluster's NLL would move from the anchor's, to first order, if no parameter's move made up for another's. */
  private driftOf(index: number): number {
    const { parameters } = this.clusters[index];
    let drift = 0;
    for (let k = 0; k < parameters.length; k++) {
      const row = Header.length + parameters[k];
      drift += Math.abs(this.scoreOf(index, k) * (this.latest[row] - this.anchored[row]));
    }
    return drift;
  }

  /** A history with many copies of a parameter has few clusters that any one of them touches. */
  private isAsAnchored({ parameters }: Cluster): boolean {
    const { latest, anchored } = this;
    if (anchored[Header.tolerance] > latest[Header.tolerance]) {
      return false;
    }
    for (let k = 0; k < parameters.length; k++) {
      if (latest[Header.length + parameters[k]] !== anchored[Header.length + parameters[k]]) {
        return false;
      }
    }
    return true;
  }

  private integrateClass(index: number, latentClass: number, searches: boolean): number {
    const { latest, anchored, point, integrator } = this;
    const cluster = this.clusters[index];
    const { effectCount: q, parameters } = cluster;
    const at = this.classAt(index, latentClass) + 1;
    for (let a = 0; a < q; a++) {
      point[a] = anchored[at + a];
    }
    for (let k = 0; k < parameters.length; k++) {
      const change = this.moves[parameters[k]];
      for (let a = 0; a < q; a++) {
        point[a] += change * anchored[at + q + k * q + a];
      }
    }
    if (searches) {
      const modes = integrator.search.findModes(cluster, latentClass, point);
      if (modes.length > 0) {
        point.set(modes[0].effects);
      }
      if (modes.length > 1) {
        const end = this.endOf(index);
        latest[end - Trailer.hasRivals] = 1;
        latest[end - Trailer.leeway] = Math.min(
          latest[end - Trailer.leeway],
          DRIFT.ofLead * (modes[1].nll - modes[0].nll),
        );
      }
    }
    const nll = integrator.integrate(cluster, latentClass, point, latest[Header.tolerance]);
    const found = Number.isFinite(nll);
    for (let a = 0; a < q; a++) {
      latest[at + a] = found ? point[a] : 0;
    }
    for (let k = 0; k < parameters.length * q; k++) {
      latest[at + q + k] = found ? integrator.sensitivity[k] : 0;
    }
    return nll;
  }

  private mixClasses(index: number, scoreAt: number, searches: boolean): number {
    const { latest, probabilities, classNlls, classScores } = this;
    const cluster = this.clusters[index];
    const { effectCount: q, parameters, timeCourses } = cluster;
    const { effects, free, classes } = this.joint.parameterModel;
    const p = parameters.length;
    const stride = 1 + free.length;
    this.joint.classProbabilities(this.point, timeCourses[0], 0, classes[0], probabilities, 0, 0);
    let least = Infinity;
    for (let c = 0; c < classNlls.length; c++) {
      const probability = probabilities[c * stride];
      if (!(probability >= 0)) {
        return Number.NaN;
      }
      if (probability === 0) {
        latest.fill(0, this.classAt(index, c), this.classAt(index, c + 1));
      }
      classNlls[c] = probability === 0 ? Infinity : this.integrateClass(index, c, searches);
      for (let k = 0; k < p; k++) {
        classScores[c * p + k] = this.integrator.score[k];
      }
      least = Math.min(least, classNlls[c]);
    }
    let total = 0;
    for (let k = 0; k < p; k++) {
      latest[scoreAt + k] = 0;
    }
    for (let c = 0; c < classNlls.length; c++) {
      const density = Math.exp(least - classNlls[c]);
      const share = probabilities[c * stride] * density;
      latest[this.classAt(index, c)] = share;
      total += share;
      if (share > 0) {
        for (let k = 0; k < p; k++) {
          latest[scoreAt + k] += share * classScores[c * p + k];
        }
      }
      for (let k = 0; k < free.length; k++) {
        latest[scoreAt + timeCourses[0].variableOf[effects.length + k] - q] -=
          density * probabilities[c * stride + 1 + k];
      }
    }
    for (let k = 0; k < p; k++) {
      latest[scoreAt + k] /= total;
    }
    for (let c = 0; c < classNlls.length; c++) {
      latest[this.classAt(index, c)] /= total;
    }
    return least - Math.log(total);
  }
}
