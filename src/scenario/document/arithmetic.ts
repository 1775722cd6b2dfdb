import { InputError } from '../../errors/input-error.ts';
import { compileExpression } from '../../model/expression/compile.ts';
import { type Expression, namesIn, partsOf } from '../../model/expression/expression.ts';
import { parseExpression } from '../../model/expression/parse.ts';
import { type Scalar, scalarAt } from './written.ts';

/** Matches `2027-01-05` or `18-65`, which are no subtraction where text is allowed. */
const DATE_OR_SPAN = /^\d+(-\d+)+$/;

/** The expression, if it is one of numbers alone. */
function arithmeticIn({ source }: Scalar): Expression | undefined {
  try {
    const expression = parseExpression(source);
    const isConstant = namesIn(expression).length === 0 && partsOf(expression).every(({ kind }) => kind !== 'text');
    return isConstant ? expression : undefined;
  } catch (error) {
    if (error instanceof InputError && !error.reason.includes('limit')) {
      return undefined;
    }
    throw error;
  }
}

/** Turns `2 * 40` into 80. Other text is left as it is. */
export function evaluateArithmetic(scalar: Scalar, textAllowed: boolean): Scalar {
  const { text } = scalar.source;
  if (textAllowed && (scalar.quoted || DATE_OR_SPAN.test(text))) {
    return scalar;
  }
  const expression = /\d/.test(text) ? arithmeticIn(scalar) : undefined;
  if (!expression) {
    return scalar;
  }
  const exact = compileExpression(expression, [])([]);
  if (!Number.isFinite(exact)) {
    throw new InputError(`'${text}' comes to ${exact}, not a finite number`, scalar.place);
  }
  // So that a size of 1.1 * 50 is a whole number.
  const rounded = Math.round(exact);
  return scalarAt(Math.abs(exact - rounded) <= 4 * Number.EPSILON * Math.abs(exact) ? rounded : exact, scalar.place);
}
