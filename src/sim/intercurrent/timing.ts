import type { Batch } from '../batch.ts';

/** Enough to tell two times apart, and far too little to change a solution. */
const INSTANT = 1e-10;

const instantAt = (time: number): number => INSTANT * (Math.abs(time) || 1);

/** The first moment that an intercurrent event at this time changes. */
export function justAfter(time: number): number {
  return time + instantAt(time);
}

/** When a subject had one of the group's intercurrent events, or Infinity. */
export function happenedAt({ group, intercurrentAt }: Batch, lane: number, event: number): number {
  return intercurrentAt[lane * group.intercurrent.length + event];
}

/** The first moment at which a subject is off treatment for good, or Infinity. Dosing rules keep their own stops. */
export function offTreatmentFrom(batch: Batch, lane: number): number {
  const { intercurrent } = batch.group;
  let from = batch.stoppedAt[lane];
  for (let event = 0; event < intercurrent.length; event++) {
    if (intercurrent[event].stopsTreatment) {
      from = Math.min(from, justAfter(happenedAt(batch, lane, event)));
    }
  }
  return from;
}

/** No dose after this time is given. An event that is seen before a dose withholds that dose too. */
export function dosesEndAt(batch: Batch, lane: number): number {
  const { intercurrent } = batch.group;
  let end = offTreatmentFrom(batch, lane);
  for (let event = 0; event < intercurrent.length; event++) {
    const { stopsTreatment, trigger } = intercurrent[event];
    const time = happenedAt(batch, lane, event);
    if (!stopsTreatment || time === Infinity || trigger.kind !== 'visits') {
      continue;
    }
    const at = lane * batch.group.visits.length;
    if (trigger.beforeDose[trigger.visits.findIndex((visit) => batch.visitTimes[at + visit] === time)]) {
      end = Math.min(end, time - instantAt(time));
    }
  }
  return end;
}

/** What a subject's intercurrent events add to an output at a time. */
export function shiftAt(batch: Batch, lane: number, output: number, time: number): number {
  const { intercurrent } = batch.group;
  let total = 0;
  for (let event = 0; event < intercurrent.length; event++) {
    if (time >= justAfter(happenedAt(batch, lane, event))) {
      for (const { index, value } of intercurrent[event].shifts) {
        total += index === output ? value : 0;
      }
    }
  }
  return total;
}
