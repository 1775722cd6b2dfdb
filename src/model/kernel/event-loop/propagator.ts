import { At } from '../code/layout.ts';
import type { ClosedForm } from '../solvers/closed-form.ts';
import type { System } from '../system/system.ts';
import { fail } from './frame.ts';

/** Carries one subject's linear kinetics over a segment, as x ← Φ x + Ψ u. It keeps Φ and Ψ while spans repeat. */
export class Propagator {
  private modes: 'unknown' | 'distinct' | 'close' = 'unknown';

  constructor(
    private readonly system: System,
    private readonly closedForm: ClosedForm,
    private readonly frame: Float64Array,
  ) {}

  /** Notes that the rate constants may have changed. */
  forgetModes(): void {
    this.modes = 'unknown';
  }

  /** Whether the eigenvalues are real, and far enough apart for sums of exponentials. Finds them if need be. */
  hasDistinctModes(): boolean {
    if (this.modes === 'unknown') {
      this.modes = this.closedForm.decompose(this.frame) ? 'distinct' : 'close';
      this.frame[At.transitionSpan] = this.frame[At.integralSpan] = Number.NaN;
    }
    return this.modes === 'distinct';
  }

  /** Moves the states over `At.span`. `mayBeInfused` is false where the caller knows that no infusion runs. */
  propagate(mayBeInfused: boolean): void {
    const { frame, closedForm } = this;
    const span = frame[At.span];
    const isDistinct = this.hasDistinctModes();
    if (span !== frame[At.transitionSpan]) {
      frame[At.transitionSpan] = span;
      if (!(isDistinct && closedForm.findTransition(frame))) {
        if (!closedForm.squaring(frame)) {
          fail(frame, 'a rate constant is not finite', this.system.states[0].place);
        }
        frame[At.integralSpan] = span;
      }
    }
    if (!closedForm.hasSource && !(mayBeInfused && this.isInfused())) {
      closedForm.decay(frame);
      return;
    }
    if (span !== frame[At.integralSpan]) {
      closedForm.findIntegral(frame);
    }
    frame[At.integralSpan] = span;
    closedForm.decayWithInflow(frame);
  }

  /** Adds to the states what is left of the same amounts from every earlier period. Returns whether it could. */
  accumulate(period: number): boolean {
    this.frame[At.span] = period;
    return this.hasDistinctModes() && this.closedForm.accumulate(this.frame) !== 0;
  }

  private isInfused(): boolean {
    return this.system.states.some(({ infusion }) => infusion && this.frame[infusion.count.at] > 0);
  }
}
