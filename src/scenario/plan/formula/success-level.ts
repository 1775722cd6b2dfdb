import type { Variable } from '../../../estimate/formula/plan.ts';
import { byCodePoint } from '../../data/columns.ts';
import { type FormulaColumns, refuse } from './columns.ts';

/** The level that a binomial response counts as a success: of two categories, the second. */
export function planSuccessLevel(response: Variable, columns: FormulaColumns): string | undefined {
  if (!columns.isFactor(response)) {
    return '1';
  }
  const levels = columns.levelsOf(response);
  if (levels?.length !== 2) {
    return undefined;
  }
  const [failure, success] = levels;
  const { name, ordered, role } = columns.get(response.columns[0]);
  // R sorts as a dictionary does, or by code point, as its locale says; so neither order can be taken for granted.
  const isDoubtful = byCodePoint(failure, success) < 0 && byCodePoint(failure.toLowerCase(), success.toLowerCase()) > 0;
  if (isDoubtful && !ordered && role !== 'design') {
    const order = columns.shape.simulated
      ? ''
      : `put the success last in 'data', as in 'order: {${name}: [${success}, ${failure}]}', or `;
    refuse(
      response,
      `only the order of capital letters would decide whether '${failure}' or '${success}' is the success; ` +
        `${order}name it in the formula, as in I(${name} == '${failure}')`,
    );
  }
  return success;
}
