import { FOCEI } from '../nonlinear/likelihood/integrator.ts';
import { createMaximumLikelihood } from '../nonlinear/maximum-likelihood.ts';
import type { EstimatorKind } from './estimator.ts';

/** First-order conditional estimation without interaction. */
export const foce = {
  label: 'foce',
  fullName: 'first-order conditional estimation without interaction (FOCE)',
  plan: () => ({ approximation: FOCEI, interaction: false }),
  create: createMaximumLikelihood,
} satisfies EstimatorKind;
