import { InputError, type Place } from '../../errors/input-error.ts';
import type { ModelBuilder } from '../../model/build/model-builder.ts';
import { Statements } from '../../model/build/statements.ts';
import type { Expression } from '../../model/expression/expression.ts';
import { lowerExpression, type Scope } from '../../model/expression/lower.ts';
import { dependsOn } from '../../model/ir/dependence.ts';
import type { LeafKind, NodeId } from '../../model/ir/graph.ts';
import type { DataItem, Named, Variable } from '../../model/ir/model.ts';
import { createSubstituter } from '../../model/ir/substitute.ts';
import { ARRIVAL_FUNCTIONS, readArrivals, transitRate } from './doses.ts';
import { CONSTANTS, checkArguments, lowerFunction } from './functions.ts';
import type { Declared } from './ini.ts';
import type { LinearModel } from './lin-cmt.ts';
import {
  isVariable,
  keyOf,
  linearCompartments,
  notACompartment,
  onlyName,
  type Property,
  type Step,
  type Survey,
} from './survey.ts';
import { type Call, DIVISOR } from './syntax.ts';

/** The columns that a simulated trial has without being told, in any letter case. */
const ITEMS = new Map<string, DataItem>([
  ['ID', { field: 'subject' }],
  ['CMT', { field: 'adm' }],
  ['AMT', { field: 'amount' }],
  ['EVID', { field: 'event' }],
]);

/** The leaves that are often exactly 0. */
const VANISHING: readonly LeafKind[] = ['state', 'time', 'covariate', 'doseArrival'];

/** Runs the statements of `model`, and gives the compartments their equations and doses. */
export class Code {
  private readonly model: ModelBuilder;
  private readonly found: Survey;
  private readonly statements: Statements;
  /** The names that no statement can set, and those of `ini` and the data that none does. */
  private readonly fixed = new Map<string, NodeId>();
  private readonly states = new Map<string, number>();
  private readonly whereAllVanish: (id: NodeId) => NodeId;
  private readonly scope: Scope;
  /** The state whose doses `transit()` reads: that of its own `d/dt()`, or the first until another's has come. */
  private deriving: number | undefined;

  constructor(model: ModelBuilder, found: Survey, declared: ReadonlyMap<string, Declared>, simulating: boolean) {
    const { g, compartments } = model;
    this.model = model;
    this.found = found;
    this.statements = new Statements(model);
    this.whereAllVanish = createSubstituter(g, ({ kind }) => (VANISHING.includes(kind) ? g.zero : undefined));
    this.scope = {
      lookup: (name) => this.lookup(name),
      names: () =>
        [...found.settings.keys(), ...this.fixed.keys()].filter((name) => isVariable(name) && !CONSTANTS.has(name)),
      call: (call) => this.call(call),
    };
    for (const [name, value] of CONSTANTS) {
      this.fixed.set(name, g.constant(value));
    }
    for (const name of ['t', 'time', 'Time', 'TIME']) {
      this.fixed.set(name, g.leaf('time'));
    }
    for (const { name, place } of found.compartments) {
      this.refuseFixed({ name, place });
      if (declared.has(name)) {
        throw new InputError(`${name} is both a compartment and a name in ini()`, place);
      }
      const state = compartments.add({ name, place });
      this.states.set(name, state);
      this.fixed.set(name, compartments.amount(state));
      for (const property of ['d/dt', 'initial', 'f', 'alag', 'rate', 'dur'] as const) {
        this.statements.set({ name: keyOf(property, name), place }, property === 'f' ? g.one : g.zero);
      }
    }
    this.deriving = this.states.size > 0 ? 0 : undefined;
    for (const one of declared.values()) {
      this.refuseFixed(one);
      this.supply(one, one.node);
    }
    for (const named of found.readFirst.filter(({ name }) => !this.fixed.has(name) && !declared.has(name))) {
      this.supply(named, this.dataItem(named, simulating));
    }
  }

  lower = (expression: Expression): NodeId => lowerExpression(expression, this.model.g, this.scope);

  run(steps: readonly Step[]): void {
    for (const step of steps) {
      if (step.kind === 'if') {
        const [whenTrue, whenFalse] = step.sides.map((side) => () => this.run(side));
        this.statements.branch(this.lower(step.condition), whenTrue, whenFalse);
        continue;
      }
      const { name, place, property, value } = step;
      if (property) {
        this.deriving = property === 'd/dt' ? this.states.get(name) : this.deriving;
        this.statements.set({ name: keyOf(property, name), place }, this.lower(value));
      } else {
        this.refuseFixed(step);
        this.deriving = this.deriving === 0 ? 0 : undefined;
        this.assign(step, this.lower(value));
      }
    }
  }

  /** Completes the compartments, and gives every name that can be an output. */
  finish(): Variable[] {
    const { compartments } = this.model;
    const named = this.statements.all().filter(({ name }) => isVariable(name));
    const variables = named.map((variable) => ({ ...variable, node: this.read(variable.name) }));
    this.statements.finish();
    const initials = this.initialValues();
    const states = this.found.compartments.map(({ name, place }, state) => {
      const stated = (property: Property): NodeId | undefined =>
        this.found.settings.has(keyOf(property, name)) ? this.property(property, name) : undefined;
      compartments.addRate(state, this.property('d/dt', name));
      compartments.setInitial(state, initials[state]);
      const timing = { lag: this.property('alag', name), modelRate: stated('rate'), modelDuration: stated('dur') };
      compartments.routes.push({
        adm: state + 1,
        place,
        action: 'dose',
        state,
        fraction: this.property('f', name),
        ...timing,
      });
      return { name, place, node: compartments.amount(state) };
    });
    return [...variables, ...states];
  }

  /** An initial value that reads a state reads that state's initial value. */
  private initialValues(): NodeId[] {
    const { g } = this.model;
    const { compartments } = this.found;
    const readsState = dependsOn(g.graph, ['state']);
    let initials = compartments.map(({ name }) => this.property('initial', name));
    // Each round doubles the length of the chains that are resolved.
    for (let reach = 1; reach <= compartments.length; reach *= 2) {
      const known = initials;
      initials = known.map(
        createSubstituter(g, ({ kind, index }) =>
          kind === 'state' ? known[index] : kind === 'time' ? g.zero : undefined,
        ),
      );
    }
    const circular = compartments[initials.findIndex(readsState)];
    if (circular) {
      throw new InputError(`${circular.name}(0) depends on itself`, circular.place);
    }
    return initials;
  }

  private property(property: Property, compartment: string): NodeId {
    return this.statements.current(keyOf(property, compartment)) as NodeId;
  }

  /** A variable holds its value from the previous row, and is NA until a statement has first set it. */
  private read(name: string): NodeId {
    const { g } = this.model;
    const place = this.found.settings.get(name) as Place;
    const held = (key: string): NodeId => this.statements.read({ name: key, place });
    return this.fixed.get(name) ?? g.select(held(keyOf('has', name)), held(name), g.constant(Number.NaN));
  }

  private assign({ name, place }: Named, node: NodeId): void {
    this.statements.set({ name, place }, node);
    this.statements.set({ name: keyOf('has', name), place }, this.model.g.one);
  }

  private lookup(name: string): { node: NodeId } | undefined {
    return this.fixed.has(name) || this.found.settings.has(name) ? { node: this.read(name) } : undefined;
  }

  /** Gives a name the value with which the statements start. */
  private supply(named: Named, node: NodeId): void {
    if (this.found.settings.has(named.name)) {
      this.assign(named, node);
    } else {
      this.fixed.set(named.name, node);
    }
  }

  private dataItem(named: Named, simulating: boolean): NodeId {
    const { model } = this;
    const capitals = named.name.toUpperCase();
    if (capitals === 'DV' && !simulating) {
      return model.g.leaf('observed');
    }
    if (capitals === 'NEWIND') {
      const later = model.addCovariate({ name: 'NEWIND2', place: named.place, item: { field: 'later' } });
      return model.g.add(later, model.g.one);
    }
    return model.addCovariate({ ...named, item: ITEMS.get(capitals) ?? {} });
  }

  private refuseFixed({ name, place }: Named): void {
    if (this.states.has(name)) {
      throw new InputError(`${name} is a compartment: only d/dt(${name}), ${name}(0) and doses can change it`, place);
    }
    if (this.fixed.has(name)) {
      throw new InputError(`${name} has a meaning of its own, and cannot be set`, place);
    }
  }

  private stateOf(call: Call): number {
    const named = onlyName(call);
    const state = this.states.get(named.name);
    if (state === undefined) {
      throw notACompartment(named, this.states.keys());
    }
    return state;
  }

  private call(call: Call): NodeId | undefined {
    const { g } = this.model;
    const { name, operands, place } = call;
    if (name === DIVISOR || (name === 'log' && operands.length === 1)) {
      const safe = this.awayFromZero(this.lower(operands[0]));
      return name === DIVISOR ? safe : g.apply('log', safe);
    }
    if (name === 'linCmt') {
      return this.linCmt(this.found.linear as LinearModel, place);
    }
    if (name === 'd/dt') {
      return this.property(name, this.found.compartments[this.stateOf(call)].name);
    }
    if (ARRIVAL_FUNCTIONS.includes(name)) {
      return readArrivals(g, name, operands.length === 0 ? [...this.states.values()] : [this.stateOf(call)]);
    }
    if (name === 'transit') {
      checkArguments(call, 2, 3);
      if (this.deriving === undefined) {
        throw new InputError('transit() stands in the d/dt() of the compartment that gets the doses', place);
      }
      const [n, meanTime, fraction] = operands.map(this.lower);
      return transitRate(g, this.deriving, n, meanTime, fraction);
    }
    return lowerFunction(call, g, this.lower);
  }

  /** rxode2 divides by the machine's epsilon, and takes its logarithm, in place of 0. */
  private awayFromZero(x: NodeId): NodeId {
    const { g } = this.model;
    return this.whereAllVanish(x) === g.zero ? g.select(g.apply('equal', x, g.zero), g.constant(Number.EPSILON), x) : x;
  }

  /** Sets the derivatives of `linCmt()`'s compartments, and gives the central concentration. */
  private linCmt(linear: LinearModel, place: Place): NodeId {
    const { g } = this.model;
    const { volume, elimination, exchanges } = linear.convert(
      g,
      linear.names.map((name) => this.read(name)),
    );
    const setRate = (name: string, rate: NodeId): void =>
      this.statements.set({ name: keyOf('d/dt', name), place }, rate);
    const central = this.read('central');
    let rate = g.negate(g.multiply(elimination, central));
    if (linear.absorption) {
      const absorbed = g.multiply(this.read(linear.absorption), this.read('depot'));
      setRate('depot', g.negate(absorbed));
      rate = g.add(rate, absorbed);
    }
    for (const [at, name] of linearCompartments(linear)[1].entries()) {
      const [out, back] = exchanges[at];
      const net = g.subtract(g.multiply(out, central), g.multiply(back, this.read(name)));
      setRate(name, net);
      rate = g.subtract(rate, net);
    }
    setRate('central', rate);
    return g.divide(central, volume);
  }
}
