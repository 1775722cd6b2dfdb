import type { Delay, Prescriptions } from '../../trial/prescriptions.ts';
import type { BatchSimulator } from '../batch-simulator.ts';
import { plannedDoses } from '../dosing/doses.ts';
import { dosesEndAt } from '../intercurrent/timing.ts';
import { canDelay, type SimulationPlan } from '../plan.ts';

/** The subjects' starting amounts and the decisions of dosing rules, for forecasts. The arrays outlive a replicate. */
export class PrescriptionTable {
  private readonly table: Prescriptions & { readonly delays?: (readonly Delay[])[] };

  constructor({ groups }: SimulationPlan, subjectCount: number) {
    const capacity = groups.reduce(
      (total, { size, treatments }) =>
        total + size * treatments.reduce((sum, { titration }) => sum + 1 + (titration?.visits.length ?? 0), 0),
      0,
    );
    this.table = {
      planned: groups.map(({ treatments }) => plannedDoses(treatments)),
      first: new Int32Array(subjectCount + 1),
      time: new Float64Array(capacity),
      treatment: new Int32Array(capacity),
      factor: new Float64Array(capacity),
      until: new Float64Array(subjectCount),
      delays: groups.some(canDelay) ? new Array(subjectCount) : undefined,
    };
  }

  /** Writes the prescriptions of a batch, as those of the subjects from `firstSubject` on. */
  write({ batch, dosing, rules }: BatchSimulator, firstSubject: number): void {
    const { first, time, treatment, factor, until, delays } = this.table;
    const { treatments } = batch.group;
    let count = first[firstSubject];
    const add = (lane: number, index: number, from: number, amount: number): void => {
      time[count] = from;
      treatment[count] = index;
      factor[count++] = dosing.factorOf(lane, index, amount);
    };
    for (let lane = 0; lane < batch.count; lane++) {
      const end = Math.min(dosesEndAt(batch, lane), batch.endedAt[lane]);
      for (let index = 0; dosing.factors && index < treatments.length; index++) {
        add(lane, index, -Infinity, dosing.amounts[lane * treatments.length + index]);
        const titrator = rules?.titrators.find((one) => one.treatment === index);
        for (let decision = 0; titrator && decision < titrator.planned.length; decision++) {
          const from = titrator.timeOf(lane, decision);
          if (from < end) {
            add(lane, index, from, titrator.amountAfter(lane, decision));
          }
        }
      }
      if (delays) {
        delays[firstSubject + lane] = batch.delays[lane];
      }
      until[firstSubject + lane] = end;
      first[firstSubject + lane + 1] = count;
    }
  }

  view(): Prescriptions {
    const { first, time, treatment, factor } = this.table;
    const count = first[first.length - 1];
    return {
      ...this.table,
      time: time.subarray(0, count),
      treatment: treatment.subarray(0, count),
      factor: factor.subarray(0, count),
    };
  }
}
