import { leavesOf } from '../../ir/dependence.ts';

import type { Model } from '../../ir/model.ts';
import { compileProgram, compileWriter, type Program, type Writer } from '../code/javascript.ts';
import { type Assignment, At, type Slot } from '../code/layout.ts';
import type { KernelRequest, Tolerances } from '../kernel.ts';
import { type ClosedForm, compileClosedForm } from '../solvers/closed-form.ts';
import { compileIntegrator, type Integrator } from '../solvers/integrator.ts';
import { compileRoute, type DoseSlots, placeDose, type RoutePrograms } from './dose-programs.ts';
import { buildEquations, type Equations, type HazardEquation, type StateEquation } from './equations.ts';
import { integralOver, levelAt, timeToReach } from './hazard-form.ts';
import type { Scope } from './scope.ts';
import { compileShift, type Shift } from './shift.ts';
import { compileSignals, type SignalPrograms } from './signal-programs.ts';

export interface HazardPrograms extends HazardEquation {
  /** For a hazard with a closed form. */
  readonly exact?: {
    /** Writes the hazard's level, and as the result the time of the next event. */
    readonly forecast: Program;
    readonly levelAt: number;
    /** Adds the integral over the span. */
    readonly accumulate: Program;
  };
}

/** What the doses of one `adm` do. */
interface Administration {
  readonly routes: readonly RoutePrograms[];
  /** `empty` and `reset`. */
  readonly clear: Program | undefined;
}

/** Everything compiled for one request. It holds nothing of any subject. */
export interface System {
  readonly equations: Equations;
  readonly frameSize: number;
  readonly width: number;
  readonly order: number;
  readonly tolerances: Tolerances;
  readonly inputCount: number;
  readonly inputsAt: number;
  readonly nextSwitchAt: number;
  readonly readsDoses: boolean;
  readonly states: readonly StateEquation[];
  readonly hazards: readonly HazardPrograms[];
  /** Whether anything is carried through time. If not, a record is a formula of its own time. */
  readonly evolves: boolean;
  /** The dosed states and all that they feed, but for running totals such as an area under the curve. */
  settling(dosed: readonly StateEquation[]): StateEquation[];
  readonly dose: DoseSlots;
  readonly administrations: ReadonlyMap<number, Administration>;
  /** Forgets the doses and hazards of the frame's last subject. */
  readonly forget: Program;
  readonly refresh: Program;
  readonly initialise: Program;
  /** Writes `t_0` to the shift's `moment`. */
  readonly findStart: Program | undefined;
  readonly channels: readonly Writer[];
  /** For each channel, the integrals of the solved chains that it reads, which its records start again. */
  readonly restarted: readonly (readonly Slot[])[];
  readonly shift: Shift;
  /** The only hazard, if it holds still and is all that the system has. */
  readonly loneHazard: HazardPrograms | undefined;
  readonly signals: SignalPrograms | undefined;
  readonly closedForm: ClosedForm | undefined;
  readonly integrator: Integrator | undefined;
}

export function compileSystem(model: Model, request: KernelRequest, scope: Scope, sloping: readonly number[]): System {
  const equations = buildEquations(model, request, scope, sloping);
  const { layout, startTime } = equations;
  const { graph } = layout.g;
  const states = [...equations.states.values()];
  const dose = placeDose(equations);
  const shift = compileShift(equations);
  const initial = states.flatMap((state) => layout.assign(state.slot, state.initial));
  const outputs = equations.channels.map((nodes) => nodes.flatMap((node) => layout.lift(node)));
  const programs = {
    hazards: equations.hazards.map((hazard) => compileHazard(equations, hazard)),
    administrations: compileAdministrations(model, equations, dose),
    forget: compileProgram(graph, forgetting(equations)),
    refresh: compileProgram(graph, ...equations.refresh),
    initialise: compileProgram(graph, initial),
    findStart: startTime === undefined ? undefined : compileProgram(graph, layout.assign(shift.moment, startTime)),
    channels: outputs.map((nodes) => compileWriter(graph, nodes)),
    signals: equations.signals.length > 0 ? compileSignals(equations, dose) : undefined,
    ...compileMotion(equations, request, model.stiffHint),
  };
  return {
    equations,
    frameSize: layout.size,
    width: layout.width,
    order: request.order,
    tolerances: request.tolerances,
    inputCount: model.inputs.length,
    inputsAt: equations.slots.inputsAt,
    nextSwitchAt: equations.nextSwitch.at,
    readsDoses: scope.readsDoses,
    states,
    evolves: states.length + equations.hazards.length > 0,
    settling: createSettling(equations),
    dose,
    restarted: request.channels.map((_, channel) =>
      equations.slots.hazards.filter(
        (_, i) => scope.hazards[i].chain !== undefined && scope.hazards[i].channels.includes(channel),
      ),
    ),
    shift,
    loneHazard: hasLoneHazard(equations) ? programs.hazards[0] : undefined,
    ...programs,
  };
}

/** A closed form if there is one, and if no hazard needs the solver anyway. */
function compileMotion(
  equations: Equations,
  request: KernelRequest,
  stiffHint: boolean,
): Pick<System, 'closedForm' | 'integrator'> {
  const { path, order } = request;
  const unknowns = [...equations.states.values(), ...equations.hazards.filter(({ form }) => !form)];
  if (unknowns.length === 0) {
    return { closedForm: undefined, integrator: undefined };
  }
  const mayBeClosed = unknowns.length === equations.states.size && (path ?? 'closed-form') === 'closed-form';
  const closedForm = mayBeClosed ? compileClosedForm(equations, order) : undefined;
  return {
    closedForm,
    integrator: closedForm ? undefined : compileIntegrator(equations, unknowns, request, stiffHint),
  };
}

function hasLoneHazard({ states, hazards, hasSwitches, readsTime }: Equations): boolean {
  return states.size === 0 && hazards.length === 1 && !hasSwitches && !readsTime(hazards[0].slope);
}

function createSettling({ layout, states }: Equations): System['settling'] {
  const list = [...states.values()];
  const reads = list.map(({ slope }) => new Set(leavesOf(layout.g.graph, [slope]).map(({ index }) => index)));
  const readersOf = ({ slot }: StateEquation): StateEquation[] => list.filter((_, i) => reads[i].has(slot.at));
  const fedBy = (sources: readonly StateEquation[], leftOut: readonly StateEquation[]): StateEquation[] => {
    const reached = new Set(sources);
    for (const state of reached) {
      for (const reader of readersOf(state)) {
        if (!leftOut.includes(reader)) {
          reached.add(reader);
        }
      }
    }
    return [...reached];
  };
  let totals: StateEquation[] | undefined;
  return (dosed) => {
    // A state whose value never acts on its own rate has nothing to make it settle.
    totals ??= list.filter((state) => !fedBy(readersOf(state), []).includes(state));
    return fedBy(dosed, totals);
  };
}

function compileHazard({ layout }: Equations, hazard: HazardEquation): HazardPrograms {
  const { g } = layout;
  const { form, slot, target } = hazard;
  if (!form) {
    return { ...hazard, exact: undefined };
  }
  const [time, span] = [layout.read(At.time), layout.read(At.span)];
  const level = layout.plain();
  const next =
    hazard.event === undefined ? g.constant(Infinity) : timeToReach(g, form, time, g.subtract(target.node, slot.node));
  const forecast = compileProgram(g.graph, [
    { at: level.at, node: levelAt(g, form, time) },
    { at: At.result, node: next },
  ]);
  const accumulate = compileProgram(g.graph, layout.assign(slot, g.add(slot.node, integralOver(g, form, time, span))));
  return { ...hazard, exact: { forecast, levelAt: level.at, accumulate } };
}

function compileAdministrations(model: Model, equations: Equations, dose: DoseSlots): Map<number, Administration> {
  const { layout, states } = equations;
  const administration = (adm: number): Administration => {
    const clearing = model.routes.flatMap((route) => {
      if (route.adm !== adm || route.action === 'dose') {
        return [];
      }
      const targets = route.states.flatMap((index) => states.get(index) ?? []);
      return [
        targets.flatMap(({ slot, initial }) => layout.assign(slot, route.action === 'reset' ? initial : layout.g.zero)),
      ];
    });
    return {
      routes: equations.routes
        .filter((route) => route.adm === adm)
        .map((route) => compileRoute(equations, dose, route)),
      clear: clearing.flat().length > 0 ? compileProgram(layout.g.graph, ...clearing) : undefined,
    };
  };
  return new Map([...new Set(model.routes.map(({ adm }) => adm))].map((adm) => [adm, administration(adm)]));
}

function forgetting({ layout, states, hazards, thresholds }: Equations): Assignment[] {
  const infusions = [...states.values()].flatMap(({ infusion }) => (infusion ? [infusion.rate, infusion.count] : []));
  const slots = [
    ...infusions,
    ...hazards.flatMap(({ slot, followed }) => [slot, followed]),
    ...thresholds.map(({ flipped }) => flipped),
  ];
  return [
    ...slots.flatMap((slot) => layout.assign(slot, layout.g.zero)),
    ...hazards.map(({ target }) => ({ at: target.at, node: layout.g.constant(Infinity) })),
  ];
}
