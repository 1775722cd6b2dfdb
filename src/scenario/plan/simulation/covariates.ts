import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { refuseKeys } from '../../../keys/checks.ts';
import type { ExpressionVariable } from '../../../model/expression/compile.ts';
import { labelValue } from '../../../model/expression/lower.ts';
import type { Covariate } from '../../../model/ir/model.ts';
import { remembered } from '../../../numerics/cache.ts';
import { codeCategories, probabilityFault } from '../../../sim/categories.ts';
import type { CovariatePlan, CovariateSource, Quantity } from '../../../sim/plan.ts';
import { distinct } from '../../../sim/shape.ts';
import type { Column } from '../../../trial/trial.ts';
import { byCodePoint } from '../../data/columns.ts';
import { dependencyOrder } from '../evaluation/order.ts';
import { namesRead, planQuantity } from './values.ts';
import type { Names, Placed, Written } from './written.ts';

type Stated = Written<'covariates'>[string];
type Distribution = Extract<Stated, object>;

/** A covariate as the scenario states it, or a column of the subjects' file. */
export type Definition = Stated | { readonly column: Column };

/** The labels that a definition can give. Undefined for one that gives any number. */
function labelsOf({ value, site }: Placed<Definition>): readonly string[] | undefined {
  if (typeof value !== 'object') {
    return [`${value}`];
  }
  if ('column' in value) {
    return value.column.levels ?? distinct(value.column.values.filter(Number.isFinite))?.map(String);
  }
  return (
    value.categories &&
    site
      .at('categories')
      .entries(value.categories)
      .map(([label]) => label)
  );
}

/** A covariate's levels, in code-point order, from its definitions in all groups. Undefined if it holds numbers. */
export function covariateLevels(definitions: readonly Placed<Definition>[], inModel?: Covariate): string[] | undefined {
  if (inModel && !codeCategories(inModel.categories ?? []).levels) {
    return undefined;
  }
  const labels = new Set(definitions.flatMap((definition) => labelsOf(definition) ?? []));
  if (!inModel && ![...labels].some((label) => Number.isNaN(labelValue(label)))) {
    return undefined;
  }
  return [...labels].sort(byCodePoint);
}

interface Subject {
  readonly name: string;
  readonly levels?: readonly string[];
  readonly inModel?: Covariate;
  /** All the covariates, for its expressions to read. */
  readonly variables: readonly ExpressionVariable[];
}

/** The covariates of one period of a group, each after those that it reads. */
export function planCovariates(
  definitions: Names<Definition>,
  variables: readonly ExpressionVariable[],
  inModel: readonly Covariate[],
): CovariatePlan[] {
  const names = [...definitions.keys()];
  const nodes = Array.from(definitions, ([name, definition]) => {
    const trait = variables.findIndex((variable) => variable.name === name);
    const subject = { ...variables[trait], inModel: inModel.find((covariate) => covariate.name === name), variables };
    const plan = { ...planSource(definition, subject), trait, place: definition.site.place };
    return { name, site: definition.site, plan, needs: covariatesRead(plan).map((read) => names.indexOf(read)) };
  });
  return dependencyOrder(nodes).map((index) => nodes[index].plan);
}

export function covariatesRead(source: CovariateSource): string[] {
  switch (source.kind) {
    case 'file':
      return [];
    case 'value':
      return namesRead(source.value);
    case 'categories':
      return source.probabilities.flatMap(namesRead);
    case 'uniform':
      return [source.min, source.max].flatMap(namesRead);
    default:
      return [source.median, source.sd, source.min, source.max].flatMap(namesRead);
  }
}

function planSource({ value, site }: Placed<Definition>, subject: Subject): CovariateSource {
  const { name, levels, inModel, variables } = subject;
  if (typeof value !== 'object') {
    const isFormula = inModel && !inModel.categories && !/^[\p{L}\w.]+$/u.test(`${value}`);
    return {
      kind: 'value',
      value: isFormula ? planQuantity(value, site, variables) : codeOf(`${value}`, site, subject),
    };
  }
  if ('column' in value) {
    return planColumn(value.column, site, subject);
  }
  if (value.categories) {
    return planCategories(value, site, subject);
  }
  if (levels || (inModel?.categories && value.distribution)) {
    site.fail(
      `'${name}' has the categories ${(inModel?.categories ?? levels)?.join(', ')}: give one of them, or 'categories'`,
    );
  }
  if (value.expression === undefined) {
    return planDistribution(value, site, variables);
  }
  refuseKeys(value, site, ['distribution', 'mean', 'median', 'sd', 'min', 'max'], "cannot stand beside 'expression'");
  return { kind: 'value', value: planQuantity(value.expression, site.at('expression'), variables) };
}

/** How a label is held in the covariate's column. */
function codeOf(label: string, site: Site, { name, levels, inModel }: Subject): number {
  const code = levels ? levels.indexOf(label) : labelValue(label);
  const categories = inModel?.categories;
  if (categories && !(levels ? categories.includes(label) : categories.map(labelValue).includes(code))) {
    site.fail(`the model's '${name}' has no category '${label}'${suggest(label, categories)}`);
  }
  if (Number.isNaN(code)) {
    site.fail(`the model reads '${name}' as a number, not as '${label}'; for a formula, write {expression: ${label}}`);
  }
  return code;
}

function planColumn(column: Column, site: Site, subject: Subject): CovariateSource {
  const missing = column.values.filter(Number.isNaN).length;
  if (missing > 0 && subject.inModel) {
    site.fail(`the model needs '${subject.name}', which is missing for ${missing} of this file's subjects`);
  }
  const codes = new Map<number, number>([[Number.NaN, Number.NaN]]);
  const recode = (value: number): number =>
    remembered(codes, value, () => codeOf(column.levels?.[value] ?? `${value}`, site, subject));
  const values =
    column.levels || subject.levels || subject.inModel?.categories ? column.values.map(recode) : column.values;
  return { kind: 'file', values, distinct: distinct(values.filter(Number.isFinite)) };
}

function planCategories(written: Distribution, site: Site, subject: Subject): CovariateSource {
  refuseKeys(
    written,
    site,
    ['distribution', 'mean', 'median', 'sd', 'min', 'max', 'expression'],
    "cannot stand beside 'categories'",
  );
  const entries = site.at('categories').entries(written.categories);
  const probabilities = entries.map(([, probability, at]) => planQuantity(probability, at, subject.variables));
  if (probabilities.every((probability) => typeof probability === 'number')) {
    const fault = probabilityFault(probabilities, 0, probabilities.length);
    if (fault) {
      site.at('categories').fail(`'${subject.name}' ${fault}`);
    }
  }
  return { kind: 'categories', values: entries.map(([label, , at]) => codeOf(label, at, subject)), probabilities };
}

const NEEDED = { normal: ['mean', 'sd'], lognormal: ['median', 'sd'], uniform: ['min', 'max'] } as const;

function planDistribution(
  written: Distribution,
  site: Site,
  variables: readonly ExpressionVariable[],
): CovariateSource {
  const kind = written.distribution ?? site.fail("a covariate needs 'distribution', 'categories' or 'expression'");
  const needed: readonly string[] = NEEDED[kind];
  const takes = `a ${kind} distribution takes '${needed.join("' and '")}'`;
  refuseKeys(
    written,
    site,
    (['mean', 'median', 'sd'] as const).filter((key) => !needed.includes(key)),
    `does not apply: ${takes}`,
  );
  for (const key of NEEDED[kind]) {
    if (written[key] === undefined) {
      site.fail(`'${key}' is missing: ${takes}`);
    }
  }
  const read = (key: 'mean' | 'median' | 'sd' | 'min' | 'max', absent = Number.NaN): Quantity =>
    written[key] === undefined ? absent : planQuantity(written[key], site.at(key), variables);
  const [min, max] = [read('min', -Infinity), read('max', Infinity)];
  if (typeof min === 'number' && typeof max === 'number' && min > max) {
    site.at('min').fail(`'min' is above 'max', which is ${max}`);
  }
  if (kind === 'uniform') {
    return { kind, min, max };
  }
  const [median, sd] = [read(NEEDED[kind][0]), read('sd')];
  if (typeof sd === 'number' && sd < 0) {
    site.at('sd').fail("'sd' cannot be negative");
  }
  if (kind === 'lognormal' && typeof median === 'number' && median <= 0) {
    site.at('median').fail("'median' must be above 0");
  }
  return { kind, median, sd, min, max };
}
