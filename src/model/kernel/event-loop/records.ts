import { At } from '../code/layout.ts';
import type { SubjectJob } from '../kernel.ts';
import type { RowPrograms } from '../system/row-programs.ts';
import { Action, type Timeline, type TimelineItem } from '../timeline.ts';
import { clearJet } from './frame.ts';
import { deliverDue, makeCurrent, noteJump } from './jumps.ts';
import type { SubjectState } from './subject-state.ts';

/** Evaluates a record's channel now, into the job's output. */
export function writeRecord(subject: SubjectState, item: TimelineItem, { out, outAt }: SubjectJob<Timeline>): void {
  const { frame, system } = subject;
  if (system.evolves && item.action === Action.record) {
    deliverDue(subject);
  }
  makeCurrent(subject);
  subject.forcing?.sampleNow();
  frame[At.observed] = item.value;
  const undershot = findUndershotStates(subject);
  negate(frame, undershot);
  system.channels[item.channel](frame, out, outAt + item.offset * system.width);
  negate(frame, undershot);
  for (const slot of system.chainIntegrals[item.channel]) {
    clearJet(frame, slot);
    subject.ode?.noteJump();
  }
}

/** Updates the kept variables, and reads the next row's draws. A missed dose is no row, so it updates nothing. */
export function closeRow(subject: SubjectState, item: TimelineItem, job: SubjectJob<Timeline>): void {
  const { frame, system } = subject;
  const rows = system.rows as RowPrograms;
  // The states must take their initial values before the variables that those read move on.
  if (system.evolves && (job.timeline.inTurn || !frame[At.running])) {
    deliverDue(subject);
  }
  makeCurrent(subject);
  const isMissed = item.index >= 0 && job.doseFactors?.[item.index] === 0;
  const undershot = findUndershotStates(subject);
  negate(frame, undershot);
  const hasChanged = !isMissed && rows.update(frame);
  negate(frame, undershot);
  if (rows.readDraws(frame, job, item.offset) || hasChanged) {
    subject.invalidateCoefficients();
    noteJump(subject);
  }
}

/**
 * The solver's error can leave an amount that has all but vanished just below 0, where its logarithm or a power of it
 * is not a number. A record reads such a state with its sign turned, which is as true to within the tolerance.
 */
function findUndershotStates({ frame, system }: SubjectState): number[] | undefined {
  if (!system.integrator) {
    return undefined;
  }
  const { unknowns, undershoots } = system.integrator.problem;
  let places: number[] | undefined;
  for (let i = 0; i < undershoots.length; i++) {
    const { at } = unknowns[i].slot;
    const undershoot = undershoots[i];
    if (undershoot && frame[at] < 0 && frame[at] > -frame[undershoot.at]) {
      places = [...(places ?? []), at];
    }
  }
  return places;
}

function negate(frame: Float64Array, places: readonly number[] | undefined): void {
  if (places) {
    for (const at of places) {
      frame[at] *= -1;
    }
  }
}
