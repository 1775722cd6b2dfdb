import type { EndpointPlan } from './plan.ts';
import type { Sample } from './samples.ts';
import { valueIn } from './statistics/statistic.ts';
import { STATISTICS } from './statistics/table.ts';

/** An endpoint's value in one group, or NaN if it does not exist. */
export function endpointValue(endpoint: EndpointPlan, sample: Sample): number {
  return valueIn(sample, STATISTICS[endpoint.statistic], endpoint);
}
