import { InputError } from '../../errors/input-error.ts';
import type { Source } from '../../errors/source.ts';
import { suggest } from '../../errors/suggest.ts';
import { asKeyword, asLabel, asList, asName, type Fields, fieldsOf } from '../../languages/mlxtran/syntax/fields.ts';
import type { Model } from '../../model/ir/model.ts';
import { projectPart } from './parts.ts';
import { projectFields } from './project.ts';

/** For each of Monolix's uses of a column, the key of a scenario's `data.columns` that means the same. */
export const ROLES = {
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
} as const;

/** A nominal time serves Monolix's plots alone. */
const USES = [
  ...(Object.keys(ROLES) as (keyof typeof ROLES)[]),
  'covariate',
  'regressor',
  'ignoredLine',
  'ignore',
  'nominalTime',
] as const;

export type Use = (typeof USES)[number];

const OPTIONS: Readonly<Partial<Record<Use, readonly string[]>>> = {
  observation: ['name', 'yname', 'ytype', 'type'],
  covariate: ['type'],
  steadyState: ['nbdoses'],
};

const REPEATABLE: readonly Use[] = ['covariate', 'regressor', 'ignore'];

interface UsedColumn {
  readonly name: string;
  readonly use: Use;
  readonly fields: Fields;
}

/** What a project's <DATAFILE> and <FIT> say of its data. */
export interface Content {
  readonly file: Fields;
  readonly header: readonly string[];
  /** The columns that the project gives a use, in the file's order. */
  readonly columns: readonly UsedColumn[];
  /** The model's name for each id of an observation, or undefined for one that is not fitted. */
  readonly pairs: ReadonlyMap<string, string | undefined>;
  /** Refuses a project that fits only some of its file's rows. */
  refuseFilter(): void;
  columnFor(use: Use): UsedColumn | undefined;
}

function readColumns(project: Source, header: readonly string[]): UsedColumn[] {
  const columns: UsedColumn[] = [];
  for (const definition of projectFields(project, 'DATAFILE', 'CONTENT').all) {
    const { name, place } = definition;
    if (!header.includes(name)) {
      throw new InputError(`the header has no column '${name}'${suggest(name, header)}`, place);
    }
    const fields = fieldsOf(definition);
    if (/^dat[e123]$/i.test(asLabel(fields.need('use')))) {
      throw new InputError(
        "a project's date column is not supported: write a scenario whose 'data' gives it the role 'date'",
        place,
      );
    }
    const use = asKeyword(fields.need('use'), 'use of a column', USES);
    const first = !REPEATABLE.includes(use) && columns.find((column) => column.use === use);
    if (first) {
      throw new InputError(`only one column can have use=${use}, and ${first.name} has it`, fields.place);
    }
    columns.push({ name, use, fields: fields.only(['use', ...(OPTIONS[use] ?? [])]) });
  }
  return columns.sort((a, b) => header.indexOf(a.name) - header.indexOf(b.name));
}

/** `dataType` labels plots. Any other setting could change what is fitted, so it cannot be passed over. */
function checkSettings(project: Source): void {
  if (!/^[ \t]*\[SETTINGS\]/m.test(projectPart(project, 'DATAFILE')?.text ?? '')) {
    return;
  }
  for (const { name, value, place } of projectFields(project, 'DATAFILE', 'SETTINGS').all) {
    if (name === 'dataType') {
      continue;
    }
    if (!name.startsWith('regressor')) {
      throw new InputError(`the data setting '${name}' is not supported`, place);
    }
    if (asLabel(value).toLowerCase() !== 'lastcarriedforward') {
      throw new InputError(
        `${name} = ${asLabel(value)} is not supported: a regressor in a data file holds until its next value`,
        place,
      );
    }
  }
}

/** <FIT> pairs observations in the data, by name or by id, with the model's. */
function pairObservations(project: Source, { fields }: UsedColumn, model: Model): Content['pairs'] {
  const fit = projectFields(project, 'FIT').only(['data', 'model']);
  const [data, modelled] = [asList(fit.need('data')), asList(fit.need('model')).map(asName)];
  if (data.length !== modelled.length) {
    throw new InputError("<FIT> needs as many names in 'model' as in 'data'", fit.need('model').place);
  }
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
    if (!observations.includes(name)) {
      throw new InputError(`the model has no observation '${name}'${suggest(name, observations)}`, place);
    }
    const label = asLabel(data[position]);
    pairs.set(ids[names.indexOf(label)] ?? label, name);
  }
  return pairs;
}

function refuseFilter(project: Source): void {
  const part = projectPart(project, 'DATAFILE');
  const filter = part && /^[ \t]*\[(?!FILEINFO|CONTENT|SETTINGS)(\w+)\]/m.exec(part.text);
  if (filter) {
    throw new InputError(
      `[${filter[1]}] is not supported: write a scenario that names this project as its 'model', and filter with 'where'`,
      part.placeAt(filter.index),
    );
  }
}

export function readContent(project: Source, model: Model): Content {
  checkSettings(project);
  const file = projectFields(project, 'DATAFILE', 'FILEINFO').only(['file', 'sheet', 'delimiter', 'header']);
  const written = asList(file.need('header')).map(asLabel);
  const columns = readColumns(project, written);
  // Monolix calls the columns that have no name EMPTY, EMPTY_ and so on. A table leaves them out.
  const header = written.filter((name) => !/^EMPTY_*$/.test(name) || columns.some((column) => column.name === name));
  const columnFor: Content['columnFor'] = (use) => columns.find((column) => column.use === use);
  const observation = columnFor('observation');
  if (!observation) {
    throw new InputError('no column of [CONTENT] has use=observation', file.place);
  }
  const pairs = pairObservations(project, observation, model);
  return { file, header, columns, pairs, columnFor, refuseFilter: () => refuseFilter(project) };
}

/** The model's name for each column that it reads. Monolix matches regressors by their order. */
export function namesInModel({ columns, pairs, columnFor }: Content, model: Model): Map<string, string> {
  const regressors = columns.filter(({ use }) => use === 'regressor');
  const missing = model.regressors[regressors.length];
  if (missing) {
    throw new InputError(`the project's [CONTENT] has no column for the regressor '${missing.name}'`, missing.place);
  }
  const names = new Map(model.regressors.map(({ name }, position) => [regressors[position].name, name]));
  const observed = columnFor('observationType') ? undefined : [...pairs.values()].find(Boolean);
  for (const { name, use } of columns) {
    // Monolix offers the occasion as a covariate too.
    if (use === 'covariate' || (use === 'occasion' && model.covariates.some((covariate) => covariate.name === name))) {
      names.set(name, name);
    }
    if (use === 'observation' && observed) {
      names.set(name, observed);
    }
  }
  return names;
}

/** Whether a column of this name would pass for something that the model reads. */
export function passesForInput(name: string, { parameters, covariates, regressors, observations }: Model): boolean {
  const read = [...parameters, ...covariates, ...regressors, ...observations];
  return read.some((input) => input.name.toLowerCase() === name.toLowerCase());
}
