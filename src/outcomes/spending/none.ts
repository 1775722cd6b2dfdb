import type { SpendingFunction } from './spending-function.ts';

/** No stop for efficacy before the last look, which has all of alpha. */
export const none: SpendingFunction = {
  label: 'no spending before the last look',
  spent: (level, fraction) => (fraction < 1 ? 0 : level),
};
