import { InputError } from '../../errors/input-error.ts';
import type { Trial } from '../../trial/trial.ts';
import { estimatorNamed } from '../estimators/table.ts';
import type { Fit, FitContext, Fitter } from '../fit.ts';
import type { Position } from '../monitor.ts';
import { assembleFit } from './assemble.ts';
import { DataMismatch } from './data/columns.ts';
import { failure } from './estimates.ts';
import { evaluateAtStart } from './evaluate.ts';
import { type Start, startOf } from './history.ts';
import { MOST_NODES, NODE_LIMIT } from './likelihood/quadrature.ts';
import type { MethodPlan } from './plan.ts';
import {
  type Analysis,
  compileAnalysis,
  initialValues,
  type Problem,
  poseProblem,
  rowsOf,
  targetOf,
} from './problem.ts';
import { doTracesMatter, TRACE } from './traces.ts';

/** The rows of the parameter table on which the trial or its history depends. */
const rowsInUse = ({ sample, analysis }: Problem): number[] => rowsOf([...sample.clusters, ...analysis.history]);

/** Before any position is known, no term has an estimate. */
function unfinishedFit(problem: Problem, position?: Position): Fit {
  const { values = initialValues(problem.analysis.plan), nll = Number.NaN, active = [] } = position ?? {};
  const fit = assembleFit(problem, { estimates: failure('it was interrupted', values, nll, active) });
  return position ? fit : { ...fit, terms: [] };
}

/** An analysis with its estimator. */
interface Method {
  readonly analysis: Analysis;
  fit(problem: Problem, context: FitContext): Fit;
}

function compileMethod(plan: MethodPlan): Method {
  // A stream may have dozens of parameters. Where none moves, holding them all spares the derivatives by each.
  const holdsAll =
    plan.evaluateOnly && plan.model.records && !plan.history && !plan.averaging && !estimatorNamed(plan.method).nllAt;
  const free = plan.parameters.flatMap(({ fixed }, row) => (fixed ? [] : row));
  const analysis = compileAnalysis(
    holdsAll ? { ...plan, parameters: plan.parameters.map((one) => ({ ...one, fixed: true })) } : plan,
  );
  const estimate = estimatorNamed(plan.method).create(plan, plan.options);
  let start: Start | undefined;
  return {
    analysis,
    fit(posed, context): Fit {
      const problem = { ...posed, analysis };
      if (plan.evaluateOnly) {
        return evaluateAtStart(problem, context, holdsAll ? free : rowsInUse(problem));
      }
      start ??= problem.monitor.stage('history', () => startOf(analysis));
      const { values, inert } = start;
      const active = rowsInUse(problem).filter((row) => !inert.includes(row));
      const initial = plan.parameters.map(({ name, low, high }, row) => {
        const restart = context.restartFrom?.terms.find((term) => term.name === name)?.estimate ?? Number.NaN;
        return active.includes(row) && restart >= low && restart <= high ? restart : values[row];
      });
      const estimation = estimate(targetOf(problem, active), Float64Array.from(initial), context);
      const fit = assembleFit(problem, estimation);
      return estimation.amend?.(fit) ?? fit;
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
    const mayHaveTraces =
      analysis.plan.trace && problem.sample.clusters.some((cluster) => analysis.joint.isStepwise(cluster));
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
        problem = { ...poseProblem(analysis, trial, context.seed), threadPool: context.threadPool };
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
      if (problem.sample.clusters.length === 0) {
        return assembleFit(problem, {
          estimates: failure('there are no observations to fit', initialValues(plan), Number.NaN, []),
        });
      }
      if (problem.sample.clusters.some(({ effectCount }) => plan.approximation.nodes ** effectCount > MOST_NODES)) {
        throw new InputError(
          `with the effects of every occasion, 'nodes' is past ${NODE_LIMIT}; use fewer, or method: laplace`,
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
