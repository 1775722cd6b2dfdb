import { createEvaluator } from '../../src/conduct/evaluator.ts';
import { createPlannedTrials } from '../../src/conduct/planned-trials.ts';
import { createFitter } from '../../src/estimate/analysis.ts';
import { scenarioFromObject } from '../../src/node/load.ts';
import { prepareSimulation } from '../../src/sim/simulator.ts';

export async function planOf(written) {
  const scenario = await scenarioFromObject(written, '.', { command: 'run' });
  return scenario.plan(scenario.points[0]);
}

/** A new simulator and evaluator, as a function from a replicate's number to a copy of its trial and findings. */
export function replicator(plan, seed: number, batchSize?: number) {
  const { simulation } = plan.source;
  const simulate = createPlannedTrials(simulation, prepareSimulation(simulation, seed), seed, batchSize);
  const evaluator = createEvaluator(plan.evaluation, plan.analyses.map(createFitter), { intervals: false });
  return (replicate: number) => {
    const { reserve, ...simulated } = simulate(replicate);
    const findings = evaluator.evaluate(simulated.trial, { seed, replicate }, reserve);
    const fits = findings.fits.map(({ status, reason, terms, minus2LogLikelihood }) => {
      return { status, reason, terms, minus2LogLikelihood };
    });
    // Cloning also shows that the trial is plain data.
    return structuredClone({ ...simulated, ...findings, fits });
  };
}
