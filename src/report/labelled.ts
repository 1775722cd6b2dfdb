import { groupBy } from '../numerics/group-by.ts';
import { TESTING_FAMILY } from '../outcomes/comparisons/testing.ts';
import type { Result } from '../result/result.ts';
import { isDrugEffect } from './criterion.ts';
import { distinct, shorten } from './format.ts';

export type Label = (name: string) => string;

/** For each field of a result that holds names, or a list of them, how it is reworded. */
type Rewordings = ReadonlyMap<string, Label>;

const NAME_FIELDS =
  `analysis by choice comparison covariate group ignoreAfter name of outcome output parameter reference
  strata variable variables`.split(/\s+/);

/** The fields whose keys are names. */
const MAPS_BY_NAME = new Set(['variables', 'nullCheck', 'covariates']);

/** The places at which the stored words of a rule or a decision have a name. */
const NAME_IN_WORDS = /(?<=^|\b(?:in|if|of|its|which|analysis) )[^\s,]+/g;

/** The words of an imputation begin with its output, and have the reference group in brackets. */
const NAME_IN_IMPUTATION = /^\S+|(?<=\()[^()]+(?=\))/g;

/** The part of a fit's reason that lists terms. */
const TERMS_IN_REASON = /[^;:]+(?= (?:is|are) on a boundary)|(?<=cannot identify )[^;:]+/g;

const MODEL_LABEL_LETTERS = 40;

/** Turns a name into its label, and leaves a name without one as it is. */
export function labelsIn({ labels = {} }: Pick<Result, 'labels'>): Label {
  return (name) => (Object.hasOwn(labels, name) ? labels[name] : name);
}

/** What the models' own texts call their terms, where all the analyses agree. */
function modelLabels(result: Result): Map<string, string> {
  const estimates: readonly { readonly term: string; readonly label?: string }[] =
    result.command === 'fit' ? result.estimates : result.points.flatMap((point) => point.estimates);
  return new Map(
    [...groupBy(estimates, ({ term }) => term)].flatMap(([term, rows]) => {
      const [label, ...others] = distinct(rows.map((row) => row.label));
      return label && others.length === 0 ? [[term, `${shorten(label, MODEL_LABEL_LETTERS)} [${term}]`] as const] : [];
    }),
  );
}

/** The name of a term that has taken its model's label. A fit's reasons go by that name. */
export const unlabelled = (term: string): string => /^.* \[(.+)\]$/.exec(term)?.[1] ?? term;

/** The words of the analyses' formulas. A term with such a name is a slope, which is not in the unit of its label. */
function namesInFormulas({ inputs }: Result): Set<string> {
  const { analyses = {} } = inputs.scenario as { readonly analyses?: Readonly<Record<string, { formula?: unknown }>> };
  return new Set(Object.values(analyses).flatMap((analysis) => `${analysis?.formula ?? ''}`.split(/[^\p{L}\d_.]+/u)));
}

function rewordingsOf(own: Label, ofModels: ReadonlyMap<string, string>, slopes: ReadonlySet<string>): Rewordings {
  // The report knows a graph's family, and the terms of model averaging, by their names.
  const label: Label = (name) => (name === TESTING_FAMILY ? name : own(name));
  const term: Label = (name) => {
    if (isDrugEffect({ term: name }) || name === 'thetaMix') {
      return name;
    }
    if (label(name) === name) {
      return ofModels.get(name) ?? name;
    }
    return slopes.has(name) ? `Coefficient of ${label(name)}` : label(name);
  };
  // One row of a comparison is named as `comparison.group`.
  const row: Label = (name) => {
    const [comparison, ...rest] = name.split('.');
    const parts = [comparison, rest.join('.')];
    const isInParts = rest.length > 0 && label(name) === name && parts.some((part) => label(part) !== part);
    return isInParts ? parts.map(label).join(': ') : label(name);
  };
  const words: Label = (text) => text.replace(NAME_IN_WORDS, row);
  const imputation: Label = (text) => text.replace(NAME_IN_IMPUTATION, label);
  const reason: Label = (text) => text.replace(TERMS_IN_REASON, (terms) => terms.replace(/[^\s,]+/g, term));
  return new Map([
    ...NAME_FIELDS.map((field) => [field, label] as const),
    ...Object.entries({ term, node: row, passesTo: row, when: words, description: words, imputation, reason }),
  ]);
}

function reword(value: unknown, field: string, rewordings: Rewordings): unknown {
  if (typeof value === 'string') {
    return rewordings.get(field)?.(value) ?? value;
  }
  if (typeof value !== 'object' || value === null) {
    return value;
  }
  if (Array.isArray(value)) {
    return value.map((item) => reword(item, field, rewordings));
  }
  if (MAPS_BY_NAME.has(field)) {
    return Object.fromEntries(Object.entries(value).map(([name, own]) => [reword(name, 'name', rewordings), own]));
  }
  const row: Record<string, unknown> = { ...value };
  for (const key in row) {
    row[key] = reword(row[key], key, rewordings);
  }
  // A term that has taken a label needs its model's no more.
  return 'term' in value && row.term !== value.term ? { ...row, label: undefined } : row;
}

/**
 * The result with every name in its tables and variables replaced by its label, so that the code that words and draws
 * it needs to know of no labels. It has no `labels` left, and so comes through a second call unchanged.
 */
export function labelled<Own extends Result>(result: Own): Own {
  const { labels, name, description, inputs, ...tables } = result;
  const ofModels = modelLabels(result);
  if (!labels && ofModels.size === 0) {
    return result;
  }
  return {
    ...(reword(tables, '', rewordingsOf(labelsIn(result), ofModels, namesInFormulas(result))) as Own),
    name,
    description,
    inputs,
  };
}
