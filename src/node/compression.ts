import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

/** zlib otherwise gives its output in pieces of 16 kB, with a call for each. */
const PIECE_BYTES = 1 << 17;

/** With these, Brotli is twice as fast on CSV as the fastest deflate, and packs it nearly as tightly. */
const FASTEST = { [constants.BROTLI_PARAM_QUALITY]: 0, [constants.BROTLI_PARAM_LGWIN]: 16 };

export function compress(bytes: Uint8Array): Uint8Array {
  return brotliCompressSync(bytes, { params: FASTEST });
}

export function decompress(packed: Uint8Array): Uint8Array {
  return brotliDecompressSync(packed, { chunkSize: Math.min(PIECE_BYTES, 1024 + 4 * packed.length) });
}
