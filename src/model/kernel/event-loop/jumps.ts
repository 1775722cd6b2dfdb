import { At } from '../code/layout.ts';
import type { Jet, Run } from './run.ts';
import { sampleNow, scheduleEchoes, startHistories } from './signals.ts';

/** Notes that a state, or something that the equations read, has just jumped. */
export function noteJump(run: Run, timing?: Jet, generation = 0): void {
  run.jumped = true;
  const { signals } = run.system;
  if (signals) {
    scheduleEchoes(run, signals, timing, generation);
  }
}

/** Makes a jump whose time may have derivatives, by shifting the unknowns to that time and back. */
export function jumpAt(run: Run, timing: Jet, jump: () => void, generation = 0): void {
  const moves = timing.some((part, position) => position > 0 && part !== 0);
  if (moves) {
    shift(run, timing, 0);
  }
  jump();
  if (moves) {
    shift(run, timing, 1);
  }
  noteJump(run, timing, generation);
}

function shift(run: Run, timing: Jet, returning: 0 | 1): void {
  const { shift } = run.system;
  run.refresh();
  sampleNow(run);
  run.write(shift.moment.at, timing);
  run.frame[shift.returning.at] = returning;
  shift.run(run.frame);
}

/** Brings the frame up to date, to be read. Until the start, every state has its initial value. */
export function makeCurrent(run: Run): void {
  run.refresh();
  if (!run.frame[At.running]) {
    initialise(run);
  }
}

export function initialise(run: Run): void {
  const { initialise, signals } = run.system;
  initialise(run.frame);
  if (signals) {
    startHistories(run, signals);
  }
}

/** Starts the states if their time has come, and delivers whatever is due now. */
export function deliverDue(run: Run): void {
  if (!run.frame[At.running] && run.hasReached(run.startAt)) {
    start(run);
  }
  while (run.pending.length > 0 && run.hasReached(run.pending[0].timing[0])) {
    const delivery = run.pending[0];
    const deliver = (): void => {
      run.pending.shift();
      delivery.apply();
    };
    jumpAt(run, delivery.timing, deliver, delivery.generation);
  }
}

function start(run: Run): void {
  const { frame, system } = run;
  makeCurrent(run);
  if (system.width > 1 && system.findStart) {
    system.findStart(frame);
    jumpAt(run, run.read(system.shift.moment), () => {
      frame[At.running] = 1;
    });
  } else {
    frame[At.running] = 1;
    noteJump(run);
  }
}
