import { InputError } from '../../errors/input-error.ts';
import type { Estimation, Estimator } from '../estimators/estimator.ts';
import { FAILURES, HELP_PAGE } from '../failures.ts';
import { diagnoseNonFinite } from './diagnosis.ts';
import type { MethodPlan } from './plan.ts';
import { maximize } from './search/maximize.ts';
import { withAveraging } from './wrappers/averaging.ts';
import { withCovariateSearch } from './wrappers/covariate-search.ts';
import { remembering } from './wrappers/remembering.ts';
import { withMoreStarts } from './wrappers/starts.ts';

const maximizeLikelihood: Estimator = (target, initial) => ({ estimates: maximize(target, initial) });

/** Maximises the likelihood under the plan's approximation, with the averaging, selection and starts that it asks for. */
export function createMaximumLikelihood({ averaging, covariateSearch, binding }: MethodPlan): Estimator {
  const selecting = covariateSearch && withCovariateSearch(maximizeLikelihood, covariateSearch);
  const averaged = averaging && withAveraging(maximizeLikelihood, averaging);
  const estimate = withMoreStarts(selecting ?? averaged ?? remembering(maximizeLikelihood));
  return (target, initial, context): Estimation => {
    const estimation = estimate(target, initial, context);
    const { reason, values } = estimation.estimates;
    // In a simulated trial this is one failed fit among many. In a file it is bad input, which the user can mend.
    const diagnosis = reason === FAILURES.notFinite && !binding.simulated && diagnoseNonFinite(target.problem, values);
    if (diagnosis) {
      const message = `the model cannot be fitted to these data from any start that was tried: ${diagnosis} (see ${HELP_PAGE})`;
      throw new InputError(message, binding.place);
    }
    return estimation;
  };
}
