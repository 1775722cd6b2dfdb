import { sameTime } from '../../../numerics/same-time.ts';
import { At, type Jet, type Slot } from '../code/layout.ts';
import type { Dose } from '../kernel.ts';
import type { RoutePrograms, TransitArrival } from '../system/dose-programs.ts';
import type { StateEquation } from '../system/equations.ts';
import type { Forcing } from './forcing.ts';
import { addJet, clearJet, fail } from './frame.ts';
import { deliverDue, noteJump } from './jumps.ts';
import type { SubjectState } from './subject-state.ts';

const NO_ROUTES: readonly RoutePrograms[] = [];

/** Gives a dose now. Its fraction and lag are read now too, whenever it arrives. */
export function giveDose(subject: SubjectState, dose: Dose, factor: number): void {
  const { frame, system } = subject;
  deliverDue(subject);
  for (const route of setLastDose(subject, dose, factor, frame[At.time])) {
    if (route.bolus && dose.duration === 0) {
      checkAmount(subject, route, route.bolus(frame));
      noteJump(subject);
    } else {
      scheduleArrival(subject, route);
    }
  }
  if (system.readsDoses) {
    noteJump(subject);
  }
  deliverDue(subject);
}

/** Makes a dose the last one given, which the model and its routes read. Returns the routes that receive it. */
export function setLastDose(subject: SubjectState, dose: Dose, factor: number, time: number): readonly RoutePrograms[] {
  const { frame, system } = subject;
  frame[At.doseTime] = time;
  frame[At.doseAmount] = dose.amount * factor;
  frame[At.doseDuration] = dose.duration;
  if (system.readsDoses) {
    subject.invalidateCoefficients();
  }
  const routes = system.administrations.get(dose.adm)?.routes ?? NO_ROUTES;
  if (routes.length === 0) {
    return routes;
  }
  if (!frame[At.running]) {
    const start = `${system.vocabulary.startTime} (${frame[At.startTime]})`;
    fail(frame, `a dose comes before ${start}, where the equations start`, routes[0].place);
  }
  subject.refreshCoefficients();
  return routes;
}

/** Drops what earlier doses have yet to deliver to these states. */
export function forgetDoses({ frame, deliveries, forcing }: SubjectState, states: readonly StateEquation[]): void {
  deliveries.replace(deliveries.pending.filter(({ state }) => !states.includes(state)));
  forcing?.forgetDoses(states);
  for (const { infusion } of states) {
    if (infusion) {
      clearJet(frame, infusion.rate);
      frame[infusion.count.at] = 0;
    }
  }
}

/** Schedules all that the last dose does by one route. Returns the time by which it has all arrived. */
export function scheduleArrival(subject: SubjectState, route: RoutePrograms): number {
  const { frame } = subject;
  const words = subject.system.vocabulary;
  const arrival = route.readArrival(frame);
  const { amount, lag, duration, start, end, rate } = arrival;
  checkAmount(subject, route, amount[0]);
  checkTime(frame, route, 'the lag time', lag);
  checkTime(frame, route, route.duration === undefined ? 'the duration of the infusion' : words.duration, duration);
  if (frame[At.doseDuration] > 0 && timesItself(route)) {
    const target = `a ${words.route} with ${route.transit ? 'transit compartments' : words.duration}`;
    fail(frame, `a dose with a rate or duration cannot go to ${target}, which times the input itself`, route.place);
  }
  if (route.transit) {
    return scheduleTransit(subject, route, route.transit.forcing, arrival as TransitArrival);
  }
  if (sameTime(start[0], end[0])) {
    scheduleBolus(subject, route.state, start, amount);
  } else {
    scheduleInfusion(subject, route.state, start, end, rate);
  }
  return end[0];
}

/** Runs an infusion at a given rate from now until a time. No fraction or lag applies to it. */
export function infuseSteadily(subject: SubjectState, dose: Dose, rate: number, until: number): void {
  const now = subject.frame[At.time];
  const words = subject.system.vocabulary;
  const [route, other] = setLastDose(subject, dose, 1, now);
  if (!route) {
    return;
  }
  if (other || timesItself(route)) {
    const target = other
      ? `several ${words.route}s at once`
      : `a ${words.route} with ${words.duration} or transit compartments`;
    fail(subject.frame, `a constant infusion at steady state cannot go to ${target}`, route.place);
  }
  scheduleInfusion(subject, route.state, [now], [until], [rate]);
}

function timesItself({ duration, transit }: RoutePrograms): boolean {
  return duration !== undefined || transit !== undefined;
}

function checkAmount({ frame, system }: SubjectState, route: RoutePrograms, amount: number): void {
  if (!Number.isFinite(amount)) {
    fail(frame, `the dose times its fraction ${system.vocabulary.fraction} is ${amount}`, route.place);
  }
}

function checkTime(frame: Float64Array, route: RoutePrograms, name: string, value: number): void {
  if (!(value >= 0 && value < Infinity)) {
    fail(frame, `${name} is ${value}; it must be 0 or more`, route.place);
  }
}

function scheduleBolus({ frame, deliveries }: SubjectState, state: StateEquation, timing: Jet, amount: Jet): void {
  deliveries.add({ timing, kind: 'bolus', state, apply: () => addJet(frame, state.slot, amount) });
}

function scheduleInfusion(subject: SubjectState, state: StateEquation, start: Jet, end: Jet, rate: Jet): void {
  const { frame, deliveries } = subject;
  const infusion = state.infusion as NonNullable<StateEquation['infusion']>;
  const change = (sign: number): void => {
    frame[infusion.count.at] += sign;
    // Rates that are added and taken away again would leave a trickle of rounding error.
    if (frame[infusion.count.at] === 0) {
      clearJet(frame, infusion.rate);
    } else {
      addJet(frame, infusion.rate, rate, sign);
    }
  };
  deliveries.add({ timing: start, kind: 'input', state, apply: () => change(1) });
  deliveries.add({ timing: end, kind: 'input', state, apply: () => change(-1) });
}

/** The onset of transit input arrives as a bolus, at `course.end`. The smooth rest follows from there. */
function scheduleTransit(subject: SubjectState, route: RoutePrograms, term: Slot, course: TransitArrival): number {
  const { state, place } = route;
  const forcing = subject.forcing as Forcing;
  const [start, rate, shape] = [course.start[0], course.rate[0], course.shape[0]];
  if (!(rate > 0 && shape > 0 && shape < Infinity)) {
    const { transitRate, transitTime } = subject.system.vocabulary;
    fail(
      subject.frame,
      `${transitRate} is ${rate} and ${transitTime} is ${shape / rate}; both must be positive`,
      place,
    );
  }
  // Less than 1e-9 of a gamma distribution lies beyond this.
  const spentAt = start + (shape + 6 * Math.sqrt(shape) + 15) / rate;
  const schedule = (timing: Jet, apply: () => void): void =>
    subject.deliveries.add({ timing, kind: 'input', state, apply });
  scheduleBolus(subject, state, course.end, course.onset);
  schedule(course.end, () => {
    forcing.addDose(course, { forcing: term, state, spentAt });
    forcing.dropSpentDoses(course.end[0]);
  });
  // A stop at the mean keeps the solver from stepping over a narrow pulse.
  schedule([Math.max(start + shape / rate, course.end[0])], () => {});
  schedule([spentAt], () => forcing.dropSpentDoses(spentAt));
  return spentAt;
}
