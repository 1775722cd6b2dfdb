import { firstWhere } from '../../../numerics/binary-search.ts';
import { sameTime } from '../../../numerics/same-time.ts';
import { At, type Jet, type Slot } from '../code/layout.ts';
import type { Integrator, Stepper } from '../solvers/integrator.ts';
import type { StateEquation } from '../system/equations.ts';
import type { ForcingPrograms, PastPoint } from '../system/forcing-programs.ts';
import type { System } from '../system/system.ts';
import { NO_TRANSIT, TRANSIT_PARTS, type Transit } from '../system/transit.ts';
import type { DeliveryQueue } from './deliveries.ts';
import { clearJet, copyJet, fail, hasReached, readJet, writeJet } from './frame.ts';

/** The history is interpolated by cubics, whose error the solver does not see; steps this short keep it small. */
const STEPS_PER_DELAY = 8;

/** A relative move in time that picks one side of a jump in a history: well above rounding, and well below any step. */
const NUDGE = 1e-11;

interface DoseInTransit {
  /** The forcing term of the dose's route. */
  readonly forcing: Slot;
  readonly state: StateEquation;
  /** When next to nothing of the dose is left to arrive. */
  readonly spentAt: number;
  /** A copy of the whole `TransitSlots` that describe the dose. */
  readonly saved: readonly number[];
}

/** A step of a delay's history: when it starts, and a copy of the whole `PastStep` that describes it. */
interface SavedStep {
  readonly start: number;
  readonly saved: readonly number[];
}

/**
 * Supplies one subject's forcing terms, which are what the equations read from the past: delayed states, and the input
 * from doses in transit. The newest dose of each route is a term of the equations themselves, so only older ones count.
 */
export class Forcing {
  private readonly noDose: readonly number[];
  private inTransit: readonly DoseInTransit[] = [];
  /** Whether the frame holds the newest doses of `inTransit`, and `olderDoses` the rest. */
  private isLoaded = false;
  private olderDoses: readonly DoseInTransit[] = [];
  /** For each delay, the steps that its state has taken so far. */
  private histories: SavedStep[][] = [];

  constructor(
    private readonly system: System,
    private readonly programs: ForcingPrograms,
    private readonly frame: Float64Array,
    private readonly deliveries: DeliveryQueue,
  ) {
    this.noDose = this.pack(NO_TRANSIT);
  }

  /** Whether the terms must be worked out for each step. If not they are 0, and the steps can run in WebAssembly. */
  get isActive(): boolean {
    return this.programs.delays.length > 0 || this.olderDoses.length > 0;
  }

  addDose(course: Transit<Jet>, { forcing, state, spentAt }: Omit<DoseInTransit, 'saved'>): void {
    this.setDoses([...this.inTransit, { forcing, state, spentAt, saved: this.pack(course) }]);
  }

  /** The newest dose of a route stays for ever: where transit is slower than elimination, its tail is the whole curve. */
  dropSpentDoses(time: number): void {
    this.setDoses(this.inTransit.filter((dose) => dose.spentAt > time || dose === this.newestDose(dose.forcing)));
  }

  forgetDoses(states: readonly StateEquation[]): void {
    this.setDoses(this.inTransit.filter(({ state }) => !states.includes(state)));
  }

  /** Returns a function that brings back the doses that are in transit now. */
  save(): () => void {
    const { inTransit } = this;
    return () => this.setDoses(inTransit);
  }

  /** Makes each delayed state's present value its whole past. */
  startHistories(): void {
    const { frame } = this;
    this.histories = this.programs.delays.map(({ state, step }) => {
      clearJet(frame, step.whole);
      frame[step.start.at] = frame[At.time];
      frame[step.length.at] = 1;
      copyJet(frame, state.slot, step.from.value);
      copyJet(frame, state.slot, step.to.value);
      return [{ start: frame[At.time], saved: readJet(frame, step.whole) }];
    });
  }

  /** Works out the terms now. Where a delayed state jumps, it has its old value until that jump is delivered. */
  sampleNow(): void {
    const { frame, deliveries } = this;
    if (!this.isLoaded) {
      this.loadNewestDoses();
    }
    const awaitsJump = (delay: number): boolean =>
      deliveries.pending.some((delivery) => delivery.delay === delay && hasReached(frame, delivery.timing[0]));
    this.sample(frame[At.time], awaitsJump);
  }

  /** Attempts a step with the terms filled in at each stage's time, and adds it to the histories if it is accepted. */
  attemptStep({ nextStepSize, problem }: Integrator, stepper: Stepper): void {
    const { frame, programs } = this;
    const [size, elapsed] = [nextStepSize(frame), frame[At.elapsed]];
    const now = frame[At.time] + elapsed;
    // Sampling writes to the first stage's slots, so that stage comes last.
    for (let stage = stepper.fractions.length - 1; stage >= 0; stage--) {
      this.sample(now + stepper.fractions[stage] * size, () => stage > 0);
      for (let term = 0; stage > 0 && term < problem.stageForcings[0].length; term++) {
        copyJet(frame, problem.stageForcings[0][term], problem.stageForcings[stage][term]);
      }
    }
    const noteState = (state: StateEquation, { value, dxdt }: PastPoint): void => {
      copyJet(frame, state.slot, value);
      copyJet(frame, problem.savedRhs[problem.unknowns.indexOf(state)], dxdt);
    };
    for (const { state, step } of programs.delays) {
      noteState(state, step.from);
    }
    stepper.attempt(frame);
    if (frame[At.elapsed] === elapsed) {
      return;
    }
    for (const [delay, { state, step }] of programs.delays.entries()) {
      noteState(state, step.to);
      frame[step.start.at] = now;
      frame[step.length.at] = size;
      this.histories[delay].push({ start: now, saved: readJet(frame, step.whole) });
    }
  }

  /** The longest step for which every delay reads only the past. */
  longestStep(): number {
    let longest = Infinity;
    for (const { lagValue, state } of this.programs.delays) {
      const lag = lagValue(this.frame);
      if (!(lag >= 0 && lag < Infinity)) {
        fail(this.frame, `the delay of '${state.name}' is ${lag}; it must be 0 or more`, state.place);
      }
      if (lag > 0) {
        longest = Math.min(longest, lag / STEPS_PER_DELAY);
      }
    }
    return longest;
  }

  /** Makes the solver stop where a jump that happens now comes back through each delay. */
  scheduleDelayedJumps(jumpTiming: Jet | undefined, generation: number): void {
    const { frame, deliveries } = this;
    const now = frame[At.time];
    for (const [delay, { readLag, state }] of this.programs.delays.entries()) {
      const timing = readLag(frame).lag.map((part, k) => part + (k === 0 ? now : (jumpTiming?.[k] ?? 0)));
      const isKnown = deliveries.pending.some((other) => other.delay === delay && sameTime(other.timing[0], timing[0]));
      if (!isKnown && timing[0] > now && !hasReached(frame, timing[0])) {
        deliveries.add({ timing, kind: 'delayedJump', state, delay, generation, apply: () => {} });
      }
    }
  }

  /** Lays a dose out as its slots are, so that each stage of a step can load it in one copy. */
  private pack(course: Transit<Jet>): number[] {
    const { dose } = this.programs;
    clearJet(this.frame, dose.whole);
    for (const name of TRANSIT_PARTS) {
      writeJet(this.frame, dose[name], course[name]);
    }
    return readJet(this.frame, dose.whole);
  }

  private setDoses(doses: readonly DoseInTransit[]): void {
    this.inTransit = doses;
    this.isLoaded = false;
  }

  private newestDose(forcing: Slot): DoseInTransit | undefined {
    return this.inTransit.findLast((dose) => dose.forcing === forcing);
  }

  private loadNewestDoses(): void {
    this.isLoaded = true;
    this.olderDoses = this.inTransit.filter((dose) => dose !== this.newestDose(dose.forcing));
    for (const { forcing, newest } of this.programs.transits) {
      writeJet(this.frame, newest.whole, this.newestDose(forcing)?.saved ?? this.noDose);
    }
    for (const stage of this.system.integrator?.problem.stageForcings ?? []) {
      for (const slot of stage) {
        clearJet(this.frame, slot);
      }
    }
  }

  /** `isBeforeJump` says, for each delay, which side of a jump in its history to take. */
  private sample(time: number, isBeforeJump: (delay: number) => boolean): void {
    const { frame, programs } = this;
    frame[programs.time.at] = time;
    for (const { forcing, dxdt, add } of programs.transits) {
      clearJet(frame, forcing);
      clearJet(frame, dxdt);
      for (const dose of this.olderDoses) {
        if (dose.forcing === forcing) {
          writeJet(frame, programs.dose.whole, dose.saved);
          add(frame);
        }
      }
    }
    for (const [delay, { lagValue, step, interpolate }] of programs.delays.entries()) {
      const lag = lagValue(frame);
      const then = time - lag + NUDGE * Math.max(Math.abs(time), lag) * (isBeforeJump(delay) ? -1 : 1);
      const history = this.histories[delay];
      // The first step holds the state's initial value, and stands for all time before it.
      const next = firstWhere(1, history.length, (index) => history[index].start > then);
      writeJet(frame, step.whole, history[next - 1].saved);
      interpolate(frame);
    }
  }
}
