import type { Site } from '../../errors/site.ts';
import { checkExpression } from '../../model/expression/compile.ts';
import { type Expression, namesIn } from '../../model/expression/expression.ts';
import { parseExpression } from '../../model/expression/parse.ts';
import { isOutcome } from '../../outcomes/context.ts';
import type { TrialShape } from '../../trial/shape.ts';
import { refuseComputedTimes } from './evaluation/censoring.ts';

/** A condition on the rows, with the outcomes that it reads. */
export function planWhere(site: Site, shape: TrialShape): { where: Expression; outcomes: string[] } {
  const where = parseExpression(site.source());
  checkExpression(where, shape.columns);
  refuseComputedTimes(where, shape);
  const names = namesIn(where).map(({ name }) => name);
  const outcomes = shape.columns.filter(isOutcome).map(({ name }) => name);
  return { where, outcomes: names.filter((name) => outcomes.includes(name)) };
}
