import type { ExpressionVariable } from '../../model/expression/compile.ts';
import { isBefore } from '../../numerics/same-time.ts';
import { type Batch, failSubject, readTraits } from '../batch.ts';
import type { Observer } from '../observation/observer.ts';
import { outputLevels } from '../outputs.ts';
import type { DosingRule, GroupPlan, SimulationPlan, Titration } from '../plan.ts';
import { compileQuantity, type Formula } from '../quantity.ts';
import type { RecordOrder } from '../subject-schedule.ts';
import { countBefore } from '../times.ts';
import type { Dosing } from './doses.ts';

/** Amounts this close, relative to their size, are the same step. */
const AMOUNT_ROUNDING = 1e-9;

/** No protocol writes an amount with more significant digits than these. */
const DECIMAL_DIGITS = 9;

/** What the rules can read: the covariates, the outputs named, the amount so far and the visit's time. */
export function ruleVariables(
  plan: Pick<SimulationPlan, 'model' | 'traits' | 'covariateCount' | 'outputs'>,
  series: GroupPlan['series'],
): ExpressionVariable[] {
  return [
    ...plan.traits.slice(0, plan.covariateCount),
    ...series.map(({ output }) => ({ name: plan.outputs[output].name, levels: outputLevels(plan, output) })),
    { name: 'amount' },
    { name: 'time' },
  ];
}

/** Where `amount` and `time` stand among those variables. */
const [AMOUNT_FROM_END, TIME_FROM_END] = [-2, -1];

interface BatchParts {
  readonly batch: Batch;
  readonly recordOrder: RecordOrder;
  readonly dosing: Dosing;
  readonly observer: Observer;
}

export interface DosingRules {
  /** What to do as soon as the kernel has written a record. */
  afterRecord(lane: number, record: number): void;
  /** The amount of a treatment's doses after one of its decisions: 0 if they are held or stopped. */
  amountAfter(lane: number, treatment: number, decision: number): number;
  hasStoppedBefore(lane: number, time: number): boolean;
}

/** A group's dosing rules, or undefined if it has none. */
export function createTitration(parts: BatchParts): DosingRules | undefined {
  const { batch, recordOrder } = parts;
  const titrators = new Map<number, Titrator>();
  const due = new Map<number, ((lane: number) => void)[]>();
  for (const [treatment, { titration }] of batch.group.treatments.entries()) {
    if (!titration) {
      continue;
    }
    const titrator = new Titrator(parts, treatment, titration);
    titrators.set(treatment, titrator);
    for (const decision of titration.visits.keys()) {
      const record = Math.max(
        ...titration.series.map((series, read) => recordOrder.records[series][titrator.reads[read][decision]]),
      );
      due.set(record, [...(due.get(record) ?? []), (lane) => titrator.decide(lane, decision)]);
    }
  }
  if (due.size === 0) {
    return undefined;
  }
  const all = [...titrators.values()];
  return {
    afterRecord(lane, record): void {
      const decisions = due.get(record);
      if (decisions) {
        for (const decide of decisions) {
          decide(lane);
        }
      }
    },
    amountAfter: (lane, treatment, decision) => (titrators.get(treatment) as Titrator).amountAfter(lane, decision),
    hasStoppedBefore: (lane, time) => all.some((titrator) => titrator.hasStoppedBefore(lane, time)),
  };
}

/** Applies one treatment's rules, visit by visit. */
class Titrator {
  /** For each series that the rules read, its record at each decision. */
  readonly reads: readonly (readonly number[])[];
  private readonly rules: readonly { readonly rule: DosingRule; readonly applies: Formula; readonly next: Formula }[];
  private readonly limits: readonly Formula[];
  private readonly known: Float64Array;
  /** By lane and decision, the amount after it: NaN once stopped. Each decision has its own, as a solver may start a subject again. */
  private readonly amounts: Float64Array;
  private readonly held: Uint8Array;
  private readonly beforeDose: boolean;

  constructor(
    private readonly parts: BatchParts,
    private readonly treatment: number,
    private readonly titration: Titration,
  ) {
    const { plan, group, capacity } = parts.batch;
    const series = titration.series.map((index) => group.series[index]);
    const variables = ruleVariables(plan, series);
    this.reads = series.map(({ visits }) => titration.visits.map((visit) => countBefore(visits, visit)));
    this.rules = titration.rules.map((rule) => ({
      rule,
      applies: compileQuantity(rule.when, variables),
      next: compileAction(rule, variables),
    }));
    this.limits = [titration.min, titration.max].map((limit) => compileQuantity(limit, variables));
    this.known = new Float64Array(variables.length);
    this.amounts = new Float64Array(capacity * titration.visits.length);
    this.held = new Uint8Array(this.amounts.length);
    this.beforeDose = series.every(({ beforeDose }) => beforeDose);
  }

  decide(lane: number, decision: number): void {
    const { batch, dosing } = this.parts;
    const { treatments, visits } = batch.group;
    const cell = lane * this.titration.visits.length + decision;
    const visit = lane * visits.length + this.titration.visits[decision];
    const time = batch.visitTimes[visit];
    const before = decision > 0 ? this.amounts[cell - 1] : dosing.amounts[lane * treatments.length + this.treatment];
    this.observe(lane, decision, before, time);
    this.amounts[cell] = before;
    this.held[cell] = decision > 0 ? this.held[cell - 1] : 0;
    if (!batch.missed[visit] && !Number.isNaN(before)) {
      this.applyRules(lane, cell, time);
    }
    const { times } = treatments[this.treatment];
    const next = visits[this.titration.visits[decision + 1]];
    const from = countBefore(times, time, !this.beforeDose);
    const to = next ? countBefore(times, next.time + next.window[1], true) : times.length;
    dosing.prescribe(lane, this.treatment, this.amountAfter(lane, decision), from, to);
  }

  amountAfter(lane: number, decision: number): number {
    const cell = lane * this.titration.visits.length + decision;
    return this.held[cell] ? 0 : this.amounts[cell] || 0;
  }

  hasStoppedBefore(lane: number, time: number): boolean {
    const { group, visitTimes } = this.parts.batch;
    const { visits } = this.titration;
    const decision = visits.findLastIndex((visit) => isBefore(visitTimes[lane * group.visits.length + visit], time));
    return decision >= 0 && Number.isNaN(this.amounts[lane * visits.length + decision]);
  }

  private observe(lane: number, decision: number, amount: number, time: number): void {
    const { batch, observer } = this.parts;
    const { known, reads } = this;
    const { covariateCount } = batch.plan;
    readTraits(batch, lane, time, covariateCount, known);
    for (const [read, series] of this.titration.series.entries()) {
      const record = reads[read][decision];
      observer.draw(lane, series, decision > 0 ? reads[read][decision - 1] + 1 : 0, record + 1);
      const { visits, lloq } = batch.group.series[series];
      known[covariateCount + read] = Math.max(batch.values[series][lane * visits.length + record], lloq);
    }
    known[known.length + AMOUNT_FROM_END] = amount;
    known[known.length + TIME_FROM_END] = time;
  }

  /** Steps up and down can lead back to 0 or to the first amount, which rounding must not turn into another. */
  private snapToEarlierAmount(lane: number, cell: number, amount: number): number {
    const { batch, dosing } = this.parts;
    if (Math.abs(amount) < AMOUNT_ROUNDING * this.amounts[cell]) {
      return 0;
    }
    const isAlike = (other: number): boolean => Math.abs(other - amount) <= AMOUNT_ROUNDING * amount;
    const first = dosing.amounts[lane * batch.group.treatments.length + this.treatment];
    if (isAlike(first)) {
      return first;
    }
    // 0.1 + 0.2 is then the 0.3 that a condition names.
    const decimal = Number(amount.toPrecision(DECIMAL_DIGITS));
    return Math.abs(decimal - amount) <= 4 * Number.EPSILON * amount ? decimal : amount;
  }

  /** The first rule that applies decides. With none, a held treatment goes on again. */
  private applyRules(lane: number, cell: number, time: number): void {
    const { known } = this;
    this.held[cell] = 0;
    for (const { rule, applies, next } of this.rules) {
      const condition = applies(known);
      if (condition === 0) {
        continue;
      }
      const amount = Math.min(
        Math.max(this.snapToEarlierAmount(lane, cell, next(known)), this.limits[0](known)),
        this.limits[1](known),
      );
      if (!Number.isFinite(condition + amount)) {
        failSubject(this.parts.batch, lane, { place: rule.when.place, time, reason: 'this rule gives no number' });
      }
      if (rule.action === 'hold') {
        this.held[cell] = 1;
      } else {
        this.amounts[cell] = rule.action === 'stop' ? Number.NaN : amount;
      }
      return;
    }
  }
}

/** The amount that a rule asks for, before the limits. */
function compileAction(rule: DosingRule, variables: readonly ExpressionVariable[]): Formula {
  const slot = variables.length + AMOUNT_FROM_END;
  switch (rule.action) {
    case 'set':
      return compileQuantity(rule.to, variables);
    case 'change':
      return (known) => known[slot] * rule.factor + rule.shift;
    case 'step': {
      const steps = rule.direction > 0 ? rule.steps : rule.steps.toReversed();
      return (known) =>
        steps.find((step) => (step - known[slot]) * rule.direction > AMOUNT_ROUNDING * step) ?? known[slot];
    }
    default:
      return (known) => known[slot];
  }
}
