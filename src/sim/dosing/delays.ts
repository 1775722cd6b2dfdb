/**
 * A delay changes when things happen, which a subject's timeline fixes. So a subject whose rules delay a dose is solved
 * again, on a timeline of their own. As every draw has an address, all that came before the delay stays as it was.
 */
import type { Kernel, SubjectJob } from '../../model/kernel/kernel.ts';
import { buildSimulatedSchedule } from '../../model/simulated-rows.ts';
import { firstWhere } from '../../numerics/binary-search.ts';
import { isBefore, sameTime } from '../../numerics/same-time.ts';
import { delayOf } from '../../trial/prescriptions.ts';
import { type Batch, countMoves } from '../batch.ts';
import type { RowDraws } from '../observation/draws.ts';
import type { Observer } from '../observation/observer.ts';
import type { Sampler } from '../observation/series.ts';
import { isBeforeDose } from '../plan.ts';
import { historyOf, type RecordOrder, requestOf } from '../subject-schedule.ts';
import { isIrregular } from '../subjects/visits.ts';
import type { Dosing } from './doses.ts';
import type { DosingRules, Reading, Titrator } from './titration.ts';

interface BatchParts {
  readonly batch: Batch;
  readonly recordOrder: RecordOrder;
  readonly dosing: Dosing;
  readonly observer: Observer;
  readonly draws: RowDraws | undefined;
  readonly rules: DosingRules;
  readonly samplers: readonly Sampler[];
  readonly kernel: Kernel;
}

/** One record on a delayed subject's timeline. */
interface TimedRecord {
  readonly time: number;
  /** Its place in the group's order. For an extra record, that of the planned one in whose stead it is taken. */
  readonly planned: number;
  /** For a record that is not taken as planned, what tells its draws from the planned ones. */
  readonly address?: readonly number[];
  /** Whether only a moved decision takes it. It is then no record of the trial. */
  readonly isExtra: boolean;
  /** Its place on the timeline, and where the kernel writes its numbers. */
  index: number;
  offset: number;
  readonly decisions: ((out: Float64Array) => void)[];
}

/** Gives the subjects whose doses are delayed their own times and timelines. */
export class DelayedCourses {
  /** The visits that follow a dose, and by lane and then visit their times had nothing been delayed. */
  private readonly following: readonly number[];
  private readonly unmoved: Float64Array;

  constructor(private readonly parts: BatchParts) {
    const { group, visitTimes } = parts.batch;
    this.following = [...group.visits.keys()].filter((visit) => group.visits[visit].follows);
    this.unmoved = new Float64Array(visitTimes.length);
  }

  /** Undoes the last batch's moves. The visits' windows must have been drawn. */
  begin(): void {
    const { group, count, visitTimes } = this.parts.batch;
    for (const visit of this.following) {
      const planned = group.visits[visit];
      for (let cell = visit; cell < count * group.visits.length; cell += group.visits.length) {
        this.unmoved[cell] = visitTimes[cell] = isIrregular(planned) ? visitTimes[cell] : planned.time;
      }
    }
  }

  /** Takes up the delays that the rules ordered at this time, and drops the later ones, which are to be decided anew. */
  changeAt(lane: number, time: number): void {
    const { batch, rules } = this.parts;
    const { visits } = batch.group;
    const delays = [...batch.delays[lane].filter((delay) => !isBefore(time, delay.time)), ...rules.ordered[lane]];
    batch.delays[lane] = delays;
    for (const visit of this.following) {
      const cell = lane * visits.length + visit;
      batch.visitTimes[cell] = this.unmoved[cell] + delayOf(delays, visits[visit].follows);
    }
  }

  /** The kernel's job for a delayed subject. It works in their own order, and copies each record back to the group's. */
  jobFor(lane: number, planned: SubjectJob<unknown>): SubjectJob<unknown> {
    const { batch, recordOrder, dosing, observer, samplers, kernel } = this.parts;
    const { order, starts } = recordOrder;
    const records = this.layOut(lane);
    const sizeOf = (record: TimedRecord): number => samplers[order[record.planned].channel].nodes.length;
    let width = 0;
    for (const record of records) {
      record.offset = width;
      width += sizeOf(record);
    }
    const out = new Float64Array(width);
    const positions = dosing.positionsInOrder(lane);
    const factors = planned.doseFactors as Float64Array;
    const doseFactors = Float64Array.from(positions, (position) => factors[position]);
    const history = historyOf(batch, lane, dosing);
    const doses = positions.map((position) => ({ ...history.doses[position], time: dosing.timeOf(lane, position) }));
    const requests = records.map((record) => requestOf(order[record.planned], record.time));
    return {
      ...planned,
      timeline: kernel.prepare(buildSimulatedSchedule(batch.plan.model, { ...history, doses }, requests)),
      doseFactors,
      draws: this.parts.draws?.rearranged(lane, [
        ...records.map(({ planned: row, address }) => ({ row, series: order[row].series, address })),
        ...positions.map((position) => ({ row: order.length + position })),
      ]),
      drawsAt: 0,
      out,
      outAt: 0,
      afterRecord(index): void {
        const record = records[index];
        for (let node = record.isExtra ? -1 : sizeOf(record) - 1; node >= 0; node--) {
          observer.out[planned.outAt + starts[record.planned] + node] = out[record.offset + node];
        }
        for (const decide of record.decisions) {
          decide(out);
          for (let dose = 0; dose < positions.length; dose++) {
            doseFactors[dose] = factors[positions[dose]];
          }
        }
      },
    };
  }

  /** The subject's records in order of time, each with the decisions that are taken once it is written. */
  private layOut(lane: number): TimedRecord[] {
    const { batch, recordOrder, rules, observer } = this.parts;
    const { order } = recordOrder;
    const records = order.map(({ visit }, planned): TimedRecord => {
      const time = batch.visitTimes[lane * batch.group.visits.length + visit];
      const moves = countMoves(batch, lane, visit);
      const address = moves > 0 ? [moves, planned] : undefined;
      return { time, planned, address, isExtra: false, index: 0, offset: 0, decisions: [] };
    });
    const decisions = rules.titrators.flatMap((titrator) =>
      titrator.titration.visits.map((_, decision) => this.findRecords(lane, titrator, decision, records)),
    );
    const side = ({ planned }: TimedRecord): number => Number(!order[planned].beforeDose);
    const sorted = records.toSorted((a, b) => (sameTime(a.time, b.time) ? side(a) - side(b) : a.time - b.time));
    for (const [index, record] of sorted.entries()) {
      record.index = index;
    }
    for (const { titrator, decision, own, isMissed } of decisions) {
      const last = own.flatMap((record) => record ?? []).reduce((a, b) => (b.index > a.index ? b : a));
      last.decisions.push((out) => {
        const readings = titrator.titration.series.map((series, read): Reading => {
          const record = own[read];
          const count = countUntil(recordOrder.records[series], records, record ?? last);
          if (!record?.isExtra) {
            return { count, isCurrent: record !== undefined };
          }
          const { time, offset, address = [] } = record;
          const drawExtra = (): number =>
            observer.drawExtra(lane, series, { time, out, offset, address, after: count });
          return { count, isCurrent: true, drawExtra };
        });
        titrator.decide(lane, decision, last.time, readings, isMissed);
      });
    }
    return sorted;
  }

  /** The record of each series that a decision reads. Where there is none at its time, one is added to `records`. */
  private findRecords(
    lane: number,
    titrator: Titrator,
    decision: number,
    records: TimedRecord[],
  ): { titrator: Titrator; decision: number; own: (TimedRecord | undefined)[]; isMissed: boolean } {
    const { batch, recordOrder } = this.parts;
    const { visits, series: all } = batch.group;
    const { treatment, titration } = titrator;
    const delays = batch.delays[lane];
    const moves = delays.filter((delay) => delay.treatment === treatment && delay.decision <= decision);
    const due = moves.reduce((time, { by }) => time + by, visits[titration.visits[decision]].time);
    const dueAt = (visit: number): number => visits[visit].time + delayOf(delays, visits[visit].follows);
    const cellOf = (visit: number): number => lane * visits.length + visit;
    const own = titration.series.map((index, read) => {
      const { count, isCurrent } = titrator.planned[decision][read];
      if (!isCurrent) {
        return undefined;
      }
      const series = all[index];
      const found = series.visits.findIndex((visit) => sameTime(dueAt(visit), due));
      const visit = series.visits[found];
      // A moved decision cannot wait for a visit that is missed or late, or that comes after the dose that it decides.
      const isUsable = (): boolean =>
        !batch.missed[cellOf(visit)] &&
        (!isBeforeDose(series, count - 1) ||
          (isBeforeDose(series, found) && !isBefore(due, batch.visitTimes[cellOf(visit)])));
      if (found >= 0 && (moves.length === 0 || isUsable())) {
        return records[recordOrder.records[index][found]];
      }
      const isShared = (record: TimedRecord): boolean =>
        record.isExtra && recordOrder.order[record.planned].series === index && sameTime(record.time, due);
      const shared = records.slice(recordOrder.order.length).find(isShared);
      if (shared) {
        return shared;
      }
      const planned = recordOrder.records[index][count - 1];
      const address = [0, treatment, decision, moves.length];
      records.push({ time: due, planned, address, isExtra: true, index: 0, offset: 0, decisions: [] });
      return records[records.length - 1];
    });
    return {
      titrator,
      decision,
      own,
      isMissed: moves.length === 0 && batch.missed[cellOf(titration.visits[decision])] > 0,
    };
  }
}

/** How many of a series' records, which stand at these places in the group's order, come no later than `last`. */
function countUntil(places: Int32Array, records: readonly TimedRecord[], last: TimedRecord): number {
  return firstWhere(0, places.length, (record) => records[places[record]].index > last.index);
}
