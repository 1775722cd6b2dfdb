import { expect, test } from 'vitest';
import { allocate } from '../../src/numerics/slab.ts';

test('arrays of any type and size start as zeros, and never overlap', () => {
  const arrays = [3, 0, 1001, 40_000, 7, 300_000, 5].flatMap((length) => [
    allocate(Uint8Array, length),
    allocate(Float64Array, length),
  ]);
  for (const [index, array] of arrays.entries()) {
    expect(array.every((value) => value === 0)).toBe(true);
    array.fill(index + 1);
  }
  for (const [index, array] of arrays.entries()) {
    expect(array.every((value) => value === index + 1)).toBe(true);
  }
});
