import { InputError } from '../../errors/input-error.ts';
import type { Site } from '../../errors/site.ts';
import { checkExpression, compileExpression } from '../../model/expression/compile.ts';
import { criteriaOf, type Expression, namesIn } from '../../model/expression/expression.ts';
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

/** A fit of one value for each subject keeps those with any row that meets its condition, such as one before their event. */
export function refuseEventFree(where: Expression, { columns }: TrialShape): void {
  const changing = namesIn(where).flatMap(
    ({ name }) => columns.find((one) => one.name === name && !one.perSubject) ?? [],
  );
  if (!changing.every(({ intercurrent }) => intercurrent)) {
    return;
  }
  for (const criterion of criteriaOf(where)) {
    const names = namesIn(criterion);
    const readsEvents = names.length > 0 && names.every(({ name }) => changing.some((one) => one.name === name));
    if (readsEvents && compileExpression(criterion, names)(names.map(() => 0))) {
      const [{ name }] = names;
      throw new InputError(
        `'${name}' is 0 until it happens, so this leaves out no subject: write 'ignoreAfter: [${name}]', or name the visit, as in ${name} == 0 && time == 12`,
        criterion.place,
      );
    }
  }
}
