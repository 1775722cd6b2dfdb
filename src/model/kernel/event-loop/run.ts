import type { Place } from '../../../errors/input-error.ts';
import { sameTime } from '../../../numerics/same-time.ts';
import { At, type Slot } from '../code/layout.ts';
import type { Failure, SubjectJob } from '../kernel.ts';
import type { Stepper } from '../solvers/integrator.ts';
import type { StateEquation } from '../system/equations.ts';
import type { HazardPrograms, System } from '../system/system.ts';
import type { Timeline } from '../timeline.ts';
import { compileGlide, type Glide } from './glide.ts';

/**
 * Events and changes of conditions, in one subject. Past this the model is wrong, and going on would look like hanging.
 */
export const MOST_INTERRUPTIONS = 1_000_000;

/** A number with its derivatives, out of the frame. */
export type Jet = readonly number[];

/** Something that will happen at a time which the timeline cannot know, since it depends on the subject's inputs. */
interface Delivery {
  readonly timing: Jet;
  readonly kind: 'lump' | 'input' | 'echo';
  /** The state it goes into. For an echo, the delayed state. */
  readonly state: StateEquation;
  /** For an echo: the position of its delay, and how many delays ago the jump was. */
  readonly delay?: number;
  readonly generation?: number;
  apply(): void;
}

export interface DoseInTransit {
  readonly signal: Slot;
  readonly state: StateEquation;
  readonly jets: Jet;
  /** When next to nothing of it is left to arrive. */
  readonly spentAt: number;
}

/**
 * Thrown to leave a subject from deep in a walk. It is no Error, since estimators meet it often and a stack is slow.
 */
class Halt {
  readonly failure: Failure;

  constructor(failure: Failure) {
    this.failure = failure;
  }
}

export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof Halt) {
    return thrown.failure;
  }
  throw thrown;
}

/** One subject on the way through a timeline. It is reused from subject to subject. */
export class Run {
  readonly system: System;
  readonly frame: Float64Array;
  readonly glide: Glide | undefined;
  job!: SubjectJob<Timeline>;
  /** The next entry. */
  cursor = 0;
  startAt = 0;
  /** Where the current segment ends. */
  stop = 0;
  /** Whether the switches and coefficients must be worked out anew. */
  stale = true;
  /** Whether the slopes must. */
  jumped = true;
  /** In order of time. */
  pending: Delivery[] = [];
  inTransit: readonly DoseInTransit[] = [];
  /** The list of those that the frame was last set for, and which of them are left to the signals. */
  seated: readonly DoseInTransit[] | undefined = undefined;
  overflow: readonly DoseInTransit[] = [];
  /** For each delay, the steps taken so far. */
  histories: Jet[][] = [];
  following = 0;
  /** The hazard whose event ends the segment. */
  due: HazardPrograms | undefined = undefined;
  /** Events and switches so far. */
  interruptions = 0;

  /** For a closed form: what is known of its modes, and the spans for which Φ and Ψ are. */
  modes: 'unknown' | 'distinct' | 'close' = 'unknown';
  transitionSpan = Number.NaN;
  integralSpan = Number.NaN;

  stepper: Stepper | undefined = undefined;
  /** The steps between reviews, and those taken in this segment. */
  allowance = 0;
  steps = 0;

  constructor(system: System, frame: Float64Array = new Float64Array(system.frameSize)) {
    this.system = system;
    this.frame = frame;
    this.glide = compileGlide(system, frame);
  }

  /** Whether a time has come, to within rounding. */
  hasReached(time: number): boolean {
    return time <= this.frame[At.time] || sameTime(time, this.frame[At.time]);
  }

  refresh(): void {
    if (!this.stale) {
      return;
    }
    this.system.refresh(this.frame);
    this.stale = false;
    this.modes = 'unknown';
  }

  schedule(delivery: Delivery): void {
    const { pending } = this;
    let position = pending.length;
    for (; position > 0 && pending[position - 1].timing[0] > delivery.timing[0]; position--) {
      pending[position] = pending[position - 1];
    }
    pending[position] = delivery;
  }

  /** The jets that stand together from a slot on. */
  read({ at }: Slot, count = 1): number[] {
    const jet: number[] = [];
    for (let part = 0; part < count * this.system.width; part++) {
      jet.push(this.frame[at + part]);
    }
    return jet;
  }

  write(at: number, jet: Jet): void {
    for (let part = 0; part < jet.length; part++) {
      this.frame[at + part] = jet[part];
    }
  }

  add({ at }: Slot, jet: Jet, factor = 1): void {
    for (let part = 0; part < jet.length; part++) {
      this.frame[at + part] += factor * jet[part];
    }
  }

  clear({ at }: Slot): void {
    for (let part = 0; part < this.system.width; part++) {
      this.frame[at + part] = 0;
    }
  }

  fail(reason: string, place?: Place): never {
    throw new Halt({ reason, place, time: this.frame[At.time] + this.frame[At.elapsed] });
  }
}
