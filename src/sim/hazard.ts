import type { Site } from '../errors/site.ts';
import { number } from '../keys/schema.ts';
import { type GroupPlan, lastTime } from './plan.ts';

export const PER = number('The time by which the share `rate` is reached. By default, the last output time.', {
  exclusiveMinimum: 0,
});

/** The constant hazard that brings an event to the share `rate` by `per`, or else by the group's last output time. */
export function hazardOf(rate: number, per: number | undefined, group: Pick<GroupPlan, 'visits' | 'followed'>): number {
  return -Math.log1p(-rate) / (per ?? lastTime(group));
}

/** Refuses a `rate` that has no time to act in, or no time by which to be reached. */
export function checkRate(
  per: number | undefined,
  site: Site,
  group: Pick<GroupPlan, 'name' | 'visits' | 'followed'>,
): void {
  if (lastTime(group) <= 0) {
    site.fail(`group '${group.name}' has no output after time 0, so a 'rate' has no time to act in`);
  }
  if (per === undefined && lastTime(group) === Infinity) {
    site.at('rate').failAtKey("follow-up has no end, so 'rate' needs 'per': the time by which that share is reached");
  }
}
