import { InputError } from '../../../errors/input-error.ts';
import { namesIn } from '../../../model/expression/expression.ts';
import type { Binding } from '../../../model/expression/lower.ts';
import type { Named, Variable } from '../../../model/ir/model.ts';
import { asList, asName, bodyOf } from '../syntax/fields.ts';
import type { Assignment, Section, Statement } from '../syntax/syntax.ts';
import { latentCovariate, regroupedCovariate } from './covariates.ts';
import { claimName, type Draft } from './draft.ts';
import { namesSetBy, refuseAmongEquations, solveEquations, stepsOf } from './equations.ts';
import { definitionsOf, type Header } from './header.ts';
import { individualParameter, lowerCorrelations } from './individual.ts';
import type { Equation } from './versions.ts';

/** The first stage of a model: what is constant for a subject, by name. Each section adds to it. */
export interface SubjectStage {
  /** The inputs that the model shows to be covariates. */
  readonly covariateNames: ReadonlySet<string>;
  /** Population parameters and covariates, which come from outside the model. */
  readonly given: Map<string, Variable>;
  readonly defined: Map<string, Variable>;
}

function definitionBodies(section: Section): Statement[] {
  return definitionsOf(section).flatMap((definition) => bodyOf(definition));
}

/** The inputs of [COVARIATE], but for the probabilities of latent classes, and whatever `covariate=` names. */
export function createSubjectStage(covariate: Section, { inputs }: Header, individual: Section): SubjectStage {
  const covariateNames = new Set(inputs.keys());
  for (const statement of definitionBodies(covariate)) {
    if (statement.kind === 'probability') {
      for (const { name } of namesIn(statement.value)) {
        covariateNames.delete(name);
      }
    }
  }
  for (const statement of definitionBodies(individual)) {
    if (statement.kind !== 'assignment' || statement.name !== 'covariate') {
      continue;
    }
    for (const value of asList(statement.value)) {
      covariateNames.add(asName(value).name);
    }
  }
  return { covariateNames, given: new Map(), defined: new Map() };
}

/** What an input stands for: the value that an earlier section defines, or else a covariate or a parameter. */
export function resolveInput({ name, place }: Named, stage: SubjectStage, draft: Draft): Variable {
  const categories = draft.categories.get(name);
  const known = stage.defined.get(name) ?? stage.given.get(name);
  if (known && categories && !known.categories) {
    throw new InputError(`'${name}' is declared categorical, but line ${known.place.line} gives it a number`, place);
  }
  if (known) {
    return known;
  }
  const named = { name, place, ...(categories && { categories }) };
  const node = categories || stage.covariateNames.has(name) ? draft.addCovariate(named) : draft.addParameter(named);
  stage.given.set(name, { ...named, node });
  return { ...named, node };
}

export function bindingOf({ node, categories }: Variable): Binding {
  return { node, levels: categories };
}

/** A categorical input, with its categories numbered as one section lists them. */
function inOrder({ node, levels }: Binding, listed: readonly string[] | undefined, { g }: Draft): Binding {
  if (!levels || !listed || listed.every((label, position) => label === levels[position])) {
    return { node, levels };
  }
  const positions = levels.map((label) => g.constant(listed.indexOf(label)));
  return { node: g.choose(node, positions), levels: listed };
}

export function explainMissingInput(name: string, stage: SubjectStage, section: Section): string | undefined {
  if (!stage.given.has(name) && !stage.defined.has(name)) {
    return undefined;
  }
  return `'${name}' belongs to another section: add it to the 'input' of [${section.name}]`;
}

/** Refuses a name that a section sets although it comes from elsewhere. */
export function refuseRedefinition({ name, place }: Named, header: Header, stage: SubjectStage): void {
  const input = header.inputs.get(name) ?? stage.given.get(name);
  if (input) {
    throw new InputError(`'${name}' is an input (line ${input.place.line}), so it cannot also be defined`, place);
  }
  const earlier = stage.defined.get(name);
  if (earlier) {
    throw new InputError(`'${name}' is already defined, at line ${earlier.place.line}`, place);
  }
}

function equationOf(definition: Assignment, section: Section, draft: Draft): Equation {
  const keys = bodyOf(definition).flatMap((statement) => (statement.kind === 'assignment' ? [statement.name] : []));
  if (keys.includes('transform')) {
    return regroupedCovariate(definition, draft);
  }
  if (keys.includes('type') || keys.includes('categories')) {
    return latentCovariate(definition, draft);
  }
  if (section.name === 'INDIVIDUAL') {
    return individualParameter(definition);
  }
  const advice = `list '${definition.name}' as an input, and give its distribution under the scenario's 'covariates'`;
  throw new InputError(`a distribution in [COVARIATE] is not supported: ${advice}`, definition.place);
}

/** Lowers [COVARIATE] or [INDIVIDUAL] into the stage. */
export function lowerSubjectSection(section: Section, header: Header, stage: SubjectStage, draft: Draft): void {
  const definitions = definitionsOf(section);
  const isCorrelation = ({ name }: Named): boolean => name === 'correlation';
  const equations = stepsOf(section.equations, refuseAmongEquations);
  const defined = definitions.filter((one) => !isCorrelation(one)).map((one) => equationOf(one, section, draft));
  const own = namesSetBy(equations);
  for (const definition of defined) {
    claimName(own, definition);
  }
  for (const named of own.values()) {
    refuseRedefinition(named, header, stage);
  }
  const inputs = new Map(
    Array.from(header.inputs, ([name, input]) => [
      name,
      inOrder(bindingOf(resolveInput(input, stage, draft)), header.categories.get(name), draft),
    ]),
  );
  const { variables, environment } = solveEquations([...equations, ...defined], draft, {
    lookup: (name) => inputs.get(name),
    has: (name) => inputs.has(name),
    names: () => inputs.keys(),
    explain: (name) =>
      name === 't' ? `time can be read in [LONGITUDINAL] only` : explainMissingInput(name, stage, section),
  });
  for (const correlation of definitions.filter(isCorrelation)) {
    lowerCorrelations(correlation, environment);
  }
  for (const [name, variable] of variables) {
    stage.defined.set(name, variable);
  }
}
