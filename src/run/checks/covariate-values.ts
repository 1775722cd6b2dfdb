import { recordKinds } from '../../estimate/nonlinear/data/record-kinds.ts';
import type { Problem } from '../../estimate/nonlinear/problem.ts';
import type { Covariate } from '../../model/ir/model.ts';
import { groupBy } from '../../numerics/group-by.ts';
import { quantile } from '../../numerics/summaries.ts';
import type { Trial } from '../../trial/trial.ts';

/** A value at which a covariate's effect is shown. */
interface Setting {
  readonly value: number;
  /** A category is shown by its label. */
  readonly shown: number | string;
  readonly percentile: number | null;
  /** How many subjects are in the category. */
  readonly subjects: number | null;
}

/** A covariate or a regressor of the model, as the fitted subjects have it. */
export interface CovariateValues {
  readonly name: string;
  readonly reference: Setting;
  /** Empty for one that is only held at its reference, such as a dose. */
  readonly settings: readonly Setting[];
}

/** Whole numbers with no more values than this are categories. */
const MOST_LEVELS = 6;
/** NONMEM's data sets mark a missing covariate so, and their streams test for it. */
const MISSING_CODE = -99;
const DOSE_NAME = /dose|^dos$|^amt/i;

/** Whether each subject's first value is the amount of their first dose, or 0 without one. */
function repeatsDoses({ doses }: Trial, subjects: readonly number[], values: readonly number[][]): boolean {
  const amountOf = (subject: number): number =>
    doses?.amount.subarray(doses.first[subject], doses.first[subject + 1]).find((amount) => amount > 0) ?? 0;
  return subjects.every((subject, at) => values[at][0] === amountOf(subject));
}

/** `values` has the distinct values of each subject, the first one first. */
function settingsOf({ categories }: Covariate, values: readonly number[][]): Omit<CovariateValues, 'name'> {
  const levels = [...groupBy(values.flat(), (value) => value)].sort(([a], [b]) => a - b);
  const areWhole = levels.length <= MOST_LEVELS && levels.every(([value]) => Number.isInteger(value));
  if (levels.length > 0 && (categories || areWhole || levels.length <= 2)) {
    const all = levels.map(([value, { length }]) => ({
      value,
      shown: categories?.[value] ?? value,
      percentile: null,
      subjects: length,
    }));
    const reference = all.reduce((commonest, one) => (one.subjects > commonest.subjects ? one : commonest));
    return { reference, settings: all.filter((one) => one !== reference) };
  }
  const firsts = values.flatMap((own) => own.slice(0, 1));
  const [low, reference, high] = [5, 50, 95].map((percentile) => {
    const value = Number(quantile(firsts, percentile / 100).toPrecision(12));
    return { value, shown: value, percentile, subjects: null };
  });
  return { reference, settings: [low, high] };
}

/** The model's covariates, and then its regressors. */
export function covariateValues({ analysis: { plan }, sample: { data, members } }: Problem): CovariateValues[] {
  const { model } = plan;
  const { trial } = data;
  const subjects = members.flatMap((own) => own.subjects);
  const flags = model.observations.flatMap((_, index) =>
    recordKinds(model, data, index).flatMap((kind) => kind.defining),
  );
  const sources = [
    ...model.covariates.map((own, at) => ({ own, column: data.covariates[at], isFlag: false })),
    ...model.regressors.map((own: Covariate, at) => ({
      own,
      column: { values: data.regressors[at].values, perRow: true },
      isFlag: flags.includes(at),
    })),
  ];
  return sources.map(({ own, column, isFlag }) => {
    const values = subjects.map((subject) => {
      const [first, end] = column?.perRow ? trial.firstRow.subarray(subject, subject + 2) : [subject, subject + 1];
      return [...new Set(column?.values.subarray(first, end) ?? [0])].filter((value) => value !== MISSING_CODE);
    });
    const { reference, settings } = settingsOf(own, values);
    const isDose = DOSE_NAME.test(own.name) || repeatsDoses(trial, subjects, values);
    return { name: own.name, reference, settings: isDose || isFlag || own.item?.field ? [] : settings };
  });
}
