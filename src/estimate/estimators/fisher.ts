import { listed } from '../../keys/variants.ts';
import { createExpectation } from '../fisher/estimator.ts';
import { FIRST_ORDER } from '../nonlinear/likelihood/integrator.ts';
import type { EstimatorKind } from './estimator.ts';

/** Fits nothing: gives the standard errors that the design's expected information has at the true values. */
export const fisher = {
  label: 'fisher',
  fullName: 'the expected Fisher information',
  refuses: ['averageOver', 'covariateSearch', 'starts', 'history'],
  expected: true,
  plan(_, site, { model, parameters, binding, hasInitial, hasTruth }) {
    const refuse = (why: string): never => site.at('method').fail(`method: fisher ${why}`);
    if (!binding.simulated) {
      refuse("is for a simulated design, in 'trialsim run'; to fit data, use method: focei");
    }
    const discrete = model.observations.find(({ type }, at) => binding.observations[at] && type !== 'continuous');
    if (discrete) {
      refuse(`needs continuous outputs, and '${discrete.name}' is discrete (${discrete.type}); use method: laplace`);
    }
    const latent = model.covariates.find(({ probabilities }, at) => probabilities && !binding.covariates[at]);
    if (latent || model.penalty !== undefined) {
      refuse(`cannot take ${latent ? `the mixture over '${latent.name}'` : "the model's prior"}; use method: focei`);
    }
    const free = parameters.filter(({ fixed }) => !fixed);
    const overruled = free.find(({ name }) => hasInitial(name) && hasTruth(name));
    if (overruled) {
      const why = `method: fisher works at the true values, so '${overruled.name}' has no starting value`;
      site.at('initial', overruled.name).failAtKey(why);
    }
    const unknown = free.filter(
      ({ name, initial }) => Number.isNaN(initial) || (hasTruth(name) === false && !hasInitial(name)),
    );
    if (unknown.length > 0) {
      const names = unknown.map(({ name }) => `'${name}'`);
      refuse(
        `works at the true values, and has no one value within range for ${listed(names, 'and')}; give it under 'initial' or 'fixed', or make a difference between groups a covariate's effect`,
      );
    }
    return { approximation: FIRST_ORDER, options: free.flatMap(({ name, source }) => (hasTruth(name) ? source : [])) };
  },
  create: createExpectation,
} satisfies EstimatorKind<readonly number[]>;
