import { BoundedCache } from '../../../numerics/cache.ts';
import type { Estimation, Estimator } from '../../estimators/estimator.ts';
import { fingerprint } from '../data/pool.ts';

/**
 * Re-randomising a file's subjects leaves some likelihoods as they were: the placebo model's, or an even mixture's. This
 * gives the previous estimation again if its data and start were the same to the last bit.
 */
export function remembering(estimate: Estimator): Estimator {
  const previous = new BoundedCache<Estimation>(1);
  return (target, initial, context) => {
    const { analysis, sample, seed } = target.problem;
    if (sample.data.binding.simulated) {
      return estimate(target, initial, context);
    }
    const key = `${seed} ${target.active} ${initial}\n${fingerprint(analysis.joint, sample.clusters)}`;
    return previous.get(key, () => estimate(target, initial, context));
  };
}
