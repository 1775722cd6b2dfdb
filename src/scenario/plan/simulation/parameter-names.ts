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

/** The indices to blame for an impossible matrix. Each without which the rest still fail is left out in turn. */
export function smallestFailingSet(count: number, fails: (subset: readonly number[]) => boolean): number[] {
  let kept = Array.from({ length: count }, (_, index) => index);
  for (let index = 0; index < count; index++) {
    const fewer = kept.filter((other) => other !== index);
    if (fails(fewer)) {
      kept = fewer;
    }
  }
  return kept;
}
