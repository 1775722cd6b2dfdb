import { formatPlace, type Place } from '../errors/input-error.ts';
import { RunError } from '../errors/run-error.ts';
import { type Stream, streamAt } from '../numerics/random.ts';
import { countBefore } from '../numerics/times.ts';
import { type Delay, movesDose } from '../trial/prescriptions.ts';
import { type GroupPlan, recordsPerSubject, type SimulationPlan } from './plan.ts';

const MOST_LANES = 512;
/** A batch's arrays should stay in the processor's cache. */
const MOST_CELLS = 1 << 16;
const FEWEST_LANES = 16;

/** A delay, with the decision that ordered it and the value that this saw of each series that its rules read. */
export interface RuleDelay extends Delay {
  readonly decision: number;
  readonly seen: readonly number[];
}

/**
 * Some subjects of one group, simulated together a stage at a time, each in a lane of these arrays. One batch serves
 * all of a group's subjects in turn, in every replicate, so that nothing is allocated for a subject.
 */
export interface Batch {
  readonly plan: SimulationPlan;
  readonly group: GroupPlan;
  readonly seed: number;
  readonly capacity: number;
  replicate: number;
  /** The lanes in use. */
  count: number;
  /** The id of the subject in the first lane. */
  firstId: number;
  /** Each subject's place among those screened, which is the address of their draws. */
  readonly candidates: Int32Array;
  /** The plan's traits, by lane and then period. */
  readonly traits: Float64Array;
  /** The model's inputs, by lane and then period. */
  readonly inputs: Float64Array;
  /** By lane and then visit. `missed` is 1 for a visit that does not take place. */
  readonly visitTimes: Float64Array;
  readonly missed: Uint8Array;
  /** For each series, by lane and then visit. Values below an `lloq` are not yet censored. */
  readonly values: readonly Float64Array[];
  /** The times of stopping treatment, of a terminal event, and of dropping out: Infinity for never. */
  readonly stoppedAt: Float64Array;
  readonly endedAt: Float64Array;
  readonly leftAt: Float64Array;
  /** By lane and then intercurrent event, its time or Infinity. */
  readonly intercurrentAt: Float64Array;
  /** For each lane, in order of time. A list is replaced, and never changed. */
  readonly delays: (readonly RuleDelay[])[];
}

export function createBatch(plan: SimulationPlan, group: GroupPlan, seed: number, wanted: number): Batch {
  const cells = recordsPerSubject(group);
  const capacity = Math.min(wanted, MOST_LANES, Math.max(FEWEST_LANES, Math.floor(MOST_CELLS / cells)));
  const lanes = (width: number): Float64Array => new Float64Array(capacity * width);
  const visitCount = group.visits.length;
  return {
    plan,
    group,
    seed,
    capacity,
    replicate: 0,
    count: 0,
    firstId: 1,
    candidates: new Int32Array(capacity),
    traits: lanes(group.periods.length * plan.traits.length),
    inputs: lanes(group.periods.length * plan.model.inputs.length),
    visitTimes: lanes(visitCount).map((_, cell) => group.visits[cell % visitCount].time),
    missed: new Uint8Array(capacity * visitCount),
    values: group.series.map((series) => lanes(series.visits.length)),
    stoppedAt: lanes(1).fill(Infinity),
    endedAt: lanes(1).fill(Infinity),
    leftAt: lanes(1).fill(Infinity),
    intercurrentAt: lanes(group.intercurrent.length).fill(Infinity),
    delays: new Array(capacity).fill([]),
  };
}

/** Fills the batch with candidates, as many times as it takes. `firstId` is the id of the first of them. */
export function forEachBatch(
  batch: Batch,
  replicate: number,
  candidates: Int32Array,
  firstId: number,
  visit: () => void,
): void {
  batch.replicate = replicate;
  for (let first = 0; first < candidates.length; first += batch.capacity) {
    batch.count = Math.min(batch.capacity, candidates.length - first);
    batch.firstId = firstId + first;
    batch.candidates.set(
      batch.count === candidates.length ? candidates : candidates.subarray(first, first + batch.count),
    );
    visit();
  }
}

/** How many of some visits come before the subject's terminal event. */
export function visitsLived({ group, visitTimes, endedAt }: Batch, lane: number, visits: readonly number[]): number {
  let count = visits.length;
  if (endedAt[lane] === Infinity) {
    return count;
  }
  while (count > 0 && visitTimes[lane * group.visits.length + visits[count - 1]] > endedAt[lane]) {
    count--;
  }
  return count;
}

/** How many of a subject's delays have moved a visit. */
export function countMoves({ group, delays }: Batch, lane: number, visit: number): number {
  const { follows } = group.visits[visit];
  return follows ? delays[lane].filter((delay) => movesDose(delay, follows)).length : 0;
}

export function periodAt({ occasions }: Pick<SimulationPlan, 'occasions'>, time: number): number {
  return occasions ? Math.max(countBefore(occasions.starts, time, true) - 1, 0) : 0;
}

/** Where a subject's traits in a period begin in `traits`. */
export function traitsIn({ plan, group }: Batch, lane: number, period: number): number {
  return (lane * group.periods.length + period) * plan.traits.length;
}

export function traitsAt(batch: Batch, lane: number, time: number): number {
  return traitsIn(batch, lane, periodAt(batch.plan, time));
}

/** Copies a subject's first `count` traits at a time, for a formula to read. */
export function readTraits(batch: Batch, lane: number, time: number, count: number, into: Float64Array): Float64Array {
  const at = traitsAt(batch, lane, time);
  for (let trait = 0; trait < count; trait++) {
    into[trait] = batch.traits[at + trait];
  }
  return into;
}

/** Whether the groups take their subjects from one list of candidates. */
export function isPooled(plan: SimulationPlan): boolean {
  return plan.sameSubjects || plan.randomisation !== undefined;
}

type Owner = Pick<Batch, 'plan' | 'seed'> & { readonly group: { readonly name: string } };

/** The stream for what happens to subjects in a group. Branch it by replicate. */
export function groupStream({ seed, group }: Owner, ...purpose: (string | number)[]): Stream {
  return streamAt(seed, 'group', group.name, ...purpose);
}

/** The stream for what candidates bring with them, whichever group they join. */
export function candidateStream(owner: Owner, ...purpose: (string | number)[]): Stream {
  return isPooled(owner.plan) ? streamAt(owner.seed, 'pool', ...purpose) : groupStream(owner, ...purpose);
}

interface SubjectFailure {
  readonly reason: string;
  readonly place?: Place;
  readonly time?: number;
  /** The traits that have been drawn so far, if not all have. */
  readonly drawn?: readonly number[];
}

/** Stops the run, with all that a user needs to find the cause. */
export function failSubject(batch: Batch, lane: number, { reason, place, time, drawn }: SubjectFailure): never {
  const { plan, group } = batch;
  const at = traitsAt(batch, lane, time ?? -Infinity);
  const values = plan.traits.flatMap(({ name, levels, per }, trait) => {
    const value = batch.traits[at + trait];
    return per === 'hidden' || drawn?.includes(trait) === false ? [] : [`${name} = ${levels?.[value] ?? shown(value)}`];
  });
  const when = time === undefined ? '' : `, time ${shown(time)}`;
  throw new RunError(
    `${place ? `${formatPlace(place)}: ` : ''}${reason}, in group '${group.name}', subject ${batch.firstId + lane}` +
      `${when}${values.length > 0 ? `, with ${values.join(', ')}` : ''}`,
  );
}

/** A number as it stands in a message. */
export function shown(value: number): string {
  return `${Number(value.toPrecision(6))}`;
}
