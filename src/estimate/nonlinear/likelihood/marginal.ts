import { type Scale, scaleSlope, toFree } from '../../../numerics/scale.ts';
import { locationScales } from '../location-scales.ts';
import type { Approximation } from '../plan.ts';
import { clear } from './buffers.ts';
import { type Cluster, loadParameters } from './cluster.ts';
import { type ClassIntegral, EffectIntegrator } from './integrator.ts';
import { type JointDensity, pointOf } from './joint.ts';
import { type ClusterOffsets, clusterOffsets, MarginalEvaluation } from './marginal-evaluation.ts';
import { portableClusters, type Shareable, type SharedLikelihood, type ThreadPool } from './thread-pool.ts';

/** How near its mode each cluster must get, in posterior SDs. What is left is corrected for, to first order. */
export const MODE_TOLERANCE = { search: 3e-3, tight: 1e-6 } as const;

/** A jump in a cluster's NLL can be told from curvature only over a move that changes the NLL by less than this. */
const SHORT_MOVE = 2;
const LARGEST_JUMP = 10;

/** A change in a cluster's NLL that shows it to be at another mode. */
const NOTICEABLE = 1e-3;

/** No other clusters make up for one whose NLL has risen by this much more than the sizes of all their NLLs. */
const HOPELESS = 1000;

/** How far a cluster's NLL may drift before its modes are searched again: at most, and as a share of the best one's lead. */
const DRIFT = { most: 0.5, ofLead: 0.2 } as const;

/** The two evaluations of one pass over the clusters. */
interface Pass {
  /** An earlier evaluation, whose modes are followed along their derivatives. Without one they start from zero. */
  readonly from: MarginalEvaluation;
  /** Receives all that is found. It must not be `from`. */
  readonly into: MarginalEvaluation;
}

export interface EvaluationOptions extends Partial<Pass> {
  /** How near its mode each cluster must get, in posterior SDs. */
  readonly tolerance?: number;
  /** The NLL is of no use if it is far above that of `from`, and may then be given as infinite. */
  readonly isTrial?: boolean;
}

type FreshOptions = Omit<EvaluationOptions, 'from' | 'isTrial'>;

/**
 * The weighted marginal NLL of some clusters, with its gradient. Effects are integrated out within each latent class,
 * and the classes are then mixed. It keeps nothing between calls: a result depends on the values and on `from` alone.
 */
export class MarginalLikelihood implements Shareable {
  /** No approximation is involved: the model is linear in its effects, or has none. */
  readonly exact: boolean;
  /** Whether its value can depend on which mode of a cluster is taken. */
  readonly dependsOnModes: boolean;
  readonly clusterCount: number;
  private readonly threadPool: ThreadPool | undefined;
  private readonly integrator: EffectIntegrator;
  private readonly offsets: ClusterOffsets;
  private readonly scales: readonly Scale[];
  private readonly empty: MarginalEvaluation;
  /** The `from` and `into` of the evaluation under way, where the threads of a pool can reach them. */
  private readonly shared: readonly MarginalEvaluation[];
  // The rest is scratch space, which means nothing between calls.
  private readonly unwanted: MarginalEvaluation;
  private readonly integrals: readonly ClassIntegral[];
  /** For each parameter, the move since `from` that the modes are taken to follow. */
  private readonly moves: Float64Array;
  private readonly point: Float64Array;
  private readonly probabilities: Float64Array;
  private readonly probabilityGradients: Float64Array;
  private readonly classNlls: Float64Array;

  /** Give a `threadPool` to share the work with or, on one of its threads, the `memory` of the shared likelihood. */
  constructor(
    readonly joint: JointDensity,
    readonly clusters: readonly Cluster[],
    private readonly approximation: Approximation,
    { threadPool, memory }: { threadPool?: ThreadPool; memory?: SharedLikelihood['memory'] } = {},
  ) {
    const { classes, free } = joint.parameterModel;
    this.clusterCount = clusters.length;
    this.threadPool = threadPool;
    this.integrator = new EffectIntegrator(joint, approximation);
    this.exact = clusters.every((cluster) => joint.isExact(cluster));
    this.dependsOnModes = !this.exact && !approximation.atZero;
    this.offsets = clusterOffsets(clusters, joint.plan.parameters.length, classes.length);
    this.scales = locationScales(joint.plan);
    this.empty = this.createEvaluation();
    this.unwanted = this.createEvaluation();
    this.shared = (threadPool || memory ? [0, 1] : []).map(
      (at) => new MarginalEvaluation(this.offsets, (bytes) => memory?.[at] ?? new SharedArrayBuffer(bytes)),
    );
    this.integrals = classes.map(() => this.integrator.createResult());
    this.moves = new Float64Array(this.scales.length);
    const size = clusters.reduce((most, cluster) => Math.max(most, cluster.effectCount + cluster.parameters.length), 0);
    this.point = new Float64Array(size);
    this.probabilities = new Float64Array(classes.length);
    this.probabilityGradients = new Float64Array(classes.length * free.length);
    this.classNlls = new Float64Array(classes.length);
  }

  createEvaluation(): MarginalEvaluation {
    return new MarginalEvaluation(this.offsets);
  }

  /** `values` and `gradient` have an entry for each row of the parameter table. Not finite where the model is not. */
  evaluate(values: Float64Array, gradient: Float64Array, options: EvaluationOptions = {}): number {
    const { from = this.empty, into = this.unwanted, tolerance = MODE_TOLERANCE.search, isTrial } = options;
    // A latent class may rightly fit a cluster far worse than the mixture does.
    const mayGiveUp = isTrial && !from.isEmpty && this.integrals.length === 1;
    const hopelessRise = mayGiveUp ? from.nlls.reduce((sum, nll) => sum + Math.abs(nll), HOPELESS) : Infinity;
    this.fill(values, tolerance, false, { from, into }, hopelessRise);
    return this.sum(into, gradient);
  }

  /** As `evaluate`, but each cluster's modes are searched for from zero, and the best is taken. */
  evaluateAtBestModes(values: Float64Array, gradient: Float64Array, options: FreshOptions = {}): number {
    const { into = this.unwanted, tolerance = MODE_TOLERANCE.tight } = options;
    this.fill(values, tolerance, true, { from: this.empty, into });
    return this.sum(into, gradient);
  }

  /**
   * A cluster's NLL may have several modes, and one that was followed from afar need not be the best. This moves each
   * cluster of an evaluation to its best mode, and says whether any NLL changed. A cluster is passed over if it has
   * hardly moved since it was last searched.
   */
  improveModes(evaluation: MarginalEvaluation): boolean {
    const searched = this.unwanted;
    if (!this.dependsOnModes || evaluation.isEmpty) {
      return false;
    }
    this.fill(evaluation.values, evaluation.tolerance[0], true, { from: evaluation, into: searched });
    let changed = false;
    for (const [index, nll] of searched.nlls.entries()) {
      if (Number.isFinite(nll)) {
        changed ||= Math.abs(nll - evaluation.nlls[index]) > NOTICEABLE;
        evaluation.copyCluster(searched, index);
      }
    }
    this.sum(evaluation, evaluation.values.slice());
    return changed;
  }

  /**
   * The part of the change in NLL between two evaluations that their gradients do not explain. The NLL of a cluster with
   * breakpoints jumps when its mode crosses one, because the curvature differs on the two sides.
   */
  jump(from: MarginalEvaluation, to: MarginalEvaluation): number {
    if (!this.joint.structure.hasBreakpoints || from.isEmpty) {
      return 0;
    }
    let total = 0;
    for (const [index, { parameters, weight }] of this.clusters.entries()) {
      let [before, after] = [0, 0];
      for (let k = 0; k < parameters.length; k++) {
        const move = to.values[parameters[k]] - from.values[parameters[k]];
        before += from.scoreOf(index, k) * move;
        after += to.scoreOf(index, k) * move;
      }
      const unexplained = to.nlls[index] - from.nlls[index] - (before + after) / 2;
      const exceedsCurvature = Math.abs(unexplained) > Math.abs(after - before) / 2;
      const isShortMove = Math.abs(before) + Math.abs(after) < SHORT_MOVE;
      if (exceedsCurvature && isShortMove && Math.abs(unexplained) < LARGEST_JUMP) {
        total += weight * unexplained;
      }
    }
    return total;
  }

  /**
   * For each lesser mode of a cluster that has several: how the NLL and its gradient would change were the cluster at
   * that mode. There are none for a model with latent classes.
   */
  rivalModes(evaluation: MarginalEvaluation): { nll: number; gradient: Float64Array }[] {
    const { integrator, integrals } = this;
    const { values } = evaluation;
    return this.clusters.flatMap((cluster, index) => {
      if (!evaluation.multimodal[index] || integrals.length > 1) {
        return [];
      }
      const best = pointOf(cluster, values, evaluation.modeOf(index, 0).effects);
      const [, ...rivals] = integrator.search.findModes(cluster, 0, best);
      return rivals.flatMap(({ effects }) => {
        const point = pointOf(cluster, values, effects);
        const nll = integrator.integrate({ cluster, latentClass: 0, point }, MODE_TOLERANCE.search, integrals[0]);
        const gradient = new Float64Array(values.length);
        for (const [k, row] of cluster.parameters.entries()) {
          gradient[row] = cluster.weight * (integrals[0].score[k] - evaluation.scoreOf(index, k));
        }
        return Number.isFinite(nll) ? { nll: cluster.weight * (nll - evaluation.nlls[index]), gradient } : [];
      });
    });
  }

  evaluateClusters(first: number, end: number): void {
    this.fillClusters(first, end, { from: this.shared[0], into: this.shared[1] });
  }

  describe(): SharedLikelihood {
    const { joint, clusters, approximation, shared } = this;
    const memory = shared.map(({ whole }) => whole.buffer as SharedArrayBuffer);
    return { plan: joint.plan, clusters: portableClusters(clusters), approximation, memory };
  }

  private fill(
    values: Float64Array,
    tolerance: number,
    seeksBest: boolean,
    { from, into }: Pass,
    hopelessRise: number = Infinity,
  ): void {
    const [sharedFrom, target = into] = this.shared;
    target.values.set(values);
    target.tolerance[0] = tolerance;
    target.seeksBestModes[0] = Number(seeksBest);
    target.hopelessRise[0] = hopelessRise;
    if (!this.threadPool) {
      this.fillClusters(0, this.clusterCount, { from, into });
      return;
    }
    sharedFrom.copy(from);
    this.threadPool.share(this);
    into.copy(target);
  }

  /** Adds up the penalty and the clusters, as far as the first that is not finite. */
  private sum(evaluation: MarginalEvaluation, gradient: Float64Array): number {
    const { clusters } = this;
    const { nlls, scores } = evaluation;
    gradient.fill(0);
    let nll = this.joint.penalty(evaluation.values, gradient);
    for (let index = 0, at = 0; index < clusters.length && Number.isFinite(nll); index++) {
      const { weight, parameters } = clusters[index];
      nll += weight * nlls[index];
      for (let k = 0; k < parameters.length; k++) {
        gradient[parameters[k]] += weight * scores[at++];
      }
    }
    evaluation.nll = nll;
    return nll;
  }

  /** One cluster that is not finite decides the sum, so the rest are evaluated only where their best modes are sought. */
  private fillClusters(first: number, end: number, pass: Pass): void {
    const { from, into } = pass;
    // An effect makes up for a typical value on its free scale. To follow a long move on its own scale would overshoot.
    for (const [row, scale] of this.scales.entries()) {
      const before = from.values[row];
      const move = scaleSlope(scale, before) * (toFree(scale, into.values[row]) - toFree(scale, before));
      this.moves[row] = Number.isFinite(move) ? move : 0;
    }
    for (let index = first; index < end; index++) {
      this.fillCluster(index, pass);
      if (!Number.isFinite(into.nlls[index]) && !into.seeksBestModes[0]) {
        return;
      }
    }
  }

  private fillCluster(index: number, pass: Pass): void {
    const { from, into } = pass;
    const cluster = this.clusters[index];
    const { parameters } = cluster;
    const isDue = into.seeksBestModes[0] === 1 && !(from.leeways[index] > 0);
    const searches = isDue && this.dependsOnModes && !this.joint.isExact(cluster);
    // The drift is the change in NLL, to first order, if no parameter's move made up for another's.
    let drift = 0;
    let isUnchanged = !from.isEmpty && from.tolerance[0] <= into.tolerance[0];
    for (let k = 0; k < parameters.length; k++) {
      const move = into.values[parameters[k]] - from.values[parameters[k]];
      drift += Math.abs(from.scoreOf(index, k) * move);
      isUnchanged &&= move === 0;
    }
    // A history with many copies of a parameter has few clusters that any one of them touches.
    if (isUnchanged && !searches) {
      into.copyCluster(from, index);
      return;
    }
    loadParameters(cluster, into.values, this.point);
    into.leeways[index] = searches ? DRIFT.most : from.leeways[index] - drift;
    into.multimodal[index] = searches ? 0 : from.multimodal[index];
    if (this.integrals.length > 1) {
      into.nlls[index] = this.mixClasses(index, searches, pass);
      return;
    }
    into.nlls[index] = this.integrateClass(index, 0, searches, pass);
    into.classShares[index] = 1;
    for (let k = 0, at = this.offsets.scores[index]; k < parameters.length; k++) {
      into.scores[at + k] = this.integrals[0].score[k];
    }
  }

  /** Gives the cluster's NLL within one class, fills that class's entry of `integrals`, and stores its mode. */
  private integrateClass(index: number, latentClass: number, searches: boolean, { from, into }: Pass): number {
    const { point, integrator, offsets } = this;
    const cluster = this.clusters[index];
    const { effectCount: q, parameters } = cluster;
    const modeAt = offsets.modes[index] + latentClass * q;
    const sensitivityAt = offsets.sensitivities[index] + latentClass * q * parameters.length;
    for (let a = 0; a < q; a++) {
      point[a] = from.modes[modeAt + a];
    }
    for (let k = 0; k < parameters.length; k++) {
      const move = this.moves[parameters[k]];
      for (let a = 0; a < q; a++) {
        point[a] += move * from.sensitivities[sensitivityAt + k * q + a];
      }
    }
    if (searches) {
      const [best, second] = integrator.search.findModes(cluster, latentClass, point);
      point.set(best?.effects ?? []);
      if (second) {
        into.multimodal[index] = 1;
        into.leeways[index] = Math.min(into.leeways[index], DRIFT.ofLead * (second.nll - best.nll));
      }
    }
    const integral = this.integrals[latentClass];
    const ceiling = from.nlls[index] + into.hopelessRise[0];
    const nll = integrator.integrate({ cluster, latentClass, point }, into.tolerance[0], integral, ceiling);
    const found = Number.isFinite(nll);
    for (let a = 0; a < q; a++) {
      into.modes[modeAt + a] = found ? point[a] : 0;
    }
    for (let k = 0; k < parameters.length * q; k++) {
      into.sensitivities[sensitivityAt + k] = found ? integral.sensitivity[k] : 0;
    }
    return nll;
  }

  /** Gives −log Σ P(class) · exp(−NLL in that class), and stores its gradient and the classes' posterior shares. */
  private mixClasses(index: number, searches: boolean, pass: Pass): number {
    const { joint, offsets, probabilities, probabilityGradients, classNlls } = this;
    const { scores, classShares, modes, sensitivities } = pass.into;
    const { effectCount: q, parameters, timeCourses } = this.clusters[index];
    const { effects, free, classes } = joint.parameterModel;
    const [p, scoreAt, shareAt] = [parameters.length, offsets.scores[index], index * classes.length];
    joint.classProbabilities(this.point, timeCourses[0], 0, classes[0], probabilities, 0, 0);
    joint.classGradients(this.point, timeCourses[0], 0, classes[0], probabilityGradients, 0, 0);
    if (probabilities.includes(0)) {
      // A class that is ruled out is not integrated, and has no mode to follow.
      modes.fill(0, offsets.modes[index], offsets.modes[index + 1]);
      sensitivities.fill(0, offsets.sensitivities[index], offsets.sensitivities[index + 1]);
    }
    let least = Infinity;
    for (let c = 0; c < classes.length; c++) {
      if (!(probabilities[c] >= 0)) {
        return Number.NaN;
      }
      classNlls[c] = probabilities[c] === 0 ? Infinity : this.integrateClass(index, c, searches, pass);
      least = Math.min(least, classNlls[c]);
    }
    let total = 0;
    clear(scores, p, scoreAt);
    for (let c = 0; c < classes.length; c++) {
      const density = Math.exp(least - classNlls[c]);
      const share = probabilities[c] * density;
      classShares[shareAt + c] = share;
      total += share;
      for (let k = 0; k < p && share > 0; k++) {
        scores[scoreAt + k] += share * this.integrals[c].score[k];
      }
      for (let k = 0; k < free.length; k++) {
        const parameter = timeCourses[0].variableOf[effects.length + k] - q;
        scores[scoreAt + parameter] -= density * probabilityGradients[c * free.length + k];
      }
    }
    for (let k = 0; k < p; k++) {
      scores[scoreAt + k] /= total;
    }
    for (let c = 0; c < classes.length; c++) {
      classShares[shareAt + c] /= total;
    }
    return least - Math.log(total);
  }
}
