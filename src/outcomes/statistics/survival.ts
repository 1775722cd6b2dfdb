import { number } from '../../keys/schema.ts';
import { kaplanMeier, medianSurvival as medianOfCurve, survivalAt } from '../kaplan-meier.ts';
import type { Sample } from '../samples.ts';
import type { Endpoint, Statistic, ValueWithVariance } from './statistic.ts';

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
  value: (sample, endpoint) => withVariance(sample, endpoint).value,
  withVariance,
};

function withVariance({ values, seen }: Sample, { argument }: Endpoint): ValueWithVariance {
  const { survival: value, variance } = survivalAt(kaplanMeier(values, seen), argument);
  return { value, variance };
}
