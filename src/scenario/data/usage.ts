import type { Cells } from '../../formats/table/cells.ts';
import type { Model } from '../../model/ir/model.ts';
import { findColumn } from './roles.ts';

/** How a scenario uses a file's columns. A column that nothing reads may hold anything. */
export interface Usage {
  /** Names that the scenario's own text holds, any of which may be a column. */
  readonly mentioned: ReadonlySet<string>;
  /** Names that the scenario defines or gives a value, and which are therefore no other spelling of a column. */
  readonly defined: ReadonlySet<string>;
  /** Names that a model reads as regressors. */
  readonly regressors: ReadonlySet<string>;
  /** A model's other inputs that a column may supply. One that changes within a subject is read on dose rows too. */
  readonly otherInputs: ReadonlySet<string>;
  readonly models: readonly Model[];
}

/** The keys whose text can name a column. */
const NAMING_KEYS = new Set(
  'formula where expression output averageOver strata inclusion per amount mean median sd min max when to'.split(' '),
);

/** The keys under which a scenario gives names their values. */
const VALUE_KEYS = new Set(['covariates', 'regressors', 'values', 'fixed', 'initial', 'variables']);

/** Gathers the names in some of a scenario's elements. */
export function usageIn(elements: unknown, models: readonly Model[]): Usage {
  const mentioned = new Set<string>();
  const defined = new Set<string>();
  const readAsRegressors = new Set<string>();
  const otherInputs = new Set<string>();
  const visit = (value: unknown, parent = ''): void => {
    if (typeof value === 'string') {
      mentioned.add(value);
      for (const [name, quoted] of value.matchAll(/`([^`]+)`|[\p{L}_][\p{L}\p{N}_.]*/gu)) {
        mentioned.add(quoted ?? name);
      }
    } else if (Array.isArray(value)) {
      for (const item of value) {
        visit(item);
      }
    } else if (typeof value === 'object' && value !== null) {
      for (const [key, item] of Object.entries(value)) {
        if (typeof item === 'object' || VALUE_KEYS.has(parent)) {
          defined.add(key);
        }
        if (key === 'regressors') {
          visit(Object.values(item));
          for (const column of Object.values(item)) {
            if (typeof column === 'string') {
              readAsRegressors.add(column);
            }
          }
        }
        if (NAMING_KEYS.has(key) || typeof item === 'object') {
          visit(item, key);
        }
      }
    }
  };
  visit(elements);
  for (const { covariates, regressors, observations, parameters } of models) {
    // A direct input is a covariate if the data have it.
    const direct = parameters.filter(({ role }) => role === 'direct');
    for (const { name } of [...covariates, ...regressors, ...observations, ...direct]) {
      mentioned.add(name);
    }
    for (const { name } of [...covariates, ...regressors, ...observations]) {
      defined.delete(name);
    }
    for (const { name } of regressors) {
      readAsRegressors.add(name);
    }
    for (const { name } of [...direct, ...covariates]) {
      otherInputs.add(name);
    }
  }
  return { mentioned, defined, regressors: readAsRegressors, otherInputs, models };
}

/** The names that a column goes by: its own and, where that is not used, those that differ only in letter case. */
export function namesOf(cells: Cells, columns: readonly Cells[], { mentioned, defined }: Usage): string[] {
  if (mentioned.has(cells.name)) {
    return [cells.name];
  }
  const lower = cells.name.toLowerCase();
  const others = [...mentioned].filter(
    (name) => name.toLowerCase() === lower && !defined.has(name) && findColumn(columns, name) === cells,
  );
  return [cells.name, ...others];
}

/** All that a file's reading depends on, for the key under which it is kept. */
export function usageKey({ mentioned, defined, regressors, otherInputs, models }: Usage): unknown {
  const kinds = models.map(({ routes, observations }) => [
    routes.map(({ adm }) => adm),
    observations.map(({ name, type }) => [name, type]),
  ]);
  return [[...mentioned], [...defined], [...regressors], [...otherInputs], kinds, fixedStart(models)];
}

export const isUsed = (names: readonly string[], { mentioned }: Usage): boolean =>
  names.some((name) => mentioned.has(name));

/** Whether the scenario reads a column, itself or in a definition. */
export const isRead = (cells: Cells, columns: readonly Cells[], usage: Usage): boolean =>
  isUsed(namesOf(cells, columns, usage), usage) || columns.some(({ inputs }) => inputs?.includes(cells));

/** The latest `t_0` among the models that is a plain number, or -Infinity. */
export function fixedStart(models: readonly Model[]): number {
  const starts = models.map(({ graph, startTime }) => (startTime === undefined ? undefined : graph[startTime]));
  return Math.max(...starts.map((node) => (node?.op === 'constant' ? node.value : -Infinity)));
}
