import type { PredictiveChecks } from '../../estimate/diagnostics.ts';
import type { Fit } from '../../estimate/fit.ts';
import { recordedRows } from '../../estimate/nonlinear/data/columns.ts';
import { type KindOfRecord, recordKinds } from '../../estimate/nonlinear/data/record-kinds.ts';
import { binnedChecks } from './binned.ts';
import { type DrawnOutput, definedOutput } from './outputs.ts';
import { Resimulation } from './resimulation.ts';
import { asCensored, asDiscrete, asEvent } from './stated-likelihoods.ts';
import { definedEvent, type EventOutput, survivalCheck } from './survival.ts';

/** The way to simulate a kind of record again, if there is one. */
function outputOf(
  trial: Resimulation,
  index: number,
  kind: KindOfRecord,
  rows: readonly number[],
): DrawnOutput | EventOutput | undefined {
  const observation = trial.model.observations[index];
  if (observation.type === 'event') {
    return definedEvent(trial, observation, index, kind);
  }
  if (observation.type !== 'continuous' || !observation.density || !rows.some((row) => kind.stated.has(row))) {
    return definedOutput(trial, observation, kind);
  }
  const stated = { observation, logDensity: observation.density.logDensity, kind };
  return rows.every((row) => kind.stated.has(row))
    ? (asDiscrete(trial, stated) ?? asEvent(trial, stated))
    : (asCensored(trial, stated) ?? definedOutput(trial, observation, kind));
}

/**
 * The visual predictive checks of a model fit (Karlsson and Holford, 2008): trials with the data's own subjects, doses
 * and times are simulated from the estimates, or from draws of a posterior.
 */
export function predictiveChecks(fit: Fit, seed: number): PredictiveChecks | undefined {
  if (!fit.problem) {
    return undefined;
  }
  const trial = new Resimulation(fit, fit.problem, seed);
  const { model, data, series } = trial;
  const kinds = [...model.observations.keys()].flatMap((index) =>
    recordKinds(model, data, index).flatMap((kind) => {
      const rows = series.flatMap(({ clock }) => recordedRows(kind.column, clock.firstRow, clock.endRow));
      return rows.length > 0 ? { name: kind.name, count: rows.length, output: outputOf(trial, index, kind, rows) } : [];
    }),
  );
  const outputs = kinds.flatMap(({ output }) => output ?? []);
  const parts = [
    ...binnedChecks(
      trial,
      outputs.filter((output) => 'sampler' in output),
    ),
    ...outputs.filter((output) => 'cumulativeHazard' in output).map((output) => survivalCheck(trial, output)),
  ];
  const unchecked = kinds
    .filter(({ output }) => !output)
    .map(({ name, count }) => ({ output: name, corrected: false, records: 0, leftOut: count }));
  const by = fit.problem.analysis.plan.check?.by;
  return {
    checks: [...parts.flatMap(({ checks }) => checks), ...unchecked].map((row) => ({ ...row, by })),
    predictiveCheck: parts.flatMap(({ predictiveCheck }) => predictiveCheck),
    shareCheck: parts.flatMap(({ shareCheck }) => shareCheck),
  };
}
