import type { RegressorCourse } from '../../model/kernel/kernel.ts';
import { eventDefinition } from '../observation/events.ts';
import { hasBothSides, outputLevels } from '../outputs.ts';
import { canStopTreatment, type GroupPlan, regressorChanges, type SimulationPlan } from '../plan.ts';
import { hasOwnTimes } from '../subjects/visits.ts';

type DesignColumn = 'occasion' | 'period' | 'treatment' | 'nominalTime' | 'onTreatment';

export type RowColumn = { readonly name: string; readonly levels?: readonly string[] } & (
  | { readonly kind: 'output' | 'event' | 'regressor' | 'trait' | 'intercurrent'; readonly index: number }
  | { readonly kind: DesignColumn }
);

/** The columns that have a value for each row. Events come first, so that event i is column i. */
export function rowColumns(plan: SimulationPlan): RowColumn[] {
  const { model, groups, occasions, regimens } = plan;
  const regressors = model.regressors.flatMap(({ name }, index): RowColumn[] =>
    'times' in groups[0].regressors[index] ? [{ name, kind: 'regressor', index }] : [],
  );
  const isRegressor = (name: string): boolean => regressors.some((regressor) => regressor.name === name);
  const isOutput = (name: string): boolean => plan.outputs.some((output) => output.name === name);
  const design = (kind: DesignColumn, present: unknown, levels?: readonly string[]): RowColumn[] =>
    present ? [{ name: kind, kind, levels }] : [];
  return [
    ...plan.events.map((_, index): RowColumn => ({ name: eventDefinition(plan, index).name, kind: 'event', index })),
    ...plan.outputs.flatMap(({ name }, index): RowColumn[] =>
      isRegressor(name) ? [] : [{ name, kind: 'output', index, levels: outputLevels(plan, index) }],
    ),
    ...regressors,
    ...plan.traits.flatMap(({ name, levels, per }, index): RowColumn[] =>
      per === 'occasion' && !isOutput(name) ? [{ name, kind: 'trait', index, levels }] : [],
    ),
    ...design('occasion', occasions),
    ...design(
      'period',
      regimens,
      occasions?.starts.map((_, period) => `${period + 1}`),
    ),
    ...design('treatment', regimens, regimens),
    ...design('nominalTime', groups.some(hasOwnTimes)),
    ...design('onTreatment', groups.some(canStop)),
    ...groups[0].intercurrent.map(({ name }, index): RowColumn => ({ name, kind: 'intercurrent', index })),
  ];
}

function canStop(group: GroupPlan): boolean {
  const rules = group.treatments.flatMap(({ titration }) => titration?.rules ?? []);
  return canStopTreatment(group) || rules.some(({ action }) => action === 'stop' || action === 'delay');
}

/** An output on one side of the doses. It is no column of the trial, but belongs to the output's. */
export interface SideColumn {
  readonly kind: 'side';
  readonly index: number;
  readonly beforeDose: boolean;
}

/** For each of the columns that is seen on both sides of the doses, the side before and then the side after. */
export function sideColumns(plan: SimulationPlan, columns: readonly RowColumn[]): SideColumn[] {
  return columns.flatMap((column) =>
    column.kind === 'output' && hasBothSides(plan, column.index)
      ? [true, false].map((beforeDose): SideColumn => ({ kind: 'side', index: column.index, beforeDose }))
      : [],
  );
}

export function isCensored({ groups }: SimulationPlan, output: number): boolean {
  return groups.some(({ series }) => series.some((one) => one.output === output && one.lloq > -Infinity));
}

/** Each group's course of a regressor that has a column. */
export function regressorCourses({ groups }: SimulationPlan, regressor: number): RegressorCourse[] {
  return groups.map(({ regressors }) => regressors[regressor] as RegressorCourse);
}

/** Each group's value of a regressor that never changes, and so has one value per subject too. */
export function constantValues(plan: SimulationPlan, regressor: number): number[] | undefined {
  const courses = regressorCourses(plan, regressor);
  const isChanged = plan.groups.flatMap(regressorChanges).some(({ index }) => index === regressor);
  if (isChanged || courses.some(({ values }) => values.length > 1)) {
    return undefined;
  }
  return courses.map(({ values }) => values[0]);
}
