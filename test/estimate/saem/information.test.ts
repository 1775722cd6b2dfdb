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

/** A cluster with even weights, whose draws have curvatures of the given mean and SD. It counts its draws. */
function proposalWith(mean, sd) {
  return {
    cluster: { weight: 1, parameters: [0] },
    density: { joint: { penalty: () => 0 } },
    drawn: 0,
    drawPairs(random, pairs) {
      this.drawn += 2 * pairs;
      return Array.from({ length: 2 * pairs }, () => mean + sd * random.normal());
    },
    weigh: (draws, [value], _, read) => draws.map((curvature, index) => read(index, 0, [curvature * value])),
  };
}

function informationOf(proposals) {
  const sampling = { proposals, draws: 100, stream: streamAt(1, 'saem'), monitor: UNMONITORED };
  return sampleInformation(sampling, metric, Float64Array.of(0));
}

const informationFrom = (mean, sd) => informationOf([proposalWith(mean, sd)]);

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

// With even draws, the largest sample would leave an error of 20 / (2 √1600) = 25%.
it.each([20, 200])('gives further draws to the one noisy cluster among %d', (count) => {
  const proposals = Array.from({ length: count }, (_, at) => proposalWith(1 / count, at === 7 ? 20 : 0.01));
  const { hessian } = informationOf(proposals);
  expect(proposals[7].drawn).toBeGreaterThan(10 * proposals[0].drawn);
  expect(Math.abs(hessian[0] - 1)).toBeLessThan((3 * 20) / Math.sqrt(proposals[7].drawn));
});
