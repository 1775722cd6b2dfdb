import type { Failure, SubjectJob } from '../../../model/kernel/kernel.ts';
import type { MethodPlan } from '../plan.ts';
import { type Channels, createChannels } from './channels.ts';
import { createDirections, type Directions, type Order } from './directions.ts';
import { compileStage, createFirstStage, type FirstStage, type StageFunction } from './first-stage.ts';
import { RecordScorer } from './records.ts';
import { describeStructure, type Structure } from './structure.ts';
import { loadParameters, type Piece, type Unit } from './unit.ts';

/** Gives the array itself if it is long enough, else a longer one with its contents. */
export function withRoom(array: Float64Array, length: number): Float64Array {
  if (array.length >= length) {
    return array;
  }
  const longer = new Float64Array(Math.max(length, 2 * array.length));
  longer.set(array);
  return longer;
}

/**
 * In place of an order: the derivatives by the effects alone, with the records' information standing in for their
 * Hessian, as in Fisher's scoring. It takes no second derivative of the model, and so a fraction of the time.
 */
export const SCORING = 3;

/** Where a unit's cost is wanted. */
export interface Site {
  readonly latentClass: number;
  readonly point: Float64Array;
}

/** A new point of the unit, with its parameters at `values`. Its effects are zero unless they are given. */
export function pointOf(unit: Unit, values: Float64Array, effects: ArrayLike<number> = []): Float64Array {
  const point = new Float64Array(unit.effectCount + unit.parameters.length);
  point.set(effects);
  loadParameters(unit, values, point);
  return point;
}

/** How much of the work a piece takes up. */
function sizeOf({ design }: Piece, directions: Directions, order: Order): number {
  return directions.stageSize + design.nodeCount * directions.kernel(order).width;
}

/** What evaluates the pieces that have one number of occasions. */
interface Evaluator {
  readonly directions: Directions;
  readonly scorer: RecordScorer;
}

/**
 * The one likelihood that every method shares: the joint density of a unit's data and standardised effects u, within
 * one latent class. It is compiled once for an analysis. A *cost* is minus the logarithm of a density.
 */
export class JointDensity {
  readonly plan: MethodPlan;
  readonly stage: FirstStage;
  readonly channels: Channels;
  readonly structure: Structure;
  /** Writes, for each latent class, its probability and then its derivative by each of `stage.free`. */
  readonly classStage: StageFunction;
  /** After order 1 or 2: the cost's gradient by the unit's point. */
  gradient: Float64Array = new Float64Array(0);
  /** After order 2: its second derivatives, with a row for each variable of the point and a column for each effect. */
  hessian: Float64Array = new Float64Array(0);
  /** Piece after piece of the last unit: its inputs, their derivatives, and the kernel's output. */
  work: Float64Array = new Float64Array(0);
  /** Why the kernel last gave up. */
  failure: Failure | undefined;
  private readonly stages: StageFunction[] = [];
  private readonly evaluators: Evaluator[] = [];
  private readonly jobs: readonly SubjectJob<unknown>[];

  constructor(plan: MethodPlan) {
    this.plan = plan;
    this.stage = createFirstStage(plan);
    this.channels = createChannels(plan);
    this.structure = describeStructure(this.channels, this.stage);
    this.classStage = compileStage(this.stage, this.stage.classNodes);
    this.jobs = [0, 1].map(() => ({ timeline: undefined, inputs: this.work, inputsAt: 0, out: this.work, outAt: 0 }));
  }

  /**
   * −power · log p(data | u) + u'u / 2 at the unit's point. That is without the constant of u's density, which cancels
   * in every integral here, and without the unit's `weight`. It is not finite where the model cannot be worked out.
   */
  cost(unit: Unit, latentClass: number, point: Float64Array, wanted: Order | typeof SCORING): number {
    const order = wanted === SCORING ? 1 : wanted;
    const job = this.jobs[0];
    for (let index = 0, at = 0; index < unit.pieces.length; index++) {
      const piece = unit.pieces[index];
      const { directions } = this.evaluatorOf(piece, wanted === SCORING);
      const end = at + sizeOf(piece, directions, order);
      if (end > this.work.length) {
        this.work = withRoom(this.work, end);
      }
      this.prepare(job, piece, directions, latentClass, point, order, at);
      this.failure = directions.kernel(order).solve(job);
      if (this.failure) {
        return Number.NaN;
      }
      at = end;
    }
    return this.score(unit, point, wanted, 0);
  }

  /**
   * Gives `read` the cost at each site in turn, with the `gradient` that goes with it. The solver steps two subjects in
   * the time of one, so sites are solved in pairs.
   */
  costs(unit: Unit, sites: readonly Site[], order: 0 | 1, read: (index: number, cost: number) => void): void {
    let size = 0;
    for (const piece of unit.pieces) {
      size += sizeOf(piece, this.directionsOf(piece), order);
    }
    this.work = withRoom(this.work, 2 * size);
    for (let first = 0; first < sites.length; first += 2) {
      const solved = first + 1 < sites.length && this.solvePair(unit, sites, first, order, size);
      for (let index = first; index < first + 2 && index < sites.length; index++) {
        const { latentClass, point } = sites[index];
        read(
          index,
          solved ? this.score(unit, point, order, (index - first) * size) : this.cost(unit, latentClass, point, order),
        );
      }
    }
  }

  /** Whether every approximation gives the integral over the unit's effects itself. */
  isExact(unit: Unit): boolean {
    return unit.effectCount === 0 || (unit.gaussian && this.structure.linear);
  }

  /** Whether a solver steps through the unit's data, which makes second derivatives dear. */
  isStepwise({ pieces: [piece] }: Unit): boolean {
    const kernel = this.directionsOf(piece).kernel(0);
    piece.design.timelines[0] ??= kernel.prepare(piece.design.schedule);
    return kernel.isStepwise(piece.design.timelines[0]);
  }

  directionsOf(piece: Piece): Directions {
    return this.evaluatorOf(piece, false).directions;
  }

  private evaluatorOf({ design: { occasionCount } }: Piece, scoring: boolean): Evaluator {
    const index = 2 * occasionCount - (scoring ? 1 : 2);
    if (this.evaluators[index] === undefined) {
      const directions = createDirections(this.plan, this.stage, this.channels, occasionCount, scoring);
      this.evaluators[index] = { directions, scorer: new RecordScorer(directions, scoring) };
    }
    return this.evaluators[index];
  }

  private startDerivatives({ effectCount: q, parameters }: Unit, point: Float64Array, withHessian: boolean): void {
    const size = q + parameters.length;
    if (size > this.gradient.length) {
      this.gradient = new Float64Array(size);
    }
    for (let k = 0; k < size; k++) {
      this.gradient[k] = k < q ? point[k] : 0;
    }
    if (!withHessian) {
      return;
    }
    if (size * q > this.hessian.length) {
      this.hessian = new Float64Array(size * q);
    }
    for (let k = 0; k < size * q; k++) {
      this.hessian[k] = 0;
    }
    for (let k = 0; k < q; k++) {
      this.hessian[k * q + k] = 1;
    }
  }

  /** Solves the site `first` into the start of the work, and the next one `size` further on. False if either fails. */
  private solvePair({ pieces }: Unit, sites: readonly Site[], first: number, order: Order, size: number): boolean {
    for (let index = 0, at = 0; index < pieces.length; index++) {
      const piece = pieces[index];
      const directions = this.directionsOf(piece);
      for (let side = 0; side < 2; side++) {
        const { latentClass, point } = sites[first + side];
        this.prepare(this.jobs[side], piece, directions, latentClass, point, order, at + side * size);
      }
      if (directions.kernel(order).solveAll(this.jobs)) {
        return false;
      }
      at += sizeOf(piece, directions, order);
    }
    return true;
  }

  /** Works out a piece's inputs, and sets a job to solve it. */
  private prepare(
    job: SubjectJob<unknown>,
    piece: Piece,
    directions: Directions,
    latentClass: number,
    point: Float64Array,
    order: Order,
    at: number,
  ): void {
    const { work } = this;
    const { inputs, slopes, bends, classes } = this.stage;
    const { design } = piece;
    const evaluate = this.stages[order] ?? this.compileInputs(order);
    for (let occasion = 0; occasion < design.occasionCount; occasion++) {
      const derivativesAt = at + directions.inputsSize + occasion * (slopes.length + bends.length);
      evaluate(point, piece, occasion, classes[latentClass], work, at + occasion * inputs.length, derivativesAt);
    }
    design.timelines[order] ??= directions.kernel(order).prepare(design.schedule);
    job.timeline = design.timelines[order];
    job.inputs = job.out = work;
    job.inputsAt = at;
    job.outAt = at + directions.stageSize;
  }

  /** The cost and its derivatives, from the unit's solved pieces, which stand in the work from `from` on. */
  private score(unit: Unit, point: Float64Array, wanted: Order | typeof SCORING, from: number): number {
    const { effectCount, pieces, power } = unit;
    const order = wanted === SCORING ? 1 : wanted;
    if (order > 0) {
      this.startDerivatives(unit, point, wanted > 1);
    }
    let cost = unit.constant;
    for (let index = 0, at = from; index < pieces.length; index++) {
      const piece = pieces[index];
      const { directions, scorer } = this.evaluatorOf(piece, wanted === SCORING);
      const { width } = directions.kernel(order);
      cost += scorer.score(piece.records, this.work, at + directions.stageSize, width);
      if (order > 0) {
        this.addGradient(piece, directions, scorer, power, at + directions.inputsSize);
      }
      if (wanted > 1) {
        this.addHessian(piece, directions, scorer, unit, at + directions.inputsSize);
      }
      at += directions.stageSize + piece.design.nodeCount * width;
    }
    let squares = 0;
    for (let k = 0; k < effectCount; k++) {
      squares += point[k] * point[k];
    }
    return power * cost + squares / 2;
  }

  private compileInputs(order: Order): StageFunction {
    const { inputs, slopes, bends } = this.stage;
    const derivatives = [slopes, bends].slice(0, order).flatMap((entries) => entries.map(({ node }) => node));
    this.stages[order] = compileStage(this.stage, inputs, derivatives);
    return this.stages[order];
  }

  private addGradient(
    { variableOf }: Piece,
    { slopes }: Directions,
    by: RecordScorer,
    power: number,
    at: number,
  ): void {
    const { gradient, work } = this;
    for (let index = 0; index < slopes.length; index++) {
      const { direction, variable, slot } = slopes[index];
      gradient[variableOf[variable]] += power * by.gradient[direction] * work[at + slot];
    }
  }

  private addHessian({ variableOf }: Piece, directions: Directions, by: RecordScorer, unit: Unit, at: number): void {
    const { hessian, work } = this;
    const { slopes, effectSlopes, bends, randomCount } = directions;
    const { effectCount: q, power } = unit;
    for (let index = 0; index < effectSlopes.length; index++) {
      const effect = effectSlopes[index];
      const column = variableOf[effect.variable];
      const factor = power * work[at + effect.slot];
      for (let other = 0; other < slopes.length; other++) {
        const { direction, variable, slot } = slopes[other];
        hessian[variableOf[variable] * q + column] +=
          factor * by.hessian[direction * randomCount + effect.direction] * work[at + slot];
      }
    }
    for (let index = 0; index < bends.length; index++) {
      const { direction, variable, effect, slot } = bends[index];
      hessian[variableOf[variable] * q + variableOf[effect]] += power * by.gradient[direction] * work[at + slot];
    }
  }
}
