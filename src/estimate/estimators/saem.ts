import { EXPECTED_INFORMATION } from '../nonlinear/likelihood/integrator.ts';
import { createMaximumLikelihood } from '../nonlinear/maximum-likelihood.ts';
import { refineBySaem } from '../saem/estimator.ts';
import { exactNllAt } from '../saem/exact-nll.ts';
import type { Estimator, EstimatorKind } from './estimator.ts';
import { INTERACTION_KEYS, planInteraction, type WrittenInteraction } from './interaction.ts';

/** Stochastic approximation EM, from the maximum of an approximate likelihood on to that of the exact one. */
export const saem = {
  label: 'saem',
  fullName: 'stochastic approximation EM (SAEM)',
  // These compare maximised likelihoods, which must be free of Monte Carlo error.
  refuses: ['averageOver', 'covariateSearch'],
  keys: INTERACTION_KEYS,
  plan: (written: WrittenInteraction) => ({ approximation: EXPECTED_INFORMATION, ...planInteraction(written, 'saem') }),
  create(plan): Estimator {
    const approximate = createMaximumLikelihood(plan);
    return (target, initial, context) => {
      const first = approximate({ ...target, isPreliminary: true }, initial, context);
      return { ...first, estimates: refineBySaem(target.problem, first.estimates, context) };
    };
  },
  nllAt: exactNllAt,
} satisfies EstimatorKind;
