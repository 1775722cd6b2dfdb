import { namesOf } from '../../keys/variants.ts';
import { doses } from './doses.ts';
import { event } from './events.ts';
import { expression } from './expression.ts';
import { firstOf } from './first-of.ts';
import { forecast } from './forecast.ts';
import type { SharedKeys } from './keys.ts';
import type { Outcome, OutcomeKind } from './kind.ts';
import { records } from './records/records.ts';

export const OUTCOME_KINDS = {
  records,
  event,
  expression,
  firstOf,
  doses,
  forecast,
} satisfies Record<string, OutcomeKind>;

type Kinds = typeof OUTCOME_KINDS;

export type OutcomePlan<Name extends keyof Kinds = keyof Kinds> = {
  [Each in Name]: Kinds[Each] extends OutcomeKind<infer Plan> ? Outcome & Plan & { readonly kind: Each } : never;
}[Name];

const KINDS: Readonly<Record<keyof Kinds, OutcomeKind>> = OUTCOME_KINDS;

/** Every value of `take`. */
export const TAKES = Object.values(KINDS).flatMap(({ chosenBy }) => ('takes' in chosenBy ? chosenBy.takes : []));

/** Every key that chooses a kind. */
export const CHOOSING_KEYS = Object.values(KINDS).flatMap(({ chosenBy }) => ('key' in chosenBy ? chosenBy.key : []));

/** A kind's own key comes before `take`. An outcome with neither can only be an output's record `at` a time. */
export function kindOf(written: SharedKeys): keyof Kinds {
  const [byKey] = namesOf(KINDS, ({ chosenBy }) => 'key' in chosenBy && chosenBy.key in written);
  const [byTake] = namesOf(KINDS, ({ chosenBy }) => 'takes' in chosenBy && chosenBy.takes.includes(`${written.take}`));
  return byKey ?? byTake ?? 'records';
}

export function isTimeToEvent(written: SharedKeys): boolean {
  return KINDS[kindOf(written)].isTimeToEvent?.(written) ?? false;
}

/** The values of `take`, and the keys, that make a time to event. */
export function timesToEvent(): string[] {
  return [
    ...TAKES.filter((take) => isTimeToEvent({ take })),
    ...CHOOSING_KEYS.filter((key) => isTimeToEvent({ [key]: true })),
  ];
}
