/** A scenario may give a project's model data of its own. What the project says of its columns then holds for those. */

import type { Site } from '../../errors/site.ts';
import type { Files } from '../../formats/files.ts';
import { type Content, namesInModel, passesForInput, ROLES, readContent } from '../../formats/monolix/content.ts';
import { projectPart } from '../../formats/monolix/parts.ts';
import { projectPaths } from '../../formats/monolix/project.ts';
import { changed, numberIn } from '../../formats/table/cells.ts';
import { type DataTable, isRecords, readTable } from '../../formats/table/table.ts';
import type { Model } from '../../model/ir/model.ts';
import { namesAt } from '../data/named-columns.ts';
import { USUAL_NAMES } from '../data/roles.ts';
import type { Usage } from '../data/usage.ts';
import type { Role, WrittenData } from '../schema/data.ts';
import { dataFileOf, keysOfUses } from './data.ts';

interface Reading {
  readonly written: WrittenData;
  readonly table: DataTable;
  readonly usage: Usage;
  readonly files: Files;
  readonly site: Site;
}

interface Pairing {
  readonly content: Content;
  readonly model: Model;
  readonly written: WrittenData;
  readonly site: Site;
  readonly table: DataTable;
  /** For each of the table's columns, the project's column that it is, if any. */
  readonly matched: readonly (string | undefined)[];
}

/** Monolix writes a header with an underscore for each character that a name cannot have. */
const spelling = (name: string): string => name.replace(/[^A-Za-z0-9]/g, '_').toLowerCase();

function matchByName({ columns }: DataTable, { header }: Content): Pairing['matched'] {
  const spare = header.filter((own) => !columns.some(({ name }) => name === own));
  return columns.map(({ name }) =>
    header.includes(name) ? name : spare.find((own) => spelling(own) === spelling(name)),
  );
}

/** Gives the model its columns by its own names, and keeps the project's other columns from passing for them or for CMT. */
function headerFor({ content, model, written, site, table, matched }: Pairing, { mentioned }: Usage): string[] {
  const names = table.columns.map(({ name }) => name);
  // With both a header and roles, the scenario has named the columns for itself.
  if (written.header && written.columns) {
    return names;
  }
  const { where, skipRows, define = {}, columns = {}, order = {}, drop = [] } = written;
  const expressions = [
    ...(where === undefined ? [] : [site.at('where')]),
    ...Object.keys(define).map((name) => site.at('define', name)),
  ];
  const readByData = new Set([
    ...expressions.flatMap(namesAt),
    skipRows,
    ...Object.values(columns),
    ...Object.keys(order),
    ...drop,
  ]);
  const inModel = namesInModel(content, model);
  const supplied = [...names.filter((_, at) => !matched[at]), ...Object.keys(define)];
  return names.map((name, at) => {
    const own = matched[at];
    if (own === undefined) {
      return name;
    }
    const use = content.columns.find((column) => column.name === own)?.use ?? 'ignore';
    const wanted = inModel.get(own);
    // A model's only observation is found by its role, so its column keeps the name that the scenario may know it by.
    if (use === 'observation' && model.observations.length === 1) {
      return name;
    }
    if (wanted) {
      return supplied.includes(wanted) ? name : wanted;
    }
    if (readByData.has(name)) {
      return name;
    }
    const isIdleRoute = spelling(name) === 'cmt' && use === 'ignore' && !mentioned.has(name);
    return isIdleRoute || passesForInput(name, model) ? `${name}.${use === 'ignore' ? 'ignored' : 'column'}` : name;
  });
}

/** A column that the project knows takes no role by its name alone. One that is new to the project does, as usual. */
function barredRoles(known: readonly string[]): WrittenData['columns'] {
  const isKnown = (usual: string): boolean => known.some((name) => name.toUpperCase() === usual);
  const roles: Role[] = [...Object.values(ROLES), 'date'];
  return Object.fromEntries(roles.filter((role) => USUAL_NAMES[role].some(isKnown)).map((role) => [role, false]));
}

/** Another study need not have every kind of observation that the project's had. */
function idsPresent(ids: Readonly<Record<string, string>>, spellings: readonly string[]): Record<string, string> {
  const occurs = (id: string): boolean => spellings.some((cell) => cell === id || numberIn(cell) === numberIn(id));
  return Object.fromEntries(Object.entries(ids).filter(([id]) => occurs(id)));
}

function merge(pairing: Pairing, usage: Usage, files: Files): WrittenData {
  const { content, written, table, matched } = pairing;
  const { drop = [], columns: stated = {} } = written;
  const header = headerFor(pairing, usage);
  const nameOf = (column: string): string | undefined => {
    const name = header[matched.indexOf(column)];
    return drop.includes(name) ? undefined : name;
  };
  const { columns: own = {}, observationIds, ...keys } = keysOfUses(content, nameOf);
  const unclaimed = Object.entries(own).filter(([, name]) => !Object.values(stated).includes(name));
  const columns = {
    ...barredRoles(header.filter((_, at) => matched[at])),
    ...Object.fromEntries(unclaimed),
    ...stated,
  };
  for (const [use, role] of Object.entries(ROLES)) {
    const name = content.columns.find((column) => column.use === use)?.name;
    const isUsual = header.some((other) => USUAL_NAMES[role].includes(other.toUpperCase()));
    if (name && !matched.includes(name) && stated[role] === undefined && !isUsual) {
      files.remark(`${table.file} lacks the project's ${name}, so no column has the role '${role}'.`);
    }
  }
  const flag = content.columnFor('ignoredLine')?.name;
  if (flag && !matched.includes(flag) && written.skipRows === undefined) {
    files.remark(
      `${table.file} lacks the project's ${flag}, so no row is left out; 'skipRows' can name another column.`,
    );
  }
  const kinds = table.columns[header.indexOf(String(columns.observationId))];
  const ids = observationIds && kinds && { observationIds: idsPresent(observationIds, kinds.spellings) };
  return { ...keys, ...ids, ...written, header, columns };
}

function withUsesOf(model: Model, path: string, reading: Reading): WrittenData {
  const { written, table, usage, files, site } = reading;
  const project = files.text(path, site);
  if (!projectPart(project, 'DATAFILE')) {
    return written;
  }
  const content = readContent(project, model);
  const isOwnFile = files.resolve(dataFileOf(content), path) === files.resolve(written.file);
  if (isOwnFile && written.where === undefined) {
    content.refuseFilter();
  }
  const isInOrder = isOwnFile && table.columns.length === content.header.length;
  const matched = isInOrder ? content.header : matchByName(table, content);
  return merge({ content, model, written, site, table, matched }, usage, files);
}

/**
 * The table of `data`, and its keys as any Monolix projects among the models complete them. What the scenario states
 * comes first. A run's records are in trialsim's own layout, whatever the model.
 */
export function readForModels(
  data: WrittenData,
  site: Site,
  usage: Usage,
  files: Files,
): Pick<Reading, 'written' | 'table'> {
  const projects = [...projectPaths(files)].filter(([model]) => usage.models.includes(model));
  const written = projects.length > 0 ? ({ rules: 'monolix', dosesFirst: true, ...data } as const) : data;
  const table = readTable(written, site, files);
  if (projects.length === 0 || isRecords(table)) {
    return { written: data, table };
  }
  const [first, ...others] = projects.map(([model, path]) =>
    withUsesOf(model, path, { written, table, usage, files, site }),
  );
  if (others.some((other) => JSON.stringify(other) !== JSON.stringify(first))) {
    site.failAtKey(
      "the Monolix projects in this scenario read these data in different ways; say how with 'header', 'columns' and 'observationIds', or give each its own scenario",
    );
  }
  const columns = table.columns.map((cells, at) => changed(cells, { name: first.header?.[at] ?? cells.name }));
  return { written: first, table: { ...table, columns } };
}
