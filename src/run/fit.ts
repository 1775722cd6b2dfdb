import { createEvaluator } from '../conduct/evaluator.ts';
import { createFitter } from '../estimate/analysis.ts';
import type { Fitter } from '../estimate/fit.ts';
import type { ThreadPool } from '../estimate/nonlinear/likelihood/thread-pool.ts';
import type { ReplicateResult } from '../outcomes/replicate-result.ts';
import { fitResult } from '../result/fit-result.ts';
import type { PointPlan, Scenario } from '../scenario/scenario.ts';
import type { Trial } from '../trial/trial.ts';
import { covariateEffects } from './checks/covariate-effects.ts';
import { predictiveChecks } from './checks/predictive-check.ts';
import { type Following, followFits } from './fit-monitor.ts';
import type { RunHost } from './host.ts';
import { withUncertainty } from './uncertainty/uncertainty.ts';
import { VERSION } from './version.ts';

export interface FitOptions extends Following {
  /** The threads that share the work of each likelihood. Without them the calling thread does it all. */
  readonly threadPool?: ThreadPool;
  /** Where the draws of the bootstrap and SIR are made, and on how many threads. */
  readonly host: RunHost;
  readonly threads: number;
}

export function realTrial({ source }: PointPlan): Trial {
  if (source.kind !== 'data') {
    throw new Error('a fit needs real data');
  }
  return source.trial;
}

/** Analyses the scenario's real trial once, by the code that analyses a replicate. */
export async function fitScenario(
  scenario: Scenario,
  { threadPool, host, threads, ...following }: FitOptions,
): Promise<ReturnType<typeof fitResult>> {
  const plan = scenario.plan(scenario.points[0]);
  const { seed } = scenario;
  const trial = realTrial(plan);
  const { follow, logDraws } = followFits(following);
  const evaluate = (fitters: readonly Fitter[]): ReplicateResult =>
    createEvaluator(plan.evaluation, fitters, { intervals: true }).evaluate(trial, { seed, replicate: 0, threadPool });
  const began = performance.now();
  let replicateResult = evaluate(plan.analyses.map((analysis) => follow(analysis.name, createFitter(analysis))));
  if (plan.analyses.some(({ uncertainty }) => uncertainty)) {
    const means = { host, threads, fittingMs: performance.now() - began, logDraws };
    const fits = await withUncertainty({ plan, trial, seed, fits: replicateResult.fits }, means);
    // The comparisons are made again, with the draws' standard errors.
    replicateResult = evaluate(fits.map((fit) => ({ fit: () => fit })));
  }
  const diagnostics = replicateResult.fits.map((fit) => ({
    ...fit.diagnose?.(),
    ...predictiveChecks(fit, seed),
    covariateEffects: covariateEffects(fit),
  }));
  return fitResult(scenario, { version: VERSION, plan, replicateResult, diagnostics });
}
