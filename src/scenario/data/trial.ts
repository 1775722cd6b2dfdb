import type { Model } from '../../model/ir/model.ts';
import { gather } from '../../trial/select.ts';
import type { ColumnShape, Levels, TrialShape } from '../../trial/shape.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import type { Files } from '../plan/context.ts';
import type { WrittenData } from '../schema/data.ts';
import type { Site } from '../site.ts';
import type { Cells } from './cells.ts';
import { checkLetterCase, levelColumn, type Rows } from './columns.ts';
import { readDoses } from './doses.ts';
import { constantRows, type Layout, layOut } from './layout.ts';
import { masked, observationColumns, splitLongForm } from './observations.ts';
import { classifyRecords } from './records.ts';
import { type Selection, select } from './select.ts';
import { type Subjects, sortIntoSubjects } from './subjects.ts';
import { readTable } from './table.ts';
import {
  distinctValues,
  expectation,
  listedFirst,
  type Orders,
  readOrders,
  type Typing,
  typedColumn,
} from './typing.ts';
import { isUsed, namesOf, type Usage, usageIn } from './usage.ts';

export interface DataContext {
  readonly files: Files;
  /** The model that the data are for. A scenario gives `usage` instead. */
  readonly model?: Model;
  readonly usage?: Usage;
  readonly sameSubjects?: boolean;
  readonly levels?: Levels;
}

/** One column of the trial, and where its values come from. */
interface Source {
  readonly names: readonly string[];
  readonly cells: Cells;
  readonly typing: Typing;
  readonly observed: boolean;
}

function designColumns({ table, roles }: Selection, subjects: Subjects, orders: Orders): Map<string, Column> {
  const firstRows = gather(subjects.rows, subjects.first.subarray(0, subjects.count));
  const labels = (cells: Cells | undefined, only: string): Column => {
    if (!cells) return { values: new Float64Array(subjects.count), levels: [only] };
    const column = levelColumn(
      cells,
      constantRows(subjects, cells, false) ?? firstRows,
      listedFirst(orders.get(cells)),
    );
    if (!orders.has(cells)) checkLetterCase(table, cells, subjects.rows, column.levels);
    return column;
  };
  return new Map([
    ['id', subjects.ids],
    ['group', labels(roles.group, 'all')],
    ['trial', labels(roles.trial, '1')],
  ]);
}

/** The file's one column of observations is also that of a model with one, whatever either calls it. */
function observationNames({ table }: Selection, usage: Usage): string[] {
  const taken = table.columns.flatMap((cells) => namesOf(cells, table.columns, usage));
  const lone = usage.models.flatMap(({ observations }) => (observations.length === 1 ? [observations[0].name] : []));
  return [...new Set(['observation', ...lone])].filter((name) => !taken.includes(name));
}

function withCensoring(column: Column, { roles }: Selection, rows: Rows): Column {
  const sides = roles.censored?.numbers;
  const censored = sides && Int8Array.from(rows, (row, at) => (Number.isNaN(column.values[at]) ? 0 : sides[row] || 0));
  if (!censored?.some(Boolean)) return column;
  return { ...column, censored, limit: roles.limit && gather(roles.limit.numbers, rows) };
}

function assemble(
  selection: Selection,
  subjects: Subjects,
  layout: Layout,
  sources: readonly Source[],
  design: Map<string, Column>,
): { trial: Trial; columns: ColumnShape[] } {
  const time = gather(subjects.time, layout.rows);
  const perSubject = new Map(design);
  const perRow = new Map<string, Column>();
  const columns: ColumnShape[] = Array.from(design, ([name, { levels }]) => ({
    name,
    role: 'design',
    perSubject: true,
    levels,
  }));
  columns.push({ name: 'time', role: 'design', perSubject: false, distinct: distinctValues({ values: time }) });
  if (subjects.occasion) {
    const occasion = { values: gather(subjects.occasion, layout.rows) };
    perRow.set('occasion', occasion);
    columns.push({ name: 'occasion', role: 'design', perSubject: false, distinct: distinctValues(occasion) });
  }
  const designNames = columns.map(({ name }) => name);
  for (const { names, cells, typing, observed } of sources) {
    const rows = layout.rowsOf.get(cells) ?? layout.rows;
    const constant = constantRows(subjects, cells, observed);
    // Typed together, so that a subject's value and their rows' have the same levels.
    const both = new Int32Array(rows.length + (constant?.length ?? 0));
    both.set(rows);
    both.set(constant ?? [], rows.length);
    const { values, levels } = typedColumn(selection.table, cells, both, typing);
    const part = (at: Rows, from: number): Column => {
      const column = { values: values.subarray(from, from + at.length), levels };
      return observed ? withCensoring(column, selection, at) : column;
    };
    const column = part(rows, 0);
    const shape = {
      role: 'data',
      perSubject: Boolean(constant),
      levels,
      censored: Boolean(column.censored),
      distinct: distinctValues(column),
    } as const;
    for (const name of names.filter((own) => !designNames.includes(own))) {
      perRow.set(name, column);
      if (constant) perSubject.set(name, part(constant, rows.length));
      columns.push({ ...shape, name });
    }
  }
  const groups = design.get('group')?.levels ?? [];
  return {
    trial: {
      groups,
      subjectCount: subjects.count,
      subjects: perSubject,
      firstRow: layout.firstRow,
      time,
      rows: perRow,
    },
    columns,
  };
}

function readTrial(
  selection: Selection,
  written: WrittenData,
  site: Site,
  usage: Usage,
  sameSubjects: boolean,
): { trial: Trial; columns: ColumnShape[] } {
  const { table, roles } = selection;
  const orders = readOrders(selection, written.order, site.at('order'));
  const subjects = sortIntoSubjects(selection, sameSubjects);
  const observed = observationColumns(selection, usage);
  const kinds = classifyRecords(selection, (row) => observed.some((cells) => cells.textAt(row) !== ''));
  const observedRows = selection.rows.filter((row) => kinds.observes(row) && Boolean(roles.observation?.textAt(row)));
  const longForm = splitLongForm(selection, observedRows, written.observationIds, site.at('observationIds'), usage).map(
    (cells) => masked(cells, kinds.observes),
  );

  const source = (cells: Cells, names: string[], isObserved: boolean, origin = cells): Source => {
    const isLabel = [roles.id, roles.group, roles.trial, roles.occasion, roles.observationId].includes(origin);
    return {
      names,
      cells,
      observed: isObserved,
      typing: { expect: isLabel ? 'labels' : expectation(names, usage, isObserved), order: orders.get(origin) },
    };
  };
  const own = table.columns.map((cells) => {
    const names = namesOf(cells, table.columns, usage);
    if (cells === roles.observationId) names.push('observationId');
    if (!observed.includes(cells)) return source(cells, names, false);
    if (cells === roles.observation && longForm.length === 0) names.push(...observationNames(selection, usage));
    const isSplit = cells === roles.observation && longForm.length > 0;
    const unshadowed = names.filter((name) => !longForm.some((split) => split.name === name));
    return source(masked(cells, kinds.observes), unshadowed, !isSplit, cells);
  });
  const layout = layOut(subjects, {
    kinds,
    keepsDoseRows: Boolean(subjects.occasion) || usage.models.some(({ regressors }) => regressors.length > 0),
    longForm,
    telling: own.filter(({ names }) => isUsed(names, usage)).map(({ cells }) => cells),
  });
  const sources = [...own, ...longForm.map((cells) => source(cells, [cells.name], true))];
  const { trial, columns } = assemble(selection, subjects, layout, sources, designColumns(selection, subjects, orders));
  return { trial: { ...trial, doses: readDoses(selection, subjects, kinds, layout.keptBefore, written) }, columns };
}

/** A real trial, from a file in NONMEM's or Monolix's layout or a plain long table. */
export function planData(written: WrittenData, site: Site, context: DataContext): { trial: Trial; shape: TrialShape } {
  const { files, model, sameSubjects = false, levels = { id: 'subject', occasion: 'occasion' } } = context;
  const usage = context.usage ?? usageIn(written, model ? [model] : []);
  const key = JSON.stringify([written, sameSubjects, [...usage.mentioned]]);
  const { trial, columns } = files.once(`trial ${key}`, () => {
    const table = readTable(files.resolve(written.file), site.at('file'), files);
    return readTrial(select(table, written, site), written, site, usage, sameSubjects);
  });
  const sizes = trial.groups.map(() => 0);
  for (const group of trial.subjects.get('group')?.values ?? []) sizes[group]++;
  const groups = trial.groups.map((name, group) => ({ name, size: sizes[group] }));
  const routes = [...new Set(trial.doses?.adm)];
  return {
    trial,
    shape: { groups, columns, simulated: false, sameSubjects, levels, uncertain: false, routes, parameters: {} },
  };
}
