import type { EventProcess, Named } from '../../model/ir/model.ts';
import type { EventClock } from '../../model/kernel/kernel.ts';
import { branch, type Stream, uniformAt } from '../../numerics/random.ts';
import { type Batch, failSubject, groupStream } from '../batch.ts';
import type { SimulationPlan } from '../plan.ts';

/** More events than this for one subject mean a hazard that has run away. */
const MOST_EVENTS = 100_000;

export function eventDefinition(
  { model, events }: Pick<SimulationPlan, 'model' | 'events'>,
  event: number,
): Named & EventProcess {
  return model.observations[events[event]] as Named & EventProcess;
}

/** One event output's times in a batch. Each lane has room for `room` of them, which grows as needed. */
export interface EventTimes {
  readonly counts: Int32Array;
  times: Float64Array;
  room: number;
}

interface EventDraw extends EventTimes {
  /** 0 for an event that the group does not follow. */
  readonly most: number;
  readonly terminal: boolean;
  readonly base: Stream;
  stream: Stream;
}

/** The cumulative hazard between events is a standard exponential, whatever the hazard; the kernel finds the times. */
export class Events {
  /** For each of the plan's events. */
  readonly processes: readonly EventDraw[];

  constructor(private readonly batch: Batch) {
    const { plan, group, capacity } = batch;
    this.processes = plan.events.map((_, event) => {
      const { name, maxEvents } = eventDefinition(plan, event);
      const followed = group.followed.find((candidate) => candidate.event === event);
      const terminal = followed?.terminal ?? false;
      const most = !followed ? 0 : terminal ? 1 : Math.min(followed.most ?? maxEvents, MOST_EVENTS + 1);
      const base = groupStream(batch, 'event', name);
      return {
        counts: new Int32Array(capacity),
        times: new Float64Array(capacity),
        room: 1,
        most,
        terminal,
        base,
        stream: base,
      };
    });
  }

  begin(): void {
    if (this.processes.length > 0) {
      this.batch.endedAt.fill(Infinity);
    }
    for (const process of this.processes) {
      process.stream = branch(process.base, this.batch.replicate);
      process.counts.fill(0);
    }
  }

  /**
   * Clears a subject's events, for the kernel to find them again with a course that changes after `time`. It finds them
   * only to its tolerance, so the function returned puts back those until then: one of them may have caused the change.
   */
  restart(lane: number, time: number): () => void {
    const earlier = this.processes.map(({ counts, times, room }) =>
      times.slice(lane * room, lane * room + counts[lane]).filter((at) => at <= time),
    );
    for (const { counts } of this.processes) {
      counts[lane] = 0;
    }
    this.batch.endedAt[lane] = Infinity;
    return () => {
      for (const [index, { counts, times, room }] of this.processes.entries()) {
        times.set(earlier[index], lane * room);
        counts[lane] = Math.max(counts[lane], earlier[index].length);
      }
    };
  }

  clockFor(lane: number): EventClock | undefined {
    return this.processes.length > 0 ? new LaneClock(this.batch, this.processes, lane) : undefined;
  }
}

class LaneClock implements EventClock {
  constructor(
    private readonly batch: Batch,
    private readonly processes: readonly EventDraw[],
    private readonly lane: number,
  ) {}

  nextGap(index: number): number {
    const { counts, most, stream } = this.processes[index];
    const count = counts[this.lane];
    return count < most ? -Math.log(uniformAt(stream, this.batch.candidates[this.lane], count)) : Infinity;
  }

  happened(index: number, time: number): boolean {
    const process = this.processes[index];
    const count = process.counts[this.lane]++;
    if (count === process.room) {
      this.makeRoom(index, time);
    }
    process.times[this.lane * process.room + count] = time;
    if (process.terminal) {
      this.batch.endedAt[this.lane] = time;
    }
    return !process.terminal;
  }

  private makeRoom(index: number, time: number): void {
    const process = this.processes[index];
    const { times, room, counts } = process;
    if (room >= MOST_EVENTS) {
      const { name, place } = eventDefinition(this.batch.plan, index);
      const reason = `'${name}' is past the limit of ${MOST_EVENTS.toLocaleString('en')} events for one subject`;
      failSubject(this.batch, this.lane, { place, time, reason });
    }
    process.room = Math.min(4 * room, MOST_EVENTS);
    process.times = new Float64Array(counts.length * process.room);
    for (let lane = 0; lane < counts.length; lane++) {
      process.times.set(times.subarray(lane * room, lane * room + Math.min(counts[lane], room)), lane * process.room);
    }
  }
}
