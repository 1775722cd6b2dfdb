import { roundingAt } from '../numerics/rounding.ts';
import { allocate } from '../numerics/slab.ts';
import { groupSizes, subjectColumn } from '../trial/columns.ts';
import type { Column, Trial } from '../trial/trial.ts';

export type Values = Pick<Column, 'values' | 'rounding'>;

/** The subjects of one group who have an outcome. */
export interface Sample extends Values {
  readonly subjects: Int32Array;
  /** For a time to event: 1 where the event was seen, 0 where the time is censored. */
  readonly seen: Uint8Array;
}

/** A sample for each group. They keep the `order` of the subjects, if there is one, which spares sorting them again. */
export function samplesOf(trial: Trial, outcome: string, order?: Int32Array): Sample[] {
  const { values, seen, rounding } = subjectColumn(trial, outcome);
  const group = subjectColumn(trial, 'group').values;
  const length = trial.subjectCount;
  const sizes = groupSizes(trial);
  // Each group's sample is a stretch of these arrays.
  const all = {
    values: allocate(Float64Array, length),
    subjects: allocate(Int32Array, length),
    seen: allocate(Uint8Array, length),
    rounding: rounding && allocate(Float64Array, length),
  };
  const starts = sizes.map(() => 0);
  for (let index = 1; index < sizes.length; index++) {
    starts[index] = starts[index - 1] + sizes[index - 1];
  }
  const ends = starts.slice();
  const count = order ? order.length : length;
  // A run of subjects of one group is copied in a loop of its own, which keeps its place in a register.
  for (let rank = 0; rank < count; ) {
    const own = group[order ? order[rank] : rank] | 0;
    let place = ends[own];
    for (; rank < count; rank++) {
      const subject = order ? order[rank] : rank;
      if ((group[subject] | 0) !== own) {
        break;
      }
      if (!Number.isNaN(values[subject])) {
        all.subjects[place] = subject;
        all.values[place++] = values[subject];
      }
    }
    ends[own] = place;
  }
  for (let place = 0; (seen || rounding) && place < length; place++) {
    const subject = all.subjects[place];
    if (seen) {
      all.seen[place] = seen[subject];
    }
    if (rounding && all.rounding) {
      all.rounding[place] = rounding[subject];
    }
  }
  return starts.map((start, index) => ({
    subjects: all.subjects.subarray(start, ends[index]),
    values: all.values.subarray(start, ends[index]),
    rounding: all.rounding?.subarray(start, ends[index]),
    seen: all.seen.subarray(start, ends[index]),
  }));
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
