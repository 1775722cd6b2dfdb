import { namesIn } from '../../model/expression/expression.ts';
import { branch, type Stream } from '../../numerics/random.ts';
import { allocate } from '../../numerics/slab.ts';
import { type Batch, candidateStream, countMoves, failSubject, groupStream, isPooled, visitsLived } from '../batch.ts';
import { codeCategories } from '../categories.ts';
import { shiftAt } from '../intercurrent/timing.ts';
import { outputDefinition } from '../outputs.ts';
import { isBeforeDose } from '../plan.ts';
import type { RecordOrder } from '../subject-schedule.ts';
import { hasOwnTimes } from '../subjects/visits.ts';
import type { DrawFault, Sampler, SeriesDraw } from './series.ts';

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

interface ExtraRecord {
  readonly time: number;
  /** Where the kernel wrote its numbers. */
  readonly out: Float64Array;
  readonly offset: number;
  readonly address: readonly number[];
  readonly after: number;
}

/** Turns what the kernel wrote for a batch into its recorded values. */
export class Observer {
  readonly out: Float64Array;
  private readonly batch: Batch;
  private readonly width: number;
  private readonly otherOffsets: readonly Int32Array[];
  private readonly observed: readonly ObservedSeries[];
  private readonly ownTimes: boolean;

  constructor(batch: Batch, recordOrder: RecordOrder, samplers: readonly Sampler[]) {
    const { plan, group } = batch;
    const screened = group.inclusion && isPooled(plan) ? namesIn(group.inclusion).map(({ name }) => name) : [];
    this.batch = batch;
    this.width = recordOrder.width;
    this.otherOffsets = recordOrder.otherOffsets;
    this.out = new Float64Array(batch.capacity * recordOrder.width);
    this.ownTimes = hasOwnTimes(group);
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
      const { visits, isShifted, screeningBase } = observed[index];
      if (!this.ownTimes && !isShifted && !screeningBase) {
        this.drawAsPlanned(index);
        continue;
      }
      for (let lane = 0; lane < batch.count; lane++) {
        this.draw(lane, index, 0, visitsLived(batch, lane, visits));
      }
    }
  }

  /** For a series that every subject has at the same times and from one stream, so that little changes between them. */
  private drawAsPlanned(index: number): void {
    const { batch, width } = this;
    const { sampler, series, visits, stream } = this.observed[index];
    series.stream = stream;
    series.from = 0;
    for (let lane = 0; lane < batch.count; lane++) {
      series.outAt = lane * width;
      series.valuesAt = lane * visits.length;
      series.subject = batch.candidates[lane];
      series.to = visitsLived(batch, lane, visits);
      const fault = sampler.draw(series);
      if (fault) {
        this.fail(lane, index, series, fault);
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
    if (series.beforeDose === beforeDose && !series.troughs) {
      return batch.values[index];
    }
    const own = this.observed[index].series.offsets;
    const offsets = this.otherOffsets[index].map((other, record) =>
      isBeforeDose(series, record) === beforeDose ? own[record] : other,
    );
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
    if (this.ownTimes) {
      const at = lane * batch.group.visits.length;
      for (let record = Math.max(from - 1, 0); record < to; record++) {
        series.times[record] = batch.visitTimes[at + visits[record]];
      }
    }
    let unmoved = to;
    while (this.ownTimes && unmoved > from && countMoves(batch, lane, visits[unmoved - 1]) > 0) {
      unmoved--;
    }
    if (screeningBase && from === 0 && unmoved > 0) {
      this.sample(lane, index, branch(screeningBase, batch.replicate), 0, 1);
      this.sample(lane, index, own.stream, 1, unmoved);
    } else {
      this.sample(lane, index, own.stream, from, unmoved);
    }
    // A record that set off a delay is taken again with the dose, and must not have the same error again.
    for (let record = unmoved; record < to; record++) {
      this.sample(lane, index, branch(own.stream, countMoves(batch, lane, visits[record])), record, record + 1);
    }
    this.shift(lane, index, series.values, from, to);
  }

  /** Draws a record that only a moved decision takes. The `after` records of its series that precede it must be drawn. */
  drawExtra(lane: number, index: number, { time, out, offset, address, after }: ExtraRecord): number {
    const { batch } = this;
    const { series, visits, stream } = this.observed[index];
    // A Markov chain goes on from the record before.
    const record = Math.min(after, 1);
    const values = Float64Array.of(series.values[lane * visits.length + after - 1], 0);
    const times = [record > 0 ? batch.visitTimes[lane * batch.group.visits.length + visits[after - 1]] : time, time];
    const subject = batch.candidates[lane];
    const extra = { out, outAt: offset, offsets: [0, 0], times, stream, subject, values, valuesAt: 0, from: 0, to: 0 };
    this.sample(lane, index, address.reduce(branch, stream), record, record + 1, extra);
    return values[record] + shiftAt(batch, lane, batch.group.series[index].output, time);
  }

  private shift(lane: number, index: number, values: Float64Array, from: number, to: number): void {
    const { batch } = this;
    const { visits, isShifted } = this.observed[index];
    for (let record = from; isShifted && record < to; record++) {
      const time = batch.visitTimes[lane * batch.group.visits.length + visits[record]];
      values[lane * visits.length + record] += shiftAt(batch, lane, batch.group.series[index].output, time);
    }
  }

  private sample(
    lane: number,
    index: number,
    stream: Stream,
    from: number,
    to: number,
    series: SeriesDraw = this.observed[index].series,
  ): void {
    const { sampler } = this.observed[index];
    series.stream = stream;
    series.from = from;
    series.to = to;
    const fault = sampler.draw(series);
    if (fault) {
      this.fail(lane, index, series, fault);
    }
  }

  private fail(lane: number, index: number, { times }: SeriesDraw, fault: DrawFault): never {
    const { name, place } = outputDefinition(this.batch.plan, this.batch.group.series[index].output);
    return failSubject(this.batch, lane, {
      place: fault.place ?? place,
      time: times[fault.record],
      reason: `'${name}' ${fault.reason}`,
    });
  }
}
