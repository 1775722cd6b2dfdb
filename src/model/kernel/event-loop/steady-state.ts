import { sameTime } from '../../../numerics/same-time.ts';
import { allocate } from '../../../numerics/slab.ts';
import { At } from '../code/layout.ts';
import type { Dose } from '../kernel.ts';
import type { StateEquation } from '../system/equations.ts';
import { Knot } from '../system/slots.ts';
import { isSteady } from '../timeline.ts';
import { announceDose, forgetDoses, giveDose, infuseSteadily, scheduleArrival } from './dosing.ts';
import { settle } from './fixed-point.ts';
import { resetIntegrator } from './integrate.ts';
import { deliverDue, initialise, noteJump } from './jumps.ts';
import type { Run } from './run.ts';
import { travel } from './travel.ts';

/** An error in one period is multiplied by the drug's accumulation, so periods are solved this much more accurately. */
const TIGHTENING = 0.01;

const CLOSED_FORM_TOLERANCES = { relative: 1e-9 };

/** In a common period of several regimens, or on their way at one time. */
const MOST_DOSES = 2000;

interface Regimen {
  readonly dose: Dose;
  readonly factor: number;
}

/**
 * Puts the subject where the doses at this instant would have left it, had they been given at their intervals for
 * ever: at the trough, with earlier doses still on their way. Running totals, and states that these doses cannot
 * reach, are left alone.
 */
export function reachSteadyState(run: Run, firstDose: number): void {
  const { frame, system } = run;
  const regimens = regimensFrom(run, firstDose);
  deliverDue(run);
  const dosed = regimens.flatMap(({ dose, factor }) =>
    announceDose(run, dose, factor, frame[At.time] - dose.steadyState),
  );
  if (dosed.length === 0) {
    return;
  }
  const states = system.settling(dosed.map(({ state }) => state));
  if (system.equations.delays.length > 0) {
    run.fail('steady-state doses cannot be used with delay(); give the earlier doses', dosed[0].place);
  }
  const period = commonPeriod(run, regimens);
  const { superposed } = regimens[0].dose;
  if (!superposed) {
    forgetDoses(run, states);
  }
  writeStates(run, states, (superposed ? superposedStates : settledStates)(run, states, regimens, period));
  scheduleEarlierDoses(run, regimens, period);
}

function readStates({ frame, system: { width } }: Run, states: readonly StateEquation[]): Float64Array {
  const values = allocate(Float64Array, states.length * width);
  for (let at = 0; at < values.length; at++) {
    values[at] = frame[states[Math.floor(at / width)].slot.at + (at % width)];
  }
  return values;
}

function writeStates({ frame, system: { width } }: Run, states: readonly StateEquation[], values: Float64Array): void {
  for (let at = 0; at < values.length; at++) {
    frame[states[Math.floor(at / width)].slot.at + (at % width)] = values[at];
  }
}

/**
 * The present states, plus what these doses alone would add to a subject at rest. A baseline is in the present states
 * already, so the steady state without doses is taken off.
 */
function superposedStates(
  run: Run,
  states: readonly StateEquation[],
  regimens: readonly Regimen[],
  period: number,
): Float64Array {
  const present = readStates(run, states);
  const restore = snapshot(run);
  forgetDoses(run, run.system.states);
  initialise(run);
  const [dosed, atRest] = [regimens, []].map((given) => settledStates(run, states, given, period));
  restore();
  return present.map((value, at) => value + (dosed[at] - atRest[at]));
}

/** The trough to which the states settle from where they are. The run is left as it was. */
function settledStates(
  run: Run,
  states: readonly StateEquation[],
  regimens: readonly Regimen[],
  period: number,
): Float64Array {
  const { frame, system } = run;
  const restore = snapshot(run);
  const after = (values: Float64Array): Float64Array => {
    restore();
    writeStates(run, states, values);
    scheduleEarlierDoses(run, regimens, period);
    passPeriod(run, regimens, period);
    return readStates(run, states);
  };
  const values = readStates(run, states);
  const linear = system.closedForm !== undefined;
  const tolerances = linear ? CLOSED_FORM_TOLERANCES : system.tolerances;
  const problem = system.integrator?.problem;
  const peakOf = (i: number): number => (problem ? frame[problem.peaks[problem.unknowns.indexOf(states[i])].at] : 0);
  const negligible = states.map((state) => (linear ? 0 : state.depot ? 1 : state.negligible));
  const { width, order } = system;
  const restless = settle({ after, peakOf, negligible, width, order, linear, tolerances }, values);
  restore();
  if (restless >= 0) {
    const { name, place } = states[restless];
    run.fail(`these doses have no steady state: '${name}' never settles`, place);
  }
  return values;
}

/** A superposed dose alone, or else all of its instant that replace the state. */
function regimensFrom({ job }: Run, first: number): Regimen[] {
  const { doses } = job.timeline;
  const { time, superposed, beforeBreak } = doses[first];
  const regimens: Regimen[] = [];
  for (let index = first; index < doses.length && sameTime(doses[index].time, time); index++) {
    const dose = doses[index];
    const factor = job.doseFactors?.[index] ?? 1;
    const joins = index === first || (!superposed && !dose.superposed && dose.beforeBreak === beforeBreak);
    if (joins && isSteady(dose) && factor !== 0) {
      regimens.push({ dose, factor });
    }
  }
  return regimens;
}

const periodic = (regimens: readonly Regimen[]): Regimen[] => regimens.filter(({ dose }) => dose.steadyState > 0);

/** Doses that settle together may each have regressors of their own, which say how much of each arrives and when. */
function withOwnRegressors(run: Run, { regressors }: Dose, act: () => void): void {
  if (!regressors) {
    act();
    return;
  }
  const { frame } = run;
  const slots = run.system.equations.slots.regressorsAt;
  const held = slots.map((at) => frame[at + Knot.value]);
  const set = (values: ArrayLike<number>): void => {
    for (const [index, at] of slots.entries()) {
      frame[at + Knot.value] = values[index];
    }
    run.stale = true;
    noteJump(run);
  };
  set(regressors);
  act();
  set(held);
}

function commonPeriod(run: Run, regimens: readonly Regimen[]): number {
  const intervals = periodic(regimens).map(({ dose }) => dose.steadyState);
  // Any span is a period of a constant infusion. The timeline's own is in the model's unit of time.
  if (intervals.length === 0) {
    return run.frame[At.horizon] || 1;
  }
  const longest = Math.max(...intervals);
  for (let period = longest; period === longest || period <= MOST_DOSES * Math.min(...intervals); period += longest) {
    if (intervals.every((interval) => sameTime(period, Math.round(period / interval) * interval))) {
      return period;
    }
  }
  return run.fail(`steady-state doses every ${intervals.join(' and every ')} have no common period`);
}

/** Returns what puts the run back as it is now. */
function snapshot(run: Run): () => void {
  const frame = allocate(Float64Array, run.frame.length);
  frame.set(run.frame);
  const { pending, inTransit, following, interruptions, stepper, allowance } = run;
  return () => {
    run.frame.set(frame);
    run.pending = [...pending];
    run.inTransit = [...inTransit];
    run.following = following;
    run.interruptions = interruptions;
    run.stepper = stepper;
    run.allowance = allowance;
    run.stale = true;
    noteJump(run);
  };
}

/** Lags, long infusions and transit carry earlier doses past now. What they have delivered is in the states already. */
function scheduleEarlierDoses(run: Run, regimens: readonly Regimen[], period: number): void {
  const now = run.frame[At.time];
  const repeated = periodic(regimens);
  if (repeated.length === 0) {
    return;
  }
  for (const { dose, factor } of repeated) {
    withOwnRegressors(run, dose, () => {
      for (let back = 1, arrived = now; arrived >= now; back++) {
        if (back > MOST_DOSES) {
          run.fail(`at steady state, more than ${MOST_DOSES} doses would be on their way at once`);
        }
        const routes = announceDose(run, dose, factor, now - back * dose.steadyState);
        arrived = Math.max(...routes.map((route) => scheduleArrival(run, route)));
      }
    });
  }
  // Judged one period on, so that a delivery is left for this period exactly when the last one would have left it.
  const isPast = (time: number): boolean => time < now && !sameTime(time + period, now + period);
  for (const delivery of run.pending) {
    if (isPast(delivery.timing[0]) && delivery.kind === 'input') {
      delivery.apply();
    }
  }
  run.pending = run.pending.filter(({ timing }) => !isPast(timing[0]));
  const last = repeated.reduce((a, b) => (b.dose.steadyState <= a.dose.steadyState ? b : a));
  announceDose(run, last.dose, last.factor, now - last.dose.steadyState);
}

/** One period of doses, with the regressors held and the hazards left out. */
function passPeriod(run: Run, regimens: readonly Regimen[], period: number): void {
  const { frame, system } = run;
  const now = frame[At.time];
  run.following = 0;
  for (const { followed, target } of system.hazards) {
    [frame[followed.at], frame[target.at]] = [0, Infinity];
  }
  for (const at of system.equations.slots.regressorsAt) {
    frame[at + Knot.value] += frame[at + Knot.slope] * (now - frame[at + Knot.time]);
    frame[at + Knot.slope] = 0;
  }
  run.stale = true;
  frame[At.relativeTolerance] *= TIGHTENING;
  frame[At.absoluteTolerance] *= TIGHTENING;
  if (system.integrator) {
    resetIntegrator(run, system.integrator);
  }
  frame[At.horizon] ||= period;
  for (const { dose, factor } of regimens) {
    if (dose.steadyRate !== undefined) {
      infuseSteadily(run, dose, factor * dose.steadyRate, now + period);
    }
  }
  const doses: { regimen: Regimen; time: number }[] = [];
  for (const regimen of periodic(regimens)) {
    const interval = regimen.dose.steadyState;
    for (let k = 0; k < Math.round(period / interval); k++) {
      doses.push({ regimen, time: now + k * interval });
    }
  }
  for (const { regimen, time } of doses.sort((a, b) => a.time - b.time)) {
    travel(run, time);
    withOwnRegressors(run, regimen.dose, () => giveDose(run, regimen.dose, regimen.factor));
  }
  travel(run, now + period);
}
