import { type Counts, type Rate, rateOf } from '../../result/rate.ts';
import type { Probe } from './power-curve.ts';
import { type Answer, type Problem, scoutingSteps } from './search.ts';

/**
 * Finds the smallest step whose expected power reaches the target. Such a power has little or no noise, and is cheap, so
 * each step that is tried gets all the replicates, and bisection finds the very step.
 */
export async function searchExpected({ lastStep, power, replicates, measure }: Problem): Promise<Answer> {
  const tried = new Map<number, Counts>();
  const rateAt = async (step: number): Promise<Rate> => {
    const counts = tried.get(step) ?? { replicates, ...(await measure(step, replicates)) };
    tried.set(step, counts);
    return rateOf(counts);
  };
  const probes = (): Probe[] =>
    Array.from(tried, ([step, counts]) => ({ step, ...counts })).sort((a, b) => a.step - b.step);
  const firstReaching = async (figure: 'rate' | 'lower' | 'upper'): Promise<number | null> => {
    const known = probes();
    const crossing = known.findIndex((probe) => rateOf(probe)[figure] >= power);
    if (crossing < 0) {
      return null;
    }
    let [below, above] = [known[crossing - 1]?.step ?? -1, known[crossing].step];
    while (above - below > 1) {
      const middle = Math.floor((below + above) / 2);
      [below, above] = (await rateAt(middle))[figure] >= power ? [below, middle] : [middle, above];
    }
    return above;
  };
  await Promise.all([...new Set(scoutingSteps(lastStep))].map(rateAt));
  const step = await firstReaching('rate');
  const [lower, upper] = [await firstReaching('upper'), await firstReaching('lower')];
  const best = probes().reduce((most, probe) => (rateOf(probe).rate > rateOf(most).rate ? probe : most));
  return { step, lower, upper, shown: step ?? best.step, probes: probes() };
}
