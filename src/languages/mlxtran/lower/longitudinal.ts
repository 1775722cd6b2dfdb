import { InputError } from '../../../errors/input-error.ts';
import { dependsOn, readsOnly } from '../../../model/ir/dependence.ts';
import type { LeafKind, NodeId } from '../../../model/ir/graph.ts';
import type { Model, Named, Variable } from '../../../model/ir/model.ts';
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

type Longitudinal = Pick<Model, 'variables' | 'startTime' | 'stiffHint' | 'observations'>;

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
  const kinetics = new Kinetics(draft.compartments);
  for (const { name, place } of own.values()) {
    if (/^ddt_./.test(name)) {
      kinetics.namedState({ name: name.slice('ddt_'.length), place });
    }
  }
  const concentrations = applyMacros(section.equations.filter(isMacro), kinetics);
  const namedStates = Array.from(kinetics.indexByName.values(), (index) => {
    const { name, place } = draft.compartments.states[index];
    return { name, place, node: draft.compartments.amount(index) };
  });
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
  lowerStates(kinetics, byName, environment);
  return {
    variables,
    observations: definitions.map((definition) => lowerObservation(definition, environment)),
    startTime: draft.compartments.states.length > 0 ? startTimeOf(byName, draft) : undefined,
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
  return Array.from(header.inputs.values(), (input) => {
    if (header.regressors.has(input.name)) {
      const other = stage.defined.get(input.name) ?? stage.given.get(input.name);
      if (other) {
        throw new InputError(
          `'${input.name}' is constant for a subject (line ${other.place.line}), so it cannot be a regressor`,
          input.place,
        );
      }
      return { ...input, node: draft.addRegressor(input) };
    }
    return draft.addInput(resolveInput(input, stage, draft));
  });
}

/** What equations can read without setting it. */
function outerScope(
  variables: readonly Variable[],
  kinetics: Kinetics,
  { g }: Draft,
): Pick<ModelScope, 'lookup' | 'has' | 'names'> {
  const bindings = new Map(variables.map((variable) => [variable.name, bindingOf(variable)]));
  for (const [name, kind] of BUILT_IN_NAMES) {
    bindings.set(name, { node: g.leaf(kind) });
  }
  for (const state of kinetics.indexByName.keys()) {
    if (!bindings.has(`${state}_0`)) {
      bindings.set(`${state}_0`, { node: g.zero });
    }
  }
  return { lookup: (name) => bindings.get(name), has: (name) => bindings.has(name), names: () => bindings.keys() };
}

/** Gives each state its `X_0` and its `ddt_X`, and then the macros' flows and routes. */
function lowerStates(kinetics: Kinetics, variables: ReadonlyMap<string, Variable>, environment: Environment): void {
  const { g, compartments } = environment.draft;
  const readsState = dependsOn(g.graph, ['state', 'delayed']);
  for (const [state, { name }] of compartments.states.entries()) {
    const initial = variables.get(`${name}_0`);
    if (initial && readsState(initial.node)) {
      throw new InputError(
        `the initial value ${initial.name} cannot depend on a state; it may read another's X_0`,
        initial.place,
      );
    }
    compartments.setInitial(state, initial?.node ?? g.zero);
    compartments.addRate(state, variables.get(`ddt_${name}`)?.node ?? g.zero);
  }
  for (const apply of kinetics.deferred) {
    apply(environment);
  }
}

function startTimeOf(variables: ReadonlyMap<string, Variable>, { g }: Draft): NodeId | undefined {
  const [start, second] = ['t_0', 't0'].flatMap((name) => variables.get(name) ?? []);
  if (second && second.node !== start.node) {
    throw new InputError("'t0' and 't_0' both mean the start: keep one", second.place);
  }
  if (start && !readsOnly(g.graph, [start.node], ['input', 'regressor'])) {
    throw new InputError(`the start ${start.name} cannot depend on time, a dose or a state`, start.place);
  }
  return start?.node;
}
