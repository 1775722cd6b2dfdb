import type { Fit, FitContext, Fitter, OutcomeAccess } from '../estimate/fit.ts';
import { remembered } from '../numerics/cache.ts';
import { ascendingOrder } from '../numerics/order.ts';
import { subjectColumn } from '../trial/columns.ts';
import type { Column, Trial } from '../trial/trial.ts';
import { criterionOf } from './criterion.ts';
import type { EvaluationPlan, OutcomePlan, Step } from './plan.ts';
import { reworkingOf } from './reworking.ts';
import { type Sample, samplesOf } from './samples.ts';
import { cutAt } from './trial-at-look.ts';
import type { View } from './values/kind.ts';
import { columnAtLook, dueBy, followsFromFinal, isPerOccasion, outcomeColumn, viewIgnoring } from './values/outcome.ts';
import type { Cutoff } from './values/times.ts';

/** What stays the same from look to look. */
export interface Setting {
  readonly plan: EvaluationPlan;
  readonly fitters: readonly Fitter[];
  readonly trial: Trial;
  readonly context: FitContext;
  /** The outcomes of that trial from which a look's follow, which its looks work out once between them. */
  readonly finalOutcomes?: Map<OutcomePlan, Column>;
}

/** A larger model whose −2 log-likelihood is this far above a nested one's has missed its optimum. */
const WORSE = 1e-3;

/** The outcomes and fits of a trial, whole or at a look, worked out step by step. */
export class DataCut implements View {
  readonly plan: EvaluationPlan;
  readonly whole: Trial;
  readonly given: Trial['subjects'];
  readonly fits: Fit[] = [];
  readonly outcomes = new Map<string, Column>();
  /** The outcomes that nobody has because a fit failed, with the reason. */
  readonly failures = new Map<string, string>();
  private readonly subjects: Map<string, Column>;
  private readonly samples = new Map<string, Sample[]>();
  private readonly orders = new Map<string, Int32Array>();
  private cut: Trial | undefined;

  constructor(
    private readonly setting: Setting,
    readonly cutoff?: Cutoff,
  ) {
    this.plan = setting.plan;
    this.given = setting.trial.subjects;
    this.subjects = new Map(this.given);
    this.whole = { ...setting.trial, subjects: this.subjects };
  }

  /** The same trial at another cutoff, with no step taken yet. */
  at(cutoff: Cutoff): DataCut {
    return new DataCut(this.setting, cutoff);
  }

  seen(): Trial {
    const { whole, cutoff, plan } = this;
    this.cut ??= cutoff && plan.looks ? cutAt(whole, cutoff, plan.looks) : whole;
    return this.cut;
  }

  /** Takes those of the steps that have not been taken. */
  take(steps: readonly Step[]): void {
    for (const step of steps) {
      if (step.kind === 'analysis') {
        this.fits[step.index] ??= this.fit(step);
      } else {
        this.addOutcome(this.plan.outcomes[step.index]);
      }
    }
  }

  /** One for each group. */
  samplesOf(outcome: string): readonly Sample[] {
    return remembered(this.samples, outcome, () => samplesOf(this.whole, outcome, this.orders.get(outcome)));
  }

  /** The subjects who have an outcome, from its least value to its greatest. */
  orderOf(outcome: string): Int32Array {
    return remembered(this.orders, outcome, () => ascendingOrder(subjectColumn(this.whole, outcome).values));
  }

  private fit({ index: analysis, nested, ignoring }: Step & { readonly kind: 'analysis' }): Fit {
    const { fitters } = this.setting;
    const fitter = fitters[analysis];
    const view = ignoring ? viewIgnoring(this, ignoring) : this;
    const trial = view.seen();
    const outcomes: OutcomeAccess = {
      isDue: this.cutoff && dueBy(this.whole, this.cutoff),
      reworking: (change) => reworkingOf(view, this.plan.outcomes, change),
    };
    const context = { ...this.setting.context, outcomes };
    let best = fitter.fit(trial, context);
    for (const restartFrom of nested.map((index) => this.fits[index])) {
      if (restartFrom.status === 'failed' || restartFrom.observations !== best.observations) {
        continue;
      }
      if (best.status !== 'failed' && criterionOf(best) < criterionOf(restartFrom) + WORSE) {
        continue;
      }
      const again = fitter.fit(trial, { ...context, restartFrom });
      if (again.status === 'failed') {
        continue;
      }
      if (best.status === 'failed' || criterionOf(again) < criterionOf(best)) {
        best = again;
      }
    }
    return best;
  }

  private addOutcome(outcome: OutcomePlan): void {
    const { name } = outcome;
    if (this.outcomes.has(name)) {
      return;
    }
    const failure = this.failureBehind(outcome);
    if (failure) {
      this.failures.set(name, failure);
    }
    const column = failure
      ? { values: new Float64Array(this.whole.subjectCount).fill(Number.NaN) }
      : this.columnOf(outcome);
    this.outcomes.set(name, column);
    if (isPerOccasion(outcome)) {
      this.cut = { ...this.seen(), rows: new Map(this.seen().rows).set(name, column) };
    } else {
      this.subjects.set(name, column);
    }
  }

  private columnOf(outcome: OutcomePlan): Column {
    const { trial, finalOutcomes } = this.setting;
    if (!this.cutoff || !finalOutcomes || !followsFromFinal(outcome)) {
      return outcomeColumn(outcome, this);
    }
    const final = remembered(finalOutcomes, outcome, () =>
      outcomeColumn(outcome, { whole: trial, fits: [], seen: () => trial }),
    );
    return columnAtLook(outcome, final, this, this.cutoff);
  }

  private failureBehind(outcome: OutcomePlan): string | undefined {
    const own = 'analysis' in outcome ? failureOf(this.fits[outcome.analysis]) : undefined;
    return own ?? outcome.reads.map((name) => this.failures.get(name)).find(Boolean);
  }
}

export function failureOf({ status, reason }: Fit): string | undefined {
  return status === 'failed' ? `a fit failed${reason ? `: ${reason}` : ''}` : undefined;
}
