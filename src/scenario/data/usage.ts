import type { Cells } from '../../formats/table/cells.ts';
import type { Model } from '../../model/ir/model.ts';
import type { NamedColumns } from './named-columns.ts';
import { findColumn } from './roles.ts';

/** How a scenario uses a file's columns. A column that nothing reads may hold anything. */
export interface Usage extends NamedColumns {
  /** A model's other inputs that a column may supply. One that changes within a subject is read on dose rows too. */
  readonly otherInputs: ReadonlySet<string>;
  /** The names that the scenario itself reads, apart from its models. */
  readonly readByScenario: ReadonlySet<string>;
  readonly models: readonly Model[];
}

/** The names in a scenario, together with those that its models read. */
export function usageOf(named: NamedColumns, models: readonly Model[]): Usage {
  const { mentioned, factors, defined, regressors: readAsRegressors } = structuredClone(named);
  const otherInputs = new Set<string>();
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
  return {
    mentioned,
    factors,
    defined,
    regressors: readAsRegressors,
    otherInputs,
    readByScenario: named.mentioned,
    models,
  };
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
export function usageKey({
  mentioned,
  factors,
  defined,
  regressors,
  otherInputs,
  readByScenario,
  models,
}: Usage): unknown {
  const kinds = models.map(({ routes, observations, records, admNames, defaultAdm, covariates, kept }) => [
    records && [records, admNames, defaultAdm, covariates.map(({ item }) => item), kept.length, [...readByScenario]],
    routes.map(({ adm }) => adm),
    observations.map(({ name, type }) => [name, type]),
  ]);
  return [[...mentioned], [...factors], [...defined], [...regressors], [...otherInputs], kinds, fixedStart(models)];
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
