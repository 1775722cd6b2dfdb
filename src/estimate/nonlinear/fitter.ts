import { InputError } from '../../errors/input-error.ts';
import type { Trial } from '../../trial/trial.ts';
import { estimateByBayes } from '../bayes/estimator.ts';
import { FAILURES, HELP_PAGE } from '../failures.ts';
import type { Fit, FitContext, Fitter } from '../fit.ts';
import type { Position } from '../monitor.ts';
import { refineBySaem } from '../saem/estimator.ts';
import { assembleFit } from './assemble.ts';
import { ACTS_IN_ONE_ARM } from './averaging.ts';
import { DataMismatch } from './data/columns.ts';
import { locateTrouble } from './diagnosis.ts';
import { failure } from './estimates.ts';
import { evaluateAtStart } from './evaluate.ts';
import { startOf } from './history.ts';
import { MOST_NODES } from './likelihood/quadrature.ts';
import { createMaximumLikelihood, type Start } from './maximum-likelihood.ts';
import type { MethodPlan } from './plan.ts';
import { type Analysis, compileAnalysis, initialValues, type Problem, poseProblem } from './problem.ts';
import { doTracesMatter, TRACE } from './traces.ts';

/** A way to estimate. `assembleFit` makes what it finds into a fit. */
export type Estimator = (problem: Problem, start: Start, context: FitContext) => Fit;

function createEstimator({ plan }: Analysis): Estimator {
  const { bayes } = plan;
  if (bayes) {
    return (problem, start, context) => estimateByBayes(bayes, problem, start, context);
  }
  const estimate = createMaximumLikelihood();
  return (problem, start, context) => {
    const estimation = estimate(problem, start, context.restartFrom);
    const { reason, values } = estimation.estimates;
    if (reason === ACTS_IN_ONE_ARM && !plan.binding.simulated) {
      throw new InputError(reason, plan.binding.place);
    }
    const trouble =
      reason === FAILURES.notFinite && !plan.binding.simulated ? locateTrouble(problem, values) : undefined;
    if (trouble) {
      const message = `the model cannot be fitted to these data from any start that was tried: ${trouble} (see ${HELP_PAGE})`;
      throw new InputError(message, plan.binding.place);
    }
    if (plan.method !== 'saem') {
      return assembleFit(problem, estimation);
    }
    return assembleFit(problem, { ...estimation, estimates: refineBySaem(problem, estimation.estimates, context) });
  };
}

/** Before any position is known, no term has an estimate. */
function unfinishedFit(problem: Problem, position?: Position): Fit {
  const { values = initialValues(problem.analysis.plan), cost = Number.NaN, active = [] } = position ?? {};
  const fit = assembleFit(problem, { estimates: failure('it was interrupted', values, cost, active) });
  return position ? fit : { ...fit, terms: [] };
}

/** An analysis with its estimator. */
interface Method {
  readonly analysis: Analysis;
  fit(problem: Problem, context: FitContext): Fit;
}

function compileMethod(plan: MethodPlan): Method {
  const analysis = compileAnalysis(plan);
  const estimate = createEstimator(analysis);
  let start: Start | undefined;
  return {
    analysis,
    fit(problem, context): Fit {
      if (plan.evaluateOnly) {
        return evaluateAtStart({ ...problem, analysis }, context);
      }
      start ??= problem.monitor.stage('history', () => startOf(analysis));
      return estimate({ ...problem, analysis }, start, context);
    },
  };
}

/** Compiles the analysis once. Values in a file that do not fit the model are an InputError. */
export function createMethodFitter(plan: MethodPlan): Fitter {
  const quick = compileMethod(plan.tolerances.absolute === undefined ? { ...plan, trace: TRACE } : plan);
  const { analysis } = quick;
  let strict: Method | undefined;
  /** A fit that ignores traces of the states stands only if they make no difference where it ends. */
  const fitChecked = (problem: Problem, context: FitContext): Fit => {
    const mayHaveTraces = analysis.plan.trace && problem.sample.units.some((unit) => analysis.joint.isStepwise(unit));
    if (!mayHaveTraces) {
      return quick.fit(problem, context);
    }
    strict ??= compileMethod(plan);
    try {
      const fit = quick.fit(problem, context);
      if (!doTracesMatter(problem, strict.analysis.joint, fit)) {
        return fit;
      }
    } catch (error) {
      // A refusal may be due to a lost trace too.
      if (!(error instanceof InputError)) {
        throw error;
      }
    }
    return strict.fit(problem, context);
  };
  return {
    fit(trial: Trial, context: FitContext): Fit {
      let problem: Problem;
      try {
        problem = { ...poseProblem(analysis, trial, context.seed), crew: context.crew };
      } catch (error) {
        if (!(error instanceof DataMismatch)) {
          throw error;
        }
        if (!plan.binding.simulated) {
          throw new InputError(error.message, plan.binding.place);
        }
        const counts = { parameterCount: 0, bicCount: 0, subjects: 0, observations: 0, rowsLeftOut: 0 };
        return { status: 'failed', reason: error.reason, terms: [], minus2LogLikelihood: Number.NaN, ...counts };
      }
      if (problem.sample.units.length === 0) {
        return assembleFit(problem, {
          estimates: failure('there are no observations to fit', initialValues(plan), Number.NaN, []),
        });
      }
      if (problem.sample.units.some(({ effectCount }) => plan.nodes ** effectCount > MOST_NODES)) {
        const limit = `the limit of ${MOST_NODES.toLocaleString('en')} nodes for one subject`;
        throw new InputError(
          `with the effects of every occasion, 'nodes' is past ${limit}; use fewer, or method: laplace`,
          plan.binding.place,
        );
      }
      if (plan.evaluateOnly) {
        return fitChecked(problem, context);
      }
      const monitor = context.monitor?.((position) => unfinishedFit(problem, position)) ?? problem.monitor;
      return fitChecked({ ...problem, monitor }, context);
    },
  };
}
