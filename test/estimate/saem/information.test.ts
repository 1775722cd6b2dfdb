import { expect, it } from 'vitest';
import { UNMONITORED } from '../../../src/estimate/monitor.ts';
import { sampleInformation } from '../../../src/estimate/saem/information.ts';
import { streamAt } from '../../../src/numerics/random.ts';

const metric = {
  rows: [0],
  whiten: (_, byRow) => byRow,
  move: (values, step) => values.map((value, at) => value + step[at]),
  covarianceAt: (_, [hessian]) => (hessian > 0 ? { rows: [0], matrix: [1 / hessian] } : undefined),
};

/** One cluster with even weights, whose draws have curvatures of the given mean and SD. */
function informationFrom(mean, sd) {
  const proposal = {
    cluster: { weight: 1, parameters: [0] },
    drawPairs: (random, pairs) => Array.from({ length: 2 * pairs }, () => mean + sd * random.normal()),
    weigh: (draws, [value], _, read) => draws.map((curvature, index) => read(index, 0, [curvature * value])),
  };
  const sampling = { proposals: [proposal], draws: 100, stream: streamAt(1, 'saem'), monitor: UNMONITORED };
  return sampleInformation(sampling, metric, Float64Array.of(0));
}

// With n draws, the standard error is off by sd / (2 mean √n) of itself: by 6% at 70 sd² draws, and by 15% at 11 sd².
it.each([
  [0.2, 100, 100],
  [3, 200, 800],
  [7, 800, 1600],
])('with a curvature of 1 and noise of SD %d, the information takes %d to %d draws', (sd, fewest, most) => {
  const { draws, hessian } = informationFrom(1, sd);
  expect(draws).toBeGreaterThanOrEqual(fewest);
  expect(draws).toBeLessThanOrEqual(most);
  expect(Math.abs(hessian[0] - 1)).toBeLessThan((3 * sd) / Math.sqrt(draws));
});

it('gives no information that is mostly noise, or not positive definite', () => {
  expect(informationFrom(1, 50)).toBeUndefined();
  expect(informationFrom(-1, 0.2)).toBeUndefined();
});
