import { allocate } from '../numerics/slab.ts';
import { subjectColumn } from '../trial/columns.ts';
import type { Trial } from '../trial/trial.ts';

/** The subjects of one group who have an outcome. */
export interface Sample {
  readonly subjects: Int32Array;
  readonly values: Float64Array;
  /** For a time to event: 1 where the event was seen, 0 where the time is censored. */
  readonly seen: Uint8Array;
}

/** One for each group. They keep the `order` of the subjects, if there is one, which spares sorting them again. */
export function samplesOf(trial: Trial, outcome: string, order?: Int32Array): Sample[] {
  const { values, seen } = subjectColumn(trial, outcome);
  const group = subjectColumn(trial, 'group').values;
  const length = trial.subjectCount;
  const sizes = trial.groups.map(() => 0);
  for (let subject = 0; subject < length; subject++) sizes[group[subject] | 0]++;
  // Each group has a stretch of these.
  const all = {
    values: allocate(Float64Array, length),
    subjects: allocate(Int32Array, length),
    seen: allocate(Uint8Array, length),
  };
  const starts = sizes.map(() => 0);
  for (let index = 1; index < sizes.length; index++) starts[index] = starts[index - 1] + sizes[index - 1];
  const ends = starts.slice();
  for (let rank = 0; rank < (order ? order.length : length); rank++) {
    const subject = order ? order[rank] : rank;
    if (Number.isNaN(values[subject])) continue;
    const place = ends[group[subject] | 0]++;
    all.subjects[place] = subject;
    all.values[place] = values[subject];
    if (seen) all.seen[place] = seen[subject];
  }
  return starts.map((start, index) => ({
    subjects: all.subjects.subarray(start, ends[index]),
    values: all.values.subarray(start, ends[index]),
    seen: all.seen.subarray(start, ends[index]),
  }));
}

/** For each id that is in both samples, its value in the first less that in the second, both taken to a scale. */
export function pairedDifferences(
  trial: Trial,
  sample: Sample,
  reference: Sample,
  scale: (value: number) => number,
): Float64Array {
  const id = subjectColumn(trial, 'id').values;
  const references = new Map<number, number>();
  reference.subjects.forEach((subject, place) => {
    references.set(id[subject], reference.values[place]);
  });
  const differences: number[] = [];
  sample.subjects.forEach((subject, place) => {
    const other = references.get(id[subject]);
    if (other !== undefined) differences.push(scale(sample.values[place]) - scale(other));
  });
  return new Float64Array(differences);
}

/** Splits subjects, in their order, by the values of some columns. Those who lack one of the values are left out. */
export function stratify(trial: Trial, columns: readonly string[], subjects: Int32Array): Int32Array[] {
  let strata = [subjects];
  for (const name of columns) {
    const { values } = subjectColumn(trial, name);
    strata = strata.flatMap((stratum) => {
      const parts = new Map<number, number[]>();
      for (const subject of stratum) {
        const part = parts.get(values[subject]);
        if (part) part.push(subject);
        else if (!Number.isNaN(values[subject])) parts.set(values[subject], [subject]);
      }
      return Array.from(parts.values(), (part) => new Int32Array(part));
    });
  }
  return strata;
}
