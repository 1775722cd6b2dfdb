import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';

/**
 * A journal file is a row of frames. Each has a head of four 32-bit little-endian numbers (its checksum, its count,
 * and the lengths of its name and its payload), then the name, then the payload. The checksum is the CRC-32 of all
 * that follows it in the frame.
 */
const HEAD_BYTES = 16;
const CHECKSUM_BYTES = 4;

/** Where a frame lies in a journal file. Its checksum is checked only when it is read. */
export interface JournalFrame {
  readonly file: string;
  readonly start: number;
  readonly length: number;
  readonly count: number;
}

export function encodeFrame(name: string, count: number, payload: Uint8Array): Buffer {
  const nameBytes = Buffer.from(name);
  const frame = Buffer.concat([Buffer.alloc(HEAD_BYTES), nameBytes, payload]);
  frame.writeUInt32LE(count, 4);
  frame.writeUInt32LE(nameBytes.length, 8);
  frame.writeUInt32LE(payload.length, 12);
  frame.writeUInt32LE(crc32(frame.subarray(CHECKSUM_BYTES)), 0);
  return frame;
}

function readBytes(descriptor: number, start: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  readSync(descriptor, bytes, 0, length, start);
  return bytes;
}

/** The names and places of a file's frames, up to the first that was cut short. Payloads are skipped. */
export function* listFrames(file: string): Generator<[name: string, frame: JournalFrame]> {
  const descriptor = openSync(file, 'r');
  try {
    const { size } = fstatSync(descriptor);
    for (let start = 0; start + HEAD_BYTES <= size; ) {
      const head = readBytes(descriptor, start, HEAD_BYTES);
      const nameLength = head.readUInt32LE(8);
      const length = HEAD_BYTES + nameLength + head.readUInt32LE(12);
      if (nameLength === 0 || start + length > size) {
        return;
      }
      const name = readBytes(descriptor, start + HEAD_BYTES, nameLength).toString();
      yield [name, { file, start, length, count: head.readUInt32LE(4) }];
      start += length;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** The frame's payload, or nothing if it is damaged. */
export function readFrame({ file, start, length }: JournalFrame): Buffer | undefined {
  const descriptor = openSync(file, 'r');
  try {
    const frame = readBytes(descriptor, start, length);
    const sound = frame.readUInt32LE(0) === crc32(frame.subarray(CHECKSUM_BYTES));
    return sound ? frame.subarray(HEAD_BYTES + frame.readUInt32LE(8)) : undefined;
  } finally {
    closeSync(descriptor);
  }
}
