import { roundingOf } from '../../numerics/rounding.ts';
import { roundingIn, valueIn } from '../statistics/statistic.ts';
import { bySamples, type GroupTest } from './group-test.ts';
import { type Test, type Untestable, untestable } from './test.ts';

export const direct: GroupTest = {
  label: 'a direct comparison',
  decidesBy: 'estimate',
  takesMargin: true,
  suits: () => true,
  measure: ({ onLogs }) => (onLogs ? 'ratio' : 'difference'),
  compare: bySamples((group, reference, { endpoint, statistic }) => {
    const [own, other] = [valueIn(group, statistic, endpoint), valueIn(reference, statistic, endpoint)];
    return statistic.onLogs
      ? directTest(own / other, roundingOf(own / other))
      : directTest(own - other, roundingIn(group, own) + roundingIn(reference, other));
  }),
  alone(group, { endpoint, statistic }) {
    const value = valueIn(group, statistic, endpoint);
    return directTest(value, roundingIn(group, value));
  },
};

/** No test: the estimate is taken at its word, but is not beyond a margin that is within its `rounding` error. */
function directTest(estimate: number, rounding: number): Test | Untestable {
  if (Number.isNaN(estimate)) {
    return untestable('the endpoint does not exist in a group');
  }
  // Adding to a spread of `UNKNOWN` would cost V8 several times all the rest.
  return {
    estimate,
    standardError: Number.NaN,
    df: Number.NaN,
    information: Number.NaN,
    lacksP: true,
    against: (margin, alternative) => ({
      statistic: Number.NaN,
      p: (alternative === 'less' ? margin - estimate : estimate - margin) > rounding ? 0 : 1,
      direction: estimate - margin,
    }),
  };
}
