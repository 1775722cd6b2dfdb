/** The functions that read the doses so far. A dose counts from when its lag ends, with its amount before `f()`. */
import { type ArrivalField, arrivalLeaf } from '../../model/ir/arrivals.ts';
import type { GraphBuilder } from '../../model/ir/builder.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import { logFactorial } from './distributions.ts';

const NAMES = ['tad', 'tafd', 'tlast', 'tfirst', 'podo', 'dose'];

/** A name that ends in 0 gives 0 before the first dose. */
export const ARRIVAL_FUNCTIONS = [...NAMES, ...NAMES.map((name) => `${name}0`), 'dosenum'];

/** The value of one of the `ARRIVAL_FUNCTIONS`, over the doses into these states. */
export function readArrivals(g: GraphBuilder, name: string, states: readonly number[]): NodeId {
  const count = g.sum(states.map((state) => arrivalLeaf(g, state, 'count')));
  if (name === 'dosenum') {
    return count;
  }
  const fromFirst = /^(?:tafd|tfirst)/.test(name);
  let [time, amount] = [g.constant(Number.NaN), g.zero];
  for (const state of states) {
    const own = (field: ArrivalField): NodeId => arrivalLeaf(g, state, field);
    const ownTime = own(fromFirst ? 'firstTime' : 'lastTime');
    const losesTo = fromFirst ? g.apply('less', time, ownTime) : g.apply('less', ownTime, time);
    const wins = state === states[0] ? own('count') : g.apply('and', own('count'), g.apply('not', losesTo));
    [time, amount] = [g.select(wins, ownTime, time), g.select(wins, own('lastAmount'), amount)];
  }
  if (/^(?:podo|dose)/.test(name)) {
    return amount;
  }
  const orZero = (node: NodeId): NodeId => (name.endsWith('0') ? g.select(count, node, g.zero) : node);
  return orZero(name.startsWith('ta') ? g.subtract(g.leaf('time'), time) : time);
}

/** The rate at which the state's last dose leaves a chain of `n` transit compartments (Savic et al., 2007). */
export function transitRate(g: GraphBuilder, state: number, n: NodeId, meanTime: NodeId, fraction = g.one): NodeId {
  const rate = g.divide(g.add(n, g.one), meanTime);
  const x = g.multiply(rate, g.subtract(g.leaf('time'), arrivalLeaf(g, state, 'lastTime')));
  // This keeps the logarithm and its derivatives finite at the dose itself.
  const logX = g.multiply(g.constant(0.5), g.apply('log', g.add(g.square(x), g.constant(Number.EPSILON ** 2))));
  const density = g.apply('exp', g.subtract(g.multiply(n, logX), g.add(x, logFactorial(g, n))));
  const input = g.multiply(g.multiply(g.multiply(fraction, arrivalLeaf(g, state, 'lastAmount')), rate), density);
  return g.select(arrivalLeaf(g, state, 'count'), input, g.zero);
}
