import { branch, normalAt, type Stream, uniformAt } from '../../numerics/random.ts';
import { isBefore } from '../../numerics/same-time.ts';
import { type Batch, candidateStream, groupStream, isPooled } from '../batch.ts';
import type { Dosing } from '../dosing/doses.ts';
import { keptDraws, type RecordOrder, screenedSeries } from '../subject-schedule.ts';

const DRAW_AT = { normal: normalAt, uniform: uniformAt };

/** Some of the model's draws on some of a subject's rows. A row's address is its place in `positions`. */
interface RowSeries {
  readonly base: Stream;
  /** Among the records, and then the doses. */
  readonly positions: ArrayLike<number>;
  readonly draws: readonly number[];
}

/** Where the subject's first row is. With no row at all, the kernel reads the last record's draws. */
function firstRow({ group }: Batch, { order }: RecordOrder, { doses }: Dosing): number {
  const record = order.findIndex(({ closesRow }) => closesRow);
  if (record < 0 || doses.length === 0) {
    return record >= 0 ? record : order.length - (doses.length > 0 ? 0 : 1);
  }
  const { time } = group.visits[order[record].visit];
  const isFirst = order[record].beforeDose ? !isBefore(doses[0].time, time) : isBefore(time, doses[0].time);
  return isFirst ? record : order.length;
}

/** The random numbers that the model's own code reads: all of its draws for each record, and then for each dose. */
export class RowDraws {
  /** By lane, `width` numbers each. */
  readonly values: Float64Array;
  readonly width: number;
  /** A later one writes over an earlier one. */
  private readonly series: readonly RowSeries[];
  /** For each of the group's series, the stream of the records that a delay moves or adds. */
  private readonly movedBases: readonly Stream[];

  constructor(
    private readonly batch: Batch,
    recordOrder: RecordOrder,
    dosing: Dosing,
  ) {
    const { plan, group, capacity } = batch;
    const { order, records } = recordOrder;
    const draws = [...plan.model.draws.keys()];
    const screened = isPooled(plan) ? screenedSeries(plan, group) : [];
    this.width = (order.length + dosing.doses.length) * draws.length;
    this.values = new Float64Array(capacity * this.width);
    this.movedBases = group.series.map(({ output }) =>
      groupStream(batch, 'moved record draws', plan.outputs[output].name),
    );
    this.series = [
      ...group.series.flatMap((series, index) => {
        const { name } = plan.outputs[series.output];
        const own = { base: groupStream(batch, 'record draws', name), positions: records[index], draws };
        // A candidate is screened once, whichever groups they join.
        const first = { base: candidateStream(batch, 'screening', name), positions: [records[index][0]], draws };
        return screened.includes(series) ? [own, first] : own;
      }),
      ...dosing.positions.map((own, treatment) => ({
        base: groupStream(batch, 'dose draws', treatment),
        positions: own.map((position) => order.length + position),
        draws,
      })),
      // What the first row draws and keeps belongs to the candidate, whichever dose or record that row is.
      {
        base: candidateStream(batch, 'first row'),
        positions: [firstRow(batch, recordOrder, dosing)],
        draws: keptDraws(plan.model),
      },
    ];
  }

  /** One subject's draws for these rows, in this order. A record with an `address` gets new ones. */
  rearranged(
    lane: number,
    rows: readonly { row: number; series?: number; address?: readonly number[] }[],
  ): Float64Array {
    const { batch, values, width } = this;
    const all = batch.plan.model.draws;
    const own = new Float64Array(rows.length * all.length);
    for (const [place, { row, series = 0, address }] of rows.entries()) {
      const stream = address?.reduce(branch, branch(this.movedBases[series], batch.replicate));
      for (const [index, { distribution }] of all.entries()) {
        own[place * all.length + index] = stream
          ? DRAW_AT[distribution](stream, batch.candidates[lane], index)
          : values[lane * width + row * all.length + index];
      }
    }
    return own;
  }

  draw(): void {
    const { batch, values, width } = this;
    const all = batch.plan.model.draws;
    for (const { base, positions, draws } of this.series) {
      for (const index of draws) {
        const stream = branch(branch(base, batch.replicate), index);
        const drawAt = DRAW_AT[all[index].distribution];
        for (let lane = 0; lane < batch.count; lane++) {
          for (let row = 0; row < positions.length; row++) {
            values[lane * width + positions[row] * all.length + index] = drawAt(stream, batch.candidates[lane], row);
          }
        }
      }
    }
  }
}
