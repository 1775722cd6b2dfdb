import { GraphBuilder } from '../../ir/builder.ts';
import { isAffine } from '../../ir/degree.ts';
import { dependsOn, isLeaf, leavesOf } from '../../ir/dependence.ts';
import type { NodeId } from '../../ir/graph.ts';
import type { Model } from '../../ir/model.ts';
import { lineOf, type NodeTest } from '../code/formulas.ts';
import { type Scope, timingNodes } from './scope.ts';

/**
 * The states that reach the outputs only through other states, and whose error control can be eased. Otherwise steps
 * would be spent on six digits of an amount that has long ceased to matter. All are by the model's indices.
 */
interface UnobservedStates {
  /** The states that only doses enter, that drain at first order, and that feed other states in proportion. */
  readonly depots: readonly number[];
  /** The amounts that follow the doses by linear kinetics, and so cannot grow back from a nadir. */
  readonly linearAmounts: readonly number[];
}

export function findUnobservedStates(
  model: Model,
  scope: Scope,
  channels: readonly (readonly NodeId[])[],
): UnobservedStates {
  const g = new GraphBuilder(model.graph);
  const doses = model.routes.filter((route) => route.action === 'dose');
  const outside = [
    ...channels.flat(),
    ...scope.hazards.map(({ hazard }) => hazard),
    ...scope.kept.map((index) => model.kept[index].update),
    ...doses.flatMap((route) => [route.fraction, ...timingNodes(route)]),
  ];
  const dxdtOf = (state: number): NodeId => model.states[state].derivative;
  const reads = (state: number): NodeTest => dependsOn(g.graph, isLeaf('state', state));
  const unobserved = scope.states.filter(
    (state) => !outside.some(reads(state)) && !model.delays.some((delay) => delay.state === state),
  );
  const isDepot = (depot: number): boolean =>
    doses.some(({ state }) => state === depot) &&
    isAffine(g.graph, scope.states.map(dxdtOf), reads(depot)) &&
    lineOf(g, dxdtOf(depot), g.leaf('state', depot)).intercept === g.zero &&
    leavesOf(g.graph, [dxdtOf(depot)]).every(({ kind, index }) =>
      kind === 'state' ? index === depot : kind !== 'delayed',
    );
  const linear = findLinearAmounts(g, model, scope);
  return { depots: unobserved.filter(isDepot), linearAmounts: unobserved.filter((state) => linear.has(state)) };
}

/** The states that start empty, and whose rates are linear in each other with constant coefficients. */
function findLinearAmounts(g: GraphBuilder, { states }: Model, scope: Scope): Set<number> {
  const readsStates = dependsOn(g.graph, ['state']);
  const linear = new Set(
    scope.states.filter(
      (state) => states[state].initial === g.zero && isAffine(g.graph, [states[state].derivative], readsStates),
    ),
  );
  const readsOthers = (state: number): boolean =>
    leavesOf(g.graph, [states[state].derivative]).some(({ kind, index }) =>
      kind === 'state' ? !linear.has(index) : kind !== 'input',
    );
  for (let count = 0; count !== linear.size; ) {
    count = linear.size;
    for (const state of linear) {
      if (readsOthers(state)) {
        linear.delete(state);
      }
    }
  }
  return linear;
}
