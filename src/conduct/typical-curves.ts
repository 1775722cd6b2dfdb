import { firstWhere } from '../numerics/binary-search.ts';
import { outputDefinition, outputLevels } from '../sim/outputs.ts';
import { recordsPerSubject, type SimulationPlan } from '../sim/plan.ts';
import type { Trial } from '../trial/trial.ts';
import { createPlannedTrials } from './planned-trials.ts';
import { curveColumn, typicalPlan, withSmoothCurves } from './typical-subject.ts';

export interface CurvePoint {
  readonly group: string;
  readonly time: number;
  readonly value: number;
}

/** The course of one output, in each group's typical subject. */
export interface TypicalCurve {
  readonly output: string;
  /** `share` is that of the last category; `eventFree` and `events` are for an event that can come once, or again. */
  readonly kind: 'value' | 'mean' | 'share' | 'eventFree' | 'events';
  readonly category?: string;
  /** For a chance outcome, how many typical subjects of each group the curve averages. */
  readonly subjects?: number;
  readonly line: readonly CurvePoint[];
  /** The values at the planned visits. */
  readonly visits: readonly CurvePoint[];
}

/** How many records, over all groups, can be simulated in the time of one redrawing. */
const RECORDS = { responses: 60_000, model: 12_000 };
const SUBJECTS = { least: 100, most: 10_000 };
const EVENT_TIMES = 80;

function simulated(typical: SimulationPlan, { groups }: SimulationPlan, seed: number): Trial {
  const { trial } = createPlannedTrials(typical, { intercepts: groups.map(() => null) }, seed)(0);
  return { ...trial, groups: groups.map(({ name }) => name) };
}

/** Visits every record of a column, with its subject's group. */
function forEachRecord(
  trial: Trial,
  column: string,
  visit: (group: number, time: number, value: number) => void,
): void {
  const values = trial.rows.get(column)?.values ?? [];
  const groups = trial.subjects.get('group')?.values ?? [];
  for (let subject = 0; subject < trial.subjectCount; subject++) {
    for (let row = trial.firstRow[subject]; row < trial.firstRow[subject + 1]; row++) {
      if (Number.isFinite(values[row])) {
        visit(groups[subject], trial.time[row], values[row]);
      }
    }
  }
}

function meansOf(trial: Trial, column: string, score = (value: number): number => value): CurvePoint[] {
  const sums = trial.groups.map(() => new Map<number, { total: number; count: number }>());
  forEachRecord(trial, column, (group, time, value) => {
    const sum = sums[group].get(time) ?? { total: 0, count: 0 };
    sum.total += score(value);
    sum.count++;
    sums[group].set(time, sum);
  });
  return trial.groups.flatMap((group, index) =>
    Array.from(sums[index], ([time, { total, count }]) => ({ group, time, value: total / count })),
  );
}

function eventCurve(plan: SimulationPlan, trial: Trial, event: number, subjects: number): TypicalCurve {
  const observation = plan.model.observations[event];
  const isOnce = observation.type === 'event' && observation.maxEvents === 1;
  const times = trial.groups.map((): number[] => []);
  const ends = trial.groups.map(() => -Infinity);
  forEachRecord(trial, observation.name, (group, time, value) => {
    ends[group] = Math.max(ends[group], time);
    if (value > 0) {
      times[group].push(time);
    }
  });
  const line = trial.groups.flatMap((group, index) => {
    const sorted = Float64Array.from(times[index]).sort();
    // The last few events of an open follow-up would squeeze the curve against its axis.
    const end = isOnce ? Math.min(ends[index], sorted[Math.floor(0.99 * subjects)] ?? Infinity) : ends[index];
    return Array.from({ length: end > 0 ? EVENT_TIMES + 1 : 0 }, (_, step) => {
      const time = (end * step) / EVENT_TIMES;
      const count = firstWhere(0, sorted.length, (at) => sorted[at] > time) / subjects;
      return { group, time, value: isOnce ? 1 - count : count };
    });
  });
  return { output: observation.name, kind: isOnce ? 'eventFree' : 'events', subjects, line, visits: [] };
}

function chanceCurve(plan: SimulationPlan, trial: Trial, index: number, subjects: number): TypicalCurve {
  const output = plan.outputs[index].name;
  const { categories = [] } = outputDefinition(plan, index);
  const levels = outputLevels(plan, index);
  if (!levels && categories.length !== 2) {
    const line = meansOf(trial, output);
    return { output, kind: 'mean', subjects, line, visits: line };
  }
  const category = categories[categories.length - 1];
  const code = levels ? levels.indexOf(category) : Number(category);
  const line = meansOf(trial, output, (value) => Number(value === code));
  return { output, kind: 'share', category, subjects, line, visits: line };
}

/** What each output does in a subject without random effects or errors, who has the central value of each covariate. */
export function typicalCurves(plan: SimulationPlan, seed: number): TypicalCurve[] {
  const { model, outputs, events, groups } = plan;
  const isChance = outputs.map((output, index) =>
    output.kind === 'variable'
      ? outputLevels(plan, index) !== undefined
      : model.observations[output.observation].type !== 'continuous',
  );
  const records = groups.reduce((sum, group) => sum + recordsPerSubject(group), 0);
  const affordable = (model.responses ? RECORDS.responses : RECORDS.model) / records;
  const subjects =
    events.length > 0 || isChance.includes(true)
      ? Math.min(Math.max(100 * Math.floor(affordable / 100), SUBJECTS.least), SUBJECTS.most)
      : 1;
  let many: Trial | undefined;
  let one: Trial | undefined;
  const ofMany = (): Trial => (many ??= simulated(typicalPlan(plan, subjects), plan, seed));
  const ofOne = (): Trial => (one ??= simulated(withSmoothCurves(typicalPlan(plan, 1)), plan, seed));
  const curves = outputs.map(({ name: output }, index): TypicalCurve => {
    if (isChance[index]) {
      return chanceCurve(plan, ofMany(), index, subjects);
    }
    // Responses are stated at their visits alone.
    const visits = meansOf(model.responses ? ofMany() : ofOne(), output);
    return { output, kind: 'value', visits, line: model.responses ? visits : meansOf(ofOne(), curveColumn(output)) };
  });
  return [...curves, ...events.map((event) => eventCurve(plan, ofMany(), event, subjects))];
}
