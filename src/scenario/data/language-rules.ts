/** NONMEM's and rxode2's own meanings for a file's columns, which hold where a model in their language reads the file. */

import { suggest } from '../../errors/suggest.ts';
import type { Cells } from '../../formats/table/cells.ts';
import { type DataTable, isRecords } from '../../formats/table/table.ts';
import type { Model } from '../../model/ir/model.ts';
import type { Role, WrittenData } from '../schema/data.ts';
import { computedCells } from './computed.ts';
import { masked } from './observations.ts';
import { classicRoute, readEvents } from './records.ts';
import { findColumn, USUAL_NAMES } from './roles.ts';
import type { Selection } from './selection.ts';

/** NONMEM's reserved label for each role that it knows. */
export const LABELS = {
  id: 'ID',
  time: 'TIME',
  observation: 'DV',
  amount: 'AMT',
  rate: 'RATE',
  additional: 'ADDL',
  interval: 'II',
  steadyState: 'SS',
  event: 'EVID',
  ignore: 'MDV',
} as const satisfies Partial<Record<Role, string>>;

/** The models that take doses by their own program's rules. */
export const dosedByRecords = (models: readonly Model[]): Model[] =>
  models.filter(({ records, routes }) => records && routes.length > 0);

/** The program whose language all the models that take doses are in, if there is one. Only a stream has an $INPUT. */
export function soleProgram(models: readonly Model[]): 'nonmem' | 'rxode2' | undefined {
  const dosed = models.filter(({ routes }) => routes.length > 0);
  const programs = new Set(dosed.map(({ records }) => records && (records.columns ? 'nonmem' : 'rxode2')));
  return programs.size === 1 ? [...programs][0] : undefined;
}

/** The column that the models call by a label: that of its synonym, else its own. False if they drop it. */
export function labelledColumn(label: string, table: DataTable, models: readonly Model[]): Cells | false | undefined {
  const named = models.flatMap(({ records }) => records?.columns ?? []).filter(({ names }) => names[0] === label);
  const synonym = named.flatMap(({ names }) => names.slice(1).flatMap((name) => findColumn(table.columns, name) ?? []));
  const isDropped = named.length > 0 && named.every(({ dropped }) => dropped);
  return synonym[0] ?? (isDropped ? false : findColumn(table.columns, label));
}

/** The keys of `data`, with the roles that the models' synonyms and dropped items decide. */
export function withLabelledRoles(
  written: WrittenData,
  table: DataTable,
  models: readonly Model[],
  remark: (text: string) => void,
): WrittenData {
  const columns: Record<string, string | boolean> = {};
  for (const [role, label] of Object.entries(LABELS)) {
    const [own, meant] = [findColumn(table.columns, label), labelledColumn(label, table, models)];
    const isStated = written.columns?.[role as Role] !== undefined || Object.hasOwn(written.define ?? {}, label);
    if (isStated || meant === undefined || meant === own || (!meant && !own)) {
      continue;
    }
    columns[role] = meant ? meant.name : false;
    if (own) {
      remark(
        `the model's $INPUT ${meant ? `takes ${meant.name} for` : 'drops'} ${label}, so the column ${own.name} has no role.`,
      );
    }
  }
  // NONMEM knows none of these roles, so a column that a stream's code reads, as in D1 = DUR, is only an item.
  for (const role of ['duration', 'adm', 'censored', 'limit'] as const) {
    const name = USUAL_NAMES[role].find((usual) => findColumn(table.columns, usual));
    const isRead = ({ records, covariates }: Model): unknown =>
      records?.columns && covariates.some((item) => item.name === name);
    if (models.length > 0 && models.every(isRead)) {
      columns[role] = false;
    }
  }
  return Object.keys(columns).length > 0 ? { ...written, columns: { ...columns, ...written.columns } } : written;
}

/** By these numbers NONMEM's data may name the output compartment, which is the last. */
const OUTPUT_COMPARTMENTS = [100, 1000];

/** The number of the compartment in each cell, with its sign: 0 for none, and NaN for a name that no model has. */
export function compartmentNumbers(
  cells: Cells | false | undefined,
  rowCount: number,
  models: readonly Model[],
): Float64Array {
  const last = Math.max(...models.flatMap(({ routes }) => routes.map(({ adm }) => Math.abs(adm))));
  const numberOf = (text: string): number => {
    const name = text.replace(/^-/, '');
    const numbers = models.flatMap(({ admNames = [] }) => (admNames.includes(name) ? admNames.indexOf(name) + 1 : []));
    const number = new Set(numbers).size === 1 ? numbers[0] : Number.NaN;
    return name === '' || name === '(default)' || name === '(obs)' ? 0 : number * (name === text ? 1 : -1);
  };
  return new Float64Array(rowCount).map((_, row) => {
    const number = cells ? cells.numbers[row] : 0;
    if (OUTPUT_COMPARTMENTS.includes(Math.abs(number)) && Math.abs(number) > last) {
      return Math.sign(number) * last;
    }
    return cells && Number.isNaN(number) ? numberOf(cells.textAt(row)) : number;
  });
}

/** Gives the role `adm` each dose's compartment, and on other rows minus the one that is turned off. */
export function withCompartments(selection: Selection, written: WrittenData, models: readonly Model[]): Selection {
  const { table, roles, rows } = selection;
  const dosed = dosedByRecords(models);
  if (dosed.length === 0) {
    return selection;
  }
  const cells = roles.adm ?? ((written.columns?.adm !== false && labelledColumn('CMT', table, dosed)) || undefined);
  const stated = compartmentNumbers(cells, table.rowCount, dosed);
  const defaults = new Set(models.flatMap(({ routes, defaultAdm = 1 }) => (routes.length > 0 ? defaultAdm : [])));
  const known = new Set(dosed.flatMap(({ routes }) => routes.map(({ adm }) => adm)));
  const { isDose, isReset, value } = readEvents(roles);
  const numbers = new Float64Array(table.rowCount).fill(Number.NaN);
  for (const row of rows) {
    const fail = (reason: string): never => table.fail(row, cells, reason);
    if (isDose(row) && !classicRoute(value('event', row))) {
      if (stated[row] === 0 && defaults.size > 1) {
        fail('this dose names no compartment, and the models have different ones by default');
      }
      numbers[row] = stated[row] === 0 ? [...defaults][0] : stated[row];
      if (!(numbers[row] > 0 && known.has(numbers[row]))) {
        const text = cells?.textAt(row) ?? '';
        const names = Number.isNaN(numbers[row]) ? dosed.flatMap(({ admNames = [] }) => admNames) : [];
        fail(`the model has no compartment '${text}' that takes doses${suggest(text, names)}`);
      }
    } else if (stated[row] < 0 && !isReset(row)) {
      numbers[row] = known.has(stated[row])
        ? stated[row]
        : fail(`the model has no compartment ${-stated[row]} to turn off`);
    }
  }
  const adm = { ...computedCells(cells?.name ?? 'CMT', numbers), position: cells?.position ?? 1 };
  return { ...selection, roles: { ...roles, adm } };
}

/**
 * A column for each observation of a model that has several. DVID gives an endpoint's name or its place among them, and
 * CMT its name or its number, which follows those of the states.
 */
export function splitEndpoints({ table, roles }: Selection, observedRows: Iterable<number>, model: Model): Cells[] {
  const { observation } = roles;
  const { observations, states, records } = model;
  // A run's records name each observation for its output, and number it for its endpoint.
  const ids = (isRecords(table) && findColumn(table.columns, 'YTYPE')) || roles.observationId;
  const kinds = ids ?? findColumn(table.columns, 'CMT');
  const names = records?.endpoints ?? [];
  if (!observation || !kinds || names.length < 2) {
    return [];
  }
  const first = ids ? 1 : states.length + 1;
  const endpointAt = (row: number): number =>
    Number.isNaN(kinds.numbers[row]) ? names.indexOf(kinds.textAt(row)) : kinds.numbers[row] - first;
  for (const row of observedRows) {
    if (names[endpointAt(row)] === undefined) {
      const choices = names.map((name, at) => `${name} (${first + at})`).join(', ');
      table.fail(row, kinds, `${kinds.name} is '${kinds.textAt(row)}', but the model's endpoints are ${choices}`);
    }
  }
  return observations.map(({ name }, at) => masked(observation, (row) => endpointAt(row) === at, name));
}
