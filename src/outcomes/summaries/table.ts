import { auc, aucInfinity } from './area.ts';
import { max, min, timeOfMax, timeOfMin } from './peaks.ts';
import { first, last, mean, sum, valueAt } from './records.ts';
import type { Summary } from './summary.ts';
import { halfLife } from './terminal-phase.ts';
import { timeAbove, timeBelow, timeToAbove, timeToBelow } from './threshold.ts';

/** What an outcome can `take` of an output's records. */
export const SUMMARIES = {
  first,
  last,
  min,
  max,
  mean,
  sum,
  auc,
  aucInfinity,
  halfLife,
  timeOfMin,
  timeOfMax,
  timeAbove,
  timeBelow,
  timeToAbove,
  timeToBelow,
} satisfies Record<string, Summary>;

/** `at` stands for an outcome that names a time, and takes nothing. */
export type Take = keyof typeof SUMMARIES | 'at';

export function summaryOf(take: Take): Summary {
  return take === 'at' ? valueAt : SUMMARIES[take];
}
