import type { Estimation } from '../estimators/estimator.ts';
import type { Fit, Term } from '../fit.ts';
import { standardErrorOf } from './covariance.ts';
import type { Estimates } from './estimates.ts';
import { effectTables } from './individual/effects.ts';
import { forecast } from './individual/forecast.ts';
import { conditionalModes, type FittedSubject } from './individual/modes.ts';
import { predictionTables } from './individual/predictions.ts';
import { predictionRows } from './individual/residuals.ts';
import { objectiveOf } from './objective.ts';
import type { MethodPlan } from './plan.ts';
import type { Problem } from './problem.ts';

function termsOf({ parameters, model }: MethodPlan, estimates: Estimates): Term[] {
  const { values, estimated, marks } = estimates;
  return parameters.flatMap(({ name, scale, source, low, high }, row): Term | [] => {
    const estimate = values[row];
    const { label } = model.parameters[source];
    const named = label ? { name, label } : { name };
    if (!estimated.includes(row)) {
      const isCopy = row >= model.parameters.length;
      return isCopy ? [] : { ...named, estimate, standardError: Number.NaN, df: Number.NaN, scale, mark: 'fixed' };
    }
    const mark = marks.get(row);
    return {
      ...named,
      estimate,
      standardError: standardErrorOf(estimates, row),
      df: Infinity,
      scale,
      bounds: [low, high],
      ...(mark && { mark }),
    };
  });
}

/** Makes any estimator's estimates into a fit, which can forecast and diagnose at those values unless it failed. */
export function assembleFit(problem: Problem, { estimates, base, starts, covariateSteps }: Estimation): Fit {
  const { plan, joint } = problem.analysis;
  const { subjects, observations, rowsLeftOut } = problem.sample;
  const { status, reason, values, nll, estimated, covariance } = estimates;
  const penalty = 2 * joint.penalty(values);
  const fit: Fit = {
    status,
    reason,
    terms: termsOf(plan, estimates),
    covariance: covariance && {
      names: covariance.rows.map((row) => plan.parameters[row].name),
      matrix: covariance.matrix,
    },
    minus2LogLikelihood: 2 * nll - penalty,
    penalty,
    objective: () => objectiveOf(problem, values, nll),
    parameterCount: estimated.length,
    bicCount: subjects,
    subjects,
    observations,
    rowsLeftOut,
    base: base && assembleFit(problem, { estimates: base }),
  };
  if (status === 'failed') {
    return { ...fit, diagnose: () => ({ starts, covariateSteps }) };
  }
  let found: FittedSubject[] | undefined;
  const modes = (): FittedSubject[] => {
    found ??= conditionalModes(problem, values);
    return found;
  };
  return {
    ...fit,
    problem,
    forecast: (output, time) => forecast(problem, values, modes(), output, time),
    diagnose() {
      const observed = modes().filter(({ cluster }) => cluster !== undefined);
      const predictions = predictionRows(problem, values, observed);
      return {
        ...predictionTables(problem, values, observed, predictions),
        predictions,
        ...effectTables(problem, values, observed),
        starts,
        covariateSteps,
      };
    },
  };
}
