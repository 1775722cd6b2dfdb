import { groupBy } from '../../../numerics/group-by.ts';
import { RecordKind } from '../likelihood/cluster.ts';
import type { ObservationModel } from '../likelihood/observation-model.ts';
import { type Clock, requestAtRow } from './clocks.ts';
import { DataMismatch, type ModelData, subjectLabel } from './columns.ts';
import { rowFormula } from './items.ts';
import type { PendingRecord } from './observations.ts';

/** A clock's records, with the measured ones of each run of rows that has one key in a group, and on their last channel. */
export function withErrorGroups(
  { model, nodes, first }: ObservationModel,
  data: ModelData,
  { subject, firstRow }: Clock,
  records: PendingRecord[],
): PendingRecord[] {
  const [key] = model.observations.flatMap((own) => (own.type === 'continuous' ? (own.shared?.key ?? []) : []));
  if (key === undefined) {
    return records;
  }
  const keyOf = rowFormula(model, key);
  const keyAt = (row: number): number => keyOf(data, subject, requestAtRow(data, row, -1));
  const keys = records.map(({ request }) => keyOf(data, subject, request));
  /** Whether every row above a record has its key, up to the row after `earlier`. */
  const isUnbroken = (at: number, earlier: number): boolean => {
    let row = records[at].row - 1;
    while (row > earlier && keyAt(row) === keys[at]) {
      row--;
    }
    return row <= earlier;
  };
  const starts: number[] = [];
  for (const at of records.keys()) {
    const goesOn = at > 0 && keys[at] === keys[at - 1] && isUnbroken(at, records[at - 1].row);
    starts.push(goesOn ? starts[at - 1] : at);
  }
  let before = firstRow - 1;
  while (before >= data.trial.firstRow[subject] && !isObserved(data, before)) {
    before--;
  }
  if (records.length > 0 && before >= data.trial.firstRow[subject] && isUnbroken(0, before - 1)) {
    const detail = `they do for subject ${subjectLabel(data.trial, subject)} at time ${records[0].request.time}`;
    throw new DataMismatch('records on the two sides of a reset share their errors', detail);
  }
  const measured = [...records.keys()].filter((at) => records[at].kind === RecordKind.measured);
  const groups = groupBy(measured, (at) => starts[at]);
  return records.map((record, at) => {
    if (record.kind !== RecordKind.measured || groups.get(starts[at])?.length === 1) {
      return record;
    }
    const channel = (first.find((start) => start > record.request.channel) ?? nodes.length) - 1;
    return { ...record, group: starts[at], request: { ...record.request, channel } };
  });
}

function isObserved({ observations }: ModelData, row: number): boolean {
  return observations.some((column) => column && !Number.isNaN(column.values[row]));
}
