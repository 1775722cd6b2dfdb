import { formatPlace, InputError } from '../../../errors/input-error.ts';
import { LIMITS } from '../../../errors/limits.ts';
import type { Site } from '../../../errors/site.ts';
import { checkExpression, compileExpression, type ExpressionVariable } from '../../../model/expression/compile.ts';
import { type Expression, namesIn } from '../../../model/expression/expression.ts';
import { parseExpression } from '../../../model/expression/parse.ts';
import type { Model } from '../../../model/ir/model.ts';
import { isBefore } from '../../../numerics/same-time.ts';
import type { Quantity } from '../../../sim/plan.ts';
import { distinctTimes } from '../../../sim/times.ts';
import { expandNumbers, type Range } from '../../range.ts';

export type WrittenTimes = number | readonly number[] | Range;

function expandTimes(written: WrittenTimes, site: Site): number[] {
  const times = expandNumbers(written, site, { most: LIMITS.summaryRows, of: 'times' });
  if (times.length === 0) {
    site.fail('this list of times is empty');
  }
  return times;
}

/** Times that may be written in any order. */
export function planTimes(written: WrittenTimes, site: Site): number[] {
  const times = expandTimes(written, site).sort((a, b) => a - b);
  const repeated = times.find((time, index) => index > 0 && !isBefore(times[index - 1], time));
  if (repeated !== undefined) {
    site.fail(`the time ${repeated} is listed twice`);
  }
  return times;
}

/** As `planTimes`, but a variable may land on a time that is listed anyway, as `$weeks` can in [0, 12, $weeks]. */
export function planVisitTimes(written: WrittenTimes, site: Site): number[] {
  if (!Array.isArray(written)) {
    return planTimes(written, site);
  }
  // A variable's value is spelt somewhere other than where it is used.
  const isSpeltHere = (at: Site): boolean => formatPlace(at.source().placeAt(0)) === formatPlace(at.place);
  const literal = written.filter((_, index) => isSpeltHere(site.at(index)));
  if (literal.length > 0) {
    planTimes(literal, site);
  }
  return distinctTimes(expandTimes(written, site));
}

/** Times whose order matters, because something else is listed beside them. */
export function planOrderedTimes(written: WrittenTimes, site: Site): number[] {
  const times = expandTimes(written, site);
  const index = times.findIndex((time, position) => position > 0 && !isBefore(times[position - 1], time));
  if (index >= 0) {
    site.at(index).fail(`times must increase, but ${times[index]} follows ${times[index - 1]}`);
  }
  return times;
}

function planExpression(site: Site, variables: readonly ExpressionVariable[]): Expression {
  const expression = parseExpression(site.source());
  checkExpression(expression, variables);
  return expression;
}

/** Plans an expression that may read the outputs among `variables`, and says why it cannot read the model's others. */
export function planCondition(site: Site, variables: readonly ExpressionVariable[], model: Model): Expression {
  const recordable = [...model.observations, ...model.variables];
  for (const { name, place } of namesIn(parseExpression(site.source()))) {
    if (recordable.some((named) => named.name === name) && !variables.some((variable) => variable.name === name)) {
      throw new InputError(`'${name}' has no recorded value to read here: it needs 'times' under 'outputs'`, place);
    }
  }
  return planExpression(site, variables);
}

/** An expression that reads nothing becomes its value, so that it can be checked now. */
export function planQuantity(written: number | string, site: Site, variables: readonly ExpressionVariable[]): Quantity {
  if (typeof written === 'number') {
    return written;
  }
  const expression = planExpression(site, variables);
  if (namesIn(expression).length > 0) {
    return expression;
  }
  const value = compileExpression(expression, [])([]);
  return Number.isFinite(value) ? value : site.fail(`this comes to ${value}`);
}

export function namesRead(quantity: Quantity): string[] {
  return typeof quantity === 'number' ? [] : namesIn(quantity).map(({ name }) => name);
}
