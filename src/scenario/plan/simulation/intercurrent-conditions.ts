import { InputError } from '../../../errors/input-error.ts';
import type { Site } from '../../../errors/site.ts';
import { compileExpression } from '../../../model/expression/compile.ts';
import { type Expression, namesIn, partsOf } from '../../../model/expression/expression.ts';

/** Whether a condition can be met, if `canMeet` says so of each of the parts that `&&` and `||` join. */
export function canHold(condition: Expression, canMeet: (part: Expression) => boolean): boolean {
  if (condition.kind !== 'chain' || !['&&', '||'].includes(condition.operators[0])) {
    return canMeet(condition);
  }
  const holds = (part: Expression): boolean => canHold(part, canMeet);
  return condition.operators[0] === '&&' ? condition.operands.every(holds) : condition.operands.some(holds);
}

const reads = (part: Expression): string[] => namesIn(part).map(({ name }) => name);

/** The part's truth when all that it reads has this value. */
function isMetAt(part: Expression, value: number): boolean {
  const names = namesIn(part);
  return Boolean(compileExpression(part, names)(names.map(() => value)));
}

/** A condition on event outputs is tried at their times alone, so it must be possible then, and not hope for other times. */
export function checkEventCondition(when: Expression, events: readonly string[], site: Site): void {
  const isPossibleAt = (event: string): boolean =>
    canHold(when, (part) => `${reads(part)}` !== event || isMetAt(part, 1));
  if (!events.some(isPossibleAt)) {
    site.fail(`${triedAtEvent(events[0])}, where '${events[0]}' is 1 and the condition is not met`);
  }
  const isEvent = (name: string): boolean => events.includes(name);
  if (canHold(when, (part) => !reads(part).some(isEvent) || (reads(part).every(isEvent) && isMetAt(part, 0)))) {
    site.fail(`${triedAtEvent(events[0])} and at no visit: make two intercurrent events of this one`);
  }
}

export function triedAtEvent(event: string): string {
  return `'when' reads the event '${event}', so it is tried at that event's time`;
}

/** `moved` are the planned times of the visits that have a window, at which they never fall. */
export function refuseExactTime(condition: Expression, moved: readonly number[]): void {
  const isMoved = (part: Expression): boolean => part.kind === 'number' && moved.includes(part.value);
  const isTime = (part: Expression): boolean => part.kind === 'name' && part.name === 'time';
  const exact = partsOf(condition).find(
    (part) =>
      part.kind === 'chain' &&
      ['==', '!='].includes(part.operators[0]) &&
      part.operands.some(isTime) &&
      part.operands.some(isMoved),
  );
  if (exact) {
    throw new InputError(
      "with a 'window', 'time' is when the visit takes place, and never equals its planned time: choose visits with 'at'",
      exact.place,
    );
  }
}
