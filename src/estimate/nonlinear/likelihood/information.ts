import { remembered } from '../../../numerics/cache.ts';
import { clear, EMPTY, withRoom, writeIdentity } from './buffers.ts';
import { censoredShare, type InformationShare, NONE, WHOLE } from './censoring.ts';
import { type Cluster, type ErrorGroup, isCertain, RecordKind, type ScoredRecord, type TimeCourse } from './cluster.ts';
import type { Directions } from './directions.ts';
import type { JointDensity, JointEvaluation } from './joint.ts';
import { SharedErrors } from './shared-errors.ts';

/** Whether each of a cluster's records has a prediction and an SD. */
export function isContinuous({ gaussian, timeCourses }: Cluster): boolean {
  return (
    gaussian ||
    timeCourses.every(({ records }) =>
      records.every(({ kind }) => kind === RecordKind.measured || kind === RecordKind.censored),
    )
  );
}

/**
 * The expected information on a continuous cluster's effects, which FOCEI puts in place of the Hessian:
 *
 *     H = I + J' E J,    E = Σ (f′ f′' + 2 s′ s′') / s²
 *
 * f and s are a record's prediction and SD, ′ is the gradient by the model's inputs, and J is the inputs' Jacobian by
 * the effects. A censored value adds a share of its term. Both methods read an evaluation of the joint density at order 2.
 */
export class ExpectedInformation {
  /** E, time course after time course. */
  private byInputs: Float64Array = new Float64Array(0);
  /** For one time course: W = J H⁻¹ J'. */
  private inputCovariance = EMPTY;
  /** For one record: W f′ and 2 W s′, each over s². */
  private alongPrediction = EMPTY;
  private alongSd = EMPTY;
  private inputGradient = EMPTY;
  private readonly moments = new Float64Array(4);
  private readonly shared = new Map<Directions, SharedErrors>();

  constructor(private readonly joint: JointDensity) {}

  /** Writes H. */
  write({ effectCount: q, timeCourses, power }: Cluster, { work }: JointEvaluation, matrix: Float64Array): void {
    writeIdentity(matrix, q);
    for (let index = 0, at = 0, to = 0; index < timeCourses.length; index++) {
      const timeCourse = timeCourses[index];
      const directions = this.joint.directionsOf(timeCourse);
      const { randomCount: r, effectJacobian, derivativesOffset, outputOffset } = directions;
      const { width } = directions.kernel(2);
      this.byInputs = withRoom(this.byInputs, to + r * r);
      this.sumRecords(timeCourse, work, directions, at + outputOffset, width, power, to);
      for (const a of effectJacobian) {
        const row = timeCourse.variableOf[a.variable] * q;
        const slope = work[at + derivativesOffset + a.slot];
        for (const b of effectJacobian) {
          matrix[row + timeCourse.variableOf[b.variable]] +=
            slope * this.byInputs[to + a.direction * r + b.direction] * work[at + derivativesOffset + b.slot];
        }
      }
      at += outputOffset + timeCourse.design.nodeCount * width;
      to += r * r;
    }
  }

  /** Adds the gradient of ½ log det H by the cluster's point, given H⁻¹. `write` must have had the same evaluation. */
  addGradient(cluster: Cluster, { work }: JointEvaluation, inverse: Float64Array, gradient: Float64Array): void {
    const { effectCount: q, timeCourses, power } = cluster;
    for (let index = 0, at = 0, from = 0; index < timeCourses.length; index++) {
      const timeCourse = timeCourses[index];
      const { variableOf } = timeCourse;
      const directions = this.joint.directionsOf(timeCourse);
      const { count, randomCount: r, jacobian, effectJacobian, secondDerivatives, outputOffset } = directions;
      const { width } = directions.kernel(2);
      const derivativesAt = at + directions.derivativesOffset;
      this.inputCovariance = withRoom(this.inputCovariance, r * r);
      this.inputGradient = withRoom(this.inputGradient, count);
      const { inputCovariance, inputGradient, byInputs } = this;
      clear(inputCovariance, r * r);
      clear(inputGradient, count);
      for (const a of effectJacobian) {
        const row = variableOf[a.variable] * q;
        for (const b of effectJacobian) {
          inputCovariance[a.direction * r + b.direction] +=
            work[derivativesAt + a.slot] * inverse[row + variableOf[b.variable]] * work[derivativesAt + b.slot];
        }
      }
      this.differentiateRecords(timeCourse, work, directions, at + outputOffset, width);
      for (const { direction, variable, slot } of jacobian) {
        gradient[variableOf[variable]] += power * inputGradient[direction] * work[derivativesAt + slot];
      }
      // J moves too: tr(H⁻¹ J' E dJ).
      for (const { direction, variable, effect, slot } of secondDerivatives) {
        const row = variableOf[effect] * q;
        let sum = 0;
        for (const b of effectJacobian) {
          sum +=
            byInputs[from + direction * r + b.direction] *
            work[derivativesAt + b.slot] *
            inverse[row + variableOf[b.variable]];
        }
        gradient[variableOf[variable]] += sum * work[derivativesAt + slot];
      }
      at += outputOffset + timeCourse.design.nodeCount * width;
      from += r * r;
    }
  }

  private loadGroup(group: ErrorGroup, work: Float64Array, directions: Directions, at: number): SharedErrors {
    const shared = remembered(this.shared, directions, () => new SharedErrors(directions));
    shared.load(group, work, at, directions.kernel(2).width);
    return shared;
  }

  private shareOf(record: ScoredRecord, prediction: number, sd: number): InformationShare {
    if (record.kind === RecordKind.censored) {
      return censoredShare(record, prediction, sd, this.moments);
    }
    return isCertain(record.value, prediction, sd) ? NONE : WHOLE;
  }

  private sumRecords(
    { independent, groups }: TimeCourse,
    work: Float64Array,
    directions: Directions,
    at: number,
    width: number,
    power: number,
    to: number,
  ): void {
    const { byInputs } = this;
    const r = directions.randomCount;
    clear(byInputs, r * r, to);
    for (const group of groups) {
      this.loadGroup(group, work, directions, at).addInformation(byInputs, to, power);
    }
    for (const record of independent) {
      const f = at + record.node * width;
      const s = f + width;
      const { share } = this.shareOf(record, work[f], work[s]);
      if (share === 0) {
        continue;
      }
      const precision = (power * share) / (work[s] * work[s]);
      for (let i = 0; i < r; i++) {
        const byF = precision * work[f + 1 + i];
        const byS = 2 * precision * work[s + 1 + i];
        for (let j = 0; j <= i; j++) {
          byInputs[to + i * r + j] += byF * work[f + 1 + j] + byS * work[s + 1 + j];
        }
      }
    }
    for (let i = 1; i < r; i++) {
      for (let j = 0; j < i; j++) {
        byInputs[to + j * r + i] = byInputs[to + i * r + j];
      }
    }
  }

  /** The gradient of ½ tr(W E) by the inputs, with W held still. */
  private differentiateRecords(
    { independent, groups }: TimeCourse,
    work: Float64Array,
    directions: Directions,
    at: number,
    width: number,
  ): void {
    const { count, randomCount: r } = directions;
    this.alongPrediction = withRoom(this.alongPrediction, r);
    this.alongSd = withRoom(this.alongSd, r);
    const { inputCovariance, inputGradient, alongPrediction, alongSd } = this;
    for (const group of groups) {
      this.loadGroup(group, work, directions, at).addInformationGradient(inputCovariance, inputGradient);
    }
    for (const record of independent) {
      const f = at + record.node * width;
      const s = f + width;
      const { share, byPrediction, bySd } = this.shareOf(record, work[f], work[s]);
      if (share === 0) {
        continue;
      }
      const precision = share / (work[s] * work[s]);
      let trace = 0;
      for (let i = 0; i < r; i++) {
        let byF = 0;
        let byS = 0;
        for (let j = 0; j < r; j++) {
          byF += inputCovariance[i * r + j] * work[f + 1 + j];
          byS += inputCovariance[i * r + j] * work[s + 1 + j];
        }
        alongPrediction[i] = byF *= precision;
        alongSd[i] = byS *= 2 * precision;
        trace += byF * work[f + 1 + i] + byS * work[s + 1 + i];
      }
      const alongF = (trace * byPrediction) / 2;
      const alongS = trace * (bySd / 2 - 1 / work[s]);
      for (let k = 0; k < count; k++) {
        let sum = alongF * work[f + 1 + k] + alongS * work[s + 1 + k];
        for (let j = 0; j < r; j++) {
          const entry = 1 + count + (j <= k ? ((k * (k + 1)) >> 1) + j : ((j * (j + 1)) >> 1) + k);
          sum += alongPrediction[j] * work[f + entry] + alongSd[j] * work[s + entry];
        }
        inputGradient[k] += sum;
      }
    }
  }
}
