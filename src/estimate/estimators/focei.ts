import { FOCEI } from '../nonlinear/likelihood/integrator.ts';
import { createMaximumLikelihood } from '../nonlinear/maximum-likelihood.ts';
import type { EstimatorKind } from './estimator.ts';

/** First-order conditional estimation with interaction. */
export const focei = {
  label: 'focei',
  fullName: 'first-order conditional estimation with interaction (FOCEI)',
  plan: () => ({ approximation: FOCEI }),
  create: createMaximumLikelihood,
} satisfies EstimatorKind;
