import { censoredShare, type InformationShare, NONE, WHOLE } from './censoring.ts';
import type { Directions } from './directions.ts';
import { type JointDensity, withRoom } from './joint.ts';
import { isCertain } from './records.ts';
import { type Piece, RecordKind, type ScoredRecord, type Unit } from './unit.ts';

/** Whether each of a unit's records has a prediction and an SD. */
export function isContinuous({ gaussian, pieces }: Unit): boolean {
  return (
    gaussian ||
    pieces.every(({ records }) =>
      records.every(({ kind }) => kind === RecordKind.measured || kind === RecordKind.censored),
    )
  );
}

/**
 * The expected information on a continuous unit's effects, which FOCEI puts in place of the Hessian:
 *
 *     H = I + J' E J,    E = Σ (f′ f′' + 2 s′ s′') / s²
 *
 * f and s are a record's prediction and SD, ′ is the gradient by the model's inputs, and J is the inputs' Jacobian by
 * the effects. A censored value adds a share of its term. Both methods read what the joint density's last evaluation,
 * of order 2, left behind.
 */
export class ExpectedInformation {
  private readonly joint: JointDensity;
  /** E, piece after piece. */
  private byInputs: Float64Array = new Float64Array(0);
  /** W = J H⁻¹ J', then W f′ and W s′, then the gradient by the inputs. */
  private scratch: Float64Array = new Float64Array(0);
  private readonly moments = new Float64Array(4);

  constructor(joint: JointDensity) {
    this.joint = joint;
  }

  /** Writes H. */
  write({ effectCount: q, pieces, power }: Unit, matrix: Float64Array): void {
    const { work } = this.joint;
    for (let k = 0; k < q * q; k++) {
      matrix[k] = 0;
    }
    for (let k = 0; k < q; k++) {
      matrix[k * q + k] = 1;
    }
    for (let index = 0, at = 0, to = 0; index < pieces.length; index++) {
      const piece = pieces[index];
      const directions = this.joint.directionsOf(piece);
      const { randomCount: r, effectSlopes, inputsSize, stageSize } = directions;
      const { width } = directions.kernel(2);
      this.byInputs = withRoom(this.byInputs, to + r * r);
      this.sumRecords(piece, r, at + stageSize, width, power, to);
      for (const a of effectSlopes) {
        const row = piece.variableOf[a.variable] * q;
        const slope = work[at + inputsSize + a.slot];
        for (const b of effectSlopes) {
          matrix[row + piece.variableOf[b.variable]] +=
            slope * this.byInputs[to + a.direction * r + b.direction] * work[at + inputsSize + b.slot];
        }
      }
      at += stageSize + piece.design.nodeCount * width;
      to += r * r;
    }
  }

  /** After `write`, adds the gradient of ½ log det H by the unit's point, given H⁻¹. */
  addGradient(unit: Unit, inverse: Float64Array, gradient: Float64Array): void {
    const { work } = this.joint;
    const { effectCount: q, pieces, power } = unit;
    for (let index = 0, at = 0, from = 0; index < pieces.length; index++) {
      const piece = pieces[index];
      const { variableOf } = piece;
      const directions = this.joint.directionsOf(piece);
      const { count, randomCount: r, slopes, effectSlopes, bends, stageSize } = directions;
      const { width } = directions.kernel(2);
      const links = at + directions.inputsSize;
      const byInput = r * r + 2 * r;
      this.scratch = withRoom(this.scratch, byInput + count);
      const { scratch, byInputs } = this;
      for (let k = 0; k < byInput + count; k++) {
        scratch[k] = 0;
      }
      for (const a of effectSlopes) {
        const row = variableOf[a.variable] * q;
        for (const b of effectSlopes) {
          scratch[a.direction * r + b.direction] +=
            work[links + a.slot] * inverse[row + variableOf[b.variable]] * work[links + b.slot];
        }
      }
      this.differentiateRecords(piece, directions, at + stageSize, width);
      for (const { direction, variable, slot } of slopes) {
        gradient[variableOf[variable]] += power * scratch[byInput + direction] * work[links + slot];
      }
      // J moves too: tr(H⁻¹ J' E dJ).
      for (const { direction, variable, effect, slot } of bends) {
        const row = variableOf[effect] * q;
        let sum = 0;
        for (const b of effectSlopes) {
          sum +=
            byInputs[from + direction * r + b.direction] * work[links + b.slot] * inverse[row + variableOf[b.variable]];
        }
        gradient[variableOf[variable]] += sum * work[links + slot];
      }
      at += stageSize + piece.design.nodeCount * width;
      from += r * r;
    }
  }

  private shareOf(record: ScoredRecord, prediction: number, sd: number): InformationShare {
    if (record.kind === RecordKind.censored) {
      return censoredShare(record, prediction, sd, this.moments);
    }
    return isCertain(record.value, prediction, sd) ? NONE : WHOLE;
  }

  private sumRecords({ records }: Piece, r: number, at: number, width: number, power: number, to: number): void {
    const { work } = this.joint;
    const { byInputs } = this;
    for (let k = 0; k < r * r; k++) {
      byInputs[to + k] = 0;
    }
    for (const record of records) {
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
  private differentiateRecords({ records }: Piece, directions: Directions, at: number, width: number): void {
    const { work } = this.joint;
    const { scratch } = this;
    const { count, randomCount: r } = directions;
    const wf = r * r;
    const ws = wf + r;
    const byInput = ws + r;
    for (const record of records) {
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
          byF += scratch[i * r + j] * work[f + 1 + j];
          byS += scratch[i * r + j] * work[s + 1 + j];
        }
        scratch[wf + i] = byF *= precision;
        scratch[ws + i] = byS *= 2 * precision;
        trace += byF * work[f + 1 + i] + byS * work[s + 1 + i];
      }
      const alongF = (trace * byPrediction) / 2;
      const alongS = trace * (bySd / 2 - 1 / work[s]);
      for (let k = 0; k < count; k++) {
        let sum = alongF * work[f + 1 + k] + alongS * work[s + 1 + k];
        for (let j = 0; j < r; j++) {
          const entry = 1 + count + (j <= k ? ((k * (k + 1)) >> 1) + j : ((j * (j + 1)) >> 1) + k);
          sum += scratch[wf + j] * work[f + entry] + scratch[ws + j] * work[s + entry];
        }
        scratch[byInput + k] += sum;
      }
    }
  }
}
