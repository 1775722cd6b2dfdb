import { roundingAt } from '../numerics/rounding.ts';
import { allocate } from '../numerics/slab.ts';
import { groupRuns, groupSizes, subjectColumn } from '../trial/columns.ts';
import { gather } from '../trial/select.ts';
import type { Column, Trial } from '../trial/trial.ts';

export type Values = Pick<Column, 'values' | 'rounding'>;

/** The subjects of one group who have an outcome. */
export interface Sample extends Values {
  readonly subjects: Int32Array;
  /** For a time to event: 1 where the event was seen, 0 where the time is censored. */
  readonly seen: Uint8Array;
}

/** The subjects who have an outcome, for each group. They keep any `order`. */
function byGroup(trial: Trial, values: Float64Array, order?: Int32Array): Int32Array[] {
  const subjects = allocate(Int32Array, trial.subjectCount);
  const starts = [0];
  for (const size of groupSizes(trial).slice(0, -1)) {
    starts.push(starts[starts.length - 1] + size);
  }
  const ends = starts.slice();
  if (order) {
    const groups = subjectColumn(trial, 'group').values;
    for (let rank = 0; rank < order.length; rank++) {
      subjects[ends[groups[order[rank]] | 0]++] = order[rank];
    }
  }
  for (const { group, subjects: own } of order ? [] : groupRuns(trial)) {
    let place = ends[group];
    for (let subject = own[0], end = own[1]; subject < end; subject++) {
      // Who lacks the outcome is written over, since a branch on that would often be mispredicted.
      subjects[place] = subject;
      place += +!Number.isNaN(values[subject]);
    }
    ends[group] = place;
  }
  return starts.map((start, group) => subjects.subarray(start, ends[group]));
}

/** A sample for each group. They keep the `order` of those who have the outcome, if there is one, which spares sorting them again. */
export function samplesOf(trial: Trial, outcome: string, order?: Int32Array): Sample[] {
  const { values, seen, rounding } = subjectColumn(trial, outcome);
  return byGroup(trial, values, order).map((subjects) => {
    const [first, end] = [subjects[0], subjects[0] + subjects.length];
    // A whole group of a simulated trial is a stretch of the columns as they are.
    const isStretch = !order && subjects.at(-1) === end - 1;
    return {
      subjects,
      values: isStretch ? values.subarray(first, end) : gather(values, subjects),
      rounding: rounding && (isStretch ? rounding.subarray(first, end) : gather(rounding, subjects)),
      seen: seen ? gather(seen, subjects) : allocate(Uint8Array, subjects.length),
    };
  });
}

export function logsOf(sample: Sample): Sample {
  const { values } = sample;
  const rounding = values.map((value, place) => roundingAt(sample, place) / value);
  return { ...sample, values: values.map(Math.log), rounding };
}

/** For each id that is in both samples, its value in the first less that in the second. */
export function pairedDifferences(trial: Trial, sample: Sample, reference: Sample): Values {
  const id = subjectColumn(trial, 'id').values;
  const places = new Map<number, number>();
  reference.subjects.forEach((subject, place) => {
    places.set(id[subject], place);
  });
  const differences: number[] = [];
  const rounding: number[] = [];
  sample.subjects.forEach((subject, place) => {
    const other = places.get(id[subject]);
    if (other !== undefined) {
      differences.push(sample.values[place] - reference.values[other]);
      rounding.push(roundingAt(sample, place) + roundingAt(reference, other));
    }
  });
  return { values: new Float64Array(differences), rounding: new Float64Array(rounding) };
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
        if (part) {
          part.push(subject);
        } else if (!Number.isNaN(values[subject])) {
          parts.set(values[subject], [subject]);
        }
      }
      return Array.from(parts.values(), (part) => new Int32Array(part));
    });
  }
  return strata;
}
