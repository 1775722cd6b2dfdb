import { InputError } from '../../../errors/input-error.ts';
import { dependsOn, leavesOf } from '../../../model/ir/dependence.ts';
import type { LeafKind, NodeId } from '../../../model/ir/graph.ts';
import type { Model, Named, State, Variable } from '../../../model/ir/model.ts';
import { asKeyword } from '../syntax/fields.ts';
import type { Assignment, Macro, Section, Statement } from '../syntax/syntax.ts';
import { claimName, type Draft } from './draft.ts';
import type { Environment, ModelScope } from './environment.ts';
import { namesSetBy, refuseAmongEquations, solveEquations, stepsOf } from './equations.ts';
import { definitionsOf, type Header } from './header.ts';
import { Kinetics } from './kinetics.ts';
import { applyMacros } from './macros.ts';
import { lowerObservation } from './observations.ts';
import { SpecialFunctions } from './special-functions.ts';
import { bindingOf, explainMissingInput, refuseRedefinition, resolveInput, type SubjectStage } from './subject.ts';

const BUILT_IN_NAMES = new Map<string, LeafKind>([
  ['t', 'time'],
  ['tDose', 'doseTime'],
  ['amtDose', 'doseAmount'],
  ['inftDose', 'doseDuration'],
]);

type Longitudinal = Pick<
  Model,
  'regressors' | 'variables' | 'states' | 'delays' | 'routes' | 'startTime' | 'stiffHint' | 'observations'
>;

const isMacro = (statement: Statement): statement is Macro => statement.kind === 'macro';
const isOdeType = (statement: Statement): statement is Assignment =>
  statement.kind === 'assignment' && statement.name === 'odeType';

export function lowerLongitudinal(section: Section, header: Header, stage: SubjectStage, draft: Draft): Longitudinal {
  const definitions = definitionsOf(section);
  const steps = stepsOf(
    section.equations.filter((one) => !isMacro(one) && !isOdeType(one)),
    refuseAmongEquations,
  );
  const own = namesSetBy(steps);
  const kinetics = new Kinetics();
  for (const { name, place } of own.values()) {
    if (/^ddt_./.test(name)) {
      kinetics.namedState({ name: name.slice('ddt_'.length), place });
    }
  }
  const concentrations = applyMacros(section.equations.filter(isMacro), kinetics);
  const namedStates = Array.from(kinetics.indexByName.values(), (index) => ({
    ...kinetics.states[index],
    node: draft.builder.leaf('state', index),
  }));
  refuseClashes(own, namedStates, [...concentrations, ...definitions], header, stage);

  const inputs = lowerInputs(header, stage, draft);
  const special = new SpecialFunctions(kinetics);
  const scope: ModelScope = {
    ...outerScope([...inputs, ...namedStates], kinetics, draft),
    call: (call, environment) => special.lower(call, environment),
    explain: (name) =>
      definitions.some((definition) => definition.name === name)
        ? `'${name}' is an observation, which no equation can read`
        : explainMissingInput(name, stage, section),
  };
  const solution = solveEquations([...concentrations, ...steps], draft, scope);
  const { environment } = solution;
  const variables = [...inputs, ...namedStates, ...solution.variables.values()];
  const byName = new Map(variables.map((variable) => [variable.name, variable]));
  const odeTypes = section.equations
    .filter(isOdeType)
    .map(({ value }) => asKeyword(value, 'odeType', ['stiff', 'nonStiff']));
  return {
    regressors: [...header.inputs.values()].filter(({ name }) => header.regressors.has(name)),
    variables,
    states: lowerStates(kinetics, byName, environment),
    routes: kinetics.routes.map((route) => route(environment)),
    observations: definitions.map((definition) => lowerObservation(definition, environment)),
    delays: special.delays,
    startTime: kinetics.states.length > 0 ? startTimeOf(byName, draft) : undefined,
    stiffHint: odeTypes.includes('stiff'),
  };
}

function refuseClashes(
  own: Map<string, Named>,
  states: readonly Named[],
  others: readonly Named[],
  header: Header,
  stage: SubjectStage,
): void {
  const taken = new Map(own);
  for (const state of states) {
    const assigned = own.get(state.name);
    if (assigned) {
      throw new InputError(
        `'${state.name}' is a state, so it cannot be set; its initial value is ${state.name}_0`,
        assigned.place,
      );
    }
    claimName(taken, state);
  }
  for (const named of others) {
    claimName(taken, named);
  }
  for (const named of taken.values()) {
    refuseRedefinition(named, header, stage);
  }
  const reserved = [...header.inputs.values(), ...taken.values()].find(({ name }) => BUILT_IN_NAMES.has(name));
  if (reserved) {
    throw new InputError(`'${reserved.name}' is built in, so it cannot be an input or be defined`, reserved.place);
  }
}

/** The section's inputs as it reads them: as regressors, or as constants handed over by the first stage. */
function lowerInputs(header: Header, stage: SubjectStage, draft: Draft): Variable[] {
  let regressors = 0;
  return Array.from(header.inputs.values(), (input) => {
    if (header.regressors.has(input.name)) {
      const other = stage.defined.get(input.name) ?? stage.given.get(input.name);
      if (other) {
        throw new InputError(
          `'${input.name}' is constant for a subject (line ${other.place.line}), so it cannot be a regressor`,
          input.place,
        );
      }
      return { ...input, node: draft.builder.leaf('regressor', regressors++) };
    }
    const value = resolveInput(input, stage, draft);
    return { ...value, node: draft.builder.leaf('input', draft.inputs.push(value) - 1) };
  });
}

/** What equations can read without setting it. */
function outerScope(
  variables: readonly Variable[],
  kinetics: Kinetics,
  { builder }: Draft,
): Pick<ModelScope, 'lookup' | 'has' | 'names'> {
  const bindings = new Map(variables.map((variable) => [variable.name, bindingOf(variable)]));
  for (const [name, kind] of BUILT_IN_NAMES) {
    bindings.set(name, { node: builder.leaf(kind) });
  }
  for (const state of kinetics.indexByName.keys()) {
    if (!bindings.has(`${state}_0`)) {
      bindings.set(`${state}_0`, { node: builder.zero });
    }
  }
  return { lookup: (name) => bindings.get(name), has: (name) => bindings.has(name), names: () => bindings.keys() };
}

function lowerStates(kinetics: Kinetics, variables: ReadonlyMap<string, Variable>, environment: Environment): State[] {
  const { builder } = environment.draft;
  const own = kinetics.states.map(({ name }) => variables.get(`ddt_${name}`)?.node ?? builder.zero);
  const derivatives = kinetics.derivatives(own, environment);
  const readsState = dependsOn(builder.graph, ['state', 'delayed']);
  return kinetics.states.map((state, index) => {
    const initial = variables.get(`${state.name}_0`);
    if (initial && readsState(initial.node)) {
      throw new InputError(
        `the initial value ${initial.name} cannot depend on a state; it may read another's X_0`,
        initial.place,
      );
    }
    return { ...state, initial: initial?.node ?? builder.zero, derivative: derivatives[index] };
  });
}

function startTimeOf(variables: ReadonlyMap<string, Variable>, { builder }: Draft): NodeId | undefined {
  const [start, second] = ['t_0', 't0'].flatMap((name) => variables.get(name) ?? []);
  if (second && second.node !== start.node) {
    throw new InputError("'t0' and 't_0' both mean the start: keep one", second.place);
  }
  if (start && leavesOf(builder.graph, [start.node]).some(({ kind }) => kind !== 'input' && kind !== 'regressor')) {
    throw new InputError(`the start ${start.name} cannot depend on time, a dose or a state`, start.place);
  }
  return start?.node;
}
