import { allocate } from '../../../numerics/slab.ts';
import type { Jet } from '../code/layout.ts';
import type { System } from '../system/system.ts';
import { DeliveryQueue } from './deliveries.ts';
import { Forcing } from './forcing.ts';
import { OdeSolver } from './ode-solver.ts';
import { Propagator } from './propagator.ts';

/**
 * All that is known of one subject at one time: the frame of numbers, and the parts that own what is no number.
 * It is reused from subject to subject.
 */
export class SubjectState {
  readonly deliveries = new DeliveryQueue();
  /** By the index of a written dose, its lag on each route that `isReadOnEntry`. Its additional doses have the same. */
  readonly lags: Jet[][] = [];
  /** For a model with delays or transit input. */
  readonly forcing: Forcing | undefined;
  /** A model has at most one of these two: the first for a closed form, the second if it is solved step by step. */
  readonly propagator: Propagator | undefined;
  readonly ode: OdeSolver | undefined;
  private hasStaleCoefficients = true;

  constructor(
    readonly system: System,
    readonly frame: Float64Array,
  ) {
    this.forcing = system.forcing && new Forcing(system, system.forcing, frame, this.deliveries);
    this.propagator = system.closedForm && new Propagator(system, system.closedForm, frame);
    this.ode = system.integrator && new OdeSolver(system, system.integrator, frame, this.forcing);
  }

  /** Forgets the last subject, so that no result depends on who came before. */
  clear(): void {
    // Programs skip the derivatives that they know to be 0, so a NaN that a subject left in one would stay for ever.
    // `fill` is a call into the runtime, which costs more than all of a small frame.
    const { frame } = this;
    for (let slot = 0; slot < frame.length; slot++) {
      frame[slot] = 0;
    }
    if (this.deliveries.pending.length > 0) {
      this.deliveries.replace([]);
    }
    this.forcing?.forgetDoses(this.system.states);
  }

  /** Notes a change in something that the coefficients read: an input, a regressor, a switch or the last dose. */
  invalidateCoefficients(): void {
    this.hasStaleCoefficients = true;
  }

  /** Works out the switches and the coefficients, if they are out of date. */
  refreshCoefficients(): void {
    if (this.hasStaleCoefficients) {
      this.system.refresh(this.frame);
      this.hasStaleCoefficients = false;
      this.propagator?.forgetModes();
    }
  }

  /** Returns a function that puts the subject back as it is now, any number of times. Delays' histories are not kept. */
  save(): () => void {
    const frame = allocate(Float64Array, this.frame.length);
    frame.set(this.frame);
    const pending = [...this.deliveries.pending];
    const [restoreForcing, restoreOde] = [this.forcing?.save(), this.ode?.save()];
    return () => {
      this.frame.set(frame);
      this.deliveries.replace([...pending]);
      restoreForcing?.();
      restoreOde?.();
      this.invalidateCoefficients();
    };
  }
}
