import type { Fit, FitContext, Fitter } from '../estimate/fit.ts';
import type { Column, Trial } from '../trial/trial.ts';
import type { EvaluationPlan, OutcomePlan, Step } from './plan.ts';
import { type Sample, samplesOf } from './samples.ts';
import { isPerOccasion, outcomeColumn } from './values/outcome.ts';

/** A trial as it is known at some moment. */
export interface View {
  readonly trial: Trial;
  /** At a look: the time of each subject's own up to which all that was planned has happened. */
  readonly settled?: Float64Array;
}

/** A larger model whose −2 log-likelihood is this far above a nested one's has missed its optimum. */
const WORSE = 1e-3;

/** The outcomes and fits of one view of a trial, worked out step by step. */
export class Examination {
  /** With the outcomes so far. */
  trial: Trial;
  readonly fits: Fit[] = [];
  /** The outcomes that nobody has because a fit failed, with the reason. */
  readonly failures = new Map<string, string>();
  private readonly samples = new Map<string, Sample[]>();
  private readonly done = new Set<string>();

  constructor(
    readonly plan: EvaluationPlan,
    private readonly fitters: readonly Fitter[],
    private readonly view: View,
    private readonly context: FitContext,
  ) {
    this.trial = view.trial;
  }

  /** Takes those of the steps that have not been taken. */
  take(steps: readonly Step[]): void {
    for (const step of steps) {
      if (step.kind === 'analysis') this.fits[step.index] ??= this.fit(step.index, step.nested);
      else if (!this.done.has(this.plan.outcomes[step.index].name)) this.addOutcome(this.plan.outcomes[step.index]);
    }
  }

  /** One for each group. */
  samplesOf(outcome: string): readonly Sample[] {
    const samples = this.samples.get(outcome) ?? samplesOf(this.trial, outcome);
    this.samples.set(outcome, samples);
    return samples;
  }

  private fit(analysis: number, nested: readonly number[]): Fit {
    const fitter = this.fitters[analysis];
    let best = fitter.fit(this.trial, this.context);
    for (const restartFrom of nested.map((index) => this.fits[index])) {
      if (restartFrom.status === 'failed' || restartFrom.observations !== best.observations) continue;
      if (best.status !== 'failed' && best.minus2LogLikelihood < restartFrom.minus2LogLikelihood + WORSE) continue;
      const again = fitter.fit(this.trial, { ...this.context, restartFrom });
      if (again.status === 'failed') continue;
      if (best.status === 'failed' || again.minus2LogLikelihood < best.minus2LogLikelihood) best = again;
    }
    return best;
  }

  private addOutcome(outcome: OutcomePlan): void {
    const { trial } = this;
    const failure = this.failureBehind(outcome);
    if (failure) this.failures.set(outcome.name, failure);
    const column: Column = failure
      ? { values: new Float64Array(trial.subjectCount).fill(Number.NaN) }
      : outcomeColumn(outcome, trial, this.fits, this.view.settled);
    this.trial = isPerOccasion(outcome)
      ? { ...trial, rows: new Map(trial.rows).set(outcome.name, column) }
      : { ...trial, subjects: new Map(trial.subjects).set(outcome.name, column) };
    this.done.add(outcome.name);
  }

  private failureBehind(outcome: OutcomePlan): string | undefined {
    if (outcome.kind === 'expression') return outcome.reads.map((name) => this.failures.get(name)).find(Boolean);
    return outcome.kind === 'forecast' ? failureOf(this.fits[outcome.analysis]) : undefined;
  }
}

export function failureOf({ status, reason }: Fit): string | undefined {
  return status === 'failed' ? `a fit failed${reason ? `: ${reason}` : ''}` : undefined;
}
