import { InputError } from '../../../errors/input-error.ts';
import { LIMITS } from '../../../errors/limits.ts';
import type { Site } from '../../../errors/site.ts';
import { checkExpression, compileExpression, type ExpressionVariable } from '../../../model/expression/compile.ts';
import { type Expression, namesIn } from '../../../model/expression/expression.ts';
import { parseExpression } from '../../../model/expression/parse.ts';
import type { Model } from '../../../model/ir/model.ts';
import { isBefore, sameTime } from '../../../numerics/same-time.ts';
import { distinctTimes } from '../../../numerics/times.ts';
import type { Quantity } from '../../../sim/plan.ts';
import { expandNumbers, type Range } from '../../range.ts';

export type WrittenTimes = number | readonly (number | Range)[] | Range;

/** The times of each number or range, in the order written. */
function expandTimes(written: WrittenTimes, site: Site): number[][] {
  const limit = { most: LIMITS.summaryRows, of: 'times' };
  if (typeof written === 'number' || 'from' in written) {
    return [expandNumbers(written, site, limit)];
  }
  if (written.length === 0) {
    site.fail('this list of times is empty');
  }
  site.expandsTo(written.filter((item) => typeof item === 'number').length);
  return written.map((item, index) => (typeof item === 'number' ? [item] : expandNumbers(item, site.at(index), limit)));
}

/** Times that may be written in any order, and in which repeats count once. */
export function planTimes(written: WrittenTimes, site: Site): number[] {
  return distinctTimes(expandTimes(written, site).flat());
}

/** As `planTimes`, but a plain list with a time in it twice could mean one dose or two. */
export function planDoseTimes(written: WrittenTimes, site: Site): number[] {
  if (Array.isArray(written) && written.every((item) => typeof item === 'number')) {
    const times = written.toSorted((a, b) => a - b);
    const repeated = times.find((time, index) => index > 0 && !isBefore(times[index - 1], time));
    if (repeated !== undefined) {
      site.fail(`the time ${repeated} is listed twice`);
    }
  }
  return planTimes(written, site);
}

/** Times whose order matters, because something else is listed beside them. */
export function planOrderedTimes(written: WrittenTimes, site: Site): number[] {
  const parts = expandTimes(written, site);
  const times: number[] = [];
  for (const [index, part] of parts.entries()) {
    // A range may begin where the item before it ends, or end where the next begins.
    const meetsRange = index > 0 && Math.max(part.length, parts[index - 1].length) > 1;
    for (const time of meetsRange && sameTime(part[0], times[times.length - 1]) ? part.slice(1) : part) {
      if (times.length > 0 && !isBefore(times[times.length - 1], time)) {
        site.at(index).fail(`times must increase, but ${time} follows ${times[times.length - 1]}`);
      }
      times.push(time);
    }
  }
  return times;
}

/** Changes an expression before its names are checked. */
type Rewrite = (expression: Expression) => Expression;

function planExpression(site: Site, variables: readonly ExpressionVariable[], rewrite?: Rewrite): Expression {
  const parsed = parseExpression(site.source());
  const expression = rewrite?.(parsed) ?? parsed;
  checkExpression(expression, variables);
  return expression;
}

/** Plans an expression that may read the outputs among `variables`, and says why it cannot read the model's others. */
export function planCondition(
  site: Site,
  variables: readonly ExpressionVariable[],
  model: Model,
  rewrite?: Rewrite,
): Expression {
  const recordable = [...model.observations, ...model.variables];
  for (const { name, place } of namesIn(parseExpression(site.source()))) {
    if (recordable.some((named) => named.name === name) && !variables.some((variable) => variable.name === name)) {
      throw new InputError(`'${name}' has no recorded value to read here: it needs 'times' under 'outputs'`, place);
    }
  }
  return planExpression(site, variables, rewrite);
}

/** An expression that reads nothing becomes its value, so that it can be checked now. */
export function planQuantity(
  written: number | string,
  site: Site,
  variables: readonly ExpressionVariable[],
  rewrite?: Rewrite,
): Quantity {
  if (typeof written === 'number') {
    return written;
  }
  const expression = planExpression(site, variables, rewrite);
  if (namesIn(expression).length > 0) {
    return expression;
  }
  const value = compileExpression(expression, [])([]);
  return Number.isFinite(value) ? value : site.fail(`this comes to ${value}`);
}

export function namesRead(quantity: Quantity): string[] {
  return typeof quantity === 'number' ? [] : namesIn(quantity).map(({ name }) => name);
}
