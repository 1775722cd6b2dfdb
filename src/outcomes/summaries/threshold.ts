import type { Site } from '../../errors/site.ts';
import { number } from '../../keys/schema.ts';
import type { Written } from '../../keys/variants.ts';
import { excess } from './curve.ts';
import type { Summary } from './summary.ts';

const KEYS = { threshold: number('The level of timeAbove, timeBelow, timeToAbove and timeToBelow.') } as const;

type OfThreshold = Summary<number, typeof KEYS>;

const WITH_THRESHOLD = {
  keys: KEYS,
  threshold: (level: number): number => level,
  plan: ({ threshold, take }: Written<typeof KEYS> & { take?: string }, site: Site): number =>
    threshold ?? site.fail(`'take: ${take}' needs a 'threshold'`),
};
const DURATION = { ...WITH_THRESHOLD, needs: 'bothEnds', isTime: true, readsEnd: true } as const;
const CROSSING = { ...WITH_THRESHOLD, needs: 'recordsSoFar' } as const;

const worded =
  (time: string, relation: string): Summary['describe'] =>
  (output, { threshold = 0 }: Written<typeof KEYS>, say) =>
    `the ${time} ${output} ${relation} ${say.value(threshold)}`;

export const timeAbove: OfThreshold = {
  ...DURATION,
  label: 'time above the threshold',
  describe: worded('time that', 'spends above'),
  value: timeBeyond(1),
};
export const timeBelow: OfThreshold = {
  ...DURATION,
  label: 'time below the threshold',
  describe: worded('time that', 'spends below'),
  value: timeBeyond(-1),
};
export const timeToAbove: OfThreshold = {
  ...CROSSING,
  label: 'time to rise',
  describe: worded('time until', 'is first above'),
  value: firstTimeBeyond(1),
};
export const timeToBelow: OfThreshold = {
  ...CROSSING,
  label: 'time to fall',
  describe: worded('time until', 'is first below'),
  value: firstTimeBeyond(-1),
};

/** How long the straight lines between the points are above the threshold, or with `sign` -1 below it. */
function timeBeyond(sign: 1 | -1): OfThreshold['value'] {
  return (curve, threshold) => {
    const { times, length } = curve;
    let total = 0;
    for (let point = 1; point < length; point++) {
      const before = sign * excess(curve, point - 1, threshold);
      const after = sign * excess(curve, point, threshold);
      const [low, high] = before < after ? [before, after] : [after, before];
      if (high > 0) {
        total += (times[point] - times[point - 1]) * (low >= 0 ? 1 : high / (high - low));
      }
    }
    return total;
  };
}

/** The time of the first point strictly beyond the threshold, or NaN. */
function firstTimeBeyond(sign: 1 | -1): OfThreshold['value'] {
  return (curve, threshold) => {
    for (let point = 0; point < curve.length; point++) {
      if (sign * excess(curve, point, threshold) > 0) {
        return curve.times[point];
      }
    }
    return Number.NaN;
  };
}
