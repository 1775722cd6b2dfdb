const SLAB_BYTES = 1 << 18;

let slab = new ArrayBuffer(0);
let used = 0;

export interface ArrayType<Values> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, offset: number, length: number): Values;
}

/**
 * A new array of zeros, for use within a replicate. Making a buffer costs as much as a t test, so small arrays are cut
 * one after another from a large one, which lives as long as any of them does.
 */
export function allocate<Values>(Type: ArrayType<Values>, length: number): Values {
  const bytes = 8 * Math.ceil((length * Type.BYTES_PER_ELEMENT) / 8);
  if (used + bytes > slab.byteLength) {
    slab = new ArrayBuffer(Math.max(bytes, SLAB_BYTES));
    used = 0;
  }
  used += bytes;
  return new Type(slab, used - bytes, length);
}
