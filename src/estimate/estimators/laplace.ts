import { LAPLACE } from '../nonlinear/likelihood/integrator.ts';
import { createMaximumLikelihood } from '../nonlinear/maximum-likelihood.ts';
import type { EstimatorKind } from './estimator.ts';

/** Laplace's approximation, with the exact Hessian by the effects. */
export const laplace = {
  label: 'laplace',
  plan: () => ({ approximation: LAPLACE }),
  create: createMaximumLikelihood,
} satisfies EstimatorKind;
