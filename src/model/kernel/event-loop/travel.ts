import { sameTime } from '../../../numerics/same-time.ts';
import { At } from '../code/layout.ts';
import type { ClosedForm } from '../solvers/closed-form.ts';
import { crossSwitch, crossThresholds, hasCrossed } from './conditions.ts';
import { accumulateHazards, forecastEvents, reportEvents } from './events.ts';
import { beginSegment, integrate } from './integrate.ts';
import { deliverDue, makeCurrent } from './jumps.ts';
import type { Run } from './run.ts';

/**
 * Sets out on a segment towards a time, as far as nothing jumps. Returns true if the segment is left for a solver to
 * cross, after which `arrive` must be called; otherwise it is crossed already.
 */
export function depart(run: Run, until: number): boolean {
  const { frame, system } = run;
  deliverDue(run);
  makeCurrent(run);
  let stop = frame[At.running] ? until : Math.min(until, run.startAt);
  if (run.pending.length > 0) {
    stop = Math.min(stop, run.pending[0].timing[0]);
  }
  if (frame[system.nextSwitchAt] < stop) {
    stop = frame[system.nextSwitchAt];
  }
  run.stop = sameTime(stop, until) ? until : stop;
  run.due = undefined;
  if (run.following > 0) {
    forecastEvents(run);
  }
  frame[At.span] = run.stop - frame[At.time];
  const { closedForm, integrator } = system;
  const moves = frame[At.span] > 0;
  if (moves && closedForm && frame[At.running]) {
    propagate(run, closedForm);
  }
  if (moves && integrator && (frame[At.running] || (run.following > 0 && integrator.problem.hazards.length > 0))) {
    if (beginSegment(run, integrator)) {
      return true;
    }
  } else {
    frame[At.elapsed] = frame[At.span];
  }
  arrive(run);
  return false;
}

/** Ends a segment where the solver stopped: at its end, or at an event before it. */
export function arrive(run: Run): void {
  const { frame, system } = run;
  if (frame[At.elapsed] < frame[At.span]) {
    run.stop = frame[At.time] + frame[At.elapsed];
    run.due = undefined;
    frame[At.span] = frame[At.elapsed];
  }
  frame[At.elapsed] = 0;
  if (run.following > 0) {
    accumulateHazards(run);
  }
  frame[At.time] = run.stop;
  if (hasCrossed(run)) {
    crossThresholds(run);
  }
  if (run.hasReached(frame[system.nextSwitchAt])) {
    crossSwitch(run);
  }
  if (run.following > 0) {
    reportEvents(run);
  }
}

/** Goes all the way to a time, in JavaScript. */
export function travel(run: Run, until: number): void {
  while (run.frame[At.time] < until) {
    if (!depart(run, until)) {
      continue;
    }
    integrate(run);
    arrive(run);
  }
}

export function findModes(run: Run, closedForm: ClosedForm): void {
  if (run.modes !== 'unknown') {
    return;
  }
  closedForm.decompose(run.frame);
  run.modes = run.frame[At.result] > 0 ? 'distinct' : 'close';
  run.transitionSpan = run.integralSpan = Number.NaN;
}

function propagate(run: Run, closedForm: ClosedForm): void {
  const { frame } = run;
  const span = frame[At.span];
  findModes(run, closedForm);
  if (span !== run.transitionSpan) {
    run.transitionSpan = span;
    if (run.modes === 'distinct') {
      closedForm.findTransition(frame);
    }
    if (run.modes === 'close' || frame[At.result] < 0) {
      if (!closedForm.squaring(frame)) {
        run.fail('a rate constant is not finite', run.system.states[0].place);
      }
      run.integralSpan = span;
    }
  }
  // A running infusion has its end among the pending deliveries.
  if (!closedForm.hasSource && !(run.pending.length > 0 && isInfusing(run))) {
    closedForm.decay(frame);
    return;
  }
  if (span !== run.integralSpan) {
    closedForm.findIntegral(frame);
  }
  run.integralSpan = span;
  closedForm.decayWithInflow(frame);
}

function isInfusing({ frame, system }: Run): boolean {
  return system.states.some(({ infusion }) => infusion && frame[infusion.count.at] > 0);
}
