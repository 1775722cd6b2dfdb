import { InputError } from '../../../errors/input-error.ts';
import type { Compartments } from '../../../model/build/compartments.ts';
import type { Expression } from '../../../model/expression/expression.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Named } from '../../../model/ir/model.ts';
import type { Fields } from '../syntax/fields.ts';
import type { Environment } from './environment.ts';

export const ABSORPTION_KEYS = ['Tlag', 'p', 'Tk0', 'ka', 'Ktr', 'Mtt'];
export const ELIMINATION_KEYS = ['k', 'Cl', 'Vm', 'Km'];

export interface Compartment {
  readonly state: number;
  readonly volume?: Expression;
}

/** The state's amount over its volume, which is 1 if none is given. */
export function concentrationIn(
  { state, volume }: Compartment,
  { draft: { g, compartments }, lower }: Environment,
): NodeId {
  return g.divide(compartments.amount(state), volume ? lower(volume) : g.one);
}

/**
 * What the macros do to the compartments. Equations read the states that macros declare, and macros read the equations,
 * so states are added at once, and flows and routes only once the equations are lowered.
 */
export class Kinetics {
  /** The states that equations can name. */
  readonly indexByName = new Map<string, number>();
  readonly deferred: ((environment: Environment) => void)[] = [];

  constructor(readonly compartments: Compartments) {}

  /** A state may be named both by a macro and by a `ddt_`. */
  namedState(named: Named): number {
    const index = this.indexByName.get(named.name) ?? this.compartments.add(named);
    this.indexByName.set(named.name, index);
    return index;
  }

  /** A first-order flow; without `to`, out of the system. */
  transfer(from: number, to: number | undefined, constant: Expression): void {
    this.deferred.push(({ lower }) => this.compartments.transfer(from, to, lower(constant)));
  }

  /** Doses of `adm` go into the state: at once, at a constant rate, or through a depot. */
  absorb(state: number, adm: number, fields: Fields): void {
    fields.oneOf('ka', 'Tk0');
    fields.requireWith('Ktr', 'Mtt', 'ka');
    fields.requireWith('Mtt', 'Ktr', 'ka');
    const { place } = fields;
    const [lag, fraction, duration, ka, rate, meanTime] = ABSORPTION_KEYS.map((key) => fields.expression(key));
    const entry = ka
      ? this.compartments.add({ name: `the depot of ${this.compartments.states[state].name}`, place })
      : state;
    if (ka) {
      this.transfer(entry, state, ka);
    }
    this.deferred.push(({ draft: { g }, lower }) =>
      this.compartments.routes.push({
        action: 'dose',
        adm,
        place,
        state: entry,
        fraction: fraction ? lower(fraction) : g.one,
        lag: lag ? lower(lag) : g.zero,
        ...(duration && { duration: lower(duration) }),
        ...(rate && meanTime && { transit: { rate: lower(rate), meanTime: lower(meanTime) } }),
      }),
    );
  }

  eliminate({ state, volume }: Compartment, fields: Fields): void {
    const { name: key, value } = fields.needOneOf('k', 'Cl', 'Vm');
    fields.requireWith('Vm', 'Km');
    fields.requireWith('Km', 'Vm');
    this.deferred.push(({ draft: { g }, lower }) => {
      const size = volume ? lower(volume) : g.one;
      if (key === 'Vm') {
        this.compartments.saturate(state, lower(value), g.multiply(lower(fields.need('Km')), size));
      } else {
        this.compartments.transfer(state, undefined, key === 'k' ? lower(value) : g.divide(lower(value), size));
      }
    });
  }

  /** Ce′ = ke0·(C − Ce). */
  equilibrate(source: Compartment, effect: Named, ke0: Expression): void {
    if (this.indexByName.has(effect.name)) {
      throw new InputError(`'${effect.name}' is already a state`, effect.place);
    }
    const to = this.namedState(effect);
    this.deferred.push((environment) => {
      const { g } = environment.draft;
      const gap = g.subtract(concentrationIn(source, environment), this.compartments.amount(to));
      this.compartments.addRate(to, g.multiply(environment.lower(ke0), gap));
    });
  }
}
