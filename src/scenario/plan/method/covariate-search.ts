import type { Site } from '../../../errors/site.ts';
import type { CovariateSearchPlan, PlannedParameter } from '../../../estimate/nonlinear/plan.ts';
import type { Model } from '../../../model/ir/model.ts';
import type { WrittenMethod } from '../../schema/method.ts';
import { parameterNamed } from './parameters.ts';

export function planCovariateSearch(
  written: NonNullable<WrittenMethod['covariateSearch']>,
  site: Site,
  model: Model,
  parameters: readonly PlannedParameter[],
): CovariateSearchPlan {
  const { direction = 'both', enter = 0.05, stay = 0.01 } = written;
  const unused = direction === 'forward' ? 'stay' : direction === 'backward' ? 'enter' : undefined;
  if (unused && unused in written) {
    site.at(unused).failAtKey(`'${unused}' has no effect in a ${direction} search`);
  }
  if (written.candidates.length === 0) {
    site.at('candidates').fail('list the coefficients to choose among');
  }
  const seen = new Set<number>();
  const candidates = written.candidates.map((candidate, position) => {
    const names = [candidate].flat();
    const rows = names.map((name, inner) => {
      const at: Site = site.at('candidates', position, inner);
      const row = parameterNamed(model, name, (reason) => at.fail(reason));
      const { fixed, scale, low, high } = parameters[row];
      if (fixed) {
        at.fail(`'${name}' is fixed, so it cannot be a candidate`);
      }
      if (scale.kind !== 'identity' || low > 0 || high < 0) {
        at.fail(`'${name}' cannot be 0, as a candidate is while it is left out`);
      }
      if (seen.has(row)) {
        at.fail(`'${name}' is listed twice`);
      }
      seen.add(row);
      return row;
    });
    return { name: names.join(', '), parameters: rows };
  });
  return {
    candidates,
    forward: direction === 'backward' ? undefined : enter,
    backward: direction === 'forward' ? undefined : stay,
  };
}
