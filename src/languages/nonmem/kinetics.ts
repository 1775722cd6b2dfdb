/** Makes PREDPP's compartments, flows and routes from what $PK and $DES have set. */
import { InputError, type Place } from '../../errors/input-error.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Variable } from '../../model/ir/model.ts';
import { createSwapper } from '../../model/ir/substitute.ts';
import { TRANS } from './advan.ts';
import type { Stream } from './code/stream.ts';
import type { Structure } from './subroutines.ts';

/** The variables as a record of code left them, by name. */
export type Values = ReadonlyMap<string, Variable>;

/** Compartments go by their numbers here, which are one more than their states' indices. */
export class Kinetics {
  private readonly stream: Stream;
  private readonly structure: Structure;
  /** The output compartment's number. Only a CMT in the data can turn it on, so without that item it has no state. */
  private readonly output: number;
  private readonly count: number;

  constructor(stream: Stream, structure: Structure) {
    this.stream = stream;
    this.structure = structure;
    this.output = structure.compartments.length + 1;
    this.count = stream.items.has('CMT') ? this.output : this.output - 1;
    for (let n = 1; n <= this.count; n++) {
      stream.model.compartments.add({ name: `A(${n})`, place: this.placeOf(n) });
    }
  }

  amount(n: number, place: Place): NodeId {
    const { model } = this.stream;
    this.check('A', n, this.output, place);
    return n <= this.count ? model.compartments.amount(n - 1) : model.g.zero;
  }

  /** The flows of every ADVAN that has no $DES. */
  addFlows(pk: Values): void {
    const { compartments, g } = this.stream.model;
    const { advan, trans, title, place } = this.structure;
    const p = (name: string): NodeId => {
      const node = pk.get(name)?.node;
      if (node === undefined) {
        throw new InputError(`${title} needs ${name}, which $PK does not set`, place);
      }
      return node;
    };
    const timeScale = (pk.get('TSCALE') ?? pk.get('XSCALE'))?.node ?? g.one;
    const transfer = (from: number, to: number, constant: NodeId): void =>
      compartments.transfer(from - 1, to === this.output ? undefined : to - 1, g.multiply(timeScale, constant));
    if (advan.kind === 'saturable') {
      compartments.saturate(0, p('VM'), p('KM'));
    } else if (advan.kind === 'linear') {
      const links = [...pk.values()].flatMap((variable) => this.linkNamed(variable) ?? []);
      if (links.length === 0) {
        throw new InputError(`${title} needs rate constants in $PK, such as K12 and K20`, place);
      }
      for (const [from, to, constant] of links) {
        transfer(from, to, constant);
      }
    } else if (advan.kind === 'mammillary') {
      const central = advan.depot ? 2 : 1;
      const peripherals = Array.from({ length: advan.peripherals }, (_, at) => central + 1 + at);
      const { elimination, exchanges } = TRANS[trans](g, p, central, peripherals);
      if (advan.depot) {
        transfer(1, central, p('KA'));
      }
      transfer(central, this.output, elimination);
      for (const [at, [to, from]] of exchanges.entries()) {
        transfer(central, peripherals[at], to);
        transfer(peripherals[at], central, from);
      }
    }
  }

  addEquations(des: Values): void {
    for (const [n, node] of this.elementsOf('DADT', des)) {
      this.stream.model.compartments.addRate(n - 1, node);
    }
  }

  /** `atStart` turns a formula into its value on a record where the compartments start. */
  setInitialAmounts(pk: Values, atStart: (id: NodeId) => NodeId): void {
    for (const [n, node] of this.elementsOf('A_0', pk)) {
      this.stream.model.compartments.setInitial(n - 1, atStart(node));
    }
  }

  /** Lets compartments be off, fills the output compartment with what the others lose, and opens all to doses. */
  finish(pk: Values): void {
    const { compartments, g } = this.stream.model;
    const { states, routes } = compartments;
    const p = (name: string): NodeId | undefined => pk.get(name)?.node;
    const lost = g.negate(g.sum(states.map(({ derivative }) => derivative)));
    if (this.count === this.output) {
      compartments.addRate(this.output - 1, g.multiply(p('F0') ?? p('FO') ?? p(`F${this.output}`) ?? g.one, lost));
    }
    for (const [state, { derivative, place }] of states.entries()) {
      const n = state + 1;
      states[state] = { ...states[state], derivative: g.multiply(this.isOn(n), derivative) };
      if (this.takesDoses(n)) {
        const [modelRate, modelDuration] = [p(`R${n}`), p(`D${n}`)];
        const [fraction, lag] = [p(`F${n}`) ?? g.one, p(`ALAG${n}`) ?? g.zero];
        routes.push({ adm: n, place, action: 'dose', state, fraction, lag, modelRate, modelDuration });
      }
      if (this.count === this.output) {
        routes.push({ adm: -n, place, action: 'empty', states: [state] });
      }
    }
  }

  /** F: the scaled amount in the compartment that the record observes. */
  prediction(pk: Values, place: Place): NodeId {
    const { items, model } = this.stream;
    const { g } = model;
    const { central, defaultObserved } = this.structure;
    const scaled = (n: number): NodeId => {
      const alias = n === central ? 'SC' : n === this.output ? 'S0' : '';
      return g.divide(this.amount(n, place), (pk.get(`S${n}`) ?? pk.get(alias))?.node ?? g.one);
    };
    if (!items.has('CMT') && !items.has('PCMT')) {
      return scaled(defaultObserved);
    }
    const observed = items.read('observed compartment', place, { fallback: 0 });
    const each = Array.from({ length: this.output }, (_, at) => scaled(at + 1));
    return g.choose(observed, [scaled(defaultObserved), ...each]);
  }

  private placeOf(n: number): Place {
    return (this.structure.compartments[n - 1] ?? this.structure).place;
  }

  private takesDoses(n: number): boolean {
    return n < this.output && !this.structure.compartments[n - 1].attributes.includes('NODOSE');
  }

  private check(array: string, n: number, last: number, place: Place): void {
    if (n < 1 || n > last) {
      const has = `${this.output - 1} compartment${this.output === 2 ? '' : 's'}`;
      throw new InputError(`there is no ${array}(${n}): the model has ${has}`, place);
    }
  }

  private elementsOf(array: string, values: Values): [number, NodeId][] {
    return [...values.values()]
      .filter(({ name }) => name.startsWith(`${array}(`))
      .map(({ name, node, place }) => {
        const n = Number.parseInt(name.slice(array.length + 1), 10);
        this.check(array, n, this.output - 1, place);
        return [n, node];
      });
  }

  /** The flow that a name such as K12, K1T2 or K20 stands for. */
  private linkNamed({ name, node, place }: Variable): [[number, number, NodeId]] | undefined {
    const digits = /^K(\d{1,6})$/.exec(name)?.[1] ?? '';
    const parted = Array.from(digits.slice(1), (_, at) => [digits.slice(0, at + 1), digits.slice(at + 1)]);
    const readings = [...parted, /^K(\d+)T(\d+)$/.exec(name)?.slice(1) ?? []]
      .filter((sides) => sides.length === 2 && !sides.some((side) => /^0./.test(side)))
      .map(([from, to]) => [Number(from), Number(to) || this.output])
      .filter(([from, to]) => from >= 1 && from < this.output && to <= this.output && from !== to);
    if (readings.length > 1) {
      const spelt = readings.map(([from, to]) => `K${from}T${to === this.output ? 0 : to}`);
      throw new InputError(`${name} could mean two flows: write ${spelt.join(' or ')}`, place);
    }
    return readings.length === 0 ? undefined : [[readings[0][0], readings[0][1], node]];
  }

  /** 1 while the compartment is on. One that is off is empty, so that matters only if something flows into it. */
  private isOn(n: number): NodeId {
    const { items, model } = this.stream;
    const { g, compartments } = model;
    const place = this.placeOf(n);
    const attributes = this.structure.compartments[n - 1]?.attributes ?? ['INITIALOFF'];
    const own = compartments.amount(n - 1);
    const inflow = createSwapper(g, (id) => (id === own ? g.zero : undefined))(compartments.states[n - 1].derivative);
    if (inflow === g.zero || attributes.includes('NOOFF')) {
      return g.one;
    }
    const fallback = attributes.includes('INITIALOFF') ? 0 : 1;
    const switched = items.has('CMT')
      ? items.read(`on ${n}`, place, { fallback, holdsForwards: true })
      : g.constant(fallback);
    return fallback === 0 && this.takesDoses(n) ? g.apply('or', switched, this.wasDosed(n)) : switched;
  }

  /** 1 from a dose into the compartment until a reset or a record that turns it off. */
  private wasDosed(n: number): NodeId {
    const { items, model } = this.stream;
    const { g } = model;
    const place = this.placeOf(n);
    const is = (name: string, value: number): NodeId =>
      g.apply('equal', name === 'CMT' && !items.has(name) ? g.zero : items.read(name, place), g.constant(value));
    const isInto = g.apply('or', is('CMT', n), n === this.structure.defaultDose ? is('CMT', 0) : g.zero);
    const doses = g.apply('and', isInto, g.apply('or', is('EVID', 1), is('EVID', 4)));
    const ends = g.apply('or', is('CMT', -n), g.apply('or', is('EVID', 3), is('EVID', 4)));
    const dosed = model.addKept({ name: `a dose into compartment ${n}`, place });
    model.updateKept(dosed, g.select(doses, g.one, g.select(ends, g.zero, dosed)));
    return dosed;
  }
}
