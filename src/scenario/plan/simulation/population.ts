import type { Site } from '../../../errors/site.ts';
import { nearest } from '../../../errors/suggest.ts';
import type { Files } from '../../../formats/files.ts';
import { withoutIdleCovariates, withoutIdleVariables, withParameters, withRecordable } from '../../../model/adapt.ts';
import { bindInputs } from '../../../model/bind.ts';
import type { ExpressionVariable } from '../../../model/expression/compile.ts';
import type { Model } from '../../../model/ir/model.ts';
import { bindItems } from '../../../model/stages.ts';
import type { CovariatePlan, SubjectFile } from '../../../sim/plan.ts';
import { COMPARTMENT } from '../../../trial/records-file.ts';
import { readSubjects } from '../../data/subjects-file.ts';
import type { Usage } from '../../data/usage.ts';
import { covariateLevels, type Definition, planCovariates } from './covariates.ts';
import type { Regimen } from './crossover.ts';
import { isRowField } from './items.ts';
import { type FullGroup, inGroup, type Names, type Placed } from './written.ts';

/** Who can be in the trial. */
export interface Population {
  /** The model, with the inputs that the scenario supplies bound as covariates and regressors. */
  readonly model: Model;
  readonly covariates: readonly ExpressionVariable[];
  /** Each group's file of subjects, if it has one. */
  readonly files: readonly (SubjectFile | undefined)[];
  /** The covariates' plans, by group and then by regimen of its sequence. */
  readonly plans: readonly (readonly (readonly CovariatePlan[])[])[];
}

interface Given {
  readonly model: Model;
  readonly files: Files;
  /** Which of a file's columns the scenario reads. */
  readonly usage: Usage;
  /** Each group's regimens; none outside a crossover. */
  readonly sequences: readonly (readonly Regimen[])[];
  /** The population parameters that the whole trial is given. */
  readonly values: Readonly<Record<string, number>>;
  /** The names under any `items`. */
  readonly carried: ReadonlySet<string>;
  /** The names that the scenario reads. */
  readonly named: ReadonlySet<string>;
  /** The names of the trial's own columns. */
  readonly reserved: readonly string[];
}

export function planPopulation(groups: readonly FullGroup[], top: Site, given: Given): Population {
  const regressors = new Set(groups.flatMap((group) => [...group.regressors.keys()]));
  const fromFiles = groups.map((group) => group.subjects && readFile(group.subjects, given, regressors));
  // A column that only some groups have is no loss unless something reads it.
  const isWanted = ([name]: [string, unknown]): boolean =>
    given.usage.mentioned.has(name) ||
    groups.every((group, index) => fromFiles[index]?.columns.has(name) || group.covariates.has(name));
  const definitions = groups.map((group, index): Names<Definition>[] => {
    const own = [...[...(fromFiles[index]?.columns ?? [])].filter(isWanted), ...group.covariates];
    const sequence = given.sequences[index];
    return sequence.length > 0 ? sequence.map(({ covariates }) => new Map([...own, ...covariates])) : [new Map(own)];
  });
  const everywhere = definitions.flat();
  const names = [...new Set(everywhere.flatMap((period) => [...period.keys()]))];
  const recorded = new Set(
    groups.flatMap((group) => Array.from(group.outputs, ([name, { value }]) => value.variable ?? name)),
  );
  for (const [name, { site }] of [...everywhere, ...groups.map((group) => group.regressors)].flatMap(
    (map): [string, Placed<unknown>][] => [...map],
  )) {
    refuseOwnName(given.model, name, site);
  }
  const isParameter = (name: string): boolean => !names.includes(name) && Object.hasOwn(given.values, name);
  const withRows = withoutIdleVariables(
    bindItems(given.model, { covariates: names, regressors: [...regressors, ...given.carried] }),
    (name) => names.includes(name) || isParameter(name),
    new Set([...given.named, ...recorded]),
  );
  const bound = bindInputs(withParameters(withRows, isParameter), { covariates: names, regressors });
  const model = withoutIdleCovariates(withRecordable(bound, recorded), (name) => names.includes(name));
  const covariates = names.map((name) => {
    const found = everywhere.flatMap((period) => period.get(name) ?? []);
    checkName(name, found[0], model, given.reserved, regressors);
    return {
      name,
      levels: covariateLevels(
        found,
        readAs(model).find((covariate) => covariate.name === name),
      ),
    };
  });
  for (const [index, group] of groups.entries()) {
    for (const period of definitions[index]) {
      checkComplete(period, names, model, group, top);
    }
  }
  return {
    model,
    covariates,
    files: fromFiles.map((read) => read?.file),
    plans: definitions.map((periods) => periods.map((period) => planCovariates(period, covariates, readAs(model)))),
  };
}

/** Whether the model's text gives the name a value, or bounds, as a population parameter. */
function isStatedParameter({ parameters }: Model, name: string): boolean {
  return parameters.some((one) => one.name === name && (one.value !== undefined || one.bounds !== undefined));
}

function refuseOwnName(model: Model, name: string, site: Site): void {
  if (isRowField(model, name)) {
    site.failAtKey(`each simulated record has its own '${name}', which follows from 'treatments' and 'outputs'`);
  }
  if (isStatedParameter(model, name)) {
    site.failAtKey(`'${name}' is a population parameter, so its value belongs under 'parameters.values'`);
  }
}

/** A covariate may also stand for a regressor, which is then constant for each subject. */
function readAs(model: Model): Model['covariates'] {
  return [...model.covariates, ...model.regressors];
}

function readFile(
  { value, site }: NonNullable<FullGroup['subjects']>,
  { model, files, reserved, usage }: Given,
  regressors: ReadonlySet<string>,
): { file: SubjectFile; columns: Names<Definition> } {
  const at = site.at('file');
  const { count, columns } = readSubjects(value, site, files, usage);
  // A file is seldom made for the scenario, so what the trial records or sets for itself is left in it.
  const isOwn = (name: string): boolean =>
    reserved.includes(name) ||
    regressors.has(name) ||
    (name === COMPARTMENT && model.covariates.some(({ item }) => item)) ||
    isRowField(model, name) ||
    isStatedParameter(model, name) ||
    model.observations.some((observation) => observation.name === name);
  const kept = [...columns].filter(([name]) => !isOwn(name));
  return {
    file: { rows: count, sampling: value.sampling ?? 'replace' },
    columns: new Map(kept.map(([name, column]) => [name, { value: { column }, site: at }])),
  };
}

function checkName(
  name: string,
  { value, site }: Placed<Definition>,
  model: Model,
  reserved: readonly string[],
  regressors: ReadonlySet<string>,
): void {
  const isColumn = typeof value === 'object' && 'column' in value;
  const fail = (reason: string): never =>
    isColumn ? site.fail(`this file's column ${reason}`) : site.failAtKey(reason);
  const has = (list: readonly { name: string }[]): boolean => list.some((named) => named.name === name);
  if (reserved.includes(name)) {
    fail(`'${name}' is a column that the trial has already: give the covariate another name`);
  }
  if (regressors.has(name)) {
    fail(`'${name}' is given both as a covariate and as a regressor`);
  }
  const isDefined =
    has(model.inputs) || has(model.subjectVariables) || has(model.observations) || (!isColumn && has(model.variables));
  if (isDefined && !has(readAs(model))) {
    fail(`'${name}' is worked out by the model, so it cannot be a covariate too`);
  }
}

function checkComplete(
  period: Names<Definition>,
  names: readonly string[],
  model: Model,
  group: FullGroup,
  top: Site,
): void {
  const needed = model.covariates
    .filter(({ probabilities, item }) => !probabilities && !item?.field)
    .map(({ name }) => name);
  const missing = [...needed, ...names].find((name) => !period.has(name));
  if (missing === undefined) {
    return;
  }
  const unread = [...period.keys()].filter((name) => !readAs(model).some((covariate) => covariate.name === name));
  const misspelt = nearest(missing, unread);
  const stray = misspelt === undefined ? undefined : period.get(misspelt);
  if (stray) {
    stray.site.fail(`the covariate '${missing}' has no value${inGroup(group, top)}; is '${misspelt}' meant to be it?`);
  }
  const site: Site = group.own.covariates || group.site !== top ? group.site.at('covariates') : top.at('covariates');
  const isItem = model.covariates.some(({ name, item }) => item && name === missing);
  const others = isItem ? " or 'regressors', or under the 'items' of outputs and treatments" : '';
  site.fail(`the covariate '${missing}' has no value${inGroup(group, top)}: give it one under 'covariates'${others}`);
}
