import { expect, it } from 'vitest';
import { better, failure } from '../../../src/estimate/nonlinear/estimates.ts';

const failedAt = (nll) => failure('the search did not settle', new Float64Array(0), nll, []);
const converged = { ...failedAt(100), status: 'converged', reason: undefined };

it.each([
  [98, 'converged'],
  [110, 'converged'],
  [Number.NaN, 'converged'],
  [80, 'failed'],
])('beside a maximum at an NLL of 100, a search that failed at %d leaves the fit %s', (nll, status) => {
  expect(better(converged, failedAt(nll)).status).toBe(status);
  expect(better(failedAt(nll), converged).status).toBe(status);
});
