import type { ExpressionVariable } from '../../model/expression/compile.ts';
import { namesIn } from '../../model/expression/expression.ts';
import { isBefore, sameTime } from '../../numerics/same-time.ts';
import { countBefore } from '../../numerics/times.ts';
import { type Batch, failSubject, type RuleDelay, readTraits } from '../batch.ts';
import { dosesEndAt } from '../intercurrent/timing.ts';
import type { Observer } from '../observation/observer.ts';
import { type DosingRule, isBeforeDose, type Titration } from '../plan.ts';
import { compileQuantity, type Formula } from '../quantity.ts';
import type { RecordOrder } from '../subject-schedule.ts';
import type { Dosing } from './doses.ts';
import { AMOUNT_FROM_END, PER_SERIES, REDUCTIONS_FROM_END, ruleVariables, TIME_FROM_END } from './rule-variables.ts';

/** Amounts this close, relative to their size, are the same step. */
const AMOUNT_ROUNDING = 1e-9;

/** No protocol writes an amount with more significant digits than these. */
const DECIMAL_DIGITS = 9;

/** The most delays of one dose. Each costs a solution of the whole subject. */
export const MOST_DELAYS = 1000;

interface BatchParts {
  readonly batch: Batch;
  readonly recordOrder: RecordOrder;
  readonly dosing: Dosing;
  readonly observer: Observer;
}

/** What a decision reads of one series. */
export interface Reading {
  /** How many of its records have been taken. */
  readonly count: number;
  /** Whether it is recorded at the decision: by the last of those, unless there is an extra record. */
  readonly isCurrent: boolean;
  readonly drawExtra?: () => number;
}

export interface DosingRules {
  readonly titrators: readonly Titrator[];
  /** For each lane, the delays that were ordered first, and that its timeline does not have yet. */
  readonly ordered: RuleDelay[][];
  /** What to do as soon as the kernel has written a record of the planned timeline. */
  afterRecord(lane: number, record: number): void;
  /** Forgets a subject's decisions, before the subject is solved. */
  forget(lane: number): void;
  hasStoppedBefore(lane: number, time: number): boolean;
}

/** A group's dosing rules, or undefined if it has none. */
export function createTitration(parts: BatchParts): DosingRules | undefined {
  const { batch, recordOrder } = parts;
  const ordered = Array.from({ length: batch.capacity }, (): RuleDelay[] => []);
  const titrators = batch.group.treatments.flatMap(({ titration }, treatment) =>
    titration ? new Titrator(parts, treatment, titration, ordered) : [],
  );
  if (titrators.length === 0) {
    return undefined;
  }
  const due = new Map<number, ((lane: number) => void)[]>();
  for (const titrator of titrators) {
    const { series, visits } = titrator.titration;
    for (const [decision, readings] of titrator.planned.entries()) {
      const record = Math.max(...readings.map(({ count }, read) => recordOrder.records[series[read]][count - 1] ?? 0));
      const decide = (lane: number): void => {
        const visit = lane * batch.group.visits.length + visits[decision];
        titrator.decide(lane, decision, batch.visitTimes[visit], readings, batch.missed[visit] > 0);
      };
      due.set(record, [...(due.get(record) ?? []), decide]);
    }
  }
  return {
    titrators,
    ordered,
    afterRecord(lane, record): void {
      const decisions = due.get(record);
      if (decisions) {
        for (const decide of decisions) {
          decide(lane);
        }
      }
    },
    forget(lane): void {
      ordered[lane].length = 0;
      for (const titrator of titrators) {
        titrator.forget(lane);
      }
    },
    hasStoppedBefore: (lane, time) => titrators.some((titrator) => titrator.hasStoppedBefore(lane, time)),
  };
}

/** Applies one treatment's rules, visit by visit. */
export class Titrator {
  /** What each decision reads of each series, while nothing is delayed. */
  readonly planned: readonly (readonly Reading[])[];
  private readonly rules: readonly { readonly rule: DosingRule; readonly applies: Formula; readonly next: Formula }[];
  private readonly limits: readonly Formula[];
  private readonly known: Float64Array;
  /** By lane and decision, the amount after it: NaN once stopped. Each decision has its own, as a solver may start a subject again. */
  private readonly amounts: Float64Array;
  private readonly held: Uint8Array;
  /** By lane and decision: when it was taken, or Infinity; and the reductions up to and with it. */
  private readonly times: Float64Array;
  private readonly reductions: Int32Array;
  /** By lane, decision and series, how many records have been drawn. */
  private readonly drawn: Int32Array;
  /** For each decision, whether it comes before a dose at its time. */
  private readonly beforeDose: readonly boolean[];
  private readonly readsExtremes: boolean;

  constructor(
    private readonly parts: BatchParts,
    readonly treatment: number,
    readonly titration: Titration,
    private readonly ordered: DosingRules['ordered'],
  ) {
    const { plan, group, capacity } = parts.batch;
    const series = titration.series.map((index) => group.series[index]);
    const variables = ruleVariables(plan, series);
    const seriesTimes = series.map(({ visits }) => visits.map((visit) => group.visits[visit].time));
    this.planned = titration.visits.map((visit) =>
      seriesTimes.map((times) => {
        const count = countBefore(times, group.visits[visit].time, true);
        return { count, isCurrent: times[count - 1] === group.visits[visit].time };
      }),
    );
    this.beforeDose = this.planned.map((readings) =>
      readings.every(({ count, isCurrent }, read) => !isCurrent || isBeforeDose(series[read], count - 1)),
    );
    this.rules = titration.rules.map((rule) => ({
      rule,
      applies: compileQuantity(rule.when, variables),
      next: compileAction(rule, variables),
    }));
    this.readsExtremes = titration.rules
      .flatMap((rule) => (rule.action === 'set' && typeof rule.to !== 'number' ? [rule.when, rule.to] : rule.when))
      .some((expression) => namesIn(expression).some(({ name }) => name.endsWith(')')));
    this.limits = [titration.min, titration.max].map((limit) => compileQuantity(limit, variables));
    this.known = new Float64Array(variables.length);
    this.amounts = new Float64Array(capacity * titration.visits.length);
    this.held = new Uint8Array(this.amounts.length);
    this.times = new Float64Array(this.amounts.length);
    this.reductions = new Int32Array(this.amounts.length);
    this.drawn = new Int32Array(this.amounts.length * series.length);
  }

  /** A subject who dies does not come to all the decisions, so none may be left from the last subject. */
  forget(lane: number): void {
    this.times.fill(Infinity, lane * this.planned.length, (lane + 1) * this.planned.length);
  }

  decide(lane: number, decision: number, time: number, readings: readonly Reading[], isMissed: boolean): void {
    const { batch, dosing } = this.parts;
    const { known } = this;
    const { treatments, visits } = batch.group;
    // What follows a new delay is on the wrong timeline, and will be solved again.
    if (this.ordered[lane].length > 0 && !sameTime(this.ordered[lane][0].time, time)) {
      return;
    }
    const cell = lane * this.planned.length + decision;
    const before = decision > 0 ? this.amounts[cell - 1] : dosing.amounts[lane * treatments.length + this.treatment];
    const from = this.dosesBefore(lane, time, !this.beforeDose[decision]);
    this.times[cell] = time;
    this.amounts[cell] = before;
    this.held[cell] = decision > 0 ? this.held[cell - 1] : 0;
    this.reductions[cell] = decision > 0 ? this.reductions[cell - 1] : 0;
    known[known.length + REDUCTIONS_FROM_END] = this.reductions[cell];
    known[known.length + AMOUNT_FROM_END] = before;
    known[known.length + TIME_FROM_END] = time;
    this.observe(lane, decision, readings, from);
    const rule = isMissed || Number.isNaN(before) ? undefined : this.applyRules(lane, cell, time);
    if (rule?.action === 'delay') {
      this.delay(lane, decision, rule, readings, from);
    }
    this.reductions[cell] += Number(this.amounts[cell] < before);
    const next = batch.delays[lane].length === 0 ? visits[this.titration.visits[decision + 1]] : undefined;
    const { times } = treatments[this.treatment];
    const to = next ? countBefore(times, next.time + next.window[1], true) : times.length;
    dosing.prescribe(lane, this.treatment, this.amountAfter(lane, decision), from, to);
  }

  /** The amount of the doses after a decision: 0 if they are held or stopped. */
  amountAfter(lane: number, decision: number): number {
    const cell = lane * this.planned.length + decision;
    return this.held[cell] ? 0 : this.amounts[cell] || 0;
  }

  /** When a decision was taken in the end, or Infinity. */
  timeOf(lane: number, decision: number): number {
    return this.times[lane * this.planned.length + decision];
  }

  hasStoppedBefore(lane: number, time: number): boolean {
    const decision = this.planned.findLastIndex((_, index) => isBefore(this.timeOf(lane, index), time));
    return decision >= 0 && Number.isNaN(this.amounts[lane * this.planned.length + decision]);
  }

  /** How many of the treatment's doses are due before a time, or with `orAt` not after it. */
  private dosesBefore(lane: number, time: number, orAt: boolean): number {
    const { batch, dosing } = this.parts;
    const times =
      batch.delays[lane].length === 0
        ? batch.group.treatments[this.treatment].times
        : Array.from(dosing.positions[this.treatment], (position) => dosing.timeOf(lane, position));
    return countBefore(times, time, orAt);
  }

  private observe(lane: number, decision: number, readings: readonly Reading[], nextDose: number): void {
    const { batch, observer } = this.parts;
    const { known, drawn } = this;
    const { covariateCount } = batch.plan;
    readTraits(batch, lane, this.timeOf(lane, decision), covariateCount, known);
    for (let read = 0; read < readings.length; read++) {
      const series = this.titration.series[read];
      const { count, drawExtra } = readings[read];
      const cell = (lane * this.planned.length + decision) * readings.length + read;
      observer.draw(lane, series, decision > 0 ? drawn[cell - readings.length] : 0, count);
      drawn[cell] = count;
      const { visits, lloq } = batch.group.series[series];
      const value = drawExtra ? drawExtra() : batch.values[series][lane * visits.length + count - 1];
      known[covariateCount + PER_SERIES * read] = readings[read].isCurrent ? Math.max(value, lloq) : Number.NaN;
      if (this.readsExtremes) {
        this.findExtremes(lane, read, count, nextDose);
      }
    }
  }

  /** Over the records since the last dose given, with those that only delayed or moved decisions took. */
  private findExtremes(lane: number, read: number, count: number, nextDose: number): void {
    const { batch, dosing } = this.parts;
    const index = this.titration.series[read];
    const series = batch.group.series[index];
    const positions = dosing.positions[this.treatment];
    let last = nextDose - 1;
    while (last >= 0 && dosing.factors?.[lane][positions[last]] === 0) {
      last--;
    }
    const since = last < 0 ? -Infinity : dosing.timeOf(lane, positions[last]);
    const slot = batch.plan.covariateCount + PER_SERIES * read;
    const values = [this.known[slot]];
    for (let record = count - 1; record >= 0; record--) {
      const visit = lane * batch.group.visits.length + series.visits[record];
      const time = batch.visitTimes[visit];
      if (sameTime(time, since) ? isBeforeDose(series, record) : time < since) {
        break;
      }
      if (!batch.missed[visit]) {
        values.push(Math.max(batch.values[index][lane * series.visits.length + record], series.lloq));
      }
    }
    for (const { treatment, time, seen } of batch.delays[lane]) {
      if (
        treatment === this.treatment &&
        isBefore(since, time) &&
        isBefore(time, this.known[this.known.length + TIME_FROM_END])
      ) {
        values.push(seen[read]);
      }
    }
    const recorded = values.filter((value) => !Number.isNaN(value));
    this.known[slot + 1] = recorded.reduce((a, b) => Math.min(a, b), Infinity);
    this.known[slot + 2] = recorded.reduce((a, b) => Math.max(a, b), -Infinity);
  }

  /** Orders a delay of a dose and of all that follows it, or stops the treatment if that dose has waited enough. */
  private delay(
    lane: number,
    decision: number,
    { by, atMost }: DosingRule & { action: 'delay' },
    readings: readonly Reading[],
    dose: number,
  ): void {
    const { batch } = this.parts;
    const { treatment } = this;
    const time = this.timeOf(lane, decision);
    const from = batch.group.treatments[treatment].times.at(dose);
    if (
      from === undefined ||
      time > dosesEndAt(batch, lane) ||
      this.ordered[lane].some((own) => own.treatment === treatment)
    ) {
      return;
    }
    const earlier = batch.delays[lane].filter(
      (own) => own.treatment === treatment && own.from === from && own.decision <= decision,
    );
    if (earlier.length >= atMost) {
      this.amounts[lane * this.planned.length + decision] = Number.NaN;
      return;
    }
    const seen = readings.map((_, read) => this.known[batch.plan.covariateCount + PER_SERIES * read]);
    this.ordered[lane].push({ time, treatment, from, by, decision, seen });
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

  /** The first rule that applies decides, and is returned. With none, a held treatment goes on again. */
  private applyRules(lane: number, cell: number, time: number): DosingRule | undefined {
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
      } else if (rule.action !== 'delay') {
        this.amounts[cell] = rule.action === 'stop' ? Number.NaN : amount;
      }
      return rule;
    }
    return undefined;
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
