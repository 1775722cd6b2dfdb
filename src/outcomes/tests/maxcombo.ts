import type { Site } from '../../errors/site.ts';
import { refuseRepeats } from '../../keys/checks.ts';
import type { Written } from '../../keys/variants.ts';
import { describeWeights, planWeight, refuseSpending, WEIGHTS, type Weight } from './fleming-harrington.ts';
import type { GroupTest } from './group-test.ts';
import { byLifetimes, logrank, weightedTest } from './logrank.ts';

/** The strongest of several weighted log-rank tests, with a p-value that allows for having tried them all. */
export const maxcombo: GroupTest<readonly Weight[], typeof WEIGHTS> = {
  label: 'the MaxCombo test',
  keys: WEIGHTS,
  takesStrata: true,
  suits: logrank.suits,
  measure: logrank.measure,
  plan(written: Written<typeof WEIGHTS>, site: Site) {
    const list: Site = site.at('weights');
    if (!written.weights?.some(Array.isArray)) {
      list.fail("maxcombo needs 'weights', a list of pairs [rho, gamma] such as [[0, 0], [0, 1], [1, 1]]");
    }
    refuseSpending(written, site, 'maxcombo');
    const weights = written.weights.map((weight, place) => planWeight(weight, list.at(place)));
    refuseRepeats(
      weights.map((weight) => `[${weight.join(', ')}]`),
      list,
    );
    return weights;
  },
  describe: describeWeights,
  compare: byLifetimes(weightedTest),
};
