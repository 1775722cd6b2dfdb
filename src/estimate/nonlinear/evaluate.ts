import { InputError } from '../../errors/input-error.ts';
import { FAILURES } from '../failures.ts';
import type { Fit, FitContext } from '../fit.ts';
import { exactCostAt } from '../saem/exact-cost.ts';
import { assembleFit } from './assemble.ts';
import { locateTrouble } from './diagnosis.ts';
import { activeRows } from './maximum-likelihood.ts';
import { initialValues, marginalOf, type Problem } from './problem.ts';

/** Estimates nothing: gives the fit at the plan's starting values, with the likelihood that its method would report. */
export function evaluateAtStart(problem: Problem, context: FitContext): Fit {
  const { plan } = problem.analysis;
  const values = initialValues(plan);
  const likelihood = marginalOf(problem);
  const isSampled = plan.method === 'saem' && !likelihood.exact;
  const cost = isSampled
    ? exactCostAt(problem, values, context)
    : likelihood.evaluateAtBestModes(values, values.slice());
  if (!Number.isFinite(cost)) {
    const trouble = locateTrouble(problem, values);
    throw new InputError(trouble ? `${FAILURES.notFinite}: ${trouble}` : FAILURES.notFinite, plan.binding.place);
  }
  const estimated = activeRows(problem, { values, inert: [] });
  return assembleFit(problem, { estimates: { status: 'converged', values, cost, estimated, marks: new Map() } });
}
