import { InputError } from '../../../errors/input-error.ts';
import type { Expression } from '../../../model/expression/expression.ts';
import { literalOf } from '../syntax/fields.ts';

interface NameBook {
  categoriesOf(name: string): readonly string[] | undefined;
  isVariable(name: string): boolean;
}

/**
 * Puts quotes on the bare categories in comparisons, so that the F of `SEX == F` is never taken for a variable, even in
 * a model that has a bioavailability F.
 */
export function quoteCategories(expression: Expression, book: NameBook): Expression {
  if (!('operands' in expression)) {
    return expression;
  }
  let operands = expression.operands.map((operand) => quoteCategories(operand, book));
  if (expression.kind === 'chain' && ['==', '!='].includes(expression.operators[0])) {
    const [left, right] = operands;
    operands = [asCategoryOf(right, left, book), asCategoryOf(left, right, book)];
  }
  return { ...expression, operands } as Expression;
}

function asCategoryOf(variable: Expression, other: Expression, book: NameBook): Expression {
  if (variable.kind !== 'name') {
    return other;
  }
  const categories = book.categoriesOf(variable.name);
  const { place } = other;
  if (!categories) {
    if (other.kind !== 'text' || !book.isVariable(variable.name)) {
      return other;
    }
    const declaration = `${variable.name} = {type=categorical, categories={…}}`;
    throw new InputError(
      `to compare '${variable.name}' with a category, declare it after 'input': ${declaration}`,
      place,
    );
  }
  if (other.kind === 'name' && (categories.includes(other.name) || !book.isVariable(other.name))) {
    return { kind: 'text', text: other.name, place };
  }
  const number = literalOf(other);
  if (number === undefined) {
    return other;
  }
  return { kind: 'text', text: categories.find((label) => Number(label) === number) ?? `${number}`, place };
}
