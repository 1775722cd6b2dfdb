import { At } from '../code/layout.ts';
import { jumpAt, noteJump } from './jumps.ts';
import { MOST_INTERRUPTIONS, type Run } from './run.ts';
import { sampleNow } from './signals.ts';

/** Finding a threshold costs about this many times as much as stopping at a switch. */
const THRESHOLD_WEIGHT = 100;

/** Sets the conditions on time to what holds from now on. */
export function crossSwitch(run: Run): void {
  if (++run.interruptions > MOST_INTERRUPTIONS) {
    run.fail('conditions on time have changed more than a million times in one subject');
  }
  jumpAt(run, run.read(run.system.equations.nextSwitch), () => {
    run.stale = true;
  });
}

export function hasCrossed({ frame, system }: Run): boolean {
  for (const { flipped } of system.shift.thresholds) {
    if (frame[flipped.at]) {
      return true;
    }
  }
  return false;
}

/**
 * Gives the derivatives their jump at a threshold that the last step crossed. The moment of crossing is where the
 * margin's derivatives are 0 too, and each of Newton's steps towards it gets one more order right.
 */
export function crossThresholds(run: Run): void {
  const { frame, system } = run;
  const { thresholds, moment, margin } = system.shift;
  run.interruptions += THRESHOLD_WEIGHT;
  if (run.interruptions > MOST_INTERRUPTIONS) {
    run.fail('a condition on a state keeps flipping back and forth');
  }
  const crossed = thresholds.filter(({ flipped }) => frame[flipped.at]);
  const unflip = (): void => {
    for (const { flipped } of crossed) {
      frame[flipped.at] = 0;
    }
  };
  sampleNow(run);
  run.clear(moment);
  for (let order = 0; order < system.order; order++) {
    crossed[0].measure(frame);
    run.add(moment, run.read(margin), -1 / frame[At.result]);
  }
  const timing = run.read(moment).with(0, frame[At.time]);
  if (timing.every(Number.isFinite)) {
    jumpAt(run, timing, unflip);
    return;
  }
  // The threshold is only touched, or guards a branch that ends there: the slopes have no jump to carry.
  run.clear(moment);
  unflip();
  noteJump(run);
}
