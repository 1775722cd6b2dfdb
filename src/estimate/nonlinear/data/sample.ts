import type { RecordRequest, Schedule } from '../../../model/kernel/kernel.ts';
import { buildSchedule } from '../../../model/schedule.ts';
import { subjectColumn } from '../../../trial/columns.ts';
import type { JointDensity } from '../likelihood/joint.ts';
import { type Design, type Piece, RecordKind, type Unit } from '../likelihood/unit.ts';
import type { HistoryPlan } from '../plan.ts';
import { type Clock, type Occasion, readClocks, scheduleOf } from './clocks.ts';
import { isComplete, type ModelData, recordedRows } from './columns.ts';
import { type Entry, readEntries } from './observations.ts';

/** Who is in a unit, and the keys of its occasions in the order of their effects. */
export interface Membership {
  readonly subjects: readonly number[];
  readonly occasionKeys: readonly number[];
}

/** A trial as the likelihood sees it. Subjects with no observation are in no unit. */
export interface Sample {
  readonly data: ModelData;
  readonly units: readonly Unit[];
  /** One for each unit. */
  readonly members: readonly Membership[];
  readonly subjects: number;
  readonly observations: number;
  /** The observations of subjects who lack a covariate or a regressor. */
  readonly rowsLeftOut: number;
}

/** What will be one piece. */
interface Part {
  readonly clock: Clock;
  readonly occasions: readonly Occasion[];
  readonly entries: Entry[];
  /** The row of the parameter table for each of the first stage's free parameters. */
  readonly rows: readonly number[];
}

/** Subjects with the same key share their effects. */
export function unitKey({ plan, stage }: JointDensity, { trial, binding }: ModelData, subject: number): number {
  if (plan.levels.id === 'trial' && stage.effects.length > 0) {
    return subjectColumn(trial, 'trial').values[subject];
  }
  return binding.sameSubjects ? subjectColumn(trial, 'id').values[subject] : subject;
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
    const key = unitKey(joint, data, subject);
    if (!grouped.get(key)?.push(subject)) {
      grouped.set(key, [subject]);
    }
  }
  const designs = new Map<string, Design>();
  const read = Array.from(grouped.values(), (subjects) => readUnit(joint, data, subjects, designs, history));
  const [units, members] = [read.map(({ unit }) => unit), read.map(({ members }) => members)];
  return { data, units, members, subjects: people.size, observations, rowsLeftOut };
}

function readParts(joint: JointDensity, data: ModelData, subjects: readonly number[], history?: HistoryPlan): Part[] {
  const { free } = joint.stage;
  const parts: Part[] = [];
  for (const subject of subjects) {
    const rowOf = (row: number): number => history?.own.find(({ source }) => source === row)?.copyOf[subject] ?? row;
    const rows = history ? free.map(rowOf) : free;
    for (const clock of readClocks(joint, data, subject)) {
      const entries = readEntries(joint.channels, data, clock);
      if (entries.length > 0) {
        parts.push({ clock, occasions: clock.occasions, entries, rows });
      }
    }
  }
  return joint.structure.memoryless ? regroup(parts) : parts;
}

function readUnit(
  joint: JointDensity,
  data: ModelData,
  subjects: readonly number[],
  designs: Map<string, Design>,
  history: HistoryPlan | undefined,
): { unit: Unit; members: Membership } {
  const { free, effects, idEffectCount } = joint.stage;
  const parts = readParts(joint, data, subjects, history);
  const keys = new Set<number>();
  for (const { occasions } of parts) {
    for (const { key } of occasions) {
      keys.add(key);
    }
  }
  const occasionKeys = [...keys];
  const parameters = history ? [...new Set(parts.flatMap(({ rows }) => rows))] : free;
  const effectCount = idEffectCount + occasionKeys.length * (effects.length - idEffectCount);
  const pieces = parts.map(({ clock, occasions, entries, rows }): Piece => {
    const requests = entries.map(({ request }) => request);
    const schedule = joint.structure.memoryless ? bareSchedule(requests) : scheduleOf(data, clock, requests);
    const places = rows.map((row) => effectCount + parameters.indexOf(row));
    const { variableOf, covariates } = stageArrays(joint, occasions, occasionKeys, places);
    return {
      design: designOf(joint, schedule, designs),
      variableOf,
      covariates,
      records: placeRecords(joint, entries),
    };
  });
  const weight = history?.weight ?? 1;
  const unit = {
    effectCount,
    parameters: new Int32Array(parameters),
    pieces,
    weight: history?.conditional ? 1 : weight,
    power: history?.conditional ? weight : 1,
    constant: parts.reduce((sum, { entries }) => entries.reduce((total, { jacobian }) => total + jacobian, sum), 0),
    gaussian: pieces.every(({ records }) => records.every(({ kind }) => kind === RecordKind.measured)),
  };
  return { unit, members: { subjects, occasionKeys } };
}

/** What the first stage reads for some occasions. `places` says where the free parameters are in the unit's point. */
export function stageArrays(
  { stage: { effects, idEffectCount, variableCount }, plan }: JointDensity,
  occasions: readonly Occasion[],
  occasionKeys: readonly number[],
  places: readonly number[],
): Pick<Piece, 'variableOf' | 'covariates'> {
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

/** Where nothing is carried from one record to the next, all those with the same inputs can be one piece. */
function regroup(parts: Part[]): Part[] {
  if (parts.length === 1 && parts[0].occasions.length === 1) {
    return parts;
  }
  const groups = new Map<string, Part>();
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

function designOf({ channels }: JointDensity, schedule: Schedule, designs: Map<string, Design>): Design {
  const { start, records, doses, regressors, occasionStarts, resets } = schedule;
  let key = `${start} ${occasionStarts} ${resets}`;
  for (const { time, channel, observed, dosesBefore = '', regressors: own = '', beforeBreak } of records) {
    key += ` ${time}:${channel}:${observed}:${dosesBefore}:${own}${beforeBreak ? '<' : ''}`;
  }
  for (const {
    time,
    amount,
    adm,
    duration,
    steadyState,
    steadyRate = '',
    regressors: own = '',
    superposed,
    beforeBreak,
  } of doses) {
    key += ` ${time}/${amount}/${adm}/${duration}/${steadyState}/${steadyRate}/${own}`;
    if (superposed || beforeBreak) {
      key += `/${superposed}/${beforeBreak}`;
    }
  }
  for (const { times, values, linear } of regressors) {
    key += ` ${times};${values};${linear}`;
  }
  let design = designs.get(key);
  if (!design) {
    const nodeCount = records.reduce((count, { channel }) => count + channels.nodes[channel].length, 0);
    design = { key, schedule, occasionCount: occasionStarts.length + 1, nodeCount, timelines: [] };
    designs.set(key, design);
  }
  return design;
}

function placeRecords({ channels }: JointDensity, entries: readonly Entry[]): Piece['records'] {
  const nodeOf = entries.some(({ since }) => since) ? new Map<Entry, number>() : undefined;
  let next = 0;
  return entries.map((entry) => {
    const { kind, value, bound, earlier, move, since, request } = entry;
    const node = next;
    next += channels.nodes[request.channel].length;
    nodeOf?.set(entry, node);
    return { kind, node, value, bound, earlier: (since && nodeOf?.get(since)) ?? earlier, move };
  });
}
