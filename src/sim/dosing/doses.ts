import type { Dose } from '../../model/kernel/kernel.ts';
import { doseFor } from '../../model/schedule.ts';
import { branch, type Stream, uniformAt } from '../../numerics/random.ts';
import { delayOf, durationOf, type PlannedDose } from '../../trial/prescriptions.ts';
import { type Batch, failSubject, groupStream, readTraits, shown, traitsAt } from '../batch.ts';
import { dosesEndAt } from '../intercurrent/timing.ts';
import { canStopTreatment, type SimulationPlan, type Treatment } from '../plan.ts';
import { compileQuantity, type Formula } from '../quantity.ts';

/** Whether subjects get amounts of their own. The schedule then holds 1, and the dose's factor the amount. */
function isPersonal({ amount, per, titration }: Treatment): boolean {
  return typeof amount !== 'number' || per !== undefined || titration !== undefined;
}

/** The doses of all of a group's treatments, in order of time. */
export function plannedDoses(treatments: readonly Treatment[]): PlannedDose[] {
  const doses = treatments.flatMap((treatment, owner) => {
    const { adm, times, timing, items } = treatment;
    const [amount, rate] = isPersonal(treatment) ? [1, treatment.rate] : [treatment.amount as number, 0];
    const duration = treatment.rate > 0 ? amount / treatment.rate : treatment.duration;
    return times.map((time, index) => {
      const steadyState = index === 0 ? treatment.steadyState : 0;
      return { time, amount, adm, duration, timing, steadyState, items, treatment: owner, rate };
    });
  });
  return doses.sort((a, b) => a.time - b.time);
}

/** The names of the items that any treatment carries. */
export function doseItems({ groups }: SimulationPlan): string[] {
  return [...new Set(groups.flatMap(({ treatments }) => treatments.flatMap(({ items = {} }) => Object.keys(items))))];
}

/** A group's planned doses, and how much of each the subjects of a batch take. */
export class Dosing {
  /** All treatments together, in order of time. */
  readonly doses: readonly PlannedDose[];
  /** The same, as the model takes them. */
  readonly modelDoses: readonly Dose[];
  /** For each treatment, where its doses are in `doses`. */
  readonly positions: readonly Int32Array[];
  /** For each lane, what multiplies each dose. Absent if everyone takes the doses as planned. */
  readonly factors?: readonly Float64Array[];
  /** For each lane and treatment, the amount that the subject starts on. */
  readonly amounts: Float64Array;
  /** Whether the length of some infusion depends on the subject's amount. */
  readonly personalDurations: boolean;
  private readonly plannedOrder: readonly number[];
  private readonly formulas: readonly Formula[];
  private readonly known: Float64Array;
  private readonly bases: readonly Stream[];
  private skips: readonly Stream[];
  private readonly stopBase: Stream;

  constructor(private readonly batch: Batch) {
    const { plan, group, capacity } = batch;
    const { treatments } = group;
    const planned = plannedDoses(treatments);
    this.doses = planned;
    this.plannedOrder = [...planned.keys()];
    this.modelDoses = planned.map((dose) => doseFor(plan.model, dose));
    this.positions = treatments.map(({ times }) => new Int32Array(times.length));
    const placed = treatments.map(() => 0);
    for (const [position, { treatment }] of planned.entries()) {
      this.positions[treatment][placed[treatment]++] = position;
    }
    this.personalDurations = planned.some(({ rate }) => rate > 0);
    if (treatments.some((treatment) => canStopTreatment(group) || treatment.skip > 0 || isPersonal(treatment))) {
      this.factors = Array.from({ length: capacity }, () => new Float64Array(planned.length));
    }
    this.amounts = new Float64Array(capacity * treatments.length);
    this.formulas = treatments.map(({ amount }) => compileQuantity(amount, plan.traits));
    this.known = new Float64Array(plan.traits.length);
    this.skips = this.bases = treatments.map((_, index) => groupStream(batch, 'missed dose', index));
    this.stopBase = groupStream(batch, 'stop treatment');
  }

  draw(): void {
    const { batch } = this;
    const { stopTreatment } = batch.group;
    if (stopTreatment) {
      const stream = branch(this.stopBase, batch.replicate);
      for (let lane = 0; lane < batch.count; lane++) {
        batch.stoppedAt[lane] = -Math.log(uniformAt(stream, batch.candidates[lane], 0)) / stopTreatment.hazard;
      }
    }
    if (!this.factors) {
      return;
    }
    this.skips = this.bases.map((base) => branch(base, batch.replicate));
    for (let lane = 0; lane < batch.count; lane++) {
      this.drawLane(lane);
    }
  }

  /** Gives a subject the doses that they start on, up to when they stop. */
  drawLane(lane: number): void {
    const { batch, known } = this;
    const { treatments } = batch.group;
    for (let index = 0; this.factors && index < treatments.length; index++) {
      const treatment = treatments[index];
      const factor = isPersonal(treatment)
        ? this.formulas[index](readTraits(batch, lane, treatment.times[0], known.length, known))
        : 1;
      this.amounts[lane * treatments.length + index] = factor;
      this.prescribe(lane, index, factor, 0, treatment.times.length);
    }
  }

  /** Sets the amount, or else the factor, of a treatment's doses from `from` up to `to`, but for those that the subject does not take. */
  prescribe(lane: number, treatment: number, amount: number, from: number, to: number): void {
    const { batch } = this;
    const { times, skip, steadyState, place } = batch.group.treatments[treatment];
    const factor = this.factorOf(lane, treatment, amount);
    if (!(factor >= 0 && factor < Infinity)) {
      failSubject(batch, lane, { place, time: times[from], reason: `the amount of a dose is ${shown(factor)}` });
    }
    const factors = (this.factors as readonly Float64Array[])[lane];
    const positions = this.positions[treatment];
    const end = dosesEndAt(batch, lane);
    for (let dose = from; dose < to; dose++) {
      const canMiss = skip > 0 && (dose > 0 || steadyState === 0);
      const missed = canMiss && uniformAt(this.skips[treatment], batch.candidates[lane], dose) < skip;
      factors[positions[dose]] = missed || this.timeOf(lane, positions[dose]) > end ? 0 : factor;
    }
  }

  /** When a subject's dose is due, after their delays so far. */
  timeOf(lane: number, position: number): number {
    const dose = this.doses[position];
    const delays = this.batch.delays[lane];
    return delays.length === 0 ? dose.time : dose.time + delayOf(delays, dose);
  }

  /** The places in `doses`, in the order in which they are due for a subject. */
  positionsInOrder(lane: number): readonly number[] {
    if (this.batch.delays[lane].length === 0) {
      return this.plannedOrder;
    }
    const times = this.plannedOrder.map((position) => this.timeOf(lane, position));
    return this.plannedOrder.toSorted((a, b) => times[a] - times[b]);
  }

  durationOf(position: number, factor: number): number {
    return durationOf(this.doses[position], factor);
  }

  factorOf(lane: number, treatment: number, amount: number): number {
    const { batch } = this;
    const { times, per } = batch.group.treatments[treatment];
    return per === undefined ? amount : amount * batch.traits[traitsAt(batch, lane, times[0]) + per];
  }
}
