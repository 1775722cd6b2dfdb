import { distinctTimes } from '../numerics/times.ts';
import type { ColumnShape, TrialShape } from '../trial/shape.ts';
import { recordsAfterBolus } from './dosing/bolus.ts';
import { doseItems } from './dosing/doses.ts';
import { eventDefinition } from './observation/events.ts';
import { outputDefinition, outputLevels } from './outputs.ts';
import { createParameterReport, differingParameters } from './parameters.ts';
import { type CovariateSource, lastTime, regressorChanges, type SimulationPlan } from './plan.ts';
import { constantValues, isCensored, type RowColumn, regressorCourses, rowColumns } from './recording/columns.ts';

/** The most values that `ColumnShape.distinct` lists. */
const MOST_DISTINCT = 1000;

/** What every trial of a plan will have in it. */
export function shapeOf(plan: SimulationPlan): TrialShape {
  const { groups, sameSubjects, levels, parameters } = plan;
  const routes = distinct(groups.flatMap(({ treatments }) => treatments.map(({ adm }) => adm)));
  const visitTimes = groups.flatMap(({ visits }) => visits.map(({ time }) => time));
  const rows = rowColumns(plan);
  const timesVary = plan.events.length > 0 || rows.some(({ kind }) => kind === 'nominalTime');
  return {
    groups: groups.map(({ name, size }) => ({ name, size })),
    columns: [
      { name: 'id', role: 'design', perSubject: true },
      { name: 'group', role: 'design', perSubject: true, levels: groups.map(({ name }) => name) },
      { name: 'trial', role: 'design', perSubject: true, levels: ['1'] },
      { name: 'time', role: 'design', perSubject: false, distinct: timesVary ? undefined : distinct(visitTimes) },
      ...plan.outputs.map((_, output) => outputShape(plan, output)),
      ...rows.flatMap((column) => rowShape(plan, column, visitTimes) ?? []),
      ...plan.traits.flatMap(({ per }, trait) => (per === 'subject' ? traitShape(plan, trait) : [])),
    ],
    simulated: true,
    sameSubjects,
    levels,
    uncertain: parameters.uncertainty !== undefined,
    parameters: createParameterReport(plan)(parameters.values),
    differing: differingParameters(plan),
    routes: routes?.length ? routes : undefined,
    doseTimes: groups.map(({ treatments }) => distinctTimes(treatments.flatMap(({ times }) => times))),
    modelled: groups
      .flatMap(({ treatments }) => treatments)
      .flatMap(({ adm, timing }) => (timing === 'modelRate' || timing === 'modelDuration' ? { adm, timing } : [])),
    doseItems: doseItems(plan),
  };
}

/** The values that occur, ascending, unless there are very many. A missing value is none. */
export function distinct(values: Iterable<number>): number[] | undefined {
  const set = new Set<number>();
  for (const value of values) {
    if (!Number.isNaN(value) && set.add(value).size > MOST_DISTINCT) {
      return undefined;
    }
  }
  return [...set].sort((a, b) => a - b);
}

function outputShape(plan: SimulationPlan, output: number): ColumnShape {
  const { name, kind, items } = plan.outputs[output];
  const { name: recorded, categories } = outputDefinition(plan, output);
  const recordedAt = plan.groups.map(
    ({ series, visits }) => series.find((one) => one.output === output)?.visits.map((visit) => visits[visit]) ?? [],
  );
  const follows = recordedAt.map((visits) => visits.map((visit) => visit.follows));
  return {
    name,
    variable: recorded === name ? undefined : recorded,
    items,
    drawn: kind === 'observation',
    binary: categories?.length === 2,
    role: 'output',
    perSubject: false,
    levels: outputLevels(plan, output),
    times: recordedAt.map((visits) => visits.map(({ time }) => time)),
    follows: follows.some((own) => own.some(Boolean)) ? follows : undefined,
    afterBolus: recordsAfterBolus(plan, output),
    censored: isCensored(plan, output),
    skippable: plan.groups.some(({ visits }) => visits.some(({ skip }) => skip > 0)),
  };
}

function eventShape(plan: SimulationPlan, event: number): ColumnShape {
  const { name, maxEvents, intervalCensored } = eventDefinition(plan, event);
  const followed = plan.groups.map((group) => group.followed.find((one) => one.event === event));
  return {
    name,
    role: 'event',
    perSubject: false,
    times: followed.map((one) => (one ? [one.until] : [])),
    mostEvents: followed.every((one) => one?.terminal ?? true) ? 1 : maxEvents,
    intervalCensored,
  };
}

function traitShape(plan: SimulationPlan, trait: number): ColumnShape {
  const { name, levels, per } = plan.traits[trait];
  const shape = { name, levels, perSubject: per === 'subject' };
  if (trait >= plan.covariateCount) {
    return { ...shape, role: 'parameter' };
  }
  const sources = plan.groups.flatMap(({ size, periods }) =>
    periods.map(({ covariates }) => ({
      weight: size,
      shares: sharesOf(covariates.find((covariate) => covariate.trait === trait)),
    })),
  );
  if (sources.some(({ shares }) => !shares)) {
    return { ...shape, role: 'covariate' };
  }
  const weighted = sources.flatMap(({ weight, shares = [] }) =>
    shares.map(([value, share]): Share => [value, weight * share]),
  );
  return { ...shape, role: 'covariate', ...covariateShares(weighted, levels) };
}

type Share = readonly [value: number, weight: number];

/** The values that a covariate can take, if they are few and known. A share that is not known is NaN. */
function sharesOf(source: CovariateSource | undefined): Share[] | undefined {
  switch (source?.kind) {
    case 'value':
      return typeof source.value === 'number' ? [[source.value, 1]] : undefined;
    case 'categories':
      return source.values.map((value, index) => [value, Number(source.probabilities[index])]);
    case 'file':
      return source.distinct?.map((value) => [value, Number.NaN]);
    default:
      return undefined;
  }
}

/** A covariate's `distinct` and `shares`, from how many subjects have each value. */
export function covariateShares(
  weighted: readonly Share[],
  levels?: readonly string[],
): Pick<ColumnShape, 'distinct' | 'shares'> {
  const values = levels ? [...levels.keys()] : distinct(weighted.map(([value]) => value));
  const totals = new Map<number, number>();
  for (const [value, weight] of weighted) {
    totals.set(value, (totals.get(value) ?? 0) + weight);
  }
  const total = weighted.reduce((sum, [, weight]) => sum + weight, 0);
  return {
    distinct: levels ? undefined : values,
    shares: total > 0 ? values?.map((value) => (totals.get(value) ?? 0) / total) : undefined,
  };
}

function rowShape(plan: SimulationPlan, column: RowColumn, visitTimes: readonly number[]): ColumnShape | undefined {
  const shape = { name: column.name, levels: column.levels, perSubject: false, role: 'design' } as const;
  switch (column.kind) {
    case 'output':
      return undefined;
    case 'event':
      return eventShape(plan, column.index);
    case 'trait':
      return traitShape(plan, column.index);
    case 'regressor': {
      const courses = regressorCourses(plan, column.index);
      const changes = plan.groups.flatMap(regressorChanges).filter(({ index }) => index === column.index);
      const values = [...courses.flatMap((course) => Array.from(course.values)), ...changes.map(({ value }) => value)];
      return {
        ...shape,
        role: 'regressor',
        perSubject: constantValues(plan, column.index) !== undefined,
        distinct: courses.some(({ linear }) => linear) ? undefined : distinct(values),
      };
    }
    case 'occasion': {
      const starts = plan.occasions?.starts ?? [];
      return {
        ...shape,
        times: plan.groups.map(() => starts),
        distinct: distinct(starts.map((_, index) => index + 1)),
      };
    }
    case 'nominalTime':
      return { ...shape, distinct: distinct(visitTimes) };
    case 'intercurrent': {
      const times = plan.groups.map((group) =>
        distinctTimes([...group.visits.map(({ time }) => time), lastTime(group)]),
      );
      return { ...shape, times, distinct: [0, 1], intercurrent: true };
    }
    case 'onTreatment':
      return { ...shape, distinct: [0, 1] };
    default:
      return shape;
  }
}
