import { branch, normalAt, type Stream, uniformAt } from '../../numerics/random.ts';
import { type Batch, groupStream } from '../batch.ts';
import type { Dosing } from '../dosing/doses.ts';
import type { RecordOrder } from '../subject-schedule.ts';

/** The records of one output, or the doses of one treatment: where each is among a subject's rows. */
interface RowSeries {
  readonly base: Stream;
  readonly positions: Int32Array;
}

/** The random numbers that the model's own code reads: all of its draws for each record, and then for each dose. */
export class RowDraws {
  /** By lane, `width` numbers each. */
  readonly values: Float64Array;
  readonly width: number;
  private readonly series: readonly RowSeries[];

  constructor(
    private readonly batch: Batch,
    { order, records }: RecordOrder,
    { doses, positions }: Dosing,
  ) {
    const { plan, group, capacity } = batch;
    this.width = (order.length + doses.length) * plan.model.draws.length;
    this.values = new Float64Array(capacity * this.width);
    this.series = [
      ...group.series.map(({ output }, index) => ({
        base: groupStream(batch, 'record draws', plan.outputs[output].name),
        positions: records[index],
      })),
      ...positions.map((own, treatment) => ({
        base: groupStream(batch, 'dose draws', treatment),
        positions: own.map((position) => order.length + position),
      })),
    ];
  }

  draw(): void {
    const { batch, values, width } = this;
    const { draws } = batch.plan.model;
    for (const { base, positions } of this.series) {
      const ofReplicate = branch(base, batch.replicate);
      for (const [index, { distribution }] of draws.entries()) {
        const stream = branch(ofReplicate, index);
        const drawAt = distribution === 'normal' ? normalAt : uniformAt;
        for (let lane = 0; lane < batch.count; lane++) {
          for (let row = 0; row < positions.length; row++) {
            values[lane * width + positions[row] * draws.length + index] = drawAt(stream, batch.candidates[lane], row);
          }
        }
      }
    }
  }
}
