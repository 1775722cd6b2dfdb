import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { Model } from '../../../model/ir/model.ts';
import type { Override, RegressorPlan, Trait } from '../../../sim/plan.ts';
import { regressorsRead } from './items.ts';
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
  const possible = [
    ...model.regressors,
    ...model.covariates.filter(({ item }) => item),
    ...model.parameters.filter(({ role, value }) => role === 'direct' && value === undefined),
  ];
  return site.failAtKey(`the model has no input '${name}' to be a regressor${suggest(name, possible)}`);
}

/** The value that a regressor takes once a subject has stopped treatment or had an intercurrent event. */
export function planRegressorChange(
  name: string,
  value: number,
  site: Site,
  courses: readonly RegressorPlan[],
  model: Model,
): Override {
  const index = regressorIndex(model, name, site);
  const course = courses[index];
  if (!('times' in course)) {
    site.failAtKey(`'${name}' is given as a covariate or an item, which cannot change: give it under 'regressors'`);
  }
  if (course.linear) {
    site.failAtKey(`'${name}' is interpolated linearly, so it cannot jump to another value`);
  }
  return { index, value };
}

/** `given` are the regressors that any group states. */
export function planRegressors(
  group: FullGroup,
  top: Site,
  model: Model,
  covariates: readonly Trait[],
  given: ReadonlySet<string>,
): RegressorPlan[] {
  for (const [name, { site }] of group.regressors) {
    regressorIndex(model, name, site);
  }
  return model.regressors.map(({ name, item }) => {
    const written = group.regressors.get(name);
    if (!written) {
      const trait = covariates.findIndex((covariate) => covariate.name === name);
      if (trait >= 0) {
        return { trait };
      }
      if (item && !given.has(name)) {
        return { between: item.fallback ?? 0 };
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

/** The items that have no value but on the records and doses that carry them. The equations cannot read those. */
export function unvaluedItems(model: Model, regressors: readonly RegressorPlan[], site: Site): Set<string> {
  const unvalued = new Set(
    model.regressors.flatMap(({ name, item }, index) => {
      const hasOwn = item?.field ? item.field !== 'adm' : item?.fallback !== undefined;
      return 'between' in regressors[index] && !hasOwn ? name : [];
    }),
  );
  const equations = model.states.flatMap(({ initial, derivative }) => [initial, derivative]);
  const name = regressorsRead(model, equations, 'other').find((read) => unvalued.has(read));
  if (name !== undefined) {
    site.fail(`the model reads '${name}' between the records too: give it a value under 'covariates' or 'regressors'`);
  }
  return unvalued;
}
