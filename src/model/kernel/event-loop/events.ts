import { At } from '../code/layout.ts';
import type { EventClock } from '../kernel.ts';
import { EVENT_PRECISION } from '../solvers/watches.ts';
import type { HazardPrograms } from '../system/system.ts';
import { Action } from '../timeline.ts';
import { MOST_INTERRUPTIONS, type Run } from './run.ts';

function countEvent(run: Run, { name, place }: HazardPrograms): void {
  if (++run.interruptions > MOST_INTERRUPTIONS) {
    run.fail(`'${name}' has happened more than a million times in one subject`, place);
  }
}

/** Exponential times, for a subject whose whole timeline is the follow-up of one constant hazard. */
export function followAlone(run: Run, hazard: HazardPrograms, end: number): void {
  const { frame, job } = run;
  const { forecast, levelAt } = hazard.exact as NonNullable<HazardPrograms['exact']>;
  frame[At.time] = frame[At.elapsed] = run.interruptions = 0;
  run.cursor = job.timeline.entries.length;
  run.refresh();
  forecast(frame);
  const level = frame[levelAt];
  if (!(level >= 0 && level < Infinity)) {
    failHazard(run, hazard, level);
  }
  const clock = job.events as EventClock;
  for (let time = clock.nextGap(0) / level; time <= end && clock.happened(0, time); time += clock.nextGap(0) / level) {
    frame[At.time] = time;
    countEvent(run, hazard);
  }
}

export function follow(run: Run, hazard: HazardPrograms): void {
  run.frame[hazard.followed.at] = 1;
  run.following++;
  run.jumped = true;
  if (hazard.event !== undefined) {
    aimAtNextEvent(run, hazard, hazard.event, 0);
  }
}

export function unfollow(run: Run, hazard: HazardPrograms): void {
  const { frame } = run;
  if (!frame[hazard.followed.at]) {
    return;
  }
  frame[hazard.followed.at] = 0;
  frame[hazard.target.at] = Infinity;
  run.following--;
  run.jumped = true;
}

function aimAtNextEvent(run: Run, hazard: HazardPrograms, event: number, from: number): void {
  const gap = run.job.events?.nextGap(event) ?? Infinity;
  if (gap === Infinity) {
    unfollow(run, hazard);
  } else {
    run.frame[hazard.target.at] = from + gap;
  }
}

/** Ends the segment at the first event of a hazard with a closed form, if one comes before its stop. */
export function forecastEvents(run: Run): void {
  const { frame } = run;
  for (const hazard of run.system.hazards) {
    if (!frame[hazard.followed.at]) {
      continue;
    }
    let time = hasHappened(run, hazard) ? frame[At.time] : Infinity;
    if (hazard.exact) {
      hazard.exact.forecast(frame);
      const level = frame[hazard.exact.levelAt];
      if (!(level >= 0 && level < Infinity)) {
        failHazard(run, hazard, level);
      }
      if (frame[At.result] < time && level > 0) {
        time = Math.max(frame[At.result], frame[At.time]);
      }
    }
    if (time <= run.stop) {
      run.stop = time;
      run.due = hazard;
    }
  }
}

export function failHazard(run: Run, { name, place }: Pick<HazardPrograms, 'name' | 'place'>, value: number): never {
  return run.fail(`the hazard of '${name}' is ${value < 0 ? 'negative' : 'not finite'}`, place);
}

/** Adds the span's share to the cumulative hazards that have a closed form. */
export function accumulateHazards(run: Run): void {
  const { frame } = run;
  for (const hazard of run.system.hazards) {
    if (!hazard.exact || !frame[hazard.followed.at]) {
      continue;
    }
    hazard.exact.accumulate(frame);
    if (!Number.isFinite(frame[hazard.slot.at])) {
      failHazard(run, hazard, Number.NaN);
    }
  }
}

export function hasHappened({ frame }: Run, { target, slot }: HazardPrograms): boolean {
  return frame[slot.at] >= frame[target.at] * (1 - EVENT_PRECISION);
}

/** Tells the job of the events that happen now, and ends the walk if it says so. */
export function reportEvents(run: Run): void {
  const { frame, job } = run;
  for (const hazard of run.system.hazards) {
    if (hazard.event === undefined || !(hazard === run.due || hasHappened(run, hazard))) {
      continue;
    }
    countEvent(run, hazard);
    // What a leap has added beyond this event counts towards the next.
    frame[hazard.slot.at] = Math.max(frame[hazard.slot.at], frame[hazard.target.at]);
    if (job.events?.happened(hazard.event, frame[At.time])) {
      aimAtNextEvent(run, hazard, hazard.event, frame[hazard.target.at]);
    } else {
      abandon(run);
      return;
    }
  }
  // With nothing left to follow or to record, the rest of the way need not be solved.
  if (run.following === 0 && run.cursor > job.timeline.lastRecord) {
    run.cursor = job.timeline.entries.length;
  }
}

/** Blanks the records that the subject does not live to give. */
function abandon(run: Run): void {
  const { timeline, out, outAt } = run.job;
  const { width, equations } = run.system;
  for (let position = run.cursor; position <= timeline.lastRecord; position++) {
    const { action, channel, offset } = timeline.entries[position];
    if (action !== Action.record && action !== Action.earlyRecord) {
      continue;
    }
    const end = (offset + equations.channels[channel].length) * width;
    for (let at = offset * width; at < end; at++) {
      out[outAt + at] = Number.NaN;
    }
  }
  run.cursor = timeline.entries.length;
}
