import { At, type Jet } from '../code/layout.ts';
import { hasReached, writeJet } from './frame.ts';
import type { SubjectState } from './subject-state.ts';

/** A jump comes back after each delay, one derivative smoother. After this many returns, error control is enough. */
const MOST_GENERATIONS = 3;

/**
 * Notes that a state, or something that the equations read, has just jumped. `generation` counts the delays through
 * which the jump has come.
 */
export function noteJump(subject: SubjectState, timing?: Jet, generation = 0): void {
  subject.ode?.noteJump();
  if (subject.forcing && generation < MOST_GENERATIONS && subject.frame[At.running]) {
    subject.refreshCoefficients();
    subject.forcing.scheduleDelayedJumps(timing, generation + 1);
  }
}

/** Makes a jump whose time may have derivatives, by shifting the unknowns to that time and back: see `TimeShift`. */
export function jumpAt(subject: SubjectState, timing: Jet, jump: () => void, generation = 0): void {
  const moves = timing.some((part, position) => position > 0 && part !== 0);
  if (moves) {
    shiftTime(subject, timing, 'there');
  }
  jump();
  if (moves) {
    shiftTime(subject, timing, 'back');
  }
  noteJump(subject, timing, generation);
}

function shiftTime(subject: SubjectState, timing: Jet, direction: 'there' | 'back'): void {
  const { frame, system } = subject;
  subject.refreshCoefficients();
  subject.forcing?.sampleNow();
  writeJet(frame, system.shift.moment, timing);
  frame[system.shift.returning.at] = direction === 'back' ? 1 : 0;
  system.shift.apply(frame);
}

/** Brings the frame up to date, so that it can be read. Until the start, every state has its initial value. */
export function makeCurrent(subject: SubjectState): void {
  subject.refreshCoefficients();
  if (!subject.frame[At.running]) {
    initialiseStates(subject);
  }
}

export function initialiseStates({ system, frame, forcing }: SubjectState): void {
  system.initialise(frame);
  forcing?.startHistories();
}

/** Starts the states if their time has come, and delivers whatever is due now. */
export function deliverDue(subject: SubjectState): void {
  const { frame, deliveries } = subject;
  if (!frame[At.running] && hasReached(frame, frame[At.startTime])) {
    startStates(subject);
  }
  while (deliveries.pending.length > 0 && hasReached(frame, deliveries.pending[0].timing[0])) {
    const delivery = deliveries.pending[0];
    const deliver = (): void => {
      deliveries.dropFirst();
      delivery.apply();
    };
    jumpAt(subject, delivery.timing, deliver, delivery.generation);
  }
}

function startStates(subject: SubjectState): void {
  const { frame, system } = subject;
  makeCurrent(subject);
  if (system.width > 1 && system.readStart) {
    jumpAt(subject, system.readStart(frame).time, () => {
      frame[At.running] = 1;
    });
  } else {
    frame[At.running] = 1;
    noteJump(subject);
  }
}
