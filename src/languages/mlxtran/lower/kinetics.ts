import { InputError } from '../../../errors/input-error.ts';
import type { Expression } from '../../../model/expression/expression.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Named, Route } from '../../../model/ir/model.ts';
import type { Fields } from '../syntax/fields.ts';
import type { Environment } from './environment.ts';

export const ABSORPTION_KEYS = ['Tlag', 'p', 'Tk0', 'ka', 'Ktr', 'Mtt'];
export const ELIMINATION_KEYS = ['k', 'Cl', 'Vm', 'Km'];

export interface Compartment {
  readonly state: number;
  readonly volume?: Expression;
}

/** What a macro adds to the derivative of a state, once the equations that it reads have been lowered. */
interface Flow {
  readonly from?: number;
  readonly to?: number;
  rate(environment: Environment): NodeId;
}

/** The states of a model, and what its macros do to them. */
export class Kinetics {
  readonly states: Named[] = [];
  /** The states that equations can name. */
  readonly indexByName = new Map<string, number>();
  readonly flows: Flow[] = [];
  readonly routes: ((environment: Environment) => Route)[] = [];

  /** A state may be named both by a macro and by a `ddt_`. */
  namedState(named: Named): number {
    const index = this.indexByName.get(named.name) ?? this.hiddenState(named);
    this.indexByName.set(named.name, index);
    return index;
  }

  /** Its name serves in messages only. */
  hiddenState({ name, place }: Named): number {
    return this.states.push({ name, place }) - 1;
  }

  /** A first-order flow; without `to`, out of the system. */
  transfer(from: number, to: number | undefined, constant: Expression): void {
    this.flows.push({
      from,
      to,
      rate: ({ draft: { builder }, lower }) => builder.multiply(lower(constant), builder.leaf('state', from)),
    });
  }

  /** Doses of `adm` go into the state: at once, at a constant rate, or through a depot. */
  absorb(state: number, adm: number, fields: Fields): void {
    fields.oneOf('ka', 'Tk0');
    fields.requireWith('Ktr', 'Mtt', 'ka');
    fields.requireWith('Mtt', 'Ktr', 'ka');
    const { place } = fields;
    const [lag, fraction, duration, ka, rate, meanTime] = ABSORPTION_KEYS.map((key) => fields.expression(key));
    const entry = ka ? this.hiddenState({ name: `the depot of ${this.states[state].name}`, place }) : state;
    if (ka) {
      this.transfer(entry, state, ka);
    }
    this.routes.push(({ draft: { builder }, lower }) => ({
      action: 'dose',
      adm,
      place,
      state: entry,
      fraction: fraction ? lower(fraction) : builder.one,
      lag: lag ? lower(lag) : builder.zero,
      ...(duration && { duration: lower(duration) }),
      ...(rate && meanTime && { transit: { rate: lower(rate), meanTime: lower(meanTime) } }),
    }));
  }

  eliminate({ state, volume }: Compartment, fields: Fields): void {
    const { name: key, value } = fields.needOneOf('k', 'Cl', 'Vm');
    fields.requireWith('Vm', 'Km');
    fields.requireWith('Km', 'Vm');
    const rate = ({ draft: { builder: g }, lower }: Environment): NodeId => {
      const [amount, size] = [g.leaf('state', state), volume ? lower(volume) : g.one];
      if (key !== 'Vm') {
        return g.multiply(key === 'k' ? lower(value) : g.divide(lower(value), size), amount);
      }
      // Vm·C/(Km + C), with one division in place of two.
      return g.divide(g.multiply(lower(value), amount), g.add(g.multiply(lower(fields.need('Km')), size), amount));
    };
    this.flows.push({ from: state, rate });
  }

  /** Ce′ = ke0·(C − Ce). */
  equilibrate({ state, volume }: Compartment, effect: Named, ke0: Expression): void {
    if (this.indexByName.has(effect.name)) {
      throw new InputError(`'${effect.name}' is already a state`, effect.place);
    }
    const to = this.namedState(effect);
    const rate = ({ draft: { builder: g }, lower }: Environment): NodeId => {
      const concentration = g.divide(g.leaf('state', state), volume ? lower(volume) : g.one);
      return g.multiply(lower(ke0), g.subtract(concentration, g.leaf('state', to)));
    };
    this.flows.push({ to, rate });
  }

  /** Adds the flows to each state's own derivative. */
  derivatives(own: readonly NodeId[], environment: Environment): NodeId[] {
    const g = environment.draft.builder;
    const totals = [...own];
    for (const { from, to, rate } of this.flows) {
      const flow = rate(environment);
      if (from !== undefined) {
        totals[from] = g.subtract(totals[from], flow);
      }
      if (to !== undefined) {
        totals[to] = g.add(totals[to], flow);
      }
    }
    return totals;
  }
}
