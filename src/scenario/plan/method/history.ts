import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import type { HistoryPlan, OwnParameter, PlannedParameter } from '../../../estimate/nonlinear/plan.ts';
import type { Files } from '../../../formats/files.ts';
import type { Model } from '../../../model/ir/model.ts';
import type { Levels, TrialShape } from '../../../trial/shape.ts';
import type { Trial } from '../../../trial/trial.ts';
import { columnsNamed } from '../../data/named-columns.ts';
import { planData } from '../../data/trial.ts';
import { usageOf } from '../../data/usage.ts';
import type { WrittenMethod } from '../../schema/method.ts';
import { bindColumns, columnNamed, columnNames, type Readings } from './binding.ts';
import { parameterNamed } from './parameters.ts';

interface HistoryContext {
  readonly model: Model;
  readonly parameters: readonly PlannedParameter[];
  readonly readings: Readings;
  readonly levels: Levels;
  readonly files: Files;
}

/** The history, and the rows that its own copies add to the parameter table. */
export function planHistory(
  written: NonNullable<WrittenMethod['history']>,
  site: Site,
  { model, parameters, readings, levels, files }: HistoryContext,
): { history: HistoryPlan; shape: TrialShape; copies: PlannedParameter[] } {
  const { weight = 1, conditional = false, own: writtenOwn = [], ...data } = written;
  const named = Array.isArray(writtenOwn)
    ? writtenOwn.map((name, at) => ({ name, column: undefined, site: site.at('own', at) }))
    : site
        .at('own')
        .entries(writtenOwn)
        .map(([name, column, at]) => ({ name, column, site: at }));
  const columns = named.flatMap(({ column }) => column ?? []);
  const usage = usageOf(columnsNamed(columns, [...readings.values()]), [model]);
  const { trial, shape } = planData(data, site, { files, usage, levels });
  const copies: PlannedParameter[] = [];
  const own: OwnParameter[] = [];
  for (const { name, column, site: at } of named) {
    const source = parameterNamed(model, name, (reason) => (column ? at.failAtKey(reason) : at.fail(reason)));
    if (parameters[source].fixed) {
      at.fail(`'${name}' is fixed, so the history can have no copy of its own to estimate`);
    }
    if (own.some((other) => other.source === source)) {
      at.fail(`'${name}' is listed twice`);
    }
    const suffixes = column === undefined ? undefined : labelsOf(column, trial, shape, at);
    const rows = new Map<string, number>();
    const copyOf = Int32Array.from({ length: trial.subjectCount }, (_, subject) => {
      const copy = `${name}_history${suffixes ? `_${suffixes[subject]}` : ''}`;
      if (parameters.some((parameter) => parameter.name === copy)) {
        at.fail(`the copy would be named '${copy}', as a parameter is already`);
      }
      if (!rows.has(copy)) {
        rows.set(copy, parameters.length + copies.push({ ...parameters[source], name: copy }) - 1);
      }
      return rows.get(copy) as number;
    });
    own.push({ source, copyOf });
  }
  const binding = bindColumns(model, shape, readings, site.at('file'), 'the history');
  return { history: { trial, binding, weight, conditional, own }, shape, copies };
}

function labelsOf(name: string, trial: Trial, shape: TrialShape, site: Site): string[] {
  if (!columnNamed(shape, name)) {
    site.fail(`the history has no column '${name}'${suggest(name, columnNames(shape))}`);
  }
  const column = trial.subjects.get(name);
  if (!column) {
    site.fail(`'${name}' changes within a subject, who can have only one copy of a parameter`);
  }
  return Array.from(column.values, (value) => (Number.isNaN(value) ? 'NA' : (column.levels?.[value] ?? String(value))));
}
