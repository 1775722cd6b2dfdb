import type { Fit } from '../../estimate/fit.ts';
import { evaluateColumns } from '../../model/expression/compile.ts';
import { subjectColumn } from '../../trial/columns.ts';
import type { Column, Trial } from '../../trial/trial.ts';
import type { ForecastOutcome, OutcomePlan } from '../plan.ts';
import { dosesOutcome } from './doses.ts';
import { eventOutcome } from './events.ts';
import { recordsOutcome, relate } from './records.ts';

export function isPerOccasion(outcome: OutcomePlan): boolean {
  return outcome.kind === 'records' && outcome.occasion === 'each';
}

/** `settled` is, at a look, the time of each subject's own up to which all that was planned has happened. */
export function outcomeColumn(
  outcome: OutcomePlan,
  trial: Trial,
  fits: readonly Fit[],
  settled?: Float64Array,
): Column {
  const column = valuesOf(outcome, trial, fits);
  const { values } = column;
  const { due, fallback } = outcome;
  const group = subjectColumn(trial, 'group').values;
  const perOccasion = isPerOccasion(outcome);
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    const isDue = due[group[subject]] <= (settled ? settled[subject] : Number.MAX_VALUE);
    if (perOccasion) {
      if (!isDue) values.fill(Number.NaN, trial.firstRow[subject], trial.firstRow[subject + 1]);
    } else if (!isDue) values[subject] = Number.NaN;
    else if (Number.isNaN(values[subject])) values[subject] = fallback;
  }
  return column;
}

function valuesOf(outcome: OutcomePlan, trial: Trial, fits: readonly Fit[]): Column {
  switch (outcome.kind) {
    case 'records':
      return recordsOutcome(outcome, trial, outcome.fallback);
    case 'event':
      return eventOutcome(outcome, trial);
    case 'doses':
      return dosesOutcome(outcome, trial);
    case 'expression':
      return { values: evaluateColumns(outcome.expression, (name) => subjectColumn(trial, name), trial.subjectCount) };
    case 'forecast':
      return { values: forecast(outcome, fits[outcome.analysis]) };
  }
}

function forecast({ output, at, change }: ForecastOutcome, fit: Fit): Float64Array {
  if (!fit.forecast) throw new Error(`the fit cannot forecast '${output}'`);
  const values = fit.forecast(output, at).slice();
  if (!change) return values;
  const baselines = fit.forecast(output, change.baseline);
  return values.map((value, subject) => relate(value, baselines[subject], change));
}
