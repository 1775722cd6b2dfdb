import { ascendingOrder } from '../numerics/order.ts';
import { subjectColumn } from '../trial/columns.ts';
import type { Trial } from '../trial/trial.ts';

/** The subjects of one group who have an outcome. Times to event are in ascending order. */
export interface Sample {
  readonly subjects: readonly number[];
  readonly values: readonly number[];
  /** For a time to event: 1 where the event was seen, 0 where the time is censored. */
  readonly seen: readonly number[];
}

/** One for each group. */
export function samplesOf(trial: Trial, outcome: string): Sample[] {
  const { values, seen } = subjectColumn(trial, outcome);
  const group = subjectColumn(trial, 'group').values;
  const order = seen && ascendingOrder(values);
  const samples = trial.groups.map(() => ({ subjects: [] as number[], values: [] as number[], seen: [] as number[] }));
  for (let place = 0; place < (order ? order.length : trial.subjectCount); place++) {
    const subject = order ? order[place] : place;
    if (Number.isNaN(values[subject])) continue;
    const sample = samples[group[subject] | 0];
    sample.subjects.push(subject);
    sample.values.push(values[subject]);
    if (seen) sample.seen.push(seen[subject]);
  }
  return samples;
}

/** The values of the subjects who are in both samples, side by side. */
export function pairs(trial: Trial, sample: Sample, reference: Sample): [number[], number[]] {
  const id = subjectColumn(trial, 'id').values;
  const references = new Map(reference.subjects.map((subject, place) => [id[subject], reference.values[place]]));
  const paired: [number[], number[]] = [[], []];
  sample.subjects.forEach((subject, place) => {
    const other = references.get(id[subject]);
    if (other === undefined) return;
    paired[0].push(sample.values[place]);
    paired[1].push(other);
  });
  return paired;
}

/** A group's sample and its reference's, within each combination of the columns' values that no subject lacks. */
export function stratify(
  trial: Trial,
  columns: readonly string[],
  both: readonly [Sample, Sample],
): [Sample, Sample][] {
  const covariates = columns.map((name) => subjectColumn(trial, name).values);
  const strata = new Map<string, [number[], number[]]>();
  both.forEach((sample, side) => {
    sample.subjects.forEach((subject, place) => {
      const levels = covariates.map((values) => values[subject]);
      if (levels.some(Number.isNaN)) return;
      const key = levels.join();
      const places = strata.get(key) ?? [[], []];
      places[side].push(place);
      strata.set(key, places);
    });
  });
  return Array.from(strata.values(), (places) => [select(both[0], places[0]), select(both[1], places[1])]);
}

function select(sample: Sample, places: readonly number[]): Sample {
  const pick = (from: readonly number[]): number[] => places.map((place) => from[place]);
  return { subjects: pick(sample.subjects), values: pick(sample.values), seen: pick(sample.seen) };
}
