import { InputError } from '../../errors/input-error.ts';
import type { Files } from '../../formats/files.ts';
import { type Content, namesInModel, passesForInput, ROLES, type Use } from '../../formats/monolix/content.ts';
import { asLabel, asPath } from '../../languages/mlxtran/syntax/fields.ts';
import type { Model } from '../../model/ir/model.ts';
import { DATA_KEYS, type WrittenData } from '../schema/data.ts';

/** The project's own file, with its sheet if it is a workbook. The path starts from the project's folder. */
export function dataFileOf({ file }: Content): string {
  const [path, sheet] = [asPath(file.need('file')), file.get('sheet')];
  return sheet ? `${path}#${asLabel(sheet)}` : path;
}

/** The keys of `data` that say what a project's columns are for. `nameOf` gives a column's name in the file at hand. */
export function keysOfUses(
  { columnFor, pairs }: Content,
  nameOf: (column: string) => string | undefined,
): Omit<WrittenData, 'file'> {
  const nameFor = (use: Use): string | undefined => {
    const column = columnFor(use);
    return column && nameOf(column.name);
  };
  const roles = Object.entries(ROLES).map(([use, role]) => [role, nameFor(use as Use)]);
  const earlierDoses = columnFor('steadyState')?.fields.get('nbdoses');
  const skipRows = nameFor('ignoredLine');
  return {
    columns: Object.fromEntries(roles.filter(([, name]) => name !== undefined)),
    rules: 'monolix',
    dosesFirst: true,
    ...(nameFor('observationType') && {
      observationIds: Object.fromEntries(Array.from(pairs, ([id, name]) => [id, name ?? `unfitted.${id}`])),
    }),
    ...(earlierDoses && { steadyStateDoses: Number(asLabel(earlierDoses)) }),
    ...(skipRows && { skipRows }),
  };
}

/** No column but those that the project gives it may pass for an input of the model, or for NONMEM's CMT, by its name. */
function renameColumns(content: Content, model: Model): string[] {
  const names = namesInModel(content, model);
  const used = new Set(content.columns.filter(({ use }) => use !== 'ignore').map(({ name }) => name));
  return content.header.map((name) => {
    if (!used.has(name)) {
      return `${name}.ignored`;
    }
    return names.get(name) ?? (passesForInput(name, model) ? `${name}.column` : name);
  });
}

/** A project's <DATAFILE> and <FIT>, as the `data` of a scenario. */
export function monolixData(content: Content, model: Model, files: Files): WrittenData {
  content.refuseFilter();
  const written = content.file.need('file');
  if (!files.exists(files.resolve(asPath(written)))) {
    throw new InputError(`there is no data file '${asPath(written)}'`, written.place);
  }
  const header = renameColumns(content, model);
  const keys = keysOfUses(content, (name) => header[content.header.indexOf(name)]);
  const noRoles = Object.fromEntries(Object.keys(DATA_KEYS.columns.properties).map((role) => [role, false]));
  return { file: dataFileOf(content), header, ...keys, columns: { ...noRoles, ...keys.columns } };
}
