/** What any thread does for the bootstrap and for SIR. Each result depends on its draw's number alone. */

import { InputError } from '../../errors/input-error.ts';
import { createFitter } from '../../estimate/analysis.ts';
import type { Fit, Fitter } from '../../estimate/fit.ts';
import { refittedTerms, resampledTrial } from '../../estimate/uncertainty/bootstrap.ts';
import { compileLikelihood, type LikelihoodPlan } from '../../estimate/uncertainty/sir.ts';
import type { Unit } from '../../estimate/uncertainty/units.ts';
import { streamAt } from '../../numerics/random.ts';
import { DataCut } from '../../outcomes/data-cut.ts';
import type { Step } from '../../outcomes/plan.ts';
import type { PointPlan } from '../../scenario/scenario.ts';
import type { Trial } from '../../trial/trial.ts';
import { compiledFor } from '../compiled.ts';

export interface DrawsTask {
  /** Names what is compiled, among all that this process compiles. */
  readonly key: string;
  /** The numbers of the draws to make. */
  readonly draws: readonly number[];
}

export interface BootstrapTask extends DrawsTask {
  /** Its analyses are as `forResamples` gives them. */
  readonly plan: Pick<PointPlan, 'analyses' | 'evaluation'>;
  readonly trial: Trial;
  readonly seed: number;
  readonly analysis: number;
  /** The analysis, after the outcomes and the other analyses that it reads. */
  readonly steps: readonly Step[];
  readonly strata: readonly (readonly Unit[])[];
  /** Each analysis's fit to the real trial, to start from. */
  readonly originals: readonly Pick<Fit, 'terms'>[];
}

export interface LikelihoodTask extends DrawsTask {
  readonly likelihood: LikelihoodPlan;
  /** For each draw: the parameters' values, if they are allowed. */
  readonly values: readonly (Float64Array | undefined)[];
}

function warmFitters({ plan, steps, originals }: BootstrapTask): Fitter[] {
  const fitters: Fitter[] = [];
  for (const { index } of steps.filter(({ kind }) => kind === 'analysis')) {
    const fitter = createFitter(plan.analyses[index]);
    fitters[index] = { fit: (trial, context) => fitter.fit(trial, { ...context, restartFrom: originals[index] }) };
  }
  return fitters;
}

/** For each draw, the refit's estimates or why it failed. */
export function refitResamples(task: BootstrapTask): (Float64Array | string)[] {
  const { plan, seed, analysis, steps, strata, originals } = task;
  const fitters = compiledFor(task.key, () => warmFitters(task));
  const stream = streamAt(seed, 'bootstrap');
  return task.draws.map((draw) => {
    const trial = resampledTrial(task.trial, strata, stream, draw);
    const cut = new DataCut({ plan: plan.evaluation, fitters, trial, context: { seed, replicate: draw + 1 } });
    try {
      cut.take(steps);
    } catch (error) {
      // What would be bad input in the user's file is one failed fit in a file that we drew.
      if (error instanceof InputError) {
        return error.reason;
      }
      throw error;
    }
    return refittedTerms(cut.fits[analysis], originals[analysis].terms);
  });
}

/** For each draw, the log-likelihood, which is -Infinity where the model has none. */
export function evaluateLikelihoods({ key, draws, likelihood, values }: LikelihoodTask): number[] {
  const nllAt = compiledFor(key, () => compileLikelihood(likelihood));
  return values.map((own, at) => {
    const nll = own ? nllAt(own, draws[at]) : Number.NaN;
    return Number.isFinite(nll) ? -nll : -Infinity;
  });
}
