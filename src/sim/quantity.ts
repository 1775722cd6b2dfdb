import { compileExpression, type ExpressionVariable } from '../model/expression/compile.ts';
import type { Quantity } from './plan.ts';

export type Formula = (values: Float64Array) => number;

export function compileQuantity(quantity: Quantity, variables: readonly ExpressionVariable[]): Formula {
  return typeof quantity === 'number' ? () => quantity : compileExpression(quantity, variables);
}
