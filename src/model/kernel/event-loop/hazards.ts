/** Follow-up of hazards. An event happens each time a cumulative hazard has risen by a gap that the job draws. */
import { At } from '../code/layout.ts';
import type { EventClock } from '../kernel.ts';
import type { ExactHazard, HazardPrograms } from '../system/system.ts';
import { countInterruption, fail, failHazard, hasHappened } from './frame.ts';
import type { SubjectState } from './subject-state.ts';

/** Where a segment ends. Whoever advances a subject owns one, which `startSegment` fills. */
export interface SegmentEnd {
  time: number;
  /** The hazard whose event comes at that time, if that is what ends the segment. */
  event: HazardPrograms | undefined;
}

/** Draws exponential times, for a subject whose whole timeline is the follow-up of one constant hazard. */
export function drawConstantEvents(
  subject: SubjectState,
  hazard: HazardPrograms,
  clock: EventClock,
  end: number,
): void {
  const { frame } = subject;
  frame[At.time] = frame[At.elapsed] = frame[At.interruptions] = 0;
  subject.refreshCoefficients();
  const { level } = (hazard.exact as ExactHazard).forecast(frame);
  checkLevel(frame, hazard, level);
  // With a single call of `nextGap`, the compiler has room to inline the random draw.
  for (let time = 0; ; ) {
    time += clock.nextGap(0) / level;
    if (!(time <= end && clock.happened(0, time))) {
      return;
    }
    frame[At.time] = time;
    countEvent(frame, hazard);
  }
}

export function follow(subject: SubjectState, hazard: HazardPrograms, clock: EventClock | undefined): void {
  subject.frame[hazard.followed.at] = 1;
  subject.frame[At.followedHazards]++;
  subject.ode?.noteJump();
  if (hazard.event !== undefined) {
    setTarget(subject, hazard, clock?.nextGap(hazard.event) ?? Infinity);
  }
}

export function unfollow({ frame, ode }: SubjectState, hazard: HazardPrograms): void {
  if (frame[hazard.followed.at]) {
    frame[hazard.followed.at] = 0;
    frame[hazard.target.at] = Infinity;
    frame[At.followedHazards]--;
    ode?.noteJump();
  }
}

/** Sets the cumulative hazard at which the next event happens. If no more can, follow-up ends. */
function setTarget(subject: SubjectState, hazard: HazardPrograms, target: number): void {
  if (target === Infinity) {
    unfollow(subject, hazard);
  } else {
    subject.frame[hazard.target.at] = target;
  }
}

/** Brings the end of a segment forward to the first event that is due now, or that a closed form puts within it. */
export function endAtFirstEvent({ frame, system }: SubjectState, end: SegmentEnd): void {
  for (const hazard of system.hazards) {
    if (!frame[hazard.followed.at]) {
      continue;
    }
    let time = hasHappened(frame, hazard) ? frame[At.time] : Infinity;
    if (hazard.exact) {
      const { nextEvent, level } = hazard.exact.forecast(frame);
      checkLevel(frame, hazard, level);
      if (nextEvent < time && level > 0) {
        time = Math.max(nextEvent, frame[At.time]);
      }
    }
    if (time <= end.time) {
      end.time = time;
      end.event = hazard;
    }
  }
}

/** Adds the segment's share to the cumulative hazards that have a closed form. */
export function accumulateHazards({ frame, system }: SubjectState): void {
  for (const hazard of system.hazards) {
    if (!hazard.exact || !frame[hazard.followed.at]) {
      continue;
    }
    hazard.exact.accumulate(frame);
    if (!Number.isFinite(frame[hazard.slot.at])) {
      failHazard(frame, hazard, Number.NaN);
    }
  }
}

/** Tells the clock of the events at the end of a segment. Returns whether the subject goes on after them. */
export function reportEvents(subject: SubjectState, end: SegmentEnd, clock: EventClock | undefined): boolean {
  const { frame } = subject;
  for (const hazard of subject.system.hazards) {
    if (hazard.event === undefined || !(hazard === end.event || hasHappened(frame, hazard))) {
      continue;
    }
    countEvent(frame, hazard);
    // Crossing a singular start can carry the cumulative hazard past this event. The excess counts towards the next.
    frame[hazard.slot.at] = Math.max(frame[hazard.slot.at], frame[hazard.target.at]);
    if (!clock?.happened(hazard.event, frame[At.time])) {
      return false;
    }
    setTarget(subject, hazard, frame[hazard.target.at] + clock.nextGap(hazard.event));
  }
  return true;
}

function checkLevel(frame: Float64Array, hazard: HazardPrograms, level: number): void {
  if (!(level >= 0 && level < Infinity)) {
    failHazard(frame, hazard, level);
  }
}

function countEvent(frame: Float64Array, { name, place }: HazardPrograms): void {
  if (countInterruption(frame)) {
    fail(frame, `'${name}' has happened more than a million times in one subject`, place);
  }
}
