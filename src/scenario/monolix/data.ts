import { InputError } from '../../errors/input-error.ts';
import type { Source } from '../../errors/source.ts';
import { suggest } from '../../errors/suggest.ts';
import type { Model } from '../../model/ir/model.ts';
import { asKeyword, asLabel, asList, asName, asPath, type Fields, fieldsOf } from '../../model/syntax/fields.ts';
import type { Files } from '../plan/context.ts';
import { DATA_KEYS, type Role, type WrittenData } from '../schema/data.ts';
import { projectPart } from './parts.ts';
import { projectFields } from './project.ts';

const ROLES = {
  identifier: 'id',
  time: 'time',
  observation: 'observation',
  observationType: 'observationId',
  amount: 'amount',
  rate: 'rate',
  infusionTime: 'duration',
  administration: 'adm',
  additionalDose: 'additional',
  interdoseInterval: 'interval',
  steadyState: 'steadyState',
  eventIdentifier: 'event',
  missingDependentVariable: 'ignore',
  censored: 'censored',
  limit: 'limit',
  occasion: 'occasion',
} as const satisfies Record<string, Role>;

const USES = [
  ...(Object.keys(ROLES) as (keyof typeof ROLES)[]),
  'covariate',
  'regressor',
  'ignoredLine',
  'ignore',
  'nominalTime',
] as const;

/** A column that [CONTENT] describes. */
interface Content {
  readonly name: string;
  readonly use: (typeof USES)[number];
  readonly fields: Fields;
}

/** In the order of the file's columns. */
function readContent(project: Source, header: readonly string[]): Content[] {
  const columns = projectFields(project, 'DATAFILE', 'CONTENT').all.map((definition): Content => {
    const { name, place } = definition;
    if (!header.includes(name))
      throw new InputError(`the header has no column '${name}'${suggest(name, header)}`, place);
    const fields = fieldsOf(definition);
    return { name, fields, use: asKeyword(fields.need('use'), 'use of a column', USES) };
  });
  return columns.sort((a, b) => header.indexOf(a.name) - header.indexOf(b.name));
}

function columnFor(columns: readonly Content[], use: Content['use']): Content | undefined {
  const [first, second] = columns.filter((column) => column.use === use);
  if (second)
    throw new InputError(`only one column can have use=${use}, and ${first.name} has it`, second.fields.place);
  return first;
}

/** These change what is fitted, so they cannot be passed over. */
function refuseUnsupported(project: Source): void {
  const part = projectPart(project, 'DATAFILE');
  const filter = part && /^[ \t]*\[(?!FILEINFO|CONTENT|SETTINGS)(\w+)\]/m.exec(part.text);
  if (filter) {
    throw new InputError(
      `[${filter[1]}] is not supported: write a scenario that names this project as its 'model', and filter with 'where'`,
      part.placeAt(filter.index),
    );
  }
  const linear = part && /^[ \t]*regressor\w*[ \t]*=.*linear/im.exec(part.text);
  if (linear)
    throw new InputError(
      'linear interpolation of regressors in a data file is not supported',
      part.placeAt(linear.index),
    );
}

/** <FIT> pairs observations in the data, by name or by id, with the model's. Gives the model's name for each id. */
function pairObservations(project: Source, { fields }: Content, model: Model): Map<string, string | undefined> {
  const fit = projectFields(project, 'FIT');
  const [data, modelled] = [asList(fit.need('data')), asList(fit.need('model')).map(asName)];
  if (data.length !== modelled.length)
    throw new InputError("<FIT> needs as many names in 'model' as in 'data'", fit.need('model').place);
  const labelsOf = (...keys: string[]): string[] =>
    keys
      .flatMap((key) => fields.get(key) ?? [])
      .slice(0, 1)
      .flatMap(asList)
      .map(asLabel);
  const [names, ids] = [labelsOf('name'), labelsOf('ytype', 'yname')];
  const pairs = new Map<string, string | undefined>(ids.map((id) => [id, undefined]));
  const observations = model.observations.map(({ name }) => name);
  for (const [position, { name, place }] of modelled.entries()) {
    if (!observations.includes(name))
      throw new InputError(`the model has no observation '${name}'${suggest(name, observations)}`, place);
    const label = asLabel(data[position]);
    pairs.set(ids[names.indexOf(label)] ?? label, name);
  }
  return pairs;
}

/** Monolix matches regressors by their order. No other column may pass for an input, or for NONMEM's CMT, by its name. */
function renameColumns(
  header: readonly string[],
  columns: readonly Content[],
  model: Model,
  observed: string | undefined,
): string[] {
  const regressors = columns.filter(({ use }) => use === 'regressor');
  const missing = model.regressors[regressors.length];
  if (missing)
    throw new InputError(`the project's [CONTENT] has no column for the regressor '${missing.name}'`, missing.place);
  const names = new Map(model.regressors.map(({ name }, position) => [regressors[position].name, name]));
  for (const { name, use } of columns) {
    if (use === 'covariate') names.set(name, name);
    if (use === 'observation' && observed) names.set(name, observed);
  }
  const read = [...model.parameters, ...model.covariates, ...model.regressors, ...model.observations];
  const taken = new Set(read.map(({ name }) => name.toLowerCase()));
  const used = new Set(columns.filter(({ use }) => use !== 'ignore').map(({ name }) => name));
  return header.map((name) => {
    if (!used.has(name)) return `${name}.ignored`;
    return names.get(name) ?? (taken.has(name.toLowerCase()) ? `${name}.column` : name);
  });
}

function dataFile(fields: Fields, files: Files): string {
  const [written, sheet] = [fields.need('file'), fields.get('sheet')];
  const path = asPath(written);
  if (!files.exists(files.resolve(path))) throw new InputError(`there is no data file '${path}'`, written.place);
  return sheet ? `${path}#${asLabel(sheet)}` : path;
}

/** A project's <DATAFILE> and <FIT>, as the `data` of a scenario. */
export function monolixData(project: Source, model: Model, files: Files): WrittenData {
  refuseUnsupported(project);
  const file = projectFields(project, 'DATAFILE', 'FILEINFO');
  const written = asList(file.need('header')).map(asLabel);
  const columns = readContent(project, written);
  const observation = columnFor(columns, 'observation');
  if (!observation) throw new InputError('no column of [CONTENT] has use=observation', file.place);
  const pairs = pairObservations(project, observation, model);
  const isLongForm = columnFor(columns, 'observationType') !== undefined;
  const header = renameColumns(written, columns, model, isLongForm ? undefined : [...pairs.values()].find(Boolean));
  const nameFor = (use: Content['use']): string | undefined =>
    header[written.indexOf(columnFor(columns, use)?.name ?? '')];
  const roles = [
    ...Object.keys(DATA_KEYS.columns.properties).map((role) => [role, false]),
    ...Object.entries(ROLES).map(([use, role]) => [role, nameFor(use as Content['use']) ?? false]),
  ];
  const earlierDoses = columnFor(columns, 'steadyState')?.fields.get('nbdoses');
  const skipRows = nameFor('ignoredLine');
  return {
    file: dataFile(file, files),
    header,
    columns: Object.fromEntries(roles),
    dosesFirst: true,
    ...(isLongForm && {
      observationIds: Object.fromEntries(Array.from(pairs, ([id, name]) => [id, name ?? `unfitted.${id}`])),
    }),
    ...(earlierDoses && { steadyStateDoses: Number(asLabel(earlierDoses)) }),
    ...(skipRows && { skipRows }),
  };
}
