/** Moves a subject through time, in segments: stretches in which nothing jumps. */
import { sameTime } from '../../../numerics/same-time.ts';
import { At } from '../code/layout.ts';
import { crossSwitch, crossThresholds } from './conditions.ts';
import { hasCrossed, hasReached } from './frame.ts';
import { accumulateHazards, endAtFirstEvent, type SegmentEnd } from './hazards.ts';
import { deliverDue, makeCurrent } from './jumps.ts';
import type { SubjectState } from './subject-state.ts';

/**
 * Starts the next segment on the way to a time, and fills `end` with where it ends. Returns true if the ODE solver must
 * cross it; otherwise the states have crossed it already. Either way `finishSegment` comes next.
 */
export function startSegment(subject: SubjectState, until: number, end: SegmentEnd): boolean {
  const { frame, system, deliveries, propagator, ode } = subject;
  deliverDue(subject);
  makeCurrent(subject);
  if (system.rereadsRates) {
    deliveries.retime();
  }
  const isRunning = frame[At.running] !== 0;
  const hasDeliveries = deliveries.pending.length > 0;
  let stop = isRunning ? until : Math.min(until, frame[At.startTime]);
  if (hasDeliveries) {
    stop = Math.min(stop, deliveries.pending[0].timing[0]);
  }
  if (frame[system.nextSwitchAt] < stop) {
    stop = frame[system.nextSwitchAt];
  }
  end.time = sameTime(stop, until) ? until : stop;
  end.event = undefined;
  const isFollowed = frame[At.followedHazards] > 0;
  if (isFollowed) {
    endAtFirstEvent(subject, end);
  }
  frame[At.span] = end.time - frame[At.time];
  if (frame[At.span] > 0) {
    // A hazard that has no closed form must be integrated before the states start, too.
    if (ode && (isRunning || (isFollowed && system.integrator?.problem.hazards.length))) {
      return ode.startSegment();
    }
    if (isRunning) {
      // A running infusion has its end among the pending deliveries.
      propagator?.propagate(hasDeliveries);
    }
  }
  frame[At.elapsed] = frame[At.span];
  return false;
}

/** Moves the clock to where the solver stopped, which is `end` unless it found an event or a threshold on the way. */
export function finishSegment(subject: SubjectState, end: SegmentEnd): void {
  const { frame, system } = subject;
  if (frame[At.elapsed] < frame[At.span]) {
    end.time = frame[At.time] + frame[At.elapsed];
    end.event = undefined;
    frame[At.span] = frame[At.elapsed];
  }
  frame[At.elapsed] = 0;
  if (frame[At.followedHazards] > 0) {
    accumulateHazards(subject);
  }
  frame[At.time] = end.time;
  if (hasCrossed(frame, system)) {
    crossThresholds(subject);
  }
  if (hasReached(frame, frame[system.nextSwitchAt])) {
    crossSwitch(subject);
  }
}

/** Advances all the way to a time, with no pause. No hazard may be followed, since no event is reported. */
export function advanceTo(subject: SubjectState, until: number): void {
  const end: SegmentEnd = { time: until, event: undefined };
  while (subject.frame[At.time] < until) {
    if (startSegment(subject, until, end)) {
      subject.ode?.integrate();
    }
    finishSegment(subject, end);
  }
}
