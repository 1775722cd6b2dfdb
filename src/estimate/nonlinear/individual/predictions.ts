import type { Continuous } from '../../../model/ir/model.ts';
import type { RecordRequest } from '../../../model/kernel/kernel.ts';
import { isBefore } from '../../../numerics/same-time.ts';
import { fromFree, toFree } from '../../../numerics/scale.ts';
import type { Diagnostics, PredictionRow } from '../../diagnostics.ts';
import { type Clock, requestAtRow } from '../data/clocks.ts';
import { type ModelData, recordedRows, subjectLabel } from '../data/columns.ts';
import { predictsLikelihood, recordKinds } from '../data/record-kinds.ts';
import type { Problem } from '../problem.ts';
import type { FittedSubject } from './modes.ts';
import { Predictor } from './predictor.ts';
import { recordNumber } from './residuals.ts';

const CURVE_SUBJECTS = 24;
const CURVE_POINTS = 60;

type DiagnosticRows<Name extends keyof Diagnostics> = NonNullable<Diagnostics[Name]>[number][];

/** A prediction on the observation's own scale, and the individual one's mean and SD on the scale of its error. */
interface Prediction {
  readonly point: { readonly time: number; readonly population: number; readonly individual: number };
  readonly mean: number;
  readonly sd: number;
}

/** Residuals and curves, for the continuous observations. A value that is censored, or not predicted, has no row. */
export function predictionTables(
  { analysis: { joint }, sample: { data } }: Problem,
  values: Float64Array,
  subjects: readonly FittedSubject[],
  predictions: readonly PredictionRow[],
): Diagnostics {
  const { model, nodes, first } = joint.observationModel;
  const predictor = new Predictor(joint, model, nodes);
  const predict = (
    fitted: FittedSubject,
    clock: Clock,
    requests: RecordRequest[],
    { scale }: Continuous,
  ): Prediction[] => {
    const course = predictor.course(data, clock, fitted.occasionKeys, requests);
    const [own, typical] = [fitted.individual, { ...fitted.individual, effects: [] }].map((individual) => {
      const solved = course(values, individual);
      return 'reason' in solved ? new Float64Array(2 * requests.length).fill(Number.NaN) : solved;
    });
    return requests.map(({ time }, at) => ({
      point: { time, population: fromFree(scale, typical[2 * at]), individual: fromFree(scale, own[2 * at]) },
      mean: own[2 * at],
      sd: Math.abs(own[2 * at + 1]),
    }));
  };
  const residuals: DiagnosticRows<'residuals'> = [];
  const curves: DiagnosticRows<'curves'> = [];
  const kinds = model.observations.flatMap((observation, index) =>
    observation.type === 'continuous'
      ? recordKinds(model, data, index).map((kind) => ({ ...kind, observation, index }))
      : [],
  );
  for (const { name: output, column, stated, defining, observation, index } of kinds) {
    const decorrelated = new Map(
      predictions.filter((row) => row.output === observation.name).map((row) => [row.row, row]),
    );
    const unpredicted = predictsLikelihood(model, observation) ? stated : undefined;
    for (const [position, fitted] of subjects.entries()) {
      const group = subjectLabel(data.trial, fitted.subject, 'group');
      for (const { clock, id, from } of labelledClocks(data, fitted)) {
        const rows = recordedRows(column, clock.firstRow, clock.endRow).filter(
          (row) => !column.censored?.[row] && !unpredicted?.has(row),
        );
        if (rows.length === 0) {
          continue;
        }
        const requests = rows.map((row) => requestAtRow(data, row, first[index]));
        for (const [at, { point, mean, sd }] of predict(fitted, clock, requests, observation).entries()) {
          const observed = column.values[rows[at]];
          const { CWRES, NPDE } = decorrelated.get(recordNumber(column, rows[at])) ?? {};
          residuals.push({
            output,
            id,
            group,
            observed,
            ...point,
            weighted: (toFree(observation.scale, observed) - mean) / sd,
            CWRES,
            NPDE,
          });
        }
        if (position >= CURVE_SUBJECTS) {
          continue;
        }
        const regressors = data.regressors.map((own, at) => (defining.includes(at) ? own.values[rows[0]] : Number.NaN));
        const grid = gridOf(from, requests).map((time) => ({ time, channel: first[index], regressors }));
        for (const { point } of predict(fitted, clock, grid, observation)) {
          curves.push({ output, id, ...point });
        }
      }
    }
  }
  return { residuals, curves };
}

interface LabelledClock {
  readonly clock: Clock;
  readonly id: string;
  /** Where its curve starts, which is not before the rows of an earlier clock with that label. */
  readonly from: number;
}

/** Where the time of a subject's rows goes back, each stretch has a label of its own, so that it gets its own curve. */
function labelledClocks({ trial }: ModelData, { subject, clocks }: FittedSubject): LabelledClock[] {
  const id = subjectLabel(trial, subject);
  const stretches: Clock[][] = [];
  for (const clock of clocks.filter(({ firstRow, endRow }) => firstRow < endRow)) {
    if (stretches.length === 0 || isBefore(trial.time[clock.firstRow], trial.time[clock.firstRow - 1])) {
      stretches.push([]);
    }
    stretches[stretches.length - 1].push(clock);
  }
  const occasions = trial.rows.get('occasion')?.values;
  const names = stretches.map((own) =>
    [...new Set(occasions?.subarray(own[0].firstRow, own[own.length - 1].endRow))].join('+'),
  );
  const areDistinct = new Set(names).size === names.length;
  return stretches.flatMap((own, at) =>
    own.map((clock) => ({
      clock,
      id: stretches.length === 1 ? id : `${id} (${areDistinct ? `occasion ${names[at]}` : `period ${at + 1}`})`,
      from: clock === own[0] ? clock.start : Math.max(clock.start, trial.time[clock.firstRow - 1]),
    })),
  );
}

/** Even times from `start` to the last observation, and those of the observations. */
function gridOf(start: number, requests: readonly RecordRequest[]): number[] {
  const end = requests[requests.length - 1].time;
  const even = Array.from({ length: CURVE_POINTS }, (_, at) => start + ((end - start) * at) / CURVE_POINTS);
  return [...new Set([...even, ...requests.map(({ time }) => time)])].sort((a, b) => a - b);
}
