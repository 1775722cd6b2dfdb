import { InputError } from '../../../errors/input-error.ts';
import type { Expression } from '../../../model/expression/expression.ts';
import type { Binding } from '../../../model/expression/lower.ts';
import type { Named, Variable } from '../../../model/ir/model.ts';
import type { Statement } from '../syntax/syntax.ts';
import type { Draft } from './draft.ts';
import { createEnvironment, type Environment, type ModelScope, prepareExpression } from './environment.ts';
import { type Equation, type Step, type Version, Versions } from './versions.ts';

const MOST_NAMES_IN_A_CYCLE = 8;

export function assignment({ name, place }: Named, value: Expression): Equation {
  return { kind: 'equation', name, place, reads: [value], lower: ({ lower }) => ({ node: lower(value) }) };
}

/** Assignments and conditions as steps. `other` gives the steps for any other kind of statement, or refuses it. */
export function stepsOf(statements: readonly Statement[], other: (statement: Statement) => Step[]): Step[] {
  return statements.flatMap((statement): Step[] => {
    if (statement.kind === 'if') {
      const branches = statement.branches.map(({ condition, body }) => ({ condition, body: stepsOf(body, other) }));
      return [{ ...statement, branches }];
    }
    if (statement.kind !== 'assignment' || statement.value.kind === 'braces') {
      return other(statement);
    }
    return [assignment(statement, statement.value)];
  });
}

/** Refuses what cannot stand among equations. */
export function refuseAmongEquations(statement: Statement): never {
  if (statement.kind === 'macro') {
    throw new InputError(`${statement.name}(…) can only stand in [LONGITUDINAL], outside any 'if'`, statement.place);
  }
  if (statement.kind === 'assignment') {
    throw new InputError(`'${statement.name} = {…}' is a definition: put it under DEFINITION:`, statement.place);
  }
  throw new InputError("expected an equation, as in 'name = value'", statement.place);
}

/** Where each name is first set. */
export function namesSetBy(steps: readonly Step[], found = new Map<string, Named>()): Map<string, Named> {
  for (const step of steps) {
    if (step.kind === 'if') {
      for (const { body } of step.branches) {
        namesSetBy(body, found);
      }
    } else if (!found.has(step.name)) {
      found.set(step.name, { name: step.name, place: step.place });
    }
  }
  return found;
}

interface Solution {
  /** The last value of each name that the steps set. */
  readonly variables: ReadonlyMap<string, Variable>;
  /** Reads those last values, and the names of the outer scope. */
  readonly environment: Environment;
}

/** Lowers steps in whatever order they need. A name means its latest value above, or else its last value below. */
export function solveEquations(steps: readonly Step[], draft: Draft, outer: ModelScope): Solution {
  const own = namesSetBy(steps);
  const has = (name: string): boolean => own.has(name) || outer.has(name);
  const versions = new Versions(draft.g, (expression) => prepareExpression(expression, draft, { has }));
  versions.addSteps(steps);
  const values = new Map<Version, Binding>();
  const environmentOf = (reads?: Version['reads']): Environment =>
    createEnvironment(draft, {
      ...outer,
      has,
      names: () => [...own.keys(), ...outer.names()],
      lookup(name) {
        const version = reads?.get(name) ?? versions.current.get(name);
        return version ? values.get(version) : outer.lookup(name);
      },
    });
  for (const version of inOrderOfNeed(versions)) {
    values.set(version, version.lower(environmentOf(version.reads)));
  }
  const environment = environmentOf();
  const variables = new Map<string, Variable>();
  for (const named of own.values()) {
    const { node, levels } = environment.lookup(named.name) as Binding;
    variables.set(named.name, { ...named, node, ...(levels && { categories: levels }) });
  }
  return { variables, environment };
}

/** The versions, each after those that it reads. The search has a stack of its own, since a chain of equations may be longer than the call stack is deep. */
function inOrderOfNeed({ all, current }: Versions): Set<Version> {
  const needsOf = (version: Version): Version[] =>
    [...version.reads].flatMap(([name, earlier]) => earlier ?? current.get(name) ?? []).reverse();
  const ordered = new Set<Version>();
  const open = new Set<Version>();
  const stack = [{ version: undefined as Version | undefined, needs: all.toReversed() }];
  while (stack.length > 0) {
    const { version, needs } = stack[stack.length - 1];
    const next = needs.pop();
    if (!next) {
      stack.pop();
      if (version) {
        ordered.add(version);
      }
    } else if (!ordered.has(next)) {
      if (open.has(next)) {
        refuseCycle(
          [...open].filter((member) => !ordered.has(member)),
          next,
        );
      }
      open.add(next);
      stack.push({ version: next, needs: needsOf(next) });
    }
  }
  return ordered;
}

function refuseCycle(path: readonly Version[], start: Version): never {
  const names = [...new Set(path.slice(path.indexOf(start)).map(({ name }) => name))];
  const shown = names.length > MOST_NAMES_IN_A_CYCLE ? [...names.slice(0, MOST_NAMES_IN_A_CYCLE), '…'] : names;
  throw new InputError(`circular definition: ${[...shown, start.name].join(' needs ')}`, start.place);
}
