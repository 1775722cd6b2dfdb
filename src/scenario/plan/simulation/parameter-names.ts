import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { Model } from '../../../model/ir/model.ts';

/** Finds the population parameter that a key, or else a value, names. */
export function parameterIndex(model: Model, name: string, site: Site, atKey = true): number {
  const index = model.parameters.findIndex((parameter) => parameter.name === name);
  if (index >= 0) {
    return index;
  }
  const has = (list: readonly { name: string }[]): boolean => list.some((named) => named.name === name);

  let reason = `the model has no parameter '${name}'${suggest(name, model.parameters)}`;
  if (has(model.covariates)) {
    reason = `'${name}' is a covariate here, so its value belongs under 'covariates' alone`;
  } else if (has(model.regressors)) {
    reason = `'${name}' is a regressor here, so its value belongs under 'regressors' alone`;
  } else if (has(model.inputs) || has(model.subjectVariables)) {
    reason = `'${name}' is an individual parameter, which the model works out${suggest(`${name}_pop`, model.parameters)}`;
  }
  return atKey ? site.failAtKey(reason) : site.fail(reason);
}

/** Leaves out, one by one, each item without which the rest still pass `holds`. */
export function smallestSubset(items: number[], holds: (subset: readonly number[]) => boolean): number[] {
  return items.reduce((kept, item) => {
    const fewer = kept.filter((other) => other !== item);
    return holds(fewer) ? fewer : kept;
  }, items);
}
