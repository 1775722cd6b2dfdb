import type { Continuous } from '../../../model/ir/model.ts';
import type { RecordRequest } from '../../../model/kernel/kernel.ts';
import { fromFree, toFree } from '../../../numerics/scale.ts';
import { standardDeviation } from '../../../numerics/summaries.ts';
import type { Diagnostics } from '../../diagnostics.ts';
import { type Clock, requestAtRow } from '../data/clocks.ts';
import { type ModelData, recordedRows, subjectLabel } from '../data/columns.ts';
import { compileStage } from '../likelihood/first-stage.ts';
import type { Problem } from '../problem.ts';
import type { FittedSubject } from './modes.ts';
import { evaluateStage, type Individual, Predictor } from './predictor.ts';

const CURVE_SUBJECTS = 24;
const CURVE_POINTS = 60;

type Table<Name extends keyof Diagnostics> = NonNullable<Diagnostics[Name]>[number][];

export function diagnose(problem: Problem, values: Float64Array, subjects: readonly FittedSubject[]): Diagnostics {
  const fitted = subjects.filter(({ unit }) => unit !== undefined);
  return { ...predictionTables(problem, values, fitted), ...effectTables(problem, values, fitted) };
}

/** Residuals and curves, for the continuous observations. A censored value has no residual. */
function predictionTables(
  { analysis: { joint }, sample: { data } }: Problem,
  values: Float64Array,
  subjects: readonly FittedSubject[],
): Diagnostics {
  const { model, nodes, first } = joint.channels;
  const { trial } = data;
  const predictor = new Predictor(joint, model, nodes);
  const residuals: Table<'residuals'> = [];
  const curves: Table<'curves'> = [];
  const predict = (clock: Clock, requests: RecordRequest[], individual: Individual, { scale }: Continuous) => {
    const course = predictor.course(data, clock, requests);
    const [own, typical] = [individual, { ...individual, effects: new Float64Array(0) }].map((effects) => {
      const solved = course.solve(values, effects);
      return 'reason' in solved ? new Float64Array(2 * requests.length).fill(Number.NaN) : solved;
    });
    return requests.map(({ time }, at) => ({
      point: { time, population: fromFree(scale, typical[2 * at]), individual: fromFree(scale, own[2 * at]) },
      weigh: (observed: number): number => (toFree(scale, observed) - own[2 * at]) / Math.abs(own[2 * at + 1]),
    }));
  };
  for (const [index, observation] of model.observations.entries()) {
    const column = data.observations[index];
    if (observation.type !== 'continuous' || !column) continue;
    for (const [position, { subject, clocks, individual }] of subjects.entries()) {
      const [output, id, group] = [
        observation.name,
        subjectLabel(trial, subject),
        subjectLabel(trial, subject, 'group'),
      ];
      for (const clock of clocks) {
        const rows = recordedRows(column, clock.firstRow, clock.endRow).filter((row) => !column.censored?.[row]);
        if (rows.length === 0) continue;
        const requests = rows.map((row) => requestAtRow(data, clock, row, first[index]));
        for (const [at, { point, weigh }] of predict(clock, requests, individual, observation).entries()) {
          const observed = column.values[rows[at]];
          residuals.push({ output, id, group, observed, ...point, weighted: weigh(observed) });
        }
        if (position >= CURVE_SUBJECTS || clocks.length > 1) continue;
        const grid = gridOf(clock, requests).map((time) => ({ time, channel: first[index] }));
        for (const { point } of predict(clock, grid, individual, observation)) curves.push({ output, id, ...point });
      }
    }
  }
  return { residuals, curves };
}

/** Even times from the clock's start to its last observation, and those of the observations. */
function gridOf({ start }: Clock, requests: readonly RecordRequest[]): number[] {
  const end = requests[requests.length - 1].time;
  const even = Array.from({ length: CURVE_POINTS }, (_, at) => start + ((end - start) * at) / CURVE_POINTS);
  return [...new Set([...even, ...requests.map(({ time }) => time)])].sort((a, b) => a - b);
}

/** Conditional modes on the scale of their SDs, and their shrinkage: 1 − SD(modes) / SD of the effect. */
function effectTables(
  { analysis: { joint, plan }, sample }: Problem,
  values: Float64Array,
  subjects: readonly FittedSubject[],
): Diagnostics {
  const { stage } = joint;
  const { data } = sample;
  const count = stage.effects.length;
  const evaluate = compileStage(stage, [...stage.effectNodes, ...stage.sdNodes]);
  const names = stage.effects.map(
    (effect, at) => plan.model.effects[effect].name + (at < stage.idEffectCount ? '' : ' (occasion)'),
  );
  const effects: Table<'effects'> = [];
  const standardised = names.map((): number[] => []);
  const seen = new Set<string>();
  for (const { subject, clocks, individual, unit } of subjects) {
    const id = subjectLabel(data.trial, subject, plan.levels.id === 'trial' ? 'trial' : 'id');
    const covariates = plan.levels.id === 'trial' ? {} : covariatesOf(data, subject);
    const occasions = clocks
      .flatMap((clock) => clock.occasions)
      .filter(({ key }) => individual.occasionKeys.includes(key));
    const out = evaluateStage(joint, evaluate, 2 * count, occasions, values, individual);
    for (const [position, { key }] of occasions.entries()) {
      for (const [at, effect] of names.entries()) {
        const which = `${unit} ${at} ${at < stage.idEffectCount ? '' : key}`;
        if (seen.has(which)) continue;
        seen.add(which);
        const mode = out[2 * count * position + at];
        effects.push({ id, effect, mode, covariates });
        standardised[at].push(mode / out[2 * count * position + count + at] || 0);
      }
    }
  }
  return {
    effects,
    shrinkage: names.map((effect, at) => ({ effect, shrinkage: 1 - standardDeviation(standardised[at]) })),
  };
}

const DESIGN_COLUMNS: ReadonlySet<string> = new Set(['id', 'trial', 'time', 'observation']);

/** Those of the model, and every other column of the file that could become one. */
function covariatesOf({ trial, binding }: ModelData, subject: number): Record<string, number | string> {
  const entries: [string, number | string][] = [];
  for (const [name, { values, levels }] of trial.subjects) {
    const ofFile =
      trial.rows.has(name) && !DESIGN_COLUMNS.has(name.toLowerCase()) && !binding.observations.includes(name);
    const isIdentifier = levels?.length === trial.subjectCount;
    if (Number.isNaN(values[subject]) || !(binding.covariates.includes(name) || (ofFile && !isIdentifier))) continue;
    if (values.some((value) => value !== values[0])) entries.push([name, levels?.[values[subject]] ?? values[subject]]);
  }
  return Object.fromEntries(entries);
}
