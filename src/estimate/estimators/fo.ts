import { FIRST_ORDER } from '../nonlinear/likelihood/integrator.ts';
import { createMaximumLikelihood } from '../nonlinear/maximum-likelihood.ts';
import type { EstimatorKind } from './estimator.ts';

/** The first-order method, which linearises the model where the random effects are zero. */
export const fo = {
  label: 'fo',
  fullName: 'the first-order method (FO)',
  plan(_, site, { model, notNormal }) {
    if (notNormal !== undefined && model.effects.length > 0) {
      const why = `method: fo needs normal errors and no censoring, which '${notNormal}' does not have`;
      site.at('method').fail(`${why}; use method: laplace`);
    }
    return { approximation: FIRST_ORDER, interaction: false };
  },
  create: createMaximumLikelihood,
} satisfies EstimatorKind;
