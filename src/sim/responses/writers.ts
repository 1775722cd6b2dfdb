import type { Response } from '../../model/ir/responses.ts';
import type { EventClock } from '../../model/kernel/kernel.ts';
import { branch, gammaAt } from '../../numerics/random.ts';
import { type Batch, candidateStream, failSubject } from '../batch.ts';
import { justAfter, shiftAt } from '../intercurrent/timing.ts';
import type { Events } from '../observation/events.ts';
import type { FollowedEvent } from '../plan.ts';
import { CURED, hazardAtLevel, hazardBy, timeToReach } from './hazard.ts';
import type { ResponseNumbers } from './numbers.ts';

/** Strictly after `time`, a subject has another group's numbers of one response. */
export interface Switch {
  readonly time: number;
  readonly numbers: ResponseNumbers;
}

/** Writes one response into a batch. */
export interface ResponseWriter {
  /** For every subject, by the group's own numbers. */
  writeAll(): void;
  /** For one subject again, whose switches are in order of time, and with their shifts. */
  rewrite(lane: number, switches: readonly Switch[]): void;
}

export function createSeriesWriter(
  batch: Batch,
  { name, place, type }: Response,
  series: number,
  latent: Float64Array,
  own: ResponseNumbers,
): ResponseWriter {
  const { visits, output } = batch.group.series[series];
  const out = batch.values[series];
  const [count, latentCount] = [visits.length, own.own.rows.length];
  const thresholds = type === 'binary' ? 1 : own.width - 2;
  const isContinuous = type === 'continuous';
  const write = (
    { values, stride, width, own: { log } }: ResponseNumbers,
    from: number,
    to: number,
    first: number,
  ): void => {
    for (let lane = from; lane < to; lane++) {
      for (let record = first; record < count; record++) {
        const z = latent[lane * latentCount + record];
        const at = lane * stride + record * width;
        let value = 0;
        if (isContinuous) {
          value = values[at] + values[at + 1] * z;
        } else {
          for (let threshold = 0; threshold < thresholds; threshold++) {
            value += +(z > values[at + threshold]);
          }
        }
        if (log) {
          value = Math.exp(value);
          if (value === Infinity) {
            const reason = `'${name}' is infinite: with 'scale: log', 'mean' and 'sd' are those of the logarithm`;
            failSubject(batch, lane, { place, reason });
          }
        }
        out[lane * count + record] = value;
      }
    }
  };
  return {
    writeAll: () => write(own, 0, batch.count, 0),
    rewrite(lane, switches) {
      const timeOf = (record: number): number => batch.visitTimes[lane * batch.group.visits.length + visits[record]];
      write(own, lane, lane + 1, 0);
      let first = 0;
      for (const { time, numbers } of switches) {
        while (first < count && timeOf(first) < justAfter(time)) {
          first++;
        }
        write(numbers, lane, lane + 1, first);
      }
      for (let record = 0; record < count; record++) {
        out[lane * count + record] += shiftAt(batch, lane, output, timeOf(record));
      }
    },
  };
}

export function createEventWriter(
  batch: Batch,
  events: Events,
  { event, until, horizon = until }: FollowedEvent,
  levels: Float64Array,
  own: ResponseNumbers,
): ResponseWriter {
  const { counts, times } = events.processes[event];
  return {
    writeAll() {
      const { values, stride } = own;
      for (let lane = 0, at = 0; lane < batch.count; lane++, at += stride) {
        const time = timeToReach(values, at, hazardAtLevel(levels[lane], values[at + CURED]));
        times[lane] = time;
        counts[lane] = +(time < horizon);
      }
    },
    rewrite(lane, switches) {
      times[lane] = switchedTime(lane, levels[lane], own, switches);
      counts[lane] = +(times[lane] < horizon);
    },
  };
}

/** The time of an event whose hazard becomes another group's at each switch. The hazard spent until then still counts. */
function switchedTime(lane: number, firstLevel: number, own: ResponseNumbers, switches: readonly Switch[]): number {
  let { values } = own;
  let at = lane * own.stride;
  let level = firstLevel;
  // How much more hazard the subject has spent than one who always had the present numbers.
  let lead = 0;
  let time = timeToReach(values, at, hazardAtLevel(level, values[at + CURED]));
  for (const { time: from, numbers } of switches) {
    if (time <= from) {
      break;
    }
    const start = Math.max(from, 0);
    const spent = lead + hazardBy(values, at, start);
    const [before, after] = [values[at + CURED], numbers.values[lane * numbers.stride + CURED]];
    // Survivors keep their rank among the survivors, so that another share of cured makes nobody fail at the switch.
    level *= (after + (1 - after) * Math.exp(-spent)) / (before + (1 - before) * Math.exp(-spent));
    values = numbers.values;
    at = lane * numbers.stride;
    lead = spent - hazardBy(values, at, start);
    time = Math.max(timeToReach(values, at, hazardAtLevel(level, after) - lead), start);
  }
  return time;
}

export function createRecurrentWriter(
  batch: Batch,
  { name }: Response,
  events: Events,
  { event, until, horizon = until }: FollowedEvent,
  own: ResponseNumbers,
  lifeOf: (lane: number) => number,
): ResponseWriter {
  const base = candidateStream(batch, 'frailty', name);
  const clocks = Array.from({ length: batch.capacity }, (_, lane) => events.clockFor(lane) as EventClock);
  const rewrite = (lane: number, switches: readonly Switch[]): void => {
    const clock = clocks[lane];
    const dispersion = own.values[lane * own.stride + 1];
    const stream = branch(base, batch.replicate);
    const frailty = dispersion > 0 ? dispersion * gammaAt(stream, batch.candidates[lane], 1 / dispersion) : 1;
    events.processes[event].counts[lane] = 0;
    const last = Math.min(horizon, lifeOf(lane));
    let gap = clock.nextGap(event);
    for (let piece = 0, time = 0; piece <= switches.length; piece++) {
      const { values, stride } = piece === 0 ? own : switches[piece - 1].numbers;
      const rate = frailty * values[lane * stride];
      const end = piece < switches.length ? Math.min(Math.max(switches[piece].time, 0), last) : last;
      // An event at the very end of a piece may be the one that caused the switch.
      while (time + gap / rate <= end) {
        time += gap / rate;
        clock.happened(event, time);
        gap = clock.nextGap(event);
      }
      gap -= rate * (end - time);
      time = end;
    }
  };
  return {
    writeAll() {
      for (let lane = 0; lane < batch.count; lane++) {
        rewrite(lane, []);
      }
    },
    rewrite,
  };
}
