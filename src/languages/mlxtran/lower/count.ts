import { InputError } from '../../../errors/input-error.ts';
import { guardZeroCounts, logOfProduct } from '../../../model/build/observations.ts';
import type { GraphBuilder } from '../../../model/ir/builder.ts';
import { dependsOn } from '../../../model/ir/dependence.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Count, Named } from '../../../model/ir/model.ts';
import type { Probability, Statement } from '../syntax/syntax.ts';
import type { Environment } from './environment.ts';
import { assignment, refuseAmongEquations, solveEquations, stepsOf } from './equations.ts';
import type { Equation } from './versions.ts';

/** The body of `y = {type=count, …}`: equations, some of which give P(y=k) or its log. */
export function lowerCount(observation: Named, body: readonly Statement[], { draft, scope }: Environment): Count {
  const { g } = draft;
  const mass = { name: `P(${observation.name}=k)`, place: observation.place };
  const counters = new Set<string>();
  const steps = stepsOf(body, (statement) => {
    if (statement.kind !== 'probability') {
      return refuseAmongEquations(statement);
    }
    counters.add(counterOf(statement, observation));
    return [massEquation(g, mass.name, statement)];
  });
  if (counters.size === 0) {
    throw new InputError(`a count needs its mass function: ${mass.name} = … or log(${mass.name}) = …`, mass.place);
  }
  // Where no branch gives a mass, it is 0.
  const isConditional = !steps.some((step) => step.kind === 'equation' && step.name === mass.name);
  if (isConditional) {
    steps.unshift(assignment(mass, { kind: 'number', value: -Infinity, place: mass.place }));
  }
  const { variables } = solveEquations(steps, draft, {
    ...scope,
    has: (name) => counters.has(name) || scope.has(name),
    lookup: (name) => (counters.has(name) ? { node: g.leaf('observed') } : scope.lookup(name)),
  });
  const logMass = variables.get(mass.name)?.node as NodeId;
  if (!dependsOn(g.graph, ['observed'])(logMass)) {
    throw new InputError(`${mass.name} does not depend on k`, mass.place);
  }
  return { type: 'count', logMass };
}

function counterOf({ variable, relation, category, given, link, place }: Probability, { name }: Named): string {
  if (given) {
    throw new InputError('Markov dependence is not supported for counts', place);
  }
  if (variable.name === name && relation === '=' && category.kind === 'name' && ['identity', 'log'].includes(link)) {
    return category.name;
  }
  throw new InputError(`a count is given by P(${name}=k) or log(P(${name}=k)), for any k`, place);
}

function massEquation(g: GraphBuilder, name: string, { link, value, place }: Probability): Equation {
  const lower = (environment: Environment): { node: NodeId } => {
    const node = environment.lower(value);
    return { node: guardZeroCounts(g, link === 'log' ? node : logOfProduct(g, node)) };
  };
  return { kind: 'equation', name, place, reads: [value], lower };
}
