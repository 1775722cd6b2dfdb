import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { DataBinding } from '../../../estimate/nonlinear/plan.ts';
import { withoutIdleCovariates, withParameters } from '../../../model/adapt.ts';
import { bindInputs } from '../../../model/bind.ts';
import { isLeaf, leavesOf } from '../../../model/ir/dependence.ts';
import type { Model } from '../../../model/ir/model.ts';
import type { ColumnShape, TrialShape } from '../../../trial/shape.ts';

/** Regressors by the model's names, each with the column that it is read from. */
export type Readings = ReadonlyMap<string, string>;

/** A simulated subject's own parameters and classes are what a fit has to find, so no analysis sees them. */
function visibleColumns({ columns }: TrialShape): ColumnShape[] {
  return columns.filter(({ role, computedFrom }) => role !== 'parameter' && role !== 'timeToEvent' && !computedFrom);
}

export function columnNamed(shape: TrialShape, name: string | undefined): ColumnShape | undefined {
  return visibleColumns(shape).find((column) => column.name === name);
}

export function columnNames(shape: TrialShape): string[] {
  return visibleColumns(shape).map(({ name }) => name);
}

export function planReadings(
  written: Readonly<Record<string, string>> | undefined,
  site: Site,
  model: Model,
  shape: TrialShape,
): Readings {
  const names = [...model.regressors, ...model.parameters.filter(({ role }) => role === 'direct')].map(
    ({ name }) => name,
  );
  return new Map(
    site.entries(written).map(([name, column, at]) => {
      if (!names.includes(name)) {
        at.failAtKey(`the model has no regressor '${name}'${suggest(name, names)}`);
      }
      if (!columnNamed(shape, column)) {
        at.fail(`the trial has no output or column '${column}'${suggest(column, columnNames(shape))}`);
      }
      return [name, column];
    }),
  );
}

/** An input that the trial has a column for is no parameter, unless the analysis speaks of it as one. */
export function bindModel(model: Model, shape: TrialShape, readings: Readings, estimated: ReadonlySet<string>): Model {
  const supplied = model.parameters.flatMap(({ name, role }) => {
    const column = columnNamed(shape, name);
    const isInput = column && ['data', 'covariate', 'regressor'].includes(column.role);
    return role === 'direct' && isInput && !estimated.has(name) ? column : [];
  });
  const hasColumn = (name: string): boolean => columnNamed(shape, name) !== undefined;
  const isParameter = (name: string): boolean => estimated.has(name) && !hasColumn(name);
  const bound = bindInputs(withParameters(model, isParameter), {
    covariates: supplied.filter(({ perSubject }) => perSubject).map(({ name }) => name),
    regressors: [...readings.keys(), ...supplied.filter(({ perSubject }) => !perSubject).map(({ name }) => name)],
  });
  return withoutIdleCovariates(bound, hasColumn);
}

/** `what` names the trial in messages: "the data", "the history". */
export function bindColumns(
  model: Model,
  shape: TrialShape,
  readings: Readings,
  site: Site,
  what: string,
): DataBinding {
  const need = (name: string, kind: string, categorical: boolean): string => {
    const column = columnNamed(shape, name);
    if (!column) {
      site.fail(`the model's ${kind} '${name}' is not in ${what}${suggest(name, columnNames(shape))}`);
    }
    const text = column.levels?.find((level) => Number.isNaN(Number(level)));
    if (text !== undefined && !categorical) {
      site.fail(`the model's ${kind} '${name}' is a number, but in ${what} it holds '${text}'`);
    }
    return name;
  };
  const read = leavesOf(model.graph, [
    ...model.inputs.map(({ node }) => node),
    ...model.covariates.flatMap(({ probabilities = [] }) => probabilities),
  ]);
  checkDoses(model, shape, site, what);
  if (model.effects.some(({ level }) => level === 'occasion') && shape.levels.occasion === 'occasion') {
    if (!shape.simulated && !columnNamed(shape, 'occasion')) {
      site.fail(
        `the model has ${model.vocabulary.occasionLevel} effects, but there is no occasion in ${what}: name its column with columns: {occasion: NAME}`,
      );
    }
  }
  return {
    observations: observationColumns(model, shape, site, what).map(
      (name, at) => name && need(name, 'observation', model.observations[at].type === 'categorical'),
    ),
    covariates: model.covariates.map(({ name, categories, probabilities }, covariate) => {
      const isRead = read.some(isLeaf('covariate', covariate));
      const isLatent = probabilities && ['outcome', undefined].includes(columnNamed(shape, name)?.role);
      return isLatent || !isRead ? undefined : need(name, 'covariate', Boolean(categories));
    }),
    regressors: model.regressors.map(({ name }) => need(readings.get(name) ?? name, 'regressor', false)),
    simulated: shape.simulated,
    hasStartRows: shape.simulated || shape.fromRecords,
    sameSubjects: shape.sameSubjects,
    place: site.place,
  };
}

/** A simulated trial may leave some of the model's observations unrecorded. A file must have all that the model lists as outputs. */
function observationColumns(
  { observations, outputs, vocabulary }: Model,
  shape: TrialShape,
  site: Site,
  what: string,
): (string | undefined)[] {
  if (observations.length === 0) {
    site.fail(`the model has no observation to fit: ${vocabulary.howToAdd.observation}`);
  }
  const recorded = shape.columns
    .filter(({ role }) => ['data', 'output', 'event'].includes(role))
    .map(({ name }) => name);
  const columns = observations.map(({ name }) => {
    if (recorded.includes(name)) {
      return name;
    }
    return observations.length === 1 && recorded.includes('observation') ? 'observation' : undefined;
  });
  const lacking = observations.filter((_, at) => columns[at] === undefined);
  const missing =
    lacking.length === observations.length
      ? lacking[0]
      : lacking.find(({ name }) => !shape.simulated && outputs.includes(name));
  if (missing) {
    const isLong = recorded.includes('observationId') || (recorded.includes('observation') && observations.length > 1);
    const advice = isLong
      ? `; say which rows hold it, as in observationIds: {1: ${missing.name}}`
      : suggest(missing.name, recorded);
    site.fail(
      `the model's observation '${missing.name}' is not ${shape.simulated ? "among the trial's outputs" : `in ${what}`}${advice}`,
    );
  }
  return columns;
}

/** A model with no states has no use for doses, and may be fitted to a trial that gives them. */
function checkDoses(
  { routes, states, vocabulary }: Model,
  { routes: given }: TrialShape,
  site: Site,
  what: string,
): void {
  if (!given || states.length === 0) {
    return;
  }
  const unreceived = given.find((adm) => !routes.some((route) => route.adm === adm));
  if (unreceived !== undefined) {
    site.fail(`no ${vocabulary.route} of the model receives the doses with adm ${unreceived} in ${what}`);
  }
  if (given.length === 0 && routes.some(({ action }) => action === 'dose')) {
    site.fail(
      `the model takes doses, but there are none in ${what}: a file holds them in a column AMT, or as columns: {amount: NAME} says`,
    );
  }
}
