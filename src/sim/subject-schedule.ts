import { namesIn } from '../model/expression/expression.ts';
import { leavesOf } from '../model/ir/dependence.ts';
import type { NodeId } from '../model/ir/graph.ts';
import type { Model } from '../model/ir/model.ts';
import type { RecordRequest, RegressorCourse, Schedule } from '../model/kernel/kernel.ts';
import { regressorsOfItems, type SubjectHistory, startTime as startOfSubject } from '../model/schedule.ts';
import { buildSimulatedSchedule } from '../model/simulated-rows.ts';
import { countBefore, indexOfTime } from '../numerics/times.ts';
import { type Batch, traitsAt } from './batch.ts';
import type { Dosing } from './dosing/doses.ts';
import { happenedAt, justAfter } from './intercurrent/timing.ts';
import type { Sampler } from './observation/series.ts';
import { hasBothSides } from './outputs.ts';
import { canDelay, type GroupPlan, isBeforeDose, type Override, type SeriesPlan, type SimulationPlan } from './plan.ts';

interface OrderedRecord extends Pick<RecordRequest, 'channel' | 'closesRow' | 'regressors'> {
  readonly series: number;
  readonly visit: number;
  readonly beforeDose: boolean;
}

/** A group's records in the order that the kernel takes them, and where it puts each. */
export interface RecordOrder {
  readonly order: readonly OrderedRecord[];
  /** Where the numbers of each of those begin among a subject's `width`. */
  readonly starts: Int32Array;
  /** For each series, the place of each of its records in `order`. */
  readonly records: readonly Int32Array[];
  /** For each series, where each record's numbers are among a subject's `width`. */
  readonly offsets: readonly Int32Array[];
  /** The offsets on the other side of a dose, for a series that is seen on both. Where no dose can arrive, they are `offsets`. */
  readonly otherOffsets: readonly Int32Array[];
  readonly width: number;
}

export function orderRecords(plan: SimulationPlan, group: GroupPlan, samplers: readonly Sampler[]): RecordOrder {
  const { series } = group;
  const mayJump = doseArrivals(plan, group);
  const isRow = createRowTest(plan, group, samplers);
  const order = series
    .flatMap(({ visits, output }, owner) => {
      const regressors = regressorsOfItems(plan.model, plan.outputs[output].items);
      return visits.flatMap((visit, index) => {
        const closesRow = isRow(owner, index);
        const beforeDose = isBeforeDose(series[owner], index);
        const own = { visit, channel: output, beforeDose, closesRow, regressors, series: owner, index, isOther: false };
        const hasOther = hasBothSides(plan, output) && mayJump[visit];
        return hasOther ? [own, { ...own, beforeDose: !beforeDose, closesRow: false, isOther: true }] : [own];
      });
    })
    .sort(
      (a, b) => group.visits[a.visit].time - group.visits[b.visit].time || Number(b.beforeDose) - Number(a.beforeDose),
    );
  const perRecord = (): Int32Array[] => series.map(({ visits }) => new Int32Array(visits.length).fill(-1));
  const [records, offsets, otherOffsets] = [perRecord(), perRecord(), perRecord()];
  const starts = new Int32Array(order.length);
  let width = 0;
  for (const [record, { channel, series: owner, index, isOther }] of order.entries()) {
    starts[record] = width;
    if (isOther || otherOffsets[owner][index] < 0) {
      otherOffsets[owner][index] = width;
    }
    if (!isOther) {
      records[owner][index] = record;
      offsets[owner][index] = width;
    }
    width += samplers[channel].nodes.length;
  }
  return { order, starts, records, offsets, otherOffsets, width };
}

function drawsRead({ graph }: Model, nodes: readonly NodeId[]): number[] {
  return leavesOf(graph, nodes).flatMap(({ kind, index }) => (kind === 'draw' ? index : []));
}

/** The draws that a kept variable takes on to later rows. */
export function keptDraws(model: Model): number[] {
  return drawsRead(
    model,
    model.kept.map(({ update }) => update),
  );
}

/**
 * The series whose first records `inclusion` needs: those that it reads and, where rows share draws or kept variables,
 * the others that begin as early.
 */
export function screenedSeries({ model, outputs }: SimulationPlan, { inclusion, series }: GroupPlan): SeriesPlan[] {
  const names = inclusion ? namesIn(inclusion).map(({ name }) => name) : [];
  const read = series.filter(({ output }) => names.includes(outputs[output].name));
  const last = Math.max(...read.map(({ visits }) => visits[0]));
  return model.kept.length + model.draws.length === 0 ? read : series.filter(({ visits }) => visits[0] <= last);
}

/**
 * Tells whether a series' record is a row of the model's data. An observation is. A variable is not, so that
 * recording it changes nothing else, unless it reads a residual error and no observation there has one to share.
 */
function createRowTest(
  { model, outputs }: SimulationPlan,
  { series }: GroupPlan,
  samplers: readonly Sampler[],
): (series: number, record: number) => boolean {
  const isObservation = series.map(({ output }) => outputs[output].kind === 'observation');
  if (model.draws.length === 0) {
    return (index) => isObservation[index];
  }
  const kept = keptDraws(model);
  const isNoisy = series.map(({ output }) =>
    drawsRead(model, samplers[output].nodes).some((draw) => !kept.includes(draw)),
  );
  // The observations come first: each record that is noisy has the draws of the first such record beside it.
  const owners = [...series.keys()]
    .filter((index) => isObservation[index] || isNoisy[index])
    .sort((a, b) => Number(isObservation[b]) - Number(isObservation[a]));
  const sideAt = series.map((one) => new Map(one.visits.map((visit, record) => [visit, isBeforeDose(one, record)])));
  return (index, record) =>
    isObservation[index] ||
    index ===
      owners.find((other) => sideAt[other].get(series[index].visits[record]) === isBeforeDose(series[index], record));
}

/** Whether a dose may arrive at each visit. With a lag or a delay, which may be the subject's own, that is any visit. */
function doseArrivals({ model }: SimulationPlan, { visits, treatments }: GroupPlan): boolean[] {
  const lags = model.routes.flatMap((route) => (route.action === 'dose' ? model.graph[route.lag] : []));
  const canMove = canDelay({ treatments }) || lags.some((lag) => lag.op !== 'constant' || lag.value !== 0);
  return visits.map(({ time }) => treatments.some(({ times }) => canMove || indexOfTime(times, time) >= 0));
}

/** When the states of a group's subjects take their initial values. */
export function startTime(
  model: Model,
  { visits, treatments, followed }: Pick<GroupPlan, 'visits' | 'treatments' | 'followed'>,
): number {
  const first = Math.min(visits[0]?.time ?? 0, ...treatments.map(({ times }) => times[0]));
  return startOfSubject(model, first, { simulated: true, hasEvents: followed.length > 0 });
}

/** What the subject in a lane is to go through, unless a dose is delayed. */
export function scheduleOf(batch: Batch, lane: number, recordOrder: RecordOrder, dosing: Dosing): Schedule {
  const { plan, group, visitTimes } = batch;
  const records = recordOrder.order.map((record) =>
    requestOf(record, visitTimes[lane * group.visits.length + record.visit]),
  );
  return buildSimulatedSchedule(plan.model, historyOf(batch, lane, dosing), records);
}

export function requestOf({ channel, beforeDose, closesRow, regressors }: OrderedRecord, time: number): RecordRequest {
  return { time, channel, dosesBefore: beforeDose ? 0 : undefined, closesRow, regressors };
}

/** A subject's history, with the doses at their planned times. */
export function historyOf(batch: Batch, lane: number, dosing: Dosing): SubjectHistory {
  const { plan, group } = batch;
  return {
    start: startTime(plan.model, group),
    doses: dosing.personalDurations
      ? dosing.modelDoses.map((dose, position) => ({
          ...dose,
          duration: dosing.durationOf(position, dosing.factors?.[lane][position] ?? 1),
        }))
      : dosing.modelDoses,
    regressors: group.regressors.map((_, regressor) => regressorCourse(batch, lane, regressor)),
    occasionStarts: plan.occasions?.starts.slice(1).map((time) => ({ time })) ?? [],
    washouts: washouts(plan).map((time) => ({ time })),
    followUp: plan.events.map((_, event) => {
      const followed = group.followed.find((one) => one.event === event);
      return followed?.horizon ?? followed?.until ?? 0;
    }),
  };
}

export function washouts({ occasions }: SimulationPlan): readonly number[] {
  return occasions?.washout ? occasions.starts.slice(1) : [];
}

export function hasPersonalRegressors({ regressors, stopTreatment }: GroupPlan): boolean {
  return regressors.some((regressor) => 'trait' in regressor) || Boolean(stopTreatment?.regressors.length);
}

export function regressorCourse(batch: Batch, lane: number, regressor: number): RegressorCourse {
  const { group, traits } = batch;
  const course = group.regressors[regressor];
  if ('between' in course) {
    return { times: [0], values: [course.between], linear: false };
  }
  if ('trait' in course) {
    const times = batch.plan.occasions?.starts ?? [0];
    return { times, values: times.map((time) => traits[traitsAt(batch, lane, time) + course.trait]), linear: false };
  }
  const changes = changesOf(batch, lane, regressor);
  if (changes.length === 0) {
    return course;
  }
  const [{ time: first }] = changes;
  const kept = countBefore(course.times, first);
  // Before its first knot a course has that knot's value.
  const earlier = kept > 0 ? Array.from(course.times).slice(0, kept) : [first > 0 ? 0 : 2 * first];
  return {
    times: [...earlier, ...changes.map(({ time }) => time)],
    values: [...Array.from(course.values).slice(0, earlier.length), ...changes.map(({ value }) => value)],
    linear: false,
  };
}

/** What a subject's stop and intercurrent events make of a regressor, in order. Of several at once, the last holds. */
function changesOf(batch: Batch, lane: number, regressor: number): { time: number; value: number }[] {
  const { stopTreatment, intercurrent } = batch.group;
  const changes: { time: number; value: number }[] = [];
  const add = (time: number, overrides: readonly Override[] = []): void => {
    const value = time < Infinity ? overrides.findLast(({ index }) => index === regressor)?.value : undefined;
    if (value !== undefined) {
      changes.push({ time, value });
    }
  };
  add(batch.stoppedAt[lane], stopTreatment?.regressors);
  for (let event = 0; event < intercurrent.length; event++) {
    add(justAfter(happenedAt(batch, lane, event)), intercurrent[event].regressors);
  }
  return changes.length < 2
    ? changes
    : changes.sort((a, b) => a.time - b.time).filter(({ time }, at) => time !== changes[at + 1]?.time);
}
