import { namesIn } from '../../model/expression/expression.ts';
import { branch, type Stream } from '../../numerics/random.ts';
import { allocate } from '../../numerics/slab.ts';
import { type Batch, candidateStream, failSubject, groupStream, isPooled, visitsLived } from '../batch.ts';
import { codeCategories } from '../categories.ts';
import { shiftAt } from '../intercurrent/timing.ts';
import { outputDefinition } from '../outputs.ts';
import type { RecordOrder } from '../subject-schedule.ts';
import { hasWindows } from '../subjects/visits.ts';
import type { Sampler, SeriesDraw } from './series.ts';

interface ObservedSeries {
  readonly sampler: Sampler;
  readonly series: SeriesDraw & { readonly times: Float64Array };
  readonly visits: readonly number[];
  /** Whether an intercurrent event adds to it. */
  readonly isShifted: boolean;
  readonly base: Stream;
  /** A candidate is screened once, so the value that `inclusion` saw is the same in whichever groups they join. */
  readonly screeningBase?: Stream;
  stream: Stream;
}

/** Turns what the kernel wrote for a batch into its recorded values. */
export class Observer {
  readonly out: Float64Array;
  private readonly batch: Batch;
  private readonly width: number;
  private readonly otherOffsets: readonly Int32Array[];
  private readonly observed: readonly ObservedSeries[];
  private readonly windows: boolean;

  constructor(batch: Batch, recordOrder: RecordOrder, samplers: readonly Sampler[]) {
    const { plan, group } = batch;
    const screened = group.inclusion && isPooled(plan) ? namesIn(group.inclusion).map(({ name }) => name) : [];
    this.batch = batch;
    this.width = recordOrder.width;
    this.otherOffsets = recordOrder.otherOffsets;
    this.out = new Float64Array(batch.capacity * recordOrder.width);
    this.windows = hasWindows(group);
    this.observed = group.series.map(({ output, visits }, index) => {
      const { name } = plan.outputs[output];
      const stream = groupStream(batch, 'observation', name);
      const series = {
        out: this.out,
        outAt: 0,
        offsets: recordOrder.offsets[index],
        times: Float64Array.from(visits, (visit) => group.visits[visit].time),
        stream,
        subject: 0,
        values: batch.values[index],
        valuesAt: 0,
        from: 0,
        to: 0,
      };
      const screeningBase = screened.includes(name) ? candidateStream(batch, 'screening', name) : undefined;
      const isShifted = group.intercurrent.some(({ shifts }) => shifts.some((shift) => shift.index === output));
      return { sampler: samplers[output], series, visits, isShifted, base: stream, screeningBase, stream };
    });
  }

  /** Branches the streams to the batch's replicate, which must come before any draw. */
  begin(): void {
    for (const own of this.observed) {
      own.stream = branch(own.base, this.batch.replicate);
    }
  }

  /** Draws every series of every subject, up to their terminal event. */
  drawAll(): void {
    const { batch, observed } = this;
    for (let index = 0; index < observed.length; index++) {
      const { visits } = observed[index];
      for (let lane = 0; lane < batch.count; lane++) {
        this.draw(lane, index, 0, visitsLived(batch, lane, visits));
      }
    }
  }

  drawLane(lane: number): void {
    for (const [index, { visits }] of this.observed.entries()) {
      this.draw(lane, index, 0, visitsLived(this.batch, lane, visits));
    }
  }

  /**
   * A variable's series just before the doses, or just after them, by lane and then visit. The side that is not recorded
   * need not be finite, as the log of a concentration before the first dose is not.
   */
  onSide(index: number, beforeDose: boolean): Float64Array {
    const { batch, out, width } = this;
    const series = batch.group.series[index];
    if (series.beforeDose === beforeDose) {
      return batch.values[index];
    }
    const offsets = this.otherOffsets[index];
    const { categories } = outputDefinition(batch.plan, series.output);
    const codes = categories && codeCategories(categories).codes;
    const values = allocate(Float64Array, batch.count * offsets.length);
    for (let lane = 0, cell = 0; lane < batch.count; lane++) {
      for (const offset of offsets) {
        values[cell++] = out[lane * width + offset];
      }
      this.shift(lane, index, values, 0, offsets.length);
    }
    return codes ? values.map((value) => codes[value]) : values;
  }

  draw(lane: number, index: number, from: number, to: number): void {
    const { batch } = this;
    const own = this.observed[index];
    const { series, visits, screeningBase } = own;
    series.outAt = lane * this.width;
    series.valuesAt = lane * visits.length;
    series.subject = batch.candidates[lane];
    if (this.windows) {
      const at = lane * batch.group.visits.length;
      for (let record = Math.max(from - 1, 0); record < to; record++) {
        series.times[record] = batch.visitTimes[at + visits[record]];
      }
    }
    if (screeningBase && from === 0 && to > 0) {
      this.sample(lane, index, branch(screeningBase, batch.replicate), 0, 1);
      this.sample(lane, index, own.stream, 1, to);
    } else {
      this.sample(lane, index, own.stream, from, to);
    }
    this.shift(lane, index, series.values, from, to);
  }

  private shift(lane: number, index: number, values: Float64Array, from: number, to: number): void {
    const { batch } = this;
    const { visits, isShifted } = this.observed[index];
    for (let record = from; isShifted && record < to; record++) {
      const time = batch.visitTimes[lane * batch.group.visits.length + visits[record]];
      values[lane * visits.length + record] += shiftAt(batch, lane, batch.group.series[index].output, time);
    }
  }

  private sample(lane: number, index: number, stream: Stream, from: number, to: number): void {
    const { sampler, series } = this.observed[index];
    series.stream = stream;
    series.from = from;
    series.to = to;
    const fault = sampler.draw(series);
    if (fault) {
      const { name, place } = outputDefinition(this.batch.plan, this.batch.group.series[index].output);
      failSubject(this.batch, lane, {
        place: fault.place ?? place,
        time: series.times[fault.record],
        reason: `'${name}' ${fault.reason}`,
      });
    }
  }
}
