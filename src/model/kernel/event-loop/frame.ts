/** Reading and writing a subject's frame from outside the generated code, and giving up on the subject. */
import type { Place } from '../../../errors/input-error.ts';
import { sameTime } from '../../../numerics/same-time.ts';
import type { Named } from '../../ir/model.ts';
import { At, type Jet, type Slot } from '../code/layout.ts';
import type { Failure } from '../kernel.ts';
import { EVENT_PRECISION } from '../solvers/roots.ts';
import type { HazardPrograms, System } from '../system/system.ts';

/** A model with more events and changes of conditions than this in one subject is wrong, and would seem to hang. */
const MOST_INTERRUPTIONS = 1_000_000;

export function readJet(frame: Float64Array, { at, width }: Slot): number[] {
  const jet: number[] = [];
  for (let part = 0; part < width; part++) {
    jet.push(frame[at + part]);
  }
  return jet;
}

export function writeJet(frame: Float64Array, { at }: Slot, jet: Jet): void {
  for (let part = 0; part < jet.length; part++) {
    frame[at + part] = jet[part];
  }
}

export function copyJet(frame: Float64Array, from: Slot, to: Slot): void {
  for (let part = 0; part < to.width; part++) {
    frame[to.at + part] = frame[from.at + part];
  }
}

export function addJet(frame: Float64Array, { at }: Slot, jet: Jet, factor = 1): void {
  for (let part = 0; part < jet.length; part++) {
    frame[at + part] += factor * jet[part];
  }
}

export function clearJet(frame: Float64Array, { at, width }: Slot): void {
  for (let part = 0; part < width; part++) {
    frame[at + part] = 0;
  }
}

/** Whether a time has come, to within rounding. */
export function hasReached(frame: Float64Array, time: number): boolean {
  return time <= frame[At.time] || sameTime(time, frame[At.time]);
}

/** Whether the cumulative hazard has reached the level of its next event. */
export function hasHappened(frame: Float64Array, { target, slot }: HazardPrograms): boolean {
  return frame[slot.at] >= frame[target.at] * (1 - EVENT_PRECISION);
}

/** Whether the last step has crossed a threshold that has yet to be dealt with. */
export function hasCrossed(frame: Float64Array, { shift }: System): boolean {
  for (const { flipped } of shift.thresholds) {
    if (frame[flipped.at]) {
      return true;
    }
  }
  return false;
}

/** Counts an event or a change of a condition, and returns whether the subject has now had too many. */
export function countInterruption(frame: Float64Array, weight = 1): boolean {
  frame[At.interruptions] += weight;
  return frame[At.interruptions] > MOST_INTERRUPTIONS;
}

/** Thrown to leave a subject. It is no Error, since estimators meet it often and a stack trace is slow to make. */
class Halt {
  constructor(readonly failure: Failure) {}
}

export function fail(frame: Float64Array, reason: string, place?: Place): never {
  throw new Halt({ reason, place, time: frame[At.time] + frame[At.elapsed] });
}

export function failHazard(frame: Float64Array, { name, place }: Named, value: number): never {
  fail(frame, `the hazard of '${name}' is ${value < 0 ? 'negative' : 'not finite'}`, place);
}

/** The failure that `fail` threw. Anything else is thrown again. */
export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof Halt) {
    return thrown.failure;
  }
  throw thrown;
}
