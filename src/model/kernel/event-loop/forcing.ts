import { firstWhere } from '../../../numerics/binary-search.ts';
import { sameTime } from '../../../numerics/same-time.ts';
import { At, type Jet, type Slot } from '../code/layout.ts';
import type { Integrator, Stepper } from '../solvers/integrator.ts';
import type { StateEquation } from '../system/equations.ts';
import type { ForcingPrograms, PastPoint, PastStep } from '../system/forcing-programs.ts';
import type { System } from '../system/system.ts';
import { NO_TRANSIT, type Transit } from '../system/transit.ts';
import type { DeliveryQueue } from './deliveries.ts';
import { clearJet, fail, hasReached, readJet, writeJet } from './frame.ts';

/** The history is interpolated by cubics, whose error the solver does not see; steps this short keep it small. */
const STEPS_PER_DELAY = 8;

/** A relative move in time that picks one side of a jump in a history: well above rounding, and well below any step. */
const NUDGE = 1e-11;

export interface DoseInTransit {
  /** The forcing term of the dose's route. */
  readonly forcing: Slot;
  readonly state: StateEquation;
  readonly course: Transit<Jet>;
  /** When next to nothing of the dose is left to arrive. */
  readonly spentAt: number;
}

/**
 * Supplies one subject's forcing terms, which are what the equations read from the past: delayed states, and the input
 * from doses in transit. The newest dose of each route is a term of the equations themselves, so only older ones count.
 */
export class Forcing {
  private readonly system: System;
  private readonly programs: ForcingPrograms;
  private readonly frame: Float64Array;
  private readonly deliveries: DeliveryQueue;
  private inTransit: readonly DoseInTransit[] = [];
  /** Whether the frame holds the newest doses of `inTransit`, and `olderDoses` the rest. */
  private isLoaded = false;
  private olderDoses: readonly DoseInTransit[] = [];
  /** For each delay, the steps that its state has taken so far. */
  private histories: PastStep<Jet>[][] = [];

  constructor(system: System, programs: ForcingPrograms, frame: Float64Array, deliveries: DeliveryQueue) {
    this.system = system;
    this.programs = programs;
    this.frame = frame;
    this.deliveries = deliveries;
  }

  /** Whether the terms must be worked out for each step. If not they are 0, and the steps can run in WebAssembly. */
  get isActive(): boolean {
    return this.programs.delays.length > 0 || this.olderDoses.length > 0;
  }

  addDose(dose: DoseInTransit): void {
    this.setDoses([...this.inTransit, dose]);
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
    this.histories = this.programs.delays.map(({ state }) => {
      const atRest = { value: readJet(this.frame, state.slot), dxdt: [0] };
      return [{ start: [this.frame[At.time]], length: [1], from: atRest, to: atRest }];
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
    const { frame } = this;
    const [size, elapsed] = [nextStepSize(frame), frame[At.elapsed]];
    const now = frame[At.time] + elapsed;
    // Sampling writes to the first stage's slots, so that stage comes last.
    for (let stage = stepper.fractions.length - 1; stage >= 0; stage--) {
      this.sample(now + stepper.fractions[stage] * size, () => stage > 0);
      for (const [position, { at, width }] of problem.stageForcings[stage].entries()) {
        const from = problem.stageForcings[0][position].at;
        for (let part = 0; part < width; part++) {
          frame[at + part] = frame[from + part];
        }
      }
    }
    const readPoints = (): PastPoint<Jet>[] =>
      this.programs.delays.map(({ state }) => ({
        value: readJet(frame, state.slot),
        dxdt: readJet(frame, problem.savedRhs[problem.unknowns.indexOf(state)]),
      }));
    const before = readPoints();
    stepper.attempt(frame);
    if (frame[At.elapsed] === elapsed) {
      return;
    }
    for (const [delay, to] of readPoints().entries()) {
      this.histories[delay].push({ start: [now], length: [size], from: before[delay], to });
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
      writeTransit(this.frame, newest, this.newestDose(forcing)?.course ?? NO_TRANSIT);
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
          writeTransit(frame, programs.dose, dose.course);
          add(frame);
        }
      }
    }
    for (const [delay, { lagValue, interpolate }] of programs.delays.entries()) {
      const lag = lagValue(frame);
      const then = time - lag + NUDGE * Math.max(Math.abs(time), lag) * (isBeforeJump(delay) ? -1 : 1);
      const history = this.histories[delay];
      // The first step holds the state's initial value, and stands for all time before it.
      const next = firstWhere(1, history.length, (step) => !(history[step].start[0] <= then));
      writePastStep(frame, programs.step, history[next - 1]);
      interpolate(frame);
    }
  }
}

function writeTransit(frame: Float64Array, slots: Transit<Slot>, course: Transit<Jet>): void {
  writeJet(frame, slots.amount, course.amount);
  writeJet(frame, slots.start, course.start);
  writeJet(frame, slots.rate, course.rate);
  writeJet(frame, slots.shape, course.shape);
  writeJet(frame, slots.logGammaShape, course.logGammaShape);
}

function writePastStep(frame: Float64Array, slots: PastStep<Slot>, step: PastStep<Jet>): void {
  writeJet(frame, slots.start, step.start);
  writeJet(frame, slots.length, step.length);
  writeJet(frame, slots.from.value, step.from.value);
  writeJet(frame, slots.from.dxdt, step.from.dxdt);
  writeJet(frame, slots.to.value, step.to.value);
  writeJet(frame, slots.to.dxdt, step.to.dxdt);
}
