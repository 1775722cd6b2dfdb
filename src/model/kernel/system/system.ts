import type { Vocabulary } from '../../ir/conventions.ts';
import { leavesOf } from '../../ir/dependence.ts';
import type { Model } from '../../ir/model.ts';
import {
  compileProgram,
  compileReader,
  compileWriter,
  type Program,
  type Reader,
  type Writer,
} from '../code/javascript.ts';
import { At, type Jet, type Slot } from '../code/layout.ts';
import type { KernelRequest, Tolerances } from '../kernel.ts';
import { type ClosedForm, compileClosedForm } from '../solvers/closed-form.ts';
import { compileIntegrator, type Integrator } from '../solvers/integrator.ts';
import type { Variant } from '../timeline.ts';
import { compileRoute, type RoutePrograms } from './dose-programs.ts';
import { buildEquations, type Equations, type HazardEquation, type StateEquation } from './equations.ts';
import { compileForcing, type ForcingPrograms } from './forcing-programs.ts';
import { integralOver, levelAt, timeToReach } from './hazard-form.ts';
import { compileRows, type RowPrograms } from './row-programs.ts';
import type { Scope } from './scope.ts';
import { compileTimeShift, type TimeShift } from './time-shift.ts';

/** The programs of a hazard that has a closed form. */
export interface ExactHazard {
  /** The time of the next event, and the hazard now without its power of time, which must be finite and not negative. */
  readonly forecast: Reader<{ nextEvent: number; level: number }>;
  /** Adds the integral over the span to the cumulative hazard. */
  readonly accumulate: Program;
}

export interface HazardPrograms extends HazardEquation {
  readonly exact: ExactHazard | undefined;
}

/** What the doses of one `adm` do. */
interface Administration {
  readonly routes: readonly RoutePrograms[];
  /** Empties or resets the states that such a dose clears. */
  readonly clear: Program | undefined;
  /** The states whose infusions it ends, by switching them off. */
  readonly switchedOff: readonly StateEquation[];
}

/** Everything compiled for one request. It holds nothing of any subject. */
export interface System {
  readonly equations: Equations;
  readonly vocabulary: Vocabulary;
  readonly frameSize: number;
  /** The numbers in a jet, and the order of its derivatives. */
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
  settlingStates(dosed: readonly StateEquation[]): StateEquation[];
  /** Where a dose at steady state replaces every state: all but the running totals. */
  readonly replacedStates: (() => readonly StateEquation[]) | undefined;
  /** For a model with kept variables or draws. */
  readonly rows: RowPrograms | undefined;
  readonly scope: Scope;
  readonly rereadsRates: boolean;
  readonly administrations: ReadonlyMap<number, Administration>;
  /** Works out the switches and the coefficients. */
  readonly refresh: Program;
  /** Gives the states their initial values. */
  readonly initialise: Program;
  /** For a model that states its own start time. */
  readonly readStart: Reader<{ time: Jet }> | undefined;
  readonly channels: readonly Writer[];
  /** For each channel, the integrals of the Markov chains that it reads, which start from 0 again at its records. */
  readonly chainIntegrals: readonly (readonly Slot[])[];
  readonly shift: TimeShift;
  /** The only hazard, if it is constant and is all that the system has. */
  readonly soleHazard: HazardPrograms | undefined;
  readonly forcing: ForcingPrograms | undefined;
  readonly closedForm: ClosedForm | undefined;
  readonly integrator: Integrator | undefined;
}

export function compileSystem(model: Model, request: KernelRequest, scope: Scope, variant: Variant): System {
  const equations = buildEquations(model, request, scope, variant);
  const { layout, startTime } = equations;
  const { graph } = layout.g;
  const states = [...equations.states.values()];
  const shift = compileTimeShift(equations);
  const initial = states.flatMap((state) => layout.assign(state.slot, state.initial));
  const outputs = equations.channels.map((nodes) => nodes.flatMap((node) => layout.lift(node)));
  const programs = {
    hazards: equations.hazards.map((hazard) => compileHazard(equations, hazard)),
    administrations: compileAdministrations(model, equations),
    refresh: compileProgram(graph, ...equations.refresh),
    initialise: compileProgram(graph, initial),
    readStart: startTime === undefined ? undefined : compileReader(graph, { time: layout.lift(startTime) }),
    channels: outputs.map((nodes) => compileWriter(graph, nodes)),
    rows: scope.hasRows ? compileRows(equations, scope, model.draws.length) : undefined,
    forcing: equations.forcings.length > 0 ? compileForcing(equations) : undefined,
    ...compileSolver(equations, request, model.stiffHint),
  };
  return {
    equations,
    vocabulary: model.vocabulary,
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
    ...createSettling(equations, model.conventions.steadyStateReplaces === 'all'),
    scope,
    rereadsRates: equations.routes.some(({ rereadsRate }) => rereadsRate),
    chainIntegrals: request.channels.map((_, channel) =>
      equations.slots.hazards.filter(
        (_, i) => scope.hazards[i].chain !== undefined && scope.hazards[i].channels.includes(channel),
      ),
    ),
    shift,
    soleHazard: hasSoleHazard(equations) ? programs.hazards[0] : undefined,
    ...programs,
  };
}

/** Chooses a closed form if there is one, unless a hazard needs the ODE solver anyway. */
function compileSolver(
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

function hasSoleHazard({ states, hazards, hasSwitches, readsTime }: Equations): boolean {
  return states.size === 0 && hazards.length === 1 && !hasSwitches && !readsTime(hazards[0].dxdt);
}

function createSettling(
  { layout, states }: Equations,
  replacesAll: boolean,
): Pick<System, 'settlingStates' | 'replacedStates'> {
  const list = [...states.values()];
  const reads = list.map(({ dxdt }) => new Set(leavesOf(layout.g.graph, [dxdt]).map(({ index }) => index)));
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
  // A state whose value never acts on its own rate has nothing to make it settle.
  const findTotals = (): StateEquation[] =>
    (totals ??= list.filter((state) => !fedBy(readersOf(state), []).includes(state)));
  return {
    settlingStates: (dosed) => fedBy(dosed, findTotals()),
    replacedStates: replacesAll ? () => list.filter((state) => !findTotals().includes(state)) : undefined,
  };
}

function compileHazard({ layout }: Equations, hazard: HazardEquation): HazardPrograms {
  const { g } = layout;
  const { form, slot, target } = hazard;
  if (!form) {
    return { ...hazard, exact: undefined };
  }
  const [time, span] = [layout.read(At.time), layout.read(At.span)];
  const next =
    hazard.event === undefined ? g.constant(Infinity) : timeToReach(g, form, time, g.subtract(target.node, slot.node));
  const exact = {
    forecast: compileReader(g.graph, { nextEvent: next, level: levelAt(g, form, time) }),
    accumulate: compileProgram(g.graph, layout.assign(slot, g.add(slot.node, integralOver(g, form, time, span)))),
  };
  return { ...hazard, exact };
}

function compileAdministrations(model: Model, equations: Equations): Map<number, Administration> {
  const { layout, states } = equations;
  const administration = (adm: number): Administration => {
    const cleared = model.routes.flatMap((route) =>
      route.adm === adm && route.action !== 'dose'
        ? { isReset: route.action === 'reset', targets: route.states.flatMap((index) => states.get(index) ?? []) }
        : [],
    );
    const clearing = cleared.map(({ isReset, targets }) =>
      targets.flatMap(({ slot, initial }) => layout.assign(slot, isReset ? initial : layout.g.zero)),
    );
    return {
      routes: equations.routes.filter((route) => route.adm === adm).map((route) => compileRoute(equations, route)),
      clear: clearing.flat().length > 0 ? compileProgram(layout.g.graph, ...clearing) : undefined,
      switchedOff: adm < 0 ? cleared.flatMap(({ targets }) => targets) : [],
    };
  };
  return new Map([...new Set(model.routes.map(({ adm }) => adm))].map((adm) => [adm, administration(adm)]));
}
