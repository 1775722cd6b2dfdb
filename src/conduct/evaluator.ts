import type { FitContext, Fitter } from '../estimate/fit.ts';
import type { EvaluationPlan } from '../outcomes/plan.ts';
import type { ReplicateResult } from '../outcomes/replicate-result.ts';
import type { Trial } from '../trial/trial.ts';
import { LookAnalysis } from './look-analysis.ts';
import { RunningTrial } from './running-trial.ts';

export interface Evaluator {
  /** `planned` holds every subject whom the plan would enrol, each followed to the end. */
  evaluate(planned: Trial, context: FitContext): ReplicateResult;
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
    evaluate(planned, context) {
      const setting = { plan, fitters, trial: planned, context };
      const obeying = new RunningTrial(plan, planned, { futility: 'obeyed', intervals });
      const ignoring = plan.looks?.alsoIgnoringFutility
        ? new RunningTrial(plan, planned, { futility: 'ignored', intervals })
        : undefined;
      while (!obeying.result || (ignoring && !ignoring.result)) {
        let analysis: LookAnalysis | undefined;
        for (const trial of [obeying, ignoring]) {
          if (trial && !trial.result) {
            const cutoff = trial.nextCutoff();
            analysis = analysis?.isAt(cutoff) ? analysis : new LookAnalysis(setting, cutoff);
            trial.takeLook(analysis);
          }
        }
      }
      return ignoring ? { ...obeying.result, ignoringFutility: ignoring.result?.comparisons } : obeying.result;
    },
  };
}
