import type { Failure, SubjectJob } from '../../../model/kernel/kernel.ts';
import { dot } from '../../../numerics/dense.ts';
import type { MethodPlan } from '../plan.ts';
import { clear, copy, EMPTY, withRoom, writeIdentity } from './buffers.ts';
import { type Cluster, type ClusterSite, loadParameters, type TimeCourse } from './cluster.ts';
import { createDirections, type Directions, type Order } from './directions.ts';
import { createObservationModel, type ObservationModel } from './observation-model.ts';
import {
  compileParameterFunction,
  createParameterModel,
  type ParameterFunction,
  type ParameterModel,
} from './parameter-model.ts';
import { compilePenalty, type PenaltyFunction } from './penalty.ts';
import { RecordScorer } from './records.ts';
import { describeStructure, type Structure } from './structure.ts';

/**
 * In place of an order: the derivatives by the effects alone, with the records' information standing in for their
 * Hessian, as in Fisher's scoring. It takes no second derivative of the model, and so a fraction of the time.
 */
export const SCORING = 3;

/** Which derivatives an evaluation is to have. */
type Wanted = Order | typeof SCORING;

export type ClassPoint = Omit<ClusterSite, 'cluster'>;

/** A new point of the cluster, with its parameters at `values`. Its effects are zero unless they are given. */
export function pointOf(cluster: Cluster, values: Float64Array, effects: ArrayLike<number> = []): Float64Array {
  const point = new Float64Array(cluster.effectCount + cluster.parameters.length);
  point.set(effects);
  loadParameters(cluster, values, point);
  return point;
}

/** How many entries of an evaluation's `work` a time course takes up. */
function sizeOf({ design }: TimeCourse, directions: Directions, order: Order): number {
  return directions.outputOffset + design.nodeCount * directions.kernel(order).width;
}

/** What one evaluation of the joint density found. Its caller owns it, and may reuse it for clusters of any size. */
export class JointEvaluation {
  /** At order 1 or 2: the NLL's gradient by the cluster's point. */
  gradient: Float64Array = EMPTY;
  /** At order 2: its second derivatives, with a row for each variable of the point and a column for each effect. */
  hessian: Float64Array = EMPTY;
  /** For each time course: its inputs, their derivatives, and the kernel's output, at the offsets in its `Directions`. */
  work: Float64Array = EMPTY;
  /** Why the kernel gave up, if it did. */
  failure: Failure | undefined = undefined;
}

/** What evaluates the time courses that have one number of occasions. */
interface Evaluator {
  readonly directions: Directions;
  readonly scorer: RecordScorer;
}

/**
 * The one likelihood that every method shares: the joint density of a cluster's data and standardised effects u, within
 * one latent class. It is compiled once for an analysis, and keeps nothing between evaluations.
 */
export class JointDensity {
  readonly parameterModel: ParameterModel;
  readonly observationModel: ObservationModel;
  readonly structure: Structure;
  /** These write the parameter model's `classNodes` and `classGradientNodes`. */
  readonly classProbabilities: ParameterFunction;
  readonly classGradients: ParameterFunction;
  /** The model's prior on its parameters. It is no part of any cluster's NLL, and is added once to their sum. */
  readonly penalty: PenaltyFunction;
  /** By order of derivative, the function that writes the model's inputs. */
  private readonly inputFunctions: ParameterFunction[] = [];
  private readonly evaluators: Evaluator[] = [];
  private readonly jobs: readonly SubjectJob<unknown>[];

  constructor(readonly plan: MethodPlan) {
    this.parameterModel = createParameterModel(plan);
    this.observationModel = createObservationModel(plan);
    this.structure = describeStructure(this.observationModel, this.parameterModel);
    this.classProbabilities = compileParameterFunction(this.parameterModel, this.parameterModel.classNodes);
    this.classGradients = compileParameterFunction(this.parameterModel, this.parameterModel.classGradientNodes);
    this.penalty = compilePenalty(plan.model);
    this.jobs = [0, 1].map(() => ({ timeline: undefined, inputs: EMPTY, inputsAt: 0, out: EMPTY, outAt: 0 }));
  }

  /**
   * −power · log p(data | u) + u'u / 2 at the cluster's point. That is without the constant of u's density, which cancels
   * in every integral here, and without the cluster's `weight`. It is not finite where the model cannot be worked out.
   */
  nll(cluster: Cluster, latentClass: number, point: Float64Array, wanted: Wanted, into: JointEvaluation): number {
    const order = wanted === SCORING ? 1 : wanted;
    const job = this.jobs[0];
    for (let index = 0, at = 0; index < cluster.timeCourses.length; index++) {
      const timeCourse = cluster.timeCourses[index];
      const { directions } = this.evaluatorOf(timeCourse, wanted === SCORING);
      const end = at + sizeOf(timeCourse, directions, order);
      if (into.work.length < end) {
        into.work = withRoom(into.work, end);
      }
      this.prepare(job, timeCourse, directions, latentClass, point, order, at, into);
      into.failure = directions.kernel(order).solve(job);
      if (into.failure) {
        return Number.NaN;
      }
      at = end;
    }
    return this.score(cluster, point, wanted, 0, into);
  }

  nllAt({ cluster, latentClass, point }: ClusterSite, wanted: Wanted, into: JointEvaluation): number {
    return this.nll(cluster, latentClass, point, wanted, into);
  }

  /**
   * Gives `read` the NLL at each site in turn, while `into` holds that site's gradient. The solver steps two subjects
   * in the time of one, so sites are solved in pairs.
   */
  nlls(
    cluster: Cluster,
    sites: readonly ClassPoint[],
    order: 0 | 1,
    into: JointEvaluation,
    read: (index: number, nll: number) => void,
  ): void {
    let size = 0;
    for (const timeCourse of cluster.timeCourses) {
      size += sizeOf(timeCourse, this.directionsOf(timeCourse), order);
    }
    into.work = withRoom(into.work, 2 * size);
    for (let first = 0; first < sites.length; first += 2) {
      const solved = first + 1 < sites.length && this.solvePair(cluster, sites, first, order, size, into);
      for (let index = first; index < first + 2 && index < sites.length; index++) {
        const { latentClass, point } = sites[index];
        const nll = solved
          ? this.score(cluster, point, order, (index - first) * size, into)
          : this.nll(cluster, latentClass, point, order, into);
        read(index, nll);
      }
    }
  }

  /** Whether every approximation gives the integral over the cluster's effects itself. */
  isExact(cluster: Cluster): boolean {
    return cluster.effectCount === 0 || (cluster.gaussian && this.structure.linear);
  }

  /** Whether a solver steps through the cluster's data, which makes second derivatives slow. */
  isStepwise({ timeCourses: [timeCourse] }: Cluster): boolean {
    const kernel = this.directionsOf(timeCourse).kernel(0);
    timeCourse.design.timelines[0] ??= kernel.prepare(timeCourse.design.schedule);
    return kernel.isStepwise(timeCourse.design.timelines[0]);
  }

  directionsOf(timeCourse: TimeCourse): Directions {
    return this.evaluatorOf(timeCourse, false).directions;
  }

  private evaluatorOf({ design: { occasionCount } }: TimeCourse, scoring: boolean): Evaluator {
    const index = 2 * occasionCount - (scoring ? 1 : 2);
    if (this.evaluators[index] === undefined) {
      const directions = createDirections(this, occasionCount, scoring);
      this.evaluators[index] = { directions, scorer: new RecordScorer(directions, scoring) };
    }
    return this.evaluators[index];
  }

  /** Solves the site `first` into the start of the work, and the next one `size` further on. False if either fails. */
  private solvePair(
    { timeCourses }: Cluster,
    sites: readonly ClassPoint[],
    first: number,
    order: Order,
    size: number,
    into: JointEvaluation,
  ): boolean {
    for (let index = 0, at = 0; index < timeCourses.length; index++) {
      const timeCourse = timeCourses[index];
      const directions = this.directionsOf(timeCourse);
      for (let side = 0; side < 2; side++) {
        const { latentClass, point } = sites[first + side];
        this.prepare(this.jobs[side], timeCourse, directions, latentClass, point, order, at + side * size, into);
      }
      if (directions.kernel(order).solveAll(this.jobs)) {
        return false;
      }
      at += sizeOf(timeCourse, directions, order);
    }
    return true;
  }

  /** Works out a time course's inputs, and sets a job to solve it. */
  private prepare(
    job: SubjectJob<unknown>,
    timeCourse: TimeCourse,
    directions: Directions,
    latentClass: number,
    point: Float64Array,
    order: Order,
    at: number,
    { work }: JointEvaluation,
  ): void {
    const { inputs, jacobian, secondDerivatives, classes } = this.parameterModel;
    const { design } = timeCourse;
    const evaluate = this.inputFunctions[order] ?? this.compileInputs(order);
    for (let occasion = 0; occasion < design.occasionCount; occasion++) {
      const derivativesAt = at + directions.derivativesOffset + occasion * (jacobian.length + secondDerivatives.length);
      evaluate(point, timeCourse, occasion, classes[latentClass], work, at + occasion * inputs.length, derivativesAt);
    }
    design.timelines[order] ??= directions.kernel(order).prepare(design.schedule);
    job.timeline = design.timelines[order];
    job.inputs = job.out = work;
    job.inputsAt = at;
    job.outAt = at + directions.outputOffset;
  }

  /** The NLL and its derivatives, from the cluster's solved time courses, which stand in the work from `from` on. */
  private score(cluster: Cluster, point: Float64Array, wanted: Wanted, from: number, into: JointEvaluation): number {
    const { effectCount, parameters, timeCourses, power } = cluster;
    const size = effectCount + parameters.length;
    const order = wanted === SCORING ? 1 : wanted;
    if (order > 0) {
      // The derivatives start as those of u'u / 2.
      if (into.gradient.length < size) {
        into.gradient = new Float64Array(size);
      }
      copy(point, into.gradient, effectCount);
      clear(into.gradient, parameters.length, effectCount);
    }
    if (wanted > 1) {
      if (into.hessian.length < size * effectCount) {
        into.hessian = new Float64Array(size * effectCount);
      }
      writeIdentity(into.hessian, effectCount, size);
    }
    let nll = cluster.constant;
    for (let index = 0, at = from; index < timeCourses.length; index++) {
      const timeCourse = timeCourses[index];
      const { directions, scorer } = this.evaluatorOf(timeCourse, wanted === SCORING);
      const { width } = directions.kernel(order);
      nll += scorer.score(timeCourse.independent, into.work, at + directions.outputOffset, width);
      if (timeCourse.groups.length > 0) {
        nll += scorer.scoreGroups(timeCourse.groups, into.work, at + directions.outputOffset);
      }
      if (order > 0) {
        addChainRule(cluster, timeCourse, directions, scorer, at + directions.derivativesOffset, wanted > 1, into);
      }
      at += directions.outputOffset + timeCourse.design.nodeCount * width;
    }
    return power * nll + dot(point, point, effectCount) / 2;
  }

  private compileInputs(order: Order): ParameterFunction {
    const { inputs, jacobian, secondDerivatives } = this.parameterModel;
    const derivatives = [jacobian, secondDerivatives]
      .slice(0, order)
      .flatMap((entries) => entries.map(({ node }) => node));
    this.inputFunctions[order] = compileParameterFunction(this.parameterModel, inputs, derivatives);
    return this.inputFunctions[order];
  }
}

/**
 * Turns the records' derivatives by the inputs into derivatives by the cluster's point, and adds them. The inputs' own
 * derivatives start at `at` in the work.
 */
function addChainRule(
  { effectCount: q, power }: Cluster,
  { variableOf }: TimeCourse,
  { jacobian, effectJacobian, secondDerivatives, randomCount }: Directions,
  byInputs: RecordScorer,
  at: number,
  withHessian: boolean,
  { gradient, hessian, work }: JointEvaluation,
): void {
  for (let index = 0; index < jacobian.length; index++) {
    const { direction, variable, slot } = jacobian[index];
    gradient[variableOf[variable]] += power * byInputs.gradient[direction] * work[at + slot];
  }
  if (!withHessian) {
    return;
  }
  for (let index = 0; index < effectJacobian.length; index++) {
    const effect = effectJacobian[index];
    const column = variableOf[effect.variable];
    const factor = power * work[at + effect.slot];
    for (let other = 0; other < jacobian.length; other++) {
      const { direction, variable, slot } = jacobian[other];
      hessian[variableOf[variable] * q + column] +=
        factor * byInputs.hessian[direction * randomCount + effect.direction] * work[at + slot];
    }
  }
  for (let index = 0; index < secondDerivatives.length; index++) {
    const { direction, variable, effect, slot } = secondDerivatives[index];
    hessian[variableOf[variable] * q + variableOf[effect]] += power * byInputs.gradient[direction] * work[at + slot];
  }
}
