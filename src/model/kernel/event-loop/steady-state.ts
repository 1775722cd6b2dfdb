import { sameTime } from '../../../numerics/same-time.ts';
import { allocate } from '../../../numerics/slab.ts';
import { At } from '../code/layout.ts';
import type { Dose, SubjectJob } from '../kernel.ts';
import type { StateEquation } from '../system/equations.ts';
import { isSteady, type Timeline } from '../timeline.ts';
import { advanceTo } from './advance.ts';
import { forgetDoses, giveDose, infuseSteadily, scheduleArrival, setLastDose } from './dosing.ts';
import { settle } from './fixed-point.ts';
import { fail } from './frame.ts';
import { unfollow } from './hazards.ts';
import { deliverDue, initialiseStates, noteJump } from './jumps.ts';
import { withOwnRegressors } from './regressors.ts';
import type { SubjectState } from './subject-state.ts';

/** An error in one period is multiplied by the drug's accumulation, so periods are solved this much more accurately. */
const TIGHTENING = 0.01;

const CLOSED_FORM_TOLERANCES = { relative: 1e-9 };

/** The most doses in a common period of several regimens, or on their way at one time. */
const MOST_DOSES = 2000;

interface Regimen {
  readonly dose: Dose;
  readonly factor: number;
}

/**
 * Puts the subject where the doses at this instant would have left it, had they been given at their intervals for
 * ever: at the trough, with earlier doses still on their way. Running totals, and states that these doses cannot
 * reach, are left alone, unless the model's conventions have every state replaced: the totals then start afresh.
 */
export function reachSteadyState(subject: SubjectState, job: SubjectJob<Timeline>, firstDose: number): void {
  const { frame, system } = subject;
  const regimens = regimensFrom(job, firstDose);
  deliverDue(subject);
  const dosed = regimens.flatMap(({ dose, factor }) =>
    setLastDose(subject, dose, factor, frame[At.time] - dose.steadyState),
  );
  const { superposed } = job.timeline.doses[firstDose];
  const replaced = superposed || regimens.length === 0 ? undefined : system.replacedStates?.();
  if (replaced) {
    forgetDoses(subject, system.states);
    subject.refreshCoefficients();
    initialiseStates(subject);
  }
  const states = [...new Set([...system.settlingStates(dosed.map(({ state }) => state)), ...(replaced ?? [])])];
  if (states.length === 0) {
    return;
  }
  if (system.equations.delays.length > 0) {
    fail(
      subject.frame,
      'steady-state doses cannot be used in a model with a delay; give the earlier doses',
      (dosed[0] ?? states[0]).place,
    );
  }
  const period = commonPeriod(subject, regimens);
  if (!superposed) {
    forgetDoses(subject, states);
  }
  writeStates(subject, states, (superposed ? superposedStates : settledStates)(subject, states, regimens, period));
  scheduleEarlierDoses(subject, regimens, period);
  noteJump(subject);
}

function readStates({ frame, system: { width } }: SubjectState, states: readonly StateEquation[]): Float64Array {
  const values = allocate(Float64Array, states.length * width);
  for (let at = 0; at < values.length; at++) {
    values[at] = frame[states[Math.floor(at / width)].slot.at + (at % width)];
  }
  return values;
}

function writeStates(
  { frame, system: { width } }: SubjectState,
  states: readonly StateEquation[],
  values: Float64Array,
): void {
  for (let at = 0; at < values.length; at++) {
    frame[states[Math.floor(at / width)].slot.at + (at % width)] = values[at];
  }
}

/**
 * The present states, plus what these doses alone would add to a subject at rest. A baseline is in the present states
 * already, so the steady state without doses is taken off.
 */
function superposedStates(
  subject: SubjectState,
  states: readonly StateEquation[],
  regimens: readonly Regimen[],
  period: number,
): Float64Array {
  const present = readStates(subject, states);
  const restore = subject.save();
  forgetDoses(subject, subject.system.states);
  initialiseStates(subject);
  const [dosed, atRest] = [regimens, []].map((given) => settledStates(subject, states, given, period));
  restore();
  return present.map((value, at) => value + (dosed[at] - atRest[at]));
}

/** The trough to which the states settle from where they are. The subject is left as it was. */
function settledStates(
  subject: SubjectState,
  states: readonly StateEquation[],
  regimens: readonly Regimen[],
  period: number,
): Float64Array {
  const { frame, system } = subject;
  const restore = subject.save();
  const after = (values: Float64Array): Float64Array => {
    restore();
    writeStates(subject, states, values);
    scheduleEarlierDoses(subject, regimens, period);
    passPeriod(subject, regimens, period);
    return readStates(subject, states);
  };
  const values = readStates(subject, states);
  // Where the rates hold through a period, the trough is a geometric series of what one period leaves in empty states.
  if (
    subject.propagator &&
    states.length === system.states.length &&
    !system.equations.hasSwitches &&
    !system.readsDoses
  ) {
    after(allocate(Float64Array, values.length).fill(0));
    const trough = subject.propagator.accumulate(period) ? readStates(subject, states) : undefined;
    restore();
    if (trough?.every(Number.isFinite)) {
      return trough;
    }
  }
  const linear = system.closedForm !== undefined;
  const tolerances = linear ? CLOSED_FORM_TOLERANCES : system.tolerances;
  const problem = system.integrator?.problem;
  const peakOf = (i: number): number => (problem ? frame[problem.peaks[problem.unknowns.indexOf(states[i])].at] : 0);
  const negligible = states.map((state) => (linear ? 0 : state.depot ? 1 : state.negligible));
  const { width, order } = system;
  const unsettled = settle({ after, peakOf, negligible, width, order, linear, tolerances }, values);
  restore();
  if (unsettled >= 0) {
    const { name, place } = states[unsettled];
    fail(subject.frame, `these doses have no steady state: '${name}' never settles`, place);
  }
  return values;
}

/** The regimens that settle together: all steady-state doses of an instant, but for those that are superposed or act in turn. */
function regimensFrom(job: SubjectJob<Timeline>, first: number): Regimen[] {
  const { doses, inTurn } = job.timeline;
  const { time, superposed, beforeBreak } = doses[first];
  const regimens: Regimen[] = [];
  for (let index = first; index < doses.length && sameTime(doses[index].time, time); index++) {
    const dose = doses[index];
    const factor = job.doseFactors?.[index] ?? 1;
    const joins = index === first || (!inTurn && !superposed && !dose.superposed && dose.beforeBreak === beforeBreak);
    if (joins && isSteady(dose) && factor !== 0) {
      regimens.push({ dose, factor });
    }
  }
  return regimens;
}

const periodic = (regimens: readonly Regimen[]): Regimen[] => regimens.filter(({ dose }) => dose.steadyState > 0);

function commonPeriod(subject: SubjectState, regimens: readonly Regimen[]): number {
  const intervals = periodic(regimens).map(({ dose }) => dose.steadyState);
  // Any span is a period of a constant infusion. The timeline's length is taken, since it suits the model's unit of time.
  if (intervals.length === 0) {
    return subject.frame[At.horizon] || 1;
  }
  const longest = Math.max(...intervals);
  for (let period = longest; period === longest || period <= MOST_DOSES * Math.min(...intervals); period += longest) {
    if (intervals.every((interval) => sameTime(period, Math.round(period / interval) * interval))) {
      return period;
    }
  }
  return fail(subject.frame, `steady-state doses every ${intervals.join(' and every ')} have no common period`);
}

/** Lags, long infusions and transit carry earlier doses past now. What they have delivered is in the states already. */
function scheduleEarlierDoses(subject: SubjectState, regimens: readonly Regimen[], period: number): void {
  const now = subject.frame[At.time];
  const repeated = periodic(regimens);
  if (repeated.length === 0) {
    return;
  }
  for (const { dose, factor } of repeated) {
    withOwnRegressors(subject, dose, factor, () => {
      for (let back = 1, arrived = now; arrived >= now; back++) {
        if (back > MOST_DOSES) {
          fail(subject.frame, `at steady state, more than ${MOST_DOSES} doses would be on their way at once`);
        }
        const routes = setLastDose(subject, dose, factor, now - back * dose.steadyState);
        arrived = Math.max(...routes.map((route) => scheduleArrival(subject, route, dose, factor)));
      }
    });
  }
  // Times are compared one period later, so that rounding leaves a delivery for this period exactly when it would
  // have left it over from the last one.
  const isPast = (time: number): boolean => time < now && !sameTime(time + period, now + period);
  for (const delivery of subject.deliveries.pending) {
    if (isPast(delivery.timing[0]) && delivery.kind === 'input') {
      delivery.apply();
    }
  }
  subject.deliveries.replace(subject.deliveries.pending.filter(({ timing }) => !isPast(timing[0])));
  const last = repeated.reduce((a, b) => (b.dose.steadyState <= a.dose.steadyState ? b : a));
  setLastDose(subject, last.dose, last.factor, now - last.dose.steadyState);
}

/** Takes the subject through one period of doses, with the regressors held and the hazards left out. */
function passPeriod(subject: SubjectState, regimens: readonly Regimen[], period: number): void {
  const { frame, system } = subject;
  const now = frame[At.time];
  frame[At.periodStart] = now;
  for (const hazard of system.hazards) {
    unfollow(subject, hazard);
  }
  for (const { value, slope, time } of system.equations.slots.regressors) {
    frame[value.at] += frame[slope.at] * (now - frame[time.at]);
    frame[slope.at] = 0;
  }
  subject.invalidateCoefficients();
  frame[At.relativeTolerance] *= TIGHTENING;
  frame[At.absoluteTolerance] *= TIGHTENING;
  subject.ode?.reset();
  frame[At.horizon] ||= period;
  for (const { dose, factor } of regimens) {
    if (dose.steadyRate !== undefined) {
      infuseSteadily(subject, dose, factor, now + period);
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
    advanceTo(subject, time);
    withOwnRegressors(subject, regimen.dose, regimen.factor, () => giveDose(subject, regimen.dose, regimen.factor));
  }
  advanceTo(subject, now + period);
}
