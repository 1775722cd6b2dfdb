import { setImmediate as nextTurn } from 'node:timers/promises';
import { deflateRawSync } from 'node:zlib';
import type { RunHost } from '../run/host.ts';
import { createPerformer } from '../run/tasks.ts';
import { memoryAllowed } from './threads/machine.ts';
import { createPool } from './threads/pool.ts';

export const NODE_HOST: RunHost = {
  perform: createPerformer((text) => deflateRawSync(text, { level: 1 })),
  createPool,
  memoryAllowed,
  nextTurn,
};
