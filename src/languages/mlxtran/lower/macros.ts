import { InputError } from '../../../errors/input-error.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { Named } from '../../../model/ir/model.ts';
import { asExpression, asName, Fields, literalOf } from '../syntax/fields.ts';
import type { Assignment, Macro, Value } from '../syntax/syntax.ts';
import { ABSORPTION_KEYS, type Compartment, ELIMINATION_KEYS, type Kinetics } from './kinetics.ts';
import type { Equation } from './versions.ts';

interface System {
  readonly kinetics: Kinetics;
  readonly compartments: Map<number, Compartment>;
  readonly concentrations: Equation[];
}

const ADM = ['adm', 'type'];
const CONTENTS = ['amount', 'volume', 'concentration'];
const RATE_CONSTANT = /^k(?:(\d)(\d)|_(\d+)_(\d+))$/;

/** In the order in which they are applied, so that a macro may be written above the compartment that it acts on. */
const MACROS = new Map<string, (system: System, fields: Fields, macro: Macro) => void>([
  ['compartment', compartment],
  ['peripheral', peripheral],
  ['pkmodel', pkmodel],
  ['effect', effect],
  ['iv', (system, fields) => absorption(system, fields.only([...ADM, 'cmt', 'Tlag', 'p']))],
  ['absorption', absorption],
  ['oral', absorption],
  ['depot', depot],
  ['elimination', elimination],
  ['transfer', transfer],
  ['empty', emptyOrReset],
  ['reset', emptyOrReset],
]);

/** Applies the macros to the kinetics, and gives the equations of the concentrations that they name. */
export function applyMacros(macros: readonly Macro[], kinetics: Kinetics): Equation[] {
  const unknown = macros.find(({ name }) => !MACROS.has(name));
  if (unknown) {
    throw new InputError(`unknown macro '${unknown.name}'${suggest(unknown.name, MACROS.keys())}`, unknown.place);
  }
  const system: System = { kinetics, compartments: new Map(), concentrations: [] };
  for (const [name, apply] of MACROS) {
    for (const macro of macros) {
      if (macro.name === name) {
        apply(system, new Fields(macro.arguments, name, macro.place), macro);
      }
    }
  }
  return system.concentrations;
}

function wholeNumber(given: Assignment | undefined): number {
  if (!given) {
    return 1;
  }
  const number = literalOf(asExpression(given.value));
  if (number !== undefined && Number.isInteger(number) && number >= 1) {
    return number;
  }
  throw new InputError(`'${given.name}' must be a whole number from 1 up`, given.value.place);
}

function compartmentAt({ compartments }: System, fields: Fields, key = 'cmt'): Compartment {
  const number = wholeNumber(fields.oneOf(key));
  const found = compartments.get(number);
  if (found) {
    return found;
  }
  const place = fields.get(key)?.place ?? fields.place;
  throw new InputError(
    `there is no compartment ${number}: declare it with compartment(cmt=${number}, amount=…)`,
    place,
  );
}

function stateNamed({ kinetics }: System, value: Value): number {
  const { name, place } = asName(value);
  const state = kinetics.indexByName.get(name);
  if (state !== undefined) {
    return state;
  }
  const reason = `'${name}' is not a state: it has no ddt_${name}, and is no compartment's amount`;
  throw new InputError(reason + suggest(name, kinetics.indexByName.keys()), place);
}

function defineConcentration(system: System, { name, place }: Named, { state, volume }: Compartment): void {
  const lower: Equation['lower'] = ({ draft: { builder: g }, lower }) => ({
    node: g.divide(g.leaf('state', state), volume ? lower(volume) : g.one),
  });
  system.concentrations.push({ kind: 'equation', name, place, reads: volume ? [volume] : [], lower });
}

function createCompartment(system: System, number: number, fields: Fields): Compartment {
  const { kinetics, compartments } = system;
  if (compartments.has(number)) {
    throw new InputError(`compartment ${number} is declared twice`, fields.place);
  }
  const [amount, concentration] = [fields.get('amount'), fields.get('concentration')];
  const state = amount
    ? kinetics.namedState(asName(amount))
    : kinetics.hiddenState({ name: `compartment ${number}`, place: fields.place });
  if ([...compartments.values()].some((other) => other.state === state)) {
    throw new InputError(`'${kinetics.states[state].name}' is the amount of another compartment`, amount?.place);
  }
  const created = { state, volume: fields.expression('volume') };
  compartments.set(number, created);
  if (concentration) {
    defineConcentration(system, asName(concentration), created);
  }
  return created;
}

function compartment(system: System, fields: Fields): void {
  createCompartment(system, wholeNumber(fields.only(['cmt', ...CONTENTS]).oneOf('cmt')), fields);
}

function peripheral(system: System, fields: Fields): void {
  const rates = fields.all.flatMap(({ name, value }) => {
    const [from, to] = RATE_CONSTANT.exec(name)?.slice(1).filter(Boolean).map(Number) ?? [];
    return from === undefined ? [] : [{ name, from, to, constant: asExpression(value) }];
  });
  fields.only([...CONTENTS, ...rates.map(({ name }) => name)]);
  if (
    rates.length !== 2 ||
    rates[0].from !== rates[1].to ||
    rates[0].to !== rates[1].from ||
    rates[0].from === rates[0].to
  ) {
    throw new InputError('peripheral needs a rate constant each way, as in peripheral(k12, k21)', fields.place);
  }
  const [out, back] = system.compartments.has(rates[0].from) ? rates : rates.toReversed();
  const central = system.compartments.get(out.from);
  if (!central) {
    throw new InputError(`neither compartment ${out.to} nor ${out.from} is declared`, fields.place);
  }
  const { state } = createCompartment(system, out.to, fields);
  system.kinetics.transfer(central.state, state, out.constant);
  system.kinetics.transfer(state, central.state, back.constant);
}

function pkmodel(system: System, fields: Fields, { results, place }: Macro): void {
  const { kinetics } = system;
  fields.only(['V', ...ELIMINATION_KEYS, ...ABSORPTION_KEYS, 'k12', 'k21', 'k13', 'k31', 'ke0']);
  const ke0 = fields.expression('ke0');
  if (results.length !== (ke0 ? 2 : 1)) {
    throw new InputError('write Cc = pkmodel(…), or with an effect compartment {Cc, Ce} = pkmodel(…, ke0)', place);
  }
  const central = {
    state: kinetics.hiddenState({ name: 'the central compartment', place }),
    volume: asExpression(fields.need('V')),
  };
  defineConcentration(system, results[0], central);
  kinetics.absorb(central.state, 1, fields);
  kinetics.eliminate(central, fields);
  for (const number of [2, 3]) {
    const [out, back] = [`k1${number}`, `k${number}1`];
    fields.requireWith(out, back);
    fields.requireWith(back, out);
    if (!fields.get(out)) {
      continue;
    }
    const state = kinetics.hiddenState({ name: `compartment ${number}`, place });
    kinetics.transfer(central.state, state, asExpression(fields.need(out)));
    kinetics.transfer(state, central.state, asExpression(fields.need(back)));
  }
  if (ke0) {
    kinetics.equilibrate(central, results[1], ke0);
  }
}

function effect(system: System, fields: Fields): void {
  fields.only(['cmt', 'ke0', 'concentration']);
  system.kinetics.equilibrate(
    compartmentAt(system, fields),
    asName(fields.need('concentration')),
    asExpression(fields.need('ke0')),
  );
}

function absorption(system: System, fields: Fields): void {
  fields.only([...ADM, 'cmt', ...ABSORPTION_KEYS]);
  system.kinetics.absorb(compartmentAt(system, fields).state, wholeNumber(fields.oneOf(...ADM)), fields);
}

function depot(system: System, fields: Fields): void {
  fields.only([...ADM, 'target', ...ABSORPTION_KEYS]);
  system.kinetics.absorb(stateNamed(system, fields.need('target')), wholeNumber(fields.oneOf(...ADM)), fields);
}

function elimination(system: System, fields: Fields): void {
  const { state, volume } = compartmentAt(system, fields.only(['cmt', 'V', ...ELIMINATION_KEYS]));
  system.kinetics.eliminate({ state, volume: fields.expression('V') ?? volume }, fields);
}

function transfer(system: System, fields: Fields): void {
  fields.only(['from', 'to', 'kt']);
  const [from, to] = [compartmentAt(system, fields, 'from'), compartmentAt(system, fields, 'to')];
  if (from === to) {
    throw new InputError("transfer needs different compartments for 'from' and 'to'", fields.place);
  }
  system.kinetics.transfer(from.state, to.state, asExpression(fields.need('kt')));
}

function emptyOrReset(system: System, fields: Fields, { name, place }: Macro): void {
  const { kinetics } = system;
  const adm = wholeNumber(fields.only([...ADM, 'target']).oneOf(...ADM));
  const target = fields.need('target');
  const states = asName(target).name === 'all' ? [...kinetics.states.keys()] : [stateNamed(system, target)];
  kinetics.routes.push(() => ({ action: name === 'empty' ? 'empty' : 'reset', adm, place, states }));
}
