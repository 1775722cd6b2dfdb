/** Gives the names in abbreviated code their values. */
import { InputError, type Place } from '../../../errors/input-error.ts';
import { suggest } from '../../../errors/suggest.ts';
import { Statements } from '../../../model/build/statements.ts';
import type { Expression, ExpressionOf } from '../../../model/expression/expression.ts';
import { lowerExpression } from '../../../model/expression/lower.ts';
import type { GraphBuilder } from '../../../model/ir/builder.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Named } from '../../../model/ir/model.ts';
import { INTRINSICS, protectedForm, truncated } from './functions.ts';
import { checkAssignable, reservedValue } from './reserved.ts';
import type { Stream, Surroundings } from './stream.ts';
import type { Target } from './syntax.ts';
import type { Usage } from './usage.ts';

/** The arrays that need no DECLARE. */
const RESERVED_ARRAYS = /^(?:A_0|DADT|P|COM|MTIME|VECTR[A-Z]{1,3})$/;
const SYNONYMS: Readonly<Record<string, string>> = { A_INITIAL: 'A_0' };

/** NONMEM starts these afresh at every record. */
const ALWAYS_CLEARED = /^(?:Y|F_FLAG|A_0\(\d+\)|DADT\(\d+\))$/;

const LARGEST_ARRAY = 1000;

type Call = ExpressionOf<'call'>;

/** The variables of the code, with what it reads from outside. */
export class Variables {
  readonly values: Statements;
  readonly usage: Usage;
  surroundings: Surroundings = { record: 'PRED' };
  /** The variables that the record now being lowered sets, where their value from an earlier call is not known. */
  forgetful?: (named: Named) => NodeId | undefined;
  private readonly stream: Stream;
  private readonly g: GraphBuilder;
  private readonly elementsRead = new Map<string, Place>();
  private readonly elementsSet = new Set<string>();

  constructor(stream: Stream, usage: Usage, isCleared = (name: string): boolean => usage.cleared.has(name)) {
    this.stream = stream;
    this.g = stream.model.g;
    this.usage = usage;
    this.values = new Statements(stream.model, (name) => ALWAYS_CLEARED.test(name) || isCleared(name));
  }

  /** `assumed` gives some names a constant value, whatever they hold. */
  lower(expression: Expression, assumed: Readonly<Record<string, number>> = {}): NodeId {
    const { g } = this;
    const lower = (part: Expression): NodeId =>
      lowerExpression(part, g, {
        lookup: (name, place = part.place) => ({
          node: name in assumed ? g.constant(assumed[name]) : this.read({ name, place }),
        }),
        names: () => [],
        call: (call) => this.call(call, lower),
      });
    return lower(this.stream.abbreviations.protect ? protectedForm(expression) : expression);
  }

  assign(target: Target, value: NodeId): void {
    const { g, values, stream } = this;
    const { place } = target;
    const stored = stream.abbreviations.declared.get(target.name)?.isInteger ? truncated(g, value) : value;
    if (target.kind === 'name') {
      const name = stream.items.nameOf(target.name) ?? target.name;
      checkAssignable(name, g.constantOf(value), this.surroundings.record, place);
      values.set({ name, place }, stored);
      return;
    }
    const array = this.arrayName(target);
    if (!this.isArray(array)) {
      throw new InputError(`${array}(…) cannot be set: an array of the code's own needs $ABBREVIATED DECLARE`, place);
    }
    checkAssignable(`${array}()`, undefined, this.surroundings.record, place);
    const subscripts = this.subscriptsOf(target, (part) => this.lower(part));
    for (const { name, condition } of this.elementsAt(target, subscripts)) {
      this.elementsSet.add(name);
      values.branch(condition, () => values.set({ name, place }, stored));
    }
  }

  /** The data item as the record has it, whatever the code has set it to. */
  item({ name, place }: Named): NodeId {
    const isClock = name === 'TIME' && ['ERROR', 'PRED'].includes(this.surroundings.record);
    return isClock ? this.g.leaf('time') : name === 'DV' ? this.stream.dv(place) : this.stream.items.read(name, place);
  }

  /** Refuses an element that was read, of an array of which the code sets only others. */
  checkElements(): void {
    for (const [name, place] of this.elementsRead) {
      if (!this.elementsSet.has(name)) {
        throw new InputError(`nothing sets ${name}`, place);
      }
    }
  }

  private read({ name: written, place }: Named): NodeId {
    const { stream, usage, values } = this;
    const item = stream.items.nameOf(written);
    const name = item ?? written;
    const value = this.surroundings.name?.(name, place) ?? values.current(name);
    if (value !== undefined) {
      return value;
    }
    if (item) {
      return this.item({ name, place });
    }
    if (usage.assigned.has(name) || stream.abbreviations.declared.has(name)) {
      return this.unset({ name, place });
    }
    const reserved = reservedValue(name, stream, this.surroundings.record, place);
    if (reserved !== undefined) {
      return reserved;
    }
    if (stream.items.isDropped(name)) {
      throw new InputError(`${name} is dropped in $INPUT, so the code cannot read it`, place);
    }
    const known = [...[...usage.assigned].filter((key) => !key.endsWith(')')), ...stream.items.names];
    throw new InputError(`nothing sets ${name}, and $INPUT has no such item${suggest(name, known)}`, place);
  }

  /** The value of a variable that no statement has set yet at this record. */
  private unset(named: Named): NodeId {
    return this.forgetful?.(named) ?? this.values.read(named);
  }

  private call(call: Call, lower: (part: Expression) => NodeId): NodeId {
    const { g, stream } = this;
    const { name, operands, place } = call;
    const array = this.arrayName(call);
    const intrinsic = stream.abbreviations.declared.has(name) ? undefined : INTRINSICS.get(name);
    if (intrinsic) {
      const [fewest, most] = intrinsic.arity;
      if (operands.length < fewest || operands.length > most) {
        const wanted = fewest === 1 ? 'one argument' : `two arguments${most > 2 ? ' or more' : ''}`;
        throw new InputError(`${name} takes ${wanted}, not ${operands.length}`, place);
      }
      return intrinsic.lower(g, operands.map(lower));
    }
    if (name === 'DOSREC') {
      return reservedValue(name, stream, this.surroundings.record, place) as NodeId;
    }
    if (this.isArray(array)) {
      return this.elementsAt(call, this.subscriptsOf(call, lower)).reduceRight(
        (rest, element) => g.select(element.condition, this.readElement(array, element.name, place), rest),
        g.constant(Number.NaN),
      );
    }
    if (!/^(?:THETA|ETA|EPS|ERR|OMEGA|SIGMA|A|MIXP|MPAST|MNEXT)$/.test(name)) {
      const hint = this.usage.assigned.has(name)
        ? `; to multiply, write ${name}*(…)`
        : suggest(name, INTRINSICS.keys());
      throw new InputError(`unknown function ${name}${name === 'LN' ? "; did you mean 'LOG'?" : hint}`, place);
    }
    return this.selection(call) ?? this.outside(call, this.subscriptsOf(call, lower));
  }

  private readElement(array: string, name: string, place: Place): NodeId {
    if (!this.stream.abbreviations.declared.has(array) && array !== 'COM' && !this.elementsRead.has(name)) {
      this.elementsRead.set(name, place);
    }
    return this.values.current(name) ?? this.unset({ name, place });
  }

  /** An element of an array that the code does not set, such as THETA. */
  private outside({ name, place }: Call, subscripts: readonly NodeId[]): NodeId {
    const { g, stream, surroundings } = this;
    const constants = subscripts.map((subscript) => g.constantOf(subscript));
    if (name === 'THETA' && subscripts.length === 1 && constants[0] === undefined) {
      return g.choose(g.subtract(subscripts[0], g.one), [...stream.population.thetas, g.constant(Number.NaN)]);
    }
    const isMatrix = name === 'OMEGA' || name === 'SIGMA';
    if (!constants.every(Number.isInteger) || constants.length > (isMatrix ? 2 : 1)) {
      throw new InputError(
        `${name} takes ${isMatrix ? 'one or two whole numbers' : 'one whole number'} in brackets`,
        place,
      );
    }
    const [row, column = row] = constants as number[];
    const value =
      surroundings.element?.(name, row, place) ??
      (name === 'MIXP' ? stream.mixture?.probabilities[row - 1] : undefined) ??
      stream.population.element(name, row, column, surroundings.record, place);
    if (value === undefined) {
      throw new InputError(`$${surroundings.record} has no ${name}(${constants})`, place);
    }
    return this.values.current(stream.population.drawnName(name, row)) ?? value;
  }

  /** `ETA(OCC)`, where REPLACE lists a subscript for each value of the data item. It is 0 for any other value. */
  private selection(call: Call): NodeId | undefined {
    const { g, stream } = this;
    const listed = this.listedFor(call);
    if (listed === undefined || listed.length === 1) {
      return undefined;
    }
    const { name: symbol, place } = call.operands[0] as ExpressionOf<'name'>;
    const item = [...stream.items.names]
      .filter((name) => symbol === name || symbol.startsWith(`${name}_`) || symbol.endsWith(`_${name}`))
      .sort((a, b) => b.length - a.length)[0];
    if (item === undefined) {
      throw new InputError(`${call.name}(${symbol}) stands for several subscripts, but names no data item`, place);
    }
    const choices = listed.map((subscript) => (subscript === 0 ? g.zero : this.outside(call, [g.constant(subscript)])));
    return g.choose(g.apply('floor', this.read({ name: item, place })), [g.zero, ...choices, g.zero]);
  }

  private listedFor(call: Call): readonly number[] | undefined {
    const [only, second] = call.operands;
    const key = only.kind === 'name' && !second ? `${this.arrayName(call)}(${only.name})` : '';
    return this.stream.abbreviations.subscripts.get(key);
  }

  private subscriptsOf(call: Call, lower: (part: Expression) => NodeId): NodeId[] {
    const listed = this.listedFor(call);
    if (listed && listed.length > 1) {
      throw new InputError(`REPLACE can pick by a data item only among THETA, ETA and EPS`, call.place);
    }
    return listed ? [this.g.constant(listed[0])] : call.operands.map(lower);
  }

  private arrayName({ name }: Call): string {
    return this.surroundings.record === 'MIX' && name === 'MIXP' ? 'P' : (SYNONYMS[name] ?? name);
  }

  private isArray(name: string): boolean {
    return RESERVED_ARRAYS.test(name) || Boolean(this.stream.abbreviations.declared.get(name)?.sizes.length);
  }

  /** The elements that the subscripts may mean, each with the condition under which they do. */
  private elementsAt(call: Call, subscripts: readonly NodeId[]): { name: string; condition: NodeId }[] {
    const { g } = this;
    const array = this.arrayName(call);
    const sizes = this.stream.abbreviations.declared.get(array)?.sizes ?? [undefined];
    if (subscripts.length !== sizes.length) {
      throw new InputError(
        `${array} takes ${sizes.length === 1 ? 'one subscript' : `${sizes.length} subscripts`}`,
        call.place,
      );
    }
    let elements = [{ at: [] as number[], condition: g.one }];
    for (const [k, subscript] of subscripts.entries()) {
      const [constant, size] = [g.constantOf(subscript), sizes[k] ?? Infinity];
      if (constant === undefined && elements.length * size > LARGEST_ARRAY) {
        const reason = `a subscript of ${array} can vary only if DECLARE gives it at most ${LARGEST_ARRAY} elements`;
        throw new InputError(reason, call.place);
      }
      if (constant !== undefined && !(Number.isInteger(constant) && constant >= 1)) {
        throw new InputError(`${array} has no element ${constant}`, call.place);
      }
      // A loop is unrolled further than it may run, so a subscript past the end reads NaN and is not refused.
      const values = constant === undefined ? Array.from({ length: size }, (_, at) => at + 1) : [constant];
      elements = elements.flatMap(({ at, condition }) =>
        values
          .filter((value) => value <= size)
          .map((value) => ({
            at: [...at, value],
            condition: g.apply('and', condition, g.apply('equal', subscript, g.constant(value))),
          })),
      );
    }
    return elements.map(({ at, condition }) => ({ name: `${array}(${at})`, condition }));
  }
}
