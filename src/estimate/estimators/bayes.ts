import { estimateByBayes } from '../bayes/estimator.ts';
import { BAYES_KEYS, type WrittenBayes } from '../bayes/keys.ts';
import type { BayesPlan } from '../bayes/plan.ts';
import { planBayes } from '../bayes/planner.ts';
import { LAPLACE } from '../nonlinear/likelihood/integrator.ts';
import type { EstimatorKind } from './estimator.ts';

/** The posterior, by the no-U-turn sampler. Its chains start about the mode under Laplace's approximation. */
export const bayes = {
  label: 'bayes',
  fullName: 'sampling the posterior with the no-U-turn sampler (NUTS)',
  keys: BAYES_KEYS,
  refuses: ['averageOver', 'covariateSearch', 'starts'],
  bayesian: true,
  parametersNamed: ({ priors = {}, priorFrom }: WrittenBayes) => [...Object.keys(priors), ...(priorFrom?.terms ?? [])],
  plan: (written: WrittenBayes, site, context) => ({
    approximation: LAPLACE,
    options: planBayes(written, site, context),
  }),
  create: (_, options) => (target, initial, context) => estimateByBayes(options, target, initial, context),
} satisfies EstimatorKind<BayesPlan>;
