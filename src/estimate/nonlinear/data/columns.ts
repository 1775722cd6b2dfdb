import type { Model } from '../../../model/ir/model.ts';
import { rowColumn, subjectColumn } from '../../../trial/columns.ts';
import type { Levels } from '../../../trial/shape.ts';
import type { Column, Trial } from '../../../trial/trial.ts';
import type { DataBinding } from '../plan.ts';

/** Values that the model cannot have given. In a file they are bad input; in a simulated trial they fail the fit. */
export class DataMismatch extends Error {
  override readonly name = 'DataMismatch';
  /** Without the subject or the value, so that replicates can be counted by it. */
  readonly reason: string;

  constructor(reason: string, detail: string) {
    super(`${reason}: ${detail}`);
    this.reason = reason;
  }
}

/** A trial's columns in the model's order and coding: a category is its index among the model's. */
export interface ModelData {
  readonly trial: Trial;
  readonly binding: DataBinding;
  readonly observations: readonly (Column | undefined)[];
  /** One value for each subject or, for a covariate that changes between occasions, for each row. */
  readonly covariates: readonly ({ readonly values: Float64Array; readonly perRow: boolean } | undefined)[];
  /** On every row: a value holds until the next, and the first holds before it. NaN for a subject with none. */
  readonly regressors: readonly Column[];
  /** For each regressor, its value on each dose's own row, where the trial has that. */
  readonly doseRegressors: readonly (Float64Array | undefined)[];
  /** Which occasion each row belongs to, if the model can tell occasions apart. */
  readonly occasion: Float64Array | undefined;
}

export function subjectLabel(trial: Trial, subject: number, column = 'id'): string {
  const { values, levels } = subjectColumn(trial, column);
  return levels?.[values[subject]] ?? String(values[subject]);
}

export function readModelData(trial: Trial, binding: DataBinding, model: Model, levels: Levels): ModelData {
  const covariates = binding.covariates.map((name, index) => {
    if (name === undefined) {
      return undefined;
    }
    if (model.covariates[index].atFirstObservation) {
      return { values: atFirstObservations(trial, name, binding), perRow: false };
    }
    const perRow = !trial.subjects.has(name);
    const column = perRow ? filledIn(trial, rowColumn(trial, name)) : subjectColumn(trial, name);
    return { values: asCategories(column, name, model.covariates[index].categories).values, perRow };
  });
  const varies = model.effects.some(({ level }) => level === 'occasion') || covariates.some((column) => column?.perRow);
  const occasion = levels.occasion === 'group' ? rowColumn(trial, 'group') : trial.rows.get('occasion');
  return {
    trial,
    binding,
    observations: binding.observations.map((name, index) => {
      if (name === undefined) {
        return undefined;
      }
      const observation = model.observations[index];
      const categories = 'categories' in observation ? observation.categories : undefined;
      return asCategories(rowColumn(trial, name), observation.name, categories);
    }),
    covariates,
    regressors: binding.regressors.map((name, at) =>
      name === undefined
        ? { values: trial.time.map(() => model.regressors[at].item?.fallback ?? 0) }
        : filledIn(trial, asNumbers(rowColumn(trial, name))),
    ),
    doseRegressors: binding.regressors.map((name = '', at) =>
      binding.simulated || trial.rows.has(name)
        ? trial.doses?.regressors?.get(name || model.regressors[at].name)
        : undefined,
    ),
    occasion: varies && occasion ? filledIn(trial, occasion).values : undefined,
  };
}

/** Each subject's value on the first row with an observation, or else on their first row. */
function atFirstObservations(trial: Trial, name: string, { observations }: DataBinding): Float64Array {
  const { values } = filledIn(trial, asNumbers(rowColumn(trial, name)));
  const observed = observations.flatMap((column) => (column === undefined ? [] : rowColumn(trial, column)));
  return Float64Array.from({ length: trial.subjectCount }, (_, subject) => {
    const [first, end] = [trial.firstRow[subject], trial.firstRow[subject + 1]];
    const rows = observed.flatMap((column) => recordedRows(column, first, end).slice(0, 1));
    return values[rows.length > 0 ? Math.min(...rows) : first];
  });
}

/** Ids and groups are labels even where they spell numbers. */
function asNumbers(column: Column): Column {
  const { values, levels } = column;
  return levels ? { values: values.map((level) => Number(levels[level])) } : column;
}

function asCategories(column: Column, name: string, categories: readonly string[] | undefined): Column {
  if (!categories) {
    return asNumbers(column);
  }
  const { values, levels } = column;
  const known = new Map<number, number>([[Number.NaN, Number.NaN]]);
  const recode = (value: number): number => {
    const label = levels ? levels[value] : String(value);
    const exact = categories.indexOf(label);
    const index = exact >= 0 ? exact : categories.findIndex((category) => Number(category) === Number(label));
    if (index < 0) {
      const detail = `it holds '${label}', and they are ${categories.join(', ')}`;
      throw new DataMismatch(`'${name}' has a value that is none of the model's categories`, detail);
    }
    known.set(value, index);
    return index;
  };
  return { ...column, values: values.map((value) => known.get(value) ?? recode(value)), levels: categories };
}

function filledIn({ subjectCount, firstRow }: Trial, column: Column): Column {
  const values = column.values.slice(0, firstRow[subjectCount]);
  for (let subject = 0; subject < subjectCount; subject++) {
    const [first, end] = [firstRow[subject], firstRow[subject + 1]];
    for (let row = first + 1; row < end; row++) {
      if (Number.isNaN(values[row])) {
        values[row] = values[row - 1];
      }
    }
    for (let row = end - 2; row >= first; row--) {
      if (Number.isNaN(values[row])) {
        values[row] = values[row + 1];
      }
    }
  }
  return { ...column, values };
}

/** Whether the subject has a value for every covariate and regressor. */
export function isComplete({ trial, covariates, regressors }: ModelData, subject: number): boolean {
  const row = trial.firstRow[subject];
  const onRows = (values: Float64Array): boolean => row < trial.firstRow[subject + 1] && !Number.isNaN(values[row]);
  return (
    covariates.every(
      (column) => !column || (column.perRow ? onRows(column.values) : !Number.isNaN(column.values[subject])),
    ) && regressors.every(({ values }) => onRows(values))
  );
}

/** The rows from `first` up to `end` that have a value. */
export function recordedRows({ values }: Column, first: number, end: number): number[] {
  const rows: number[] = [];
  for (let row = first; row < end; row++) {
    if (!Number.isNaN(values[row])) {
      rows.push(row);
    }
  }
  return rows;
}
