/** The `ini` block: population parameters with their bounds, and the random effects with their covariance blocks. */
import { InputError } from '../../errors/input-error.ts';
import type { ModelBuilder } from '../../model/build/model-builder.ts';
import { addEffects, addVarianceBlock, covariancesOf } from '../../model/build/variances.ts';
import { type Expression, partsOf } from '../../model/expression/expression.ts';
import { lowerExpression, type Scope } from '../../model/expression/lower.ts';
import { GraphBuilder } from '../../model/ir/builder.ts';
import type { NodeId } from '../../model/ir/graph.ts';
import type { Named, RandomEffect, StatedValue } from '../../model/ir/model.ts';
import { choleskySemidefinite } from '../../numerics/dense.ts';
import { CONSTANTS, lowerFunction } from './functions.ts';
import { type Assignment, type Call, isCall, partsJoinedBy, type Statement } from './syntax.ts';

/** What a name of `ini` stands for in `model`. */
export interface Declared extends Named, StatedValue {
  readonly node: NodeId;
}

/** Effects with the lower triangle of their covariance, by rows. */
interface Block {
  readonly names: Named[];
  readonly rows: StatedValue[][];
  readonly level: RandomEffect['level'];
}

const FIXED = ['fix', 'fixed', 'FIX', 'FIXED'];
const FORMS = ['sd', 'var', 'cor', 'cov', 'chol'];

/** The value of a formula of numbers. */
export function numberOf(expression: Expression): number {
  const g = new GraphBuilder();
  const lower = (part: Expression): NodeId => lowerExpression(part, g, scope);
  const scope: Scope = {
    lookup: (name) => (CONSTANTS.has(name) ? { node: g.constant(CONSTANTS.get(name) as number) } : undefined),
    names: () => [],
    explain: (name) => `only numbers can stand here, and '${name}' is a name`,
    call: (call) => lowerFunction(call, g, lower),
  };
  const value = g.constantOf(lower(expression)) as number;
  if (Number.isNaN(value)) {
    throw new InputError('this is not a number', expression.place);
  }
  return value;
}

/** The numbers in any nest of `c()`, `fix()` and the forms of a covariance, which are noted in `forms`. */
function entriesOf(expression: Expression, forms: Set<string>, fixed = false): { value: number; fixed: boolean }[] {
  const [first] = expression.kind === 'call' ? expression.operands : [];
  if (first && !isCall(expression, 'c', ...FIXED, ...FORMS) && isCall(first, 'c', ...FIXED)) {
    // R applies a function to each item, as in log(c(0, 2.7, 100)).
    const call = expression as Call;
    return entriesOf(first, forms, fixed).map((entry) => {
      const item = { kind: 'number', value: entry.value, place: first.place } as const;
      return { ...entry, value: numberOf({ ...call, operands: call.operands.with(0, item) }) };
    });
  }
  if (!isCall(expression, 'c', ...FIXED, ...FORMS)) {
    return [{ value: numberOf(expression), fixed }];
  }
  const { name, operands } = expression as Call;
  forms.add(name);
  const numbers = operands.filter((operand) => operand.kind !== 'name' || !FIXED.includes(operand.name));
  const fixesAll = fixed || FIXED.includes(name) || numbers.length < operands.length;
  return numbers.flatMap((operand) => entriesOf(operand, forms, fixesAll));
}

function readParameter({ target, value: written }: Assignment): Named & StatedValue {
  if (target.kind !== 'name') {
    throw new InputError("expected a parameter's name", target.place);
  }
  const { name, place } = target;
  const forms = new Set<string>();
  const entries = entriesOf(written, forms);
  if (entries.length === 0 || entries.length > 3 || FORMS.some((form) => forms.has(form))) {
    throw new InputError(`${name} takes a value, c(low, value) or c(low, value, high)`, written.place);
  }
  const numbers = entries.map((entry) => entry.value);
  const [low, value, high = Infinity] = numbers.length === 1 ? [-Infinity, ...numbers] : numbers;
  if (!Number.isFinite(value) || value < low || value > high) {
    const fault = Number.isFinite(value) ? `lies outside its bounds, ${low} and ${high}` : 'is not finite';
    throw new InputError(`the value ${value} of ${name} ${fault}`, written.place);
  }
  const bounds = Number.isFinite(low) || Number.isFinite(high) ? ([low, high] as const) : undefined;
  return { name, place, value, fixed: low === high || entries.some(({ fixed }) => fixed), bounds };
}

function levelOf(written: Expression | undefined): RandomEffect['level'] {
  const name = written?.kind === 'name' ? written.name.toLowerCase() : '';
  if (!written || name === 'id') {
    return 'id';
  }
  if (name !== 'occ' && name !== 'occasion') {
    throw new InputError(
      "an effect varies by subject, or with '| occ' by occasion: there is no other level",
      written.place,
    );
  }
  return 'occasion';
}

/** Adds a line's effects as a new block. One effect whose values make a further row of the last block joins that. */
function readEffects({ target, value }: Assignment, blocks: Block[]): void {
  const names = partsJoinedBy('+', target).map((part) => {
    if (part.kind !== 'name') {
      const reason = part.kind === 'call' ? `${part.name}() is not supported in ini()` : "expected an effect's name";
      throw new InputError(reason, part.place);
    }
    return { name: part.name, place: part.place };
  });
  const [written, level, surplus] = partsJoinedBy('||', value);
  const forms = new Set<string>();
  const entries = entriesOf(surplus ? value : written, forms);
  const last = blocks.at(-1);
  if (
    last &&
    names.length === 1 &&
    entries.length === last.names.length + 1 &&
    !FORMS.some((form) => forms.has(form))
  ) {
    last.names.push(names[0]);
    last.rows.push(entries);
    return;
  }
  const wanted = (names.length * (names.length + 1)) / 2;
  if (entries.length !== wanted) {
    const what = wanted === 1 ? 'one variance' : `${wanted} numbers, the lower triangle by rows`;
    throw new InputError(
      `${names.map(({ name }) => name).join(' + ')} takes ${what}, not ${entries.length}`,
      written.place,
    );
  }
  const given = names.map((_, i) => entries.slice((i * (i + 1)) / 2, ((i + 1) * (i + 2)) / 2));
  const matrix = covariancesOf(
    given.map((row) => row.map((entry) => entry.value)),
    { cholesky: forms.has('chol'), sds: forms.has('sd'), correlations: forms.has('cor') },
  );
  const rows = given.map((row, i) => row.map(({ fixed }, j) => ({ value: matrix[i][j], fixed })));
  blocks.push({ names, rows, level: levelOf(level) });
}

function checkBlock({ names, rows }: Block): void {
  const n = names.length;
  const valueAt = (i: number, j: number): number => rows[Math.max(i, j)][Math.min(i, j)].value as number;
  const negative = names.find((_, i) => !(valueAt(i, i) >= 0 && valueAt(i, i) < Infinity));
  if (negative) {
    throw new InputError(`the variance of ${negative.name} must be a number of 0 or more`, negative.place);
  }
  const matrix = Float64Array.from({ length: n * n }, (_, at) => valueAt(Math.floor(at / n), at % n));
  if (!matrix.every(Number.isFinite) || choleskySemidefinite(matrix, n) < 0) {
    const reason = `no effects can have the covariances of ${names.map(({ name }) => name).join(' + ')}`;
    throw new InputError(`${reason}: the matrix is not positive definite`, names[0].place);
  }
}

function addBlock(model: ModelBuilder, block: Block): Declared[] {
  checkBlock(block);
  const { names, rows, level } = block;
  const parameters = rows.map((row, i) =>
    row.map((stated, j) => ({
      ...stated,
      // No search can leave a variance of 0, and nlmixr2 holds a covariance of 0 too.
      fixed: stated.fixed || stated.value === 0,
      name: i === j ? names[i].name : `cov(${names[j].name},${names[i].name})`,
      place: names[i].place,
    })),
  );
  const effects = addEffects(model, addVarianceBlock(model, 'effects', parameters), names, level);
  return names.map((named, i) => ({ ...named, node: effects[i] }));
}

/** Adds the parameters and then the effects to the model, and gives them by name. */
export function lowerIni(statements: readonly Statement[], model: ModelBuilder): Map<string, Declared> {
  const parameters: (Named & StatedValue)[] = [];
  const blocks: Block[] = [];
  /** The list whose last item is what a `label()` would now describe. */
  let labelled: StatedValue[] = [];
  for (const statement of statements) {
    if (statement.kind === 'assignment' && statement.operator === '<-') {
      parameters.push(readParameter(statement));
      labelled = parameters;
    } else if (statement.kind === 'assignment') {
      readEffects(statement, blocks);
      labelled = blocks[blocks.length - 1].rows.at(-1) as StatedValue[];
    } else if (statement.kind === 'if' || !isCall(statement, 'label', 'backTransform')) {
      const [what, { place }] =
        statement.kind === 'if' ? ["'if'", statement.condition] : [`${statement.name}()`, statement];
      throw new InputError(`${what} cannot stand in ini(), which holds values, variances and labels`, place);
    } else if (statement.name === 'label' && labelled.length > 0) {
      const words = partsOf(statement).flatMap((part) => (part.kind === 'text' ? part.text.trim().split(/\s+/) : []));
      labelled.push({ ...labelled.pop(), label: words.join(' ') });
    }
  }
  const declared = new Map<string, Declared>();
  for (const one of [
    ...parameters.map(({ name, place, ...stated }) => ({
      name,
      place,
      ...stated,
      node: model.addParameter({ name, place }, stated),
    })),
    ...blocks.flatMap((block) => addBlock(model, block)),
  ]) {
    const other = declared.get(one.name);
    if (other) {
      throw new InputError(`${one.name} is in ini() twice: also at line ${other.place.line}`, one.place);
    }
    declared.set(one.name, one);
  }
  return declared;
}
