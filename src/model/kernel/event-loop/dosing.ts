import { sameTime } from '../../../numerics/same-time.ts';
import type { Reader } from '../code/javascript.ts';
import { At, type Jet, type Slot } from '../code/layout.ts';
import type { Dose, DoseTiming } from '../kernel.ts';
import { type Arrival, areOneRoute, type RoutePrograms, type TransitArrival } from '../system/dose-programs.ts';
import type { StateEquation } from '../system/equations.ts';
import { isModelled } from '../timeline.ts';
import type { Delivery } from './deliveries.ts';
import type { Forcing } from './forcing.ts';
import { addJet, clearJet, fail, hasReached, writeJet } from './frame.ts';
import { deliverDue, noteJump } from './jumps.ts';
import { regressorsNow, withOwnRegressors } from './regressors.ts';
import type { SubjectState } from './subject-state.ts';

const NO_ROUTES: readonly RoutePrograms[] = [];

/** Gives a dose now. `index` is its place among the timeline's doses, unless it is one that a steady state implies. */
export function giveDose(subject: SubjectState, dose: Dose, factor: number, index?: number): void {
  const { frame, system } = subject;
  deliverDue(subject);
  const routes = setLastDose(subject, dose, factor, frame[At.time]);
  for (let position = 0; position < routes.length; position++) {
    const route = routes[position];
    if (route.bolus && dose.duration === 0 && !isModelled(dose)) {
      checkAmount(subject, route, route.bolus(frame));
      noteJump(subject);
    } else if (route.entry) {
      const lag = dose.repeats === undefined ? route.entry.readLag(frame).lag : subject.lags[dose.repeats][position];
      if (index !== undefined) {
        subject.lags[index] ??= [];
        subject.lags[index][position] = lag;
      }
      scheduleEntry(subject, route, dose, factor, lag);
    } else {
      scheduleArrival(subject, route, dose, factor);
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
  for (const { infusion, memory } of states) {
    if (memory) {
      for (const slot of Object.values(memory)) {
        clearJet(frame, slot);
      }
    }
    if (infusion) {
      clearJet(frame, infusion.rate);
      frame[infusion.count.at] = 0;
    }
  }
}

/** Ends the infusions that are running into these states. Doses that have yet to start still will. */
export function endInfusions(subject: SubjectState, states: readonly StateEquation[]): void {
  const { deliveries } = subject;
  deliverDue(subject);
  const isRunning = ({ state, since }: Delivery): boolean =>
    since !== undefined && states.includes(state) && hasReached(subject.frame, since);
  for (const delivery of deliveries.pending.filter(isRunning)) {
    delivery.apply();
  }
  deliveries.replace(deliveries.pending.filter((delivery) => !isRunning(delivery)));
}

/** Schedules all that the last dose does by one route, as things stand now. Returns the time by which it has all arrived. */
export function scheduleArrival(subject: SubjectState, route: RoutePrograms, dose: Dose, factor: number): number {
  const arrival = route.readArrival[timingOf(subject, route, dose)](subject.frame);
  return scheduleInput(subject, route, dose, factor, arrival);
}

/** Schedules the moment at which a dose enters. Its fraction, rate and duration are read only then. */
function scheduleEntry(subject: SubjectState, route: RoutePrograms, dose: Dose, factor: number, lag: Jet): void {
  const { frame, deliveries } = subject;
  const { slots, readArrival } = route.entry as NonNullable<RoutePrograms['entry']>;
  checkTime(frame, route, 'the lag time', lag[0]);
  const timing = lag.with(0, frame[At.time] + lag[0]);
  const held = route.holdsRegressors && (dose.isRow || dose.regressors) ? regressorsNow(subject) : undefined;
  const read = readArrival[timingOf(subject, route, dose)];
  const apply = (): void => {
    writeJet(frame, slots.start, timing);
    frame[slots.amount.at] = dose.amount * factor;
    frame[slots.duration.at] = dose.duration;
    const arrival = held ? readWith(subject, held, 1, read) : readWith(subject, carriedBy(dose), factor, read);
    scheduleInput(subject, route, dose, factor, arrival);
  };
  deliveries.add({ timing, kind: 'entry', state: route.state, apply });
}

/** A simulated dose takes its own items along. A table's dose is read with those of whichever row is in force. */
const carriedBy = ({ isRow, regressors }: Dose): Dose['regressors'] => (isRow ? regressors : undefined);

/** Reads something of a dose after its own time, with these regressors in place of the courses. */
function readWith<Values>(
  subject: SubjectState,
  regressors: Dose['regressors'],
  factor: number,
  read: Reader<Values>,
): Values {
  return withOwnRegressors(subject, { regressors }, factor, () => {
    subject.refreshCoefficients();
    return read(subject.frame);
  });
}

function timingOf({ frame }: SubjectState, route: RoutePrograms, { timing = 'duration' }: Dose): DoseTiming {
  if ((timing === 'modelRate' || timing === 'modelDuration') && route[timing] === undefined) {
    const asked = timing === 'modelRate' ? 'rate' : 'duration';
    fail(
      frame,
      `a dose asks for the model's own ${asked}, but the model sets none for '${route.state.name}'`,
      route.place,
    );
  }
  return timing;
}

function scheduleInput(
  subject: SubjectState,
  route: RoutePrograms,
  dose: Dose,
  factor: number,
  arrival: Arrival,
): number {
  const { frame } = subject;
  const words = subject.system.vocabulary;
  const { amount, lag, duration, start, end, rate } = arrival;
  checkAmount(subject, route, amount[0]);
  checkTime(frame, route, 'the lag time', lag);
  if (dose.timing === 'modelRate') {
    checkRate(frame, route, rate[0]);
  }
  checkTime(frame, route, route.duration === undefined ? 'the duration of the infusion' : words.duration, duration);
  if (dose.duration > 0 && timesItself(route)) {
    const target = `a ${words.route} with ${route.transit ? 'transit compartments' : words.duration}`;
    fail(frame, `a dose with a rate or duration cannot go to ${target}, which times the input itself`, route.place);
  }
  if (route.state.memory) {
    scheduleMemory(subject, route.state, start, dose.amount * factor);
  }
  if (route.transit) {
    return scheduleTransit(subject, route, route.transit.forcing, arrival as TransitArrival);
  }
  if (sameTime(start[0], end[0])) {
    scheduleBolus(subject, route.state, start, amount);
    return end[0];
  }
  scheduleInfusionStart(subject, route.state, start, rate);
  const ending = infusionEnd(subject, route.state, start[0], end, rate);
  const isRetimed = route.retiming && dose.timing === 'modelRate';
  subject.deliveries.add(isRetimed ? retimedEnd(subject, route, dose, factor, ending, rate) : ending);
  return end[0];
}

/** Runs a dose's infusion at its steady rate from now until a time. No fraction or lag applies to it. */
export function infuseSteadily(subject: SubjectState, dose: Dose, factor: number, until: number): void {
  const { frame, deliveries } = subject;
  const now = frame[At.time];
  const words = subject.system.vocabulary;
  const routes = setLastDose(subject, dose, 1, now);
  const areSeveral = !areOneRoute(routes);
  for (const route of routes) {
    if (areSeveral || timesItself(route)) {
      const target = areSeveral
        ? `several ${words.route}s at once`
        : `a ${words.route} with ${words.duration} or transit compartments`;
      fail(frame, `a constant infusion at steady state cannot go to ${target}`, route.place);
    }
    const isOwn = timingOf(subject, route, dose) === 'modelRate';
    const rate = isOwn ? route.readArrival.modelRate(frame).rate : [factor * (dose.steadyRate as number)];
    if (isOwn) {
      checkRate(frame, route, rate[0]);
    }
    scheduleInfusionStart(subject, route.state, [now], rate);
    deliveries.add(infusionEnd(subject, route.state, now, [until], rate));
  }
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

function checkRate(frame: Float64Array, route: RoutePrograms, rate: number): void {
  if (!(rate > 0 && rate < Infinity)) {
    fail(frame, `the rate of the infusion is ${rate}; it must be positive`, route.place);
  }
}

function scheduleBolus({ frame, deliveries }: SubjectState, state: StateEquation, timing: Jet, amount: Jet): void {
  deliveries.add({ timing, kind: 'bolus', state, apply: () => addJet(frame, state.slot, amount) });
}

function scheduleMemory(subject: SubjectState, state: StateEquation, timing: Jet, amount: number): void {
  const { frame } = subject;
  const { count, firstTime, lastTime, lastAmount } = state.memory as NonNullable<StateEquation['memory']>;
  const apply = (): void => {
    if (frame[count.at]++ === 0) {
      writeJet(frame, firstTime, timing);
    }
    writeJet(frame, lastTime, timing);
    frame[lastAmount.at] = amount;
    subject.invalidateCoefficients();
  };
  subject.deliveries.add({ timing, kind: 'input', state, apply });
}

/** Starts an infusion with the sign 1, or ends it with -1. */
function changeInfusion(frame: Float64Array, state: StateEquation, rate: Jet, sign: number): void {
  const infusion = state.infusion as NonNullable<StateEquation['infusion']>;
  frame[infusion.count.at] += sign;
  // Rates that are added and taken away again would leave a trickle of rounding error.
  if (frame[infusion.count.at] === 0) {
    clearJet(frame, infusion.rate);
  } else {
    addJet(frame, infusion.rate, rate, sign);
  }
}

function scheduleInfusionStart(
  { frame, deliveries }: SubjectState,
  state: StateEquation,
  timing: Jet,
  rate: Jet,
): void {
  deliveries.add({ timing, kind: 'input', state, apply: () => changeInfusion(frame, state, rate, 1) });
}

function infusionEnd({ frame }: SubjectState, state: StateEquation, since: number, timing: Jet, rate: Jet): Delivery {
  return { timing, kind: 'input', state, since, apply: () => changeInfusion(frame, state, rate, -1) };
}

/** The end of an infusion that runs at `rate` for now. What is left of it enters at whatever the model's rate becomes. */
function retimedEnd(
  subject: SubjectState,
  route: RoutePrograms,
  dose: Dose,
  factor: number,
  ending: Delivery,
  rate: Jet,
): Delivery {
  const { frame } = subject;
  const { slots, read } = route.retiming as NonNullable<RoutePrograms['retiming']>;
  const since = ending.since as number;
  const retime = (): Delivery => {
    if (!hasReached(frame, since)) {
      return delivery;
    }
    writeJet(frame, slots.rate, rate);
    writeJet(frame, slots.end, ending.timing);
    const next = readWith(subject, carriedBy(dose), factor, read);
    subject.refreshCoefficients();
    if (next.rate.every((part, position) => part === rate[position])) {
      return delivery;
    }
    checkRate(frame, route, next.rate[0]);
    ending.apply();
    changeInfusion(frame, route.state, next.rate, 1);
    noteJump(subject);
    return retimedEnd(
      subject,
      route,
      dose,
      factor,
      infusionEnd(subject, route.state, since, next.end, next.rate),
      next.rate,
    );
  };
  const delivery = { ...ending, retime };
  return delivery;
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
