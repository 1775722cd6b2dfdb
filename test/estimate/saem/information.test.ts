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

// With n draws, the standard error is off by sd / (2 mean √n) of itself.
it.each([
  [0.2, 100],
  [1.6, 400],
  [7, 1600],
])('with a curvature of 1 and noise of SD %d, the information takes %d draws', (sd, draws) => {
  const information = informationFrom(1, sd);
  expect(information.draws).toBe(draws);
  expect(Math.abs(information.hessian[0] - 1)).toBeLessThan((3 * sd) / Math.sqrt(draws));
});

it('gives no information that is mostly noise, or not positive definite', () => {
  expect(informationFrom(1, 50)).toBeUndefined();
  expect(informationFrom(-1, 0.2)).toBeUndefined();
});
