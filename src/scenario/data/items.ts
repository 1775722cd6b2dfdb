/** The data items of a model that follow from what each row does, and that no column of the file holds as they are. */

import { observedNodes } from '../../estimate/nonlinear/likelihood/observed-nodes.ts';
import type { Cells } from '../../formats/table/cells.ts';
import { leavesOf } from '../../model/ir/dependence.ts';
import type { Covariate, Model, RowField } from '../../model/ir/model.ts';
import { OBSERVED_COMPARTMENT } from '../../trial/records-file.ts';
import type { Role } from '../schema/data.ts';
import { computedCells } from './computed.ts';
import { compartmentNumbers, dosedByRecords, LABELS, labelledColumn } from './language-rules.ts';
import { classicRoute, type RecordKinds } from './records.ts';
import type { Selection } from './selection.ts';
import type { Source } from './sources.ts';
import type { Subjects } from './subjects.ts';
import type { Usage } from './usage.ts';

interface Records {
  readonly selection: Selection;
  readonly subjects: Subjects;
  readonly kinds: RecordKinds;
  readonly models: readonly Model[];
}

/** An item's value on a row of the table. It is asked for each subject's rows in their order, with `at` from 0. */
type Reader = (row: number, at: number, subject: number) => number;

function compartments(label: 'CMT' | 'PCMT', { selection: { table }, models }: Records): Float64Array {
  return compartmentNumbers(labelledColumn(label, table, models), table.rowCount, models);
}

function eventAt({ isDose, isReset, value }: RecordKinds, selection: Selection, row: number): number {
  if (selection.roles.event?.textAt(row)) {
    return classicRoute(value('event', row)) ? 1 : value('event', row);
  }
  return isDose(row) || isReset(row) ? 1 : 2 * Math.sign(value('ignore', row));
}

const isObserved = ({ selection, kinds }: Records, row: number): boolean =>
  kinds.observes(row) && selection.roles.observation?.textAt(row) !== '';

const ofRole =
  (role: Role) =>
  ({ kinds }: Records): Reader =>
  (row) =>
    kinds.value(role, row);

const FIELDS: Readonly<Record<RowField, (records: Records) => Reader>> = {
  time: (records) => (row) => records.subjects.time[row],
  amount: ofRole('amount'),
  rate: ofRole('rate'),
  steadyState: ofRole('steadyState'),
  interval: ofRole('interval'),
  observed: ofRole('observation'),
  adm({ selection: { table, roles }, models }) {
    const cells = labelledColumn('CMT', table, models) || roles.adm;
    const numbers = compartmentNumbers(cells, table.rowCount, models);
    return (row) => cells?.numbers[row] || numbers[row] || 0;
  },
  event:
    ({ kinds, selection }) =>
    (row) =>
      eventAt(kinds, selection, row),
  unobserved: (records) => (row) => Number(!isObserved(records, row)),
  later: () => (_, at) => Math.min(at, 1),
  subject({ selection: { roles, rows } }) {
    const isNumeric = rows.every((row) => Number.isFinite(roles.id?.numbers[row]));
    return (row, _, subject) => (isNumeric ? Number(roles.id?.numbers[row]) : subject + 1);
  },
};

/** The compartment whose scaled amount is F: an observation's CMT, and another row's PCMT. */
function observedCompartment(records: Records): Reader {
  const { selection, subjects, kinds, models } = records;
  const [own, predicted] = [compartments('CMT', records), compartments('PCMT', records)];
  const isSample = (row: number): boolean => eventAt(kinds, selection, row) === 0;
  const count = Math.max(...models.flatMap(({ routes }) => routes.map(({ adm }) => Math.abs(adm))));
  const stray = selection.rows.find(
    (row) => isSample(row) && !(Number.isInteger(own[row]) && Math.abs(own[row]) <= count),
  );
  if (stray !== undefined) {
    const cells = labelledColumn('CMT', selection.table, models) as Cells;
    selection.table.fail(stray, cells, `the model has no compartment '${cells.textAt(stray)}' to observe`);
  }
  if (models.some(({ kept }) => kept.length > 0)) {
    return (row) => Math.abs(isSample(row) ? own[row] : predicted[row]);
  }
  // Nothing then reads F on other rows, and an item that stays the same through a subject's rows costs nothing.
  let last = 0;
  return (row, at, subject) => {
    const sample =
      at === 0 ? subjects.rows.subarray(subjects.first[subject], subjects.first[subject + 1]).find(isSample) : row;
    last = sample !== undefined && isSample(sample) ? Math.abs(own[sample]) : last;
    return last;
  };
}

/** Whether a compartment is on after each row. A dose turns it on, and so does an EVID 2 that names it. */
function compartmentStatus(records: Records, compartment: number, initial: number): Reader {
  const { kinds, selection } = records;
  const named = compartments('CMT', records);
  let status = initial;
  let lastDue = -Infinity;
  return (row, at) => {
    const time = records.subjects.time[row];
    if (at === 0 || kinds.isReset(row)) {
      [status, lastDue] = [initial, -Infinity];
    }
    if (
      kinds.isDose(row)
        ? kinds.route(row) === compartment
        : eventAt(kinds, selection, row) === 2 && named[row] === compartment
    ) {
      status = 1;
      lastDue = Math.max(lastDue, time + kinds.value('additional', row) * kinds.value('interval', row));
    } else if (kinds.turnsOff(row) && kinds.route(row) === -compartment) {
      if (lastDue > time) {
        selection.table.fail(
          row,
          selection.roles.adm,
          `compartment ${compartment} cannot be turned off while additional doses are due into it; write those doses as rows`,
        );
      }
      status = 0;
    }
    return status;
  };
}

function readerOf({ name, item }: Pick<Covariate, 'name' | 'item'>, records: Records): Reader | undefined {
  if (item?.field) {
    return FIELDS[item.field](records);
  }
  if (item?.fallback === undefined) {
    return undefined;
  }
  const { fallback } = item;
  const dosed = { ...records, models: dosedByRecords(records.models) };
  const [role] = Object.entries(LABELS).find(([, label]) => label === name) ?? [];
  const compartment = /^on (\d+)$/.exec(name)?.[1];
  if (compartment) {
    return compartmentStatus(dosed, Number(compartment), fallback);
  }
  if (name === OBSERVED_COMPARTMENT) {
    return observedCompartment(dosed);
  }
  const cells =
    (role && records.selection.roles[role as Role]) || labelledColumn(name, records.selection.table, records.models);
  return cells ? (row) => (cells.textAt(row) === '' ? fallback : cells.numbers[row]) : undefined;
}

function valuesOf(read: Reader, { selection, subjects }: Records): Float64Array {
  const numbers = new Float64Array(selection.table.rowCount).fill(Number.NaN);
  for (let subject = 0; subject < subjects.count; subject++) {
    for (let at = subjects.first[subject]; at < subjects.first[subject + 1]; at++) {
      numbers[subjects.rows[at]] = read(subjects.rows[at], at - subjects.first[subject], subject);
    }
  }
  return numbers;
}

/** Most streams read DV only for residuals of their own, which no fit needs. */
function bearsOnFit(model: Model, name: string): boolean {
  const { graph, inputs, covariates, regressors } = model;
  const direct = leavesOf(graph, observedNodes(model));
  const throughInputs = leavesOf(
    graph,
    direct.flatMap(({ kind, index }) => (kind === 'input' ? inputs[index].node : [])),
  );
  return [...direct, ...throughInputs].some(
    ({ kind, index }) =>
      (kind === 'covariate' && covariates[index].name === name) ||
      (kind === 'regressor' && regressors[index].name === name),
  );
}

/** The file's own sources, and one for each such item. An item takes its name from a column whose values differ. */
export function withItems(own: readonly Source[], records: Omit<Records, 'models'>, usage: Usage): Source[] {
  const { table, rows } = records.selection;
  const all = { ...records, models: usage.models };
  const declared = usage.models.flatMap(({ covariates, regressors }) => [...covariates, ...regressors]);
  const items = new Map<string, Source>();
  for (const one of new Map(declared.filter(({ item }) => item).map((named) => [named.name, named])).values()) {
    const { name, item } = one;
    const read = readerOf(one, all);
    const numbers = read && valuesOf(read, all);
    const column = own.find(({ names }) => names.includes(name))?.cells;
    // An item that is left out takes its fallback, and the model is then the simpler for it.
    const differs =
      numbers &&
      rows.find((row) => numbers[row] !== (column ? column.numbers[row] : item?.field ? Number.NaN : item?.fallback));
    if (!numbers || differs === undefined) {
      continue;
    }
    if (column && usage.readByScenario.has(name)) {
      if (!usage.models.some((model) => bearsOnFit(model, name))) {
        continue;
      }
      table.fail(
        differs,
        column,
        `the model reads ${name} as ${numbers[differs]} on this row, where the rest of the scenario would not; give that a copy of its own, as in define: {${name}2: ${name}}`,
      );
    }
    items.set(name, {
      names: [name],
      cells: computedCells(name, numbers),
      typing: { expect: 'numbers' },
      observed: false,
    });
  }
  return [
    ...own.map((source) => ({ ...source, names: source.names.filter((name) => !items.has(name)) })),
    ...items.values(),
  ];
}
