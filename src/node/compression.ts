import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

/** zlib otherwise gives its output in pieces of 16 kB, with a call for each. */
const PIECE_BYTES = 1 << 17;

/** At this quality Brotli is twice as fast on CSV as the fastest deflate, and packs it as tightly. */
export function compress(bytes: Uint8Array): Uint8Array {
  return brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });
}

export function decompress(packed: Uint8Array): Uint8Array {
  return brotliDecompressSync(packed, { chunkSize: Math.min(PIECE_BYTES, 1024 + 4 * packed.length) });
}
