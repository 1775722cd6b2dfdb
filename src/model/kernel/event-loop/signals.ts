import { firstWhere } from '../../../numerics/binary-search.ts';
import { sameTime } from '../../../numerics/same-time.ts';
import { At } from '../code/layout.ts';
import type { SignalPrograms } from '../system/signal-programs.ts';
import { NO_TRANSIT } from '../system/transit.ts';
import type { Jet, Run } from './run.ts';

/** A jump comes back after each delay, one derivative smoother. After this many, error control is enough. */
const ECHOES = 3;

/** The history is interpolated by cubics, whose error the solver does not see; steps this short keep it small. */
const STEPS_PER_DELAY = 8;

/** Well above rounding, and well below any step. */
const NUDGE = 1e-11;

/** Works out the signals now. At a jump in a delayed state they have the old value until its echo is delivered. */
export function sampleNow(run: Run): void {
  const { signals } = run.system;
  if (!signals) {
    return;
  }
  if (run.seated !== run.inTransit) {
    seatDoses(run, signals);
  }
  const awaited = (delay: number): boolean =>
    run.pending.some((delivery) => delivery.delay === delay && run.hasReached(delivery.timing[0]));
  sample(run, signals, run.frame[At.time], awaited);
}

/** Whether signals must be fetched for each step. If not they are 0, and the steps can run unattended. */
export function needsSignals({ system, overflow }: Run): boolean {
  return system.equations.delays.length > 0 || overflow.length > 0;
}

function seatDoses(run: Run, { transits }: SignalPrograms): void {
  const { width, integrator } = run.system;
  run.seated = run.overflow = run.inTransit;
  for (const { signal, newest } of transits) {
    const dose = run.inTransit.findLast((other) => other.signal === signal);
    run.overflow = run.overflow.filter((other) => other !== dose);
    run.write(newest.amount.at, dose?.jets ?? NO_TRANSIT.flatMap((value) => [value, ...new Array(width - 1).fill(0)]));
  }
  for (const stage of integrator?.problem.stageSignals ?? []) {
    for (const slot of stage) {
      run.clear(slot);
    }
  }
}

/** `fromBefore` says, for each delay, which side of a jump in its history to take. */
export function sample(run: Run, signals: SignalPrograms, time: number, fromBefore: (delay: number) => boolean): void {
  const { frame } = run;
  frame[signals.query.at] = time;
  for (const { signal, slope, add } of signals.transits) {
    run.clear(signal);
    run.clear(slope);
    for (const dose of run.overflow) {
      if (dose.signal !== signal) {
        continue;
      }
      run.write(run.system.dose.amount.at, dose.jets);
      add(frame);
    }
  }
  for (const [position, { findLag, recall }] of signals.delays.entries()) {
    findLag(frame);
    const lag = frame[signals.lag.at];
    const nudge = NUDGE * Math.max(Math.abs(time), lag) * (fromBefore(position) ? -1 : 1);
    run.write(signals.pieceAt, pieceAt(run.histories[position], time - lag + nudge));
    recall(frame);
  }
}

/** The last piece that starts by this time. The first, the state's initial value, stands for all time before. */
function pieceAt(history: readonly Jet[], time: number): Jet {
  return history[firstWhere(1, history.length, (piece) => history[piece][0] > time) - 1];
}

/** Makes each delayed state's present value its whole past. */
export function startHistories(run: Run, signals: SignalPrograms): void {
  run.histories = signals.delays.map(({ state }) => {
    const value = run.read(state.slot);
    const end = [...value, ...value.map(() => 0)];
    return [[run.frame[At.time], 1, ...end, ...end]];
  });
}

/** The longest step that reads only the past. */
export function longestStepByDelays(run: Run, signals: SignalPrograms): number {
  let longest = Infinity;
  for (const { findLag, state } of signals.delays) {
    findLag(run.frame);
    const lag = run.frame[signals.lag.at];
    if (!(lag >= 0 && lag < Infinity)) {
      run.fail(`the delay of '${state.name}' is ${lag}; it must be 0 or more`, state.place);
    }
    if (lag > 0) {
      longest = Math.min(longest, lag / STEPS_PER_DELAY);
    }
  }
  return longest;
}

/** Makes the solver stop where a jump that happens now comes back through each delay. */
export function scheduleEchoes(run: Run, signals: SignalPrograms, timing: Jet | undefined, generation: number): void {
  if (generation >= ECHOES || !run.frame[At.running]) {
    return;
  }
  run.refresh();
  for (const [delay, { findLag, state }] of signals.delays.entries()) {
    findLag(run.frame);
    const echo = run.read(signals.lag).map((part, k) => part + (k === 0 ? run.frame[At.time] : (timing?.[k] ?? 0)));
    const known = run.pending.some((other) => other.delay === delay && sameTime(other.timing[0], echo[0]));
    if (known || !(echo[0] > run.frame[At.time]) || run.hasReached(echo[0])) {
      continue;
    }
    run.schedule({ timing: echo, kind: 'echo', state, delay, generation: generation + 1, apply: () => {} });
  }
}
