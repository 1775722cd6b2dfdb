import type { RankedSample } from './distribution.ts';

/**
 * Many distributions in a few typed arrays. As objects they take several times as long to store, and as much memory.
 */
export interface PackedSamples {
  /** Each distribution's `Moments`, as four numbers in a row. */
  readonly moments: Float64Array;
  readonly floors: Uint8Array;
  /** Where each distribution's `values` and `ranks` begin, and then where the last one's end. */
  readonly starts: Uint32Array;
  readonly values: Float64Array;
  readonly ranks: Uint8Array;
}

export function packSamples(samples: readonly RankedSample[]): PackedSamples {
  const starts = new Uint32Array(samples.length + 1);
  for (const [index, { size }] of samples.entries()) {
    starts[index + 1] = starts[index] + size;
  }
  const packed = {
    moments: new Float64Array(4 * samples.length),
    floors: new Uint8Array(samples.length),
    starts,
    values: new Float64Array(starts[samples.length]),
    ranks: new Uint8Array(starts[samples.length]),
  };
  for (const [index, { moments, floor, size, values, ranks }] of samples.entries()) {
    packed.moments.set(moments, 4 * index);
    packed.floors[index] = floor;
    for (let at = 0; at < size; at++) {
      packed.values[starts[index] + at] = values[at];
      packed.ranks[starts[index] + at] = ranks[at];
    }
  }
  return packed;
}

export function sampleAt({ moments, floors, starts, values, ranks }: PackedSamples, index: number): RankedSample {
  const [start, end, at] = [starts[index], starts[index + 1], 4 * index];
  return {
    moments: [moments[at], moments[at + 1], moments[at + 2], moments[at + 3]],
    floor: floors[index],
    size: end - start,
    values: values.subarray(start, end),
    ranks: ranks.subarray(start, end),
  };
}
