import { TESTING_FAMILY } from '../outcomes/comparisons/testing.ts';
import type { Result } from '../result/result.ts';
import { isDrugEffect } from './criterion.ts';

export type Label = (name: string) => string;

/** The fields of a result's rows that hold one of the scenario's names, or a list of them. */
const NAME_FIELDS = new Set(
  `analysis by choice comparison covariate group ignoreAfter name node of outcome output parameter passesTo reference strata
  variable variables`.split(/\s+/),
);

/** The fields whose keys are such names. */
const MAPS_BY_NAME = new Set(['variables', 'nullCheck', 'covariates']);

/** Turns a name into its label, and leaves a name without one as it is. */
export function labelsIn({ labels = {} }: Pick<Result, 'labels'>): Label {
  return (name) => (Object.hasOwn(labels, name) ? labels[name] : name);
}

function relabel(value: unknown, field: string, label: Label): unknown {
  if (typeof value === 'string') {
    // The report knows a graph's family, and the terms of model averaging, by their names.
    const isTerm = field === 'term' && !isDrugEffect({ term: value }) && value !== 'thetaMix';
    return isTerm || (NAME_FIELDS.has(field) && value !== TESTING_FAMILY) ? label(value) : value;
  }
  if (typeof value !== 'object' || value === null || field === 'inputs') {
    return value;
  }
  if (Array.isArray(value)) {
    return value.map((item) => relabel(item, field, label));
  }
  if (MAPS_BY_NAME.has(field)) {
    return Object.fromEntries(Object.entries(value).map(([name, own]) => [label(name), own]));
  }
  const row: Record<string, unknown> = { ...value };
  for (const key in row) {
    row[key] = relabel(row[key], key, label);
  }
  return row;
}

/**
 * The result with every name in its tables and variables replaced by its label, so that the code that words and draws
 * it needs to know of no labels. It has no `labels` left, and so comes through a second call unchanged.
 */
export function labelled<Own extends Result>(result: Own): Own {
  const { labels, ...rest } = result;
  return labels ? { ...(relabel(rest, '', labelsIn(result)) as Own), name: result.name } : result;
}
