import { RunError } from '../../../errors/run-error.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { Model } from '../../../model/ir/model.ts';
import { doseFor } from '../../../model/schedule.ts';
import { isBefore } from '../../../numerics/same-time.ts';
import { prescribedAfter } from '../../../trial/prescriptions.ts';
import type { Column, Trial } from '../../../trial/trial.ts';
import type { Clock } from '../data/clocks.ts';
import { subjectLabel } from '../data/columns.ts';
import type { JointDensity } from '../likelihood/joint.ts';
import type { Problem } from '../problem.ts';
import type { FittedSubject } from './modes.ts';
import { Predictor } from './predictor.ts';

const predictors = new WeakMap<JointDensity, Map<string, Predictor>>();

/** What can be forecast: any variable, and for a continuous observation its prediction. */
export function forecastNodes({ variables, observations }: Model): Map<string, NodeId> {
  return new Map([
    ...variables.map(({ name, node }) => [name, node] as const),
    ...observations.flatMap((observation) =>
      'prediction' in observation ? [[observation.name, observation.prediction] as const] : [],
    ),
  ]);
}

/** The doses received after a subject's last row would tell how they fared later, so those then prescribed stand in. */
function withDosesForeseen(clock: Clock, { prescriptions, subjects, firstRow, time }: Trial): Clock {
  if (!prescriptions) {
    return clock;
  }
  const { subject, start } = clock;
  const last = firstRow[subject + 1] > firstRow[subject] ? time[firstRow[subject + 1] - 1] : -Infinity;
  const received = clock.doses.filter((dose) => !isBefore(last, dose.time));
  const group = (subjects.get('group') as Column).values[subject];
  const prescribed = prescribedAfter(prescriptions, group, subject, last).filter((dose) => !isBefore(dose.time, start));
  return { ...clock, doses: [...received, ...prescribed.map((dose) => doseFor(clock.model, dose))] };
}

/**
 * Each subject's value at a time, from their conditional mode; NaN for one who is not among `subjects`. It reads only
 * the trial that was fitted, so regressors keep the last values that the fit saw.
 */
export function forecast(
  { analysis: { joint, plan }, sample: { data } }: Problem,
  values: Float64Array,
  subjects: readonly FittedSubject[],
  output: string,
  time: number,
): Float64Array {
  const known = predictors.get(joint) ?? new Map<string, Predictor>();
  const predictor =
    known.get(output) ?? new Predictor(joint, plan.model, [[forecastNodes(plan.model).get(output) as NodeId]]);
  predictors.set(joint, known.set(output, predictor));
  const items = data.binding.items[plan.model.observations.findIndex(({ name }) => name === output)] ?? [];
  const regressors =
    items.length > 0
      ? plan.model.regressors.map((_, at) => items.find(({ regressor }) => regressor === at)?.value ?? Number.NaN)
      : undefined;
  const forecasts = new Float64Array(data.trial.subjectCount).fill(Number.NaN);
  for (const { subject, clocks, occasionKeys, individual } of subjects) {
    const clock = withDosesForeseen(clocks.findLast(({ start }) => start <= time) ?? clocks[0], data.trial);
    const solved = predictor.course(data, clock, occasionKeys, [{ time, channel: 0, regressors }])(values, individual);
    if ('reason' in solved || !Number.isFinite(solved[0])) {
      const estimates = plan.parameters.map(({ name }, row) => `${name} = ${values[row].toPrecision(6)}`).join(', ');
      const who = `subject ${subjectLabel(data.trial, subject)} of group ${subjectLabel(data.trial, subject, 'group')}`;
      const reason = 'reason' in solved ? solved.reason : `it is ${solved[0]}`;
      throw new RunError(`'${output}' cannot be forecast at time ${time} for ${who}: ${reason} (with ${estimates})`);
    }
    forecasts[subject] = solved[0];
  }
  return forecasts;
}
