import type { ExpressionVariable } from '../../model/expression/compile.ts';
import { namesIn } from '../../model/expression/expression.ts';
import { firstWhere } from '../../numerics/binary-search.ts';
import { type Stream, uniformAt } from '../../numerics/random.ts';
import { countBefore } from '../../numerics/times.ts';
import { type Batch, failSubject, readTraits, shown } from '../batch.ts';
import { type Events, eventDefinition } from '../observation/events.ts';
import { outputLevels } from '../outputs.ts';
import type { Condition, EarlierRecord, GroupPlan, Quantity, SimulationPlan } from '../plan.ts';
import { compileQuantity, type Formula } from '../quantity.ts';
import { happenedAt } from './timing.ts';

/** What a condition can read: the covariates, these series and event outputs, the intercurrent events, and the time. */
export function conditionVariables(
  plan: Pick<SimulationPlan, 'model' | 'traits' | 'covariateCount' | 'outputs' | 'events'>,
  { series, followed }: Pick<GroupPlan, 'series' | 'followed'>,
  intercurrent: readonly string[],
): ExpressionVariable[] {
  return [
    ...plan.traits.slice(0, plan.covariateCount),
    ...series.map(({ output }) => ({ name: plan.outputs[output].name, levels: outputLevels(plan, output) })),
    ...followed.map(({ event }) => ({ name: eventDefinition(plan, event).name })),
    ...[...intercurrent, 'time'].map((name) => ({ name })),
  ];
}

/** A condition's earlier records follow its other variables. */
export function earlierVariables(
  plan: SimulationPlan,
  { series }: GroupPlan,
  earlier: readonly EarlierRecord[],
): ExpressionVariable[] {
  return earlier.map((one) => ({ name: one.name, levels: outputLevels(plan, series[one.series].output) }));
}

/** A quantity that is 0 where a record that it reads is missing. Each side of `&&` and `||` goes by its own records. */
function compileOnRecords(quantity: Quantity, variables: readonly ExpressionVariable[], isCondition: boolean): Formula {
  if (typeof quantity === 'number') {
    return () => quantity;
  }
  if (isCondition && quantity.kind === 'chain' && ['&&', '||'].includes(quantity.operators[0])) {
    const parts = quantity.operands.map((part) => compileOnRecords(part, variables, true));
    const needsAll = quantity.operators[0] === '&&';
    return (known) => {
      for (const part of parts) {
        const value = part(known);
        if (Number.isNaN(value) || (value === 0) === needsAll) {
          return value;
        }
      }
      return Number(needsAll);
    };
  }
  const formula = compileQuantity(quantity, variables);
  const slots = namesIn(quantity).map(({ name }) => variables.findIndex((variable) => variable.name === name));
  return (known) => {
    for (const slot of slots) {
      if (Number.isNaN(known[slot])) {
        return 0;
      }
    }
    return formula(known);
  };
}

/** Finds when a subject's records first set off one intercurrent event. */
export class ConditionSearch {
  private readonly when: Formula;
  private readonly probability: Formula;
  private readonly known: Float64Array;

  constructor(
    private readonly batch: Batch,
    private readonly events: Events,
    private readonly condition: Condition,
  ) {
    const { plan, group } = batch;
    const read = {
      series: condition.series.map((index) => group.series[index]),
      followed: condition.followed.map((index) => group.followed[index]),
    };
    const names = group.intercurrent.map(({ name }) => name);
    const variables = [...conditionVariables(plan, read, names), ...earlierVariables(plan, group, condition.earlier)];
    this.when = compileOnRecords(condition.when, variables, true);
    this.probability = compileOnRecords(condition.probability, variables, false);
    this.known = new Float64Array(variables.length);
  }

  /** The first such time that is later than `after` and no later than `until`, or Infinity. */
  firstTime(lane: number, stream: Stream, after: number, until: number): number {
    const { batch, condition } = this;
    if (condition.kind === 'visits') {
      for (let place = 0; place < condition.visits.length; place++) {
        const cell = lane * batch.group.visits.length + condition.visits[place];
        const time = batch.visitTimes[cell];
        if (time > until) {
          break;
        }
        if (time > after && !batch.missed[cell] && this.happens(lane, time, stream, place, condition.visits[place])) {
          return time;
        }
      }
      return Infinity;
    }
    let first = Infinity;
    for (const [read, followed] of condition.followed.entries()) {
      for (let occurrence = 0; ; occurrence++) {
        const time = this.seenAt(lane, followed, occurrence);
        if (time > until || time >= first) {
          break;
        }
        if (time > after && this.happens(lane, time, stream, occurrence * condition.followed.length + read)) {
          first = time;
        }
      }
    }
    return first;
  }

  /** When an event is recorded, which for an interval-censored one is at the next assessment; or Infinity. */
  private seenAt(lane: number, followed: number, occurrence: number): number {
    const { event, assessments } = this.batch.group.followed[followed];
    const { counts, times, room } = this.events.processes[event];
    if (occurrence >= counts[lane]) {
      return Infinity;
    }
    const time = times[lane * room + occurrence];
    return assessments ? (assessments[countBefore(assessments, time)] ?? Infinity) : time;
  }

  /** `address` tells the subject's chances apart. There is no `visit` at an event output's time. */
  private happens(lane: number, time: number, stream: Stream, address: number, visit?: number): boolean {
    const { batch, known, condition } = this;
    this.read(lane, time, visit);
    const isMet = this.when(known);
    if (isMet === 0) {
      return false;
    }
    const chance = this.probability(known);
    if (Number.isNaN(isMet) || !(chance >= 0 && chance <= 1)) {
      const reason = Number.isNaN(isMet) ? "'when' gives no number" : `'probability' is ${shown(chance)}, not 0 to 1`;
      failSubject(batch, lane, { place: condition.place, time, reason });
    }
    return chance === 1 || uniformAt(stream, batch.candidates[lane], address) < chance;
  }

  /** Gathers what is known at a time, with NaN for a missing record. At a visit, only its own records count. */
  private read(lane: number, time: number, visit: number | undefined): void {
    const { batch, known, condition } = this;
    let slot = batch.plan.covariateCount;
    readTraits(batch, lane, time, slot, known);
    for (const series of condition.series) {
      known[slot++] = latestValue(batch, lane, series, time, visit);
    }
    for (const followed of condition.followed) {
      known[slot++] = Number(this.seenAt(lane, followed, 0) <= time);
    }
    for (let event = 0; event < batch.group.intercurrent.length; event++) {
      known[slot++] = Number(happenedAt(batch, lane, event) < time);
    }
    known[slot++] = time;
    for (const { series, record } of condition.earlier) {
      const cell = lane * batch.group.visits.length + batch.group.series[series].visits[record];
      const isKnown = !batch.missed[cell] && batch.visitTimes[cell] <= time;
      known[slot++] = isKnown ? latestValue(batch, lane, series, batch.visitTimes[cell]) : Number.NaN;
    }
  }
}

/** A series' last record by a time, as the trial shows it. It is NaN if there is none, or it is not of the `visit`. */
function latestValue(
  { group, visitTimes, missed, values }: Batch,
  lane: number,
  series: number,
  time: number,
  visit?: number,
): number {
  const { visits, lloq } = group.series[series];
  const at = lane * group.visits.length;
  let record = firstWhere(0, visits.length, (index) => visitTimes[at + visits[index]] > time) - 1;
  while (record >= 0 && missed[at + visits[record]]) {
    record--;
  }
  return record < 0 || (visit !== undefined && visits[record] !== visit)
    ? Number.NaN
    : Math.max(values[series][lane * visits.length + record], lloq);
}
