import { branch, type Stream, uniformAt } from '../../numerics/random.ts';
import { type Batch, groupStream } from '../batch.ts';
import type { Events } from '../observation/events.ts';
import { type IntercurrentEvent, lastTime } from '../plan.ts';
import { happenedAt } from './timing.ts';
import { ConditionSearch } from './triggers.ts';

/** `Trial.droppedOut` of a subject who withdrew after the first intercurrent event. The later events follow on. */
export const FIRST_WITHDRAWAL = 2;

function changesCourse({ stopsTreatment, follows, regressors, shifts }: IntercurrentEvent): boolean {
  return stopsTreatment || follows !== undefined || regressors.length + shifts.length > 0;
}

/**
 * Finds the times of a batch's intercurrent events. Those that come at a rate are drawn before the subject is simulated.
 * The others are found in the records, in order of time, and a subject whose course one changes is simulated again. As
 * every draw has an address, that leaves all that came before as it was.
 */
export class Intercurrent {
  /** For each lane, the event after which the subject withdrew, or -1. */
  readonly withdrewAfter: Int32Array;
  private readonly searches: readonly (ConditionSearch | undefined)[];
  private readonly bases: readonly Stream[];
  private readonly withdrawalBases: readonly Stream[];
  private streams: readonly Stream[];
  /** For each lane, the time up to which the records have been searched. */
  private readonly searchedTo: Float64Array;
  private readonly found: Float64Array;

  constructor(
    private readonly batch: Batch,
    events: Events,
  ) {
    const { intercurrent } = batch.group;
    this.searches = intercurrent.map(({ trigger }) =>
      trigger.kind === 'rate' ? undefined : new ConditionSearch(batch, events, trigger),
    );
    this.streams = this.bases = intercurrent.map(({ name }) => groupStream(batch, 'intercurrent', name));
    this.withdrawalBases = intercurrent.map(({ name }) => groupStream(batch, 'withdrawal', name));
    this.withdrewAfter = new Int32Array(batch.capacity);
    this.searchedTo = new Float64Array(batch.capacity);
    this.found = new Float64Array(intercurrent.length);
  }

  /** Draws the events that come at a rate. */
  begin(): void {
    const { group, count, candidates, intercurrentAt, replicate } = this.batch;
    const until = lastTime(group);
    this.streams = this.bases.map((base) => branch(base, replicate));
    this.searchedTo.fill(-Infinity);
    intercurrentAt.fill(Infinity);
    for (const [event, { trigger }] of group.intercurrent.entries()) {
      for (let lane = 0; trigger.kind === 'rate' && lane < count; lane++) {
        const time = -Math.log(uniformAt(this.streams[event], candidates[lane], 0)) / trigger.hazard;
        intercurrentAt[lane * group.intercurrent.length + event] = time <= until ? time : Infinity;
      }
    }
  }

  /** Searches on to the next event that changes the subject's course, and gives its time; or Infinity at the end. */
  nextChange(lane: number): number {
    const { batch, searches, searchedTo, found } = this;
    const { intercurrent } = batch.group;
    for (;;) {
      let first = Infinity;
      for (let event = 0; event < searches.length; event++) {
        const search = happenedAt(batch, lane, event) === Infinity ? searches[event] : undefined;
        const until = Math.min(first, batch.endedAt[lane]);
        found[event] = search?.firstTime(lane, this.streams[event], searchedTo[lane], until) ?? Infinity;
        first = Math.min(first, found[event]);
      }
      if (first === Infinity) {
        return first;
      }
      searchedTo[lane] = first;
      let changes = false;
      for (let event = 0; event < searches.length; event++) {
        if (found[event] === first) {
          batch.intercurrentAt[lane * searches.length + event] = first;
          changes ||= changesCourse(intercurrent[event]);
        }
      }
      if (changes && first < batch.endedAt[lane]) {
        return first;
      }
    }
  }

  /** Adds the withdrawals to the batch's dropout, and undoes the events that would come after a subject's end. */
  withdraw(): void {
    const { batch, withdrewAfter } = this;
    const { group, count, candidates, leftAt, endedAt, intercurrentAt } = batch;
    const { intercurrent } = group;
    const streams = this.withdrawalBases.map((base) => branch(base, batch.replicate));
    if (group.dropout === undefined) {
      leftAt.fill(Infinity);
    }
    withdrewAfter.fill(-1);
    for (let lane = 0; lane < count; lane++) {
      for (let event = 0; event < intercurrent.length; event++) {
        const time = happenedAt(batch, lane, event);
        const isPresent = time < leftAt[lane] && time < endedAt[lane];
        if (isPresent && uniformAt(streams[event], candidates[lane], 0) < intercurrent[event].withdraw) {
          leftAt[lane] = time;
          withdrewAfter[lane] = event;
        }
      }
      for (let cell = lane * intercurrent.length; cell < (lane + 1) * intercurrent.length; cell++) {
        if (intercurrentAt[cell] > Math.min(leftAt[lane], endedAt[lane])) {
          intercurrentAt[cell] = Infinity;
        }
      }
    }
  }
}
