import { InputError, type Place } from '../../../errors/input-error.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { Expression } from '../../../model/expression/expression.ts';
import type { Named } from '../../../model/ir/model.ts';
import type { Assignment, Statement, Value } from './syntax.ts';

/** The `key=value` pairs of a definition or a macro. */
export class Fields {
  private readonly byKey = new Map<string, Assignment>();

  constructor(
    statements: readonly Statement[],
    /** As messages name it: "the definition of V". */
    readonly owner: string,
    readonly place: Place,
  ) {
    for (const statement of statements) {
      if (statement.kind !== 'assignment') {
        throw new InputError(`expected 'key=value' in ${owner}`, statement.place);
      }
      if (this.byKey.has(statement.name)) {
        throw new InputError(`'${statement.name}' is given twice in ${owner}`, statement.place);
      }
      this.byKey.set(statement.name, statement);
    }
  }

  get all(): readonly Assignment[] {
    return [...this.byKey.values()];
  }

  /** Refuses any other key. */
  only(keys: readonly string[]): this {
    const unknown = this.all.find(({ name }) => !keys.includes(name));
    if (!unknown) {
      return this;
    }
    throw new InputError(`${this.owner} has no '${unknown.name}'${suggest(unknown.name, keys)}`, unknown.place);
  }

  /** The one of these keys that is given, if any. */
  oneOf(...keys: string[]): Assignment | undefined {
    const [first, second] = keys.flatMap((key) => this.byKey.get(key) ?? []);
    if (second) {
      throw new InputError(`${this.owner} cannot have both '${first.name}' and '${second.name}'`, second.place);
    }
    return first;
  }

  needOneOf(...keys: string[]): Assignment {
    const found = this.oneOf(...keys);
    if (found) {
      return found;
    }
    throw new InputError(`${this.owner} needs ${keys.map((key) => `'${key}'`).join(' or ')}`, this.place);
  }

  get(key: string): Value | undefined {
    return this.byKey.get(key)?.value;
  }

  need(key: string): Value {
    return this.needOneOf(key).value;
  }

  expression(key: string): Expression | undefined {
    const value = this.get(key);
    return value && asExpression(value);
  }

  /** Refuses `key` unless all the others are there too. */
  requireWith(key: string, ...others: string[]): void {
    const given = this.byKey.get(key);
    const missing = others.find((other) => !this.byKey.has(other));
    if (given && missing) {
      throw new InputError(`'${key}' needs '${missing}' as well, in ${this.owner}`, given.place);
    }
  }
}

/** The statements of `name = {…}`. */
export function bodyOf({ name, value }: Assignment): readonly Statement[] {
  if (value.kind === 'braces') {
    return value.statements;
  }
  throw new InputError(
    `expected a definition in braces, as in ${name} = {…}; equations go under EQUATION:`,
    value.place,
  );
}

export function fieldsOf(definition: Assignment): Fields {
  return new Fields(bodyOf(definition), `the definition of ${definition.name}`, definition.place);
}

/** A list's values. One value needs no braces. */
export function asList(value: Value): Value[] {
  if (value.kind !== 'braces') {
    return [value];
  }
  return value.statements.map((statement) => {
    if (statement.kind === 'item') {
      return statement.value;
    }
    throw new InputError("expected a plain list; is a '}' missing before this?", statement.place);
  });
}

export function asExpression(value: Value): Expression {
  if (value.kind !== 'braces') {
    return value;
  }
  const [only, ...more] = asList(value);
  if (!only || more.length > 0) {
    throw new InputError('expected one value, not a list', value.place);
  }
  return asExpression(only);
}

export function asName(value: Value): Named {
  const expression = asExpression(value);
  if (expression.kind !== 'name') {
    throw new InputError('expected a name', value.place);
  }
  return { name: expression.name, place: expression.place };
}

/** A word, a number or a text in quotes. */
export function asLabel(value: Value): string {
  const expression = asExpression(value);
  if (expression.kind === 'name') {
    return expression.name;
  }
  if (expression.kind === 'text') {
    return expression.text;
  }
  const number = literalOf(expression);
  if (number === undefined) {
    throw new InputError('expected a word, a number or a text in quotes', value.place);
  }
  return `${number}`;
}

/** `'model.txt'`, or `{path='model.txt'}` as Monolix 2024 writes it. */
export function asPath(value: Value): string {
  if (value.kind !== 'braces') {
    return asLabel(value);
  }
  return asLabel(new Fields(value.statements, "'file'", value.place).only(['path']).need('path'));
}

/** The value of a number as written, with its sign. */
export function literalOf(expression: Expression): number | undefined {
  if (expression.kind === 'number') {
    return expression.value;
  }
  if (expression.kind !== 'unary' || expression.operator !== '-') {
    return undefined;
  }
  const [operand] = expression.operands;
  return operand.kind === 'number' ? -operand.value : undefined;
}

/** Keyword values are read in any letter case. */
export function asKeyword<const Choice extends string>(value: Value, what: string, choices: readonly Choice[]): Choice {
  const written = asLabel(value);
  const choice = choices.find((known) => known.toLowerCase() === written.toLowerCase());
  if (choice === undefined) {
    throw new InputError(`unknown ${what} '${written}'${suggest(written, choices)}`, value.place);
  }
  return choice;
}

/** A list of labels that all differ. */
export function asCategories(value: Value): string[] {
  const labels = new Set<string>();
  for (const item of asList(value)) {
    const label = asLabel(item);
    if (labels.has(label)) {
      throw new InputError(`the category '${label}' is listed twice`, item.place);
    }
    labels.add(label);
  }
  if (labels.size === 0) {
    throw new InputError('the list of categories is empty', value.place);
  }
  return [...labels];
}

/** Where a label stands among a variable's categories. */
export function categoryIndex(value: Value, variable: string, categories: readonly string[]): number {
  const label = asLabel(value);
  const index = categories.indexOf(label);
  if (index < 0) {
    throw new InputError(`'${variable}' has no category '${label}'${suggest(label, categories)}`, value.place);
  }
  return index;
}
