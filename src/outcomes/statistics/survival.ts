import { number } from '../../keys/schema.ts';
import { kaplanMeier, medianSurvival as medianOfCurve, survivalAt } from '../kaplan-meier.ts';
import type { Statistic } from './statistic.ts';

export const medianSurvival: Statistic = {
  label: 'median survival',
  ofTimeToEvent: true,
  usualTests: { independent: 'logrank', paired: 'logrank' },
  value: ({ values, seen }) => medianOfCurve(values, seen),
};

const KEYS = { at: number('The time of survival.') } as const;

/** It has no usual test, since a protocol may mean the curves at that time or the whole of them. */
export const survival: Statistic<typeof KEYS> = {
  label: 'survival',
  keys: KEYS,
  ofTimeToEvent: true,
  isShare: true,
  value: ({ values, seen }, { argument }) => survivalAt(kaplanMeier(values, seen), argument).value,
  withVariance: ({ values, seen }, { argument }) => survivalAt(kaplanMeier(values, seen), argument),
};
