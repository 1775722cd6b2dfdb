import { InputError } from '../../../errors/input-error.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { Named } from '../../../model/ir/model.ts';
import { asExpression, asName, Fields, literalOf } from '../syntax/fields.ts';
import type { Assignment, Macro, Value } from '../syntax/syntax.ts';
import { ABSORPTION_KEYS, type Compartment, concentrationIn, ELIMINATION_KEYS, type Kinetics } from './kinetics.ts';
import type { Equation } from './versions.ts';

/** What the macros of one model share. */
interface MacroScope {
  readonly kinetics: Kinetics;
  /** By the number that `cmt` gives. */
  readonly compartments: Map<number, Compartment>;
  readonly concentrations: Equation[];
}

const ADM = ['adm', 'type'];
const CONTENTS = ['amount', 'volume', 'concentration'];
const RATE_CONSTANT = /^k(?:(\d)(\d)|_(\d+)_(\d+))$/;

/** In the order in which they are applied, so that a macro may be written above the compartment that it acts on. */
const MACROS = new Map<string, (scope: MacroScope, fields: Fields, macro: Macro) => void>([
  ['compartment', compartment],
  ['peripheral', peripheral],
  ['pkmodel', pkmodel],
  ['effect', effect],
  ['iv', (scope, fields) => absorption(scope, fields.only([...ADM, 'cmt', 'Tlag', 'p']))],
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
  const scope: MacroScope = { kinetics, compartments: new Map(), concentrations: [] };
  for (const [name, apply] of MACROS) {
    for (const macro of macros.filter((one) => one.name === name)) {
      apply(scope, new Fields(macro.arguments, name, macro.place), macro);
    }
  }
  return scope.concentrations;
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

function compartmentAt({ compartments }: MacroScope, fields: Fields, key = 'cmt'): Compartment {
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

function stateNamed({ kinetics }: MacroScope, value: Value): number {
  const { name, place } = asName(value);
  const state = kinetics.indexByName.get(name);
  if (state !== undefined) {
    return state;
  }
  const reason = `'${name}' is not a state: it has no ddt_${name}, and is no compartment's amount`;
  throw new InputError(reason + suggest(name, kinetics.indexByName.keys()), place);
}

function defineConcentration(scope: MacroScope, { name, place }: Named, source: Compartment): void {
  const lower: Equation['lower'] = (environment) => ({ node: concentrationIn(source, environment) });
  scope.concentrations.push({ kind: 'equation', name, place, reads: source.volume ? [source.volume] : [], lower });
}

function createCompartment(scope: MacroScope, number: number, fields: Fields): Compartment {
  const { kinetics, compartments } = scope;
  if (compartments.has(number)) {
    throw new InputError(`compartment ${number} is declared twice`, fields.place);
  }
  const [amount, concentration] = [fields.get('amount'), fields.get('concentration')];
  const state = amount
    ? kinetics.namedState(asName(amount))
    : kinetics.compartments.add({ name: `compartment ${number}`, place: fields.place });
  if ([...compartments.values()].some((other) => other.state === state)) {
    throw new InputError(
      `'${kinetics.compartments.states[state].name}' is the amount of another compartment`,
      amount?.place,
    );
  }
  const created = { state, volume: fields.expression('volume') };
  compartments.set(number, created);
  if (concentration) {
    defineConcentration(scope, asName(concentration), created);
  }
  return created;
}

function compartment(scope: MacroScope, fields: Fields): void {
  createCompartment(scope, wholeNumber(fields.only(['cmt', ...CONTENTS]).oneOf('cmt')), fields);
}

function peripheral(scope: MacroScope, fields: Fields): void {
  const rates = fields.all.flatMap(({ name, value }) => {
    const [from, to] = RATE_CONSTANT.exec(name)?.slice(1).filter(Boolean).map(Number) ?? [];
    return from === undefined ? [] : [{ name, from, to, constant: asExpression(value) }];
  });
  fields.only([...CONTENTS, ...rates.map(({ name }) => name)]);
  const [first, second] = rates;
  const goBothWays = rates.length === 2 && first.from === second.to && first.to === second.from;
  if (!goBothWays || first.from === first.to) {
    throw new InputError('peripheral needs a rate constant each way, as in peripheral(k12, k21)', fields.place);
  }
  const [out, back] = scope.compartments.has(first.from) ? rates : rates.toReversed();
  const central = scope.compartments.get(out.from);
  if (!central) {
    throw new InputError(`neither compartment ${out.to} nor ${out.from} is declared`, fields.place);
  }
  const { state } = createCompartment(scope, out.to, fields);
  scope.kinetics.transfer(central.state, state, out.constant);
  scope.kinetics.transfer(state, central.state, back.constant);
}

function pkmodel(scope: MacroScope, fields: Fields, { results, place }: Macro): void {
  const { kinetics } = scope;
  fields.only(['V', ...ELIMINATION_KEYS, ...ABSORPTION_KEYS, 'k12', 'k21', 'k13', 'k31', 'ke0']);
  const ke0 = fields.expression('ke0');
  if (results.length !== (ke0 ? 2 : 1)) {
    throw new InputError('write Cc = pkmodel(…), or with an effect compartment {Cc, Ce} = pkmodel(…, ke0)', place);
  }
  const central = {
    state: kinetics.compartments.add({ name: 'the central compartment', place }),
    volume: asExpression(fields.need('V')),
  };
  defineConcentration(scope, results[0], central);
  kinetics.absorb(central.state, 1, fields);
  kinetics.eliminate(central, fields);
  for (const number of [2, 3]) {
    const [out, back] = [`k1${number}`, `k${number}1`];
    fields.requireWith(out, back);
    fields.requireWith(back, out);
    if (fields.get(out)) {
      const state = kinetics.compartments.add({ name: `compartment ${number}`, place });
      kinetics.transfer(central.state, state, asExpression(fields.need(out)));
      kinetics.transfer(state, central.state, asExpression(fields.need(back)));
    }
  }
  if (ke0) {
    kinetics.equilibrate(central, results[1], ke0);
  }
}

function effect(scope: MacroScope, fields: Fields): void {
  fields.only(['cmt', 'ke0', 'concentration']);
  scope.kinetics.equilibrate(
    compartmentAt(scope, fields),
    asName(fields.need('concentration')),
    asExpression(fields.need('ke0')),
  );
}

function absorption(scope: MacroScope, fields: Fields): void {
  fields.only([...ADM, 'cmt', ...ABSORPTION_KEYS]);
  scope.kinetics.absorb(compartmentAt(scope, fields).state, wholeNumber(fields.oneOf(...ADM)), fields);
}

function depot(scope: MacroScope, fields: Fields): void {
  fields.only([...ADM, 'target', ...ABSORPTION_KEYS]);
  scope.kinetics.absorb(stateNamed(scope, fields.need('target')), wholeNumber(fields.oneOf(...ADM)), fields);
}

function elimination(scope: MacroScope, fields: Fields): void {
  const { state, volume } = compartmentAt(scope, fields.only(['cmt', 'V', ...ELIMINATION_KEYS]));
  scope.kinetics.eliminate({ state, volume: fields.expression('V') ?? volume }, fields);
}

function transfer(scope: MacroScope, fields: Fields): void {
  fields.only(['from', 'to', 'kt']);
  const [from, to] = [compartmentAt(scope, fields, 'from'), compartmentAt(scope, fields, 'to')];
  if (from === to) {
    throw new InputError("transfer needs different compartments for 'from' and 'to'", fields.place);
  }
  scope.kinetics.transfer(from.state, to.state, asExpression(fields.need('kt')));
}

function emptyOrReset(scope: MacroScope, fields: Fields, { name, place }: Macro): void {
  const { kinetics } = scope;
  const adm = wholeNumber(fields.only([...ADM, 'target']).oneOf(...ADM));
  const target = fields.need('target');
  const states = asName(target).name === 'all' ? [...kinetics.compartments.states.keys()] : [stateNamed(scope, target)];
  const action = name === 'empty' ? 'empty' : 'reset';
  kinetics.deferred.push(() => kinetics.compartments.routes.push({ action, adm, place, states }));
}
