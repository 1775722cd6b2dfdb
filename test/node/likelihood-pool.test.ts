import { expect, test } from 'vitest';
import { createFitter } from '../../src/estimate/analysis.ts';
import { createLikelihoodPool } from '../../src/node/threads/likelihood-pool.ts';
import { CONTEXT, model, oral, planOf, trialOf } from '../estimate/nonlinear/support.ts';

test('a fit that other threads help with has the same bits as one made alone', async () => {
  const plan = await planOf(`${model(oral())}
parameters: {values: {ka_pop: 1.5, omega_ka: 0.4, V_pop: 30, omega_V: 0.2, Cl_pop: 3, omega_Cl: 0.3, a: 0.2, b: 0.1}}
size: 50\ntreatments: [{amount: 300, times: 0}]\noutputs: {y: {times: [0.5, 2, 6, 24]}}\nanalyses: {only: {method: focei}}`);
  const trial = trialOf(plan);
  const figures = (threadPool?) => {
    const { terms, covariance, minus2LogLikelihood } = createFitter(plan.analyses[0]).fit(trial, {
      ...CONTEXT,
      threadPool,
    });
    return { terms, covariance, minus2LogLikelihood };
  };
  const threadPool = createLikelihoodPool(2, 0);
  let leftToOthers = 0;
  // This thread dawdles until the other has started and taken some clusters.
  const watched = new WeakMap();
  const dawdling = {
    share(likelihood) {
      const own = watched.get(likelihood) ?? {
        clusterCount: likelihood.clusterCount,
        describe: () => likelihood.describe(),
        evaluateClusters(from, to) {
          if (leftToOthers === 0) {
            Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
          }
          own.evaluated += to - from;
          likelihood.evaluateClusters(from, to);
        },
      };
      watched.set(likelihood, Object.assign(own, { evaluated: 0 }));
      threadPool.share(own);
      leftToOthers += Math.max(0, own.clusterCount - own.evaluated);
    },
  };
  try {
    expect(figures(dawdling)).toEqual(figures());
    expect(leftToOthers).toBeGreaterThan(0);
  } finally {
    await threadPool.close();
  }
});
