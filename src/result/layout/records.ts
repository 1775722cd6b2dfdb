import { groupBy } from '../../numerics/group-by.ts';
import { quantileOfSorted } from '../../numerics/summaries.ts';
import type { PointPlan } from '../../scenario/scenario.ts';
import type { ColumnShape } from '../../trial/shape.ts';
import type { Trial } from '../../trial/trial.ts';

export interface OutputLayout {
  readonly name: string;
  /** Each group's times, ascending. A record belongs to the nearest. */
  readonly times: readonly (readonly number[])[];
  /** Empty unless the output is categorical. */
  readonly categories: readonly { readonly name: string; readonly value: number }[];
}

export interface EventLayout {
  readonly name: string;
  readonly kind: 'output' | 'outcome';
}

/** Real data with more distinct times than this is summarised in bins of about equal counts. */
const MOST_VISITS = 24;
const TIME_BINS = 12;
/** A bin holds at least this much of an even share of the records. */
const LEAST_BIN = 1 / 3;
/** Real observations with so few distinct whole values are taken for categories. */
const MOST_CATEGORIES = 7;

function distinct(values: Iterable<number>): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}

function categoriesOf(names: readonly string[], levelled: boolean): OutputLayout['categories'] {
  return names.map((name, index) => ({ name, value: levelled ? index : Number(name) }));
}

/** The times that are nearest to each centre. */
function binsAbout(centres: readonly number[], sorted: Float64Array): Float64Array[] {
  let end = 0;
  return centres.map((centre, bin) => {
    const [start, edge] = [end, (centre + (centres[bin + 1] ?? Infinity)) / 2];
    while (sorted[end] <= edge) {
      end++;
    }
    return sorted.subarray(start, end);
  });
}

/**
 * Evenly spaced quantiles, each moved to the median of its bin. One that falls between two visits would show a few stray
 * records as a peak, and is left out. So is one that would cut a visit in two, being much nearer the last than its
 * neighbours are.
 */
export function binCentres(sorted: Float64Array): number[] {
  const quantiles = distinct(
    Array.from({ length: TIME_BINS }, (_, bin) => quantileOfSorted(sorted, (bin + 0.5) / TIME_BINS)),
  );
  const centres = binsAbout(quantiles, sorted)
    .filter(({ length }) => length >= (LEAST_BIN * sorted.length) / TIME_BINS)
    .map((bin) => bin[bin.length >> 1]);
  const gapBefore = (bin: number): number => centres[bin] - centres[bin - 1];
  return centres.filter((_, bin) => !(3 * gapBefore(bin) < Math.min(gapBefore(bin - 1), gapBefore(bin + 1))));
}

function realOutput({ name, levels }: ColumnShape, trial: Trial, groupCount: number): OutputLayout[] {
  const values = trial.rows.get(name)?.values;
  if (!values) {
    return [];
  }
  // Missing times sort last. `filter` would box every time, which takes four times the memory.
  const sorted = trial.time.map((time, row) => (Number.isNaN(values[row]) ? Number.NaN : time)).sort();
  const times = sorted.subarray(0, sorted.findLastIndex((time) => !Number.isNaN(time)) + 1);
  const visits = times.filter((time, index) => time !== times[index - 1]);
  const seen = new Set<number>();
  for (const value of values) {
    if (!Number.isNaN(value) && seen.add(value).size > MOST_CATEGORIES) {
      break;
    }
  }
  const areRepeated = seen.size <= MOST_CATEGORIES && times.length > 4 * seen.size;
  const isCategorical = areRepeated && [...seen].every(Number.isInteger);
  return [
    {
      name,
      times: new Array(groupCount).fill(visits.length > MOST_VISITS ? binCentres(times) : [...visits]),
      categories: categoriesOf(levels ?? (isCategorical ? distinct(seen).map(String) : []), levels !== undefined),
    },
  ];
}

/** A file does not say which of its columns are outputs and events; what the outcomes and analyses read does. */
function responsesOf({ evaluation, analyses }: PointPlan): { name: string | undefined; event: boolean }[] {
  return [
    ...evaluation.outcomes.flatMap((outcome) =>
      outcome.kind === 'records' || outcome.kind === 'event'
        ? { name: outcome.output, event: outcome.kind === 'event' }
        : [],
    ),
    ...analyses.flatMap(({ estimator: { kind, plan } }) => {
      if (kind === 'formula') {
        return plan.model.kind === 'cox' ? [] : { name: plan.response.columns[0], event: false };
      }
      return plan.binding.observations.map((name, index) => ({
        name,
        event: plan.model.observations[index].type === 'event',
      }));
    }),
  ];
}

export function outputLayouts(plan: PointPlan): OutputLayout[] {
  const { source, shape } = plan;
  if (source.kind !== 'simulated') {
    const trial = source.kind === 'data' ? source.trial : source.rerandomisation.trial;
    const responses = [...groupBy(responsesOf(plan), ({ name }) => name)].filter(
      ([, uses]) => !uses.some(({ event }) => event),
    );
    return responses
      .flatMap(([name]) => shape.columns.filter((column) => column.name === name))
      .flatMap((column) => realOutput(column, trial, shape.groups.length));
  }
  return shape.columns
    .filter(({ role }) => role === 'output')
    .map(({ name, variable = name, times = [], levels }) => {
      const observation = source.simulation.model.observations.find((observation) => observation.name === variable);
      const names = levels ?? (observation?.type === 'categorical' ? observation.categories : []);
      return { name, times: times.map(distinct), categories: categoriesOf(names, levels !== undefined) };
    });
}

/** An outcome that is the time to an output's event would only repeat that output's curve, unless it ignores records. */
export function eventLayouts(plan: PointPlan): EventLayout[] {
  const followed = responsesOf(plan).flatMap(({ name, event }) => (event ? name : []));
  const outputs = plan.shape.columns.filter(({ name, role }) => role === 'event' || followed.includes(name));
  const derived = plan.evaluation.outcomes.filter(
    ({ kind, isTimeToEvent, ignoring }) => isTimeToEvent && (kind !== 'event' || ignoring),
  );
  return [
    ...outputs.map(({ name }): EventLayout => ({ name, kind: 'output' })),
    ...derived.map(({ name }): EventLayout => ({ name, kind: 'outcome' })),
  ];
}
