import { At } from '../code/layout.ts';
import { addJet, clearJet, countInterruption, fail, readJet } from './frame.ts';
import { jumpAt, noteJump } from './jumps.ts';
import type { SubjectState } from './subject-state.ts';

/** Finding a threshold costs about this many times as much as stopping at a switch. */
const THRESHOLD_WEIGHT = 100;

/** Sets the conditions on time to what holds from now on. */
export function crossSwitch(subject: SubjectState): void {
  const { frame, system } = subject;
  if (countInterruption(frame)) {
    fail(frame, 'conditions on time have changed more than a million times in one subject');
  }
  jumpAt(subject, readJet(frame, system.equations.nextSwitch), () => subject.invalidateCoefficients());
}

/**
 * Gives the derivatives their jump at a threshold that the last step crossed. The moment of crossing is where the
 * margin's derivatives are 0 too, and each of Newton's steps towards it gets one more order right.
 */
export function crossThresholds(subject: SubjectState): void {
  const { frame, system } = subject;
  const { thresholds, moment } = system.shift;
  if (countInterruption(frame, THRESHOLD_WEIGHT)) {
    fail(frame, 'a condition on a state keeps flipping back and forth');
  }
  const crossed = thresholds.filter(({ flipped }) => frame[flipped.at]);
  const unflip = (): void => {
    for (const { flipped } of crossed) {
      frame[flipped.at] = 0;
    }
  };
  subject.forcing?.sampleNow();
  clearJet(frame, moment);
  for (let order = 0; order < system.order; order++) {
    const { margin, rate } = crossed[0].measure(frame);
    addJet(frame, moment, margin, -1 / rate);
  }
  const timing = readJet(frame, moment).with(0, frame[At.time]);
  if (timing.every(Number.isFinite)) {
    jumpAt(subject, timing, unflip);
    return;
  }
  // The threshold is only touched, or guards a branch that ends there, so the right-hand side has no jump to carry.
  unflip();
  noteJump(subject);
}
