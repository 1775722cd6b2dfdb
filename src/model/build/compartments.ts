import { InputError, type Place } from '../../errors/input-error.ts';
import type { GraphBuilder } from '../ir/builder.ts';
import { readsOnly } from '../ir/dependence.ts';
import type { NodeId } from '../ir/graph.ts';
import type { Delay, Named, Route, State } from '../ir/model.ts';

/**
 * The states of a model that is being built, with the flows between them and the routes by which doses reach them.
 * Linear compartments need no marking: the kernel finds them in the derivatives, and solves them in closed form.
 */
export class Compartments {
  readonly states: State[] = [];
  readonly delays: Delay[] = [];
  readonly routes: Route[] = [];
  private readonly g: GraphBuilder;

  constructor(g: GraphBuilder) {
    this.g = g;
  }

  /** Gives the index of a new state, which starts at 0 and holds still. */
  add({ name, place }: Named): number {
    return this.states.push({ name, place, initial: this.g.zero, derivative: this.g.zero }) - 1;
  }

  amount(state: number): NodeId {
    return this.g.leaf('state', state);
  }

  setInitial(state: number, initial: NodeId): void {
    this.states[state] = { ...this.states[state], initial };
  }

  /** Adds a term to the state's derivative. */
  addRate(state: number, rate: NodeId): void {
    this.states[state] = { ...this.states[state], derivative: this.g.add(this.states[state].derivative, rate) };
  }

  /** A flow of `rate` per unit of time; without `to`, out of the system. */
  flow(from: number, to: number | undefined, rate: NodeId): void {
    this.states[from] = { ...this.states[from], derivative: this.g.subtract(this.states[from].derivative, rate) };
    if (to !== undefined) {
      this.addRate(to, rate);
    }
  }

  /** A first-order flow with this rate constant. */
  transfer(from: number, to: number | undefined, constant: NodeId): void {
    this.flow(from, to, this.g.multiply(constant, this.amount(from)));
  }

  /** Michaelis–Menten elimination, which runs at half its `maximum` rate when the state holds `halfAmount`. */
  saturate(state: number, maximum: NodeId, halfAmount: NodeId): void {
    const [g, amount] = [this.g, this.amount(state)];
    this.flow(state, undefined, g.divide(g.multiply(maximum, amount), g.add(halfAmount, amount)));
  }

  /** The state's value `lag` ago. `place` is where the lag is written. */
  delayed(state: number, lag: NodeId, place: Place): NodeId {
    const { g, delays } = this;
    if (!readsOnly(g.graph, [lag], ['input'])) {
      throw new InputError('a delay must be constant: it cannot depend on time, a regressor, a dose or a state', place);
    }
    if ((g.constantOf(lag) ?? 0) < 0) {
      throw new InputError('a delay cannot be negative', place);
    }
    if (lag === g.zero) {
      return this.amount(state);
    }
    const known = delays.findIndex((delay) => delay.state === state && delay.lag === lag);
    return g.leaf('delayed', known >= 0 ? known : delays.push({ state, lag }) - 1);
  }
}
