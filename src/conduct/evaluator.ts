import type { FitContext, Fitter } from '../estimate/fit.ts';
import { remembered } from '../numerics/cache.ts';
import { type TestPlan, testsOf } from '../outcomes/comparisons/decide.ts';
import { DataCut, type Setting } from '../outcomes/data-cut.ts';
import type { EvaluationPlan } from '../outcomes/plan.ts';
import type { ReplicateResult } from '../outcomes/replicate-result.ts';
import type { Trial } from '../trial/trial.ts';
import type { Reserve } from './enrolment.ts';
import { LookAnalysis } from './look-analysis.ts';
import { RunningTrial } from './running-trial.ts';

export interface Evaluator {
  /** `planned` holds every subject whom the plan would enrol, each followed to the end. Rules take more from `reserve`. */
  evaluate(planned: Trial, context: FitContext, reserve?: Reserve): ReplicateResult;
}

/**
 * Takes trial after trial, simulated or real, through its looks. Where the plan asks for it, each trial is also
 * conducted with its futility bounds ignored, and the two share a look's analyses for as long as their data agree.
 */
export function createEvaluator(
  plan: EvaluationPlan,
  fitters: readonly Fitter[],
  { intervals }: { readonly intervals: boolean },
): Evaluator {
  return {
    evaluate(planned, context, reserve) {
      const settings = new Map<Trial, Setting>();
      // A rule that adds subjects makes another trial, with outcomes of its own.
      const settingOf = (trial: Trial): Setting =>
        remembered(settings, trial, () => ({ plan, fitters, trial, context, finalOutcomes: new Map() }));
      const obeying = new RunningTrial(plan, planned, { futility: 'obeyed', intervals, context, reserve });
      const ignoring = plan.looks?.alsoIgnoringFutility
        ? new RunningTrial(plan, planned, { futility: 'ignored', intervals, context, reserve })
        : undefined;
      while (!obeying.hasEnded || (ignoring && !ignoring.hasEnded)) {
        let analysis: LookAnalysis | undefined;
        for (const running of [obeying, ignoring]) {
          if (running && !running.hasEnded) {
            const cutoff = running.nextCutoff();
            if (!analysis?.isAt(cutoff)) {
              analysis = new LookAnalysis(settingOf(running.subjects), cutoff);
            }
            running.takeLook(analysis);
          }
        }
      }
      const result = obeying.result();
      if (result.adaptation && plan.adapt?.selected.comparisons.length) {
        const unadapted = new DataCut(settingOf(planned), obeying.course?.plannedEnd());
        Object.assign(result.adaptation, { unadapted: estimatesOf(unadapted) });
      }
      return ignoring ? Object.assign(result, { ignoringFutility: ignoring.decisions() }) : result;
    },
  };
}

/** The estimates that selection can bias, on these data. */
function estimatesOf(cut: DataCut): number[][] {
  const { comparisons = [], steps = [] } = cut.plan.adapt?.selected ?? {};
  cut.take(steps);
  return comparisons.map((index) =>
    testsOf(cut.plan.comparisons[index] as TestPlan, cut).map(({ estimate }) => estimate),
  );
}
