/** A first reading of the `model` block, which finds what each name is before any formula is lowered. */
import { InputError, type Place } from '../../errors/input-error.ts';
import { suggest } from '../../errors/suggest.ts';
import { type Expression, partsOf } from '../../model/expression/expression.ts';
import type { Named } from '../../model/ir/model.ts';
import { ARRIVAL_FUNCTIONS } from './doses.ts';
import { asEndpoint, type Endpoint } from './endpoints.ts';
import { checkArguments } from './functions.ts';
import { findLinearModel, type LinearModel } from './lin-cmt.ts';
import { type Call, isCall, type Statement } from './syntax.ts';

export type Property = 'd/dt' | 'initial' | 'f' | 'alag' | 'rate' | 'dur';

/** A statement that computes. With a `property`, it sets that of the compartment `name`. */
export type Step =
  | (Named & { readonly kind: 'set'; readonly property?: Property; readonly value: Expression })
  | { readonly kind: 'if'; readonly condition: Expression; readonly sides: readonly (readonly Step[])[] };

export interface Survey {
  readonly steps: readonly Step[];
  readonly endpoints: readonly Endpoint[];
  /** In the order of their numbers. */
  readonly compartments: readonly Named[];
  readonly linear: LinearModel | undefined;
  /** The names that are read above any statement that sets them. Unless they are known otherwise, the data give them. */
  readonly readFirst: readonly Named[];
  /** Where each name, or each property under its `keyOf`, is first set. */
  readonly settings: ReadonlyMap<string, Place>;
}

const PROPERTIES = new Map<string, Property>(
  Object.entries({ 'd/dt': 'd/dt', f: 'f', F: 'f', alag: 'alag', lag: 'alag', rate: 'rate', dur: 'dur' } as const),
);

/** The name under which a compartment's property is set. No variable can have it, even between backticks. */
export const keyOf = (property: Property | 'has' | undefined, name: string): string =>
  property ? `\`${property} ${name}` : name;

export const isVariable = (key: string): boolean => !key.startsWith('`');

export function onlyName(call: Call): Named {
  checkArguments(call, 1);
  const [operand] = call.operands;
  if (operand.kind !== 'name') {
    throw new InputError(`${call.name}() takes a name`, operand.place);
  }
  return { name: operand.name, place: operand.place };
}

function targetOf(target: Expression): Named & { property?: Property } {
  if (target.kind === 'name') {
    return target;
  }
  if (target.kind !== 'call') {
    throw new InputError('only a name, or a property of a compartment such as d/dt(x), can be set', target.place);
  }
  const [first] = target.operands;
  if (target.operands.length === 1 && first.kind === 'number' && first.value === 0) {
    return { name: target.name, place: target.place, property: 'initial' };
  }
  if (target.name !== 'mtime' && !PROPERTIES.has(target.name)) {
    const reason = `${target.name}(…) cannot be set: a compartment x has d/dt(x), x(0), f(x), alag(x), rate(x) and dur(x)`;
    throw new InputError(reason, target.place);
  }
  return { ...onlyName(target), property: PROPERTIES.get(target.name) };
}

class Surveyor {
  readonly endpoints: Endpoint[] = [];
  readonly settings = new Map<string, Place>();
  readonly readFirst = new Map<string, Named>();
  /** The names that `is.na()` is the first to read. If a statement sets one, it starts as NA, and is no covariate. */
  readonly testedFirst = new Set<string>();
  /** What `cmt()` and `d/dt()` name, in order. */
  readonly listed = new Map<string, Named>();
  /** The compartments whose properties are set. */
  readonly described: Named[] = [];
  /** The first call of `linCmt()`, with the names that are set above it. */
  linCmt: { readonly call: Call; readonly above: ReadonlySet<string> } | undefined;

  steps(statements: readonly Statement[], conditional = false): Step[] {
    return statements.flatMap((statement): Step | [] => {
      if (statement.kind === 'call') {
        this.declaration(statement);
        return [];
      }
      if (statement.kind === 'if') {
        this.read(statement.condition);
        const sides = [statement.whenTrue, statement.whenFalse].map((side) => this.steps(side, true));
        return { kind: 'if', condition: statement.condition, sides };
      }
      const { target, value } = statement;
      // df(x)/dy(y) states a Jacobian, which is found exactly here.
      if (target.kind === 'chain' && isCall(target.operands[0], 'df')) {
        return [];
      }
      const endpoint = asEndpoint(statement);
      if (endpoint && conditional) {
        throw new InputError("an endpoint cannot stand under 'if': set its SD there, as a variable", target.place);
      }
      if (endpoint) {
        this.endpoints.push(endpoint);
        return [];
      }
      this.read(value);
      const { name, place, property } = targetOf(target);
      this.noteSetting({ name, place }, property);
      return { kind: 'set', name, place, property, value };
    });
  }

  read(expression: Expression): void {
    const parts = partsOf(expression);
    const compartments = new Set(
      parts.flatMap((part) => (isCall(part, 'd/dt', ...ARRIVAL_FUNCTIONS) ? (part as Call).operands : [])),
    );
    for (const part of parts) {
      const [tested] = isCall(part, 'is.na') ? (part as Call).operands : [];
      if (tested?.kind === 'name' && !this.readFirst.has(tested.name)) {
        this.testedFirst.add(tested.name);
      }
      if (part.kind === 'text') {
        throw new InputError(`a model cannot read the text "${part.text}": code its categories as numbers`, part.place);
      }
      if (
        part.kind === 'name' &&
        !compartments.has(part) &&
        !this.settings.has(part.name) &&
        !this.readFirst.has(part.name)
      ) {
        this.readFirst.set(part.name, { name: part.name, place: part.place });
      }
      if (isCall(part, 'linCmt')) {
        this.linCmt ??= { call: part as Call, above: new Set(this.settings.keys()) };
      }
    }
  }

  private noteSetting(named: Named, property: Property | undefined): void {
    const key = keyOf(property, named.name);
    const earlier = this.settings.get(key);
    this.settings.set(key, earlier ?? named.place);
    if (property === 'd/dt') {
      this.list(named);
    } else if (property) {
      this.described.push(named);
    } else if (earlier && this.endpoints.some(({ name }) => name === named.name)) {
      throw new InputError(`${named.name} changes below its endpoint: give the new value another name`, named.place);
    }
  }

  private list(named: Named): void {
    this.listed.set(named.name, this.listed.get(named.name) ?? named);
  }

  private declaration(call: Call): void {
    if (call.name === 'cmt') {
      this.list(onlyName(call));
    } else if (isCall(call, 'linear', 'nocb', 'midpoint')) {
      throw new InputError(`${call.name}() is not supported: a covariate holds from its record onwards`, call.place);
    } else if (!isCall(call, 'param', 'params', 'locf')) {
      throw new InputError(`${call.name}() is not supported as a statement of model()`, call.place);
    }
  }
}

export function survey(statements: readonly Statement[], declared: Iterable<string>): Survey {
  const surveyor = new Surveyor();
  const steps = surveyor.steps(statements);
  const { endpoints, settings, readFirst, testedFirst, listed, described } = surveyor;
  for (const { target, value } of endpoints) {
    for (const part of [value, ...(isCall(target, 'linCmt') ? [target] : [])]) {
      surveyor.read(part);
    }
  }
  const hasEquation = ({ name }: Named): boolean => settings.has(keyOf('d/dt', name));
  let compartments = [...listed.values()].filter(hasEquation);
  let linear: LinearModel | undefined;
  if (surveyor.linCmt) {
    const { call, above } = surveyor.linCmt;
    const { place } = call;
    linear = findLinearModel(new Set([...declared, ...settings.keys(), ...readFirst.keys()]), place);
    const late = [linear.absorption, ...linear.names].find((name) => name && settings.has(name) && !above.has(name));
    if (late) {
      throw new InputError(`linCmt() reads ${late}, which is set only below it`, place);
    }
    const [dosed, peripheral] = linearCompartments(linear).map((names) => names.map((name) => ({ name, place })));
    const taken = compartments.find(({ name }) => [...dosed, ...peripheral].some((own) => own.name === name));
    if (taken) {
      throw new InputError(`${taken.name} is a compartment of linCmt(), and can have no d/dt()`, taken.place);
    }
    compartments = [...dosed, ...compartments, ...peripheral];
  }
  const names = new Set(compartments.map(({ name }) => name));
  const stray = described.find(({ name }) => !names.has(name));
  if (stray) {
    throw notACompartment(stray, names);
  }
  const supplied = [...readFirst.values()].filter(({ name }) => !(testedFirst.has(name) && settings.has(name)));
  return { steps, endpoints, compartments, linear, readFirst: supplied, settings };
}

export function linearCompartments({ absorption, peripherals }: LinearModel): [dosed: string[], peripheral: string[]] {
  return [absorption ? ['depot', 'central'] : ['central'], ['peripheral1', 'peripheral2'].slice(0, peripherals)];
}

export function notACompartment({ name, place }: Named, compartments: Iterable<string>): InputError {
  return new InputError(
    `${name} is no compartment, since it has no d/dt(${name})${suggest(name, compartments)}`,
    place,
  );
}
