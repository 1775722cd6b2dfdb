import type { RecordRequest, Schedule } from '../../../model/kernel/kernel.ts';
import { buildSchedule, countOccasions, scheduleKey } from '../../../model/schedule.ts';
import { remembered } from '../../../numerics/cache.ts';
import { groupBy } from '../../../numerics/group-by.ts';
import { subjectColumn } from '../../../trial/columns.ts';
import { COPY } from '../../../trial/trial.ts';
import { type Cluster, type Design, RecordKind, type TimeCourse } from '../likelihood/cluster.ts';
import type { JointDensity } from '../likelihood/joint.ts';
import type { HistoryPlan } from '../plan.ts';
import { type Clock, type Occasion, readClocks, scheduleOf } from './clocks.ts';
import { isComplete, type ModelData, recordedRows } from './columns.ts';
import { withErrorGroups } from './error-groups.ts';
import { type PendingRecord, readPendingRecords } from './observations.ts';

/** Who is in a cluster, and the keys of its occasions in the order of their effects. */
export interface Membership {
  readonly subjects: readonly number[];
  readonly occasionKeys: readonly number[];
}

/** A trial as the likelihood sees it. Subjects with no observation are in no cluster. */
export interface Sample {
  readonly data: ModelData;
  readonly clusters: readonly Cluster[];
  /** The members of each cluster. */
  readonly members: readonly Membership[];
  readonly subjects: number;
  readonly observations: number;
  /** The observations of subjects who lack a covariate or a regressor. */
  readonly rowsLeftOut: number;
}

/** A time course, before it has its place in a cluster. */
interface PendingCourse {
  readonly clock: Clock;
  readonly occasions: readonly Occasion[];
  readonly entries: PendingRecord[];
  /** The row of the parameter table for each of the parameter model's free parameters. */
  readonly rows: readonly number[];
}

/** Subjects with the same key share their effects. */
export function clusterKey(
  { plan, parameterModel }: JointDensity,
  { trial, binding }: ModelData,
  subject: number,
): number {
  const shared =
    plan.levels.id === 'trial' && parameterModel.effects.length > 0 ? 'trial' : binding.sameSubjects && 'id';
  if (!shared) {
    return subject;
  }
  const { values, levels = [] } = subjectColumn(trial, shared);
  const copy = trial.subjects.get(COPY)?.values[subject];
  return copy ? values[subject] + copy * levels.length : values[subject];
}

export function readSample(joint: JointDensity, data: ModelData, history?: HistoryPlan): Sample {
  const { trial, binding } = data;
  const ids = subjectColumn(trial, 'id').values;
  const grouped = new Map<number, number[]>();
  const people = new Set<number>();
  let [observations, rowsLeftOut] = [0, 0];
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    let count = 0;
    for (const column of data.observations) {
      if (column) {
        count += recordedRows(column, trial.firstRow[subject], trial.firstRow[subject + 1]).length;
      }
    }
    if (count === 0) {
      continue;
    }
    if (!isComplete(data, subject)) {
      rowsLeftOut += count;
      continue;
    }
    observations += count;
    people.add(binding.sameSubjects ? ids[subject] : subject);
    const key = clusterKey(joint, data, subject);
    if (!grouped.get(key)?.push(subject)) {
      grouped.set(key, [subject]);
    }
  }
  const designs = new Map<string, Design>();
  const read = Array.from(grouped.values(), (subjects) => readCluster(joint, data, subjects, designs, history));
  const [clusters, members] = [read.map(({ cluster }) => cluster), read.map(({ members }) => members)];
  return { data, clusters, members, subjects: people.size, observations, rowsLeftOut };
}

function readParts(
  joint: JointDensity,
  data: ModelData,
  subjects: readonly number[],
  history?: HistoryPlan,
): PendingCourse[] {
  const { observationModel } = joint;
  const { free } = joint.parameterModel;
  const parts: PendingCourse[] = [];
  for (const subject of subjects) {
    const rowOf = (row: number): number => history?.own.find(({ source }) => source === row)?.copyOf[subject] ?? row;
    const rows = history ? free.map(rowOf) : free;
    for (const clock of readClocks(joint, data, subject)) {
      const entries = withErrorGroups(observationModel, data, clock, readPendingRecords(observationModel, data, clock));
      if (entries.length > 0) {
        parts.push({ clock, occasions: clock.occasions, entries, rows });
      }
    }
  }
  return joint.structure.memoryless ? regroup(parts) : parts;
}

function readCluster(
  joint: JointDensity,
  data: ModelData,
  subjects: readonly number[],
  designs: Map<string, Design>,
  history: HistoryPlan | undefined,
): { cluster: Cluster; members: Membership } {
  const { free, effects, idEffectCount } = joint.parameterModel;
  const parts = readParts(joint, data, subjects, history);
  const occasionKeys = [...new Set(parts.flatMap(({ occasions }) => occasions.map(({ key }) => key)))];
  const parameters = history ? [...new Set(parts.flatMap(({ rows }) => rows))] : free;
  const effectCount = idEffectCount + occasionKeys.length * (effects.length - idEffectCount);
  const timeCourses = parts.map(({ clock, occasions, entries, rows }): TimeCourse => {
    const requests = entries.map(({ request }) => request);
    const schedule = joint.structure.memoryless ? bareSchedule(requests) : scheduleOf(data, clock, requests);
    const places = rows.map((row) => effectCount + parameters.indexOf(row));
    const { variableOf, covariates } = occasionArrays(joint, occasions, occasionKeys, places);
    const records = placeRecords(joint, entries);
    return {
      design: designOf(joint, schedule, requests, designs),
      variableOf,
      covariates,
      records,
      ...groupRecords(joint, entries, records),
    };
  });
  const weight = history?.weight ?? 1;
  const cluster = {
    effectCount,
    parameters: new Int32Array(parameters),
    timeCourses,
    weight: history?.conditional ? 1 : weight,
    power: history?.conditional ? weight : 1,
    constant: parts.reduce((sum, { entries }) => entries.reduce((total, { jacobian }) => total + jacobian, sum), 0),
    gaussian: timeCourses.every(({ records }) => records.every(({ kind }) => kind === RecordKind.measured)),
  };
  return { cluster, members: { subjects, occasionKeys } };
}

/** What the parameter model reads for some occasions. `places` says where the free parameters are in the cluster's point. */
export function occasionArrays(
  { parameterModel: { effects, idEffectCount, variableCount }, plan }: JointDensity,
  occasions: readonly Occasion[],
  occasionKeys: readonly number[],
  places: readonly number[],
): Pick<TimeCourse, 'variableOf' | 'covariates'> {
  const variableOf = new Int32Array(occasions.length * variableCount);
  const covariates = new Float64Array(occasions.length * plan.model.covariates.length);
  for (const [at, occasion] of occasions.entries()) {
    const shift = occasionKeys.indexOf(occasion.key) * (effects.length - idEffectCount);
    for (let k = 0; k < effects.length; k++) {
      variableOf[at * variableCount + k] = k < idEffectCount ? k : k + shift;
    }
    variableOf.set(places, at * variableCount + effects.length);
    covariates.set(occasion.covariates, at * occasion.covariates.length);
  }
  return { variableOf, covariates };
}

/** Where nothing is carried from one record to the next, all those with the same inputs can be one time course. */
function regroup(parts: PendingCourse[]): PendingCourse[] {
  if (parts.length === 1 && parts[0].occasions.length === 1) {
    return parts;
  }
  const groups = new Map<string, PendingCourse>();
  for (const { clock, occasions, entries, rows } of parts) {
    for (const entry of entries) {
      const occasion = occasions.findLast(({ firstRow }) => firstRow <= entry.row) ?? occasions[0];
      const key = `${occasion.key} ${occasion.covariates} ${rows}`;
      if (!groups.get(key)?.entries.push(entry)) {
        groups.set(key, { clock, occasions: [occasion], entries: [entry], rows });
      }
    }
  }
  for (const { entries } of groups.values()) {
    entries.sort((a, b) => a.request.time - b.request.time);
  }
  return [...groups.values()];
}

/** Each record carries its own regressors, so their courses are never read. */
function bareSchedule(records: readonly RecordRequest[]): Schedule {
  const [{ time, regressors = [] }] = records;
  const courses = Array.from(regressors, (value) => ({ times: [time], values: [value], linear: false }));
  return buildSchedule({ start: time, doses: [], regressors: courses, occasionStarts: [], washouts: [] }, records);
}

function designOf(
  { observationModel }: JointDensity,
  schedule: Schedule,
  requests: readonly RecordRequest[],
  designs: Map<string, Design>,
): Design {
  const key = scheduleKey(schedule);
  return remembered(designs, key, () => {
    const nodeCount = requests.reduce((count, { channel }) => count + observationModel.nodes[channel].length, 0);
    return { key, schedule, occasionCount: countOccasions(schedule), nodeCount, timelines: [] };
  });
}

function placeRecords({ observationModel }: JointDensity, entries: readonly PendingRecord[]): TimeCourse['records'] {
  const nodeOf = entries.some(({ since }) => since) ? new Map<PendingRecord, number>() : undefined;
  let next = 0;
  return entries.map((entry) => {
    const { kind, value, bound, move, since, request, row } = entry;
    const node = next;
    next += observationModel.nodes[request.channel].length;
    nodeOf?.set(entry, node);
    return {
      kind,
      node,
      value,
      bound,
      earlier: (since && nodeOf?.get(since)) ?? -1,
      move,
      row,
      channel: request.channel,
    };
  });
}

function groupRecords(
  { observationModel: { nodes } }: JointDensity,
  entries: readonly PendingRecord[],
  records: TimeCourse['records'],
): Pick<TimeCourse, 'independent' | 'groups'> {
  if (entries.every(({ group }) => group === undefined)) {
    return { independent: records, groups: [] };
  }
  const byGroup = groupBy([...entries.keys()], (at) => entries[at].group);
  const independent = (byGroup.get(undefined) ?? []).map((at) => records[at]);
  byGroup.delete(undefined);
  const groups = Array.from(byGroup.values(), (members) => ({
    records: members.map((at) => records[at]),
    loadings: nodes[entries[members[0]].request.channel].length - 2,
  }));
  return { independent, groups };
}
