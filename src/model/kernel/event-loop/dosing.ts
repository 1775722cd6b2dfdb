import { sameTime } from '../../../numerics/same-time.ts';
import { At } from '../code/layout.ts';
import type { Dose } from '../kernel.ts';
import type { RoutePrograms } from '../system/dose-programs.ts';
import type { StateEquation } from '../system/equations.ts';
import { NO_TRANSIT } from '../system/transit.ts';
import { deliverDue, noteJump } from './jumps.ts';
import type { DoseInTransit, Jet, Run } from './run.ts';

/** Gives a dose now. Its fraction and lag are read now too, whenever it arrives. */
export function giveDose(run: Run, dose: Dose, factor: number): void {
  const { frame, system } = run;
  deliverDue(run);
  for (const route of announceDose(run, dose, factor, frame[At.time])) {
    if (route.bolus && dose.duration === 0) {
      route.bolus(frame);
      checkAmount(run, route);
      noteJump(run);
    } else {
      scheduleArrival(run, route);
    }
  }
  if (system.readsDoses) {
    noteJump(run);
  }
  deliverDue(run);
}

const NO_ROUTES: readonly RoutePrograms[] = [];

/** Makes a dose the last one given, and returns the routes that receive it. */
export function announceDose(run: Run, dose: Dose, factor: number, time: number): readonly RoutePrograms[] {
  const { frame, system } = run;
  frame[At.doseTime] = time;
  frame[At.doseAmount] = dose.amount * factor;
  frame[At.doseDuration] = dose.duration;
  run.stale ||= system.readsDoses;
  const routes = system.administrations.get(dose.adm)?.routes ?? NO_ROUTES;
  if (routes.length === 0) {
    return routes;
  }
  if (!frame[At.running]) {
    run.fail(`a dose comes before t_0 (${run.startAt}), where the equations start`, routes[0].place);
  }
  run.refresh();
  return routes;
}

/** Drops what earlier doses have yet to deliver to these states. */
export function forgetDoses(run: Run, states: readonly StateEquation[]): void {
  run.pending = run.pending.filter(({ state }) => !states.includes(state));
  run.inTransit = run.inTransit.filter(({ state }) => !states.includes(state));
  for (const { infusion } of states) {
    if (!infusion) {
      continue;
    }
    run.clear(infusion.rate);
    run.frame[infusion.count.at] = 0;
  }
}

function checkAmount(run: Run, route: RoutePrograms): void {
  const amount = run.frame[run.system.dose.amount.at];
  if (!Number.isFinite(amount)) {
    run.fail(`the dose times its fraction p is ${amount}`, route.place);
  }
}

/** Schedules all that the last dose does by one route. Returns the time by which it has all arrived. */
export function scheduleArrival(run: Run, route: RoutePrograms): number {
  const { frame } = run;
  const { dose } = run.system;
  route.describe(frame);
  checkAmount(run, route);
  checkTime(run, route, 'the lag time', frame[dose.lag.at]);
  checkTime(run, route, route.duration === undefined ? 'the duration of the infusion' : 'Tk0', frame[dose.duration.at]);
  if (frame[At.doseDuration] > 0 && (route.duration !== undefined || route.transit)) {
    const own = route.transit ? 'transit compartments' : 'Tk0';
    run.fail(
      `a dose with a rate or duration cannot go to a macro with ${own}, which times the input itself`,
      route.place,
    );
  }
  if (route.transit) {
    return scheduleTransit(run, route, route.transit);
  }
  const [start, end] = [run.read(dose.start), run.read(dose.end)];
  if (sameTime(start[0], end[0])) {
    scheduleLump(run, route.state, start, run.read(dose.amount));
  } else {
    scheduleInfusion(run, route.state, start, end, run.read(dose.rate));
  }
  return end[0];
}

function checkTime(run: Run, route: RoutePrograms, name: string, value: number): void {
  if (!(value >= 0 && value < Infinity)) {
    run.fail(`${name} is ${value}; it must be 0 or more`, route.place);
  }
}

function scheduleLump(run: Run, state: StateEquation, timing: Jet, amount: Jet): void {
  run.schedule({ timing, kind: 'lump', state, apply: () => run.add(state.slot, amount) });
}

function scheduleInfusion(run: Run, state: StateEquation, start: Jet, end: Jet, rate: Jet): void {
  const infusion = state.infusion as NonNullable<StateEquation['infusion']>;
  const change = (sign: number): void => {
    run.frame[infusion.count.at] += sign;
    // Rates that are added and taken away again would leave a trickle of rounding error.
    if (run.frame[infusion.count.at] === 0) {
      run.clear(infusion.rate);
    } else {
      run.add(infusion.rate, rate, sign);
    }
  };
  run.schedule({ timing: start, kind: 'input', state, apply: () => change(1) });
  run.schedule({ timing: end, kind: 'input', state, apply: () => change(-1) });
}

/** Runs an infusion at a given rate from now until a time. As in NONMEM, no fraction or lag applies to it. */
export function infuseSteadily(run: Run, dose: Dose, rate: number, until: number): void {
  const now = run.frame[At.time];
  const [route, other] = announceDose(run, dose, 1, now);
  if (other || route?.transit || route?.duration !== undefined) {
    const kind = other ? 'several macros at once' : 'a macro with Tk0 or transit compartments';
    run.fail(`a constant infusion at steady state cannot go to ${kind}`, route.place);
  }
  if (route) {
    scheduleInfusion(run, route.state, [now], [until], [rate]);
  }
}

function scheduleTransit(
  run: Run,
  { state, place }: RoutePrograms,
  { signal }: NonNullable<RoutePrograms['transit']>,
): number {
  const { dose } = run.system;
  const [start, rate, shape] = [dose.start, dose.rate, dose.shape].map(({ at }) => run.frame[at]);
  if (!(rate > 0 && shape > 0 && shape < Infinity)) {
    run.fail(`Ktr is ${rate} and Mtt is ${shape / rate}; both must be positive`, place);
  }
  // Less than 1e-9 of a gamma distribution lies beyond this.
  const closing = start + (shape + 6 * Math.sqrt(shape) + 15) / rate;
  const travelling = { signal, state, jets: run.read(dose.amount, NO_TRANSIT.length), spentAt: closing };
  const schedule = (timing: Jet, apply: () => void): void => run.schedule({ timing, kind: 'input', state, apply });
  const opening = run.read(dose.end);
  scheduleLump(run, state, opening, run.read(dose.head));
  schedule(opening, () => {
    run.inTransit = withoutSpent([...run.inTransit, travelling], opening[0]);
  });
  // A stop at the mean keeps the solver from stepping over a narrow pulse.
  schedule([Math.max(start + shape / rate, opening[0])], () => {});
  schedule([closing], () => {
    run.inTransit = withoutSpent(run.inTransit, closing);
  });
  return closing;
}

/** The newest dose of a route stays for ever: where transit is slower than elimination, its tail is the whole curve. */
function withoutSpent(doses: readonly DoseInTransit[], time: number): DoseInTransit[] {
  return doses.filter((dose) => dose.spentAt > time || dose === doses.findLast(({ signal }) => signal === dose.signal));
}
