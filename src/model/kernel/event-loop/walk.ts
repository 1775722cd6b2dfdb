import { At } from '../code/layout.ts';
import type { SubjectJob } from '../kernel.ts';
import { Knot } from '../system/slots.ts';
import { Action, type Entry, type Timeline } from '../timeline.ts';
import { forgetDoses, giveDose } from './dosing.ts';
import { follow, followAlone, unfollow } from './events.ts';
import { resetIntegrator } from './integrate.ts';
import { deliverDue, initialise, makeCurrent, noteJump } from './jumps.ts';
import type { Run } from './run.ts';
import { sampleNow } from './signals.ts';
import { reachSteadyState } from './steady-state.ts';
import { depart, findModes } from './travel.ts';

/** The history of a delay is interpolated less accurately than it is solved, so it is solved more accurately. */
const DELAY_TIGHTENING = 0.01;

/** In absolute tolerances, how far below 0 a state may be by the solver's error alone. */
const STATE_NOISE = 10;

/** Puts a subject at the beginning of a timeline. */
export function begin(run: Run, job: SubjectJob<Timeline>): void {
  const { frame, system } = run;
  if (system.evolves) {
    // Programs skip the derivatives that they know to be 0, so a NaN that a subject left in one would stay for ever.
    frame.fill(0);
    run.seated = undefined;
  }
  run.job = job;
  run.cursor = 0;
  frame[At.time] = -Infinity;
  frame[At.running] = 1;
  forgetLastDose(run);
  enterOccasion(run, 0);
  const { entries, lastRecord } = job.timeline;
  if (
    system.loneHazard &&
    entries.length === 2 &&
    lastRecord < 0 &&
    entries[0].action === Action.follow &&
    job.events
  ) {
    followAlone(run, system.loneHazard, entries[1].time);
  } else if (system.evolves && entries.length > 0) {
    beginEvolving(run);
  }
}

function beginEvolving(run: Run): void {
  const { frame, system } = run;
  const { entries, start, longestInterval } = run.job.timeline;
  frame[At.running] = system.states.length > 0 ? 0 : 1;
  frame[At.elapsed] = 0;
  run.following = run.interruptions = 0;
  run.jumped = true;
  if (run.pending.length + run.inTransit.length > 0) {
    forgetDoses(run, system.states);
  }
  system.forget(frame);
  while (run.cursor < entries.length && entries[run.cursor].time === -Infinity) {
    act(run, entries[run.cursor++]);
  }
  run.startAt = start;
  if (system.findStart) {
    system.findStart(frame);
    run.startAt = frame[At.time] = frame[system.shift.moment.at];
    if (!Number.isFinite(run.startAt)) {
      run.fail(`t_0 is ${run.startAt}`, system.states[0].place);
    }
  }
  frame[At.time] = Math.min(run.startAt, entries[run.cursor]?.time ?? Infinity);
  frame[At.horizon] = Math.max(entries[entries.length - 1].time - frame[At.time], longestInterval);
  if (!system.integrator) {
    return;
  }
  const tightening = system.equations.delays.length > 0 ? DELAY_TIGHTENING : 1;
  frame[At.relativeTolerance] = tightening * system.tolerances.relative;
  frame[At.absoluteTolerance] = tightening * (system.tolerances.absolute ?? 0);
  for (const noise of system.integrator.problem.noises) {
    if (noise) {
      frame[noise.at] = STATE_NOISE * frame[At.absoluteTolerance];
    }
  }
  resetIntegrator(run, system.integrator);
}

/**
 * Follows the timeline until a segment needs a solver, and then returns true; or to its end. It can be left and taken
 * up again, so that one solver can serve several subjects at a time.
 */
export function walk(run: Run): boolean {
  const { frame, system } = run;
  const { entries } = run.job.timeline;
  while (run.cursor < entries.length) {
    if (run.glide && entries[run.cursor].action <= Action.dose && mayGlide(run)) {
      run.glide(run);
      if (run.cursor === entries.length) {
        break;
      }
    }
    const entry = entries[run.cursor];
    if (!system.evolves) {
      frame[At.time] = entry.time;
    }
    if (entry.time > frame[At.time]) {
      if (depart(run, entry.time)) {
        return true;
      }
    } else {
      run.cursor++;
      act(run, entry);
    }
  }
  return false;
}

function mayGlide(run: Run): boolean {
  const { closedForm } = run.system;
  if (run.job.afterRecord || run.pending.length > 0 || !run.frame[At.running]) {
    return false;
  }
  run.refresh();
  if (closedForm) {
    findModes(run, closedForm);
  }
  return !closedForm || run.modes === 'distinct';
}

function act(run: Run, entry: Entry): void {
  const { frame, system, job } = run;
  switch (entry.action) {
    case Action.record:
    case Action.earlyRecord:
      if (system.evolves && entry.action === Action.record) {
        deliverDue(run);
      }
      makeCurrent(run);
      sampleNow(run);
      frame[At.observed] = entry.value;
      writeRecord(run, entry);
      for (const slot of system.restarted[entry.channel]) {
        run.clear(slot);
        run.jumped = true;
      }
      job.afterRecord?.(entry.index);
      break;
    case Action.dose: {
      const factor = job.doseFactors ? job.doseFactors[entry.index] : 1;
      if (factor !== 0) {
        giveDose(run, job.timeline.doses[entry.index], factor);
      }
      break;
    }
    default:
      change(run, entry);
  }
}

/**
 * The solver's error can leave an amount that has all but vanished just below 0, where its logarithm or a power of it
 * is not a number. A record reads such a state with its sign turned, which is as true to within the tolerance.
 */
function writeRecord({ frame, system, job }: Run, { channel, offset }: Entry): void {
  let strays: number[] | undefined;
  if (system.integrator) {
    const { unknowns, noises } = system.integrator.problem;
    for (let i = 0; i < noises.length; i++) {
      const { at } = unknowns[i].slot;
      const noise = noises[i];
      if (noise && frame[at] < 0 && frame[at] > -frame[noise.at]) {
        strays = [...(strays ?? []), at];
      }
    }
  }
  if (strays) {
    for (const at of strays) {
      frame[at] *= -1;
    }
  }
  system.channels[channel](frame, job.out, job.outAt + offset * system.width);
  if (strays) {
    for (const at of strays) {
      frame[at] *= -1;
    }
  }
}

/** The rarer entries, apart so that the common ones make a small loop. */
function change(run: Run, { action, index, time, value, slope }: Entry): void {
  const { frame, system, job } = run;
  if (action === Action.follow) {
    follow(run, system.hazards[index]);
  } else if (action === Action.unfollow) {
    unfollow(run, system.hazards[index]);
  } else if (action === Action.steadyState) {
    reachSteadyState(run, index);
  } else {
    if (action === Action.regressor) {
      const at = system.equations.slots.regressorsAt[index];
      frame[at + Knot.value] = value;
      frame[at + Knot.slope] = slope;
      frame[at + Knot.time] = slope === 0 ? 0 : time;
      run.stale = true;
    } else if (action === Action.occasion) {
      enterOccasion(run, index);
    } else if (action === Action.washout) {
      washOut(run);
    } else if (job.doseFactors?.[index] !== 0) {
      makeCurrent(run);
      system.administrations.get(job.timeline.doses[index].adm)?.clear?.(frame);
    }
    noteJump(run);
  }
}

function enterOccasion(run: Run, occasion: number): void {
  const { frame, job } = run;
  const { inputCount, inputsAt, equations } = run.system;
  const from = job.inputsAt + occasion * inputCount;
  for (let input = 0; input < inputCount; input++) {
    frame[inputsAt + input] = job.inputs[from + input];
  }
  for (const seed of equations.slots.seeds) {
    frame[seed.at] = seed.occasion === occasion ? 1 : 0;
  }
  run.stale = true;
}

function forgetLastDose({ frame }: Run): void {
  frame[At.doseTime] = frame[At.doseAmount] = frame[At.doseDuration] = 0;
}

/** Nothing is left of earlier doses, not even those that have yet to arrive. */
function washOut(run: Run): void {
  forgetLastDose(run);
  forgetDoses(run, run.system.states);
  run.stale = true;
  run.refresh();
  initialise(run);
}
