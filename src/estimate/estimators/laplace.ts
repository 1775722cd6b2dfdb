import { LAPLACE } from '../nonlinear/likelihood/integrator.ts';
import { createMaximumLikelihood } from '../nonlinear/maximum-likelihood.ts';
import type { EstimatorKind } from './estimator.ts';
import { INTERACTION_KEYS, planInteraction, type WrittenInteraction } from './interaction.ts';

/** Laplace's approximation, with the exact Hessian by the effects. */
export const laplace = {
  label: 'laplace',
  fullName: "Laplace's approximation",
  keys: INTERACTION_KEYS,
  plan: (written: WrittenInteraction) => ({ approximation: LAPLACE, ...planInteraction(written, 'laplace') }),
  create: createMaximumLikelihood,
} satisfies EstimatorKind;
