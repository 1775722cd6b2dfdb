import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { Model } from '../../../model/ir/model.ts';
import type { RegressorPlan, Trait } from '../../../sim/plan.ts';
import { planOrderedTimes } from './values.ts';
import { type FullGroup, inGroup } from './written.ts';

export function regressorIndex(model: Model, name: string, site: Site): number {
  const index = model.regressors.findIndex((regressor) => regressor.name === name);
  if (index >= 0) {
    return index;
  }
  if (model.covariates.some((covariate) => covariate.name === name)) {
    site.failAtKey(`the model has '${name}' as a covariate, so its value belongs under 'covariates'`);
  }
  const possible = [...model.regressors, ...model.parameters.filter(({ role }) => role === 'direct')];
  return site.failAtKey(`the model has no input '${name}' to be a regressor${suggest(name, possible)}`);
}

export function planRegressors(
  group: FullGroup,
  top: Site,
  model: Model,
  covariates: readonly Trait[],
): RegressorPlan[] {
  for (const [name, { site }] of group.regressors) {
    regressorIndex(model, name, site);
  }
  return model.regressors.map(({ name }) => {
    const written = group.regressors.get(name);
    if (!written) {
      const trait = covariates.findIndex((covariate) => covariate.name === name);
      if (trait >= 0) {
        return { trait };
      }
      return group.site
        .at('regressors')
        .fail(`the regressor '${name}' has no value${inGroup(group, top)}: give it one under 'regressors'`);
    }
    const { value, site } = written;
    if (typeof value === 'number') {
      return { times: [0], values: [value], linear: false };
    }
    const times = planOrderedTimes(value.times, site.at('times'));
    if (value.values.length !== times.length) {
      site.at('values').fail(`there are ${value.values.length} values, for ${times.length} times`);
    }
    return { times, values: value.values, linear: value.interpolate === 'linear' };
  });
}
