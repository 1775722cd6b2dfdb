import { At } from '../code/layout.ts';
import { SMALLEST_SIZE } from '../solvers/error-control.ts';
import type { Integrator, Stepper } from '../solvers/integrator.ts';
import { NEGATIVE_HAZARD } from '../solvers/step-control.ts';
import { risingHazards } from '../solvers/watches.ts';
import type { SignalPrograms } from '../system/signal-programs.ts';
import { hasCrossed } from './conditions.ts';
import { failHazard, hasHappened } from './events.ts';
import type { Run } from './run.ts';
import { longestStepByDelays, needsSignals, sample, sampleNow } from './signals.ts';

/** Between two stops. */
const MOST_STEPS = 1_000_000;

/** Reviews of the choice of method come further and further apart while it stays the same. */
const ALLOWANCE = { least: 32, most: 512 };

/**
 * In step × spectral radius. The explicit method is stable up to 3.5, and accurate only well below 1; so above 2 its
 * steps are held back by stability, and below 1 the stiff method's are no longer than its own would be.
 */
const STIFFNESS = { enter: 2, leave: 1 };

/** With fewer explicit steps than this to a segment, the dearer stiff steps cannot pay. */
const WORTHWHILE_STEPS = 10;

/** The share of a segment that is leapt, and of its start time that rounding leaves room for. */
const LEAP = { ofSpan: 1e-10, ofTime: 1e-9 };

/** Makes the solver forget its last subject, so that no result depends on who came before. */
export function resetIntegrator(run: Run, integrator: Integrator): void {
  run.stepper = integrator.first;
  run.allowance = ALLOWANCE.least;
  run.frame[At.budget] = ALLOWANCE.least;
  run.frame[At.step] = Infinity;
  for (const { at } of integrator.problem.peaks) {
    run.frame[at] = 0;
  }
}

/** Returns whether there are steps to take. There are none if the leap over an infinite hazard has passed an event. */
export function beginSegment(run: Run, integrator: Integrator): boolean {
  const { frame } = run;
  const { signals } = run.system;
  run.steps = 0;
  if (frame[At.step] === Infinity) {
    frame[At.step] = frame[At.span] / 16;
  }
  if (!run.jumped) {
    return true;
  }
  run.jumped = false;
  frame[At.stepsSinceJump] = 0;
  frame[At.longestStep] = frame[At.horizon] / integrator.leastSteps;
  if (signals) {
    frame[At.longestStep] = Math.min(frame[At.longestStep], longestStepByDelays(run, signals));
  }
  sampleNow(run);
  integrator.restart(frame);
  if (Number.isFinite(frame[At.result])) {
    return true;
  }
  const leap = Math.max(LEAP.ofSpan * frame[At.span], LEAP.ofTime * Math.abs(frame[At.time]));
  frame[At.step] = frame[At.elapsed] = Math.min(leap, frame[At.span] / 4);
  integrator.leap(frame);
  integrator.restart(frame);
  const { unknowns, keptSlopes } = integrator.problem;
  const finite = (i: number): boolean =>
    [...run.read(unknowns[i].slot), ...run.read(keptSlopes[i])].every(Number.isFinite);
  const culprit = unknowns.find((_, i) => !finite(i));
  if (!culprit) {
    return !hasEvent(run);
  }
  frame[At.elapsed] = 0;
  if ('followed' in culprit) {
    failHazard(run, culprit, Number.NaN);
  }
  run.fail(`'${culprit.name}' or its rate of change is not finite`, culprit.place);
}

/** Solves the segment in JavaScript. */
export function integrate(run: Run): void {
  do {
    takeSteps(run);
  } while (!review(run));
}

/** The JavaScript back end's loop: steps until one needs a review. */
export function takeSteps(run: Run): void {
  const { frame } = run;
  const signals = needsSignals(run) ? run.system.signals : undefined;
  const stepper = run.stepper as Stepper;
  do {
    if (signals) {
      attemptWithSignals(run, stepper, signals);
    } else {
      stepper.attempt(frame);
    }
  } while (frame[At.done] === 0);
}

/** Fills in the signals at each stage's time, and keeps the step as history if it is taken. */
function attemptWithSignals(run: Run, stepper: Stepper, signals: SignalPrograms): void {
  const { frame, system } = run;
  const { findSize, problem } = system.integrator as Integrator;
  findSize(frame);
  const [size, elapsed] = [frame[At.result], frame[At.elapsed]];
  const now = frame[At.time] + elapsed;
  for (let stage = stepper.fractions.length - 1; stage >= 0; stage--) {
    sample(run, signals, now + stepper.fractions[stage] * size, () => stage > 0);
    for (const [position, { at }] of problem.stageSignals[stage].entries()) {
      const from = problem.stageSignals[0][position].at;
      for (let part = 0; part < system.width; part++) {
        frame[at + part] = frame[from + part];
      }
    }
  }
  const ends = (): number[][] =>
    signals.delays.map(({ state }) => [
      ...run.read(state.slot),
      ...run.read(problem.keptSlopes[problem.unknowns.indexOf(state)]),
    ]);
  const before = ends();
  stepper.attempt(frame);
  if (frame[At.elapsed] === elapsed) {
    return;
  }
  for (const [delay, after] of ends().entries()) {
    run.histories[delay].push([now, size, ...before[delay], ...after]);
  }
}

/** Looks at why the steps stopped. Returns whether the segment is over; if not, the solver is set to go on. */
export function review(run: Run): boolean {
  const { frame, system } = run;
  const integrator = system.integrator as Integrator;
  if (frame[At.done] === NEGATIVE_HAZARD) {
    const { keptSlopes } = integrator.problem;
    const hazards = risingHazards(integrator.problem);
    const rates = hazards.map(({ position }) => frame[keptSlopes[position].at]);
    failHazard(run, hazards[rates.indexOf(Math.min(...rates))], -1);
  }
  if (frame[At.budget] <= 0) {
    renewBudget(run, integrator);
  }
  return frame[At.elapsed] === frame[At.span] || hasCrossed(run) || hasEvent(run);
}

function hasEvent(run: Run): boolean {
  return run.following > 0 && run.system.hazards.some((hazard) => hasHappened(run, hazard));
}

function renewBudget(run: Run, integrator: Integrator): void {
  const { frame } = run;
  const stepper = chooseStepper(run, integrator);
  run.steps += run.allowance;
  if (stepper === run.stepper) {
    checkProgress(run, integrator);
  }
  run.allowance = stepper === run.stepper ? Math.min(2 * run.allowance, ALLOWANCE.most) : ALLOWANCE.least;
  run.stepper = stepper;
  frame[At.budget] = run.allowance;
}

/** The choice rests on the subject's own numbers alone, so it is the same on every machine and in every lane. */
function chooseStepper({ frame, stepper }: Run, { explicit, stiff, maySwitch, findStiffness }: Integrator): Stepper {
  if (!maySwitch) {
    return stepper as Stepper;
  }
  if (stepper === explicit && frame[At.span] < WORTHWHILE_STEPS * frame[At.step]) {
    return explicit;
  }
  findStiffness(frame);
  if (stepper === explicit) {
    return frame[At.result] > STIFFNESS.enter ? stiff : explicit;
  }
  return frame[At.result] < STIFFNESS.leave ? explicit : stiff;
}

function checkProgress(run: Run, { problem: { unknowns, keptSlopes } }: Integrator): void {
  const { frame } = run;
  const stalled = !(frame[At.step] > Math.max(1e-15 * frame[At.elapsed], 1e-100 * frame[At.span]));
  if (!stalled && run.steps < MOST_STEPS) {
    return;
  }
  const floor = frame[At.absoluteTolerance] / frame[At.relativeTolerance] + SMALLEST_SIZE;
  const paces = unknowns.map(({ slot }, i) => Math.abs(frame[keptSlopes[i].at]) / (floor + Math.abs(frame[slot.at])));
  const { name, place } = unknowns[Math.max(0, paces.indexOf(Math.max(...paces)))];
  const cause = stalled
    ? `'${name}' blows up, or leaves the range in which the equations are defined`
    : `a million steps have not reached the next dose or output (a condition on '${name}' may be flipping)`;
  run.fail(`the solver cannot go on: ${cause}`, place);
}
