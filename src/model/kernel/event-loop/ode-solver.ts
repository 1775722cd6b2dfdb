import { At } from '../code/layout.ts';
import { SMALLEST_SIZE } from '../solvers/error-control.ts';
import type { Integrator, Stepper } from '../solvers/integrator.ts';
import { trueHazards } from '../solvers/roots.ts';
import { NEGATIVE_HAZARD } from '../solvers/step-control.ts';
import type { System } from '../system/system.ts';
import type { Forcing } from './forcing.ts';
import { fail, failHazard, hasCrossed, hasHappened, readJet } from './frame.ts';

/** The most steps in one segment. */
const MOST_STEPS = 1_000_000;

/** The steps between two reviews of the choice of method. Reviews come further apart while the choice stands. */
const REVIEW_INTERVAL = { least: 32, most: 512 };

/**
 * Bounds on step × spectral radius. The explicit method is stable up to 3.5, and accurate only well below 1; so above 2
 * its steps are held back by stability, and below 1 the stiff method's are no longer than its own would be.
 */
const STIFFNESS = { enter: 2, leave: 1 };

/** With fewer explicit steps than this to a segment, the dearer stiff steps cannot pay. */
const WORTHWHILE_STEPS = 10;

/** A singular start is crossed over this share of the segment, or of its start time if rounding needs more room. */
const SINGULARITY = { ofSpan: 1e-10, ofTime: 1e-9 };

/** Takes one subject across a segment step by step. It chooses the method, and looks at why the steps stop. */
export class OdeSolver {
  /** For a subject whose frame is in WebAssembly's memory: takes steps there, and returns whether it could. */
  takeVectorSteps: (() => boolean) | undefined;
  private stepper: Stepper;
  private reviewInterval = 0;
  private stepsInSegment = 0;
  /** Whether the right-hand side saved from the last step is out of date, because something has jumped since. */
  private mustRestart = true;

  constructor(
    private readonly system: System,
    private readonly integrator: Integrator,
    private readonly frame: Float64Array,
    private readonly forcing: Forcing | undefined,
  ) {
    this.stepper = integrator.first;
  }

  get isStiff(): boolean {
    return this.stepper === this.integrator.stiff;
  }

  /** Forgets the method, step size and peaks that earlier steps led to. */
  reset(): void {
    const { frame, integrator } = this;
    this.stepper = integrator.first;
    this.mustRestart = true;
    this.reviewInterval = REVIEW_INTERVAL.least;
    frame[At.budget] = REVIEW_INTERVAL.least;
    frame[At.step] = Infinity;
    for (const { at } of integrator.problem.peaks) {
      frame[at] = 0;
    }
  }

  noteJump(): void {
    this.mustRestart = true;
  }

  /** Returns a function that brings back the present choice of method, with a restart. */
  save(): () => void {
    const { stepper, reviewInterval } = this;
    return () => {
      this.stepper = stepper;
      this.reviewInterval = reviewInterval;
      this.mustRestart = true;
    };
  }

  /** Returns whether there are steps to take. There are none if crossing an infinite hazard has passed an event. */
  startSegment(): boolean {
    const { frame, integrator, forcing } = this;
    this.stepsInSegment = 0;
    if (frame[At.step] === Infinity) {
      frame[At.step] = frame[At.span] / 16;
    }
    if (!this.mustRestart) {
      return true;
    }
    this.mustRestart = false;
    frame[At.stepsSinceJump] = 0;
    frame[At.longestStep] = frame[At.horizon] / integrator.leastSteps;
    if (forcing) {
      frame[At.longestStep] = Math.min(frame[At.longestStep], forcing.longestStep());
      forcing.sampleNow();
    }
    if (integrator.restart(frame)) {
      return true;
    }
    this.crossSingularity();
    return !this.hasEvent();
  }

  /** Solves the segment for this subject alone. */
  integrate(): void {
    do {
      if (this.forcing?.isActive || !this.takeVectorSteps?.()) {
        this.takeSteps();
      }
    } while (!this.review());
  }

  /** The JavaScript back end's loop: takes steps until one needs a review. */
  takeSteps(): void {
    const { frame, stepper } = this;
    const forcing = this.forcing?.isActive ? this.forcing : undefined;
    do {
      if (forcing) {
        forcing.attemptStep(this.integrator, stepper);
      } else {
        stepper.attempt(frame);
      }
    } while (frame[At.done] === 0);
  }

  /** Looks at why the steps stopped. Returns whether the segment is over; if not, the solver is set to go on. */
  review(): boolean {
    const { frame } = this;
    if (frame[At.done] === NEGATIVE_HAZARD) {
      const { problem } = this.integrator;
      const hazards = trueHazards(problem);
      const rates = hazards.map(({ position }) => frame[problem.savedRhs[position].at]);
      failHazard(frame, hazards[rates.indexOf(Math.min(...rates))], -1);
    }
    if (frame[At.budget] <= 0) {
      this.renewBudget();
    }
    return frame[At.elapsed] === frame[At.span] || hasCrossed(frame, this.system) || this.hasEvent();
  }

  /** Gets past a start at which the right-hand side is not finite, or fails if it stays so. */
  private crossSingularity(): void {
    const { frame, integrator } = this;
    const length = Math.max(SINGULARITY.ofSpan * frame[At.span], SINGULARITY.ofTime * Math.abs(frame[At.time]));
    frame[At.step] = frame[At.elapsed] = Math.min(length, frame[At.span] / 4);
    integrator.crossSingularity(frame);
    integrator.restart(frame);
    const { unknowns, savedRhs } = integrator.problem;
    const culprit = unknowns.find(
      ({ slot }, i) => ![...readJet(frame, slot), ...readJet(frame, savedRhs[i])].every(Number.isFinite),
    );
    if (!culprit) {
      return;
    }
    frame[At.elapsed] = 0;
    if ('followed' in culprit) {
      failHazard(frame, culprit, Number.NaN);
    }
    fail(frame, `'${culprit.name}' or its rate of change is not finite`, culprit.place);
  }

  private hasEvent(): boolean {
    return this.frame[At.followedHazards] > 0 && this.system.hazards.some((hazard) => hasHappened(this.frame, hazard));
  }

  private renewBudget(): void {
    const stepper = this.chooseStepper();
    const isKept = stepper === this.stepper;
    this.stepsInSegment += this.reviewInterval;
    if (isKept) {
      this.checkProgress();
    }
    this.reviewInterval = isKept ? Math.min(2 * this.reviewInterval, REVIEW_INTERVAL.most) : REVIEW_INTERVAL.least;
    this.stepper = stepper;
    this.frame[At.budget] = this.reviewInterval;
  }

  /** The choice rests on the subject's own numbers alone, so it is the same on every machine and in every lane. */
  private chooseStepper(): Stepper {
    const { frame, isStiff } = this;
    const { explicit, stiff, maySwitch, stiffness } = this.integrator;
    if (!maySwitch || (!isStiff && frame[At.span] < WORTHWHILE_STEPS * frame[At.step])) {
      return this.stepper;
    }
    if (isStiff) {
      return stiffness(frame) < STIFFNESS.leave ? explicit : stiff;
    }
    return stiffness(frame) > STIFFNESS.enter ? stiff : explicit;
  }

  /** If the solver gets nowhere, fails and names the unknown that changes fastest for its size. */
  private checkProgress(): void {
    const { frame } = this;
    const { unknowns, savedRhs } = this.integrator.problem;
    const stalled = !(frame[At.step] > Math.max(1e-15 * frame[At.elapsed], 1e-100 * frame[At.span]));
    if (!stalled && this.stepsInSegment < MOST_STEPS) {
      return;
    }
    const floor = frame[At.absoluteTolerance] / frame[At.relativeTolerance] + SMALLEST_SIZE;
    const paces = unknowns.map(({ slot }, i) => Math.abs(frame[savedRhs[i].at]) / (floor + Math.abs(frame[slot.at])));
    const { name, place } = unknowns[Math.max(0, paces.indexOf(Math.max(...paces)))];
    const cause = stalled
      ? `'${name}' blows up, or leaves the range in which the equations are defined`
      : `a million steps have not reached the next dose or output (a condition on '${name}' may be flipping)`;
    fail(frame, `the solver cannot go on: ${cause}`, place);
  }
}
