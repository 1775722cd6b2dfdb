import { createEvaluator } from '../conduct/evaluator.ts';
import { createFitter } from '../estimate/analysis.ts';
import type { ThreadPool } from '../estimate/nonlinear/likelihood/thread-pool.ts';
import { fitResult } from '../result/fit-result.ts';
import type { PointPlan, Scenario } from '../scenario/scenario.ts';
import type { Trial } from '../trial/trial.ts';
import { type Following, followFits } from './fit-monitor.ts';
import { predictiveCheck } from './predictive-check.ts';
import { VERSION } from './version.ts';

export interface FitOptions extends Following {
  /** The threads that share the work of each likelihood. Without them the calling thread does it all. */
  readonly threadPool?: ThreadPool;
}

export function realTrial({ source }: PointPlan): Trial {
  if (source.kind !== 'data') {
    throw new Error('a fit needs real data');
  }
  return source.trial;
}

/** Analyses the scenario's real trial once, by the code that analyses a replicate. */
export function fitScenario(
  scenario: Scenario,
  { threadPool, ...following }: FitOptions,
): ReturnType<typeof fitResult> {
  const plan = scenario.plan(scenario.points[0]);
  const follow = followFits(following);
  const fitters = plan.analyses.map((analysis) => follow(analysis.name, createFitter(analysis)));
  const evaluator = createEvaluator(plan.evaluation, fitters, { intervals: true });
  const { seed } = scenario;
  const replicateResult = evaluator.evaluate(realTrial(plan), { seed, replicate: 0, threadPool });
  const diagnostics = replicateResult.fits.map((fit) => ({
    ...fit.diagnose?.(),
    predictiveCheck: predictiveCheck(fit, seed),
  }));
  return fitResult(scenario, { version: VERSION, plan, replicateResult, diagnostics });
}
