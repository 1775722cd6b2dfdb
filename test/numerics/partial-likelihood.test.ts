import { expect, test } from 'vitest';
import { ascendingOrder } from '../../src/numerics/order.ts';
import { createPartialLikelihood } from '../../src/numerics/partial-likelihood.ts';
import reference from '../fixtures/outcomes/reference.json';

test.each(reference.events)('value, gradient and information are coxph’s, with ties and strata (%#)', (sample) => {
  const likelihood = createPartialLikelihood({
    time: new Float64Array(sample.time),
    order: ascendingOrder(new Float64Array(sample.time)),
    seen: sample.seen,
    columns: [new Float64Array(sample.arm), new Float64Array(sample.age)],
    stratum: sample.site,
  });
  const [gradient, information] = [new Float64Array(2), new Float64Array(4)];
  const value = likelihood(Float64Array.of(-0.3, 0.2), gradient, information);
  const { partial } = sample;
  expect([value, ...gradient, ...information]).toEqual(
    [partial.logLikelihood, ...partial.gradient, ...partial.information].map((number) => expect.closeTo(number, 8)),
  );
});
