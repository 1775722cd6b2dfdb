import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { DataBinding } from '../../../estimate/nonlinear/plan.ts';
import {
  withoutIdleChoices,
  withoutIdleCovariates,
  withoutIdleVariables,
  withParameters,
  withSteadyClasses,
} from '../../../model/adapt.ts';
import { bindInputs } from '../../../model/bind.ts';
import { isLeaf, leavesOf, readsOnly } from '../../../model/ir/dependence.ts';
import type { Model, PopulationParameter } from '../../../model/ir/model.ts';
import { bindItems } from '../../../model/stages.ts';
import { OBSERVED_COMPARTMENT } from '../../../trial/records-file.ts';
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

/** Whether the model says nothing of a parameter, which may then be a column. */
function isOpenInput({ role, value, bounds }: PopulationParameter): boolean {
  return role === 'direct' && value === undefined && bounds === undefined;
}

export function planReadings(
  written: Readonly<Record<string, string>> | undefined,
  site: Site,
  model: Model,
  shape: TrialShape,
): Readings {
  const items = model.covariates.filter(({ item }) => item);
  const names = [...model.regressors, ...items, ...model.parameters.filter(isOpenInput)].map(({ name }) => name);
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

/** The model for this trial alone: its prediction chooses only among the compartments that the trial observes. */
export function withObservedCompartments(model: Model, shape: TrialShape, readings: Readings): Model {
  const column = columnNamed(shape, readings.get(OBSERVED_COMPARTMENT) ?? OBSERVED_COMPARTMENT);
  const observed = column ? column.distinct : shape.columns.flatMap(({ items }) => items?.[OBSERVED_COMPARTMENT] ?? []);
  // A row that names no compartment has 0, which is the default one.
  return observed ? withoutIdleChoices(model, OBSERVED_COMPARTMENT, [0, ...observed]) : model;
}

/** An input that the trial has a column for is no parameter, unless the analysis speaks of it as one. */
export function bindModel(stated: Model, shape: TrialShape, readings: Readings, estimated: ReadonlySet<string>): Model {
  const hasColumn = (name: string): boolean => columnNamed(shape, name) !== undefined;
  const items = suppliedItems(shape, readings);
  const withItems = bindItems(
    withSteadyClasses(stated, (name) => items.regressors.includes(name) && !readings.has(name)),
    items,
  );
  const isGiven = (name: string): boolean => hasColumn(name) || estimated.has(name);
  const model = withEachOutput(withoutIdleVariables(withItems, isGiven), shape);
  const supplied = model.parameters.flatMap((parameter) => {
    const { name } = parameter;
    const column = columnNamed(shape, name);
    const isInput = column && ['data', 'covariate', 'regressor'].includes(column.role);
    return isOpenInput(parameter) && isInput && !estimated.has(name) ? column : [];
  });
  const isParameter = (name: string): boolean => estimated.has(name) && !hasColumn(name);
  const bound = bindInputs(withParameters(model, isParameter), {
    covariates: supplied.filter(({ perSubject }) => perSubject).map(({ name }) => name),
    regressors: [...readings.keys(), ...supplied.filter(({ perSubject }) => !perSubject).map(({ name }) => name)],
  });
  return withoutIdleCovariates(bound, hasColumn);
}

/** An item that is constant within every subject is a covariate, which the first stage takes care of at no cost. */
function suppliedItems(shape: TrialShape, readings: Readings): { covariates: string[]; regressors: string[] } {
  const columns = visibleColumns(shape);
  const changing = columns.filter(({ perSubject, role }) => !perSubject || role === 'regressor');
  return {
    covariates: columns.map(({ name }) => name),
    regressors: [...readings.keys(), ...changing.map(({ name }) => name), ...carriedItems(shape)],
  };
}

/** The items that a simulated trial's outputs and doses carry. */
function carriedItems({ columns, doseItems = [] }: TrialShape): string[] {
  return [...columns.flatMap(({ items = {} }) => Object.keys(items)), ...doseItems];
}

/** Several simulated outputs may record one observation, each with its own items. It then becomes one for each. */
function withEachOutput(model: Model, shape: TrialShape): Model {
  const outputs = visibleColumns(shape);
  const isModels = (recorded: string | undefined): boolean => model.observations.some(({ name }) => name === recorded);
  if (!outputs.some(({ variable }) => isModels(variable))) {
    return outputs.some(({ name }) => isModels(name)) ? model : withOtherNames(model, outputs);
  }
  // Formulas refer to observations by position, so the further ones go last.
  const named = model.observations.map((observation) => {
    const own = outputs.filter(({ name, variable = name }) => variable === observation.name);
    return own.length === 0 ? [observation] : own.map(({ name }) => ({ ...observation, name }));
  });
  return { ...model, observations: [...named.map(([first]) => first), ...named.flatMap((own) => own.slice(1))] };
}

/**
 * A language may give an observation a name that its author cannot choose. A model's only observation then takes the
 * trial's only one or, in a model that tells its records apart by their items, all those that have items.
 */
function withOtherNames(model: Model, columns: readonly ColumnShape[]): Model {
  const drawn = columns.filter((column) => column.drawn);
  const isClear =
    drawn.length === 1 || (drawn.length > 1 && model.records?.columns && drawn.every(({ items }) => items));
  if (!model.records || model.observations.length !== 1 || !isClear) {
    return model;
  }
  return { ...model, observations: drawn.map(({ name }) => ({ ...model.observations[0], name })) };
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
    ...model.observations.flatMap((one) =>
      one.type === 'continuous' ? [one.density?.applies ?? [], one.shared?.key ?? []].flat() : [],
    ),
  ]);
  checkDoses(model, shape, site, what);
  checkDensities(model, site, what);
  if (model.effects.some(({ level }) => level === 'occasion') && shape.levels.occasion === 'occasion') {
    if (!shape.simulated && !columnNamed(shape, 'occasion')) {
      site.fail(
        `the model has ${model.vocabulary.occasionLevel} effects, but there is no occasion in ${what}: name its column with columns: {occasion: NAME}`,
      );
    }
  }
  const observations = observationColumns(model, shape, site, what).map(
    (name, at) => name && need(name, 'observation', model.observations[at].type === 'categorical'),
  );
  const isImplicit = ({ name, item }: Model['regressors'][number]): boolean =>
    shape.simulated &&
    !columnNamed(shape, name) &&
    (item?.field !== undefined || item?.fallback !== undefined || carriedItems(shape).includes(name));
  return {
    observations,
    covariates: model.covariates.map((own, covariate) => {
      const { categories, probabilities, item } = own;
      const name = item?.field === 'subject' && isImplicit(own) ? 'id' : own.name;
      const isRead = read.some(isLeaf('covariate', covariate));
      const isLatent = probabilities && ['outcome', undefined].includes(columnNamed(shape, name)?.role);
      return isLatent || !isRead ? undefined : need(name, 'covariate', Boolean(categories));
    }),
    regressors: model.regressors.map((own) =>
      isImplicit(own) && !readings.has(own.name)
        ? undefined
        : need(readings.get(own.name) ?? own.name, 'regressor', false),
    ),
    items: observations.map((column) => {
      const { items = {} } = columnNamed(shape, column) ?? {};
      return model.regressors.flatMap((own, regressor) => {
        if (own.item?.field === 'observed' && isImplicit(own)) {
          return { regressor };
        }
        return Object.hasOwn(items, own.name) ? { regressor, value: items[own.name] } : [];
      });
    }),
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
      : shape.simulated && recorded.some((name) => missing.name === `${name}.obs`)
        ? `; without '.obs' an output has no residual error, so record '${missing.name}' under 'outputs'`
        : suggest(missing.name, recorded);
    site.fail(
      `the model's observation '${missing.name}' is not ${shape.simulated ? "among the trial's outputs" : `in ${what}`}${advice}`,
    );
  }
  return columns;
}

/** Which records have a stated density must be known before the model is solved. */
function checkDensities({ graph, observations, kept }: Model, site: Site, what: string): void {
  for (const observation of observations) {
    const applies = observation.type === 'continuous' ? observation.density?.applies : undefined;
    if (applies !== undefined && !readsOnly(graph, [applies], ['time', 'observed', 'covariate', 'regressor'])) {
      const held = leavesOf(graph, [applies]).find(({ kind }) => kind === 'kept');
      const cause = held ? `, but ${kept[held.index].name} may hold an earlier row's value: set it on every row` : '';
      site.fail(
        `which records of '${observation.name}' have a stated likelihood must follow from their own rows in ${what}${cause}`,
      );
    }
  }
}

/** A model with no states has no use for doses, and may be fitted to a trial that gives them. */
function checkDoses(
  { routes, states, vocabulary, admNames, defaultAdm }: Model,
  { routes: given, modelled = [] }: TrialShape,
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
  // Where every compartment can take a dose, a route is no sign that the model needs one.
  const routesAreStated = admNames === undefined && defaultAdm === undefined;
  for (const { adm, timing } of modelled) {
    if (routes.some((route) => route.adm === adm && route.action === 'dose' && route[timing] === undefined)) {
      const key = timing === 'modelRate' ? 'rate' : 'duration';
      site.fail(`the doses with adm ${adm} in ${what} have '${key}: model', but this model sets no ${key} for them`);
    }
  }
  if (given.length === 0 && routesAreStated && routes.some(({ action }) => action === 'dose')) {
    site.fail(
      `the model takes doses, but there are none in ${what}: a file holds them in a column AMT, or as columns: {amount: NAME} says`,
    );
  }
}
