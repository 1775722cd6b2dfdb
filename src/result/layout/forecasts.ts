import type { EvaluationPlan, OutcomePlan } from '../../outcomes/plan.ts';
import { outcomesBehind } from './sources.ts';

/** A subject's error is one outcome, or the difference of two. */
export interface ForecastError {
  readonly name: string;
  readonly outcome: string;
  readonly less?: string;
}

function isFinalValue(outcome: OutcomePlan, { at }: OutcomePlan<'forecast'>): boolean {
  return outcome.kind === 'records' && outcome.take === 'at' && outcome.between[0] === at;
}

function isDifference(outcome: OutcomePlan): boolean {
  return (
    outcome.kind === 'expression' && outcome.expression.kind === 'chain' && outcome.expression.operators.at(-1) === '-'
  );
}

/**
 * The differences that the scenario takes between a forecast and the value observed at its time, or whose root mean
 * square it asks for. A forecast with no such difference is set against the one outcome that could be its final value.
 */
export function forecastErrors(plan: EvaluationPlan): ForecastError[] {
  const { outcomes } = plan;
  const forecasts = outcomes.filter((outcome) => outcome.kind === 'forecast');
  const written = outcomes.filter(isDifference).flatMap(({ name }) => {
    const sources = outcomesBehind(plan, [name]);
    const final = forecasts.filter((forecast) => sources.some((source) => isFinalValue(source, forecast)));
    const squared = plan.endpoints.some(({ outcome, statistic }) => outcome === name && statistic === 'rms');
    const isError = final.some((forecast) => squared || sources.includes(forecast));
    return isError ? [{ name, sources }] : [];
  });
  const paired = forecasts
    .filter((forecast) => !written.some(({ sources }) => sources.includes(forecast)))
    .flatMap((forecast) => {
      const sameForm = (outcome: OutcomePlan): boolean =>
        outcome.kind === 'records' && JSON.stringify(outcome.change) === JSON.stringify(forecast.change);
      const finals = outcomes.filter((outcome) => isFinalValue(outcome, forecast) && sameForm(outcome));
      if (finals.length !== 1) {
        return [];
      }
      return [{ name: `${forecast.name} - ${finals[0].name}`, outcome: forecast.name, less: finals[0].name }];
    });
  return [...written.map(({ name }) => ({ name, outcome: name })), ...paired];
}
