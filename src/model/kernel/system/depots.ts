import { GraphBuilder } from '../../ir/builder.ts';
import { dependsOn, isLeaf, leavesOf } from '../../ir/dependence.ts';
import { differentiate } from '../../ir/differentiate.ts';
import type { NodeId } from '../../ir/graph.ts';
import type { Model } from '../../ir/model.ts';
import { isAffine, replaced } from '../code/formulas.ts';
import { type Scope, timingNodes } from './scope.ts';

/**
 * The states that doses enter, that drain at first order into one other state, and that nothing else reads. Whatever
 * error a step makes in such a depot, it makes the opposite one in that other state, where it is controlled. To control
 * the depot too would spend steps on six digits of an amount that has long ceased to matter.
 */
export function findHiddenDepots(model: Model, scope: Scope, channels: readonly (readonly NodeId[])[]): number[] {
  const g = new GraphBuilder(model.graph);
  const doses = model.routes.filter((route) => route.action === 'dose');
  const outside = [
    ...channels.flat(),
    ...scope.hazards.map(({ hazard }) => hazard),
    ...doses.flatMap((route) => [route.fraction, ...timingNodes(route)]),
  ];
  const isHidden = (depot: number): boolean => {
    const reads = dependsOn(g.graph, isLeaf('state', depot));
    if (outside.some(reads) || model.delays.some(({ state }) => state === depot)) return false;
    const readers = scope.states.filter((index) => index !== depot && reads(model.states[index].derivative));
    if (readers.length !== 1) return false;
    const slopes = [depot, readers[0]].map((index) => model.states[index].derivative);
    const [loss, gain] = differentiate(g, slopes, g.leaf('state', depot));
    const alone = leavesOf(g.graph, [slopes[0]]).every(({ kind, index }) => kind !== 'state' || index === depot);
    // The error in an input that varies would be the depot's alone.
    const [source] = replaced(g, [slopes[0]], [[g.leaf('state', depot), g.zero]]);
    const fed = source !== g.zero || doses.some(({ state, transit }) => state === depot && transit);
    return alone && !fed && isAffine(g, slopes, reads) && loss === g.negate(gain);
  };
  return scope.states.filter((index) => doses.some(({ state }) => state === index) && isHidden(index));
}
